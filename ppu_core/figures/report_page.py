"""A report as one HTML page for a reviewer. Its template is in `assets/report/`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ppu_core.base.paths import ASSETS
from ppu_core.base.wording import counted, percent, share_text
from ppu_core.figures.common.templates import templates_in
from ppu_core.figures.score import calibration_chart, coverage_chart, score_histograms, slice_chart
from ppu_core.scoring.diagnostics.performance import Performance
from ppu_core.scoring.limits import NO_LIMIT
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.provenance import TableFacts, versions
from ppu_core.scoring.report import Report
from ppu_core.tables.schema.roles import Names, as_names

_WIDTH = 680  # Pixels. A chart is drawn once, so it has the width of a printed page.
_MAX_MATRIX_CLASSES, _MAX_CONFUSIONS = 10, 20
_MAX_CHOSEN_COLUMNS = 4


def report_html(report: Report, by: Names = ()) -> str:
    """The page's text. Users' text is escaped by the template, and in charts by `plain`."""
    statements: dict[str, list[str]] = {}
    for kind, text in summary.statements(report):
        statements.setdefault(kind, []).append(text)
    performances = {"Held-out rows": report.performance}
    if report.new_performance:
        performances["The new table's labelled rows"] = report.new_performance
    page = templates_in(
        ASSETS / "report", cell=_cell, percent=percent, plot=_plot, counted=counted
    ).get_template("report.html")
    return page.render(
        report=report,
        written=datetime.now(UTC),
        statements=statements,
        limits={name: class_limits(p) for name, p in performances.items()},
        confusions={name: _confusions(p, report.class_names) for name, p in performances.items()},
        coverage=coverage_chart(report.performance),
        calibration=calibration_chart(report.performance),
        histograms=score_histograms(report),
        group_rows=summary.breakdown_rows(report),
        groups=list(_groups(report, by)),
        min_group_rows=summary.MIN_NAMED_ROWS,
        tables=_tables(report),
        settings={name: _setting(value) for name, value in asdict(report.job).items()},
        versions=versions(),
        plotly_js=get_plotlyjs(),
    )


def _tables(report: Report) -> dict[str, tuple[str, str]]:
    """Each table's size and digest."""
    tables = {"Labelled table": report.training.facts}
    if report.table.new:
        tables["Scored table"] = TableFacts.of(report.table.source.frame)
    return {
        name: (f"{counted(t.n_rows, 'row')} of {counted(t.n_columns, 'column')}", t.digest)
        for name, t in tables.items()
    }


def class_limits(performance: Performance) -> pd.DataFrame:
    """Without each class's error among its accepted rows, which is not promised."""
    table = performance.classes().drop(columns="error")
    return table.assign(limit=["none" if at == NO_LIMIT else percent(at) for at in table.limit])


def _confusions(performance: Performance, class_names: list[str]) -> dict[str, pd.DataFrame]:
    """Matrices of all rows and of the accepted ones or, for many classes, the commonest errors."""
    outcomes, size = performance.outcomes, len(class_names)
    names = np.array([*class_names, "(a new class)"], object)
    cells = np.where(outcomes.truth < 0, size, outcomes.truth) * size + outcomes.predicted
    everything, accepted = (
        np.bincount(chosen, minlength=(size + 1) * size).reshape(size + 1, size)
        for chosen in (cells, cells[performance.accepted])
    )
    if size > _MAX_MATRIX_CLASSES:
        truth, predicted = np.nonzero(everything * (1 - np.eye(size + 1, size)))
        pairs = {"true class": names[truth], "predicted": names[predicted]}
        counts = {"rows": everything[truth, predicted], "accepted": accepted[truth, predicted]}
        return {"commonest errors": pd.DataFrame(pairs | counts).nlargest(_MAX_CONFUSIONS, "rows")}
    shown = size + bool(everything[size].any())
    return {
        which: pd.DataFrame(
            [(name, *row) for name, row in zip(names[:shown], matrix[:shown], strict=True)],
            columns=["true class", *(f"predicted {name}" for name in class_names)],
        )
        for which, matrix in (("all", everything), ("accepted", accepted))
    }


def _groups(report: Report, by: Names) -> Iterator[tuple[str, go.Figure | None, int]]:
    """Each column's chart, and how many of its groups are too small to show."""
    if not (report.can_break_down or as_names(by)):
        return
    described = report.table.source if report.new_performance else None
    features = [
        column
        for column in report.columns
        if column.role == "feature"
        and column.kind != "text"
        and (described is None or column.name in described.columns)
    ]
    features.sort(key=lambda column: column.kind not in ("category", "boolean"))
    names = dict.fromkeys([*report.weak_groups.column, *(column.name for column in features)])
    chosen = [name for name in names if not summary.is_private(report, name)]
    for name in dict.fromkeys([*map(str, as_names(by)), *chosen[:_MAX_CHOSEN_COLUMNS]]):
        groups = report.by_column(name)
        large = groups[groups.rows >= summary.MIN_NAMED_ROWS]
        chart = slice_chart(large, report.job.max_error) if len(large) else None
        yield name, chart, len(groups) - len(large)


def _plot(chart: go.Figure) -> Any:
    chart.update_layout(template="plotly_white", width=_WIDTH)
    return json.loads(chart.to_json())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "–" if np.isnan(value) else share_text(value)
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)


def _setting(value: object) -> str:
    """As a settings file has it."""
    is_empty = value is None or (isinstance(value, Mapping | tuple) and not value)
    return "not set" if is_empty else json.dumps(value, ensure_ascii=False)

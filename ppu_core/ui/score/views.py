"""The tabs that say what is promised, on what evidence, and from which columns."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd
import streamlit as st

from ppu_core.figures.report_page import class_limits
from ppu_core.figures.score import (
    calibration_chart,
    score_histograms,
    slice_chart,
)
from ppu_core.scoring.diagnostics.performance import Performance
from ppu_core.scoring.output import summary
from ppu_core.scoring.report import Report
from ppu_core.tables.schema.roles import ColumnProfile
from ppu_core.ui.charts import show
from ppu_core.ui.text import plain, reading_note
from ppu_core.ui.uploads import LASTING

PERCENT = st.column_config.NumberColumn(format="percent", step=0.001)


def promise_view(report: Report) -> None:
    """The sentences that a file of these rows comes with, but for those that have another tab."""
    sentences: dict[str, list[str]] = {}
    for kind, text in summary.statements(report):
        if kind not in ("Cost", "Note"):
            sentences.setdefault(kind, []).append(plain(text))
    for kind, texts in sentences.items():
        st.markdown(f"**{kind}.** {' '.join(texts)}")


def evidence_view(report: Report) -> None:
    left, right = st.columns(2)
    with left:
        show(calibration_chart(report.performance), "calibration")
        reading_note("Dots on the diagonal mean that a stated risk comes true that often.")
    with right:
        _class_table(report.performance, "By true class, on held-out rows")
        if report.new_performance:
            _class_table(report.new_performance, "By true class, in the new table")
        reading_note(
            "Missed is the share of the class that is accepted under a wrong label. "
            "That is what the limit is on."
        )
    show(score_histograms(report), "histograms")
    reading_note(
        "Novelty is flat for rows like the labelled ones, and piles up near 100 for others."
        if report.table.new
        else "Rows to the left are the safest."
    )
    if len(report.stacking_weights) > 1:
        weights = ", ".join(
            f"{name} {weight:.2f}" for name, weight in report.stacking_weights.items()
        )
        st.caption(f"Stacking weights: {weights}.")


def failures_view(report: Report, key: str) -> None:
    if not report.can_break_down:
        st.info("A saved model has no labelled table to break down. Score rows that have labels.")
        return
    source = report.table.source if report.new_performance else report.training.source
    names, weak = list(source.frame.columns), report.weak_groups
    features = (c.name for c in report.columns if c.role == "feature" and c.name in names)
    first = weak.column.iloc[0] if len(weak) else next(features, names[0])
    picker, verdict = st.columns([1, 3], vertical_alignment="center")
    name = picker.selectbox("By column", names, names.index(first), key=key, **LASTING)
    none = "No group of any column is shown to break the rate."
    verdict.markdown(plain(" ".join(summary.weak_spots(report, 2)) or none))
    show(slice_chart(report.by_column(name), report.job.max_error), "groups")
    reading_note(
        f"{summary.breakdown_rows(report)}, with 90% intervals. The promise is about the average, "
        "so a group can break it; ⚠ marks one that does beyond chance."
    )


def reading_view(report: Report) -> None:
    if report.training.is_saved:
        roles = "The roles are those that the model was fitted with."
        columns_view(report.table.source.frame, report.columns, report.notes, roles)
    else:
        columns_view(report.training.source.frame, report.columns, report.notes)


def columns_view(
    frame: pd.DataFrame,
    columns: Sequence[ColumnProfile],
    notes: Sequence[str],
    roles: str = "Change a column's role in the sidebar.",
) -> None:
    st.markdown(f"{len(frame):,} rows and {frame.shape[1]:,} columns were read. {roles}")
    for note in notes:
        st.caption(plain(note))
    profile_table(columns)
    st.dataframe(frame.head(20), hide_index=True)


def profile_table(columns: Sequence[ColumnProfile]) -> None:
    table = pd.DataFrame(map(asdict, columns))
    table["reason"] = table.pop("warning").fillna(table.reason)
    names = {"name": "column", "kind": "type", "n_missing": "missing", "reason": "why"}
    st.dataframe(table.rename(columns=names), hide_index=True)


def _class_table(performance: Performance, heading: str) -> None:
    st.markdown(f"**{heading}**")
    shares = dict.fromkeys(("accepted", "missed"), PERCENT)
    table = class_limits(performance).round({"accepted": 3, "missed": 3})  # Streamlit would cut.
    st.dataframe(table, hide_index=True, column_config=shares)

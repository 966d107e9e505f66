"""The tabs of a report."""

import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
import streamlit as st

from ppu_core.base.arrays import Ints
from ppu_core.base.wording import percent
from ppu_core.figures.common.members import member_strips
from ppu_core.figures.score import (
    calibration_chart,
    coverage_chart,
    score_histograms,
    slice_chart,
)
from ppu_core.scoring.diagnostics.performance import Performance
from ppu_core.scoring.diagnostics.queue import Queue
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import guard_note, to_csv
from ppu_core.scoring.output.sheet import to_xlsx, unfit_for_a_sheet
from ppu_core.scoring.report import Report
from ppu_core.tables.schema.roles import ColumnProfile
from ppu_core.ui.charts import show
from ppu_core.ui.downloads import download
from ppu_core.ui.text import plain, reading_note
from ppu_core.ui.uploads import LASTING, remember

_MAX_CELLS_SHOWN = 150_000
_LEADING = (
    "ppu_rank",
    "ppu_unsure",
    "ppu_decision",
    "ppu_prediction",
    "ppu_error_risk",
    "ppu_reason",
)
_PERCENT = st.column_config.NumberColumn(format="percent", step=0.001)


def rate_buttons(report: Report, set_rate: Callable[[float], None]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("Error rate: **share accepted**", width="content")
        for rate, share in report.other_rates().items():
            st.button(
                f"{percent(rate)}: **{share:.0%}**",
                type="primary" if rate == report.job.max_error else "secondary",
                on_click=set_rate,
                args=(rate,),
            )


def downloads(
    report: Report, rows: pd.DataFrame, name: str, what: str, key: Hashable = None
) -> None:
    """Buttons for the rows, which are the same as long as the report and `key` are."""
    like = report.table.source
    guarded, why_not = remember(
        f"download:{what}",
        (weakref.ref(report), key),
        lambda: (guard_note(rows, like), unfit_for_a_sheet(rows)),
    )
    download(f"{what} (CSV)", lambda: to_csv(rows, like=like), f"{name}.csv")
    if not why_not:
        download(
            f"{what} (workbook)",
            lambda: to_xlsx(rows, like=like, summary=summary.statements(report)),
            f"{name}.xlsx",
        )
    for note in filter(None, (guarded, why_not)):
        st.caption(plain(note))


def rows_view(report: Report, key: str) -> None:
    chart, table = st.columns([3, 5])
    with chart:
        show(coverage_chart(report.performance, height=310), "coverage")
        shifted = report.table.batch and report.table.batch.adjustment.is_shifted
        reading_note(
            f"On held-out rows{', before the shift' if shifted else ''}. Accepting stops before "
            "either curve could pass your rate."
        )
    with table:
        which = st.segmented_control(
            "Rows shown",
            ["All rows", "To review", "Accepted"],
            default="All rows",
            required=True,
            label_visibility="collapsed",
            key=f"{key}:which",
            **LASTING,
        )
        wanted = (
            np.full(len(report.table.source.frame), True)
            if which == "All rows"
            else report.accepted
        )
        places = np.flatnonzero(~wanted if which == "To review" else wanted)
        shown = places[: _MAX_CELLS_SHOWN // (report.table.source.frame.shape[1] + 10)]
        row = _selectable(report.some_rows(shown), shown, f"{key}:{which}:{report.promise}")
        first = f"The first {len(shown):,} of {len(places):,} are shown. " * (
            len(shown) < len(places)
        )
        reading_note(f"{first}Tick a row to see why it got its decision.")
    if row is not None:
        _row_detail(report, row)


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
            "That is what stays under your rate."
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


def queue_view(report: Report, queue: Queue, name: str, key: str) -> None:
    st.markdown(plain(queue.summary()))
    shown = slice(_MAX_CELLS_SHOWN // queue.rows.shape[1])
    row = _selectable(queue.rows.iloc[shown], queue.places[shown], f"{key}:{queue.focus}", 230)
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads(report, queue.rows, f"{name}_queue", "Queue", (queue.focus, len(queue.rows)))
        st.caption("Expectations come from held-out rows, with 90% intervals.")
    if row is not None:
        _row_detail(report, row)


def failures_view(report: Report, key: str) -> None:
    names, weak = (
        list(
            (
                report.table.source.frame
                if report.new_performance
                else report.training.source.frame
            ).columns
        ),
        report.weak_groups,
    )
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


def columns_view(
    frame: pd.DataFrame, columns: Sequence[ColumnProfile], notes: Sequence[str]
) -> None:
    st.markdown(
        f"{len(frame):,} rows and {frame.shape[1]:,} columns were read. "
        "Change a column's role in the sidebar."
    )
    for note in notes:
        st.caption(plain(note))
    table = pd.DataFrame(map(asdict, columns))
    table["reason"] = table.pop("warning").fillna(table.reason)
    names = {"name": "column", "kind": "type", "n_missing": "missing", "reason": "why"}
    st.dataframe(table.rename(columns=names), hide_index=True)
    st.dataframe(frame.head(20), hide_index=True)


def _class_table(performance: Performance, heading: str) -> None:
    st.markdown(f"**{heading}**")
    shares = dict.fromkeys(("accepted", "missed"), _PERCENT)
    # Streamlit cuts digits off, and a class's error among its accepted rows is not promised.
    table = performance.classes().drop(columns="error").round(3)
    st.dataframe(table, hide_index=True, column_config=shares)


def _selectable(rows: pd.DataFrame, places: Ints, key: str, height: int = 255) -> int | None:
    """Show rows with their results first. Gives the ticked one's place in the table."""
    leading = [name for name in _LEADING if name in rows]
    formats = {
        name: st.column_config.NumberColumn(format="%.1f" if "novelty" in name else "%.3f")
        for name in rows.select_dtypes("float")
    }
    short = {
        name: st.column_config.Column(name.removeprefix("ppu_").replace("_", " "))
        for name in leading
    }
    short["ppu_reason"] = st.column_config.Column("reason", width="medium")
    short["ppu_error_risk"] = st.column_config.NumberColumn("risk", format="%.3f")
    event = st.dataframe(
        rows[leading + [name for name in rows if name not in leading]].set_axis(places + 1),
        height=height,
        column_config=formats | short,
        on_select="rerun",
        selection_mode="single-row",
        key=key,
    )
    ticked = [at for at in event.selection.rows if at < len(places)]
    return int(places[ticked[0]]) if ticked else None


def _row_detail(report: Report, row: int) -> None:
    result = report.some_rows(np.array([row])).iloc[0]
    members, neighbours = st.container(border=True).columns([2, 3])
    with members:
        why = f" ({result.ppu_reason})" if result.ppu_reason else ""
        verdict = f"{result.ppu_prediction}, with risk {result.ppu_error_risk:.1%}; "
        verdict += f"{result.ppu_decision}{why}."
        st.markdown(f"**Row {row + 1:,}**: {plain(verdict)}")
        show(member_strips(report.members(row), report.class_names, height=170), "members")
        if report.table.external:
            st.caption("These members are our second opinion, not your model.")
    with neighbours:
        st.markdown("**Its nearest labelled rows**")
        near, leading = report.neighbours(row), ["ppu_distance", report.job.target]
        near = near[leading + [name for name in near if name not in leading]]
        st.dataframe(near.set_axis(near.index + 1))

"""The tabs that list rows, and what is shown of the row that is ticked."""

import numpy as np
import pandas as pd
import streamlit as st

from ppu_core.base.arrays import Ints
from ppu_core.figures.common.members import member_strips
from ppu_core.figures.score import coverage_chart, push_chart
from ppu_core.scoring.job import BUDGET
from ppu_core.scoring.report import Report
from ppu_core.tables.names import match_names
from ppu_core.ui.charts import show
from ppu_core.ui.score.choices import Choices
from ppu_core.ui.score.files import Files
from ppu_core.ui.text import plain, reading_note
from ppu_core.ui.uploads import LASTING

_MAX_CELLS_SHOWN = 150_000
_FEW_CLASSES = 3
_LEADING = {
    "ppu_rank": "rank",
    "ppu_unsure": "unsure",
    "ppu_decision": "decision",
    "ppu_prediction": "prediction",
    "ppu_set": "set",
    "ppu_error_risk": "risk",
    "ppu_reason": "reason",
}
_LEADING_FOR_SUSPECTS = {"ppu_suggested_label": "suggested label", "ppu_label_doubt": "doubt"}


def rows_view(report: Report, key: str) -> None:
    chart, table = st.columns([3, 5])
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
        wanted = {"Accepted": report.accepted, "To review": ~report.accepted}
        places = np.flatnonzero(wanted.get(which, np.full(len(report.accepted), True)))
        shown = places[: _max_rows_shown(report)]
        row = _selectable(report, report.some_rows(shown), shown, f"{key}:{which}")
        first = f"The first {len(shown):,} of {len(places):,} are shown. " * (
            len(shown) < len(places)
        )
        reading_note(f"{first}Tick a row to see why it got its decision.")
    with chart:
        if row is None:
            _coverage(report)
        else:
            _explanation(report, row)
    st.caption(plain(report.sets.summary()))
    if row is not None:
        _members_and_neighbours(report, row)


def queue_view(report: Report, files: Files, choices: Choices, key: str) -> None:
    classes, rarest = report.class_names, int(report.training.table.labels.counts.argmin())
    about = choices.about(report.job.target)
    first = about.start.focus if about.start.focus in classes else classes[rarest]
    with st.container(horizontal=True):
        focus = about.pick("The class that matters", "focus", classes, first, width=240)
        budget = st.number_input(
            BUDGET.label, 1, None, choices.start.budget, 50, width=240, **choices.widget("budget")
        )
    queue = report.queue(focus, budget)
    st.markdown(plain(queue.summary()))
    row = _selectable(report, queue.rows, queue.places, f"{key}:{focus}", height=215)
    with st.container(horizontal=True, vertical_alignment="center"):
        files.draw_rows("Queue", "queue", lambda of: of.queue(focus, budget).rows, (focus, budget))
        st.caption("Expectations come from held-out rows, with 90% intervals.")
    _row_detail(report, row)


def suspects_view(report: Report, files: Files, key: str) -> None:
    """The table shows as many as it can, and the file has them all."""
    suspects = report.suspect_labels(_max_rows_shown(report))
    st.markdown(plain(suspects.summary()))
    if not (found := suspects.n_found):
        return
    target = match_names([report.job.target], list(suspects.rows)).values()
    leading = {name: name for name in target} | _LEADING_FOR_SUSPECTS
    row = _selectable(report, suspects.rows, suspects.places, key, leading)
    with st.container(horizontal=True, vertical_alignment="center"):
        files.draw_rows("Suspect labels", "suspects", lambda of: of.suspect_labels(found).rows)
        st.caption("Doubt is the probability that the model gives to the other classes.")
    _row_detail(report, row)


def _max_rows_shown(report: Report) -> int:
    return _MAX_CELLS_SHOWN // (report.table.source.frame.shape[1] + len(report.class_names) + 10)


def _coverage(report: Report) -> None:
    show(coverage_chart(report.performance, height=290), "coverage")
    shifted = report.table.is_shifted
    reading_note(
        f"On held-out rows{', before the shift' if shifted else ''}. Accepting stops before "
        "a limit could be exceeded."
    )


def _selectable(
    report: Report,
    rows: pd.DataFrame,
    places: Ints,
    key: str,
    leading: dict[str, str] = _LEADING,
    height: int = 250,
) -> int | None:
    """Show rows with the `leading` columns first. Gives the ticked one's place in the table."""
    shown = slice(_max_rows_shown(report))
    rows, places = rows.iloc[shown], places[shown]
    first, floats = [name for name in leading if name in rows], rows.select_dtypes("float")
    # A set of many classes would push the other results out of sight.
    widths = {"ppu_reason": 200, "ppu_set": 140 if len(report.class_names) > _FEW_CLASSES else None}
    config = {
        name: st.column_config.Column(leading[name], width=widths.get(name)) for name in first
    } | {
        name: st.column_config.NumberColumn(
            leading.get(name), format="%.1f" if "novelty" in name else "%.3f"
        )
        for name in floats
    }
    event = st.dataframe(
        rows[first + [name for name in rows if name not in first]].set_axis(places + 1),
        height=height,
        column_config=config,
        on_select="rerun",
        selection_mode="single-row",
        # A tick is a position, which means another row once the list has changed.
        key=f"{key}:{hash(places.tobytes())}",
    )
    ticked = [at for at in event.selection.rows if at < len(places)]
    return int(places[ticked[0]]) if ticked else None


def _row_detail(report: Report, row: int | None) -> None:
    if row is not None:
        with st.container(border=True):
            _explanation(report, row)
        _members_and_neighbours(report, row)


def _explanation(report: Report, row: int) -> None:
    result, explanation = report.some_rows(np.array([row])).iloc[0], report.explain(row)
    why = f" ({result.ppu_reason})" if result.ppu_reason else ""
    verdict = f"{result.ppu_prediction}, with risk {result.ppu_error_risk:.1%}; "
    st.markdown(f"**Row {row + 1:,}**: {plain(f'{verdict}{result.ppu_decision}{why}.')}")
    if len(explanation.columns):
        show(push_chart(explanation, report.class_names), "explanation")
    st.caption(plain(explanation.summary()))


def _members_and_neighbours(report: Report, row: int) -> None:
    box = st.container(border=True)
    members, neighbours = (box, None) if report.training.is_saved else box.columns([2, 3])
    with members:
        st.markdown("**What each member says**")
        show(member_strips(report.members(row), report.class_names, height=170), "members")
        if report.table.external:
            st.caption("These members are our second opinion, not your model.")
    if neighbours is not None:
        near, leading = report.neighbours(row), ["ppu_distance", report.job.target]
        near = near[leading + [name for name in near if name not in leading]]
        neighbours.markdown("**Its nearest labelled rows**")
        neighbours.dataframe(near.set_axis(near.index + 1))

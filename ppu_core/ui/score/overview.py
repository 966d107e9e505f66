"""The top of a report: three figures, one sentence, and what must not be overlooked."""

import weakref
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.wording import counted, percent, share_text
from ppu_core.scoring.diagnostics.cautions import find_cautions
from ppu_core.scoring.output import summary
from ppu_core.scoring.report import Report
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import remember

Figure = tuple[str, str, str]  # A label, a value and a detail.


def overview(
    report: Report,
    is_example: bool,
    draw_downloads: Callable[[], None],
    set_rate: Callable[[float], None],
) -> None:
    cautions, advice = remember(
        "overview", weakref.ref(report), lambda: (find_cautions(report), summary.advice(report))
    )
    with key_figures(*_figures(report)):
        if mild := [caution.text for caution in cautions if not caution.grave]:
            with st.popover(counted(len(mild), "caution"), icon=":material/warning:"):
                st.markdown("\n\n".join(map(plain, mild)))
        with st.popover("Download", icon=":material/download:", type="primary", key="files"):
            draw_downloads()
    example = " :gray[This example is simulated.]" * is_example
    st.markdown(f"**{plain(_sentence(report))}**{example}")
    # One place however many of these there are, so that the tabs below are not drawn anew.
    with st.container(gap="xsmall"):
        if grave := [caution.text for caution in cautions if caution.grave]:
            st.warning("  \n".join(map(plain, grave)))
        if advice:
            st.caption(plain(advice))
        _rate_buttons(report, set_rate)


def key_figures(*figures: Figure) -> DeltaGenerator:
    """Draw them in a row. Gives the place for buttons, at its other end."""
    row = st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    )
    with row.container(horizontal=True, gap="medium", width="content", key="ppu-figures"):
        for label, value, detail in figures:
            st.metric(label, value, delta_description=detail, width="content")
    return row.container(horizontal=True, width="content")


def _figures(report: Report) -> list[Figure]:
    accepted, total = int(report.accepted.sum()), len(report.accepted)
    return [
        ("Accepted", share_text(accepted / total, 0), f"{accepted:,} of {counted(total, 'row')}"),
        ("To review", share_text(1 - accepted / total, 0), counted(total - accepted, "row")),
        _error_figure(report),
    ]


def _error_figure(report: Report) -> Figure:
    """A new table's own labels say more about it than the promise does."""
    if (new := report.new_performance) and (count := int(new.accepted.sum())):
        rows = counted(count, "labelled accepted row")
        return "Error measured", share_text(new.accepted_error), f"in {rows}"
    if not report.accepted.any():
        return "Promised", "nothing", "no row is accepted"
    label = "Error estimated" if report.table.is_shifted else "Error promised"
    return label, f"under {percent(report.job.max_error)}", "of accepted rows"


def _sentence(report: Report) -> str:
    """The gist of `summary.promise`, which has a tab of its own."""
    if report.new_performance and report.new_performance.breach:
        return summary.headline(report)
    if not report.accepted.any():
        return summary.promise(report)
    claim = f"under {percent(report.job.max_error)} of accepted rows are wrong in the long run"
    if report.table.is_shifted:
        return f"By an estimate that allows for the shift, {claim}."
    return f"{report.promise.basis}, {claim}, if rows are like the labelled ones."


def _rate_buttons(report: Report, set_rate: Callable[[float], None]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        st.caption("Error rate: **share accepted**", width="content")
        for rate, share in report.other_rates().items():
            st.button(
                f"{percent(rate)}: **{share:.0%}**",
                type="primary" if rate == report.job.max_error else "secondary",
                on_click=set_rate,
                args=(rate,),
            )

"""The Score page: from the sidebar's uploads and job to a report, and its tabs."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.scoring.job import BUDGET, Job
from ppu_core.scoring.output import summary
from ppu_core.scoring.report import Report
from ppu_core.tables.schema.preparing import profile_columns
from ppu_core.ui.downloads import download
from ppu_core.ui.running import progress_bar
from ppu_core.ui.score import views
from ppu_core.ui.score.controls import JobControls
from ppu_core.ui.score.fitting import report_for
from ppu_core.ui.text import heading, plain
from ppu_core.ui.uploads import (
    LASTING,
    Upload,
    file_uploader,
    remember,
    sample_table,
    table_uploader,
)

_TABS = ("Rows", "Evidence", "Queue", "Where it fails", "What was read")


def show_page() -> None:
    """Read the sidebar, score the table, and draw the report."""
    if st.query_params:  # This page has no link, and Back can bring another page's.
        st.query_params.clear()
    with st.sidebar.container(gap="xsmall"):
        read_labelled = table_uploader("Labelled table", "score:table", "A CSV file or a workbook.")
        read_new = table_uploader(
            "New table (optional)", "score:new", "Rows to score with that fit."
        )
        job_area, settings_area = st.container(gap="xsmall"), st.expander("Saved settings")
    with settings_area:
        saved = file_uploader("Settings file", "score:settings")
    table, new = read_labelled() or sample_table(), read_new()
    if table is sample_table() and (new or saved):
        st.info("Now upload the labelled table that this belongs with.")
        return
    with job_area:
        controls = JobControls(table, saved)
        job = controls.draw()
    if controls.missing:
        st.info(controls.missing)
        return
    try:
        with progress_bar() as progress:
            report = report_for(table, new, job, progress)
    except InputError as error:
        _draw_refusal(error, table, job)
        return
    _draw_summary(report, new or table, controls)
    _draw_tabs(report, job, new or table, controls)
    with settings_area:
        download(
            "Save these settings", _to_save(report, job, controls).to_json, "ppu_settings.json"
        )


def _draw_refusal(error: InputError, table: Upload, job: Job) -> None:
    st.error(plain(error))
    columns = remember(
        "preview", (table.key, job.target), lambda: profile_columns(table.parsed, job.target)
    )
    views.columns_view(table.frame, columns, table.frame.attrs["notes"])


def _draw_summary(report: Report, scored: Upload, controls: JobControls) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(plain(summary.headline(report)))
        with st.popover("Download", icon=":material/download:", type="primary"):
            views.downloads(report, report.rows, f"{scored.stem}_scored", "Scored rows")
    source = "A simulated example: upload your own table in the sidebar. " * (
        scored is sample_table()
    )
    st.caption(source + plain(" ".join([*summary.findings(report), summary.promise(report)])))
    views.rate_buttons(report, controls.set_rate)
    with st.container():
        if cautions := report.cautions:
            st.warning("  \n".join(map(plain, cautions)))


def _draw_tabs(report: Report, job: Job, scored: Upload, controls: JobControls) -> None:
    """Only the open tab is worked out."""
    drawers = (
        lambda: views.rows_view(report, controls.key(f"rows:{scored.key}")),
        lambda: views.evidence_view(report),
        lambda: _draw_queue(report, job, scored, controls),
        lambda: views.failures_view(report, controls.key(f"by:{job.target}:{scored.key}")),
        lambda: views.columns_view(report.training.source.frame, report.columns, report.notes),
    )
    # Tabs cannot be told to last, as other widgets can.
    last_open = st.session_state.get("score:last tab", _TABS[0])
    st.session_state["score:last tab"] = st.session_state.setdefault("score:tab", last_open)
    for tab, draw in zip(st.tabs(_TABS, key="score:tab", on_change="rerun"), drawers, strict=True):
        if tab.open:
            with tab:
                draw()


def _draw_queue(report: Report, job: Job, scored: Upload, controls: JobControls) -> None:
    classes, rarest = report.class_names, int(report.training.table.labels.counts.argmin())
    first = classes.index(job.focus) if job.focus in classes else rarest
    focus_key, budget_key = _queue_keys(job, controls)
    with st.container(horizontal=True):
        kept: dict[str, Any] = {"width": 240, **LASTING}
        focus = st.selectbox("The class that matters", classes, first, key=focus_key, **kept)
        budget = st.number_input(BUDGET.label, 1, None, job.budget, 50, key=budget_key, **kept)
    views.queue_view(report, report.queue(focus, budget), scored.stem, controls.key("queue"))


def _queue_keys(job: Job, controls: JobControls) -> tuple[str, str]:
    return controls.key(f"focus:{job.target}"), controls.key("budget")


def _to_save(report: Report, job: Job, controls: JobControls) -> Job:
    """With the queue's settings, which live in its tab."""
    focus_key, budget_key = _queue_keys(job, controls)
    saved_focus = job.focus if job.target == controls.start.target else None
    focus, budget = (
        st.session_state.get(focus_key, saved_focus),
        st.session_state.get(budget_key, job.budget),
    )
    return replace(report.job, focus=focus, budget=budget)

"""The Score page: from the sidebar's uploads and job to a report and its tabs, or to an audit."""

import io
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, quoted
from ppu_core.scoring.job import Job
from ppu_core.scoring.report import Report
from ppu_core.scoring.saved.loading import SavedModel, load_model
from ppu_core.tables.schema.preparing import profile_columns
from ppu_core.ui.downloads import download
from ppu_core.ui.running import progress_bar
from ppu_core.ui.saving.sources import drawn_from, job_source
from ppu_core.ui.score import rows, views
from ppu_core.ui.score.audit import show_audit
from ppu_core.ui.score.controls import Controls, JobControls, ModelControls
from ppu_core.ui.score.costs import costs_view
from ppu_core.ui.score.files import Files
from ppu_core.ui.score.fitting import report_for, report_from_model
from ppu_core.ui.score.overview import overview
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import (
    LASTING,
    Upload,
    file_uploader,
    remember,
    sample_table,
    table_uploader,
)


def show_page() -> None:
    """Read the sidebar, and do the task that it names."""
    if st.query_params:  # This page has no link, and Back can bring another page's.
        st.query_params.clear()
    tasks = {"Fit": _fit_and_score, "Saved model": _score_with_model, "Audit": show_audit}
    task = st.sidebar.segmented_control(
        "Task",
        list(tasks),
        default="Fit",
        required=True,
        label_visibility="collapsed",
        width="stretch",
        key="score:task",
        **LASTING,
    )
    tasks[task]()


def _fit_and_score() -> None:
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
    _draw_report(report, job, new or table, table.stem, controls, settings_area)


def _score_with_model() -> None:
    with st.sidebar.container(gap="xsmall"):
        file = file_uploader(
            "Model file", "score:model", "From Download on this page, or from the command."
        )
        read_new = table_uploader("New table", "score:new", "Rows to score with that model.")
        job_area = st.container(gap="xsmall")
    if file is None:
        st.info("Upload a model file in the sidebar. After a fit, Download has one.")
        return
    try:
        model = remember("model", file.file_id, lambda: load_model(io.BytesIO(file.getvalue())))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    with job_area:
        controls = ModelControls(model, file.file_id)
        job = controls.draw()
    if (new := read_new()) is None:
        _draw_model(model)
        return
    with progress_bar() as progress:
        report = report_from_model(model, file.file_id, new, job, progress)
    _draw_report(report, job, new, "", controls, job_area.expander("Saved settings"))


def _draw_model(model: SavedModel) -> None:
    training = model.fitted.training
    fitted = f"It was fitted on {counted(len(training.labelled), 'labelled row')}."
    predicts = f"This model predicts {quoted(model.job.target)}."
    st.info(plain(f"{predicts} {fitted} Now upload the table to score."))
    views.profile_table(training.table.profile)


def _draw_refusal(error: InputError, table: Upload, job: Job) -> None:
    st.error(plain(error))
    columns = remember(
        "preview", (table.key, job.target), lambda: profile_columns(table.parsed, job.target)
    )
    views.columns_view(table.frame, columns, table.frame.attrs["notes"])


def _draw_report(
    report: Report,
    job: Job,
    scored: Upload,
    model_stem: str,
    controls: Controls,
    settings_area: DeltaGenerator,
) -> None:
    whole = replace(report.job, explain=job.explain, focus=job.focus, budget=job.budget)
    files = Files(report, whole, scored.stem)
    overview(
        report,
        scored is sample_table(),
        lambda: files.draw_menu(controls.choices, model_stem),
        controls.tolerance.set_rate,
    )
    with drawn_from(lambda: job_source(report.job)):
        _draw_tabs(report, files, scored, controls)
    with settings_area:
        download("Save these settings", whole.to_json, "ppu_settings.json")


def _draw_tabs(report: Report, files: Files, scored: Upload, controls: Controls) -> None:
    """Only the open tab is worked out."""
    choices = controls.choices

    def key(name: str) -> str:
        return choices.key(f"{name}:{scored.key}")

    drawers = {
        "Rows": lambda: rows.rows_view(report, key("rows")),
        "Promise": lambda: views.promise_view(report),
        "Evidence": lambda: views.evidence_view(report),
        "Costs": lambda: costs_view(report, controls.costs, controls.tolerance.set_rate),
        "Queue": lambda: rows.queue_view(report, files, choices, key("queue")),
        "Suspect labels": lambda: rows.suspects_view(report, files, key("suspects")),
        "Where it fails": lambda: views.failures_view(report, key(f"by:{report.job.target}")),
        "What was read": lambda: views.reading_view(report),
    }
    # Tabs cannot be told to last, as other widgets can.
    last_open = st.session_state.get("score:last tab", "Rows")
    st.session_state["score:last tab"] = st.session_state.setdefault("score:tab", last_open)
    tabs = st.tabs(list(drawers), key="score:tab", on_change="rerun")
    for tab, draw in zip(tabs, drawers.values(), strict=True):
        if tab.open:
            with tab:
                draw()

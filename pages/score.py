"""Which of a table's predictions can be accepted, and which need a human look."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.scoring.job import BUDGET
from ppu_core.scoring.output import summary
from ppu_core.tables.schema.preparing import profile_columns
from ppu_core.ui.downloads import download
from ppu_core.ui.running import progress_bar
from ppu_core.ui.score import views
from ppu_core.ui.score.controls import JobControls
from ppu_core.ui.score.fitting import report_for
from ppu_core.ui.text import heading, plain
from ppu_core.ui.uploads import remember, sample_table, table_uploader

with st.sidebar.container(gap="xsmall"):
    read_labelled = table_uploader("Labelled table", "score:table", "A CSV file or a workbook.")
    read_new = table_uploader("New table (optional)", "score:new", "Rows to score with that fit.")
    job_area, settings_area = st.container(gap="xsmall"), st.expander("Saved settings")
saved = settings_area.file_uploader("Settings file", key="score:settings")

table, new = read_labelled() or sample_table(), read_new()
if table is sample_table() and (new or saved):
    st.info("Now upload the labelled table that this belongs with.")
    st.stop()
with job_area:
    controls = JobControls(table, saved)
    job = controls.draw()
if controls.missing:
    st.info(controls.missing)
    st.stop()

try:
    with progress_bar() as progress:
        report = report_for(table, new, job, progress)
except InputError as error:
    st.error(plain(error))
    columns = remember("preview", table.key, lambda: profile_columns(table.frame))
    columns = [
        replace(own, role="target", reason="the column to predict")
        if own.name == job.target
        else own
        for own in columns
    ]
    views.columns_view(table.frame, columns, table.frame.attrs["notes"])
    st.stop()

scored = new or table
with st.container(horizontal=True, vertical_alignment="center"):
    heading(plain(summary.headline(report)))
    with st.popover("Download", icon=":material/download:", type="primary"):
        views.downloads(report, report.rows, f"{scored.stem}_scored", "Scored rows")
source = "A simulated example: upload your own table in the sidebar. " * (table is sample_table())
st.caption(source + plain(" ".join([*summary.findings(report), summary.promise(report)])))
views.rate_buttons(report, controls.set_rate)
with st.container():
    if cautions := report.cautions:
        st.warning("  \n".join(map(plain, cautions)))

names = ["Rows", "Evidence", "Queue", "Where it fails", "What was read"]
rows, evidence, queue, failures, read = st.tabs(names, key="score:tab", on_change="rerun")
if rows.open:
    with rows:
        views.rows_view(report, controls.key(f"rows:{scored.key}"))
if evidence.open:
    with evidence:
        views.evidence_view(report)
focus_key, budget_key = controls.key(f"focus:{job.target}"), controls.key("budget")
if queue.open:
    with queue:
        classes, rarest = report.class_names, int(report.training.table.labels.counts.argmin())
        first = classes.index(job.focus) if job.focus in classes else rarest
        with st.container(horizontal=True):
            kept: dict[str, Any] = {"persist_state": "page", "width": 240}
            focus = st.selectbox("The class that matters", classes, first, key=focus_key, **kept)
            budget = st.number_input(BUDGET.label, 1, None, job.budget, 50, key=budget_key, **kept)
        views.queue_view(report, report.queue(focus, budget), scored.stem, controls.key("queue"))
if failures.open:
    with failures:
        views.failures_view(report, controls.key(f"by:{job.target}:{scored.key}"))
if read.open:
    with read:
        views.columns_view(table.frame, report.columns, report.notes)

to_save = replace(
    report.job,
    focus=st.session_state.get(
        focus_key, job.focus if job.target == controls.start.target else None
    ),
    budget=st.session_state.get(budget_key, job.budget),
)
with settings_area:
    download("Save these settings", to_save.to_json, "ppu_settings.json")

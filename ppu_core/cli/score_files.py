"""What `ppu score` does: files in, files out, and a summary on the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.base.wording import percent, quoted
from ppu_core.cli.files import default_output, read_settings, read_table_file, unused
from ppu_core.cli.terminal import say, table_lines, terminal_progress
from ppu_core.scoring.diagnostics.costs import prediction_cost_text, total_cost_text
from ppu_core.scoring.diagnostics.suspects import finding
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import (
    ENDINGS,
    check_destination,
    guard_note,
    write_file,
    write_rows,
)
from ppu_core.scoring.output.parquet import write_parquet
from ppu_core.scoring.output.results import n_result_columns
from ppu_core.scoring.output.sheet import unfit_for_a_sheet
from ppu_core.scoring.report import Report, make_report
from ppu_core.scoring.saved.saving import check_can_save, privacy_notice
from ppu_core.tables.names import require_name
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.read.formats.parquet import stored_table
from ppu_core.tables.read.reading import reading_choices
from ppu_core.tables.schema.new_tables import Schema

_MAX_COLUMNS_LISTED = 60


def score_files(
    table: Path,
    new: Path | None,
    out: Path | None,
    settings: Path | None,
    save_settings: Path | None,
    by: list[str],
    queue_out: Path | None = None,
    report_out: Path | None = None,
    save_model: Path | None = None,
    encoding: str | None = None,
    new_encoding: str | None = None,
    sheet: str | None = None,
    new_sheet: str | None = None,
    **options: Any,
) -> None:
    """Whatever can be refused is refused before the fit."""
    inputs = [path for path in (table, new, settings) if path]
    job = Job.of(None if settings is None else read_settings(settings), **options)
    out = check_destination(out or default_output(new or table), inputs, ENDINGS)
    if job.focus:
        queue_out = queue_out or unused(out.with_stem(f"{out.stem}_queue"))
        queue_out = check_destination(queue_out, inputs, ENDINGS)
        if queue_out.resolve() == out.resolve():
            raise InputError("The queue and the scored rows need different files.")
    if save_settings:
        save_settings = check_destination(save_settings, inputs, (".json",))
    if report_out:
        report_out = check_destination(report_out, inputs, (".html", ".htm"))
    if save_model:
        save_model = check_destination(save_model, inputs, (".ppu", ".zip"))
    labelled = read_table_file(table, encoding, sheet)
    fresh = None
    if new:
        if sheet and not new_sheet and sheet in reading_choices(new).sheets:
            new_sheet = sheet
        fresh = read_table_file(new, new_encoding or encoding, new_sheet)

    with terminal_progress() as progress:
        progress(0, "Reading the columns")
        training = prepare_training_data(parse_table(labelled), job)
        _check_requests(training, fresh, by, out)
        if save_model:
            check_can_save(training)
        report = make_report(training, fresh, portion(progress, 0, 0.9))
        queue = report.queue() if job.focus else None
        slices = {name: report.by_column(name) for name in by}
        rows = report.some_rows(slice(None), portion(progress, 0.9, 0.95))
        _write(report, rows, None, new or table, out, portion(progress, 0.95, 1))
        if queue and queue_out:
            _write(report, queue.rows, queue.places, new or table, queue_out)
        if report_out:
            write_file(report_out, lambda file: file.write(report.to_html(by).encode()))
        if save_model:
            report.save(save_model, warn=False)
    if save_settings:
        write_file(save_settings, lambda file: file.write(report.job.to_json().encode()))

    say(*_preview(report), "", *_results(report), "", f"Wrote {out}")
    if out.suffix.lower() == ".csv" and (note := guard_note(rows, report.table.source)):
        say(note)
    if report_out:
        say(f"Wrote {report_out}")
    if save_model:
        say(f"Wrote {save_model}", privacy_notice(report.fitted))
    for name, groups in slices.items():
        shown = groups[["group", "rows", "error", "accepted", "accepted_error", "breaks"]]
        say("", f"{summary.breakdown_rows(report)} by {quoted(name)}:", *table_lines(shown))
    if queue:
        say("", queue.summary(), f"Wrote {queue_out}")


def _write(
    report: Report,
    rows: pd.DataFrame,
    places: Ints | None,
    source: Path,
    out: Path,
    progress: Progress = silent,
) -> None:
    """`rows` lie at `places` in the file `source`, or are all of it."""
    if out.suffix.lower() == ".parquet":
        typed = stored_table(source)
        if typed is not None and places is not None:
            typed = typed.take(places)
        write_parquet(rows, out, report.fitted.model.schema, typed)
    else:
        like, statements = report.table.source, summary.statements(report)
        write_rows(rows, out, like=like, summary=statements, progress=progress)


def _check_requests(
    training: TrainingData, new: pd.DataFrame | None, by: list[str], out: Path
) -> None:
    """Refuse what would fail only once the fit is done."""
    described = training.source.frame
    if by and new is not None and Schema.of(training.table).labels_in(new) is not None:
        described = new
    for name in by:
        require_name(name, list(described), "to break the evidence down by")
    if out.suffix.lower() == ".xlsx":
        scored = training.source.frame if new is None else new
        if why_not := unfit_for_a_sheet(scored, n_result_columns(training)):
            raise InputError(why_not)


def _preview(report: Report) -> Iterator[str]:
    columns = report.columns
    yield f"Read {len(report.training.source.frame):,} rows of {len(columns):,} columns."
    listed = [c for c in columns if len(columns) <= _MAX_COLUMNS_LISTED or c.role != "feature"]
    width = min(30, max(len(column.name) for column in listed))
    for column in listed:
        role = column.role + (f": {column.reason}" if column.reason else "")
        yield f"  {column.name:<{width}}  {column.kind:<8}  {column.n_missing:>7,} missing  {role}"
    yield from summary.other_notes(report)


def _results(report: Report) -> Iterator[str]:
    yield summary.headline(report)
    yield from filter(None, [summary.promise(report), summary.advice(report)])
    yield from summary.findings(report)
    rates = (f"{share:.0%} at {percent(r)}" for r, share in report.other_rates().items())
    yield f"Accepted at other values of --max-error: {', '.join(rates)}."
    yield from filter(None, [prediction_cost_text(report), total_cost_text(report)])
    yield report.sets.summary()
    if (suspects := report.suspect_labels()).n_found:
        yield f"{finding(suspects)} Sort by ppu_label_doubt to see them."
    yield from (f"Caution: {text}" for text in (*report.cautions, *summary.weak_spots(report)))

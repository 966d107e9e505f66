"""The library's way in to scoring a file of any size."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config

from ppu_core.base.errors import InputError, ScoringWarning
from ppu_core.base.progress import Progress, silent
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.shift.batch import Settled
from ppu_core.scoring.external.reading import external_predictions
from ppu_core.scoring.fitted_job import FittedJob
from ppu_core.scoring.job import Job
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import (
    ENDINGS,
    CsvStyle,
    FilePath,
    check_destination,
    write_file,
    write_rows,
)
from ppu_core.scoring.output.sheet import unfit_for_a_sheet
from ppu_core.scoring.report import Report
from ppu_core.scoring.saved.loading import SavedModel, load_model
from ppu_core.scoring.scored_table import ScoredTable
from ppu_core.scoring.streaming.dialect import Dialect
from ppu_core.scoring.streaming.survey import survey
from ppu_core.scoring.streaming.totals import Applied, Totals
from ppu_core.scoring.streaming.workers import map_chunks
from ppu_core.scoring.streaming.writers import CsvWriter, ParquetWriter, SheetWriter, Writer
from ppu_core.tables.read.chunked import Chunk, ChunkedTable
from ppu_core.tables.schema.labels import NO_LABEL


def apply_model(
    model: SavedModel | Report | FilePath,
    table: FilePath,
    out: FilePath,
    *,
    max_error: float | None = None,
    explain: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    chunk_rows: int | None = None,
    progress: Progress = silent,
    warn: bool = True,
) -> Applied:
    """Score a file of any size chunk by chunk, and write its rows with the `ppu_` columns added.

    The decisions are those of `model.score(read_table(table))`. The chunks run on threads, or on
    the backend that `joblib.parallel_config` names, such as a Dask cluster.

    Parameters
    ----------
    model : SavedModel, Report, str or path-like
        What `load_model` or `score_table` returned, or a model file.
    table : str or path-like
        Any file that `read_table` takes. Delimited text and Parquet may be of any size.
    out : str or path-like
        A name that ends in .csv, .parquet or .xlsx. The file is written whole or not at all.
    max_error : float, optional
        The highest error rate to accept. The default is the model's.
    explain : bool, optional
        Whether each row gets the columns that weigh most in it. The default is the model's.
    encoding, sheet : str, optional
        As for `read_table`.
    chunk_rows : int, optional
        The most rows in a chunk, which changes no decision. The default is about 800,000 cells.
    progress : callable, optional
        Called with the share that is done and what is being done. It may raise to stop.
    warn : bool, default=True
        Whether each grave caution is also raised as a `ScoringWarning`.

    Returns
    -------
    Applied
        The counts, the promise, any shift, the cautions and the notes, for the whole file.

    Raises
    ------
    InputError
        If the file or an option cannot be used. Any earlier file at `out` is then left as it was.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("blobs", separation=2).sample(400, random_state=0)
    >>> table = pd.DataFrame(X, columns=["a", "b"])
    >>> report = ppu.score_table(table[:300].assign(y=y[:300]), "y")
    >>> with tempfile.TemporaryDirectory() as name:
    ...     folder = pathlib.Path(name)
    ...     table[300:].to_csv(folder / "new.csv", index=False)
    ...     ppu.apply_model(report, folder / "new.csv", folder / "scored.csv").rows
    100
    """
    if chunk_rows is not None and (not isinstance(chunk_rows, Integral) or chunk_rows < 1):
        raise InputError("chunk_rows must be a whole number of at least 1.")
    if not isinstance(table, str | os.PathLike):
        raise InputError("Give the table as a file's path. For a frame, call the model's score.")
    inputs = [table]
    if not isinstance(model, SavedModel | Report):
        inputs.append(model)
        model = load_model(model)
    chosen = {"max_error": max_error, "explain": explain}
    job = Job.of(model.job, **{name: value for name, value in chosen.items() if value is not None})
    path = check_destination(out, inputs, ENDINGS)
    chunks = ChunkedTable(table, encoding=encoding, sheet=sheet, chunk_rows=chunk_rows)
    sample, dialect = _settle(model, chunks, progress)
    sample = replace(sample, job=job)
    writer = _writer(path.suffix.lower(), sample, chunks.n_rows)
    assert sample.table.batch is not None
    scorer = _Scorer(
        sample.fitted, job, dialect, sample.table.batch.settled, sample.table.new_outcomes(), writer
    )
    totals = Totals()

    def scored() -> Iterator[Any]:
        nonlocal totals
        for pack, counts in map_chunks(scorer, chunks):
            totals = totals.with_later(counts)
            progress(totals.reasons.sum() / chunks.n_rows, "Scoring the rows")
            yield pack

    if isinstance(writer, SheetWriter):
        rows = pd.concat(list(scored()))
        statements = summary.statements(totals.report(sample))
        write_rows(rows, path, like=sample.table.source, summary=statements)
    else:
        write_file(path, lambda file: writer.write(file, scored()))
    whole = totals.report(sample)
    if warn:
        whole.warn()
    return Applied.of(whole, totals, path)


def _settle(
    model: SavedModel | Report, chunks: ChunkedTable, progress: Progress
) -> tuple[Report, Dialect]:
    """The report on the file's sample, and the dialect that it shows.

    The sample is drawn by the rows' values. So if the file turns out to be written in another way
    than the labelled table was, it is drawn once more.
    """

    def settled_under(dialect: Dialect) -> tuple[Report, Dialect]:
        rows = survey(chunks, dialect, model.job, progress)
        with (
            warnings.catch_warnings(action="ignore", category=ScoringWarning),
            parallel_config(backend="threading"),  # The sample is not worth sending to a cluster.
        ):
            report = model.score(rows)
        return report, Dialect.found(report.fitted, report.table.source)

    expected = Dialect.expected(model.fitted, list(next(iter(chunks)).frame))
    report, found = settled_under(expected)
    if corrected := expected.corrected(found):
        return settled_under(corrected)
    return report, found


def _writer(ending: str, sample: Report, n_rows: int) -> Writer:
    if ending == ".csv":
        return CsvWriter(CsvStyle.of(sample.table.source))
    if ending == ".parquet":
        return ParquetWriter(sample.fitted.model.schema)
    width = sample.some_rows(slice(1)).shape[1]
    if why_not := unfit_for_a_sheet(pd.DataFrame(index=pd.RangeIndex(n_rows)), width):
        raise InputError(why_not)
    return SheetWriter()


@dataclass(frozen=True, eq=False)
class _Scorer:
    """All that a worker needs to turn a chunk into a piece of the output."""

    fitted: FittedJob
    job: Job
    dialect: Dialect
    settled: Settled
    outcomes: Outcomes | None
    writer: Writer

    def __call__(self, chunk: Chunk) -> tuple[Any, Totals]:
        new, model = self.dialect.parse(chunk.frame), self.fitted.training.external_model
        if self.outcomes is not None and new.labels is None:  # So that it gets the same columns.
            new = replace(new, labels=np.full(len(chunk.frame), NO_LABEL, np.int32))
        external = external_predictions(new.source, self.job, self.dialect.schema.labels, model)
        batch, rows = self.settled.score(new.features, external), np.arange(len(chunk.frame))
        table = ScoredTable(
            new.source, batch.scores, external, batch, rows, new, whole_outcomes=self.outcomes
        )
        report = Report(self.fitted, table, self.job)
        pack, guarded = self.writer.pack(report.rows, chunk)
        return pack, Totals.of(report, guarded)

"""The library's way in to scoring a table."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ppu_core.base.progress import Progress, silent
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.training_data import prepare_training_data
from ppu_core.scoring.report import Report
from ppu_core.tables.read.frames import as_frame


def score_table(
    table: pd.DataFrame,
    target: Hashable = None,
    new: pd.DataFrame | None = None,
    max_error: float | None = None,
    *,
    settings: Job | None = None,
    model: Any = None,
    progress: Progress = silent,
    warn: bool = True,
    **options: Any,
) -> Report:
    """Fit on the labelled rows of `table`, and decide which predictions can be accepted.

    The tables may be pandas, polars or Arrow ones, and the result is a pandas frame.
    `report.rows` holds the rows of `new` if given, else of `table`, with the `ppu_` columns.
    `max_error` is 0.05 by default. The other `options` are the fields of `Job`, and override
    saved `settings`. `model` is a fitted scikit-learn classifier to judge instead of our own.
    Each grave one of `report.cautions` is also raised as a `ScoringWarning`, unless `warn` is
    False. Neither the tables nor the model are changed. See docs/scoring.md.
    """
    named = {"target": target, "max_error": max_error}
    job = Job.of(settings, **{name: v for name, v in named.items() if v is not None} | options)
    progress(0, "Reading the columns")
    new = None if new is None else as_frame(new)
    report = Report.fit(prepare_training_data(as_frame(table), job, model), new, progress)
    if warn:
        report.warn()
    return report

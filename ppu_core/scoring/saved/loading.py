"""From a model file to a model that scores new tables."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.base.wording import counted, quoted
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.fitted_job import FittedJob, score_new_table
from ppu_core.scoring.job import Job
from ppu_core.scoring.output.export import FilePath
from ppu_core.scoring.report import Report
from ppu_core.scoring.saved.archive import FIX, read_archive
from ppu_core.scoring.saved.codec import decode
from ppu_core.scoring.saved.saving import check_proba
from ppu_core.scoring.saved.stored_types import stored_types
from ppu_core.tables.read.frames import as_frame

_ROUNDING = 0.01  # Far more than another processor changes a probability by.


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A fitted model with its evidence and its settings. `load_model` makes one.

    Attributes
    ----------
    fitted : FittedJob
        The model, the evidence about it and the decision rule.
    job : Job
        The settings that it was saved with.
    """

    fitted: FittedJob
    job: Job

    def __repr__(self) -> str:
        rows = counted(len(self.fitted.training.labelled), "labelled row")
        return f"<SavedModel: predicts {quoted(self.job.target)}, fitted on {rows}>"

    def score(
        self,
        new: pd.DataFrame,
        max_error: float | None = None,
        *,
        progress: Progress = silent,
        warn: bool = True,
        **settings: Any,
    ) -> Report:
        """Score a table, with the decisions and the shift checks of the fit that was saved.

        Parameters
        ----------
        new : DataFrame
            A pandas, polars or Arrow table with the features' columns, in any order.
        max_error : float, optional
            Another error rate than the one that was saved.
        progress : callable, optional
            Called with the share that is done and what is being done.
        warn : bool, default=True
            Whether each grave caution is also raised as a `ScoringWarning`.
        **settings
            Any others that `Report.at` takes, such as `confidence` or `explain`.

        Returns
        -------
        Report
            For the rows of `new`.

        Raises
        ------
        InputError
            If the table lacks a feature or has not filled one in. A saved model cannot refit.
        """
        job = self.job.deciding(max_error, **settings)
        scored = score_new_table(self.fitted.training, as_frame(new), progress, self.fitted)
        report = Report(*scored, job)
        if warn:
            report.warn()
        return report


def load_model(source: FilePath | IO[bytes]) -> SavedModel:
    """Read a file that `Report.save` wrote. It holds only JSON and arrays, so no code is run.

    Parameters
    ----------
    source : str, path-like or binary file
        The model file.

    Returns
    -------
    SavedModel
        Its `score(new)` gives a `Report`.

    Raises
    ------
    InputError
        If the file cannot be read, is damaged or too large, or is from a later release.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> table = pd.DataFrame({"age": [*range(60)] * 2}).eval("adult = age >= 18")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ppu.score_table(table, "adult").save(pathlib.Path(folder, "adult.ppu"), warn=False)
    ...     model = ppu.load_model(pathlib.Path(folder, "adult.ppu"))
    >>> model.score(pd.DataFrame({"age": [5, 40]})).rows.ppu_prediction.tolist()
    [False, True]
    """
    if hasattr(source, "read"):
        return _load(source)  # type: ignore[arg-type]
    try:
        file = Path(source).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"Cannot read '{source}': {error.strerror}. Check the path.") from None
    with file:
        return _load(file)


def _load(file: IO[bytes]) -> SavedModel:
    try:
        document, arrays = read_archive(file)
        return _checked(**decode(document, stored_types(), arrays))
    except InputError:
        raise
    except Exception as error:  # Whatever a wrong byte or a wrong shape leads to, in any library.
        raise InputError(f"The model file is damaged. {FIX}") from error


def _checked(job: Job, fits: list[Any]) -> SavedModel:
    """Each fit scores a few rows and finds its threshold, which tries out all of its parts."""
    timings: dict[bool, FittedJob] = {}
    for training, model, expected in fits:
        fitted = replace(FittedJob.of(training, model), timings=timings)
        fitted.rule.threshold(Promise.of(job, model.schema.labels))
        if not np.allclose(check_proba(training, model), expected, rtol=0, atol=_ROUNDING):
            raise InputError(
                "The model does not give the probabilities that it was saved with, so the file is "
                "damaged or a library has changed. Fit and save it again."
            )
        timings[bool(training.timeline)] = fitted
    return SavedModel(next(iter(timings.values())), job)

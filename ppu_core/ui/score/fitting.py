"""From uploads and a job to a report, fitting as seldom as possible."""

from collections.abc import Hashable

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.training_data import prepare_training_data
from ppu_core.scoring.report import Report, make_report
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.uploads import Upload, forget, remember, sample_table

_SAMPLE_FITS = StageCache(60)  # Apart from the maps, which would soon push them out.


def report_for(table: Upload, new: Upload | None, job: Job, progress: Progress) -> Report:
    """Another error rate or new table keeps the fit."""
    fitting = job.for_fitting()
    key = _key(table, fitting)

    def fit() -> Report:
        forget("scored", "decided")  # They hold on to the last fit.
        return _fit(table, fitting, progress)

    report = remember("fit", key, fit)
    if new is None:
        forget("scored")
    else:
        fitted = report
        report = remember(
            "scored", (key, new.key), lambda: fitted.score(new.frame, progress=progress, warn=False)
        )
    decided = key, new and new.key, job.max_error
    return remember("decided", decided, lambda: report.at(job.max_error))


def fit_sample(progress: Progress) -> Report:
    """The report that the page opens on."""
    table = sample_table()
    return _fit(table, Job(guess_target(table.parsed)), progress)


def _key(table: Upload, job: Job) -> Hashable:
    return "score", table.key, job.to_json()


def _fit(table: Upload, job: Job, progress: Progress) -> Report:
    def fit() -> Report:
        progress(0, "Reading the columns")
        return make_report(prepare_training_data(table.parsed, job), progress=progress)

    return _SAMPLE_FITS.get(_key(table, job), fit, progress) if table is sample_table() else fit()

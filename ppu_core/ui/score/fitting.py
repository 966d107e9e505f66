"""From uploads and a job to a report, fitting as seldom as possible."""

from collections.abc import Hashable
from dataclasses import replace

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.scoring.fitted_job import score_labelled_table
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.scoring.report import Report, make_report
from ppu_core.scoring.saved.loading import SavedModel
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.uploads import Upload, forget, remember, sample_table

_DECIDING = ("max_error", "confidence", "max_missed", "review_cost", "withhold")
_SAMPLE_FITS = StageCache(60)  # Apart from the maps, which would soon push them out.


def report_for(table: Upload, new: Upload | None, job: Job, progress: Progress) -> Report:
    """Another promise or new table keeps the fit, and other costs keep its members."""
    fitting = job.for_fitting()
    key = _key(table, fitting)

    def fit() -> Report:
        forget("costed", "scored", "decided")  # They hold on to the last fit.
        return _fit(table, fitting, progress)

    report = first = remember("fit", _key(table, replace(fitting, costs={})), fit)
    if first.job.costs != job.costs:
        report = remember("costed", key, lambda: _with_costs(first, job, progress))
    if new is None:
        forget("scored")
    else:
        fitted = report
        report = remember(
            "scored", (key, new.key), lambda: fitted.score(new.frame, progress=progress, warn=False)
        )
    return _decided(report, (key, new and new.key), job)


def report_from_model(
    model: SavedModel, file_id: str, new: Upload, job: Job, progress: Progress
) -> Report:
    """Another promise keeps the scores."""
    key = file_id, new.key
    report = remember("applied", key, lambda: model.score(new.frame, progress=progress, warn=False))
    return _decided(report, key, job)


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


def _with_costs(report: Report, job: Job, progress: Progress) -> Report:
    training = replace(report.training, job=replace(report.job, costs=job.costs))
    return Report(*score_labelled_table(training, progress, report.fitted), training.job)


def _decided(report: Report, key: Hashable, job: Job) -> Report:
    """Without explanations, which take long and are only for the files."""
    settings = {name: getattr(job, name) for name in _DECIDING}
    return remember("decided", (key, repr(settings)), lambda: report.at(**settings, explain=False))

"""From uploads and a job to a report, fitting as seldom as possible."""

from ppu_core.base.progress import Progress
from ppu_core.scoring.job import Job
from ppu_core.scoring.problem import prepare_problem
from ppu_core.scoring.report import Report
from ppu_core.ui.running import SHARED_CACHE
from ppu_core.ui.uploads import Upload, forget, remember, sample_table


def report_for(table: Upload, new: Upload | None, job: Job, progress: Progress) -> Report:
    """Another error rate or new table keeps the fit."""
    fitting = job.for_fitting()
    key = "score", table.key, fitting.to_json()

    def fit() -> Report:
        progress(0, "Reading the columns")
        return Report.fit(prepare_problem(table.frame, fitting), progress=progress)

    if table is sample_table():
        report = remember("fit", key, lambda: SHARED_CACHE.get(key, fit, progress))
    else:
        report = remember("fit", key, fit)
    if new is None:
        forget("scored")
    else:
        fitted = report
        report = remember(
            "scored", (key, new.key), lambda: fitted.score(new.frame, progress=progress)
        )
    decided = key, new and new.key, job.max_error
    return remember("decided", decided, lambda: report.at(job.max_error))

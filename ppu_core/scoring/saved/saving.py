"""From a fit to the bytes of a model file."""

import io

import numpy as np

from ppu_core import __version__
from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.scoring.fitted_job import FittedJob
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.preparing import with_timing
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.saved.archive import ArrayWriter, write_archive
from ppu_core.scoring.saved.codec import encode
from ppu_core.scoring.saved.stored_types import stored_types

_CHECKED_ROWS = 32


def model_file(fitted: FittedJob, job: Job) -> bytes:
    """`job` has the limits to decide at, which may differ from those of the fit."""
    check_can_save(fitted.training)
    fits = [fitted]
    if fitted.training.drift:  # Which of the two a table needs depends on its dates.
        other = with_timing(fitted.training, not fitted.training.timeline)
        fits.append(FittedJob.fit(other, like=fitted))
    stored = []
    for fit in fits:
        training = fit.training.to_save(fit.model.novelty.features)  # So they are stored once.
        stored.append((training, fit.model, check_proba(training, fit.model)))
    arrays, file = ArrayWriter(), io.BytesIO()
    objects = encode({"job": job, "fits": stored}, stored_types(), arrays)
    write_archive(file, {"written by": __version__} | objects, arrays)
    return file.getvalue()


def check_can_save(training: TrainingData) -> None:
    """Refuse a fit that needs the user's own code."""
    if training.external_model:
        raise InputError(
            "A fit with model= cannot be saved, since the file holds no code. Put that model's "
            "probabilities in columns, and name them with probabilities=."
        )
    job = training.job
    used = [CLASSIFIERS[job.classifier], *(METHODS[name] for name in job.methods)]
    if plugins := [declaration.name for declaration in used if declaration.is_plugin]:
        raise InputError(
            f"A fit with the plug-in {listed(plugins)} cannot be saved, since the file holds no "
            "code. Fit without it, or save the settings and fit again each time."
        )


def check_proba(training: TrainingData, model: TableModel) -> Floats:
    """The probabilities of a few of the sampled rows, which a loaded model must give again."""
    rows = training.sample[:_CHECKED_ROWS]
    return np.array(model.predict(training.sampled(rows), training.external_at(rows)).proba)


def privacy_notice(fitted: FittedJob) -> str:
    """What the file gives away, to be said whenever one is written."""
    training = fitted.training
    beyond = len(training.labelled) > len(training.sample)
    return (
        f"The model file holds {counted(len(training.sample), 'labelled row')} for its shift "
        f"checks{', and its models keep parts of some others' * beyond}. Their labels and "
        "feature values can be recovered from it, so guard it as you do the table."
    )

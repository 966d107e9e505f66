"""Scoring the labelled rows by members, stacking weights and a calibration that never saw them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, portion
from ppu_core.base.streams import Stream
from ppu_core.data.folds import assign_folds
from ppu_core.scoring.decisions.promise import class_costs
from ppu_core.scoring.external.plausibility import Implausible, implausible
from ppu_core.scoring.model.calibration import N_CALIBRATION_FOLDS, CrossFittedCalibration
from ppu_core.scoring.model.ensembles import Ensembles
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.training_data import TrainingData

_MAX_CALIBRATION_CHUNKS = 4


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`scores` has an entry per row of the labelled table, filled in for the evaluation rows.

    The calibration was fitted on a `sample` of those. `sample_proba` and `sample_risk` are what
    these rows get from the main members and the final calibration, as new rows do. `implausible`
    is set if another model beats ours by too much to be believed, and then no risk is corrected.
    """

    scores: Scores
    calibration: CrossFittedCalibration
    sample: Ints
    sample_proba: Floats
    sample_risk: Floats
    implausible: Implausible | None


def cross_fit(training: TrainingData, ensembles: Ensembles, progress: Progress) -> HeldOut:
    """Fit the calibration, and score every evaluation row without it."""
    y, external = training.y, training.external
    costs = class_costs(training.job, training.table.labels)
    folds, sample = _folds_and_sample(training, ensembles.rows_per_chunk)
    predict, fitting = (
        partial(ensembles.for_evaluation, training.features),
        portion(progress, 0, 0.4),
    )
    base_proba = main_proba = ensembles.in_chunks(predict, sample, fitting)
    calibration = CrossFittedCalibration.fit(
        base_proba.mean(axis=1), y, external, costs, sample, folds, fitting
    )
    if ensembles.backtest:  # Unlike the members that score new rows, those had to extrapolate.
        by_main = partial(ensembles.main.held_out_base_proba, training.features)
        main_proba = ensembles.in_chunks(by_main, sample)
    too_good = None
    if external and not training.job.held_out:
        members = calibration.final.stacker.proba(main_proba)
        too_good = implausible(external[sample], members, y[sample], training.groups[sample])
    calibration = calibration.uncorrected() if too_good else calibration
    proba, _, risk = calibration.final.predict(
        main_proba.mean(axis=1), training.external_at(sample)
    )

    scores = Scores.empty(len(y), training.n_classes, training.job.methods)
    _record(scores, sample, base_proba, calibration, training)
    del base_proba, main_proba
    rest = np.setdiff1d(training.evaluation_rows, sample)
    for part in ensembles.chunks(rest, portion(progress, 0.4, 1)):
        _record(scores, part, predict(part), calibration, training)
    return HeldOut(scores, calibration, sample, proba, risk, too_good)


def _folds_and_sample(training: TrainingData, rows_per_chunk: int) -> tuple[Ints, Ints]:
    rows = training.evaluation_rows
    rng = np.random.default_rng([training.job.random_state, Stream.CALIBRATION_FOLDS])
    folds = np.full(len(training.y), -1)
    folds[rows] = assign_folds(training.groups[rows], training.y[rows], N_CALIBRATION_FOLDS, rng)
    sampled = np.intersect1d(rows, training.sample, assume_unique=True)
    return folds, np.sort(rng.permutation(sampled)[: _MAX_CALIBRATION_CHUNKS * rows_per_chunk])


def _record(
    scores: Scores,
    rows: Ints,
    base_proba: Floats,
    calibration: CrossFittedCalibration,
    training: TrainingData,
) -> None:
    folds = calibration.folds[rows]
    for fold in np.unique(folds):
        in_fold = base_proba.mT.compress(folds == fold, axis=-1).mT
        without = calibration.without_fold[fold]
        scores.record(rows[folds == fold], in_fold, without, training.external, training.job)

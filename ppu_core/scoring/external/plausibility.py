"""Whether another model's predictions are too good to have been made on unseen rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.scoring.external.predictions import ExternalPredictions

# More training rows remove a model's variance and some of its bias, but never the labels' noise.
# On public tables, models with up to twenty times the rows gained about three such variances.
_PLAUSIBLE_VARIANCES = 2.5
# Beside the Brier score, the count of errors is a second and noisier try, so it must show more.
_STANDARD_ERRORS, _SECOND_TRY_STANDARD_ERRORS = 2.5, 3
_NEARLY_PERFECT = 0.15  # Of our errors.
_FALSE_ALARM = 0.01


@dataclass(frozen=True)
class Implausible:
    """The error on the labelled rows: of the other model, and of our members that held them out."""

    their_error: float
    our_error: float


def implausible(
    external: ExternalPredictions, members: Floats, y: Ints, groups: Ints
) -> Implausible | None:
    """Compare with held-out `members`, (members, rows, classes), by errors and by Brier score."""
    proba, independent = members.mean(axis=0), effective_size(groups)
    ours, theirs = proba.argmax(axis=1) != y, external.predicted != y
    fewer_errors = ours.astype(np.float64) - theirs
    gains = [(fewer_errors, _STANDARD_ERRORS)]
    if external.proba is not None:
        truth = np.eye(proba.shape[1])[y]
        brier = ((proba - truth) ** 2 - (external.proba - truth) ** 2).sum(axis=1)
        gains = [(brier, _STANDARD_ERRORS), (fewer_errors, _SECOND_TRY_STANDARD_ERRORS)]
    plausible = _PLAUSIBLE_VARIANCES * members.var(axis=0, ddof=1).sum(axis=1).mean()
    too_good = any(
        gain.mean() - margin * gain.std() / np.sqrt(independent) > plausible
        for gain, margin in gains
    )
    lost, won = (round(independent * flags.mean()) for flags in (theirs & ~ours, ours & ~theirs))
    perfect = (
        theirs.sum() <= _NEARLY_PERFECT * ours.sum() and bdtr(lost, lost + won, 0.5) < _FALSE_ALARM
    )
    return Implausible(float(theirs.mean()), float(ours.mean())) if too_good or perfect else None

"""Class weights under which the limits are reached together, so that none holds the rest back.

They are planned on the errors that the calibrated risks expect, and never on those that happened,
which are left to test the threshold.
"""

from dataclasses import replace

import numpy as np
from scipy.stats import norm

from ppu_core.base.arrays import Floats, Ints
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.weighted_risk import chance_right, miss_chances
from ppu_core.scoring.limits import NO_LIMIT
from ppu_core.scoring.model.small_classes import MIN_PROTECTED

# One set of weights serves every rate, so that a higher rate accepts all that a lower one does.
_PLANNED_RATES = (0.02, 0.05, 0.1, 0.2)
_MAX_NUMBERS, _STEPS_PER_RATE, _STEP = 100_000, 7, 1.5
_FLOOR = 0.02  # Of the largest multiplier, so that one that was slack can soon rise again.
_MIN_GAIN = 1.005
_FIRST_MISS = np.log(2)  # The misses that are expected by the time that one is as likely as not.


def plan_class_weights(held_out: Outcomes, promise: Promise) -> Floats:
    """A weight per class, at least 1. The promise's `max_error` plays no part.

    Each limit has a Lagrange multiplier, which falls while another limit is reached first. A
    class's weight is its own multiplier plus that of the limit on all errors. The search follows
    each planned rate in turn, and keeps the weights that accept most at all of them together.
    """
    n_classes = len(promise.max_missed)
    eligible = np.flatnonzero(~held_out.barred)
    if not len(eligible):
        return np.ones(n_classes)
    sample = eligible[:: 1 + len(eligible) * n_classes // _MAX_NUMBERS]
    independent = held_out.effective_size / len(held_out)
    per_row = independent * len(eligible) / len(sample)
    chances, right = per_row * miss_chances(held_out[sample]), chance_right(held_out[sample])
    class_rows = np.bincount(held_out.truth, minlength=n_classes)
    accepted = per_row * np.arange(1, len(sample) + 1)
    allowed = [
        _allowed(accepted, class_rows, independent, replace(promise, max_error=rate))
        for rate in _PLANNED_RATES
    ]
    multipliers = np.append(np.full(n_classes, 0.5), n_classes)
    weights = best = np.ones(n_classes)
    best_reach = 0.0
    for planned in np.arange(len(_PLANNED_RATES)).repeat(_STEPS_PER_RATE):
        missed = np.cumsum(chances[np.argsort(chances @ weights / right, kind="stable")], axis=0)
        errors = np.column_stack([missed, missed.sum(axis=1)])
        reaches, loads = zip(*(_reach(errors / each) for each in allowed), strict=True)
        if sum(reaches) > _MIN_GAIN * best_reach:
            best, best_reach = weights, sum(reaches)
        slack = np.log(loads[planned] / loads[planned].max()).clip(-1)
        multipliers = np.maximum(multipliers * np.exp(_STEP * slack), _FLOOR * multipliers.max())
        weights = 1 + multipliers[:-1] / multipliers[-1]
    return best / best.min()


def _allowed(accepted: Floats, class_rows: Ints, independent: float, promise: Promise) -> Floats:
    """(rows, classes + 1): about how many misses of each class, and errors in all, would pass."""

    def count(size: Floats, rate: Floats | float) -> Floats:
        return size * rate - norm.ppf(promise.confidence) * np.sqrt(size * rate * (1 - rate))

    limits = promise.class_limits
    by_class = np.maximum(count(class_rows * independent, limits), _FIRST_MISS)
    by_class[(class_rows < MIN_PROTECTED) | (limits == NO_LIMIT)] = np.inf
    overall = count(accepted, promise.max_error).clip(1e-9)
    return np.column_stack([np.tile(by_class, (len(accepted), 1)), overall])


def _reach(loads: Floats) -> tuple[float, Floats]:
    """How many rows stay within every limit, and the share of each limit that is used there.

    If no number does, it is a fraction that says how near the best one came.
    """
    worst = loads.max(axis=1)
    within = np.flatnonzero(worst <= 1)
    last = within[-1] if len(within) else worst.argmin()
    return (last + 1 if len(within) else 1 / worst[last]), loads[last].clip(1e-12)

"""The highest weighted risk that can be accepted under a promise.

Two things must stay under their limits: the error among accepted rows and, for each true class,
the share of it that is accepted under a wrong label. A threshold must pass every test, so testing
each at the chosen confidence keeps that confidence for the whole promise.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import binom

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import running_effective_size
from ppu_core.measures.evaluation.risk_coverage import clopper_pearson_upper
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.weighted_risk import NOTHING
from ppu_core.scoring.model.small_classes import MIN_PROTECTED

OFFERED_RATES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
_CANDIDATES = 400
# Only these error rates are tested, and any other is rounded down to one of them.
_STEPS = np.r_[np.arange(100, 200, 10), np.arange(200, 500, 25), np.arange(500, 1000, 50)]
_TESTED_RATES = np.concatenate([_STEPS / 10**digits for digits in range(8, 2, -1)])


class Thresholds:
    """Candidate thresholds with their evidence, from which any rate's answer follows at once.

    `values` are the candidates, rising. `ranked` holds the rows that could be accepted, in that
    order, and `last` says how far into them each candidate reaches.
    """

    def __init__(self, held_out: Outcomes, class_weights: Floats, confidence: float) -> None:
        self._delta = 1 - confidence
        self.ranked, risks = held_out.ranked(class_weights)
        wanted = np.geomspace(1, max(len(risks), 1), _CANDIDATES).round().astype(int) - 1
        even = np.linspace(0, len(risks) - 1, _CANDIDATES).astype(int)
        self.values = np.unique(risks[np.union1d(wanted, even)] if len(risks) else [])
        self.last = last = np.searchsorted(risks, self.values, side="right") - 1
        self.sizes = running_effective_size(self.ranked.groups, self.ranked.row_weights)[last]
        self.error = self.running_mean(self.ranked.wrong)
        self.expected_error = self.running_mean(self.ranked.risk)
        self._error_bound = upper_bound(self.error, self.sizes, confidence)

        self._class_bounds = np.zeros((len(class_weights), len(last)))
        for label, of_class, running in missed_by_class(held_out, self.ranked):
            # Monotone in the threshold, so searching costs nothing.
            missed = _between_misses(running)[last]
            self._class_bounds[label] = class_bound(missed, of_class.effective_size, confidence)

    def running_mean(self, values: Floats | Bools) -> Floats:
        """Of a value per ranked row, over the rows that each candidate accepts."""
        weights = self.ranked.row_weights
        return np.cumsum(weights * values)[self.last] / np.cumsum(weights)[self.last]

    def at(self, promise: Promise) -> float:
        """The threshold's value, or `NOTHING`.

        What is proven for a lower rate holds for a higher one too, so the lower rates are tried
        for as long as they could do better. A higher rate then never accepts less.
        """
        best = -1
        for rate in _TESTED_RATES[promise.max_error >= _TESTED_RATES - 1e-12][::-1]:
            within_class_limits = self._classes_pass(replace(promise, max_error=rate))
            passes = (self._error_bound <= rate)[within_class_limits]
            if not passes[best + 1 :].any():
                break
            best = max(best, self._last_proven(passes, rate))
        return float(self.values[best]) if best >= 0 else NOTHING

    def each_passes(self, promise: Promise) -> Bools:
        """Which of `values` would pass if it were the only one tried."""
        return self.error_passes(promise) & self._classes_pass(promise)

    def error_passes(self, promise: Promise) -> Bools:
        """The same, if no class had a limit."""
        return self._error_bound <= promise.max_error

    def class_loads(self, promise: Promise) -> Floats:
        """(classes, candidates): each class's bound as a share of its limit."""
        return self._class_bounds / promise.class_limits[:, None]

    def _classes_pass(self, promise: Promise) -> Bools:
        return np.logical_and.accumulate(self.class_loads(promise).max(axis=0) <= 1)

    def _last_proven(self, passes: Bools, rate: float) -> int:
        """Fixed-sequence testing from a planned start: the first test that fails ends the search.

        The strictest thresholds accept too few rows to prove anything. So the search starts where
        the calibrated risks promise the most rows, counting the chance that the test fails there.
        It steps through the sizes at which one more error becomes allowed.
        """
        sizes = self.sizes[: len(passes)].astype(int)
        allowed = np.minimum(binom.ppf(self._delta, sizes, rate), np.floor(rate * (sizes + 1))) - 1
        steps = np.flatnonzero(np.diff(np.maximum.accumulate(allowed), prepend=-1) > 0)
        if not len(steps):
            return -1
        power = binom.cdf(allowed[steps], sizes[steps], self.expected_error[steps])
        likely_reach = sizes[steps][power >= 0.5].max(initial=0)
        steps = steps[np.argmax(power * np.maximum(sizes[steps], likely_reach)) :]
        if not passes[steps[0]]:
            return -1
        end = steps[~passes[steps]].min(initial=len(passes))
        return int(np.flatnonzero(passes[:end])[-1])


def upper_bound(share: Floats, size: Floats | float, confidence: float) -> Floats:
    """On the rate behind a `share` of so many independent rows.

    It is Clopper and Pearson's, but never under the bound that holds on average.
    """
    on_average = (share * size + 1) / (size + 1)
    return np.maximum(clopper_pearson_upper(share, np.asarray(size), 1 - confidence), on_average)


def class_bound(missed: Floats, size: float, confidence: float) -> Floats:
    """Having missed no row always passes, which is all that a small class can be held to."""
    return upper_bound(missed, size, confidence) * (missed > 0)


def missed_by_class(held_out: Outcomes, ranked: Outcomes) -> Iterator[tuple[int, Outcomes, Floats]]:
    """Per protected class: its code, its rows, and the share missed up to each ranked row."""
    labels, counts = np.unique(held_out.truth, return_counts=True)
    for label in labels[counts >= MIN_PROTECTED]:
        of_class = held_out[held_out.truth == label]
        missed = ranked.row_weights * (ranked.wrong & (ranked.truth == label))
        yield int(label), of_class, np.cumsum(missed) / of_class.row_weights.sum()


def _between_misses(running: Floats) -> Floats:
    """A running count that rises evenly from just before one miss to just before the next.

    The bound is exact just before a miss. Interpolating between those places, as between order
    statistics, spends the confidence that whole counts would leave unused.
    """
    misses: Ints = np.flatnonzero(np.diff(running, prepend=0) > 0)
    if not len(misses):
        return running
    places = np.arange(len(running))
    smooth = np.interp(places, misses - 1, np.append(0, running[misses[:-1]]))
    return np.where(places < misses[-1], smooth, running)

"""The highest risk that can be accepted at a chosen error rate, with 90% confidence.

Two things must stay under the rate: the error among accepted rows and, for each true class, the
share of it that is accepted under a wrong label. A threshold must pass every test, so testing
each at 10% keeps the chance of a false promise at 10%.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincc

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import running_effective_size
from ppu_core.measures.evaluation.risk_coverage import clopper_pearson_upper
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.model.small_classes import MIN_PROTECTED

DELTA = 0.1  # One minus the confidence.
NOTHING = -1.0
OFFERED_RATES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
_CANDIDATES = 400
# The starting points lie this factor apart, from so many accepted rows to such a share of all.
_MAX_STARTS, _START_SPACING = 3, 3
_FIRST_START_ROWS, _LAST_START_SHARE, _MIN_LAST_START_ROWS = 150, 0.6, 100


class Thresholds:
    """Candidate thresholds with their evidence, from which any rate's answer follows at once."""

    def __init__(self, held_out: Outcomes) -> None:
        eligible = held_out[~held_out.barred]
        ranked = eligible[np.argsort(eligible.risk, kind="stable")]
        wanted = np.geomspace(1, max(len(ranked), 1), _CANDIDATES).round().astype(int) - 1
        even = np.linspace(0, len(ranked) - 1, _CANDIDATES).astype(int)
        self.risks = np.unique(ranked.risk[np.union1d(wanted, even)] if len(ranked) else [])
        last = np.searchsorted(ranked.risk, self.risks, side="right") - 1
        weights = ranked.row_weights
        self._error = np.cumsum(weights * ranked.wrong)[last] / np.cumsum(weights)[last]
        self._size = running_effective_size(ranked.groups, weights)[last]
        self._allowance = _allowances(self._size)

        self._class_bound = np.zeros(len(last))
        for of_class, running in missed_by_class(held_out, ranked):
            missed = running[last]
            # Monotone in the threshold, so searching costs nothing. Having missed no row always
            # passes: a class too small for the bound is held to an observed share of zero.
            bound = clopper_pearson_upper(missed, np.array(of_class.effective_size), DELTA) * (
                missed > 0
            )
            self._class_bound = np.maximum(self._class_bound, bound)

    def at(self, max_error: float) -> float:
        """The threshold, or `NOTHING`."""
        passed = self._error_proven(max_error) & (self._class_bound <= max_error)
        return float(self.risks[passed].max(initial=NOTHING))

    def each_passes(self, max_error: float) -> Bools:
        """Which of `risks` would pass if it were the only one tried."""
        return (self._p_values(max_error) <= DELTA) & (self._class_bound <= max_error)

    def _p_values(self, max_error: float) -> Floats:
        events = self._error * self._size
        return betaincc(events + 1, np.maximum(self._size - events, 1e-300), max_error)

    def _error_proven(self, max_error: float) -> Bools:
        """The fallback procedure: a test that passes hands its allowance on to the next."""
        p_values = self._p_values(max_error)
        proven, carried = np.zeros(len(p_values), bool), 0.0
        for at, (p_value, allowance) in enumerate(zip(p_values, self._allowance, strict=True)):
            carried += allowance
            proven[at] = carried > 0 and p_value <= carried
            carried *= proven[at]
        return proven


def missed_by_class(held_out: Outcomes, ranked: Outcomes) -> Iterator[tuple[Outcomes, Floats]]:
    """Per protected class: its rows, and the share of them missed up to each ranked row."""
    labels, counts = np.unique(held_out.truth, return_counts=True)
    for label in labels[counts >= MIN_PROTECTED]:
        of_class = held_out[held_out.truth == label]
        yield (
            of_class,
            np.cumsum(ranked.row_weights * (ranked.wrong & (ranked.truth == label)))
            / of_class.row_weights.sum(),
        )


def _allowances(sizes: Floats) -> Floats:
    """`DELTA` shared out among a few starting points, chosen without looking at the labels.

    The strictest thresholds accept too few rows to prove anything, so the search cannot start
    there; and one start alone would stake everything on its luck.
    """
    allowance = np.zeros(len(sizes))
    if len(sizes):
        sizes = np.maximum.accumulate(sizes)
        first, last = (
            min(_FIRST_START_ROWS, sizes[-1] / 2),
            max(_LAST_START_SHARE * sizes[-1], min(sizes[-1], _MIN_LAST_START_ROWS)),
        )
        count = int(
            np.clip(np.ceil(np.log(last / first) / np.log(_START_SPACING)) + 1, 2, _MAX_STARTS)
        )
        starts: Ints = np.searchsorted(sizes, np.geomspace(first, last, count))
        np.add.at(allowance, starts.clip(max=len(sizes) - 1), DELTA / count)
    return allowance


def min_rows_for_confidence(max_error: float) -> float:
    """The independent rows that prove the rate if none of them is missed."""
    return float(np.log(DELTA) / np.log1p(-max_error))

"""Classes with too few labelled rows for any bound: their likeliest rows go to review."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints

MIN_PROTECTED = 10  # The labelled rows that a class needs for a bound of its own.
_MIN_LIFT = 2.0
_FLAGGED_PER_ROW, _USUAL_SHARE, _MAX_SHARE = 5, 0.02, 0.15
_MIN_RECOGNISED = 3


@dataclass(frozen=True)
class SmallClassGuard:
    """Flags rows in which a small class, though not predicted, is `cut` times its usual share.

    The cut flags five rows for each labelled row of such a class, and at most 2% of all. If a
    third of its held-out rows rank in the top 15%, the models know it, and the cut takes those in.
    """

    classes: Ints
    shares: Floats
    cut: float

    @classmethod
    def fit(cls, proba: Floats, predicted: Ints, y: Ints) -> "SmallClassGuard":
        """From held-out probabilities, (rows, classes)."""
        counts = np.bincount(y, minlength=proba.shape[1])
        small = np.flatnonzero((counts > 0) & (counts < MIN_PROTECTED))
        shares, members = counts[small] / len(y), np.flatnonzero(np.isin(y, small))
        lifts = cls(small, shares, 0)._lift(proba, predicted)
        flagged = min(_USUAL_SHARE, _FLAGGED_PER_ROW * shares.sum())
        cut = max(np.quantile(lifts, 1 - flagged), _MIN_LIFT)
        theirs = proba[members, y[members]] * len(y) / counts[y[members]]
        recognised = theirs[theirs > np.quantile(lifts, 1 - _MAX_SHARE)]
        if len(recognised) >= max(_MIN_RECOGNISED, len(members) / 3):
            cut = min(cut, recognised.min())
        return cls(small, shares, float(cut))

    def __call__(self, proba: Floats, predicted: Ints) -> Bools:
        return self._lift(proba, predicted) >= self.cut

    def _lift(self, proba: Floats, predicted: Ints) -> Floats:
        lifts = proba[:, self.classes] / self.shares * (predicted[:, None] != self.classes)
        return lifts.max(axis=1, initial=0)

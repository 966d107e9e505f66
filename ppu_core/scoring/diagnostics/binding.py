"""Which limit stops more rows from being accepted, and what more labels would do about it."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.threshold import Thresholds, missed_by_class, upper_bound
from ppu_core.scoring.decisions.weighted_risk import miss_chances

MIN_GAIN = 0.05  # Of all rows.

_GROWTHS = np.array([1.25, 1.5, 2, 3, 4, 6, 10, 20, 50])
_UNLIMITED = 1e4


@dataclass(frozen=True)
class Binding:
    """The limits that more rows would exceed: on the misses of each class in `labels`, and on all
    errors if `overall`.

    `ceiling` is the share that this model could accept with unlimited evidence. `growth` times
    the labelled rows would accept `share`, which is at least halfway there; it is None if more
    labels would add little.
    """

    labels: tuple[int, ...]
    overall: bool
    ceiling: float
    growth: float | None
    share: float


def find_binding(held_out: Outcomes, thresholds: Thresholds, promise: Promise) -> Binding:
    """The projection keeps the model as it is, so it leaves out that more rows improve it."""
    reached = int((thresholds.values <= thresholds.at(promise)).sum())
    shares = np.append(0, thresholds.last + 1) / len(held_out)
    # A class's limit that is reached a little later binds too, since a higher rate would not help.
    ahead = int(np.searchsorted(shares, shares[reached] + MIN_GAIN / 2))
    upto = max(ahead, reached + 1)
    loads = thresholds.class_loads(promise)[:, :upto][:, -1:].max(axis=1, initial=0)
    labels = tuple(int(code) for code in np.argsort(-loads) if loads[code] > 1)
    overall = not labels or not thresholds.error_passes(promise)[upto - 1 :].any()

    # Halfway between what happened, which is noisy, and what the risks expect, which is smooth.
    error = (thresholds.error + thresholds.expected_error) / 2
    expected = np.cumsum(miss_chances(thresholds.ranked), axis=0)[thresholds.last]
    classes = [
        ((missed[thresholds.last] + expected[:, code] / len(rows)) / 2, rows.effective_size, code)
        for code, rows, missed in missed_by_class(held_out, thresholds.ranked)
    ]

    def share_with(growth: float) -> float:
        def within(rate: Floats, size: Floats | float, limit: float) -> Bools:
            return upper_bound(rate.clip(max=1), growth * size, promise.confidence) <= limit

        passes = within(error, thresholds.sizes, promise.max_error)
        for missed, size, code in classes:
            passes &= within(missed, size, promise.class_limits[code])
        return float(shares[1:][passes].max(initial=0))

    now = float(shares[reached])
    ceiling = max(share_with(_UNLIMITED), now)
    wanted = now + max(MIN_GAIN, (ceiling - now) / 2)
    for growth in _GROWTHS:
        if (share := share_with(growth)) >= wanted:
            return Binding(labels, overall, ceiling, float(growth), share)
    return Binding(labels, overall, ceiling, None, now)

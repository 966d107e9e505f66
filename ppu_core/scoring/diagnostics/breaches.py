"""Whether decided rows exceed a promise's limits by more than chance explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.base.wording import quoted, share_text
from ppu_core.measures.evaluation.risk_coverage import clopper_pearson_upper
from ppu_core.scoring.limits import NO_LIMIT
from ppu_core.tables.schema.labels import NO_LABEL

Verdict = Literal["held", "broken", "inconclusive"]

# The chances of a false alarm, which add up to one in twenty. Classes share theirs, as groups do.
OVERALL_ALARM, CLASS_ALARM, GROUP_ALARM = 0.02, 0.02, 0.01
HELD_CONFIDENCE = 0.9

_FOR_CLASS_SIZE = 0.2  # The part of a bound's chance of error that an unknown class size takes.


@dataclass(frozen=True)
class Measured:
    """`wrong` of so many `labelled` rows, and the `rate` that follows, against a `limit`.

    `low` is too high only as often as a false alarm is allowed, and `high` has `HELD_CONFIDENCE`.
    """

    labelled: int
    wrong: int
    rate: float
    low: float
    high: float
    limit: float

    @property
    def verdict(self) -> Verdict:
        if self.low > self.limit:
            return "broken"
        return "held" if self.high <= self.limit else "inconclusive"


@dataclass(frozen=True)
class Breach:
    """A measured `rate` above its `limit`: of a class that is missed, or else of accepted rows."""

    rate: float
    limit: float
    class_name: str | None = None

    def __str__(self) -> str:
        if self.class_name is None:
            return f"{share_text(self.rate)} of accepted rows are wrong"
        return (
            f"{share_text(self.rate)} of {quoted(self.class_name)} is accepted under a wrong label"
        )


def bounds(events: float, size: float, groups: Ints | None, delta: float) -> tuple[float, float]:
    """Clopper and Pearson's lower and upper bound on a rate, each wrong with probability `delta`.

    `groups` are those of the rows that were counted, if some are not independent.
    """
    if not size:
        return 0.0, 1.0
    independent = 1 if groups is None or not len(groups) else effective_size(groups) / len(groups)
    rates = np.array([1 - events / size, events / size])
    right, high = clopper_pearson_upper(rates, np.array(size * independent), delta)
    return float(1 - right), float(high)


@dataclass(frozen=True, eq=False)
class Decided:
    """Rows with a prediction and a decision. `truth` is `NO_LABEL` where none has arrived.

    Rows that share one of the `groups` are not independent. Accepted and reviewed rows may be
    labelled at different rates. If, within those, the labelled rows are not `representative`,
    the bounds hold whatever the missing labels are.
    """

    truth: Ints
    predicted: Ints
    accepted: Bools
    groups: Ints | None = None
    representative: bool = True

    @cached_property
    def labelled(self) -> Bools:
        return self.truth != NO_LABEL

    @cached_property
    def wrong(self) -> Bools:
        """Accepted under a label that is known to be wrong."""
        return self.accepted & self.labelled & (self.truth != self.predicted)

    def error(
        self, limit: float, alarm: float = OVERALL_ALARM, among: Bools | None = None
    ) -> Measured:
        """The error among accepted rows: all of them, or those `among` some."""
        accepted = self.accepted if among is None else self.accepted & among
        seen = accepted & self.labelled
        size, wrong, groups = int(seen.sum()), int(self.wrong[seen].sum()), self._groups(seen)
        unknown = 0 if self.representative else int(accepted.sum()) - size
        low = bounds(wrong, size + unknown, groups, alarm)[0]
        high = bounds(wrong + unknown, size + unknown, groups, 1 - HELD_CONFIDENCE)[1]
        return Measured(size, wrong, wrong / size if size else np.nan, low, high, limit)

    def missed(self, limits: Floats, alarm: float = CLASS_ALARM) -> list[Measured]:
        """The share of each class that is accepted under a wrong label."""
        alarm /= max(1, int((limits < NO_LIMIT).sum()))
        return [self._missed(code, float(limit), alarm) for code, limit in enumerate(limits)]

    def breach(self, max_error: float, limits: Floats, names: Sequence[str]) -> Breach | None:
        """A limit that is broken, if there is one."""
        measured = zip([self.error(max_error), *self.missed(limits)], [None, *names], strict=True)
        broken = (Breach(m.rate, m.limit, name) for m, name in measured if m.verdict == "broken")
        return next(broken, None)

    def class_size(self, code: int) -> float:
        """The class's labelled rows, had reviewed rows been labelled as often as accepted ones.

        Without a label on any reviewed row, it counts the accepted rows alone.
        """
        in_class, reviewed = self.truth == code, ~self.accepted
        seen = reviewed & self.labelled
        return self._size(in_class, in_class[seen].mean() if seen.any() else 0)

    def _missed(self, code: int, limit: float, alarm: float) -> Measured:
        in_class, doubt = self.truth == code, 1 - HELD_CONFIDENCE
        count, wrong = int(in_class.sum()), int(self.wrong[in_class].sum())
        groups, size = self._groups(in_class), self.class_size(code)
        seen = ~self.accepted & self.labelled
        if not self.representative:
            unknown = int((self.accepted & ~self.labelled).sum())
            low = bounds(wrong, count + int((~self.labelled).sum()), groups, alarm)[0]
            high = bounds(wrong + unknown, count + unknown, groups, doubt)[1]
        elif self.labelled[~self.accepted].all():
            low, high = bounds(wrong, size, groups, alarm)[0], bounds(wrong, size, groups, doubt)[1]
        else:
            # How many unlabelled reviewed rows are of this class is itself an estimate.
            found = in_class[seen].sum(), seen.sum(), self._groups(seen)
            largest = self._size(in_class, bounds(*found, _FOR_CLASS_SIZE * alarm)[1])
            smallest = self._size(in_class, bounds(*found, _FOR_CLASS_SIZE * doubt)[0])
            low = bounds(wrong, largest, groups, (1 - _FOR_CLASS_SIZE) * alarm)[0]
            high = bounds(wrong, smallest, groups, (1 - _FOR_CLASS_SIZE) * doubt)[1]
        known = size and (seen.any() or self.accepted.all())
        return Measured(count, wrong, wrong / size if known else np.nan, low, high, limit)

    def _size(self, in_class: Bools, share_of_unlabelled: float) -> float:
        """The `class_size`, if the class has this share of the unlabelled reviewed rows."""
        accepted, labelled = self.accepted, self.labelled
        reviewed = in_class[~accepted].sum() + share_of_unlabelled * (~accepted & ~labelled).sum()
        sampled = labelled[accepted].mean() if accepted.any() else 1
        return float(in_class[accepted].sum() + sampled * reviewed)

    def _groups(self, rows: Bools) -> Ints | None:
        return None if self.groups is None else self.groups[rows]

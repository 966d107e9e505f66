"""Class-conditional conformal sets: for each row, a shortlist that is likely to hold its class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.measures.conformal import class_cutoffs
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.limits import NO_LIMIT

SEPARATOR = "|"


@dataclass(frozen=True, eq=False)
class SetRule:
    """A class is listed if its probability reaches its cut-off. It needs no model and no table.

    `miscoverage` is the share of each class's rows whose set may lack it. A cut-off of 0 marks a
    class with too few labelled rows to be left out of any set.
    """

    miscoverage: Floats
    cutoffs: Floats

    @classmethod
    def fit(cls, proba: Floats, held_out: Outcomes, promise: Promise) -> "SetRule":
        """`proba`, (rows, classes), has the probabilities of the `held_out` rows."""
        limits, y = promise.class_limits, held_out.truth
        rates = np.where(limits == NO_LIMIT, promise.max_error, limits)
        by_row = [
            _allowing_for_groups(rate, held_out.groups[y == c]) for c, rate in enumerate(rates)
        ]
        return cls(rates, class_cutoffs(proba, y, np.array(by_row)))

    def __call__(self, proba: Floats) -> Bools:
        """Which classes each row's set holds, (rows, classes). No set is empty."""
        listed = proba >= self.cutoffs
        # An empty shortlist answers nothing, and a further class can only add coverage.
        empty = np.flatnonzero(~listed.any(axis=1))
        listed[empty, proba[empty].argmax(axis=1)] = True
        return listed


def _allowing_for_groups(rate: float, groups: Ints) -> float:
    """The rate at which these rows give the cut-off that as many independent ones would.

    The conformal correction holds back one row's worth of the rate. Here it is one group's worth.
    """
    if not len(groups):
        return 0.0
    size = effective_size(groups)
    share_below = ((size + 1) * rate - 1) / size
    return max(0.0, (1 + len(groups) * share_below) / (len(groups) + 1))


def spell_sets(listed: Bools, class_names: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct sets as text, and each row's place among them.

    If a name holds the separator, a backslash comes before each separator or backslash in a name.
    """
    names = np.array(class_names, object)
    if any(SEPARATOR in name for name in names):
        names[:] = [n.replace("\\", "\\\\").replace(SEPARATOR, f"\\{SEPARATOR}") for n in names]
    codes = np.zeros(len(listed), np.intp)
    for eight_classes in np.packbits(listed, axis=1).T:
        codes = pd.factorize(codes * 256 + eight_classes)[0]
    examples = listed[~pd.Index(codes).duplicated()]
    return [SEPARATOR.join(names[example]) for example in examples], codes

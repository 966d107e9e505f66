"""What held-out rows say about the predictions, their risks and the decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools
from ppu_core.measures.evaluation.risk_coverage import (
    clopper_pearson_interval,
    risk_coverage,
)
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.threshold import missed_by_class, upper_bound
from ppu_core.scoring.decisions.weighted_risk import Threshold
from ppu_core.scoring.diagnostics.breaches import Breach, Decided
from ppu_core.scoring.limits import NO_LIMIT
from ppu_core.scoring.model.small_classes import MIN_PROTECTED

_CURVE_POINTS = 200
_RISK_BINS = (0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)


class Protection(StrEnum):
    """How far the promise covers a class, which depends on its number of labelled rows."""

    CONFIDENT = "within the promise"
    OBSERVED = "observed share only"
    NONE = "unprotected"
    UNLIMITED = "no limit set"


def share(flags: Bools) -> float:
    """NaN if there are none."""
    return float(flags.mean()) if len(flags) else np.nan


@dataclass(frozen=True)
class Estimate:
    """A share, with its 90% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, among: Outcomes, flags: Bools) -> "Estimate":
        found = among.share(flags)
        low, high = clopper_pearson_interval(np.array(found), np.array(among.effective_size))
        return cls(found, float(low), float(high))

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "unknown"
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Performance:
    """How labelled rows fare when those that `threshold` admits are accepted."""

    outcomes: Outcomes
    threshold: Threshold
    promise: Promise
    class_names: Sequence[str]

    @property
    def max_error(self) -> float:
        return self.promise.max_error

    @cached_property
    def accepted(self) -> Bools:
        return self.outcomes.accepted(self.threshold)

    @property
    def accuracy(self) -> float:
        return share(~self.outcomes.wrong)

    @property
    def largest_class_share(self) -> float:
        """The accuracy of always guessing the largest class."""
        return float(
            np.unique(self.outcomes.truth, return_counts=True)[1].max() / len(self.outcomes)
        )

    @property
    def share_accepted(self) -> float:
        return share(self.accepted)

    @property
    def accepted_error(self) -> float:
        return share(self.outcomes.wrong[self.accepted])

    def curve(self) -> pd.DataFrame:
        """As the threshold rises: the share accepted, its error, and the worst class's misses."""
        ranked, risks = self.outcomes.ranked(self.threshold.class_weights)
        last = np.unique(np.linspace(0, len(ranked), _CURVE_POINTS + 1).astype(int))[1:] - 1
        return pd.DataFrame(
            {
                "accepted": (last + 1) / len(self.outcomes),
                "error": risk_coverage(risks, ranked.wrong)[last],
                "missed": np.max(
                    [np.zeros(len(last))]
                    + [missed[last] for *_, missed in missed_by_class(self.outcomes, ranked)],
                    axis=0,
                ),
            }
        )

    def calibration(self) -> pd.DataFrame:
        """Per range of stated risk: its mean, and the observed error with a 90% interval."""
        bins = np.digitize(self.outcomes.risk, _RISK_BINS[1:-1])
        rows = []
        for part in (self.outcomes[bins == number] for number in np.unique(bins)):
            error = Estimate.of(part, part.wrong)
            rows.append((part.risk.mean(), error.value, error.low, error.high, len(part)))
        return pd.DataFrame(rows, columns=["stated", "observed", "low", "high", "rows"])

    def classes(self) -> pd.DataFrame:
        """Per true class. `missed` is the share of it that is accepted under a wrong label."""
        rows = []
        for label, name in enumerate(self.class_names):
            part = self.outcomes[self.outcomes.truth == label]
            accepted, limit = part.accepted(self.threshold), self.promise.class_limits[label]
            rates = share(accepted), share(part.wrong[accepted]), share(part.wrong & accepted)
            rows.append((name, len(part), *rates, limit, str(self._protection(part, limit))))
        return pd.DataFrame(
            rows, columns=["class", "rows", "accepted", "error", "missed", "limit", "protection"]
        )

    def classes_with(self, *protections: Protection) -> list[str]:
        classes = self.classes()
        return classes["class"][classes.protection.isin(protections)].tolist()

    @cached_property
    def breach(self) -> Breach | None:
        """A limit that these rows exceed by more than chance explains, if there is one."""
        rows = self.outcomes
        decided = Decided(rows.truth, rows.predicted, self.accepted, rows.groups)
        return decided.breach(self.max_error, self.promise.class_limits, self.class_names)

    def _protection(self, part: Outcomes, limit: float) -> Protection:
        if limit == NO_LIMIT:
            return Protection.UNLIMITED
        if len(part) < MIN_PROTECTED:
            return Protection.NONE
        proven = upper_bound(np.zeros(1), part.effective_size, self.promise.confidence)[0] <= limit
        return Protection.CONFIDENT if proven else Protection.OBSERVED

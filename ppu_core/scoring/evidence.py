"""What held-out rows say about the predictions, their risks and the decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools
from ppu_core.measures.selection import rate_interval, risk_coverage
from ppu_core.scoring.outcomes import Outcomes
from ppu_core.scoring.threshold import FEWEST_PROTECTED, fewest_for_confidence, missed_by_class

_CURVE_POINTS = 200
_RISK_BINS = (0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)


def share(flags: Bools) -> float:
    """NaN if there are none."""
    return float(flags.mean()) if len(flags) else np.nan


@dataclass(frozen=True)
class Evidence:
    outcomes: Outcomes
    threshold: float
    max_error: float
    class_names: Sequence[str]

    @property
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
        eligible = self.outcomes[~self.outcomes.far]
        ranked = eligible[np.argsort(eligible.risk, kind="stable")]
        last = np.unique(np.linspace(0, len(ranked), _CURVE_POINTS + 1).astype(int))[1:] - 1
        return pd.DataFrame(
            {
                "accepted": (last + 1) / len(self.outcomes),
                "error": risk_coverage(ranked.risk, ranked.wrong)[last],
                "missed": np.max(
                    [np.zeros(len(last))]
                    + [missed[last] for _, missed in missed_by_class(self.outcomes, ranked)],
                    axis=0,
                ),
            }
        )

    def calibration(self) -> pd.DataFrame:
        """Per range of stated risk: its mean, and the observed error with a 90% interval."""
        bins = np.digitize(self.outcomes.risk, _RISK_BINS[1:-1])
        rows = []
        for own in (self.outcomes[bins == number] for number in np.unique(bins)):
            low, high = rate_interval(np.array(share(own.wrong)), np.array(own.effective_size))
            rows.append((own.risk.mean(), share(own.wrong), float(low), float(high), len(own)))
        return pd.DataFrame(rows, columns=["stated", "observed", "low", "high", "rows"])

    def classes(self) -> pd.DataFrame:
        """Per true class. `missed` is the share of it that is accepted under a wrong label."""
        rows = []
        for label, name in enumerate(self.class_names):
            own = self.outcomes[self.outcomes.truth == label]
            accepted = own.accepted(self.threshold)
            rates = share(accepted), share(own.wrong[accepted]), share(own.wrong & accepted)
            rows.append((name, len(own), *rates, self._protection(own)))
        return pd.DataFrame(
            rows, columns=["class", "rows", "accepted", "error", "missed", "protection"]
        )

    def _protection(self, own: Outcomes) -> str:
        if len(own) < FEWEST_PROTECTED:
            return "unprotected"
        proven = own.effective_size >= fewest_for_confidence(self.max_error)
        return "90% confidence" if proven else "observed share only"

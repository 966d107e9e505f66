"""Every way of splitting uncertainty into total, aleatoric and epistemic, as declared methods."""

from dataclasses import dataclass

import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.grids import Grid
from ppu_core.experiments.landscapes import ScoreMap, score_map
from ppu_core.experiments.learner import Learner
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.parts import PART


@dataclass(frozen=True)
class Split:
    """`parts` are the method's own names for total, aleatoric and epistemic."""

    label: str
    method: str
    parts: tuple[str, ...] = tuple(PART.options)
    takes_loss: bool = False

    def options(self, loss: str) -> list[dict[str, str]]:
        losses = (
            {} if self.method == "wasserstein" else {"loss": loss if self.takes_loss else "log"}
        )
        return [{"part": part} | losses for part in self.parts]


SPLITS = {
    "entropy": Split("Entropy of a loss", "second_order", takes_loss=True),
    "distance": Split("Distance", "wasserstein"),
    "hartley": Split("Credal, by Hartley", "credal", ("upper", "conflict", "hartley")),
    "gap": Split("Credal, by entropy gap", "credal", ("upper", "lower", "gap")),
    "divergence": Split("Credal, by a loss", "credal", ("total_upper", "upper", "epistemic"), True),
}
FAMILY = Choice(
    "family", "Family", "entropy", {name: split.label for name, split in SPLITS.items()}
)


def part_learners(learner: Learner, family: str, loss: str) -> list[Learner]:
    method = SPLITS[family].method
    return [
        learner.but({"method": method} | {f"{method}.{name}": v for name, v in options.items()})
        for options in SPLITS[family].options(loss)
    ]


def part_maps(
    learner: Learner, grid: Grid, family: str, loss: str, progress: Progress = silent
) -> list[ScoreMap]:
    learners = part_learners(learner, family, loss)
    return [score_map(own, grid, nth_of(progress, at, 3)) for at, own in enumerate(learners)]


def every_split(members: Floats) -> pd.DataFrame:
    """For one point's (members, classes): a row per family and loss, and a column per part."""
    rows = {}
    for split in SPLITS.values():
        for loss in LOSSES if split.takes_loss else ["log"]:
            name = split.label + f": {LOSSES[loss].label}" * split.takes_loss
            rows[name] = [
                uncertainty(split.method, members[:, None], **own)[0] for own in split.options(loss)
            ]
    return pd.DataFrame(rows, index=list(PART.options.values())).T

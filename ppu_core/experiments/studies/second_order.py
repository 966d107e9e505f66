"""Every way of splitting uncertainty into total, aleatoric and epistemic, as declared methods."""

from dataclasses import dataclass

import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import ScoreMap, score_map
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.second_order import PART


@dataclass(frozen=True)
class MeasureFamily:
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


MEASURE_FAMILIES = {
    "entropy": MeasureFamily("Entropy of a loss", "second_order", takes_loss=True),
    "distance": MeasureFamily("Distance", "wasserstein"),
    "hartley": MeasureFamily("Credal, by Hartley", "credal", ("upper", "conflict", "hartley")),
    "gap": MeasureFamily("Credal, by entropy gap", "credal", ("upper", "lower", "gap")),
    "divergence": MeasureFamily(
        "Credal, by a loss", "credal", ("total_upper", "upper", "epistemic"), True
    ),
}
FAMILY = Choice(
    "family", "Family", "entropy", {name: split.label for name, split in MEASURE_FAMILIES.items()}
)


def part_pipelines(pipeline: Pipeline, family: str, loss: str) -> list[Pipeline]:
    method = MEASURE_FAMILIES[family].method
    return [
        pipeline.but({"method": method} | {f"{method}.{name}": v for name, v in options.items()})
        for options in MEASURE_FAMILIES[family].options(loss)
    ]


def part_maps(
    pipeline: Pipeline, grid: Grid, family: str, loss: str, progress: Progress = silent
) -> list[ScoreMap]:
    pipelines = part_pipelines(pipeline, family, loss)
    return [score_map(own, grid, nth_of(progress, at, 3)) for at, own in enumerate(pipelines)]


def every_split(members: Floats) -> pd.DataFrame:
    """For one point's (members, classes): a row per family and loss, and a column per part."""
    rows = {}
    for split in MEASURE_FAMILIES.values():
        for loss in LOSSES if split.takes_loss else ["log"]:
            name = split.label + f": {LOSSES[loss].label}" * split.takes_loss
            rows[name] = [
                uncertainty(split.method, members[:, None], **own)[0] for own in split.options(loss)
            ]
    return pd.DataFrame(rows, index=list(PART.options.values())).T

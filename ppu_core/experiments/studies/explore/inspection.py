"""One point, close up."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.landscapes import Landscape, true_proba
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.variance import THRESHOLD, votes

# Where the words change: the share of votes that is agreement, and the probability that is sure.
_AGREEMENT, _SURE = 0.9, 0.8


@dataclass(frozen=True)
class Inspection:
    """`members` is (members, classes); `share_below` is of the map's scores."""

    point: tuple[float, float]
    class_names: tuple[str, ...]
    members: Floats
    votes: Floats
    truth: Floats | None
    score: float
    share_below: float

    @property
    def proba(self) -> Floats:
        return self.members.mean(axis=0)

    @property
    def predicted(self) -> int:
        return int(self.proba.argmax())

    def meaning(self) -> str:
        """What the numbers say, in a sentence or two."""
        name, agreed = self.class_names[self.predicted], self.votes.max() / len(self.members)
        sure = self.proba.max() >= _SURE
        if agreed < _AGREEMENT:
            verdict = "The members' votes split, so retraining could well change the label here."
        elif sure:
            verdict = f"The members agree on {name} and are sure of it."
        else:
            verdict = f"The members agree on a label, but give {name} only a modest lead."
        if self.truth is None:
            return verdict
        if self.truth.max() < _SURE:
            return f"{verdict} The classes truly overlap here; more data would not change that."
        best = self.class_names[self.truth.argmax()]
        if best != name:
            return f"{verdict} The prediction is wrong: the truth is clearly {best}."
        if agreed >= _AGREEMENT and sure:
            return f"{verdict} They are right."
        return f"{verdict} The truth is clearly {best}, so the doubt is the model's own."


def inspect(pipeline: Pipeline, shown: Landscape, point: tuple[float, float]) -> Inspection:
    points, settings = np.array([point], dtype=np.float64), pipeline.settings
    members, truth = pipeline.proba(points), true_proba(pipeline, points)
    threshold = settings.options(settings.method).get(THRESHOLD.name, THRESHOLD.default)
    score = float(pipeline.scores(points)[0])
    return Inspection(
        point,
        pipeline.data.class_names,
        members[:, 0],
        votes(members, threshold)[0],
        None if truth is None else truth[0],
        score,
        float((shown.scores < score).mean()),
    )

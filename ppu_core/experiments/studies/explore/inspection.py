"""One point, close up."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.landscapes import Landscape, true_proba
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.trust import CLEAR_PROBABILITY, NOISY, SAFE, STATES, UNSTABLE
from ppu_core.measures.variance import THRESHOLD, votes


@dataclass(frozen=True)
class Inspection:
    """`members` is (members, classes); `share_below` is of the map's scores.

    `state` is the point's index into `STATES`, as on the trust map.
    """

    point: tuple[float, float]
    class_names: tuple[str, ...]
    members: Floats
    votes: Floats
    reference: Floats
    truth: Floats | None
    score: float
    share_below: float
    state: int

    @property
    def proba(self) -> Floats:
        return self.members.mean(axis=0)

    @property
    def predicted(self) -> int:
        return int(self.proba.argmax())

    def meaning(self) -> str:
        """The point's state on the trust map, which alone gives advice, and then the facts."""
        state = STATES[self.state]
        verdict = f"On the trust map, this place is marked {state.name}"
        if self.state != SAFE:
            verdict += f": {state.reason}. What helps: {state.remedy}"
        return " ".join(
            filter(None, [f"{verdict.rstrip('.')}.", self._probabilities(), self._truth()])
        )

    def _probabilities(self) -> str:
        given, label = self.members[:, self.predicted], self.predicted
        span = " to ".join(dict.fromkeys(f"{end:.2f}" for end in (given.min(), given.max())))
        return (
            f"The members give {self.class_names[label]} a probability of {span}, and a flexible "
            f"reference model {self.reference[label]:.2f}."
        )

    def _truth(self) -> str:
        """The map is drawn from the sample alone, so the truth may correct it, and says so."""
        if self.truth is None:
            return ""
        best = self.class_names[self.truth.argmax()]
        if self.truth.max() < CLEAR_PROBABILITY:
            if self.state == SAFE:
                return "The sample does not show it, but the classes truly overlap here."
            also = " also" if self.state == UNSTABLE else ""
            return f"The classes{also} truly overlap here."
        if self.truth.argmax() != self.predicted:
            return f"The prediction is wrong: the truth is clearly {best}."
        if self.state == NOISY:
            return f"The prediction is right {self.truth.max():.1%} of the time."
        return f"The truth is clearly {best}."


def inspect(
    pipeline: Pipeline, shown: Landscape, point: tuple[float, float], state: int
) -> Inspection:
    points, settings = np.array([point], dtype=np.float64), pipeline.settings
    members, truth = pipeline.proba(points), true_proba(pipeline, points)
    threshold = (
        settings["dirichlet.threshold"] if settings["method"] == "dirichlet" else THRESHOLD.default
    )
    score = float(pipeline.scores(points)[0])
    return Inspection(
        point,
        pipeline.data.class_names,
        members[:, 0],
        votes(members, threshold)[0],
        pipeline.estimated_truth(points).proba[0],
        None if truth is None else truth[0],
        score,
        float((shown.scores < score).mean()),
        state,
    )

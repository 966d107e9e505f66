"""Hide a group of Titanic passengers from training, and see whether a method notices them."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Scaling
from ppu_core.base.declarations import Choice, Several
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.data.titanic import PORTS, TICKET_CLASSES, load_titanic
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import Preview, run_each
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.masking import MaskedSplit, passenger_group
from ppu_core.measures.evaluation.ranks import auroc

HELD_OUT_SHARE = 0.2
RANDOM_SHARE = 0.3

MASK = Choice(
    "mask", "Mask by", "age", {"age": "Age", "sex": "Sex", "port": "Port", "random": "Random 30%"}
)
ADD_BACK = Several(
    "add_back",
    "Add back",
    (0, 100),
    {count: str(count) for count in (0, 1, 5, 10, 100)},
    help="How many masked passengers rejoin the training rows. Each count is a panel.",
)


@dataclass(frozen=True)
class TitanicRequest:
    """Mask by `mask` at `value`, or at its default. Each count in `add_back` is one panel.

    `with_training` shows the training rows' scores beside the held-out and the masked ones.
    """

    settings: Settings
    mask: str = MASK.default
    value: int | str | None = None
    add_back: tuple[int, ...] = ADD_BACK.default
    with_training: bool = True

    @cached_property
    def split(self) -> MaskedSplit:
        """The masked group, with a fifth of the other passengers held out."""
        rng, n_passengers = np.random.default_rng(self.settings["seed"]), len(load_titanic().y)
        if MASK.check(self.mask) == "random":
            masked = rng.permutation(n_passengers) < RANDOM_SHARE * n_passengers
        else:
            masked = passenger_group(self.mask, self.value)
        rest = rng.permutation(np.flatnonzero(~masked))
        n_held_out = round(HELD_OUT_SHARE * len(rest))
        return MaskedSplit(
            rest[n_held_out:], rest[:n_held_out], rng.permutation(np.flatnonzero(masked))
        )

    @property
    def counts(self) -> list[int]:
        """Those counts to add back that leave someone masked.

        The default stays a pair for a small group, with the largest count that the group allows.
        """
        n_masked = len(self.split.masked)
        if self.add_back == ADD_BACK.default:
            possible = [count for count in ADD_BACK.options if count < n_masked]
            return sorted({0, *possible[-1:]})
        return [count for count in self.add_back if count < n_masked]


@dataclass(frozen=True)
class Masking:
    """Every passenger's score, from models that trained on `split.training`."""

    added_back: int
    split: MaskedSplit
    scores: Floats
    pipeline: Pipeline

    @property
    def training_auroc(self) -> float:
        """How well the scores tell masked rows from training rows."""
        return auroc(self.scores[self.split.masked], self.scores[self.split.training])

    @property
    def held_out_auroc(self) -> float:
        """How well the scores tell masked rows from held-out rows."""
        return auroc(self.scores[self.split.masked], self.scores[self.split.held_out])

    def table(self) -> pd.DataFrame:
        """The passengers with their group and predicted ticket class, the most uncertain first."""
        table, names = load_titanic().passengers.drop(columns="fare"), np.array(TICKET_CLASSES)
        predicted = self.pipeline.predictive(load_titanic().X).argmax(axis=1)
        group = np.empty(len(table), dtype=object)
        for name, rows in self.split.groups().items():
            group[rows] = name
        front = {"score": self.scores, "group": group, "predicted class": names[predicted]}
        table = table.assign(
            pclass=names[table.pclass - 1],
            survived=table.survived.map({0: "no", 1: "yes"}),
            embarked=table.embarked.map(PORTS),
        ).rename(
            columns={
                "pclass": "true class",
                "sibsp": "siblings, spouse",
                "parch": "parents, children",
            }
        )
        return pd.concat([pd.DataFrame(front), table], axis=1).sort_values(
            "score", ascending=False, kind="stable"
        )


@dataclass(frozen=True)
class Maskings:
    """A panel for each finished one of the request's counts. `context` is the first panel's."""

    request: TitanicRequest
    panels: tuple[Masking, ...]
    context: ScoreContext


def run_maskings(
    request: TitanicRequest,
    cache: StageCache,
    progress: Progress = silent,
    preview: Preview[Maskings] | None = None,
) -> Maskings:
    split, counts = request.split, request.counts
    if not counts:
        raise InputError(
            f"Only {len(split.masked)} passengers are masked. Add back fewer, or mask more."
        )
    work = Work(request.settings, len(split.training), len(load_titanic().y), len(TICKET_CLASSES))
    check_budget([work] * len(counts), "the number of panels, ")
    return run_each(
        counts,
        partial(_masking, request, cache),
        lambda done: Maskings(request, done, _context(done)),
        progress,
        preview,
    )


def _context(panels: tuple[Masking, ...]) -> ScoreContext:
    scored = [(panel.pipeline, load_titanic().X) for panel in panels]
    return score_context(panels[0].pipeline, scored)


def _masking(request: TitanicRequest, cache: StageCache, count: int, progress: Progress) -> Masking:
    titanic, split = load_titanic(), request.split.adding_back(count)
    X, y = titanic.X[split.training], titanic.y[split.training]
    # In raw units, age alone would decide every distance.
    data = Dataset(X, y, TICKET_CLASSES, scaling=Scaling.of(X), reference=titanic.X[split.held_out])
    pipeline = Pipeline(request.settings, data, cache)
    return Masking(count, split, pipeline.scores(titanic.X, progress), pipeline)

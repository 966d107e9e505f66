"""Hide a group of Titanic passengers from training, and see whether a method notices them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints, Scaling
from ppu_core.base.declarations import Choice, Number, Several
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.data.titanic import PORTS, TICKET_CLASSES, load_titanic
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.measures.evaluation.ranks import auroc

HELD_OUT_SHARE = 0.2
RANDOM_SHARE = 0.3
GROUPS = ("training", "held out", "masked")

MASK = Choice(
    "mask", "Mask by", "age", {"age": "Age", "sex": "Sex", "port": "Port", "random": "Random 30%"}
)
MASK_VALUES = {
    "age": Number("age", "Masked up to age", 16, 1, 60),
    "sex": Choice("sex", "Masked sex", "female", {"female": "Female", "male": "Male"}),
    "port": Choice("port", "Masked port", "C", PORTS),
}
ADD_BACK = Several(
    "add_back",
    "Add back",
    (0, 1, 5, 10, 100),
    {count: str(count) for count in (0, 1, 5, 10, 100)},
    help="How many masked passengers rejoin the training rows. Each count is a panel.",
)


@dataclass(frozen=True)
class PassengerGroups:
    """Rows of `load_titanic()`, by group."""

    training: Ints
    held_out: Ints
    masked: Ints

    def groups(self) -> dict[str, Ints]:
        return dict(zip(GROUPS, (self.training, self.held_out, self.masked), strict=True))

    def possible(self, counts: Sequence[int]) -> list[int]:
        """Those counts to add back that leave someone masked."""
        return [count for count in counts if count < len(self.masked)]

    def adding_back(self, count: int) -> "PassengerGroups":
        training = np.concatenate([self.training, self.masked[:count]])
        return PassengerGroups(training, self.held_out, self.masked[count:])


def split_passengers(
    mask: str = "age", value: int | str | None = None, seed: int = 0
) -> PassengerGroups:
    """Mask a group, and hold out a fifth of the rest."""
    passengers, rng = load_titanic().passengers, np.random.default_rng(seed)
    if MASK.check(mask) == "random":
        hidden: Bools = rng.permutation(len(passengers)) < RANDOM_SHARE * len(passengers)
    else:
        value = MASK_VALUES[mask].check(MASK_VALUES[mask].default if value is None else value)
        column = passengers["embarked" if mask == "port" else mask]
        hidden = (column <= value if mask == "age" else column == value).to_numpy()
    reference = rng.permutation(np.flatnonzero(~hidden))
    n_held = round(HELD_OUT_SHARE * len(reference))
    return PassengerGroups(
        reference[n_held:], reference[:n_held], rng.permutation(np.flatnonzero(hidden))
    )


@dataclass(frozen=True)
class Masking:
    """Every passenger's score, from models that trained on `split.training`."""

    added_back: int
    split: PassengerGroups
    scores: Floats
    pipeline: Pipeline

    def auroc_against(self, group: str) -> float:
        return auroc(self.scores[self.split.masked], self.scores[self.split.groups()[group]])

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


def mask_passengers(
    settings: Settings,
    split: PassengerGroups,
    add_back: Sequence[int],
    cache: StageCache,
    progress: Progress = silent,
) -> Iterator[Masking]:
    """A result for each count that leaves someone masked, as it is finished."""
    titanic = load_titanic()
    counts = split.possible(add_back)
    if not counts:
        raise InputError(
            f"Only {len(split.masked)} passengers are masked. Add back fewer, or mask more."
        )
    work = Work(settings, len(split.training), len(titanic.y), len(TICKET_CLASSES))
    check_budget([work] * len(counts), "the number of panels, ")
    for index, count in enumerate(counts):
        own = split.adding_back(count)
        # In raw units, age alone would decide every distance.
        X, held_out = titanic.X[own.training], titanic.X[own.held_out]
        data = Dataset(
            X, titanic.y[own.training], TICKET_CLASSES, scaling=Scaling.of(X), reference=held_out
        )
        pipeline = Pipeline(settings, data, cache)
        scores = pipeline.scores(titanic.X, nth_of(progress, index, len(counts)))
        yield Masking(count, own, scores, pipeline)

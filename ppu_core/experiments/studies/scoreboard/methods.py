"""What the scoreboard ranks: methods on the same members, or sources of members under a measure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress
from ppu_core.base.registry import Live
from ppu_core.base.streams import Stream
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.measures.methods import METHODS
from ppu_core.models.samplings import SAMPLINGS

TOP_PROBABILITY, RANDOM, MUTUAL_INFORMATION = "top_probability", "random", "second_order"


@dataclass(frozen=True)
class BenchmarkMethod:
    """A row of the scoreboard. `changes` to the settings make a pipeline score by it."""

    label: str
    changes: Mapping[str, Any]
    is_baseline: bool = False
    is_random: bool = False

    @property
    def needs(self) -> tuple[str, ...]:
        """The inputs of its score."""
        return () if self.is_random else Settings(self.changes).method.needs

    def scores(self, pipeline: Pipeline, points: Floats, progress: Progress) -> Floats:
        if self.is_random:
            stream = [pipeline.settings["seed"], len(pipeline.data.y), Stream.RANDOM_SCORES]
            return np.random.default_rng(stream).random(len(points))
        return pipeline.scores(points, progress)


Methods = Mapping[str, BenchmarkMethod]


def _part(label: str, method: str, part: str, is_baseline: bool = False) -> BenchmarkMethod:
    return BenchmarkMethod(label, {"method": method, f"{method}.part": part}, is_baseline)


# A method that splits uncertainty stands for its epistemic part, as it does in a link.
BENCHMARK_METHODS = Live(
    lambda: {
        name: BenchmarkMethod(method.label + " (epistemic)" * method.splits, {"method": name})
        for name, method in METHODS.items()
    }
) | {
    "tracin_automatic": BenchmarkMethod(
        "TracIn, automatic", {"method": "tracin", "tracin.automatic": True}
    ),
    "expected_entropy": _part("Expected entropy (aleatoric)", "second_order", "aleatoric"),
    "predictive_entropy": _part("Predictive entropy (total)", "second_order", "total"),
    "upper_entropy": _part("Credal upper entropy (total)", "credal", "upper"),
    # This is also the Wasserstein total.
    TOP_PROBABILITY: _part("1 − top probability (total)", "wasserstein", "total", True),
    RANDOM: BenchmarkMethod("Random", {}, True, True),
}
MEASURES = Live(
    lambda: {name: method for name, method in BENCHMARK_METHODS.items() if "proba" in method.needs}
)
"""The methods that read the members, and so can tell one source of them from another."""


def shared_members(settings: Settings) -> Settings:
    """With an automatic source decided once, or a total and a variance might get different ones."""
    return settings | {"sampling": (settings | {"method": MUTUAL_INFORMATION}).sampling.name}


def by_method(names: Iterable[str], settings: Settings) -> Methods:
    """A row for each of these keys of `BENCHMARK_METHODS`, all on the same members."""
    sampling = {"sampling": shared_members(settings)["sampling"]}
    chosen = {name: BENCHMARK_METHODS[name] for name in names}
    return {name: replace(row, changes={**row.changes, **sampling}) for name, row in chosen.items()}


def by_sampling(names: Iterable[str], measure: str) -> Methods:
    """A row for each of these keys of `SAMPLINGS`, all scored by one of `MEASURES`."""
    changes = MEASURES[measure].changes
    return {
        name: BenchmarkMethod(SAMPLINGS[name].label, {**changes, "sampling": name})
        for name in names
    }

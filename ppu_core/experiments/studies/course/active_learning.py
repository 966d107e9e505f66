"""The scoreboard's active-learning task, round by round, against random querying."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.base.registry import Live
from ppu_core.data.toys import PROBLEMS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.benchmark import (
    Benchmark,
    BenchmarkRequest,
    run_benchmark,
)
from ppu_core.experiments.studies.scoreboard.data import SOURCE, Source, load_source
from ppu_core.experiments.studies.scoreboard.methods import (
    MUTUAL_INFORMATION,
    RANDOM,
    TOP_PROBABILITY,
    by_method,
)
from ppu_core.measures.methods import METHODS

N_RUNS = 20
STRATEGY = Choice(
    "strategy",
    "Ask for labels",
    TOP_PROBABILITY,
    {
        TOP_PROBABILITY: "Where least sure",
        MUTUAL_INFORMATION: "Where members differ",
        "data_gap": "Far from labelled points",
        RANDOM: "At random",
    }
    | Live(lambda: {name: f"By {one.label}" for name, one in METHODS.items() if one.is_plugin}),
)
DATA = Choice(
    SOURCE.name,
    "Problem",
    "moons",
    {name: SOURCE.options[name] for name in ("moons", "circular", "blobs", "ring_blobs")}
    | Live(lambda: {name: one.label for name, one in PROBLEMS.items() if one.is_plugin}),
)

_MAP = Settings({"resolution": 70})


@dataclass(frozen=True)
class LoopRequest:
    """`data` and `strategy` are options of `DATA` and `STRATEGY`."""

    settings: Settings
    data: str = DATA.default
    strategy: str = STRATEGY.default

    @property
    def source(self) -> Source:
        return load_source(self.data)


@dataclass(frozen=True)
class Round:
    """The members' probabilities on the grid, given `labelled`, and the rows asked for next."""

    labelled: Ints
    members: Floats
    queried: Ints

    @property
    def proba(self) -> Floats:
        return self.members.mean(axis=0)


@dataclass(frozen=True)
class Loop:
    """`rounds` are those of the benchmark's first run, which chose its rows from `pool`."""

    request: LoopRequest
    benchmark: Benchmark
    grid: Grid
    pool: Ints
    rounds: tuple[Round, ...]

    @property
    def settings(self) -> Settings:
        """Those of the model that queries."""
        return self.request.settings | self.benchmark.request.methods[self.request.strategy].changes

    @property
    def sizes(self) -> list[int]:
        return [len(turn.labelled) for turn in self.rounds]

    def accuracy(self, strategy: str) -> Floats:
        """On held-out rows, of shape (runs, rounds)."""
        return np.array([run[strategy].curve for run in self.benchmark.seeds])[:, 1]

    def queries(self, strategy: str) -> Floats:
        """The places of all the runs' queries, without the rows that they started from."""
        rows = [run[strategy].queried[self.sizes[0] :] for run in self.benchmark.seeds]
        return self.request.source.X[np.concatenate(rows)]


def run_loop(request: LoopRequest, cache: StageCache, progress: Progress = silent) -> Loop:
    source, settings = request.source, request.settings
    methods = by_method([request.strategy, RANDOM], settings)
    runs = BenchmarkRequest(settings, "active", source, methods, N_RUNS)
    benchmark = cache.get(
        ("active learning", request),
        lambda: run_benchmark(runs, cache, portion(progress, 0, 0.9)),
        progress,
    )
    first, (pool, _) = benchmark.seeds[0][request.strategy], source.halves(settings["seed"])
    assert first.curve is not None
    grid, sizes = toy_grid(_MAP | {"problem": request.data}), first.curve[0].astype(int).tolist()
    rounds = []
    for size, next_size in zip(sizes, [*sizes[1:], None], strict=True):
        labelled = first.queried[:size]
        data = source.dataset(labelled, scaled_on=pool)
        model = Pipeline(settings | methods[request.strategy].changes, data, cache)
        members = model.proba(grid.points, portion(progress, 0.9, 1))
        rounds.append(Round(labelled, members, first.queried[size:next_size]))
    return Loop(request, benchmark, grid, pool, tuple(rounds))

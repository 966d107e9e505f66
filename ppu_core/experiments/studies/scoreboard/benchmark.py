"""One task for every chosen method, over several seeds."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import pandas as pd

from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.requests import Preview, run_each
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import Source
from ppu_core.experiments.studies.scoreboard.leaderboard import figures_of, leaderboard
from ppu_core.experiments.studies.scoreboard.methods import Methods
from ppu_core.experiments.studies.scoreboard.tasks import TASKS, Result, Task, run_task, task_work


@dataclass(frozen=True)
class BenchmarkRequest:
    """`task` is a key of `TASKS`.

    `methods` are the rows to rank. If they are sources of members, `measure` is the key of
    `MEASURES` that scores them all.
    """

    settings: Settings
    task: str
    source: Source
    methods: Methods
    n_seeds: int
    measure: str = ""


@dataclass(frozen=True)
class Benchmark:
    """For each finished seed, the result of every method that can take part."""

    request: BenchmarkRequest
    seeds: tuple[Mapping[str, Result], ...]

    @property
    def task(self) -> Task:
        return TASKS[self.request.task]

    def leaderboards(self) -> dict[str, pd.DataFrame]:
        """A `leaderboard` for each of the task's metrics."""
        return {
            name: leaderboard(figures_of(self.seeds, name), metric.higher_is_better)
            for name, metric in self.task.metrics.items()
        }

    def table(self) -> pd.DataFrame:
        """A row per metric and seed, and a column per method."""
        by_metric = {name: figures_of(self.seeds, name) for name in self.task.metrics}
        return pd.concat(by_metric, names=["metric", "run"])


def run_benchmark(
    request: BenchmarkRequest,
    cache: StageCache,
    progress: Progress = silent,
    preview: Preview[Benchmark] | None = None,
) -> Benchmark:
    task, source, methods = TASKS[request.task], request.source, request.methods
    settings = request.settings
    work = task_work(task, source, methods, settings)
    check_budget(work * request.n_seeds, "the seeds, the methods, ")
    return run_each(
        [settings | {"seed": settings["seed"] + offset} for offset in range(request.n_seeds)],
        lambda seeded, step: run_task(task, source, methods, seeded, cache, step),
        partial(Benchmark, request),
        progress,
        preview,
    )

"""What one or two parameters do to a method, over several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from ppu_core.base.declarations import Choice, Flag, Number, Parameter, Several, Values
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.landscapes import ScoreMap, score_map
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS, Settings, keys_of
from ppu_core.measures.evaluation.ranks import auroc, rank_agreement
from ppu_core.measures.probabilities import floored

MAX_VALUES = 8
MAX_RUNS = 300
MAX_MAP_ROWS = 3
EVALUATION_ROWS = 1000

N_SEEDS = Number("n_seeds", "Seeds", 3, 1, 10, help="Every value is run with the same seeds.")
SUMMARY = Choice(
    "summary",
    "Summary",
    "mean_score",
    {
        "mean_score": "Mean score",
        "accuracy": "Accuracy",
        "log_loss": "Log loss",
        "error_auroc": "Error-detection AUROC",
        "agreement": "Agreement with the previous value",
    },
)

_SUGGESTED = 5


def sweepable(settings: Settings) -> dict[str, str]:
    """The keys that make a difference under these settings, with labels that say whose they are."""
    labels = {key: PARAMETERS[key].label for key in [*keys_of(settings.problem), "n_samples"]}
    if "proba" in settings.method.needs:
        labels |= {key: PARAMETERS[key].label for key in ("n_members", "sampling")}
    for declared in (settings.method, settings.classifier):
        keys = settings.applicable(declared, settings.n_classes)
        labels |= {key: f"{declared.label}: {PARAMETERS[key].label}" for key in keys}
    return labels


def values_of(key: str) -> Parameter:
    """The list of values to try, which starts as a few from across the range."""
    swept, name = PARAMETERS[key], f"values.{key}"
    if isinstance(swept, Choice):
        return Several(name, "Values", tuple(swept.options)[:MAX_VALUES], swept.options)
    if isinstance(swept, Flag):
        return Several(name, "Values", (False, True), {False: "Off", True: "On"})
    assert isinstance(swept, Number)
    stops = swept.stops or np.arange(swept.low, swept.high + swept.step / 2, swept.step).round(6)
    # Rates and penalties span their stops. Elsewhere the far end is slow or seldom of interest.
    reach = 1 if swept.stops and not swept.whole else 2 / 3
    picks = np.unique(np.linspace(0, reach * (len(stops) - 1), _SUGGESTED).round().astype(int))
    hint = f"Up to {MAX_VALUES} numbers from {swept.low:g} to {swept.high:g}, with commas between."
    default = tuple(swept.check(stops[pick]) for pick in picks)
    return Values(name, "Values", default, swept, MAX_VALUES, help=hint)


@dataclass(frozen=True)
class Sweep:
    """`axes` maps one or two keys to their values. The first runs across."""

    settings: Settings
    axes: Mapping[str, Sequence[Any]]
    n_seeds: int = N_SEEDS.default

    @property
    def n_runs(self) -> int:
        return prod(map(len, self.axes.values())) * self.n_seeds

    def lines(self, seed: int = 0) -> list[list[Settings]]:
        """For each value of the second key, the settings along the first."""
        (key, values), *others = self.axes.items()
        base = self.settings | {"seed": self.settings["seed"] + seed}
        rests = product(*([(other, value) for value in own] for other, own in others))
        return [[base | dict(rest) | {key: value} for value in values] for rest in rests]

    def mapped(self) -> list[Settings]:
        """Those that get a map: the first seed's, unless they would fill too many rows."""
        lines = self.lines()
        return [own for line in lines for own in line] if len(lines) <= MAX_MAP_ROWS else []

    def grid(self) -> Grid:
        return toy_grid(*(own for line in self.lines() for own in line))

    def check(self) -> float:
        """The estimated seconds. Raises `InputError` past a limit."""
        if self.n_runs > MAX_RUNS:
            raise InputError(
                f"This sweep has {self.n_runs} runs, and the limit is {MAX_RUNS}. "
                "Lower the number of values or seeds."
            )

        def work(own: Settings, n_points: int) -> Work:
            return Work(own, own["n_samples"], n_points, own.n_classes, needs_members=False)

        runs = [
            work(own, 2 * EVALUATION_ROWS) for line in self.lines() for own in line
        ] * self.n_seeds
        maps = [work(own, own["resolution"] ** 2) for own in self.mapped()]
        return check_budget(runs + maps, "the number of values or seeds, ")


def sweep_maps(sweep: Sweep, cache: StageCache, progress: Progress = silent) -> Iterator[ScoreMap]:
    mapped, grid = sweep.mapped(), sweep.grid()
    for index, own in enumerate(mapped):
        yield score_map(Pipeline.on_toy(own, cache), grid, nth_of(progress, index, len(mapped)))


def run_sweep(
    sweep: Sweep, cache: StageCache | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """A row per run: every setting that it used, and its summaries over held-out rows.

    Under `joblib.parallel_config`, each seed's line of values goes to a worker.
    """
    lines = [line for seed in range(sweep.n_seeds) for line in sweep.lines(seed)]
    local = effective_n_jobs(None) == 1  # A callback cannot follow its work to another process.
    done = Parallel()(
        delayed(_run_line)(
            line,
            list(sweep.axes),
            cache or StageCache(),
            nth_of(progress, at, len(lines)) if local else silent,
        )
        for at, line in enumerate(lines)
    )
    return pd.DataFrame([record for records in done for record in records])


def _run_line(
    line: list[Settings], keys: list[str], cache: StageCache, progress: Progress
) -> list[dict[str, Any]]:
    pipelines = [Pipeline.on_toy(own, cache) for own in line]
    return [
        _spelled(pipeline.settings, keys)
        | _summarise(pipeline, previous, nth_of(progress, at, len(line)))
        for at, (pipeline, previous) in enumerate(zip(pipelines, [None, *pipelines], strict=False))
    ]


def _summarise(
    pipeline: Pipeline, previous: Pipeline | None, progress: Progress
) -> dict[str, float]:
    X, y = held_out(pipeline.settings.toy(), pipeline.settings["seed"], EVALUATION_ROWS)
    scores, proba = pipeline.scores(X, progress), pipeline.predictive(X, progress)
    wrong = proba.argmax(axis=1) != y
    return {
        "mean_score": scores.mean(),
        "accuracy": 1 - wrong.mean(),
        "log_loss": -np.log(floored(proba)[np.arange(len(y)), y]).mean(),
        "error_auroc": auroc(scores[wrong], scores[~wrong]),
        "agreement": rank_agreement(scores, previous.scores(X, progress)) if previous else np.nan,
    }


def _spelled(settings: Settings, first: list[str]) -> dict[str, str]:
    keys = [*first, "seed", "problem", *keys_of(settings.problem), "n_samples", "classifier"]
    keys += [*keys_of(settings.classifier), "n_members", "sampling", "method"]
    used = settings | {"classifier": settings.classifier.name}
    return {
        key: PARAMETERS[key].spell(used[key])
        for key in [*keys, *keys_of(settings.method), "percentile"]
    }

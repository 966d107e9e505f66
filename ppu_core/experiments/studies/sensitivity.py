"""What one or two parameters do to a method, over several seeds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, product
from math import prod
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from ppu_core.base.declarations import Choice, Flag, Number, Parameter, Several, Values
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.base.registry import Parcel
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import EVALUATION_ROWS, held_out
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.landscapes import ScoreMap
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import run_each
from ppu_core.experiments.engine.settings import PARAMETERS, Settings, keys_of, parameter_of
from ppu_core.experiments.studies.map_tables import (
    UNCERTAINTY,
    Panel,
    PanelMap,
    Table,
    panel_map,
    panel_work,
    with_data_maps,
)
from ppu_core.measures.evaluation.ranks import auroc, rank_agreement
from ppu_core.measures.probabilities import floored
from ppu_core.models.samplings import SAMPLINGS

MAX_VALUES = 8
MAX_RUNS = 300
MAX_MAP_ROWS = 3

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

_N_SUGGESTED = 5
_SUGGESTED_REACH = 2 / 3  # Of a slider, whose far end is slow or seldom of interest.


def sweepable(settings: Settings) -> dict[str, str]:
    """The keys that make a difference under these settings, with labels that say whose they are."""
    labels = {key: PARAMETERS[key].label for key in [*keys_of(settings.problem), "n_samples"]}
    if "proba" in settings.method.needs:
        labels |= {key: PARAMETERS[key].label for key in ("n_members", "sampling")}
    for declared in (settings.method, settings.classifier, settings.sampling):
        keys = settings.applicable(declared, settings.n_classes)
        labels |= {key: f"{declared.label}: {PARAMETERS[key].label}" for key in keys}
    return labels


def values_of(key: str, settings: Settings) -> Parameter:
    """The list of values to try, which starts as a few from across the range."""
    swept, name = PARAMETERS[key], f"values.{key}"
    if key == "sampling":
        classifier = settings.classifier.name
        sources = {s.name: s.label for s in SAMPLINGS.values() if s.works_with(classifier)}
        return Several(name, "Values", tuple(sources), sources)
    if isinstance(swept, Choice):
        return Several(name, "Values", tuple(swept.options)[:MAX_VALUES], swept.options)
    if isinstance(swept, Flag):
        return Several(name, "Values", (False, True), {False: "Off", True: "On"})
    assert isinstance(swept, Number)
    stops = swept.stops or np.arange(swept.low, swept.high + swept.step / 2, swept.step).round(6)
    # Rates and penalties span their stops.
    reach = 1 if swept.stops and not swept.whole else _SUGGESTED_REACH
    picks = np.unique(np.linspace(0, reach * (len(stops) - 1), _N_SUGGESTED).round().astype(int))
    hint = f"Up to {MAX_VALUES} numbers from {swept.low:g} to {swept.high:g}, with commas between."
    default = tuple(swept.check(stops[pick]) for pick in picks)
    return Values(name, "Values", default, swept, MAX_VALUES, help=hint)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The plan for trying every combination of some settings' values, over several seeds.

    Pass it to `run_sweep`. Like `Settings`, it cannot be changed, is equal by value, and can be
    hashed and pickled.

    Parameters
    ----------
    settings : Settings
        The values of everything that is not swept. Its seed is the first one.
    axes : mapping of str to sequence
        The values to try for each swept key of `Settings`. The first key changes fastest, and
        the app draws it across. The mapping and its sequences are copied.
    n_seeds : int, default=3
        How many consecutive seeds each combination is run with.

    Raises
    ------
    InputError
        If there is no key, a key is unknown or has no values, a value is not one that its
        setting takes, or `n_seeds` is not a whole number of at least 1.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> sweep = ppu.Sweep(ppu.Settings(), {"n_samples": [30, 100], "n_members": [4, 8]}, n_seeds=2)
    >>> sweep.n_runs, sweep.axes["n_samples"]
    (8, (30, 100))
    """

    settings: Settings
    axes: Mapping[str, Sequence[Any]]
    n_seeds: int = N_SEEDS.default

    def __post_init__(self) -> None:
        if not isinstance(self.settings, Settings):
            raise InputError(f"settings must be a Settings, not {self.settings!r}.")
        if not isinstance(self.axes, Mapping) or not self.axes:
            raise InputError("axes must map a setting to its values, as {'n_samples': [30, 100]}.")
        axes = {key: _checked_values(key, values) for key, values in self.axes.items()}
        object.__setattr__(self, "axes", MappingProxyType(axes))
        object.__setattr__(self, "n_seeds", N_SEEDS.check(self.n_seeds))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sweep) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        parcel = Parcel.of(chain(self.axes, *self.axes.values()))
        return parcel.around(Sweep, self.settings, dict(self.axes), self.n_seeds)

    def __repr__(self) -> str:
        return f"Sweep({self.settings!r}, {dict(self.axes)!r}, n_seeds={self.n_seeds})"

    @property
    def n_runs(self) -> int:
        """The number of combinations times the number of seeds."""
        return prod(map(len, self.axes.values())) * self.n_seeds

    def lines(self, seed: int = 0) -> list[list[Settings]]:
        """List the settings of one seed's runs.

        Parameters
        ----------
        seed : int, default=0
            Which of the sweep's seeds, counted from the seed of its settings.

        Returns
        -------
        list of list of Settings
            A line for each combination of the later keys' values. Each runs along the first key.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Sweep(ppu.Settings(), {"n_samples": [30, 100]}).lines(seed=1)
        [[Settings({'n_samples': 30, 'seed': 1}), Settings({'n_samples': 100, 'seed': 1})]]
        """
        (key, values), *others = self.axes.items()
        base = self.settings | {"seed": self.settings["seed"] + seed}
        rests = product(*([(other, value) for value in tried] for other, tried in others))
        return [[base | dict(rest) | {key: value} for value in values] for rest in rests]

    def mapped(self) -> list[Settings]:
        """List the settings that the app draws a map for.

        Returns
        -------
        list of Settings
            The first seed's, line by line. It is empty if there are more than three lines.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> len(ppu.Sweep(ppu.Settings(), {"n_samples": [30, 100], "n_members": [4, 8]}).mapped())
        4
        """
        lines = self.lines()
        return [run for line in lines for run in line] if len(lines) <= MAX_MAP_ROWS else []

    def grid(self) -> Grid:
        """Find one window that shows the toy problem of every run.

        Returns
        -------
        Grid
            Its `points` have the shape (resolution ** 2, 2).

        Examples
        --------
        >>> import ppu_core as ppu
        >>> settings = ppu.Settings({"resolution": 20})
        >>> ppu.Sweep(settings, {"circular.separation": [1, 2]}).grid().points.shape
        (400, 2)
        """
        return toy_grid(*(run for line in self.lines() for run in line))

    def check(self) -> float:
        """Estimate the time that the app would take. `run_sweep` itself has no limits.

        Returns
        -------
        float
            Rough seconds on two cores, for the runs and the maps.

        Raises
        ------
        InputError
            If the sweep passes the app's limit on runs, time or memory.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Sweep(ppu.Settings(), {"n_samples": [30, 100]}).check() < 60
        True
        """
        if self.n_runs > MAX_RUNS:
            raise InputError(
                f"This sweep has {self.n_runs} runs, and the limit is {MAX_RUNS}. "
                "Lower the number of values or seeds."
            )

        def work(run: Settings, n_points: int) -> Work:
            return Work(run, run["n_samples"], n_points, run.n_classes, needs_members=False)

        one_seed = [work(run, 2 * EVALUATION_ROWS) for line in self.lines() for run in line]
        maps = [work(run, run["resolution"] ** 2) for run in self.mapped()]
        return check_budget(one_seed * self.n_seeds + maps, "the number of values or seeds, ")

    def _key(self) -> tuple[Any, ...]:
        """The order of the axes matters, unlike that of a dictionary's items."""
        return self.settings, tuple(self.axes.items()), self.n_seeds


def _checked_values(key: str, values: Iterable[Any]) -> tuple[Any, ...]:
    parameter = parameter_of(key)
    is_list = np.iterable(values) and not isinstance(values, str)
    if not is_list or not (checked := tuple(map(parameter.check, values))):
        raise InputError(f"{key} needs a list of one or more values to try, not {values!r}.")
    return checked


def run_sweep(
    sweep: Sweep, cache: StageCache | None = None, progress: Progress = silent
) -> pd.DataFrame:
    """Run every combination of a sweep, and summarise each run over 1,000 held-out rows.

    Under `joblib.parallel_config`, each seed's line of values goes to a worker.

    Parameters
    ----------
    sweep : Sweep
        What to run.
    cache : StageCache, optional
        A store of fitted models and scores to reuse between calls. The app passes one.
    progress : callable, optional
        Called as `progress(share, text)`, with the share that is done from 0 to 1. It may raise
        to stop the work. It is not called when the runs go to workers.

    Returns
    -------
    DataFrame with `sweep.n_runs` rows
        The first columns hold every setting that a run used, swept keys first, as text in the
        spelling of links. Five numbers follow:

        - `mean_score`, the mean of the method's scores;
        - `accuracy` and `log_loss` of the model that the method examines;
        - `error_auroc`, how well the scores find that model's wrong predictions;
        - `agreement`, the scores' rank correlation with those at the first key's previous
          value, which is NaN at its first value.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> settings = ppu.Settings({"problem": "blobs", "classifier": "logistic", "n_members": 8})
    >>> runs = ppu.run_sweep(ppu.Sweep(settings, {"n_samples": [30, 1000]}, n_seeds=1))
    >>> runs["n_samples"].tolist()
    ['30', '1000']
    >>> bool(runs["mean_score"][0] > runs["mean_score"][1])  # More rows, less disagreement.
    True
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
    pipelines = [Pipeline.on_toy(settings, cache) for settings in line]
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
    keys += [
        *keys_of(settings.classifier),
        "n_members",
        "sampling",
        *keys_of(settings.sampling),
        "method",
    ]
    used = settings | {"classifier": settings.classifier.name, "sampling": settings.sampling.name}
    return {
        key: PARAMETERS[key].spell(used[key])
        for key in [*keys, *keys_of(settings.method), "percentile"]
    }


@dataclass(frozen=True)
class SensitivityRequest:
    """`summary` is the column of `run_sweep` that a sweep of two keys shows.

    `with_data` adds maps of the data and the probabilities to those of uncertainty.
    """

    sweep: Sweep
    summary: str = SUMMARY.default
    shared_scale: bool = True
    with_data: bool = False

    @property
    def settings(self) -> Settings:
        return self.sweep.settings

    def with_settings(self, settings: Settings) -> "SensitivityRequest":
        return replace(self, sweep=replace(self.sweep, settings=settings))

    @cached_property
    def table(self) -> Table:
        """Each map is headed by its values only. The names are in the title, for lack of room."""
        sweep = self.sweep
        if not sweep.mapped():
            return []
        table = [
            [
                Panel(tuple(PARAMETERS[key].show(run[key]) for key in sweep.axes), UNCERTAINTY, run)
                for run in line
            ]
            for line in sweep.lines()
        ]
        return with_data_maps(table) if self.with_data else table


@dataclass(frozen=True)
class SweepMaps:
    """A map for each of the request's panels."""

    request: SensitivityRequest
    panels: tuple[PanelMap, ...]

    @property
    def maps(self) -> list[ScoreMap]:
        """Those of uncertainty."""
        return [shown for shown in self.panels if isinstance(shown, ScoreMap)]


@dataclass(frozen=True)
class SweepSummaries(SweepMaps):
    """With `runs`, the table from `run_sweep`."""

    runs: pd.DataFrame


def run_sweep_maps(
    request: SensitivityRequest, cache: StageCache, progress: Progress = silent
) -> SweepMaps:
    request.sweep.check()
    grid, panels = request.sweep.grid(), [panel for row in request.table for panel in row]
    check_budget(panel_work(panels), "the number of values, ")
    return run_each(
        panels,
        lambda panel, step: panel_map(panel, grid, cache, step),
        partial(SweepMaps, request),
        progress,
    )


def run_sweep_summaries(
    mapped: SweepMaps, cache: StageCache, progress: Progress = silent
) -> SweepSummaries:
    runs = run_sweep(mapped.request.sweep, cache, progress)
    return SweepSummaries(mapped.request, mapped.panels, runs)

"""Every method on the talk's downstream tasks, one seed at a time."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Declaration, by_name
from ppu_core.base.progress import Progress, nth_of
from ppu_core.experiments.engine.budget import Work
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import (
    MAX_ROWS_EACH,
    DetectionSplit,
    Source,
    held_out_class,
    masked_group,
    shifted_rows,
)
from ppu_core.experiments.studies.scoreboard.methods import BenchmarkMethod, Methods
from ppu_core.measures.evaluation.ranks import auroc, false_positive_rate
from ppu_core.measures.evaluation.risk_coverage import risk_coverage
from ppu_core.models.ensemble import N_MEMBERS

REJECTED = np.linspace(0, 0.9, 19)
ROUNDS = 6

_MIN_BATCH, _BATCH_PER_CLASS = 6, 2  # Labels queried in a round, if the pool is large enough.
_ROUNDING = 1e-9  # Keeps a whole count that is off by a rounding error from being rounded up.


@dataclass(frozen=True)
class Result:
    """One method's value of each metric for one seed, with any curve and any queried rows."""

    figures: Mapping[str, float]
    curve: tuple[Floats, Floats] | None = None
    queried: Ints = field(default_factory=lambda: np.empty(0, np.intp))


@dataclass(frozen=True)
class Metric:
    label: str
    higher_is_better: bool = True


@dataclass(frozen=True, kw_only=True)
class Task(Declaration):
    """`run(source, method, settings, cache, progress)` uses the settings' seed for everything.

    `fits` counts its trainings. A task that `queries` chooses the training rows itself, and one
    that `is_timed` measures a score's cost and not its worth.
    """

    run: Callable[[Source, BenchmarkMethod, Settings, StageCache, Progress], Result]
    metrics: Mapping[str, Metric]
    curve_axis: str = ""
    fits: int = 1
    queries: bool = False
    is_timed: bool = False

    def obstacle(self, source: Source, method: BenchmarkMethod) -> str:
        """Why the method cannot take part, as a clause. It is empty if the method can."""
        if method.is_random and self.is_timed:
            return "it reads neither the data nor a model, so there is nothing to time"
        if Settings(method.changes).sampling.needs_generator:
            if source.toy is None:
                return "this data has no generator to draw from"
            if self.queries:
                return "its members would not train on the queried rows"
        return ""


def _rejection(
    source: Source,
    method: BenchmarkMethod,
    settings: Settings,
    cache: StageCache,
    progress: Progress,
) -> Result:
    train, test = source.halves(settings["seed"])
    pipeline = Pipeline(settings, source.training_set(train), cache)
    scores = method.scores(pipeline, source.X[test], progress)
    accuracy = 1 - risk_coverage(scores, ~_is_correct(source, pipeline, train, test, progress))
    kept = np.ceil((1 - REJECTED) * len(test) - _ROUNDING).astype(int)
    return Result({"area": accuracy.mean()}, (REJECTED, accuracy[kept - 1]))


def _is_correct(
    source: Source, pipeline: Pipeline, known: Ints, test: Ints, progress: Progress
) -> np.ndarray:
    predicted = pipeline.predictive(source.X[test], progress).argmax(axis=1)
    return np.unique(source.y[known]).take(predicted, mode="clip") == source.y[test]


def _detection(
    make_split: Callable[[Source, int], DetectionSplit],
    source: Source,
    method: BenchmarkMethod,
    settings: Settings,
    cache: StageCache,
    progress: Progress,
) -> Result:
    split = make_split(source, settings["seed"])
    points = np.vstack([split.out_of_distribution, split.in_distribution])
    scores = method.scores(Pipeline(settings, split.data, cache), points, progress)
    pair = scores[: len(split.out_of_distribution)], scores[len(split.out_of_distribution) :]
    return Result({"auroc": auroc(*pair), "false_positives": false_positive_rate(*pair)})


def _active_learning(
    source: Source,
    method: BenchmarkMethod,
    settings: Settings,
    cache: StageCache,
    progress: Progress,
) -> Result:
    """All start from the same few rows, and query the highest-scoring ones in each round."""
    pool, test = source.halves(settings["seed"])
    batch = max(
        1, min(max(_MIN_BATCH, _BATCH_PER_CLASS * source.n_classes), len(pool) // (ROUNDS + 1))
    )
    labelled, sizes, accuracies = pool[:batch], [], []
    for turn in range(ROUNDS):
        pipeline = Pipeline(settings, source.dataset(labelled, scaled_on=pool), cache)
        step = nth_of(progress, turn, ROUNDS)
        step(0, f"Querying labels for {method.label}")
        sizes.append(len(labelled))
        accuracies.append(_is_correct(source, pipeline, pool, test, step).mean())
        if turn < ROUNDS - 1:
            scores = method.scores(pipeline, source.X[pool], step)
            ranked = pool[np.argsort(-scores, kind="stable")]
            labelled = np.concatenate([labelled, ranked[~np.isin(ranked, labelled)][:batch]])
    curve = np.array(sizes), np.array(accuracies)
    return Result({"accuracy": float(np.mean(accuracies[1:]))}, curve, labelled)


def _time(
    source: Source,
    method: BenchmarkMethod,
    settings: Settings,
    cache: StageCache,
    progress: Progress,
) -> Result:
    train, test = source.halves(settings["seed"])
    pipeline = Pipeline(settings, source.training_set(train), StageCache())
    start = time.perf_counter()
    method.scores(pipeline, source.X[test], progress)
    return Result({"seconds": time.perf_counter() - start})


def _detecting(
    name: str, label: str, what: str, split: Callable[[Source, int], DetectionSplit]
) -> Task:
    return Task(
        name=name,
        label=label,
        explanation=f"How well the score tells {what} from in-distribution test rows.",
        run=partial(_detection, split),
        metrics={
            "auroc": Metric("AUROC"),
            "false_positives": Metric("False positives at 95% recall", False),
        },
    )


TASKS = by_name(
    Task(
        name="rejection",
        label="Rejecting errors",
        explanation="Accuracy on the rows that remain as the highest-scoring ones are rejected.",
        run=_rejection,
        metrics={"area": Metric("Area under the curve")},
        curve_axis="share rejected",
    ),
    _detecting("masked", "Noticing a masked group", "a group hidden from training", masked_group),
    _detecting("new_class", "Noticing a new class", "a class hidden from training", held_out_class),
    _detecting(
        "shifted", "Noticing shifted rows", "rows moved by 3σ in some columns", shifted_rows
    ),
    Task(
        name="active",
        label="Active learning",
        explanation="Accuracy as each method queries the labels of its highest-scoring rows.",
        run=_active_learning,
        metrics={"accuracy": Metric("Mean accuracy")},
        curve_axis="labels queried",
        fits=ROUNDS,
        queries=True,
    ),
    Task(
        name="time",
        label="Time taken",
        explanation="Seconds to train what the method needs and score the test rows.",
        run=_time,
        metrics={"seconds": Metric("Seconds", False)},
        is_timed=True,
    ),
)


def task_work(task: Task, source: Source, methods: Methods, settings: Settings) -> list[Work]:
    """For one seed."""
    n_rows = min(MAX_ROWS_EACH, len(source.y) // 2)
    jobs, trained = [], set()
    for method in methods.values():
        if task.obstacle(source, method):
            continue
        scored = settings | method.changes
        members = scored.classifier.name, scored.sampling.name
        if members in trained and not (task.queries or task.is_timed):
            # They are cached by now, and cost next to nothing.
            scored |= {"n_members": N_MEMBERS.low}
        if "proba" in method.needs:
            trained.add(members)
        jobs.append(
            Work(scored, n_rows // task.fits, n_rows, source.n_classes, False, source.X.shape[1])
        )
    return jobs * task.fits


def run_task(
    task: Task,
    source: Source,
    methods: Methods,
    settings: Settings,
    cache: StageCache,
    progress: Progress,
) -> dict[str, Result]:
    """One seed's result for each method that can take part."""
    able = {name: method for name, method in methods.items() if not task.obstacle(source, method)}
    return {
        name: task.run(
            source, method, settings | method.changes, cache, nth_of(progress, index, len(able))
        )
        for index, (name, method) in enumerate(able.items())
    }

"""Noise, variance and bias: exact, estimated from one sample, and tracked by the methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import EVALUATION_ROWS, held_out
from ppu_core.experiments.engine.landscapes import landscape_work, required_truth
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import MapRequest
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.measures.decomposition import Decomposition, decompose
from ppu_core.measures.evaluation.ranks import rank_agreement
from ppu_core.measures.families import FAMILIES

CLAIMS = {
    "bregman": "variance",
    "dirichlet": "variance",
    "bias": "bias",
    "gradnorm": "bias",
    "tracin": "bias",
}
MIN_TRACKED_BIAS = 0.02  # Near even odds, a small miss costs as much Brier loss as it does nats.
SAMPLE_SIZES = (30, 100, 300, 1000)


@dataclass(frozen=True)
class DecompositionRequest(MapRequest):
    loss: str


@dataclass(frozen=True)
class TermMaps:
    """`terms` and the members' mean, `proba`, run over the request's grid."""

    request: DecompositionRequest
    terms: Decomposition
    proba: Floats


@dataclass(frozen=True)
class BiasAgreement:
    """The mean exact and estimated bias over some points, and their Pearson correlation.

    The correlation is None where there is hardly any exact bias, or either is the same everywhere.
    """

    exact: float
    estimated: float
    correlation: float | None

    @classmethod
    def of(cls, exact: Floats, estimated: Floats) -> "BiasAgreement":
        trackable = exact.mean() > MIN_TRACKED_BIAS and np.ptp(exact) and np.ptp(estimated)
        correlation = float(np.corrcoef(exact, estimated)[0, 1]) if trackable else None
        return cls(float(exact.mean()), float(estimated.mean()), correlation)


@dataclass(frozen=True)
class Estimate:
    """The maps from one sample beside the exact ones, and how well their biases agree."""

    exact: TermMaps
    estimated: TermMaps
    on_rows: BiasAgreement
    on_map: BiasAgreement


@dataclass(frozen=True)
class Trends:
    """Each table is a `trend`: along the sample size, and along the classifier's flexibility.

    `flexibility_key` and its table are None for a classifier that has no such setting.
    """

    request: DecompositionRequest
    by_sample_size: pd.DataFrame
    flexibility_key: str | None = None
    by_flexibility: pd.DataFrame | None = None


@dataclass(frozen=True)
class Tracking:
    """`correlations` has a row per method in `CLAIMS`, and a column per term."""

    request: DecompositionRequest
    correlations: pd.DataFrame


def run_term_maps(
    request: DecompositionRequest, cache: StageCache, progress: Progress = silent
) -> TermMaps:
    pipeline = request.pipeline(cache)
    check_budget([landscape_work(pipeline, request.grid)])
    found = terms(pipeline, request.grid.points, request.loss, progress)
    return TermMaps(request, found, pipeline.proba(request.grid.points).mean(axis=0))


def run_estimate(
    request: DecompositionRequest, cache: StageCache, progress: Progress = silent
) -> Estimate:
    pipeline, grid, loss = request.pipeline(cache), request.grid, request.loss
    alone = _one_sample(pipeline, "bias")
    check_budget(landscape_work(each, grid) for each in (pipeline, alone))
    exact = run_term_maps(request, cache, nth_of(progress, 0, 3))

    def estimate(points: Floats) -> Decomposition:
        proba = alone.proba(points, nth_of(progress, 1, 3))
        return alone.estimated_truth(points, nth_of(progress, 2, 3)).decompose(proba, loss)

    estimated = TermMaps(request, estimate(grid.points), alone.proba(grid.points).mean(axis=0))
    rows = _evaluation_points(request.settings)
    return Estimate(
        exact,
        estimated,
        on_rows=BiasAgreement.of(terms(pipeline, rows, loss).bias, estimate(rows).bias),
        on_map=BiasAgreement.of(exact.terms.bias, estimated.terms.bias),
    )


def _one_sample(pipeline: Pipeline, method: str) -> Pipeline:
    """What a user would have: the rows without their generator, so no more rows and no truth."""
    alone = replace(pipeline, data=replace(pipeline.data, toy=None))
    return alone.but({"method": method, "sampling": "bootstrap", "percentile": False})


def run_trends(
    request: DecompositionRequest, cache: StageCache, progress: Progress = silent
) -> Trends:
    settings, classifier, loss = request.settings, request.settings.classifier, request.loss
    by_size = trend(settings, "n_samples", SAMPLE_SIZES, loss, cache, nth_of(progress, 0, 2))
    if not classifier.complexity:
        return Trends(request, by_size)
    option, values = classifier.complexity
    key = f"{classifier.name}.{option}"
    by_flexibility = trend(settings, key, values, loss, cache, nth_of(progress, 1, 2))
    return Trends(request, by_size, key, by_flexibility)


def run_tracking(
    request: DecompositionRequest, cache: StageCache, progress: Progress = silent
) -> Tracking:
    """The rank correlation of each method with each term, over held-out rows.

    A method gets what a user would have: one sample. The terms come from fresh samples, and for
    GradNorm and TracIn they are the network's.
    """
    points, rows = _evaluation_points(request.settings), {}
    for index, method in enumerate(CLAIMS):
        pipeline = request.pipeline(cache).but({"method": method, "sampling": "fresh"})
        step = nth_of(progress, index, len(CLAIMS))
        scores = _one_sample(pipeline, method).scores(points, nth_of(step, 0, 2))
        exact = terms(pipeline, points, request.loss, nth_of(step, 1, 2))
        rows[method] = {name: rank_agreement(scores, term) for name, term in exact.terms().items()}
    return Tracking(request, pd.DataFrame(rows).T)


def terms(
    pipeline: Pipeline, points: Floats, loss: str, progress: Progress = silent
) -> Decomposition:
    truth = required_truth(pipeline, points)
    return decompose(pipeline.proba(points, progress), truth, loss)


def trend(
    settings: Settings,
    key: str,
    values: Sequence[Any],
    loss: str,
    cache: StageCache,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Each term's mean over held-out rows, with a row per value of a setting."""
    runs, points = [settings | {key: value} for value in values], _evaluation_points(settings)
    check_budget(Work(run, run["n_samples"], len(points), run.n_classes) for run in runs)
    means = {}
    for index, run in enumerate(runs):
        found = terms(Pipeline.on_toy(run, cache), points, loss, nth_of(progress, index, len(runs)))
        means[PARAMETERS[key].show(run[key])] = {k: v.mean() for k, v in found.terms().items()}
    return pd.DataFrame(means).T


def _evaluation_points(settings: Settings) -> Floats:
    return held_out(settings.toy(), settings["seed"], EVALUATION_ROWS)[0]


@dataclass(frozen=True)
class JensenRequest:
    """`members` and `truth` are natural parameters of the exponential family named `family`."""

    family: str
    members: tuple[float, ...]
    truth: float


@dataclass(frozen=True)
class JensenGap:
    request: JensenRequest
    terms: Decomposition


def run_jensen_gap(request: JensenRequest) -> JensenGap:
    family = FAMILIES[request.family]
    return JensenGap(request, family.decompose(np.array(request.members), request.truth))

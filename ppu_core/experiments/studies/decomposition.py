"""Noise, variance and bias against a toy problem's truth, and how well the methods track them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.landscapes import true_proba
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.measures.decomposition import Decomposition, decompose
from ppu_core.measures.evaluation.ranks import rank_agreement

CLAIMS = {"bregman": "variance", "dirichlet": "variance", "gradnorm": "bias", "tracin": "bias"}
SAMPLE_SIZES = (30, 100, 300, 1000)

_EVALUATION_ROWS = 1000


def terms(
    pipeline: Pipeline, points: Floats, loss: str, progress: Progress = silent
) -> Decomposition:
    truth = true_proba(pipeline, points)
    assert truth is not None
    return decompose(pipeline.proba(points, progress), truth, loss)


def _evaluation_points(settings: Settings) -> Floats:
    return held_out(settings.toy(), settings["seed"], _EVALUATION_ROWS)[0]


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
    check_budget(Work(run, run["n_samples"], len(points), run.toy().n_classes) for run in runs)
    means = {}
    for index, run in enumerate(runs):
        found = terms(Pipeline.on_toy(run, cache), points, loss, nth_of(progress, index, len(runs)))
        means[PARAMETERS[key].show(run[key])] = {k: v.mean() for k, v in found.terms().items()}
    return pd.DataFrame(means).T


def tracking(
    settings: Settings, loss: str, cache: StageCache, progress: Progress = silent
) -> pd.DataFrame:
    """The rank correlation of each method with each term, over held-out rows.

    A method gets what a user would have: one sample. The terms come from fresh samples, and for
    GradNorm and TracIn they are the network's.
    """
    points, rows = _evaluation_points(settings), {}
    for index, method in enumerate(CLAIMS):
        pipeline = Pipeline.on_toy(settings | {"method": method, "sampling": "bootstrap"}, cache)
        step = nth_of(progress, index, len(CLAIMS))
        scores = pipeline.scores(points, nth_of(step, 0, 2))
        exact = terms(pipeline.but({"sampling": "fresh"}), points, loss, nth_of(step, 1, 2))
        rows[method] = {name: rank_agreement(scores, term) for name, term in exact.terms().items()}
    return pd.DataFrame(rows).T

"""The named quantities of each page's picture: single numbers, and maps over its grid.

Each comes from the study that draws the picture, and is computed only when a claim names it.
"""

from collections.abc import Callable
from functools import cache, partial, singledispatch
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logit

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import EVALUATION_ROWS, held_out
from ppu_core.experiments.engine.landscapes import ScoreMap, required_truth
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import MapRequest
from ppu_core.experiments.studies import compare, decomposition, evidential, titanic, tracin
from ppu_core.experiments.studies.claims.active_learning import loop_quantities
from ppu_core.experiments.studies.claims.calibration import set_quantities, temperature_quantities
from ppu_core.experiments.studies.claims.named import Quantities
from ppu_core.experiments.studies.claims.regression import regression_quantities
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_details, run_maps
from ppu_core.experiments.studies.map_tables import UNCERTAINTY
from ppu_core.experiments.studies.second_order.families import MEASURE_FAMILIES
from ppu_core.experiments.studies.second_order.maps import PartsRequest, run_part_maps
from ppu_core.experiments.studies.second_order.sandbox import SandboxRequest, run_sandbox
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.probabilities import FLOOR, floored
from ppu_core.measures.second_order import PART
from ppu_core.measures.trust import STATES
from ppu_core.models.neural.evidential import dirichlet_spread


def look_up_in(request: object, stages: StageCache, progress: Progress) -> Callable[[str], Any]:
    """Gives a quantity of the request's picture by its name."""
    known = quantities(request, stages, progress)

    def look_up(name: str) -> Any:
        if name not in known:
            raise InputError(f"This picture has no {name}. It has {', '.join(known) or 'none'}.")
        return known[name]()

    return look_up


@singledispatch
def quantities(request: object, stages: StageCache, progress: Progress) -> Quantities:
    """What a claim may name, for the type of request that a page makes."""
    return {}


quantities.register(regression_quantities)
quantities.register(temperature_quantities)
quantities.register(set_quantities)
quantities.register(loop_quantities)


def _truth(request: MapRequest, stages: StageCache) -> Any:
    """From the generator, which edits to the rows do not change."""
    return required_truth(Pipeline.on_toy(request.settings, stages), request.grid.points)


def _places(request: MapRequest, stages: StageCache) -> Quantities:
    """The maps that say where on a toy problem a claim is made."""
    points = request.grid.points
    places = {
        "truth": lambda: _truth(request, stages).max(axis=1),
        "from_data": lambda: KDTree(request.data.X).query(points)[0],
        "dead_zone": lambda: np.abs(points).max(axis=1) < request.settings.toy().dead_zone,
    }
    marked = (mark.point for mark in getattr(request, "marks", ()))
    if point := getattr(request, "point", None) or next(marked, None):
        places["from_point"] = lambda: np.hypot(*(points - point).T)
    return places


@quantities.register
def _explore(request: ExploreRequest, stages: StageCache, progress: Progress) -> Quantities:
    maps = run_maps(request, stages, progress)
    shown, details = maps.landscape, cache(lambda: run_details(maps, stages, progress))
    found: dict[str, Callable[[], Any]] = {
        **_places(request, stages),
        "score": lambda: shown.scores,
        "confidence": lambda: shown.proba.max(axis=1),
        "wrong": lambda: shown.proba.argmax(axis=1) != _truth(request, stages).argmax(axis=1),
        "spread": lambda: shown.members.std(axis=0).max(axis=1),
        "log_odds_spread": lambda: logit(floored(shown.members)).std(axis=0).max(axis=1),
        "floored": lambda: (shown.members.min(axis=2) < FLOOR).mean(axis=0),
    }

    def detail(kind: str, name: str) -> Any:
        return getattr(getattr(details(), kind), name)

    def around_edit(when: str, part: str) -> Any:
        return getattr(detail("edit_effect", when), part)

    if request.data.toy:
        found["accuracy"] = partial(detail, "accuracy", "reached")
        found["member_accuracy"] = partial(detail, "accuracy", "per_member")
    if request.editing and request.edits:
        for when in ("before", "after"):
            found |= {f"{part}_{when}": partial(around_edit, when, part) for part in PART.options}
    if maps.trust_states is not None:
        for index, state in enumerate(STATES):
            found[state.name] = partial(np.equal, maps.trust_states, index)
    return found


@quantities.register
def _parts(request: PartsRequest, stages: StageCache, progress: Progress) -> Quantities:
    rows = run_part_maps(request, stages, progress).rows
    found = dict(_places(request, stages))
    for prefix, row in zip(("", "linear_"), reversed(rows), strict=False):
        for name, part in zip(PART.options, row.parts, strict=True):
            found[prefix + name] = partial(np.asarray, part.scores)
    return found


@quantities.register
def _sandbox(request: SandboxRequest, stages: StageCache, progress: Progress) -> Quantities:
    """The table's rows under log loss, as `entropy_total` or `hartley_epistemic`."""
    members = run_sandbox(request).members[:, None]

    def cell(method: str, options: dict[str, str]) -> Any:
        return uncertainty(method, members, **options)

    return {
        f"{name}_{part}": partial(cell, family.method, options)
        for name, family in MEASURE_FAMILIES.items()
        for part, options in zip(PART.options, family.options("log"), strict=True)
    }


@quantities.register
def _terms(
    request: decomposition.DecompositionRequest, stages: StageCache, progress: Progress
) -> Quantities:
    """As the bars have them: each term's mean over held-out rows."""
    settings = request.settings
    sizes = [settings["n_samples"]]
    bar = decomposition.trend(settings, "n_samples", sizes, request.loss, stages, progress).iloc[0]
    return {str(term): partial(float, mean) for term, mean in bar.items()} | {"total": bar.sum}


@quantities.register
def _compare(request: compare.CompareRequest, stages: StageCache, progress: Progress) -> Quantities:
    """The first row's scores by their column's name, on the map and on new rows."""
    drawn = zip(request.panels, compare.run_comparison(request, stages, progress).maps, strict=True)
    scored = [shown for panel, shown in drawn if panel.kind == UNCERTAINTY]
    found: dict[str, Callable[[], Any]] = {}

    def on_new_rows(shown: Any) -> Any:
        rows, _ = held_out(shown.data.toy, shown.settings["seed"], EVALUATION_ROWS)
        return Pipeline(shown.settings, shown.data, stages).scores(rows, progress)

    for column, shown in zip(request.columns, scored, strict=False):
        if isinstance(shown, ScoreMap):
            found[column] = partial(np.asarray, shown.scores)
            found[f"{column}_held_out"] = partial(on_new_rows, shown)
    return found


@quantities.register
def _tracin(request: tracin.TracInRequest, stages: StageCache, progress: Progress) -> Quantities:
    labels = cache(lambda: tracin.run_label_maps(request, stages, progress))
    panel = cache(lambda: tracin.run_threshold_maps(request, stages, progress).panels[0])
    pipeline, points = request.pipeline(stages), request.grid.points
    return {
        **_places(request, stages),
        "score": lambda: labels().mean.scores,
        "confidence": lambda: pipeline.predictive(points, progress).max(axis=1),
        "threshold": lambda: panel().threshold,
    }


@quantities.register
def _titanic(request: titanic.TitanicRequest, stages: StageCache, progress: Progress) -> Quantities:
    panel = titanic.run_maskings(request, stages, progress).panels[0]
    return {"auroc": lambda: panel.held_out_auroc}


@quantities.register
def _coin(
    request: evidential.EvidentialRequest, stages: StageCache, progress: Progress
) -> Quantities:
    """The standard deviations of the three beliefs about a coin."""
    if request.heads is None:
        return {}
    trial, coin = evidential.run_networks(request, stages, progress).trial, np.zeros((1, 1))
    at = evidential.STRENGTHS.index(request.strength)
    return {
        "evidential": lambda: dirichlet_spread(trial.concentration(coin)[at]),
        "posterior": lambda: dirichlet_spread(trial.posterior()),
        "refitted": lambda: trial.refitted_spread(coin),
    }


@quantities.register
def _honesty(
    request: evidential.HonestyRequest, stages: StageCache, progress: Progress
) -> Quantities:
    reports = evidential.REPORTED_SURENESS
    losses = evidential.expected_outer_loss(request.belief, reports, request.strength)
    return {"best_report": lambda: reports[losses.argmin()]}

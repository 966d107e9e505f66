"""The dark ring on the boundary of the circular problem: who has one, and why."""

from collections.abc import Callable
from typing import Any

import numpy as np

import ppu_core as ppu
from benchmarks.publishing import markdown_table, mean_and_range
from benchmarks.reproduction.claims import THESIS_LAYERS, THESIS_NETWORK, bases, pipeline
from ppu_core.base.arrays import Floats
from ppu_core.data.shapes import on_circle
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.probabilities import FLOOR

LARGE_FRESH: dict[str, Any] = {"n_samples": 10_000, "sampling": "fresh", "n_members": 32}
RADII, ANGLES = np.linspace(0.35, 0.9, 56), np.linspace(0, 2 * np.pi, 60, endpoint=False)
POINTS = (RADII[:, None, None] * on_circle(ANGLES)).reshape(-1, 2)
N_NEIGHBOURS = 15
NEIGHBOURS = {"classifier": "knn", "knn.n_neighbors": N_NEIGHBOURS}


def boundary_over_flanks(scores: Floats, proba: Floats) -> float:
    """Along the radius: the score on the mean boundary, over the lower of its two flanks' peaks."""
    profile, outer = (
        values.reshape(len(RADII), -1).mean(axis=1)
        for values in (scores, proba[..., 1].mean(axis=0))
    )
    edge = int(np.abs(outer - 0.5).argmin())
    return profile[edge] / min(profile[: edge - 2].max(), profile[edge + 3 :].max())


def ring_depth(run: Pipeline) -> float:
    return boundary_over_flanks(run.scores(POINTS), run.proba(POINTS))


def with_half_a_count(proba: Floats) -> Floats:
    return (N_NEIGHBOURS * proba + 0.5) / (N_NEIGHBOURS + 1)


def row(
    name: str, changes: dict[str, Any], adjust: Callable[[Floats], Floats] = np.asarray
) -> list[str]:
    members = [adjust(pipeline(base).proba(POINTS)) for base in bases(LARGE_FRESH | changes)]
    bregman = [boundary_over_flanks(ppu.bregman(proba), proba) for proba in members]
    spread = [boundary_over_flanks(proba[..., 1].std(axis=0), proba) for proba in members]
    floored = np.mean([proba.min(axis=2) < FLOOR for proba in members])
    return [name, mean_and_range(bregman), mean_and_range(spread), f"{floored:.1%}"]


def table() -> str:
    header = ["members", "Bregman information", "standard deviation", "predictions at the floor"]
    rows = [
        row("The thesis's layers and training", THESIS_NETWORK),
        row("The same at 500 rows", THESIS_NETWORK | {"n_samples": 500}),
        row("The thesis's layers, our training", THESIS_LAYERS),
        row("Our layers and training", {}),
        row(f"{N_NEIGHBOURS} nearest neighbours", NEIGHBOURS),
        row("The same, with half a count added to each class", NEIGHBOURS, with_half_a_count),
    ]
    return markdown_table(header, rows)

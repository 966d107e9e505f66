"""Each place on a map as safe, noisy, unstable, unfamiliar or a misfit."""

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints, Scaling
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.data_gap import TrainingRows
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.measures.trust import (
    MIN_SPREAD,
    NOISY,
    UNFAMILIAR,
    UNUSUAL_PERCENTILE,
    disagreement,
    member_spread,
    misfit,
    shortfall,
    trust_states,
)
from ppu_core.measures.variance import flip
from ppu_core.models.samplings import BOOTSTRAP, SEED

TOLERATED_RISK = Number(
    "tolerated_risk",
    "Risk that counts as safe",
    0.1,
    0.01,
    0.5,
    step=0.01,
    help="A familiar place is safe if the classifier and a flexible reference model both give the "
    "predicted class a probability within this of 1.",
)

_MEDIAN_PERCENTILE = 50
_EDGE_NEIGHBOURS = 20
# The mean of unit vectors toward the neighbours has length 2/π on a straight edge of the data.
_MAX_MEAN_DIRECTION = 0.6


def trust_map(
    pipeline: Pipeline, points: Floats, tolerated_risk: float, progress: Progress = silent
) -> Ints:
    def gaps(at: Floats) -> Floats:
        return pipeline.but({"method": "data_gap", "percentile": False}).scores(at, progress)

    members, truth = pipeline.proba(points, progress), pipeline.estimated_truth(points, progress)
    proba, spread = members.mean(axis=0), member_spread(members)
    if pipeline.sampling is SEED:  # Members on the same rows hide the luck of the sample.
        resampled = pipeline.but({"sampling": BOOTSTRAP.name}).proba(points, progress)
        spread = np.maximum(spread, member_spread(resampled))
    novelty = percentile(gaps(points), gaps(pipeline.data.X))
    # Members that are sure and wrong together are not safe.
    right = np.minimum(proba, truth.proba)[np.arange(len(points)), proba.argmax(axis=1)]
    missing = shortfall(proba, truth.proba)
    states = trust_states(
        risky=1 - right > tolerated_risk,
        disagree=disagreement(spread, flip(members)) | (missing > 0) | (truth.spread >= MIN_SPREAD),
        misfit=misfit(missing, np.hypot(spread, truth.spread)),
        novelty=novelty,
        far=novelty > UNUSUAL_PERCENTILE,
    )
    sparse_noise = (states == NOISY) & (novelty > _MEDIAN_PERCENTILE)
    return np.where(_past_the_edge(pipeline.data, points, sparse_noise), UNFAMILIAR, states)


def _past_the_edge(data: Dataset, points: Floats, asked: Bools) -> Bools:
    """Which `asked` points have all their nearest rows to one side, as on the rim of a hole.

    However near those rows are, they do not show that the classes overlap here.
    """
    found = np.zeros(len(points), bool)
    if asked.any():
        scaling = Scaling.of(data.X)
        X, at = scaling(data.X), scaling(points[asked])
        distances, nearest = TrainingRows(X).nearest(at, _EDGE_NEIGHBOURS)
        directions = (X[nearest] - at[:, None]) / distances[:, :, None].clip(1e-300)
        found[asked] = np.linalg.norm(directions.mean(axis=1), axis=1) > _MAX_MEAN_DIRECTION
    return found

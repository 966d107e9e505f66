"""TracIn: how much a network learns from being told a point's label."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.declarations import check_options
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, portion, silent
from ppu_core.measures.follow_up import TRACIN_PARAMETERS, FollowUp
from ppu_core.measures.ranks import auroc


def tracin(
    network: Any,
    X: ArrayLike,
    y: ArrayLike,
    points: ArrayLike,
    *,
    iterations: int = 3,
    batch_fraction: float = 0.25,
    learning_rate: float = 0.01,
    weight: float = 1.0,
    optimizer: str = "adam",
    gain: str = "loss",
    automatic: bool = False,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Floats:
    """The gain from follow-up training on each point with each label, (points, classes).

    Thesis, section 5.2. The gain is log p_after(label) − log p_before(label), or the drop in
    entropy for `gain="entropy"`; a point's score is the mean over labels. `network` is a
    `NeuralNet` or a torch module that returns logits, trained on `X` and `y`, and is left
    unchanged. `random_state` draws the batches, which all points share. With `automatic`,
    `choose_follow_up` sets the iterations, the batch and the rate.
    """
    fixed: dict[str, Any] = {"weight": weight, "optimizer": optimizer, "gain": gain}
    chosen = {
        "iterations": iterations,
        "batch_fraction": batch_fraction,
        "learning_rate": learning_rate,
    }
    if automatic:
        chosen = choose_follow_up(network, X, y, progress=portion(progress, 0, 0.2), **fixed)
        progress = portion(progress, 0.2, 1)
    options = check_options("tracin", TRACIN_PARAMETERS, fixed | chosen)
    follow_up = FollowUp.plan(network, X, y, random_state, options)
    inputs = follow_up.copies.inputs(points)
    if inputs.shape[1:] != follow_up.inputs.shape[1:]:
        raise InputError("points must have the same features as X.")
    gains = follow_up.gains(inputs, gain, progress)[-1].copy()
    if not np.isfinite(gains).all():
        raise InputError("Follow-up training diverged. Lower its learning rate, or use Adam.")
    return gains


_RATES, _BATCH_ROWS, _ITERATIONS = (0.003, 0.01, 0.03), (32, 128), (3, 7, 15)
_PROBES = 64


def choose_follow_up(
    network: Any, X: ArrayLike, y: ArrayLike, *, progress: Progress = silent, **fixed: Any
) -> dict[str, Any]:
    """TracIn's `iterations`, `batch_fraction` and `learning_rate`, from the training rows alone."""
    rows, rng = as_floats(X, "X"), np.random.default_rng(0)
    usual = rows[rng.permutation(len(rows))[:_PROBES]]
    probes = np.concatenate([usual, usual + rows.std(axis=0) * rng.normal(size=usual.shape)])
    trials = [(rate, min(1, size / len(rows))) for rate in _RATES for size in _BATCH_ROWS]
    merits = {}
    for index, (rate, fraction) in enumerate(trials):
        trial = {"iterations": _ITERATIONS[-1], "batch_fraction": fraction, "learning_rate": rate}
        options = check_options("tracin", TRACIN_PARAMETERS, fixed | trial)
        follow_up = FollowUp.plan(network, X, y, 0, options)
        gains = follow_up.gains(
            follow_up.copies.inputs(probes), options["gain"], nth_of(progress, index, len(trials))
        )
        for steps in _ITERATIONS:
            near, far = np.split(gains[steps].mean(axis=1), 2)
            merits[steps, fraction, rate] = auroc(far, near)
    best = max(merits, key=lambda trial: np.nan_to_num(merits[trial]))
    return dict(zip(("iterations", "batch_fraction", "learning_rate"), best, strict=True))

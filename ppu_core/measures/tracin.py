"""TracIn: how much a network learns from being told a point's label."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.declarations import check_options
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, portion, silent
from ppu_core.measures.evaluation.ranks import auroc
from ppu_core.measures.follow_up import TRACIN_PARAMETERS, FineTuning
from ppu_core.models.neural.copies import training_columns

_CHOSEN = ("iterations", "batch_fraction", "learning_rate")
_RATES, _ITERATIONS = (0.001, 0.003, 0.01, 0.03), (1, 3, 7, 15)
_BATCHES = ((0.1, 50), (0.5, 250))  # A share of the rows, but at most so many.
_PROBES = 64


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
    device: str | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Floats:
    """The gain from follow-up training on each point with each label, (points, classes).

    Thesis, section 5.2. The gain is log p_after(label) − log p_before(label), or the drop in
    entropy for `gain="entropy"`; a point's score is the mean over labels. `network` is a
    `NeuralNet` or a torch module that returns logits, trained on `X` and `y`, and is left
    unchanged. `random_state` draws the batches, which all points share. With `automatic`,
    `choose_follow_up` sets the iterations, the batch and the rate. Data frames are matched by
    column name.
    """
    fixed: dict[str, Any] = {"weight": weight, "optimizer": optimizer, "gain": gain}
    chosen = dict(zip(_CHOSEN, (iterations, batch_fraction, learning_rate), strict=True))
    if automatic:
        chosen = choose_follow_up(
            network, X, y, device=device, progress=portion(progress, 0, 0.2), **fixed
        )
        progress = portion(progress, 0.2, 1)
    options = check_options("tracin", TRACIN_PARAMETERS, fixed | chosen)
    follow_up = FineTuning.plan(network, X, y, random_state, options, device)
    inputs = follow_up.copies.inputs(points)
    if inputs.shape[1:] != follow_up.inputs.shape[1:]:
        raise InputError("points must have the same features as X.")
    [gains] = follow_up.gains(inputs, gain, [options["iterations"]], progress)
    if not np.isfinite(gains).all():
        raise InputError("Follow-up training diverged. Lower its learning rate, or use Adam.")
    return gains


def choose_follow_up(
    network: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    device: str | None = None,
    progress: Progress = silent,
    **fixed: Any,
) -> dict[str, Any]:
    """TracIn's `iterations`, `batch_fraction` and `learning_rate`, from the training rows alone.

    It keeps the setting that best tells some training rows from distorted copies of them, by
    AUROC. One run per rate and batch serves every number of iterations.
    """
    rows = as_floats(X, "X", training_columns(network, X))
    if rows.ndim < 2 or not len(rows):
        raise InputError("X must hold a row of numbers per training point.")
    probes = _probes(rows)
    fractions = [min(share, most / len(rows)) for share, most in _BATCHES]
    trials, merits = list(product(_RATES, fractions)), {}
    for index, (rate, fraction) in enumerate(trials):
        trial = dict(zip(_CHOSEN, (_ITERATIONS[-1], fraction, rate), strict=True))
        options = check_options("tracin", TRACIN_PARAMETERS, fixed | trial)
        plan = FineTuning.plan(network, X, y, 0, options, device)
        if not plan.inputs.is_floating_point():
            raise InputError(
                "The automatic choice distorts rows, which an Embedding's indices do not allow. "
                "Set iterations, batch_fraction and learning_rate yourself."
            )
        gains = plan.gains(
            plan.copies.inputs(probes),
            options["gain"],
            _ITERATIONS,
            nth_of(progress, index, len(trials)),
        )
        for steps, own in zip(_ITERATIONS, gains, strict=True):
            usual, distorted = np.split(own.mean(axis=1), [_PROBES])
            merits[steps, fraction, rate] = np.nan_to_num(auroc(distorted, usual))
    return dict(zip(_CHOSEN, max(merits, key=merits.__getitem__), strict=True))


def _probes(rows: Floats) -> Floats:
    """`_PROBES` training rows, then rows that are jittered, stretched, or remixed by column."""
    rng, centre = np.random.default_rng(0), rows.mean(axis=0)
    usual = rows[np.resize(rng.permutation(len(rows)), _PROBES)]
    some, others = np.split(usual, 2)
    jittered = some + rows.std(axis=0) * rng.normal(size=some.shape)
    stretched = centre + 2 * (others - centre)
    remixed = centre + 1.5 * (rng.permuted(usual, axis=0)[: len(some)] - centre)
    return np.concatenate([usual, jittered, stretched, remixed])

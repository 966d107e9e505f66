"""An ensemble of networks, each of which predicts a mean and a variance."""

import math

import numpy as np
import torch
from torch import Tensor

from ppu_core.base.arrays import Floats, Scaling
from ppu_core.base.progress import Progress
from ppu_core.models.neural.networks import batches_per_epoch, fit_networks
from ppu_core.models.regression.bands import Bands
from ppu_core.models.resamples import Resamples, member_seeds, resample

_LEARNING_RATE, _BETAS = 0.05, (0.9, 0.95)
_LOG_VARIANCES = (-12, 6)  # Of a standardised y. Far from the data, a network's own is unbounded.


def gaussian_gradient(outputs: Tensor, targets: Tensor) -> Tensor:
    """The gradient of the normal log loss at the mean and the log variance, times the deviation.

    That weight (β-NLL, at β = 0.5) stops a network from calling a bend noise and leaving it so.
    """
    deviation = outputs[:, 1:].clamp(*_LOG_VARIANCES).mul_(0.5).exp_()
    error = (outputs[:, :1] - targets).div_(deviation)
    return torch.cat([error, torch.addcmul(deviation, error.square(), deviation, value=-1) / 2], 1)


def network_bands(
    x: Floats,
    Y: Floats,
    points: Floats,
    seed: int,
    progress: Progress,
    *,
    networks: int,
    units: int,
    steps: int,
) -> Bands:
    """The members' mean variance, and the variance of their means. Each has its own bootstrap."""
    n_samples, n_rows = Y.shape
    seeds, scaling = member_seeds(seed, n_samples * networks), Scaling.of(Y.T)
    no_labels, no_classes = np.zeros(Y.size, dtype=int), np.zeros(1)
    # The samples lie end to end, so that all their members train in the same steps.
    rows = resample(x, no_labels[:n_rows], no_classes, seeds, bootstrap=True).rows
    rows += n_rows * np.repeat(np.arange(n_samples), networks)[:, None]
    trained = fit_networks(
        Resamples(np.tile(x, n_samples)[:, None], no_labels, no_classes, rows, seeds),
        progress,
        hidden=(units, units),
        epochs=math.ceil(steps / batches_per_epoch(n_rows)),
        learning_rate=_LEARNING_RATE,
        betas=_BETAS,
        loss_gradient=gaussian_gradient,
        n_outputs=2,
        targets=scaling(Y.T).T.reshape(-1, 1),
    )
    outputs = trained.logits(points[:, None]).double().numpy()
    outputs = outputs.reshape(n_samples, networks, 2, len(points))
    means, variances = outputs[:, :, 0], np.exp(outputs[:, :, 1].clip(*_LOG_VARIANCES))
    level, scale = scaling.mean[:, None], scaling.scale[:, None]
    return Bands(
        level + scale * means.mean(axis=1),
        scale * np.sqrt(variances.mean(axis=1)),
        scale * means.std(axis=1, ddof=1),
    )

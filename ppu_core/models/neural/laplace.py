"""Last-layer Laplace (Kristiadi, Hein and Hennig, 2020): members are draws of the last layer.

The draws are Gaussian around the trained weights. Their precision is the Gauss-Newton curvature of
the training loss plus that of a prior, which is chosen to make the training labels most likely.
Where the classes do not overlap at all, the loss is flat and has hardly any curvature, so the draws
disagree even on the training rows.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.linalg import eigvalsh, solve_triangular
from scipy.optimize import brentq
from torch import Tensor, nn

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, portion
from ppu_core.base.streams import Stream
from ppu_core.models.neural.module_copies import ROWS_PER_RUN, ModuleCopies
from ppu_core.models.neural.networks import fit_networks
from ppu_core.models.neural.trained_module import checked_copy
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.models.resamples import Resamples

MAX_WEIGHTS = 6000  # The curvature is a full matrix, of 290 MB at this size.
_PRIOR_PRECISIONS = (1e-8, 1e8)
_NUMBERS_PER_CHUNK = 2**21
_JITTER = 1e-13  # Of each input's sum of squares, to which the curvature's rounding is relative.


@dataclass(frozen=True)
class LastLayers:
    """`layers` is (members, outputs, inputs). A last input beyond the `body`'s is the bias's 1."""

    body: Callable[[Any], Floats]
    layers: Floats

    def proba(self, points: Any) -> Floats:
        inputs = torch.from_numpy(_with_ones(self.body(points), self.layers.shape[2]))
        logits = torch.tensor(self.layers) @ inputs.T
        if logits.shape[1] == 1:
            logits = torch.cat([torch.zeros_like(logits), logits], dim=1)
        return logits.softmax(dim=1).mT.numpy()


def fit_laplace(resamples: Resamples, progress: Progress, **options: Any) -> LastLayers:
    """Train one network on all the rows, and draw its last layer for each member."""
    trained = fit_networks(resamples.of(np.arange(1)), portion(progress, 0, 0.9), **options)
    weights, biases = trained.architecture.layers(torch.tensor(trained.parameters))[-1]
    return _draw(trained.last_hidden, torch.cat([weights[0], biases[0]], dim=1), resamples)


def laplace_of_module(
    resamples: Resamples, progress: Progress, *, module: nn.Module, device: str | None
) -> LastLayers:
    """The module is trained already, on these rows, and must end in an `nn.Linear`."""
    copies = checked_copy(module, resamples, device)
    name, last = _last_linear(copies, copies.inputs(resamples.X, "X")[:ROWS_PER_RUN])
    parts = [last.weight] if last.bias is None else [last.weight, last.bias[:, None]]
    progress(0, "Measuring the curvature")
    return _draw(partial(_layer_inputs, copies, name), torch.cat(parts, dim=1), resamples)


@single_threaded_blas
def _draw(body: Callable[[Any], Floats], last_layer: Tensor, resamples: Resamples) -> LastLayers:
    trained = last_layer.detach().cpu().double().numpy()
    if trained.size > MAX_WEIGHTS:
        raise InputError(
            f"The last layer has {trained.size:,} weights, and Laplace takes at most "
            f'{MAX_WEIGHTS:,}. Make the layer before it narrower, or use sampling="dropout".'
        )
    inputs = _with_ones(body(resamples.X), trained.shape[1])
    if not (np.isfinite(inputs).all() and np.isfinite(trained).all()):
        raise InputError("The network's last layer meets NaN or infinity. Did training diverge?")
    # A lone output is the second class's, against a first that is fixed at zero.
    proba = LastLayers(np.asarray, trained[None]).proba(inputs)[0, :, -len(trained) :]
    weights = np.ones(len(inputs)) if resamples.weights is None else resamples.weights
    weights = weights / weights.mean()
    precision = gauss_newton(inputs, proba, weights)
    # A softmax's curvature is singular, and large inputs round it to below what the prior adds.
    jitter = _JITTER * np.tile(weights @ inputs**2, len(trained))
    precision[np.diag_indices(trained.size)] += prior_precision(precision, trained) + jitter
    rngs = (np.random.default_rng([seed, Stream.POSTERIOR_DRAWS]) for seed in resamples.seeds)
    noise = np.array([rng.normal(size=trained.size) for rng in rngs])
    offsets = solve_triangular(np.linalg.cholesky(precision).T, noise.T).T
    return LastLayers(body, trained + offsets.reshape(-1, *trained.shape))


def gauss_newton(inputs: Floats, proba: Floats, weights: Floats) -> Floats:
    """Σ weight · (diag p − p pᵀ) ⊗ h hᵀ over rows h, which for a last layer is the Hessian."""
    width, size = inputs.shape[1], inputs.shape[1] * proba.shape[1]
    curvature = np.zeros((size, size))
    for part in chunks(len(inputs), _NUMBERS_PER_CHUNK // size):
        scaled = inputs[part] * np.sqrt(weights[part, None])
        outer = (proba[part, :, None] * scaled[:, None]).reshape(len(scaled), size)
        curvature -= outer.T @ outer
        for start in range(0, size, width):
            block = slice(start, start + width)
            curvature[block, block] += outer[:, block].T @ scaled
    return curvature


def prior_precision(curvature: Floats, trained: Floats) -> float:
    """The τ with the highest Laplace evidence, where τ ‖w‖² = Σ λ / (λ + τ) (MacKay, 1992)."""
    eigenvalues, size = eigvalsh(curvature).clip(0), np.sum(trained**2)

    def excess(log_tau: float) -> float:
        return np.exp(log_tau) * size - np.sum(eigenvalues / (eigenvalues + np.exp(log_tau)))

    low, high = np.log(_PRIOR_PRECISIONS)
    if excess(low) >= 0 or excess(high) <= 0:
        return float(np.exp(low if excess(low) >= 0 else high))
    return float(np.exp(brentq(excess, low, high)))


def _with_ones(inputs: Floats, width: int) -> Floats:
    return np.pad(
        inputs.astype(np.float64), [(0, 0), (0, width - inputs.shape[1])], constant_values=1
    )


def _last_linear(copies: ModuleCopies, rows: Tensor) -> tuple[str, nn.Linear]:
    """The layer whose outputs are the logits, or differ from them as a log-softmax does."""
    ran: list[tuple[nn.Linear, Tensor]] = []

    def note(layer: nn.Linear, _: Any, output: Tensor) -> None:
        ran.append((layer, output.clone()))

    names = {layer: n for n, layer in copies.module.named_modules() if isinstance(layer, nn.Linear)}
    proba = copies.run_with_hook(rows, names, note).softmax(dim=1)
    for layer, output in ran[-1:]:
        logits = torch.cat([0 * output, output], dim=-1) if layer.out_features == 1 else output
        if logits.shape == proba.shape and torch.allclose(logits.softmax(dim=1), proba, atol=1e-4):
            return names[layer], layer
    raise InputError("Laplace needs a module whose logits come straight from an nn.Linear layer.")


@torch.no_grad()
def _layer_inputs(copies: ModuleCopies, name: str, points: Any) -> Floats:
    copies, seen = copy.deepcopy(copies), []  # Its hook must not meet another thread's.
    copies.module.get_submodule(name).register_forward_pre_hook(
        lambda _, given: seen.append(given[0])
    )
    inputs = []
    for rows in copies.inputs(points).split(ROWS_PER_RUN):
        copies.run(rows)
        inputs.append(seen[-1].cpu().double())
        seen.clear()
    return torch.cat(inputs).numpy()

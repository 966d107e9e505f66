"""MC dropout (Gal and Ghahramani, 2016): a member is one mask, the same at every point."""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.base.streams import Stream
from ppu_core.models.neural.module_copies import ROWS_PER_RUN, ModuleCopies
from ppu_core.models.neural.networks import Networks, dropout_mask, fit_networks
from ppu_core.models.neural.trained_module import checked_copy
from ppu_core.models.resamples import Resamples

DROPOUT_RATE = Number(
    "dropout_rate",
    "Dropout rate",
    0.2,
    0.05,
    0.7,
    step=0.05,
    maximum=0.99,
    help="The share of hidden units that a member, or a training step, leaves out.",
)
_BY_CHANNEL = (nn.Dropout1d, nn.Dropout2d, nn.Dropout3d)


def fit_dropout(
    resamples: Resamples, progress: Progress, *, dropout_rate: float, **options: Any
) -> Networks:
    """Train one network with dropout. A member is a copy whose dropped units pass nothing on."""
    if not (dropout_rate and options["hidden"]):
        raise InputError(
            "Dropout needs a hidden layer and a dropout_rate above 0, or all members are the same."
        )
    trained = fit_networks(
        resamples.of(np.arange(1)), progress, dropout_rate=dropout_rate, **options
    )
    parameters = torch.tensor(trained.parameters).repeat(resamples.n_members, 1)
    rngs = list(map(_mask_generator, resamples.seeds))
    for weights, _ in trained.architecture.layers(parameters)[1:]:
        masks = [dropout_mask(rng, (1, weights.shape[2]), dropout_rate) for rng in rngs]
        weights.mul_(torch.from_numpy(np.array(masks)))
    return replace(trained, parameters=parameters.numpy())


@dataclass(frozen=True)
class ModuleMasks:
    """A user's module under one fixed mask of its dropout layers for each seed."""

    copies: ModuleCopies
    seeds: Ints

    @torch.no_grad()
    def proba(self, points: Any) -> Floats:
        copies = copy.deepcopy(self.copies)  # Its hooks must not meet another thread's.
        batches = copies.inputs(points).split(ROWS_PER_RUN)
        logits = [
            torch.cat([_masked_logits(copies, rows, seed) for rows in batches])
            for seed in self.seeds
        ]
        return torch.stack(logits).cpu().softmax(dim=2, dtype=torch.float64).numpy()


def mask_module(
    resamples: Resamples, progress: Progress, *, module: nn.Module, device: str | None
) -> ModuleMasks:
    """The module is trained already, and its dropout layers keep their own rates."""
    copies = checked_copy(module, resamples, device)
    rows = copies.inputs(resamples.X, "X")
    # Two sizes of batch, since another axis could happen to be as long as one of them.
    for size in (1, 2):
        _masked_logits(copies, rows[:size], resamples.seeds[0])
    return ModuleMasks(copies, resamples.seeds)


def _mask_generator(seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, Stream.POSTERIOR_DRAWS])


def _dropout_layers(module: nn.Module) -> list[nn.Module]:
    return [
        layer
        for layer in module.modules()
        if isinstance(layer, (nn.Dropout, *_BY_CHANNEL)) and layer.p
    ]


def _masked_logits(copies: ModuleCopies, rows: Tensor, seed: int) -> Tensor:
    rng, masked = _mask_generator(seed), []

    def drop(layer: Any, _: Any, output: Tensor) -> Tensor:
        if len(output) != len(rows):
            raise InputError("The module's dropout layers must get rows along their first axis.")
        shape = list(output.shape[1:])
        if isinstance(layer, _BY_CHANNEL):
            shape[1:] = [1] * len(shape[1:])
        masked.append(layer)
        return output * output.new_tensor(dropout_mask(rng, shape, layer.p))

    logits = copies.run_with_hook(rows, _dropout_layers(copies.module), drop)
    if not masked:
        raise InputError(
            "In evaluation mode, the module runs no nn.Dropout, Dropout1d, Dropout2d or Dropout3d "
            'layer with a rate above 0. Train it with one, or use sampling="laplace".'
        )
    return logits

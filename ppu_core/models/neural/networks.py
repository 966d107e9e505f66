"""Training and running all of an ensemble's networks at once."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ppu_core.base.arrays import Floats, Ints, Scaling
from ppu_core.base.declarations import AUTO, Choice, Number
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks
from ppu_core.base.streams import Stream
from ppu_core.models.neural.batched import Architecture, backward, cross_entropy_gradient, forward
from ppu_core.models.neural.devices import find_device
from ppu_core.models.neural.early_stopping import train_until_no_gain
from ppu_core.models.neural.optimizers import BETAS, Adam
from ppu_core.models.resamples import Resamples

LossGradient = Callable[[Tensor, Tensor], Tensor]
"""From outputs and targets, (networks, units, rows), the gradient of each row's loss."""

_MIN_BATCHES_PER_EPOCH, _USUAL_BATCHES_PER_EPOCH = 8, 32
_MIN_BATCH_ROWS, _MAX_BATCH_ROWS = 64, 256
_DECAY_PER_FEATURE = 10
_CACHED_ACTIVATIONS = 2**19
_LARGEST_INPUT = 1e15  # In standard deviations; leaves float32 room for the layers above.


class _Widths(Choice):
    """A menu in the app; the library takes any layers."""

    def check(self, value: Any) -> Any:
        if isinstance(value, str):
            return super().check(value)
        if isinstance(value, Sequence) and all(
            isinstance(w, Integral) and not isinstance(w, bool) and int(w) > 0 for w in value
        ):
            return tuple(map(int, value))
        raise InputError(f"hidden must list each layer's units, such as (32, 32), not {value!r}.")


HIDDEN = _Widths(
    "hidden",
    "Hidden layers",
    (32, 32),
    {
        (4,): "4",
        (16,): "16",
        (32, 32): "32, 32",
        (64, 64): "64, 64",
        (30, 100, 50): "30, 100, 50 (thesis)",
    },
)
THESIS = "thesis"
TRAINING = Choice(
    "training",
    "Training",
    "default",
    {"default": "Mini-batches", THESIS: "Early stopping (thesis)"},
    help="The thesis's training takes full-batch Adam steps of 0.01 on 70% of the rows. It checks "
    "the accuracy on the others every 3 steps, stops after 30 checks with no gain, and keeps the "
    "best weights.",
)


def _in_mini_batches(options: Mapping[str, Any]) -> bool:
    return options[TRAINING.name] != THESIS


EPOCHS = Number.at(
    "epochs",
    "Epochs",
    15,
    *(1, 2, 5, 10, 15, 25, 50, 100, 200),
    help="Passes over the training rows.",
    applies=_in_mini_batches,
)
LEARNING_RATE = Number.at(
    "learning_rate",
    "Learning rate",
    0.02,
    *(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1),
    help="Adam's step size. It falls to zero over the last part of training.",
    applies=_in_mini_batches,
)
WEIGHT_DECAY = Number.at(
    "weight_decay",
    "Weight decay",
    AUTO,
    *(0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    help="Pulls the weights toward zero. Auto is 10 × features / rows, and at most 1.",
    applies=_in_mini_batches,
)
NETWORK_PARAMETERS = (HIDDEN, TRAINING, EPOCHS, LEARNING_RATE, WEIGHT_DECAY)


@dataclass(frozen=True)
class Networks:
    """Trained networks. `parameters` is (networks, size), in the architecture's layout."""

    architecture: Architecture
    parameters: Floats
    scaling: Scaling
    device: str | None = None

    def first_outputs(self, count: int) -> "Networks":
        """The same networks with only their first `count` outputs."""
        *below, (weights, biases) = self.architecture.layers(torch.tensor(self.parameters))
        layers = [*below, (weights[:, :count], biases[:, :count])]
        parameters = torch.cat([part.flatten(1) for layer in layers for part in layer], dim=1)
        architecture = Architecture((*self.architecture.widths[:-1], count))
        return replace(self, architecture=architecture, parameters=parameters.numpy())

    def logits(self, points: Floats) -> Tensor:
        """(networks, classes, points)."""
        return self._run(points, lambda logits: logits, torch.float32)

    def last_hidden(self, points: Floats) -> Floats:
        """The inputs of the first network's last layer, (points, units)."""
        device = find_device(self.device)
        layers = self.architecture.layers(torch.tensor(self.parameters[:1], device=device))
        inputs = network_inputs(self.scaling, points).to(device)
        return forward(layers, inputs.T[None])[-2][0].T.cpu().numpy()

    def proba(self, points: Floats) -> Floats:
        softmax = partial(torch.softmax, dim=1, dtype=torch.float64)
        return self._run(points, softmax, torch.float64).mT.numpy()

    @torch.inference_mode()
    def _run(self, points: Floats, finish: Callable[[Tensor], Tensor], kind: torch.dtype) -> Tensor:
        """In chunks that stay in the processor's cache from the inputs to the `finish`."""
        device = find_device(self.device)
        inputs = network_inputs(self.scaling, points).T.contiguous().to(device)
        layers = self.architecture.layers(torch.tensor(self.parameters, device=device))
        count, widths = len(self.parameters), self.architecture.widths
        result = torch.empty(count, widths[-1], len(points), dtype=kind)
        for part in chunks(
            len(points), max(_MIN_BATCH_ROWS, _CACHED_ACTIVATIONS // (count * max(widths)))
        ):
            logits = forward(layers, inputs[:, part].expand(count, -1, -1))[-1]
            result[:, :, part] = finish(logits.cpu())
        return result


def network_inputs(scaling: Scaling, points: Floats) -> Tensor:
    return torch.from_numpy(scaling(points).clip(-_LARGEST_INPUT, _LARGEST_INPUT)).float()


@torch.inference_mode()
def fit_networks(
    resamples: Resamples,
    progress: Progress,
    *,
    hidden: tuple[int, ...],
    epochs: int,
    learning_rate: float,
    weight_decay: float | str = 0.0,
    training: str = TRAINING.default,
    loss_gradient: LossGradient = cross_entropy_gradient,
    n_outputs: int | None = None,
    targets: Floats | None = None,
    betas: tuple[float, float] = BETAS,
    dropout_rate: float = 0.0,
    scaling: Scaling | None = None,
    device: str | None = None,
) -> Networks:
    """Train one network per member with Adam, all in the same batched steps.

    Unless `scaling` is given, inputs are standardised on the first sample. The thesis's `training`
    has its own optimiser, length and loss, so it ignores the arguments that set those.
    With `targets`, (rows, columns), the loss gets those in the place of the one-hot labels.
    """
    scaling = scaling or Scaling.of(resamples.X[: resamples.n_rows])
    where = find_device(device)
    n_features = resamples.X.shape[1]
    labels = torch.eye(resamples.n_classes)[torch.tensor(resamples.y)]
    if targets is not None:
        labels = torch.tensor(targets, dtype=torch.float32)
    # A column per row, with its inputs above its label, so that one gather fetches a batch.
    table = torch.hstack([network_inputs(scaling, resamples.X), labels]).T.contiguous().to(where)
    architecture = Architecture((n_features, *hidden, n_outputs or resamples.n_classes))
    rngs = [np.random.default_rng(seed) for seed in resamples.seeds]
    parameters = torch.from_numpy(np.array([architecture.initial(rng) for rng in rngs])).to(where)
    if training == THESIS:

        def masks_of(seeds: Ints, n_rows: int) -> Iterator[Sequence[Tensor]]:
            return _dropout_masks(seeds, hidden, n_rows, dropout_rate, where)

        train_until_no_gain(architecture, parameters, table, resamples, masks_of, progress)
        return Networks(architecture, parameters.cpu().numpy(), scaling, device)

    weights = None
    if resamples.weights is not None:
        weights = table.new_tensor(resamples.weights / resamples.weights.mean())
    automatic = min(1, _DECAY_PER_FEATURE * n_features / resamples.n_rows)
    optimizer = Adam(parameters, betas, automatic if weight_decay == AUTO else float(weight_decay))
    layers = architecture.layers(parameters)

    batch_size, steps = _batch_size(resamples.n_rows), epochs * batches_per_epoch(resamples.n_rows)
    batches = _batches(resamples.rows, rngs, batch_size, where)
    dropouts = _dropout_masks(resamples.seeds, hidden, batch_size, dropout_rate, where)
    for step, rows, masks in zip(range(steps), batches, dropouts, strict=False):
        progress(step / steps, "Training the networks")
        batch = table.index_select(1, rows.flatten()).view(-1, *rows.shape).transpose(0, 1)
        activations = forward(layers, batch[:, :n_features], masks)
        gradient = loss_gradient(activations[-1], batch[:, n_features:]).div_(batch_size)
        if weights is not None:
            gradient.mul_(weights[rows][:, None])
        # Ending at a rate of zero keeps the optimiser's own jitter out of the members' variance.
        rate = learning_rate * min(1, 2 * (1 - step / steps))
        optimizer.step(backward(layers, activations, gradient, masks), rate)
    return Networks(architecture, parameters.cpu().numpy(), scaling, device)


def training_seconds(
    n_rows: int, *, hidden: tuple[int, ...], training: str, epochs: int, **options: Any
) -> float:
    """A rough time per member on two cores."""
    size = Architecture((2, *hidden, 2)).size
    if training == THESIS:
        return 8e-9 * (size + 500) * (n_rows + 50)
    return 1.3e-10 * size * epochs * max(n_rows, 512)


def batches_per_epoch(n_rows: int) -> int:
    """A small sample is passed over several times, since it needs as many steps as any."""
    return max(_MIN_BATCHES_PER_EPOCH, math.ceil(n_rows / _batch_size(n_rows)))


def _batch_size(n_rows: int) -> int:
    return min(
        n_rows, int(np.clip(n_rows // _USUAL_BATCHES_PER_EPOCH, _MIN_BATCH_ROWS, _MAX_BATCH_ROWS))
    )


def dropout_mask(rng: np.random.Generator, shape: Sequence[int], rate: float) -> Floats:
    """Zero with probability `rate`, and else as large as keeps the mean at one."""
    return (rng.random(shape, np.float32) >= rate) / np.float32(1 - rate if rate < 1 else 1)


def _dropout_masks(
    seeds: Ints, hidden: tuple[int, ...], size: int, rate: float, device: torch.device
) -> Iterator[Sequence[Tensor]]:
    """Endless masks for a batch, with one (networks, units, rows) per hidden layer."""
    rng = np.random.default_rng([seeds[0], Stream.DROPOUT])
    while rate and hidden:
        masks = dropout_mask(rng, (len(seeds), sum(hidden), size), rate)
        yield torch.from_numpy(masks).to(device).split(list(hidden), dim=1)
    yield from repeat(())


def _batches(
    rows: Ints, rngs: list[np.random.Generator], size: int, device: torch.device
) -> Iterator[Tensor]:
    """Endless (networks, size) batches of each network's own rows."""
    count = rows.shape[1]
    shuffled = np.array(
        [rng.permutation(member_rows) for member_rows, rng in zip(rows, rngs, strict=True)]
    )
    # The members' orders are already unrelated, so one reshuffle per epoch serves them all.
    while True:
        order = np.resize(rngs[0].permutation(count), math.ceil(count / size) * size)
        yield from torch.from_numpy(shuffled[:, order]).to(device).split(size, dim=1)

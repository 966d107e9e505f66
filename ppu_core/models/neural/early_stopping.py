"""The thesis's training: full-batch Adam, stopped early on the accuracy of validation rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, chunks, portion
from ppu_core.base.streams import Stream
from ppu_core.models.neural.batched import Architecture, backward, cross_entropy_gradient, forward
from ppu_core.models.neural.optimizers import Adam
from ppu_core.models.resamples import Resamples

RATE = 0.01
VALIDATION_SHARE = 0.3
STEPS_PER_CHECK = 3
PATIENCE = 30

DropoutMasks = Callable[[Ints, int], Iterator[Sequence[Tensor]]]
"""From some networks' seeds and a number of rows, the masks of every step."""

_ROWS_PER_BLOCK = 16
_ACTIVATIONS_AT_ONCE = 2**20


@dataclass(frozen=True)
class WeightedRows:
    """Distinct rows, and how much each counts."""

    rows: Ints
    weights: Floats


def validation_split(resamples: Resamples, member: int) -> tuple[WeightedRows, WeightedRows]:
    """A member's training and validation rows. All copies of a row are on one side.

    Every class keeps a row to train on. If that leaves no other, the training rows validate too.
    """
    rows, weights = resamples.weighted_rows(member)
    rng = np.random.default_rng([resamples.seeds[member], Stream.VALIDATION_ROWS])
    order = rng.permutation(len(rows))
    firsts = np.unique(resamples.y[rows[order]], return_index=True)[1]
    held_out = np.delete(order, firsts)[: round(VALIDATION_SHARE * len(rows))]
    kept = np.setdiff1d(order, held_out)
    training, validation = (
        WeightedRows(rows[part], weights[part].astype(np.float64)) for part in (kept, held_out)
    )
    return training, validation if len(held_out) else training


def train_until_no_gain(
    architecture: Architecture,
    parameters: Tensor,
    table: Tensor,
    resamples: Resamples,
    dropout_masks: DropoutMasks,
    progress: Progress,
) -> None:
    """Replace each network's initial `parameters` with those of its best check.

    `table` has a column per row, with its inputs above its one-hot label.
    """
    splits = [validation_split(resamples, member) for member in range(resamples.n_members)]
    done = 0
    for members, width in _groups([len(split[0].rows) for split in splits], architecture):
        training, validation = zip(*(splits[member] for member in members), strict=True)
        longest = max(len(side.rows) for side in validation)
        parameters[members] = _best_parameters(
            architecture,
            parameters[members],
            _Batch.of(training, width, table, architecture.widths[0]),
            _Batch.of(validation, longest, table, architecture.widths[0]),
            dropout_masks(resamples.seeds[members], width),
            portion(progress, done / len(splits), (done + len(members)) / len(splits)),
        )
        done += len(members)


def _groups(sizes: list[int], architecture: Architecture) -> Iterator[tuple[list[int], int]]:
    """Members to train together, few enough to stay in the cache, and the rows to pad them to.

    Padding changes rounding, which this training magnifies, so it depends on no other member.
    """
    by_width = defaultdict(list)
    for member, size in enumerate(sizes):
        by_width[math.ceil(size / _ROWS_PER_BLOCK) * _ROWS_PER_BLOCK].append(member)
    for width, members in by_width.items():
        for part in chunks(
            len(members), _ACTIVATIONS_AT_ONCE // (width * sum(architecture.widths))
        ):
            yield members[part], width


@dataclass(frozen=True)
class _Batch:
    """Each network's rows, as (networks, features or classes or 1, rows). Padding weighs zero."""

    inputs: Tensor
    labels: Tensor
    weights: Tensor

    @classmethod
    def of(
        cls, sides: Sequence[WeightedRows], width: int, table: Tensor, n_features: int
    ) -> "_Batch":
        rows = np.array([np.resize(side.rows, width) for side in sides])
        weights = np.array([np.pad(side.weights, (0, width - len(side.rows))) for side in sides])
        columns = table[:, rows].transpose(0, 1)
        return cls(
            columns[:, :n_features].contiguous(),
            columns[:, n_features:].contiguous(),
            table.new_tensor(weights / weights.max(axis=1, keepdims=True))[:, None],
        )

    def only(self, kept: Tensor) -> "_Batch":
        return _Batch(self.inputs[kept], self.labels[kept], self.weights[kept])

    def accuracy(self, logits: Tensor) -> Tensor:
        """Summed in double precision, so that rounding cannot pass for a gain."""
        right = self.labels.gather(1, logits.max(dim=1, keepdim=True).indices)
        weights = self.weights.cpu().double()
        return (weights * right.cpu()).sum(dim=(1, 2)) / weights.sum(dim=(1, 2))


def _best_parameters(
    architecture: Architecture,
    parameters: Tensor,
    training: _Batch,
    validation: _Batch,
    masks: Iterator[Sequence[Tensor]],
    progress: Progress,
) -> Tensor:
    """Train a group of networks, dropping each from the batch when its patience runs out."""
    best, optimizer = parameters.clone(), Adam(parameters)
    active = torch.arange(len(best))
    record, waited = torch.full((len(best),), -1.0).double(), torch.zeros_like(active)
    share = 0.0
    while len(active):
        # The number of steps is unknown, so the patience that is used up stands in for it.
        share = max(share, 1 - float((PATIENCE - waited).sum()) / (PATIENCE * len(best)))
        progress(share, "Training the networks")
        layers = architecture.layers(optimizer.parameters)
        weights = training.weights / training.weights.sum(dim=2, keepdim=True)
        for _ in range(STEPS_PER_CHECK):
            dropped = [mask[: len(active)] for mask in next(masks)]
            activations = forward(layers, training.inputs, dropped)
            gradient = cross_entropy_gradient(activations[-1], training.labels).mul_(weights)
            optimizer.step(backward(layers, activations, gradient, dropped), RATE)
        accuracy = validation.accuracy(forward(layers, validation.inputs)[-1])
        gained = accuracy > record
        best[active[gained]] = optimizer.parameters[gained]
        record, waited = record.maximum(accuracy), (waited + 1) * ~gained
        if not (going := waited < PATIENCE).all():
            active, record, waited = active[going], record[going], waited[going]
            training, validation = training.only(going), validation.only(going)
            optimizer.keep(going)
    return best

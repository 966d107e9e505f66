"""Follow-up training: many copies of a network, each told one point's label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from ppu_core.base.arrays import Floats, Ints, as_array
from ppu_core.base.declarations import Choice, Flag, Number
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.models.neural.copies import Copies, copies_of
from ppu_core.models.neural.optimizers import OPTIMIZERS


def _by_hand(context: Mapping[str, Any]) -> bool:
    return not context["automatic"]


TRACIN_PARAMETERS = (
    Flag("automatic", "Automatic", False, help="Choose the next three from the training rows."),
    Number.at(
        "iterations",
        "Iterations",
        3,
        *(1, 2, 3, 5, 7, 10, 15, 25, 50, 75),
        minimum=0,
        applies=_by_hand,
        help="Optimiser steps of follow-up training.",
    ),
    Number.at(
        "batch_fraction",
        "Batch fraction",
        0.25,
        *(0.0, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0),
        maximum=1,
        applies=_by_hand,
        help="The share of the training rows that joins the point in each step.",
    ),
    Number.at(
        "learning_rate",
        "Follow-up learning rate",
        0.01,
        *(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
        applies=_by_hand,
    ),
    Number.at(
        "weight",
        "Weight of the point",
        1.0,
        *(0.5, 1.0, 2.0, 5.0, 10.0, 25.0, 100.0, 250.0),
        minimum=1e-12,
        help="Each training row in the batch has weight 1.",
    ),
    Choice("optimizer", "Optimiser", "adam", {"adam": "Adam", "sgd": "SGD"}),
    Choice(
        "gain",
        "Gain",
        "loss",
        {"loss": "Drop in loss", "entropy": "Drop in entropy"},
        help="The drop in loss gives the thesis's figures; its text prints the drop in entropy.",
    ),
)

_NUMBERS_PER_CHUNK = 2**20


def fine_tuning_batches(
    n_rows: int, iterations: int, batch_fraction: float, random_state: Any = 0
) -> list[Ints]:
    """The training rows of each step. Any fraction above zero gives at least one row."""
    size = max(round(batch_fraction * n_rows), min(n_rows, 1)) if batch_fraction else 0
    rng = np.random.default_rng(random_state)
    return [rng.permutation(n_rows)[:size] for _ in range(iterations)]


@dataclass(frozen=True)
class FineTuning:
    """Further training of a network's copies, each on its own point and the same batches."""

    copies: Copies
    inputs: Tensor
    labels: Tensor
    """One-hot, (classes, rows)."""
    batches: list[Ints]
    learning_rate: float
    weight: float
    optimizer: str

    @classmethod
    def plan(
        cls,
        network: Any,
        X: ArrayLike,
        y: ArrayLike,
        random_state: Any,
        options: dict[str, Any],
        device: str | None = None,
    ) -> "FineTuning":
        """`options` holds a checked value for each of `TRACIN_PARAMETERS`."""
        copies = copies_of(network, X, device)
        inputs, given = copies.inputs(X, "X"), as_array(y, "y")
        if given.shape != (len(inputs),):
            raise InputError(f"y must hold one label per row of X, not shape {given.shape}.")
        one_hot = copies.classes[:, None] == given
        if not one_hot.any(axis=0).all():
            raise InputError(
                f"y holds labels that the network lacks. Its classes are {copies.classes.tolist()}."
            )
        copies.check_batch(inputs)
        batches = fine_tuning_batches(
            len(inputs), options["iterations"], options["batch_fraction"], random_state
        )
        training = (options[name] for name in ("learning_rate", "weight", "optimizer"))
        return cls(copies, inputs, copies.start.new_tensor(one_hot), batches, *training)

    def steps(self, points: Tensor, labels: Tensor) -> Iterator[Tensor]:
        """The copies' parameters before training and after each step; one tensor, updated.

        Copy k learns that `points[k]` has the one-hot label `labels[k]`.
        """
        count, copies = len(points), self.copies
        parameters = copies.start.repeat(count, 1)
        optimizer = OPTIMIZERS[self.optimizer](parameters)
        own_rows, own_labels = points[:, None], labels[:, :, None]
        yield parameters
        for step, batch in enumerate(self.batches):
            rows, targets = self.inputs[batch][None], self.labels[:, batch][None]
            weights = parameters.new_tensor([self.weight] + [1.0] * len(batch))
            weights /= weights.sum()
            if step == 0 and len(batch):
                # The copies are still equal, so they share the batch's gradient.
                gradient = copies.gradient(parameters, own_rows, own_labels, weights[:1])
                gradient += copies.gradient(copies.start, rows, targets, weights[1:])
            else:
                rows = torch.cat([own_rows, rows.expand(count, *rows.shape[1:])], dim=1)
                targets = torch.cat([own_labels, targets.expand(count, -1, -1)], dim=2)
                gradient = copies.gradient(parameters, rows, targets, weights)
            optimizer.step(gradient, self.learning_rate)
            yield parameters

    def gains(
        self, inputs: Tensor, gain: str, after: Sequence[int], progress: Progress = silent
    ) -> Floats:
        """Each point and label's gain `after` so many steps, (len(after), points, classes)."""
        copies, n_classes = self.copies, len(self.copies.classes)
        longest = max(map(len, self.batches), default=0)
        per_copy = copies.start.numel() + copies.width * (1 + longest)
        size = max(2, _NUMBERS_PER_CHUNK // (per_copy * n_classes))
        gains = np.empty((len(after), len(inputs), n_classes))
        for part in chunks(len(inputs), size, progress, "Follow-up training"):
            own = inputs[part].repeat_interleave(n_classes, dim=0)
            labels = torch.eye(n_classes).to(copies.start).repeat(len(own) // n_classes, 1)
            logits = [copies.logits(copies.start, own[None]).permute(2, 1, 0)]
            for step, moved in enumerate(self.steps(own, labels)):
                if step in after:
                    logits.append(copies.logits(moved, own[:, None]))
            log_proba = torch.cat(logits, dim=2).log_softmax(dim=1, dtype=torch.float64)
            wanted = labels[:, :, None] if gain == "loss" else log_proba.exp()
            reward = (wanted * log_proba).sum(dim=1).T
            gains[:, part] = (reward[1:] - reward[0]).view(len(after), -1, n_classes).cpu().numpy()
        return gains

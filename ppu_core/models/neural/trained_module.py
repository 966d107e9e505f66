"""A user's trained torch module, as the sources of members that need no retraining see it."""

import torch
from torch import Tensor, nn

from ppu_core.base.errors import InputError
from ppu_core.models.neural.copies import training_columns
from ppu_core.models.neural.devices import find_device
from ppu_core.models.neural.module_copies import ROWS_PER_RUN, ModuleCopies
from ppu_core.models.resamples import Resamples


def checked_copy(module: nn.Module, resamples: Resamples, device: str | None) -> ModuleCopies:
    """A copy in evaluation mode, which takes these rows and has a logit for each class."""
    X = resamples.X
    copies = ModuleCopies(module, X, training_columns(module, X), find_device(device))
    rows = copies.inputs(X, "X")[:ROWS_PER_RUN]
    _check_logits(copies, rows)
    copies.check_batch(rows)
    if len(copies.classes) != resamples.n_classes:
        raise InputError(
            f"The module predicts {len(copies.classes)} classes, and y has {resamples.n_classes}. "
            "If y lacks some, list them all in fit's classes."
        )
    return copies


def _check_logits(copies: ModuleCopies, rows: Tensor) -> None:
    """Probabilities would go through a second softmax, and silently come out near even."""
    squashed: list[Tensor] = []
    sigmoids = [layer for layer in copies.module.modules() if isinstance(layer, nn.Sigmoid)]
    outputs = copies.run_with_hook(rows, sigmoids, lambda _, given, output: squashed.append(output))
    if not outputs.isfinite().all():
        raise InputError("The module gives NaN or infinity for rows of X. Did training diverge?")
    rounding = outputs.shape[1] * torch.finfo(torch.float32).eps + torch.finfo(outputs.dtype).eps
    sum_to_one = (outputs >= 0).all() and ((outputs.sum(dim=1) - 1).abs() <= rounding).all()
    if sum_to_one or any(torch.equal(each.flatten(), outputs[:, -1]) for each in squashed):
        raise InputError(
            "The module returns probabilities. Give it without its last softmax or sigmoid."
        )

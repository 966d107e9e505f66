"""A user's trained torch module, as the sources of members that need no retraining see it."""

from torch import nn

from ppu_core.base.errors import InputError
from ppu_core.models.neural.copies import training_columns
from ppu_core.models.neural.devices import find_device
from ppu_core.models.neural.module_copies import ModuleCopies
from ppu_core.models.resamples import Resamples


def checked_copy(module: nn.Module, resamples: Resamples, device: str | None) -> ModuleCopies:
    """A copy in evaluation mode, which takes these rows and has a logit for each class."""
    X = resamples.X
    copies = ModuleCopies(module, X, training_columns(module, X), find_device(device))
    copies.check_batch(copies.inputs(X, "X"))
    if len(copies.classes) != resamples.n_classes:
        raise InputError(
            f"The module predicts {len(copies.classes)} classes, and y has {resamples.n_classes}. "
            "If y lacks some, list them all in fit's classes."
        )
    return copies

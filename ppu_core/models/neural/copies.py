"""Many copies of one trained network, each trainable by itself: what GradNorm and TracIn work on.

Parameters are (copies, size). Inputs are (copies, rows, features), and logits and targets
(copies, classes, rows).
"""

from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from ppu_core.base.arrays import as_points
from ppu_core.base.columns import Names, column_names
from ppu_core.base.errors import InputError
from ppu_core.base.tensors import kind_of
from ppu_core.models.neural.batched import backward, cross_entropy_gradient, forward
from ppu_core.models.neural.devices import find_device
from ppu_core.models.neural.module_copies import ModuleCopies
from ppu_core.models.neural.networks import network_inputs
from ppu_core.models.neural.neural_net import NeuralNet


class Copies(Protocol):
    start: Tensor
    """The trained parameters, (1, size)."""
    classes: np.ndarray
    width: int
    """About how many activations one row has."""

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor: ...

    def check_batch(self, inputs: Tensor) -> None:
        """Refuse a network in which the rows of a batch affect each other."""

    def logits(self, parameters: Tensor, inputs: Tensor) -> Tensor: ...

    def gradient(
        self,
        parameters: Tensor,
        inputs: Tensor,
        targets: Tensor,
        weights: Tensor,
        temperature: float = 1.0,
    ) -> Tensor:
        """The gradient of Σ weight · cross-entropy(logits / temperature, target), for each copy."""

    def last_layer(self, inputs: Tensor) -> tuple[Tensor, Tensor] | slice:
        """The last layer's inputs and logits, a row per point, or else where its weights lie."""


def training_columns(network: Any, rows: ArrayLike) -> Names:
    """The columns that `network` was trained on or, if it does not know, those of `rows`."""
    names = getattr(network, "feature_names_in_", None)
    return column_names(rows) if names is None else list(names)


def copies_of(network: Any, points: ArrayLike, device: str | None = None) -> Copies:
    """Copies on `device`. By default, a `NeuralNet`'s stay where it was trained."""
    columns = training_columns(network, points)
    if isinstance(network, torch.nn.Module):
        return ModuleCopies(network, points, columns, find_device(device))
    if not isinstance(network, NeuralNet):
        raise InputError(
            f"network must be a NeuralNet or a torch module, not a {kind_of(network)}."
        )
    try:
        check_is_fitted(network)
    except NotFittedError:
        raise InputError("The network is not trained. Call its fit method first.") from None
    return _StackCopies(network, columns, find_device(device or network.network_.device))


class _StackCopies:
    def __init__(self, network: NeuralNet, columns: Names, device: torch.device) -> None:
        trained = network.network_.first_outputs(len(network.classes_))
        self._scaling, self._architecture = trained.scaling, trained.architecture
        self._columns = columns
        self.start = torch.tensor(trained.parameters, device=device)
        self.classes = network.classes_
        self.width = sum(self._architecture.widths)

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor:
        array = as_points(points, self._architecture.widths[0], name, self._columns)
        return network_inputs(self._scaling, array).to(self.start.device)

    def check_batch(self, inputs: Tensor) -> None:
        """These layers take each row alone."""

    def logits(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        return forward(self._architecture.layers(parameters), inputs.mT)[-1]

    def gradient(
        self,
        parameters: Tensor,
        inputs: Tensor,
        targets: Tensor,
        weights: Tensor,
        temperature: float = 1.0,
    ) -> Tensor:
        layers = self._architecture.layers(parameters)
        activations = forward(layers, inputs.mT)
        at_logits = cross_entropy_gradient(activations[-1].div_(temperature), targets)
        return backward(layers, activations, at_logits.mul_(weights / temperature))

    def last_layer(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        *_, hidden, logits = forward(self._architecture.layers(self.start), inputs.T[None])
        return hidden[0].T, logits[0].T

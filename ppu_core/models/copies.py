"""Many copies of one trained network, each free to move: what GradNorm and TracIn work on.

Parameters are (copies, size). Inputs are (copies, rows, features), and logits and targets
(copies, classes, rows).
"""

import copy
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from ppu_core.base.arrays import as_floats, as_points
from ppu_core.base.errors import InputError
from ppu_core.models.devices import find_device
from ppu_core.models.networks import network_inputs
from ppu_core.models.neural_net import NeuralNet
from ppu_core.models.stack import backward, cross_entropy_slope, forward


class Copies(Protocol):
    start: Tensor
    """The trained parameters, (1, size)."""
    classes: np.ndarray
    width: int
    """About how many activations one row has."""

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor: ...

    def logits(self, parameters: Tensor, inputs: Tensor) -> Tensor: ...

    def gradient(
        self,
        parameters: Tensor,
        inputs: Tensor,
        targets: Tensor,
        weights: Tensor,
        temperature: float = 1.0,
    ) -> Tensor:
        """Of Σ weight · cross-entropy(logits / temperature, target) over each copy's rows."""

    def last_layer(self, inputs: Tensor) -> tuple[Tensor, Tensor] | slice:
        """The last layer's inputs and logits, a row per point, or else where its weights lie."""


def copies_of(network: Any, points: ArrayLike, device: str | None = None) -> Copies:
    """On `device`, which for a `NeuralNet` is its own by default."""
    if isinstance(network, torch.nn.Module):
        return _ModuleCopies(network, points, find_device(device))
    if not isinstance(network, NeuralNet):
        raise InputError(
            f"network must be a NeuralNet or a torch module, not {type(network).__name__}."
        )
    try:
        check_is_fitted(network)
    except NotFittedError:
        raise InputError("The network is not trained. Call its fit method first.") from None
    return _StackCopies(network, find_device(device or network.network_.device))


class _StackCopies:
    def __init__(self, network: NeuralNet, device: torch.device) -> None:
        self._scaling, self._architecture = network.network_.scaling, network.network_.architecture
        self.start = torch.tensor(network.network_.parameters, device=device)
        self.classes = network.classes_
        self.width = sum(self._architecture.widths)

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor:
        array = as_points(points, self._architecture.widths[0], name)
        return network_inputs(self._scaling, array).to(self.start.device)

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
        slope = cross_entropy_slope(activations[-1].div_(temperature), targets)
        return backward(layers, activations, slope.mul_(weights / temperature))

    def last_layer(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        *_, hidden, logits = forward(self._architecture.layers(self.start), inputs.T[None])
        return hidden[0].T, logits[0].T


class _ModuleCopies:
    """A user's module in evaluation mode. Its trainable parameters move; all, if none is."""

    def __init__(self, module: torch.nn.Module, points: ArrayLike, device: torch.device) -> None:
        # functional_call swaps weights in place, which another thread could see.
        self._module = copy.deepcopy(module).to(device).eval()
        self._all = dict(self._module.named_parameters())
        if not self._all:
            raise InputError("The module has no parameters, so it has no gradient.")
        self._free = {n: p for n, p in self._all.items() if p.requires_grad} or self._all
        self._module.requires_grad_(False)
        self.start = torch.cat([p.flatten() for p in self._free.values()])[None]
        self._ran: list[tuple[torch.nn.Module, int]] = []
        self.classes = np.arange(self._trace(self.inputs(points)))
        self.width = sum(size for _, size in self._ran)

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor:
        array = as_floats(points, name)
        if array.ndim < 2 or not np.isfinite(array).all():
            raise InputError(f"{name} must hold a row of finite numbers per point.")
        return self.start.new_tensor(np.ascontiguousarray(array))

    def logits(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        return torch.func.vmap(self._logits)(parameters, inputs)

    def gradient(
        self,
        parameters: Tensor,
        inputs: Tensor,
        targets: Tensor,
        weights: Tensor,
        temperature: float = 1.0,
    ) -> Tensor:
        def loss(own: Tensor, rows: Tensor, wanted: Tensor) -> Tensor:
            log_proba = (self._logits(own, rows) / temperature).log_softmax(dim=0)
            return -(weights * wanted * log_proba).sum()

        return torch.func.vmap(torch.func.grad(loss))(parameters, inputs, targets)

    def last_layer(self, inputs: Tensor) -> slice:
        used = [getattr(layer, "weight", None) for layer, _ in self._ran]
        last = next((w for w in reversed(used) if isinstance(w, Tensor) and w.ndim > 1), None)
        start = 0
        for parameter in self._free.values():
            if parameter is last:
                return slice(start, start + parameter.numel())
            start += parameter.numel()
        raise InputError('The module has no trainable last layer of weights. Use layers="all".')

    def _logits(self, flat: Tensor, rows: Tensor) -> Tensor:
        parts = flat.split([p.numel() for p in self._free.values()])
        named = {
            name: part.view(p.shape)
            for (name, p), part in zip(self._free.items(), parts, strict=True)
        }
        return _two_sided(torch.func.functional_call(self._module, named, (rows,))).T

    def _trace(self, inputs: Tensor) -> int:
        """Run one row, noting the layers in the order that they run. Gives the class count."""

        def note(layer: torch.nn.Module, _: Any, output: Any) -> None:
            self._ran.append((layer, output.numel() if isinstance(output, Tensor) else 0))

        hooks = [layer.register_forward_hook(note) for layer in self._module.modules()]
        try:
            logits = self._module(inputs.new_zeros(1, *inputs.shape[1:]))
        except RuntimeError as error:
            raise InputError(f"The module cannot take these points: {error}") from None
        for hook in hooks:
            hook.remove()
        if not isinstance(logits, Tensor) or logits.ndim > 2:
            raise InputError("The module must return logits of shape (points, classes).")
        return _two_sided(logits).shape[1]


def _two_sided(logits: Tensor) -> Tensor:
    """A lone logit is the log odds of the second of two classes."""
    if logits.ndim == 2 and logits.shape[1] > 1:
        return logits
    column = logits.reshape(-1, 1)
    return torch.cat([torch.zeros_like(column), column], dim=1)

"""Many ReLU networks of one shape as a single batched torch model.

A stack's parameters are one (networks, size) tensor, so an optimiser step is a handful of
operations however many networks there are. Activations are (networks, units, rows): with the
rows last, a softmax over two or three classes still vectorises.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ppu_core.base.arrays import Floats

Layers = list[tuple[Tensor, Tensor]]

_RELU_BACKWARD = torch.ops.aten.threshold_backward.grad_input


@dataclass(frozen=True)
class Architecture:
    """Units per layer, from the inputs to the outputs."""

    widths: tuple[int, ...]

    @property
    def size(self) -> int:
        return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(self.widths))

    def initial(self, rng: np.random.Generator) -> Floats:
        """One network's parameters, uniform within Glorot's bounds."""
        shapes = list(pairwise(self.widths))
        bounds = [np.sqrt(6 / (fan_in + fan_out)) for fan_in, fan_out in shapes]
        sizes = [(fan_in + 1) * fan_out for fan_in, fan_out in shapes]
        return (rng.uniform(-1, 1, self.size) * np.repeat(bounds, sizes)).astype(np.float32)

    def layers(self, parameters: Tensor) -> Layers:
        """Views of each layer's weights (networks, out, in) and biases (networks, out, 1)."""
        layers, start = [], 0
        for fan_in, fan_out in pairwise(self.widths):
            middle, stop = start + fan_in * fan_out, start + (fan_in + 1) * fan_out
            weights = parameters[:, start:middle].unflatten(1, (fan_out, fan_in))
            layers.append((weights, parameters[:, middle:stop, None]))
            start = stop
        return layers


def forward(layers: Layers, inputs: Tensor) -> list[Tensor]:
    """The inputs, each hidden layer's activations, and the logits."""
    activations = [inputs]
    for depth, (weights, biases) in enumerate(layers, start=1):
        output = torch.baddbmm(biases, weights, activations[-1])
        activations.append(output.relu_() if depth < len(layers) else output)
    return activations


def backward(layers: Layers, activations: list[Tensor], upstream: Tensor) -> Tensor:
    """Each network's gradient, (networks, size), from its loss's gradient at the logits.

    Written out because autograd's bookkeeping takes longer than the arithmetic of nets so small.
    """
    parts: list[Tensor] = []
    for depth in reversed(range(len(layers))):
        below = activations[depth]
        parts[:0] = [torch.bmm(upstream, below.mT).flatten(1), upstream.sum(dim=2)]
        if depth:
            upstream = torch.bmm(layers[depth][0].mT, upstream)
            _RELU_BACKWARD(upstream, below, 0, grad_input=upstream)
    return torch.cat(parts, dim=1)


def cross_entropy_gradient(logits: Tensor, targets: Tensor) -> Tensor:
    """The gradient, at the logits, of each row's cross-entropy with its target distribution."""
    return logits.softmax(dim=1).sub_(targets)

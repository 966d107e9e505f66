"""GradNorm: the size of a network's gradient at a point."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Number, check_options
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.measures.probabilities import TINY
from ppu_core.models.neural.copies import copies_of

GRADNORM_PARAMETERS = (
    Choice("layers", "Weights", "last", {"last": "Last layer", "all": "All layers"}),
    # With a lower p, the root of a sum over many weights overflows.
    Number("p", "Norm p", 1.0, 1.0, 4.0, step=0.5, minimum=0.05),
    Number.at(
        "temperature",
        "Temperature",
        1.0,
        *(0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0),
        minimum=1e-6,
        help="The logits are divided by this before the softmax.",
    ),
)

_NUMBERS_PER_CHUNK = 2**20
_MAX_UNSCALED_P = 6  # A higher power of a float32 can leave the range of a float64.


def gradnorm(
    network: Any,
    points: ArrayLike,
    layers: str = "last",
    *,
    p: float = 1.0,
    temperature: float = 1.0,
    device: str | None = None,
    progress: Progress = silent,
) -> Floats:
    """Compute GradNorm: the size of the gradient that would make a prediction uniform.

    With z the logits, w the weights and T the temperature (Zhang, 2025, section 5.1)::

        ‖∇_w KL(uniform ‖ softmax(z / T))‖_p

    Here, as in that thesis, a high score is read as uncertain. This reverses the sign of the
    original paper [1]_, where a large gradient marks a point as in distribution.

    Parameters
    ----------
    network : NeuralNet or torch.nn.Module
        A trained network, which is left unchanged. A module must return logits.
    points : array-like of shape (n_points, n_features)
        The points to score. A data frame is matched by name to the network's training columns.
    layers : {"last", "all"}, default="last"
        Whether w is the last layer's weights, without its biases, or all parameters.
    p : float, default=1.0
        The order of the norm, at least 0.05.
    temperature : float, default=1.0
        The positive number that the logits are divided by.
    device : str, optional
        The torch device. By default, a `NeuralNet`'s device, else `PPU_DEVICE`, else the CPU.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1, and the name of the step.

    Returns
    -------
    ndarray of shape (n_points,)
        The norm of each point's gradient.

    Warnings
    --------
    The score grows with the network's confidence and activations, so it finds only points that
    make those large, as far points in a plane do. It is near zero on the decision boundary, however
    far from the data. On images it can point the wrong way: a small CNN scores digits of unseen
    classes *below* familiar ones (see docs/reproduction.md). For a model's bias, use
    `estimate_decomposition`.

    References
    ----------
    .. [1] Rui Huang, Andrew Geng and Yixuan Li. "On the importance of gradients for detecting
       distributional shifts in the wild". Advances in Neural Information Processing Systems 34
       (2021), pp. 677–689.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
    >>> network = ppu.NeuralNet(random_state=0).fit(X, y)
    >>> near, far = ppu.gradnorm(network, [[0, 1], [0, 10]])
    >>> bool(far > near)
    True
    """
    given = {"layers": layers, "p": p, "temperature": temperature}
    options = check_options("gradnorm", GRADNORM_PARAMETERS, given)
    layers, p, temperature = (options[name] for name in given)
    copies = copies_of(network, points, device)
    inputs, n_classes = copies.inputs(points), len(copies.classes)
    scores = np.empty(len(inputs))
    size = _NUMBERS_PER_CHUNK // copies.start.numel()
    for part in chunks(len(inputs), size, progress, "Taking gradients"):
        rows = inputs[part]
        selected = copies.last_layer(rows) if layers == "last" else slice(None)
        if isinstance(selected, slice):
            uniform = copies.start.new_full((len(rows), n_classes, 1), 1 / n_classes)
            parameters = copies.start.expand(len(rows), -1)
            gradient = copies.gradient(
                parameters, rows[:, None], uniform, uniform.new_ones(1), temperature
            )
            scores[part] = _norms(gradient[:, selected], p).cpu().numpy()
        else:
            # The gradient is an outer product, whose norm is the product of two norms.
            hidden, logits = selected
            at_logits = (logits.double() / temperature).softmax(dim=1) - 1 / n_classes
            scores[part] = (_norms(hidden, p) * _norms(at_logits, p) / temperature).cpu().numpy()
    return scores


def _norms(rows: torch.Tensor, p: float) -> torch.Tensor:
    """Each row's p-norm."""
    if p <= _MAX_UNSCALED_P:
        return torch.linalg.vector_norm(rows, p, dim=1, dtype=torch.float64)
    largest = rows.abs().amax(dim=1).double().clamp(min=TINY)
    return largest * torch.linalg.vector_norm(rows / largest[:, None], p, dim=1)

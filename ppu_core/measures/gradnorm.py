"""GradNorm: how hard a point pulls on a network's weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Number, check_options
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.models.neural.copies import copies_of

GRADNORM_PARAMETERS = (
    Choice("layers", "Weights", "last", {"last": "Last layer", "all": "All layers"}),
    Number("p", "Norm p", 1.0, 1.0, 4.0, step=0.5, minimum=0.01),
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
    """The p-norm of the gradient of KL(uniform ‖ softmax(logits / T)), one number per point.

    Thesis, section 5.1; high means uncertain. `network` is a `NeuralNet` or a torch module that
    returns logits, and is left unchanged. `layers` is "last" (its weights) or "all". A data frame
    is matched by name to the columns that the network was trained on.
    """
    given = {"layers": layers, "p": p, "temperature": temperature}
    check_options("gradnorm", GRADNORM_PARAMETERS, given)
    copies = copies_of(network, points, device)
    inputs, n_classes = copies.inputs(points), len(copies.classes)

    def norm(rows: torch.Tensor) -> torch.Tensor:
        return torch.linalg.vector_norm(rows, p, dim=1, dtype=torch.float64)

    scores = np.empty(len(inputs))
    size = _NUMBERS_PER_CHUNK // copies.start.numel()
    for part in chunks(len(inputs), size, progress, "Taking gradients"):
        rows = inputs[part]
        wanted = copies.last_layer(rows) if layers == "last" else slice(None)
        if isinstance(wanted, slice):
            uniform = copies.start.new_full((len(rows), n_classes, 1), 1 / n_classes)
            parameters = copies.start.expand(len(rows), -1)
            gradient = copies.gradient(
                parameters, rows[:, None], uniform, uniform.new_ones(1), temperature
            )
            scores[part] = norm(gradient[:, wanted]).cpu().numpy()
        else:
            # The gradient is an outer product, whose norm is the product of two norms.
            hidden, logits = wanted
            slope = (logits.double() / temperature).softmax(dim=1) - 1 / n_classes
            scores[part] = (norm(hidden) * norm(slope) / temperature).cpu().numpy()
    return scores

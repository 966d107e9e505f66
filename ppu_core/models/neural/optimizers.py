"""In-place optimiser steps on one tensor, which match `torch.optim` at its defaults.

They use its functional interface, since its classes spend a second on imports at first use.
"""

import torch
from torch import Tensor
from torch.optim.adamw import adamw

BETAS = (0.9, 0.999)
_EPSILON = 1e-8


class SGD:
    def __init__(self, parameters: Tensor) -> None:
        self.parameters = parameters

    def step(self, gradient: Tensor, rate: float) -> None:
        self.parameters.sub_(gradient, alpha=rate)


class Adam(SGD):
    """With `decay`, it is AdamW."""

    def __init__(
        self, parameters: Tensor, betas: tuple[float, float] = BETAS, decay: float = 0.0
    ) -> None:
        super().__init__(parameters)
        self._betas, self._decay = betas, decay
        self._mean, self._square = torch.zeros_like(parameters), torch.zeros_like(parameters)
        self._steps = torch.zeros((), device=parameters.device)

    def keep(self, rows: Tensor) -> None:
        """Go on with a copy of only these rows of the parameters."""
        self.parameters = self.parameters[rows]
        self._mean, self._square = self._mean[rows], self._square[rows]

    def step(self, gradient: Tensor, rate: float) -> None:
        adamw(
            [self.parameters],
            [gradient],
            [self._mean],
            [self._square],
            [],
            [self._steps],
            fused=True,
            lr=rate,
            beta1=self._betas[0],
            beta2=self._betas[1],
            eps=_EPSILON,
            weight_decay=self._decay,
            amsgrad=False,
            maximize=False,
        )


OPTIMIZERS = {"adam": Adam, "sgd": SGD}

"""TracIn and GradNorm as their definitions read, one point at a time.

The tests check the library against these, and the benchmarks time it against them.
"""

import copy
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ppu_core.base.arrays import Floats, Ints
from ppu_core.measures.tracin import fine_tuning_batches


def literal_tracin(
    module: torch.nn.Module,
    X: Floats,
    y: Ints,
    points: Floats,
    iterations: int = 3,
    batch_fraction: float = 0.25,
    learning_rate: float = 0.01,
    weight: float = 1.0,
    optimizer: str = "adam",
    gain: str = "loss",
) -> Floats:
    dtype = next(module.parameters()).dtype
    inputs, labels = torch.tensor(X, dtype=dtype), torch.tensor(y)
    batches = fine_tuning_batches(len(X), iterations, batch_fraction)
    make: Any = {"adam": torch.optim.Adam, "sgd": torch.optim.SGD}[optimizer]
    gains = []
    for point in torch.tensor(points, dtype=dtype)[:, None]:
        before = module(point)[0].detach().double().log_softmax(0)
        for label in range(len(before)):
            network = copy.deepcopy(module)
            torch_optimizer = make(network.parameters(), lr=learning_rate)
            for batch in batches:
                rows = torch.cat([point, inputs[batch]])
                targets = torch.cat([torch.tensor([label]), labels[batch]])
                losses = cross_entropy(network(rows), targets, reduction="none")
                torch_optimizer.zero_grad()
                ((weight * losses[0] + losses[1:].sum()) / (weight + len(batch))).backward()
                torch_optimizer.step()
            after = network(point)[0].detach().double().log_softmax(0)
            entropy_drop = after.exp() @ after - before.exp() @ before
            gains.append(float(after[label] - before[label] if gain == "loss" else entropy_drop))
    return np.reshape(gains, (len(points), -1))


def literal_gradnorm(
    module: torch.nn.Module,
    weights: list[Any],
    points: Floats,
    p: float = 1,
    temperature: float = 1,
) -> Floats:
    norms = []
    for point in torch.tensor(points, dtype=weights[0].dtype)[:, None]:
        log_proba = (module(point)[0] / temperature).log_softmax(0)
        divergence = (-np.log(len(log_proba)) - log_proba).mean()
        gradients = torch.autograd.grad(divergence, weights)
        norms.append(float(torch.cat([part.flatten() for part in gradients]).norm(p)))
    return np.array(norms)

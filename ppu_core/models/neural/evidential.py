"""Evidential networks, which report a Dirichlet distribution over the class probabilities.

Its parameters are α = exp(last output) · softmax(other outputs): any positive numbers. With the
total as an output of its own, its faint slope is not drowned by the noise in the mean's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Number
from ppu_core.base.progress import Progress, silent
from ppu_core.models.neural.networks import HIDDEN, Networks, batches_per_epoch, fit_networks
from ppu_core.models.neural.neural_net import NeuralNet
from ppu_core.models.resamples import Resamples

EVIDENTIAL_LOSS = Choice(
    "loss",
    "Second-order loss",
    "outer",
    {"outer": "Outer", "inner": "Inner"},
    help="Outer: the log loss of a probability drawn from the report, on average. "
    "Inner: the log loss of the report's mean.",
)
STRENGTH = Number.at(
    "strength",
    "Regularisation λ",
    0.03,
    *(0.0, 0.003, 0.01, 0.03, 0.1, 1.0),
    help="The weight, per example, of the pull toward the flat Dirichlet.",
)

_LARGEST_LOGIT = 18.0
_STEPS = 480
# The slope shrinks as the evidence grows, and Adam's usual long memory would stall on it.
_TRAINING: dict[str, Any] = {"learning_rate": 0.02, "betas": (0.9, 0.95)}


@dataclass(frozen=True)
class EvidentialNetworks:
    networks: Networks

    def concentration(self, points: Floats) -> Floats:
        """Dirichlet parameters, (networks, points, classes)."""
        return _concentration(self.networks.logits(points)).mT.numpy()


def fit_evidential(
    resamples: Resamples,
    progress: Progress = silent,
    *,
    loss: str,
    strengths: Sequence[float],
    hidden: tuple[int, ...] = HIDDEN.default,
) -> EvidentialNetworks:
    """A network per member, each with its own λ. Any sample gets about as many steps."""
    slope = partial(evidential_gradient, loss, torch.tensor(strengths, dtype=torch.float64))
    epochs = max(1, round(_STEPS / batches_per_epoch(resamples.n_rows)))
    return EvidentialNetworks(
        fit_networks(
            resamples,
            progress,
            hidden=hidden,
            epochs=epochs,
            loss_gradient=slope,
            n_outputs=resamples.n_classes + 1,
            **_TRAINING,
        )
    )


def evidential_gradient(loss: str, strengths: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
    """The slope of the loss + λ · KL(Dir(α) ‖ Dir(1)) at the logits.

    The outer loss is ψ(Σα) − ψ(α_y), and the inner log Σα − log α_y.
    """
    alpha = _concentration(logits)
    total, n_classes = alpha.sum(dim=1, keepdim=True), alpha.shape[1]
    bend, total_bend = alpha.polygamma(1), total.polygamma(1)
    misfit = total_bend - labels * bend if loss == "outer" else 1 / total - labels / alpha
    pull = (alpha - 1) * bend - (total - n_classes) * total_bend
    by_log_alpha = alpha * (misfit + strengths.to(pull.device)[:, None, None] * pull)
    by_log_total = by_log_alpha.sum(dim=1, keepdim=True)
    by_mean = by_log_alpha - alpha / total * by_log_total
    # Past the clamp, only a step back toward it changes anything.
    stuck = (logits[:, -1:].abs() > _LARGEST_LOGIT) & (by_log_total * logits[:, -1:] < 0)
    return torch.cat([by_mean, by_log_total.masked_fill(stuck, 0)], dim=1).to(logits.dtype)


def _concentration(logits: Tensor) -> Tensor:
    log_mean = logits[:, :-1].log_softmax(dim=1, dtype=torch.float64).clamp(min=-3 * _LARGEST_LOGIT)
    return (log_mean + logits[:, -1:].clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)).exp()


def dirichlet_spread(alpha: Floats) -> Floats:
    """√(Σ_c Var p_c / 2): for two classes, the standard deviation of either probability."""
    total = alpha.sum(axis=-1, keepdims=True)
    return np.sqrt(np.sum(alpha * (total - alpha) / (total**2 * (total + 1)), axis=-1) / 2)


class EvidentialNet(NeuralNet):
    """One evidential network as a scikit-learn classifier, which predicts its Dirichlet's mean.

    `loss` is "outer" or "inner", and `strength` is λ. `to_module`, `gradnorm` and `tracin` take
    the class logits, and leave out the output for the total evidence.
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = HIDDEN.default,
        *,
        loss: str = EVIDENTIAL_LOSS.default,
        strength: float = STRENGTH.default,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.loss = loss
        self.strength = strength
        self.random_state = random_state

    def concentration(self, X: ArrayLike) -> Floats:
        """Dirichlet parameters, (points, classes)."""
        points = self._points(X)
        return EvidentialNetworks(self.network_).concentration(points)[0]

    def predict_proba(self, X: ArrayLike) -> Floats:
        alpha = self.concentration(X)
        return alpha / alpha.sum(axis=1, keepdims=True)

    def _train(self, whole: Resamples, progress: Progress) -> Networks:
        loss, strength = EVIDENTIAL_LOSS.check(self.loss), STRENGTH.check(self.strength)
        hidden = HIDDEN.check(self.hidden)
        return fit_evidential(
            whole, progress, loss=loss, strengths=[strength], hidden=hidden
        ).networks

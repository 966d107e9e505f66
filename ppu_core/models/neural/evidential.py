"""Evidential networks, which report a Dirichlet distribution over the class probabilities.

Its parameters are α = exp(last output) · softmax(other outputs): any positive numbers. The total
has a separate output, so that its small gradient is not drowned by the noise in the mean's.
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

_MAX_LOG_TOTAL = 18.0  # Keeps the total evidence finite as the outer loss collapses.
_MIN_LOG_MEAN = -54.0  # Keeps the trigamma function of every α finite.
_STEPS = 480
# The gradient shrinks as the evidence grows, and Adam's usual long memory would stall on it.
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
    """A network per member, with one λ each. The number of steps hardly depends on the rows."""
    loss_gradient = partial(evidential_gradient, loss, torch.tensor(strengths, dtype=torch.float64))
    epochs = max(1, round(_STEPS / batches_per_epoch(resamples.n_rows)))
    return EvidentialNetworks(
        fit_networks(
            resamples,
            progress,
            hidden=hidden,
            epochs=epochs,
            loss_gradient=loss_gradient,
            n_outputs=resamples.n_classes + 1,
            **_TRAINING,
        )
    )


def evidential_gradient(loss: str, strengths: Tensor, logits: Tensor, labels: Tensor) -> Tensor:
    """The gradient of the loss + λ · KL(Dir(α) ‖ Dir(1)) at the logits.

    The outer loss is ψ(Σα) − ψ(α_y), and the inner log Σα − log α_y.
    """
    alpha = _concentration(logits)
    total, n_classes = alpha.sum(dim=1, keepdim=True), alpha.shape[1]
    trigamma, total_trigamma = alpha.polygamma(1), total.polygamma(1)
    of_loss = total_trigamma - labels * trigamma if loss == "outer" else 1 / total - labels / alpha
    of_kl = (alpha - 1) * trigamma - (total - n_classes) * total_trigamma
    by_log_alpha = alpha * (of_loss + strengths.to(of_kl.device)[:, None, None] * of_kl)
    by_log_total = by_log_alpha.sum(dim=1, keepdim=True)
    by_mean = by_log_alpha - alpha / total * by_log_total
    # Past the clamp, only a step back toward it changes anything.
    clamped = (logits[:, -1:].abs() > _MAX_LOG_TOTAL) & (by_log_total * logits[:, -1:] < 0)
    return torch.cat([by_mean, by_log_total.masked_fill(clamped, 0)], dim=1).to(logits.dtype)


def _concentration(logits: Tensor) -> Tensor:
    log_mean = logits[:, :-1].log_softmax(dim=1, dtype=torch.float64).clamp(min=_MIN_LOG_MEAN)
    return (log_mean + logits[:, -1:].clamp(-_MAX_LOG_TOTAL, _MAX_LOG_TOTAL)).exp()


def dirichlet_spread(alpha: Floats) -> Floats:
    """√(Σ_c Var p_c / 2): for two classes, the standard deviation of either probability."""
    total = alpha.sum(axis=-1, keepdims=True)
    return np.sqrt(np.sum(alpha * (total - alpha) / (total**2 * (total + 1)), axis=-1) / 2)


class EvidentialNet(NeuralNet):
    """A network that predicts a Dirichlet distribution Q over the class probabilities.

    It is a scikit-learn classifier that predicts the mean of Q. With L the log loss, each
    training row adds one of these losses (Bengs et al., 2023; Jürgens et al., 2024)::

        outer:  E_{p ~ Q} L(p, y) + λ KL(Q ‖ Dir(1))
        inner:  L(E_{p ~ Q} p, y) + λ KL(Q ‖ Dir(1))

    The spread of Q follows λ, and does not shrink with more rows as a posterior's would.
    `to_module`, `gradnorm` and `tracin` use the class logits, without the total evidence.

    Parameters
    ----------
    hidden : sequence of int, default=(32, 32)
        The number of units in each hidden layer.
    loss : {"outer", "inner"}, default="outer"
        The second-order loss.
    strength : float, default=0.03
        The regularisation strength λ, at least 0.
    random_state : int, numpy.random.RandomState or None, default=None
        Draws the initial weights and the order of the rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels, in the order of the columns of `predict_proba`.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names seen in `fit`, if `X` was a data frame with names.
    network_ : Networks
        The trained weights and the inputs' scaling.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
    >>> ppu.EvidentialNet(random_state=0).fit(X, y).score(X, y) > 0.85
    True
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
        """Predict the parameters α of the Dirichlet distribution.

        Parameters
        ----------
        X : array-like of shape (n_points, n_features)
            The points, with the columns in the same order as in `fit`.

        Returns
        -------
        ndarray of shape (n_points, n_classes)
            Positive numbers. The larger a row's sum, the narrower its distribution.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> coin = ppu.EvidentialNet(strength=0.25, random_state=0).fit([[0]] * 4, [0, 1, 1, 1])
        >>> coin.concentration([[0]]).round()  # 1 + label frequencies / strength
        array([[2., 4.]])
        """
        points = self._points(X)
        return EvidentialNetworks(self.network_).concentration(points)[0]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict class probabilities: the mean of the Dirichlet distribution, α / Σα.

        Parameters
        ----------
        X : array-like of shape (n_points, n_features)
            The points, with the columns in the same order as in `fit`.

        Returns
        -------
        ndarray of shape (n_points, n_classes)
            The probabilities, in the order of `classes_`.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> coin = ppu.EvidentialNet(strength=0.25, random_state=0).fit([[0]] * 4, [0, 1, 1, 1])
        >>> coin.predict_proba([[0]]).round(2)
        array([[0.33, 0.67]])
        """
        alpha = self.concentration(X)
        return alpha / alpha.sum(axis=1, keepdims=True)

    def _train(self, whole: Resamples, progress: Progress) -> Networks:
        loss, strength = EVIDENTIAL_LOSS.check(self.loss), STRENGTH.check(self.strength)
        hidden = HIDDEN.check(self.hidden)
        return fit_evidential(
            whole, progress, loss=loss, strengths=[strength], hidden=hidden
        ).networks

"""One network as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, silent
from ppu_core.models.neural.networks import (
    EPOCHS,
    HIDDEN,
    LEARNING_RATE,
    NETWORK_PARAMETERS,
    WEIGHT_DECAY,
    Networks,
    fit_networks,
)
from ppu_core.models.resamples import Resamples, member_seeds, resample
from ppu_core.models.validation import encode_labels, validated


class NeuralNet(ClassifierMixin, BaseEstimator):
    """A ReLU network trained with Adam, on inputs that it standardises itself."""

    def __init__(
        self,
        hidden: tuple[int, ...] = HIDDEN.default,
        *,
        epochs: int = EPOCHS.default,
        learning_rate: float = LEARNING_RATE.default,
        weight_decay: float | str = WEIGHT_DECAY.default,
        device: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        classes: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train on all rows. `classes` adds an output for labels that `y` happens to lack."""
        X, y = validated(self, X, y, dtype=np.float64)
        self.classes_, codes = encode_labels(y, classes)
        whole = resample(X, codes, self.classes_, member_seeds(self.random_state, 1))
        self.network_ = self._train(whole, progress)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(points, classes)."""
        points = self._points(X)
        return np.ascontiguousarray(self.network_.proba(points)[0])

    def predict(self, X: ArrayLike) -> np.ndarray:
        leading = self.predict_proba(X).argmax(axis=1)
        return self.classes_[leading]

    def to_module(self) -> torch.nn.Sequential:
        """A copy as an ordinary torch module, from raw features to one logit per class.

        It keeps `feature_names_in_`, by which `gradnorm` and `tracin` match a data frame.
        """
        check_is_fitted(self)
        network = self.network_.first_outputs(len(self.classes_))
        modules: list[torch.nn.Module] = [_Standardise(network.scaling.mean, network.scaling.scale)]
        for weights, biases in network.architecture.layers(torch.tensor(network.parameters)):
            linear = torch.nn.Linear(weights.shape[2], weights.shape[1], device="meta")
            linear.weight = torch.nn.Parameter(weights[0].clone())
            linear.bias = torch.nn.Parameter(biases[0, :, 0].clone())
            modules += [linear, torch.nn.ReLU()]
        module = torch.nn.Sequential(*modules[:-1])
        if hasattr(self, "feature_names_in_"):
            module.feature_names_in_ = self.feature_names_in_.tolist()
        return module

    def _train(self, whole: Resamples, progress: Progress) -> Networks:
        options = {p.name: p.check(getattr(self, p.name)) for p in NETWORK_PARAMETERS}
        return fit_networks(whole, progress, device=self.device, **options)

    def _points(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validated(self, X, dtype=np.float64, reset=False)


class _Standardise(torch.nn.Module):
    mean: torch.Tensor
    scale: torch.Tensor

    def __init__(self, mean: Floats, scale: Floats) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean))
        self.register_buffer("scale", torch.tensor(scale))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return ((inputs - self.mean) / self.scale).to(inputs.dtype)

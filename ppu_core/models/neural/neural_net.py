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
    TRAINING,
    WEIGHT_DECAY,
    Networks,
    fit_networks,
)
from ppu_core.models.resamples import Resamples, member_seeds, resample
from ppu_core.models.validation import encode_labels, validated


class NeuralNet(ClassifierMixin, BaseEstimator):
    """A small ReLU network, trained with Adam on the log loss, as a scikit-learn classifier.

    It standardises its inputs itself. `gradnorm` and `tracin` take it as their network.

    Parameters
    ----------
    hidden : sequence of int, default=(32, 32)
        The number of units in each hidden layer.
    training : {"default", "thesis"}, default="default"
        "default" takes mini-batches of all the rows, as the next three options say. "thesis"
        ignores those three. It takes full-batch steps of 0.01 on 70% of the rows, checks the
        accuracy on the others every 3 steps, stops after 30 checks with no gain, and keeps the
        best weights. The thesis's network also has `hidden=(30, 100, 50)`.
    epochs : int, default=15
        The number of passes over the training rows. Each takes at least eight steps, so a small
        sample is passed over more often.
    learning_rate : float, default=0.02
        Adam's step size, which falls to zero over the second half of training.
    weight_decay : float or "auto", default="auto"
        The decoupled weight decay, as in AdamW. "auto" is 10 · n_features / n_rows, at most 1.
    device : str, optional
        The torch device. By default, the environment variable `PPU_DEVICE`, else the CPU.
    random_state : int, numpy.random.RandomState or None, default=None
        Draws the initial weights, and the order of the rows or the validation rows.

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
    >>> network = ppu.NeuralNet(random_state=0).fit(X, y)
    >>> network.score(X, y) > 0.85
    True
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = HIDDEN.default,
        *,
        training: str = TRAINING.default,
        epochs: int = EPOCHS.default,
        learning_rate: float = LEARNING_RATE.default,
        weight_decay: float | str = WEIGHT_DECAY.default,
        device: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.training = training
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
        """Train the network.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The training rows.
        y : array-like of shape (n_rows,)
            Their labels.
        classes : array-like, optional
            Labels that get an output even if `y` lacks them.
        progress : callable, optional
            Called with the share of the work that is done, from 0 to 1, and the name of the step.

        Returns
        -------
        self
            The fitted classifier.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.NeuralNet().fit([[0], [1]], ["a", "b"], classes=["c"]).classes_.tolist()
        ['a', 'b', 'c']
        """
        X, y = validated(self, X, y, dtype=np.float64)
        self.classes_, codes = encode_labels(y, classes)
        whole = resample(X, codes, self.classes_, member_seeds(self.random_state, 1))
        self.network_ = self._train(whole, progress)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict class probabilities.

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
        >>> network = ppu.NeuralNet(random_state=0).fit([[0], [1]], ["a", "b"])
        >>> network.predict_proba([[0], [1]]).round()
        array([[1., 0.],
               [0., 1.]])
        """
        points = self._points(X)
        return np.ascontiguousarray(self.network_.proba(points)[0])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the most likely class.

        Parameters
        ----------
        X : array-like of shape (n_points, n_features)
            The points, with the columns in the same order as in `fit`.

        Returns
        -------
        ndarray of shape (n_points,)
            A label from `classes_` for each point.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> network = ppu.NeuralNet(random_state=0).fit([[0], [1]], ["a", "b"])
        >>> network.predict([[0.9]]).tolist()
        ['b']
        """
        leading = self.predict_proba(X).argmax(axis=1)
        return self.classes_[leading]

    def to_module(self) -> torch.nn.Sequential:
        """Export a copy of the trained network to torch.

        Returns
        -------
        torch.nn.Sequential
            A module on the CPU, from unscaled features to one logit per class. It keeps
            `feature_names_in_`, by which `gradnorm` and `tracin` match a data frame's columns.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> import torch
        >>> module = ppu.NeuralNet().fit([[0], [1]], ["a", "b"]).to_module()
        >>> module(torch.zeros(5, 1)).shape
        torch.Size([5, 2])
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

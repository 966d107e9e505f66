"""`auto`, the classifier for tables: boosted trees, a forest, a linear model and the network.

Each member trains on its own rows in its own encoding, and gives one opinion per part.
`pooling` weighs the opinions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ppu_core.base.arrays import UNSCALED, Bools, Floats, Ints
from ppu_core.base.declarations import AUTO, Choice
from ppu_core.base.progress import Progress, portion
from ppu_core.models.classical.linear import softmax_regression
from ppu_core.models.classical.trees import grow_tree, proba_from_margins, train_booster
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.ensemble import Ensemble
from ppu_core.models.neural.networks import Networks, batches_per_epoch, fit_networks
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples

TABLE_CLASSIFIER = Choice(
    "classifier",
    "Classifier",
    AUTO,
    {AUTO: "Auto: a blend of unlike models"} | {n: c.label for n, c in CLASSIFIERS.items()},
)
# The short booster and the long one are the same trees; the weights choose where to stop.
BLEND_PARTS = ("short boosting", "boosting", "forest", "linear model", "network")

_ROUNDS = (20, 60)
_BOOSTING = {
    "max_depth": 6,
    "eta": 0.15,
    "subsample": 0.8,
    "colsample_bynode": 0.5,
    "min_child_weight": 0.5,
    "max_cat_to_onehot": 8,
}
_MIN_BINS, _MAX_BINS, _MAX_BINS_IN_ALL = 16, 128, 2**14
_MIN_TREES, _MAX_TREES, _ROWS_IN_A_FOREST = 12, 36, 100_000

# Rows per member, beyond which a part gains little and costs much.
_MAX_BOOSTED_ROWS, _MAX_BOOSTED_NUMBERS = 100_000, 1_000_000
_MAX_DENSE_ROWS, _MAX_NAMED_ROWS = 20_000, 10_000
_MAX_NETWORK_NUMBERS = 40_000_000
_MAX_TREE_NUMBERS = 70_000


class Encoded(Protocol):
    """Some rows as one member sees them. With `most`, only the first so many."""

    @property
    def categorical(self) -> Bools: ...

    def dense(self, most: int | None = None) -> Floats: ...

    def trees(self, most: int | None = None) -> Floats: ...


@dataclass(frozen=True)
class Training:
    """A member's rows, in random order."""

    X: Encoded
    y: Ints
    seed: int


class Member(Protocol):
    def opinions(self, X: Encoded) -> Floats:
        """(parts, classes, rows)."""


def fit_table_members(
    classifier: str, trainings: Sequence[Training], n_classes: int, progress: Progress
) -> Sequence[Member]:
    if classifier == NETWORK:
        return _fit_networks(trainings, n_classes, progress)
    if classifier != AUTO:
        return map_members(lambda own: _Named(classifier, own, n_classes), trainings, progress)
    networks = _fit_networks(trainings, n_classes, portion(progress, 0, 0.3))
    return map_members(
        lambda member: _Blend(trainings[member], networks[member], n_classes),
        range(len(trainings)),
        portion(progress, 0.3, 1),
    )


class _Named:
    def __init__(self, name: str, own: Training, n_classes: int) -> None:
        self._model = Ensemble(name, 1, sampling="seed", random_state=own.seed).fit(
            own.X.dense(_MAX_NAMED_ROWS), own.y[:_MAX_NAMED_ROWS], classes=range(n_classes)
        )

    def opinions(self, X: Encoded) -> Floats:
        return self._model.member_proba(X.dense()).transpose(0, 2, 1)


@dataclass(frozen=True)
class _Network:
    network: Networks

    def opinions(self, X: Encoded) -> Floats:
        return self.of_dense(X.dense())[None]

    def of_dense(self, dense: Floats) -> Floats:
        inputs = _network_view(dense, self.network.architecture.widths[0])
        return self.network.logits(inputs)[0].softmax(dim=0).numpy()


def _network_view(dense: Floats, width: int) -> Floats:
    """Long tails are drawn in, and all members' encodings padded to one width."""
    return np.pad(np.arcsinh(dense), [(0, 0), (0, width - dense.shape[1])])


def _fit_networks(
    trainings: Sequence[Training], n_classes: int, progress: Progress
) -> list[_Network]:
    count, width = len(trainings), max(own.X.dense(1).shape[1] for own in trainings)
    longest = max(len(own.y) for own in trainings)
    n_rows = min(longest, _MAX_DENSE_ROWS, _MAX_NETWORK_NUMBERS // (count * width))
    X, y = np.empty((count, n_rows, width), np.float32), np.empty((count, n_rows), np.intp)
    for member, own in enumerate(trainings):
        rows = np.arange(n_rows) % len(own.y)
        X[member], y[member] = _network_view(own.X.dense(n_rows), width)[rows], own.y[rows]
    seeds, own_rows = np.array([own.seed for own in trainings]), np.arange(y.size).reshape(y.shape)
    # Telling many classes apart takes a larger network, and longer.
    hidden, epochs, most_steps = ((128, 64), 30, 1200) if n_classes > 8 else ((64, 32), 12, 250)
    networks = fit_networks(
        Resamples(X.reshape(-1, width), y.ravel(), np.arange(n_classes), own_rows, seeds),
        progress,
        hidden=hidden,
        epochs=min(epochs, math.ceil(most_steps / batches_per_epoch(n_rows))),
        learning_rate=0.01,
        scaling=UNSCALED,
    )
    return [
        _Network(Networks(networks.architecture, own[None], networks.scaling))
        for own in networks.parameters
    ]


class _Blend:
    def __init__(self, own: Training, network: _Network, n_classes: int) -> None:
        self._network, self._n_classes = network, n_classes
        most = min(_MAX_BOOSTED_ROWS, _MAX_BOOSTED_NUMBERS // n_classes)
        # Each node scans every bin of every column, which in a wide table outweighs the rows.
        bins = int(np.clip(_MAX_BINS_IN_ALL / len(own.X.categorical), _MIN_BINS, _MAX_BINS))
        options = _BOOSTING | {"seed": own.seed, "max_bin": bins}
        self._booster = train_booster(
            own.X.trees(most), own.y[:most], n_classes, _ROUNDS[-1], options, own.X.categorical
        )
        X, y = own.X.dense(_MAX_DENSE_ROWS), own.y[:_MAX_DENSE_ROWS]
        self._linear = softmax_regression(X, y, n_classes, 0.5, tolerance=1e-3).astype(np.float32)

        # A node holds a share per class, so memory limits the leaves.
        leaves = _MAX_TREE_NUMBERS // (n_classes + 8)
        shared: dict[str, Any] = {"max_leaf_nodes": leaves if len(y) > leaves else None}
        shared["random_state"] = np.random.RandomState(own.seed)
        tried = int(np.clip(0.4 * X.shape[1], 1, 24))
        count = int(np.clip(_ROWS_IN_A_FOREST / len(y), _MIN_TREES, _MAX_TREES))
        models = [
            ExtraTreeClassifier(max_features=tried, **shared)
            if place % 3
            else DecisionTreeClassifier(max_features="sqrt", **shared)
            for place in range(count)
        ]
        by_column = np.asfortranarray(X)
        self._forest = [grow_tree(model, by_column, y, n_classes) for model in models]

    def opinions(self, X: Encoded) -> Floats:
        dense, trees = X.dense(), X.trees()
        margins, boosted = None, []
        for stage in zip((0, *_ROUNDS), _ROUNDS, strict=False):
            margins = self._booster.inplace_predict(
                trees, iteration_range=stage, predict_type="margin", base_margin=margins
            )
            boosted.append(proba_from_margins(margins))
        forest = sum(tree.proba(dense) for tree in self._forest) / np.float32(len(self._forest))
        linear = softmax(self._linear[:, 1:] @ dense.T + self._linear[:, :1], axis=0)
        return np.array([*boosted, np.transpose(forest), linear, self._network.of_dense(dense)])

"""The base models of `auto`: boosted trees, a forest, a linear model and a network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ppu_core.base.arrays import UNSCALED, Floats, Ints
from ppu_core.base.progress import Progress, portion
from ppu_core.models.classical.linear import softmax_regression
from ppu_core.models.classical.trees import Tree, grow_tree, proba_from_margins, train_booster
from ppu_core.models.neural.networks import Networks, batches_per_epoch, fit_networks
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples
from ppu_core.models.stacked.encoded import EncodedRows, TrainingSet

# The short booster and the long one are the same trees; the weights choose where to stop.
BASE_MODELS = ("short boosting", "boosting", "forest", "linear model", "network")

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
_MAX_TREE_NUMBERS, _NUMBERS_PER_NODE = 70_000, 8
_SPLIT_FEATURE_SHARE, _MAX_SPLIT_FEATURES = 0.4, 24
_BEST_SPLIT_EVERY = 3  # The other trees split at random, which is quicker and smoother.

_RIDGE, _TOLERANCE = 0.5, 1e-3
_LEARNING_RATE = 0.01
_MANY_CLASSES = 8  # Telling more apart takes a larger network, and longer.

# Rows per member, beyond which a base model gains little and costs much.
_MAX_BOOSTED_ROWS, _MAX_BOOSTED_NUMBERS = 100_000, 1_000_000
_MAX_DENSE_ROWS = 20_000
_MAX_NETWORK_NUMBERS = 40_000_000


@dataclass(frozen=True)
class TableNetwork:
    """One member's network, which is its only base model when the network is the classifier."""

    network: Networks

    def proba(self, X: EncodedRows) -> Floats:
        return self.by_class(X.dense()).T[None]

    def by_class(self, dense: Floats) -> Floats:
        """(classes, rows)."""
        inputs = _network_inputs(dense, self.network.architecture.widths[0])
        return self.network.logits(inputs)[0].softmax(dim=0).numpy()


@dataclass(frozen=True)
class BaseModels:
    """One member's base models, which predict in the order of `BASE_MODELS`."""

    booster: Any
    forest: list[Tree]
    linear: Floats
    network: TableNetwork

    def proba(self, X: EncodedRows) -> Floats:
        dense, trees = X.dense(), X.trees()
        margins, boosted = None, []
        for stage in pairwise((0, *_ROUNDS)):
            margins = self.booster.inplace_predict(
                trees, iteration_range=stage, predict_type="margin", base_margin=margins
            )
            boosted.append(proba_from_margins(margins))
        forest = sum(tree.proba(dense) for tree in self.forest) / np.float32(len(self.forest))
        linear = softmax(self.linear[:, 1:] @ dense.T + self.linear[:, :1], axis=0)
        return np.array([*boosted, np.transpose(forest), linear, self.network.by_class(dense)]).mT


def fit_base_models(
    sets: Sequence[TrainingSet], n_classes: int, progress: Progress
) -> list[BaseModels]:
    """The networks train together in one batch, and the other models member by member."""
    networks = fit_table_networks(sets, n_classes, portion(progress, 0, 0.3))

    def fit(member: int) -> BaseModels:
        training = sets[member]
        X, y = training.X.dense(_MAX_DENSE_ROWS), training.y[:_MAX_DENSE_ROWS]
        return BaseModels(
            _fit_booster(training, n_classes),
            _fit_forest(X, y, n_classes, training.seed),
            softmax_regression(X, y, n_classes, _RIDGE, tolerance=_TOLERANCE).astype(np.float32),
            networks[member],
        )

    return map_members(fit, range(len(sets)), portion(progress, 0.3, 1))


def fit_table_networks(
    sets: Sequence[TrainingSet], n_classes: int, progress: Progress
) -> list[TableNetwork]:
    """A network per training set, with a size and a schedule that suit tables."""
    resamples = _end_to_end(sets, n_classes)
    is_large = n_classes > _MANY_CLASSES
    hidden, epochs, max_steps = ((128, 64), 30, 1200) if is_large else ((64, 32), 12, 250)
    networks = fit_networks(
        resamples,
        progress,
        hidden=hidden,
        epochs=min(epochs, math.ceil(max_steps / batches_per_epoch(resamples.n_rows))),
        learning_rate=_LEARNING_RATE,
        scaling=UNSCALED,
    )
    return [TableNetwork(replace(networks, parameters=row[None])) for row in networks.parameters]


def _end_to_end(sets: Sequence[TrainingSet], n_classes: int) -> Resamples:
    """The sets at one length and width, which a batch of networks needs. Short ones repeat."""
    count, width = len(sets), max(training.X.dense(1).shape[1] for training in sets)
    longest = max(len(training.y) for training in sets)
    n_rows = min(longest, _MAX_DENSE_ROWS, _MAX_NETWORK_NUMBERS // (count * width))
    X, y = np.empty((count, n_rows, width), np.float32), np.empty((count, n_rows), np.intp)
    for member, training in enumerate(sets):
        rows = np.arange(n_rows) % len(training.y)
        X[member] = _network_inputs(training.X.dense(n_rows), width)[rows]
        y[member] = training.y[rows]
    seeds, places = np.array([t.seed for t in sets]), np.arange(y.size).reshape(y.shape)
    return Resamples(X.reshape(-1, width), y.ravel(), np.arange(n_classes), places, seeds)


def _network_inputs(dense: Floats, width: int) -> Floats:
    """Long tails are drawn in, and all members' encodings padded to one width."""
    return np.pad(np.arcsinh(dense), [(0, 0), (0, width - dense.shape[1])])


def _fit_booster(training: TrainingSet, n_classes: int) -> Any:
    n_rows = min(_MAX_BOOSTED_ROWS, _MAX_BOOSTED_NUMBERS // n_classes)
    X, y, categorical = training.X.trees(n_rows), training.y[:n_rows], training.X.categorical
    # Each node scans every bin of every column, which in a wide table outweighs the rows.
    bins = int(np.clip(_MAX_BINS_IN_ALL / len(categorical), _MIN_BINS, _MAX_BINS))
    options = _BOOSTING | {"seed": training.seed, "max_bin": bins}
    return train_booster(X, y, n_classes, _ROUNDS[-1], options, categorical)


def _fit_forest(X: Floats, y: Ints, n_classes: int, seed: int) -> list[Tree]:
    # A node also holds a share per class, so memory limits the leaves.
    leaves = _MAX_TREE_NUMBERS // (n_classes + _NUMBERS_PER_NODE)
    shared: dict[str, Any] = {"max_leaf_nodes": leaves if len(y) > leaves else None}
    shared["random_state"] = np.random.RandomState(seed)
    tried = int(np.clip(_SPLIT_FEATURE_SHARE * X.shape[1], 1, _MAX_SPLIT_FEATURES))
    count = int(np.clip(_ROWS_IN_A_FOREST / len(y), _MIN_TREES, _MAX_TREES))
    models = [
        ExtraTreeClassifier(max_features=tried, **shared)
        if place % _BEST_SPLIT_EVERY
        else DecisionTreeClassifier(max_features="sqrt", **shared)
        for place in range(count)
    ]
    by_column = np.asfortranarray(X)
    return [grow_tree(model, by_column, y, n_classes) for model in models]

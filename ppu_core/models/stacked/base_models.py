"""The base models of `auto`: boosted trees, a forest, a linear model, a network and a kernel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from ppu_core.base.arrays import UNSCALED, Bools, Floats, Ints
from ppu_core.base.progress import Progress, portion
from ppu_core.models.classical.linear import softmax_regression
from ppu_core.models.classical.trees import (
    Tree,
    grow_tree,
    load_xgboost,
    proba_from_margins,
    train_booster,
)
from ppu_core.models.neural.networks import Networks, batches_per_epoch, fit_networks
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples
from ppu_core.models.stacked.encoded import EncodedRows, TrainingSet
from ppu_core.models.stacked.kernel_ridge import KernelRidge

# The short booster and the long one are the same trees; the weights choose where to stop.
BASE_MODELS = ("short boosting", "boosting", "forest", "linear model", "network", "kernel")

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

# A few features need few centres. So does a long table, which the other base models fit well.
_CENTRES_PER_FEATURE, _FEW_CENTRES, _MAX_CENTRES = 48, 128, 512
_LONG_TABLE_ROWS = 18_000

# Rows per member, beyond which a base model gains little and costs much.
_MAX_BOOSTED_ROWS, _MAX_BOOSTED_NUMBERS = 100_000, 1_000_000
_MAX_DENSE_ROWS = 20_000
_MAX_NETWORK_NUMBERS = 40_000_000


@dataclass(frozen=True)
class TableNetwork:
    """One member's network, which is its only base model when the network is the classifier."""

    network: Networks

    def proba(self, X: EncodedRows) -> Floats:
        return self.by_class(_drawn_in(X.dense())).T[None]

    def by_class(self, inputs: Floats) -> Floats:
        """(classes, rows)."""
        padded = _padded(inputs, self.network.architecture.widths[0])
        return self.network.logits(padded)[0].softmax(dim=0).numpy()


@dataclass(frozen=True)
class BaseModels:
    """One member's base models, which predict in the order of `BASE_MODELS`."""

    booster: Any
    forest: list[Tree]
    linear: Floats
    network: TableNetwork
    kernel: KernelRidge

    def proba(self, X: EncodedRows, used: Bools | None = None) -> Floats:
        """A base model that is not `used` is not run, and gives every class the same chance."""
        used = np.ones(len(BASE_MODELS), bool) if used is None else used
        n_classes, n_stages = len(self.linear), len(_ROUNDS)
        proba = np.full((len(BASE_MODELS), n_classes, len(X.rows)), 1 / n_classes, np.float32)
        if used[:n_stages].any():
            trees, margins = X.trees(), None
            for at, stage in enumerate(pairwise((0, *_ROUNDS))):
                if used[at:n_stages].any():
                    margins = self.booster.inplace_predict(
                        trees, iteration_range=stage, predict_type="margin", base_margin=margins
                    )
                    proba[at] = proba_from_margins(margins)
        dense = X.dense()
        inputs = _drawn_in(dense)
        others = [
            (self._forest_by_class, dense),
            (self._linear_by_class, inputs),
            (self.network.by_class, inputs),
            (self.kernel.by_class, inputs),
        ]
        for at, (by_class, seen) in enumerate(others, n_stages):
            if used[at]:
                proba[at] = by_class(seen)
        return proba.mT

    def _forest_by_class(self, dense: Floats) -> Floats:
        return np.transpose(sum(tree.proba(dense) for tree in self.forest)) / len(self.forest)

    def _linear_by_class(self, inputs: Floats) -> Floats:
        return softmax(self.linear[:, 1:] @ inputs.T + self.linear[:, :1], axis=0)


def fit_base_models(
    sets: Sequence[TrainingSet], n_classes: int, progress: Progress
) -> list[BaseModels]:
    """The networks train together in one batch, and the other models member by member."""
    load_xgboost()  # If it is missing, say so before the networks train.
    networks = fit_table_networks(sets, n_classes, portion(progress, 0, 0.3))

    def fit(member: int) -> BaseModels:
        training = sets[member]
        X, y = training.X.dense(_MAX_DENSE_ROWS), training.y[:_MAX_DENSE_ROWS]
        inputs = _drawn_in(X)
        linear = softmax_regression(inputs, y, n_classes, _RIDGE, tolerance=_TOLERANCE)
        centres = min(_CENTRES_PER_FEATURE * X.shape[1], _MAX_CENTRES)
        centres = min(centres, _FEW_CENTRES) if len(y) > _LONG_TABLE_ROWS else centres
        return BaseModels(
            _fit_booster(training, n_classes),
            _fit_forest(X, y, n_classes, training.seed),
            linear.astype(np.float32),
            networks[member],
            KernelRidge.fit(inputs, y, n_classes, centres),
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
        X[member] = _padded(_drawn_in(training.X.dense(n_rows)), width)[rows]
        y[member] = training.y[rows]
    seeds, places = np.array([t.seed for t in sets]), np.arange(y.size).reshape(y.shape)
    return Resamples(X.reshape(-1, width), y.ravel(), np.arange(n_classes), places, seeds)


def _drawn_in(dense: Floats) -> Floats:
    """Long tails would dominate the models that add their inputs up."""
    return np.arcsinh(dense)


def _padded(inputs: Floats, width: int) -> Floats:
    """All members' encodings must have one width."""
    return np.pad(inputs, [(0, 0), (0, width - inputs.shape[1])])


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

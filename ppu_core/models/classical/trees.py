"""Decision trees, random forests and XGBoost, without their wrappers' checks on every call."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn import config_context
from sklearn.base import ClassifierMixin
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples

_FLOAT32_MAX = float(np.finfo(np.float32).max)
_SMALL_FOREST_NUMBERS = 2000
# XGBoost's wheels expect an OpenMP library here. From 3.5, which needs Python 3.12, a Mac's do not.
_OPENMP_REMEDIES = {
    "darwin": "Run `brew install libomp`, or install PPU Explorer with Python 3.12 or newer.",
    "win32": "Install Microsoft's Visual C++ Redistributable.",
}


@dataclass(frozen=True)
class Tree:
    """scikit-learn's fitted tree, and the columns that its classes have among `n_classes`."""

    nodes: Any
    classes: Ints
    n_classes: int

    def proba(self, points: Floats) -> Floats:
        """For float32 points."""
        if points.shape[1] != self.nodes.n_features:  # The compiled code would read past them.
            raise ValueError(f"The tree takes {self.nodes.n_features} features.")
        seen = self.nodes.predict(points).reshape(len(points), -1)
        if len(self.classes) == self.n_classes:
            return seen
        proba = np.zeros((len(points), self.n_classes))
        proba[:, self.classes] = seen
        return proba


def grow_tree(
    model: Any, X: Floats, y: Ints, n_classes: int, weights: Floats | Ints | None = None
) -> Tree:
    """`X` is float32 and finite. A regressor is fitted to one-hot labels."""
    classifies = isinstance(model, ClassifierMixin)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        model.fit(X, y if classifies else np.eye(n_classes)[y], weights, check_input=False)
    return Tree(model.tree_, model.classes_ if classifies else np.arange(n_classes), n_classes)


@dataclass(frozen=True)
class Forests:
    forests: list[list[Tree]]

    def proba(self, points: Floats) -> Floats:
        inputs = _float32(points)

        def average(forest: list[Tree]) -> Floats:
            return np.divide(sum(tree.proba(inputs) for tree in forest), len(forest))

        return np.array(map_members(average, self.forests))


def fit_trees(resamples: Resamples, progress: Progress, *, max_depth: int | str) -> Forests:
    grow = partial(_grow, resamples, max_depth, None)
    return Forests(map_members(grow, range(resamples.n_members), progress))


def fit_forests(
    resamples: Resamples, progress: Progress, *, n_trees: int, max_depth: int | str
) -> Forests:
    grow = partial(_grow, resamples, max_depth, n_trees)
    return Forests(map_members(grow, range(resamples.n_members), progress))


def _grow(
    resamples: Resamples, max_depth: int | str, n_trees: int | None, member: int
) -> list[Tree]:
    """A random forest of `n_trees`, or for None one tree on all rows and features."""
    rows, copies = resamples.weighted_rows(member)
    X, y = _float32(resamples.X[rows]), resamples.y[rows]
    rng = np.random.RandomState(resamples.seeds[member])
    forest = []
    # Squared error on one-hot labels is Gini impurity. The regressor skips checks of the labels
    # that take longer than growing a small forest's trees, but is slower per row.
    small = resamples.n_rows * X.shape[1] * resamples.n_classes <= _SMALL_FOREST_NUMBERS
    kind = DecisionTreeRegressor if n_trees and small else DecisionTreeClassifier
    for _ in range(n_trees or 1):
        weights = rng.multinomial(resamples.n_rows, copies / copies.sum()) if n_trees else copies
        model = kind(
            max_depth=None if max_depth == AUTO else max_depth,
            max_features="sqrt" if n_trees else None,
            random_state=rng,
        )
        forest.append(grow_tree(model, X, y, resamples.n_classes, weights))
    return forest


@dataclass(frozen=True)
class Boosters:
    boosters: list[Any]

    def proba(self, points: Floats) -> Floats:
        inputs = _float32(points)

        def ask(booster: Any) -> Floats:
            margins = booster.inplace_predict(
                inputs, predict_type="margin", validate_features=False
            )
            return proba_from_margins(margins.astype(np.float64))

        return np.array(map_members(ask, self.boosters)).mT


def proba_from_margins(margins: Floats) -> Floats:
    """From a booster's (points,) or (points, classes), to (classes, points)."""
    if margins.ndim == 2:
        return softmax(np.ascontiguousarray(margins.T), axis=0)
    positive = expit(margins)
    return np.array([1 - positive, positive])


def fit_xgboost(
    resamples: Resamples, progress: Progress, *, n_rounds: int, max_depth: int
) -> Boosters:
    def boost(member: int) -> Any:
        rows, seed = resamples.rows[member], int(resamples.seeds[member])
        X, y, options = _float32(resamples.X[rows]), resamples.y[rows], {"max_depth": max_depth}
        weights = None if resamples.weights is None else resamples.weights[rows]
        return train_booster(
            X, y, resamples.n_classes, n_rounds, options | {"seed": seed}, weights=weights
        )

    return Boosters(map_members(boost, range(resamples.n_members), progress))


def load_xgboost() -> Any:
    """The module, imported late, so that whatever does not need it works where it cannot load.

    Work that needs it only part of the way through calls this first, to be refused at its start.
    """
    try:
        import xgboost
    except (ImportError, ValueError) as error:
        remedy = _OPENMP_REMEDIES.get(sys.platform, "Install xgboost-cpu again.")
        raise InputError(f"XGBoost could not be loaded. {remedy}") from error
    return xgboost


def train_booster(
    X: Floats,
    y: Ints,
    n_classes: int,
    n_rounds: int,
    options: Mapping[str, Any],
    categorical: Bools | None = None,
    weights: Floats | None = None,
) -> Any:
    """On one thread, since members already run side by side."""
    xgboost = load_xgboost()
    task: dict[str, Any] = {"objective": "binary:logistic"}
    if n_classes > 2:
        task = {"objective": "multi:softprob", "num_class": n_classes}
    kinds = None if categorical is None else ["c" if flag else "q" for flag in categorical]
    data = xgboost.DMatrix(
        X, y, weight=weights, nthread=1, feature_types=kinds, enable_categorical=True
    )
    booster = xgboost.Booster({"nthread": 1, **task, **options}, [data])
    for index in range(n_rounds):  # Without `xgboost.train`, whose callbacks hold the interpreter.
        booster.update(data, index)
    return booster.reset()


def _float32(X: Floats) -> Floats:
    return np.ascontiguousarray(X.clip(-_FLOAT32_MAX, _FLOAT32_MAX), dtype=np.float32)

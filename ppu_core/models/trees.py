"""Decision trees, random forests and XGBoost, without their wrappers' checks on every call."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import AUTO
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples

_FLOAT32_MAX = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Forests:
    """Per member, its trees: each with the class shares of its nodes, (nodes, classes)."""

    forests: list[list[tuple[Any, Floats]]]

    def proba(self, points: Floats) -> Floats:
        inputs = _float32(points)

        def average(forest: list[tuple[Any, Floats]]) -> Floats:
            total = sum(shares.take(tree.apply(inputs), axis=0) for tree, shares in forest)
            return np.divide(total, len(forest))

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
) -> list[tuple[Any, Floats]]:
    """A random forest of `n_trees`, or for None one tree on all rows and features."""
    rows, copies = np.unique(resamples.rows[member], return_counts=True)
    X, y = _float32(resamples.X[rows]), resamples.y[rows]
    rng = np.random.RandomState(resamples.seeds[member])
    total, forest = int(copies.sum()), []
    for _ in range(n_trees or 1):
        weights = rng.multinomial(total, copies / total) if n_trees else copies
        model = DecisionTreeClassifier(
            max_depth=None if max_depth == AUTO else max_depth,
            max_features="sqrt" if n_trees else None,
            random_state=rng,
        )
        with config_context(skip_parameter_validation=True, assume_finite=True):
            model.fit(X, y, sample_weight=weights.astype(np.float64), check_input=False)
        shares = np.zeros((model.tree_.node_count, resamples.n_classes))
        shares[:, model.classes_] = model.tree_.value[:, 0]
        forest.append((model.tree_, shares))
    return forest


@dataclass(frozen=True)
class Boosters:
    boosters: list[Any]

    def proba(self, points: Floats) -> Floats:
        inputs = _float32(points)
        raw = np.array(map_members(lambda one: one.inplace_predict(inputs), self.boosters), float)
        if raw.ndim == 2:
            return np.stack([1 - raw, raw], axis=2)
        return raw / raw.sum(axis=2, keepdims=True)


def fit_xgboost(
    resamples: Resamples, progress: Progress, *, n_rounds: int, max_depth: int
) -> Boosters:
    try:
        import xgboost  # Late: on macOS it needs libomp, which nothing else here does.
    except (ImportError, ValueError) as error:
        raise InputError(
            "XGBoost could not be loaded. On macOS, run `brew install libomp`."
        ) from error

    options: dict[str, Any] = {"max_depth": max_depth, "nthread": 1, "objective": "binary:logistic"}
    if resamples.n_classes > 2:
        options |= {"objective": "multi:softprob", "num_class": resamples.n_classes}

    def boost(member: int) -> Any:
        rows = resamples.rows[member]
        data = xgboost.DMatrix(_float32(resamples.X[rows]), resamples.y[rows], nthread=1)
        return xgboost.train(options | {"seed": int(resamples.seeds[member])}, data, n_rounds)

    return Boosters(map_members(boost, range(resamples.n_members), progress))


def _float32(X: Floats) -> Floats:
    return np.ascontiguousarray(X.clip(-_FLOAT32_MAX, _FLOAT32_MAX), dtype=np.float32)

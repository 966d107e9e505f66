"""Members that are ordinary scikit-learn classifiers, fitted one by one."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples


@dataclass(frozen=True)
class Estimators:
    fitted: list[Any]
    classes: np.ndarray

    def proba(self, points: Any) -> Floats:
        return np.array(map_members(partial(self._member_proba, points), self.fitted))

    def _member_proba(self, points: Any, member: Any) -> Floats:
        if not hasattr(member, "predict_proba"):
            return (member.predict(points)[:, None] == self.classes).astype(np.float64)
        return with_all_classes(member.predict_proba(points), member.classes_, self.classes)


def with_all_classes(seen: Floats, seen_classes: np.ndarray, classes: np.ndarray) -> Floats:
    """A member's probabilities, with zeros for the classes that its rows lacked."""
    proba = np.zeros((len(seen), len(classes)))
    proba[:, np.searchsorted(classes, seen_classes)] = seen
    return proba


def fit_estimators(resamples: Resamples, progress: Progress, estimator: Any) -> Estimators:
    """A clone of `estimator` per member. One without probabilities gives its vote as 0 or 1."""
    fit = partial(fit_member, resamples, estimator)
    return Estimators(map_members(fit, range(resamples.n_members), progress), resamples.classes)


def fit_member(resamples: Resamples, estimator: Any, member: int) -> Any:
    rows = resamples.rows[member]
    if np.ptp(resamples.y[rows]) == 0:
        estimator = DummyClassifier()
    model = clone(estimator)
    parameters = model.get_params()
    seeded = [name for name in parameters if name.split("__")[-1] == "random_state"]
    model.set_params(**dict.fromkeys(seeded, int(resamples.seeds[member])))
    weights, keyword = {}, _weight_keyword(model)
    if resamples.weights is not None and not keyword:
        raise InputError('This classifier takes sample_weight only with sampling="bootstrap".')
    # In an inner split, copies of a row would land on both sides, so each row goes in once.
    if resamples.weights is not None or _splits_inside(parameters):
        rows, counts = resamples.weighted_rows(member)
        weights = {keyword: counts.astype(np.float64)} if keyword else {}
    labels = resamples.classes[resamples.y[rows]]
    return model.fit(_safe_indexing(resamples.X, rows), labels, **weights)


def _splits_inside(parameters: dict[str, Any]) -> bool:
    leaves = [(name.split("__")[-1], value) for name, value in parameters.items()]
    return any(
        name == "cv"
        or (name in ("early_stopping", "probability") and value in (True, "auto"))
        or (name == "n_iter_no_change" and value and "early_stopping" not in dict(leaves))
        for name, value in leaves
    )


def _weight_keyword(model: Any) -> str | None:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        keyword = _weight_keyword(last)
        return keyword and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(model, "sample_weight") else None

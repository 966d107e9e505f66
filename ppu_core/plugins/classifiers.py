"""An estimator, a class, a factory or a function as a declared classifier."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_regressor

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.base.wording import counted
from ppu_core.models.classifiers import Classifier
from ppu_core.models.estimators import fit_member, with_all_classes
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples
from ppu_core.plugins.code import SEEDS, Blame, Call, check_taken, defaults_of
from ppu_core.plugins.results import as_proba
from ppu_core.plugins.sliders import parameters_from

Build = Callable[[Mapping[str, Any], int], Any]
"""An unfitted scikit-learn classifier, from the options and a member's seed."""

_INPUTS = {"X": "X", "y": "y", "points": "points"} | SEEDS
_PREDICTORS = "predict_proba", "predict"


def declare_classifier(model: Any, parameters: Any, blame: Blame, **words: Any) -> Classifier:
    is_instance = hasattr(model, "fit") and not inspect.isclass(model)
    if not is_instance and not callable(model):
        raise InputError(f"Give a scikit-learn classifier, a class or a function, not {model!r}.")
    defaults = _settings_of(model) if is_instance else defaults_of(model)
    declared = parameters_from(parameters, defaults)
    names = [parameter.name for parameter in declared]
    build: Build
    if is_instance:
        check_taken(names, defaults)
        _as_estimator(model)
        # A copy, so that a later change to the user's object cannot leave cached results stale.
        own = clone(model) if isinstance(model, BaseEstimator) else copy.deepcopy(model)
        build = partial(_from_instance, own)
    else:
        call = Call.of(
            model, _INPUTS, () if inspect.isclass(model) else ("X", "y", "points"), names
        )
        check_taken(names, call.options)
        build = partial(_from_function if "X" in call.inputs else _from_factory, call)
    # Pages say when seeds change nothing, which is known only of an estimator that takes none.
    plain = isinstance(model, BaseEstimator) and not any("random_state" in key for key in defaults)
    return Classifier(
        **words,
        parameters=declared,
        fit=partial(_fit, build, blame),
        seeded=not plain,
        takes_weights=True,
    )


def _settings_of(model: Any) -> Mapping[str, Any]:
    return model.get_params() if isinstance(model, BaseEstimator) else vars(model)


def _seeds(seed: int) -> dict[str, Any]:
    return {"seed": seed, "rng": np.random.default_rng(seed)}


def _from_instance(model: Any, options: Mapping[str, Any], seed: int) -> Any:
    if isinstance(model, BaseEstimator):
        return clone(model).set_params(**options)
    model = copy.copy(model)
    vars(model).update(options)
    return _as_estimator(model)


def _from_factory(call: Call, options: Mapping[str, Any], seed: int) -> Any:
    return _as_estimator(call(_seeds(seed), options))


def _from_function(call: Call, options: Mapping[str, Any], seed: int) -> Any:
    def train(X: Floats, y: Ints) -> Any:
        def run(**points: Floats) -> Any:
            return call({"X": X.copy(), "y": y.copy(), **points, **_seeds(seed)}, options)

        return (lambda points: run(points=points)) if "points" in call.inputs else run()

    return _Trained(train)


def _as_estimator(model: Any) -> Any:
    if not hasattr(model, "fit") or not any(map(partial(hasattr, model), _PREDICTORS)):
        raise InputError(f"A classifier needs fit, and predict_proba or predict, unlike {model!r}.")
    if isinstance(model, BaseEstimator):
        if is_regressor(model):
            raise InputError(f"{type(model).__name__} is a regressor. Give a classifier.")
        return model

    def train(X: Floats, y: Ints) -> Any:
        fitted = copy.deepcopy(model)
        fitted.fit(X, y)
        return fitted

    return _Trained(train)


class _Trained(ClassifierMixin, BaseEstimator):
    """`train(X, y)` gives a fitted model, or a function from points to probabilities."""

    def __init__(self, train: Callable[[Floats, Ints], Any]) -> None:
        self.train = train

    def fit(self, X: Floats, y: Ints) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = self.train(X, codes)
        return self

    def predict_proba(self, points: Floats) -> Any:
        if hasattr(self.model_, "predict_proba"):
            return self.model_.predict_proba(points)
        if hasattr(self.model_, "predict"):
            return np.asarray(self.model_.predict(points))[:, None] == range(len(self.classes_))
        if not callable(self.model_):
            raise InputError("A function of X and y must return a fitted model or a function.")
        return self.model_(points)


@dataclass(frozen=True)
class _Members:
    fitted: list[Any]
    classes: np.ndarray
    blame: Blame

    def proba(self, points: Any) -> Floats:
        return np.array(map_members(partial(self._ask, points), self.fitted))

    def _ask(self, points: Floats, member: Any) -> Floats:
        with self.blame():
            if not hasattr(member, "predict_proba"):
                votes = np.asarray(member.predict(points.copy()))[:, None] == self.classes
                return as_proba(votes, len(points), len(self.classes))
            seen = as_proba(member.predict_proba(points.copy()), len(points), len(member.classes_))
            return with_all_classes(seen, member.classes_, self.classes)


def _given(resamples: Resamples, member: int) -> str:
    """A resample can leave a class far fewer rows than the user's sample has."""
    rows = resamples.rows[member]
    labels, counts = np.unique(resamples.y[rows], return_counts=True)
    smallest = rows[resamples.y[rows] == labels[counts.argmin()]]
    distinct = len(np.unique(smallest))
    copies = f" (copies of {counted(distinct, 'row')})" * (distinct < len(smallest))
    return (
        f"It was given {counted(len(rows), 'row')} to train on, with {len(smallest):,} in the "
        f"smallest class{copies}."
    )


def _fit(
    build: Build, blame: Blame, resamples: Resamples, progress: Progress, /, **options: Any
) -> _Members:
    coded = replace(resamples, classes=np.arange(resamples.n_classes))

    def fit(member: int) -> Any:
        # Around each member and not around them all, since `progress` raises to stop the work.
        with blame(partial(_given, coded, member)):
            return fit_member(coded, build(options, int(coded.seeds[member])), member)

    return _Members(map_members(fit, range(coded.n_members), progress), coded.classes, blame)

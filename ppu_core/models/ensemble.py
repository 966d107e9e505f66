"""Many retrainings of one classifier."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.utils import Tags, _safe_indexing, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.declarations import Choice, Number, look_up
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.estimators import fit_estimators
from ppu_core.models.resamples import (
    Generator,
    Joined,
    Members,
    Resamples,
    Some,
    fresh_samples,
    member_seeds,
    resample,
)
from ppu_core.models.validation import as_input_errors, encode_labels, validated
from ppu_core.models.warm_start import Origin

N_MEMBERS = Number.at(
    "n_members",
    "Members",
    64,
    *(2, 4, 8, 16, 32, 64, 75, 128, 256),
    help="How many times the classifier is retrained.",
)
SAMPLING = Choice(
    "sampling",
    "Members differ by",
    "bootstrap",
    {"bootstrap": "Bootstrap of one sample", "fresh": "A fresh sample each", "seed": "Seed only"},
)

_NUMBERS_PER_CHUNK = 2**21
_ASKING = "Asking the members"


class Ensemble(ClassifierMixin, BaseEstimator):
    """`n_members` retrainings of a classifier, itself a scikit-learn classifier.

    `classifier` is a declared name, with its `options`, or any scikit-learn classifier or
    pipeline. In `fit`, members differ by `sampling`: "bootstrap", or "seed" for the same rows.
    `fit_fresh` gives each a new sample. A class that a member's rows lack gets probability 0.

    With `warm_start`, fitting again on the same data with the same settings keeps the members that
    it has, and trains only those that a higher `n_members` adds. After any other change, all are
    trained afresh. `device` is where networks run.
    """

    def __init__(
        self,
        classifier: Any = NETWORK,
        n_members: int = N_MEMBERS.default,
        *,
        sampling: str = SAMPLING.default,
        options: Mapping[str, Any] | None = None,
        device: str | None = None,
        warm_start: bool = False,
        random_state: Any = None,
    ) -> None:
        self.classifier = classifier
        self.n_members = n_members
        self.sampling = sampling
        self.options = options
        self.device = device
        self.warm_start = warm_start
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        classes: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train on one sample. `classes` adds a column for labels that `y` happens to lack."""
        if SAMPLING.check(self.sampling) == "fresh":
            raise InputError("Fresh samples need a generator. Call fit_fresh(toy, n_samples).")
        X, y = validated(self, X, y, **self._array_checks(X))
        with as_input_errors():
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
        known, codes = encode_labels(y, classes)
        bootstrap = self.sampling == "bootstrap"
        resamples = resample(X, codes, known, self._seeds(), bootstrap=bootstrap)
        return self._train(resamples, self.sampling, progress)

    def fit_fresh(
        self, toy: Generator, n_samples: int = 500, *, progress: Progress = silent
    ) -> Self:
        """Train each member on its own sample. The first's is `toy.sample(n, random_state)`."""
        resamples = fresh_samples(toy, n_samples, self.random_state, self._seeds())
        validate_data(self, resamples.X)
        return self._train(resamples, "fresh", progress)

    def member_proba(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        """Every member's probabilities, (members, points, classes)."""
        points = self._points(X)
        # Points are contiguous in memory, so that sums over a few classes vectorise.
        if points.shape[0] * self.has_class_.size <= _NUMBERS_PER_CHUNK:
            progress(0, _ASKING)
            return np.ascontiguousarray(self._chunk_proba(points).mT, np.float64).mT
        proba = np.empty((*self.has_class_.shape, points.shape[0])).transpose(0, 2, 1)
        for part in self._chunks(points, progress):
            proba[:, part] = self._chunk_proba(_safe_indexing(points, part))
        return proba

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The members' mean, (points, classes)."""
        points = self._points(X)
        parts = (_safe_indexing(points, part) for part in self._chunks(points, silent))
        return np.concatenate([self._chunk_proba(part).mean(axis=0) for part in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        leading = self.predict_proba(X).argmax(axis=1)
        return self.classes_[leading]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.classifier, BaseEstimator):
            own = get_tags(self.classifier).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = own.allow_nan, own.sparse
        return tags

    def _array_checks(self, X: Any) -> dict[str, Any]:
        if isinstance(self.classifier, str):
            return {"dtype": np.float64}
        # A user's pipeline may pick columns by name, fill blanks or read text.
        is_polars = type(X).__module__.startswith("polars.dataframe")
        if is_polars or isinstance(X, pd.DataFrame | pd.Series):
            return {"skip_check_array": True}
        return {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csr"}

    def _seeds(self) -> np.ndarray:
        with as_input_errors():
            seeds = member_seeds(self.random_state, N_MEMBERS.check(self.n_members))
        earlier = self._earlier()
        # None and a RandomState give other seeds each time, although the setting is the same.
        if earlier and earlier.random_state is self.random_state:
            seeds[: len(earlier.seeds)] = earlier.seeds[: len(seeds)]
        return seeds

    def _earlier(self) -> Origin | None:
        return getattr(self, "_origin", None) if self.warm_start else None

    def _settings(self) -> tuple[Any, Any]:
        """The classifier and its options, as a copy that later changes to them do not reach."""
        if isinstance(self.classifier, str):
            declared = look_up("classifier", self.classifier, CLASSIFIERS)
            return declared.name, declared.options(self.options)
        if not (isinstance(self.classifier, BaseEstimator) and is_classifier(self.classifier)):
            raise InputError(
                f"classifier must be a scikit-learn classifier or one of {', '.join(CLASSIFIERS)}."
            )
        if self.options:
            raise InputError("options are for named classifiers. Set them on your own estimator.")
        return clone(self.classifier), {}

    def _fit_members(self, resamples: Resamples, progress: Progress) -> Members:
        classifier, options = self._settings()
        if not isinstance(classifier, str):
            return fit_estimators(resamples, progress, classifier)
        place = {"device": self.device} if classifier == NETWORK else {}
        return CLASSIFIERS[classifier].fit(resamples, progress, **options, **place)

    def _train(self, resamples: Resamples, sampling: str, progress: Progress) -> Self:
        origin = Origin.of(resamples, (sampling, *self._settings()), self.random_state)
        earlier = self._earlier()
        kept = len(earlier.seeds) if earlier and earlier.agrees_with(origin) else 0
        if not kept:
            self.members_: Members = self._fit_members(resamples, progress)
        elif resamples.n_members <= kept:
            self.members_ = Some(self.members_, slice(resamples.n_members))
        else:
            added = self._fit_members(resamples.of(np.r_[0, kept : resamples.n_members]), progress)
            self.members_ = Joined([self.members_, Some(added, slice(1, None))])
        self._origin, self.classes_ = origin, resamples.classes
        self.has_class_: Bools = np.zeros((resamples.n_members, resamples.n_classes), dtype=bool)
        np.put_along_axis(self.has_class_, resamples.y[resamples.rows], True, axis=1)
        return self

    def _points(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validated(self, X, reset=False, **self._array_checks(X))

    def _chunks(self, points: Any, progress: Progress) -> Any:
        size = _NUMBERS_PER_CHUNK // self.has_class_.size
        return chunks(points.shape[0], size, progress, _ASKING)

    def _chunk_proba(self, points: Any) -> Floats:
        proba = self.members_.proba(points)
        lacking = ~self.has_class_.all(axis=1)
        if lacking.any():
            kept = (proba[lacking] + 1e-300) * self.has_class_[lacking, None]
            proba[lacking] = kept / kept.sum(axis=2, keepdims=True)
        return proba

"""Many versions of one classifier."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.utils import Tags, _safe_indexing, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import nn

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.declarations import Number, Parameter, check_options, look_up
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.base.registry import Parcel
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.estimators import fit_estimators
from ppu_core.models.members import Concatenated, Members, Subset, zero_absent_classes
from ppu_core.models.resamples import Generator, Resamples, member_seeds
from ppu_core.models.samplings import BOOTSTRAP, FRESH, SAMPLINGS, Sampling
from ppu_core.models.validation import as_input_errors, check_weights, encode_labels, validated
from ppu_core.models.warm_start import Origin

N_MEMBERS = Number.at(
    "n_members",
    "Members",
    64,
    *(2, 4, 8, 16, 32, 64, 75, 128, 256),
    help="How many versions of the classifier there are.",
)
_NUMBERS_PER_CHUNK = 2**21
_OPTION = "options__"
_ASKING = "Asking the members"


class Ensemble(ClassifierMixin, BaseEstimator):
    """Many versions of one classifier, whose disagreement shows how unsure a prediction is.

    The ensemble is itself a scikit-learn classifier, which predicts its members' mean.

    Parameters
    ----------
    classifier : str, scikit-learn classifier or torch module, default="neural_net"
        One of "knn", "svm", "gaussian_process", "decision_tree", "random_forest", "xgboost",
        "naive_bayes", "neural_net", "logistic" and "auto", which is the classifier that scores
        tables. Any scikit-learn classifier or pipeline will do too, and is cloned for each member.
        So will a name from `register_classifier`.
        A torch module must be trained already, and takes "dropout" or "laplace". It is copied,
        and must return logits. "dropout" masks its `nn.Dropout` layers, in 1d to 3d too, at their
        own rates. "laplace" needs its training rows, and a last layer that is an `nn.Linear`.
    n_members : int, default=64
        The number of members.
    sampling : str, default="bootstrap"
        Where the members come from. Three sources retrain any classifier: "bootstrap" on resampled
        rows, "seed" on the same rows (a deep ensemble), and "fresh" on new samples, which needs
        `fit_fresh`. Three need only one fit: "dropout" and "laplace" for a network, and
        "posterior" for "gaussian_process". Where the classes do not overlap at all, the draws of
        "laplace" and "posterior" disagree even on the training rows.
    options : dict, optional
        A named classifier's options, such as `{"n_neighbors": 9}`. Each is also a parameter of
        the ensemble, such as `options__n_neighbors`, so a grid search can vary it.
        With "dropout", the network also takes `dropout_rate`, which is 0.2 by default.
    device : str, optional
        Where networks run, such as "cuda". The default is the CPU.
    warm_start : bool, default=False
        If True, fitting again on the same data with the same settings keeps the members, and
        trains only those that a higher `n_members` adds. After any other change, all are trained
        afresh.
    random_state : int, RandomState or None, default=None
        Fixes every member's rows and seed. A member does not depend on how many follow it.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels, in the order of the probabilities' last axis.
    has_class_ : ndarray of shape (members, classes)
        Whether a member's rows hold a class. If they do not, it gives that class probability 0.
    members_ : Members
        The trained members, stored together. Use `member_proba` to get their predictions.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (features,)
        The column names seen in `fit`, if `X` was a data frame with names.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("moons").sample(200, random_state=0)
    >>> ensemble = ppu.Ensemble("knn", 16, random_state=0).fit(X, y)
    >>> ensemble.member_proba(X[:5]).shape
    (16, 5, 2)
    >>> from sklearn.model_selection import GridSearchCV
    >>> search = GridSearchCV(ensemble, {"options__n_neighbors": [9, 150]}).fit(X, y)
    >>> search.best_estimator_.options
    {'n_neighbors': 9}
    """

    def __init__(
        self,
        classifier: Any = NETWORK,
        n_members: int = N_MEMBERS.default,
        *,
        sampling: str = BOOTSTRAP.name,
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
        sample_weight: ArrayLike | None = None,
        *,
        classes: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Train the members on one sample.

        Parameters
        ----------
        X : array-like of shape (rows, features)
            The training rows. A named classifier needs finite numbers.
        y : array-like of shape (rows,)
            Their labels.
        sample_weight : array-like of shape (rows,), optional
            A bootstrap draws rows in proportion to these weights. With `sampling="seed"` they go
            to the classifier, which "knn" and "auto" refuse. A row of weight 0 is left out.
        classes : array-like, optional
            Further labels that should have a column although `y` lacks them.
        progress : callable, optional
            Called with the share that is done and what is being done. It may raise to stop.

        Returns
        -------
        Ensemble
            The fitted ensemble.
        """
        sampling = look_up("sampling", self.sampling, SAMPLINGS)
        if sampling.needs_generator:
            raise InputError("Fresh samples need a generator. Call fit_fresh(toy, n_samples).")
        X, y = validated(self, X, y, **self._array_checks(X))
        with as_input_errors():
            y = column_or_1d(y, warn=True)
            check_consistent_length(X, y)
        known, codes = encode_labels(y, classes)
        weights = None if sample_weight is None else check_weights(sample_weight, len(codes))
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            X, codes, weights = _safe_indexing(X, kept), codes[kept], weights[kept]
        resamples = sampling.draw(X, codes, known, self._seeds(), weights=weights)
        return self._train(resamples, sampling, weights, progress)

    def fit_fresh(
        self, toy: Generator, n_samples: int = 500, *, progress: Progress = silent
    ) -> Self:
        """Retrain each member on a new sample, in the place of a bootstrap or the same rows.

        Parameters
        ----------
        toy : Toy
            The generator. Any object with `n_classes` and `sample(n, random_state)` will do.
        n_samples : int, default=500
            The rows of each sample. The first member's are `toy.sample(n_samples, random_state)`.
        progress : callable, optional
            As in `fit`.

        Returns
        -------
        Ensemble
            The fitted ensemble.
        """
        if look_up("sampling", self.sampling, SAMPLINGS).fits:
            raise InputError(
                f"sampling={self.sampling!r} makes its members from one fit. Call fit."
            )
        resamples = FRESH.draw(toy, n_samples, self.random_state, self._seeds())
        validate_data(self, resamples.X)
        return self._train(resamples, FRESH, None, progress)

    def member_proba(self, X: ArrayLike, *, progress: Progress = silent) -> Floats:
        """Every member's probabilities, which is what the measures of uncertainty take.

        Parameters
        ----------
        X : array-like of shape (points, features)
            The points to predict.
        progress : callable, optional
            As in `fit`.

        Returns
        -------
        ndarray of shape (members, points, classes)
        """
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
        """The members' mean probabilities, (points, classes), for `X` of (points, features)."""
        points = self._points(X)
        parts = (_safe_indexing(points, part) for part in self._chunks(points, silent))
        return np.concatenate([self._chunk_proba(part).mean(axis=0) for part in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest label of each point, (points,), for `X` of (points, features)."""
        leading = self.predict_proba(X).argmax(axis=1)
        return self.classes_[leading]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. With `deep`, each option is there too, as `options__name`."""
        params = super().get_params(deep)
        if deep and isinstance(self.classifier, str) and self.classifier in CLASSIFIERS:
            options = {p.name: p.default for p in self._parameters(self.classifier)}
            options |= self.options if isinstance(self.options, Mapping) else {}
            params |= {_OPTION + name: value for name, value in options.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set any parameters that `get_params` lists, and return the ensemble."""
        options = {k.removeprefix(_OPTION): v for k, v in params.items() if k.startswith(_OPTION)}
        others = {key: value for key, value in params.items() if not key.startswith(_OPTION)}
        if isinstance(others.get("classifier", self.classifier), str):
            for key in others:
                if (name := key.removeprefix("classifier__")) != key:
                    raise InputError(f"For a named classifier, write {key} as {_OPTION}{name}.")
        super().set_params(**others)
        if options:
            self.options = {**(self.options or {}), **options}
        return self

    def __getstate__(self) -> dict[str, Any]:
        """With the plug-in that it names, if any, which a worker of a search would not know."""
        parcel = Parcel.of([self.classifier])
        return super().__getstate__() | ({"_parcel": parcel} if parcel.declared else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({key: value for key, value in state.items() if key != "_parcel"})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.classifier, BaseEstimator):
            inner = get_tags(self.classifier).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags

    def _array_checks(self, X: Any) -> dict[str, Any]:
        if isinstance(self.classifier, str):
            return {"dtype": np.float64}
        # A user's pipeline may pick columns by name, fill blanks or read text.
        is_polars = type(X).__module__.startswith("polars.dataframe")
        if is_polars or isinstance(X, pd.DataFrame | pd.Series):
            return {"skip_check_array": True}
        if isinstance(self.classifier, nn.Module):
            return {"dtype": np.float64, "allow_nd": True}
        return {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csr"}

    def _seeds(self) -> np.ndarray:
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
            parameters = self._parameters(declared.name)
            return declared.name, check_options(declared.name, parameters, self.options or {})
        is_module = isinstance(self.classifier, nn.Module)
        is_estimator = isinstance(self.classifier, BaseEstimator) and is_classifier(self.classifier)
        if not (is_module or is_estimator):
            raise InputError(
                "classifier must be a scikit-learn classifier, a torch module or one of "
                f"{', '.join(CLASSIFIERS)}."
            )
        if self.options:
            raise InputError("options are for named classifiers. Set them on your model.")
        return (copy.deepcopy if is_module else clone)(self.classifier), {}

    def _parameters(self, classifier: str) -> tuple[Parameter, ...]:
        """What `options` may set: the classifier's parameters, and those of the source."""
        source = SAMPLINGS.get(self.sampling) if isinstance(self.sampling, str) else None
        return (*CLASSIFIERS[classifier].parameters, *(source.parameters if source else ()))

    def _fit_members(self, resamples: Resamples, sampling: Sampling, progress: Progress) -> Members:
        classifier, options = self._settings()
        if isinstance(classifier, nn.Module):
            if sampling.of_module is None:
                names = " or ".join(repr(name) for name, s in SAMPLINGS.items() if s.of_module)
                raise InputError(f"A torch module is not retrained here. Use sampling={names}.")
            return sampling.of_module(resamples, progress, module=classifier, device=self.device)
        if not isinstance(classifier, str):
            fit = sampling.fit_for(None, partial(fit_estimators, estimator=classifier))
            return fit(resamples, progress)
        declared = CLASSIFIERS[classifier]
        if resamples.weights is not None and not declared.takes_weights:
            raise InputError(f'{classifier} takes sample_weight only with sampling="bootstrap".')
        place = {"device": self.device} if declared.on_device else {}
        return sampling.fit_for(classifier, declared.fit)(resamples, progress, **options, **place)

    def _train(
        self, resamples: Resamples, sampling: Sampling, weights: Floats | None, progress: Progress
    ) -> Self:
        classifier, options = self._settings()
        # A plug-in that is registered again is another classifier under the same name.
        version = CLASSIFIERS[classifier].plugin if isinstance(classifier, str) else None
        settings = sampling.name, weights, classifier, options, version
        origin = Origin.of(resamples, settings, self.random_state)
        earlier = self._earlier()
        kept = len(earlier.seeds) if earlier and earlier.agrees_with(origin) else 0
        if not kept:
            self.members_: Members = self._fit_members(resamples, sampling, progress)
        elif resamples.n_members <= kept:
            self.members_ = Subset(self.members_, slice(resamples.n_members))
        else:
            wanted = resamples.of(np.r_[0, kept : resamples.n_members])
            added = self._fit_members(wanted, sampling, progress)
            self.members_ = Concatenated([self.members_, Subset(added, slice(1, None))])
        self._origin, self.classes_ = origin, resamples.classes
        self.has_class_: Bools = resamples.has_class()
        self.has_class_ |= isinstance(self.classifier, nn.Module)  # It may have seen other rows.
        return self

    def _points(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validated(self, X, reset=False, **self._array_checks(X))

    def _chunks(self, points: Any, progress: Progress) -> Any:
        size = _NUMBERS_PER_CHUNK // self.has_class_.size
        return chunks(points.shape[0], size, progress, _ASKING)

    def _chunk_proba(self, points: Any) -> Floats:
        return zero_absent_classes(self.members_.proba(points), self.has_class_)

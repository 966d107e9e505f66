"""The declared classifiers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.declarations import AUTO, Declaration, Number, by_name
from ppu_core.base.progress import Progress, silent
from ppu_core.base.registry import plugins_of
from ppu_core.models.classical.gaussian_process import fit_gaussian_processes
from ppu_core.models.classical.linear import fit_logistic, fit_naive_bayes
from ppu_core.models.classical.neighbours import fit_neighbours
from ppu_core.models.classical.svm import fit_svms
from ppu_core.models.classical.trees import fit_forests, fit_trees, fit_xgboost
from ppu_core.models.members import Members, zero_absent_classes
from ppu_core.models.neural.networks import NETWORK_PARAMETERS, fit_networks, training_seconds
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import member_seeds, resample
from ppu_core.models.stacked.auto import fit_stacked
from ppu_core.models.stacked.base_models import BASE_MODELS, fit_base_models, fit_table_networks
from ppu_core.models.stacked.encoded import EncodedRows, FitBaseModels, TrainingSet

NETWORK = "neural_net"
_MAX_TABLE_ROWS = 10_000  # Per member, for a classifier that was not made for large tables.


@dataclass(frozen=True, kw_only=True)
class Classifier(Declaration):
    """`fit(resamples, progress, **options)` trains every member.

    `seconds(rows, **options)` is a rough time per member on two cores, for the app's budget.
    `seeded` says whether members on the same rows differ by their seeds.
    `memorises` says that it follows single labels, so that label noise shows as disagreement.
    `complexity` is one of its parameters, with values from the stiffest to the most flexible.
    `takes_weights` says that `fit` heeds `resamples.weights`, and `on_device` that it takes a
    `device`. A classifier with a way of its own to train on a table's columns declares that as
    `fit_base_models`, and names them in `base_models` if there are several.
    """

    fit: Callable[..., Members]
    seconds: Callable[..., float] = lambda rows, /, **options: 0.001 + 2e-6 * rows
    seeded: bool = False
    memorises: bool = False
    complexity: tuple[str, tuple[Any, ...]] | None = None
    takes_weights: bool = False
    on_device: bool = False
    fit_base_models: FitBaseModels | None = None
    base_models: tuple[str, ...] = ()

    def fit_on_table(
        self, sets: Sequence[TrainingSet], n_classes: int, progress: Progress
    ) -> Sequence[Members]:
        """Each training set's base models. By default, the classifier itself is the only one."""
        if self.fit_base_models:
            return self.fit_base_models(sets, n_classes, progress)

        def fit(training: TrainingSet) -> Members:
            X = training.X.dense(_MAX_TABLE_ROWS).astype(np.float64)
            seeds = member_seeds(training.seed, 1)
            whole = resample(X, training.y[:_MAX_TABLE_ROWS], np.arange(n_classes), seeds)
            return OnDenseRows(self.fit(whole, silent, **self.options()), whole.has_class())

        return map_members(fit, sets, progress)


@dataclass(frozen=True)
class OnDenseRows:
    members: Members
    has_class: Bools

    def proba(self, X: EncodedRows) -> Floats:
        return zero_absent_classes(self.members.proba(X.dense().astype(np.float64)), self.has_class)


_C = Number.at(
    "C",
    "C",
    1.0,
    *(0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0),
    minimum=1e-12,
    help="Higher values fit the training rows more closely.",
)
_DEPTHS = (1, 2, 3, 4, 6, 8, 12, 16)
_DEPTH = Number.at("max_depth", "Depth", AUTO, *_DEPTHS, help="Auto grows each tree fully.")
_SCALES = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)
_BY_EVIDENCE = "Auto picks the value under which the sample is most likely."

_BUILT_IN = by_name(
    Classifier(
        name="knn",
        label="Nearest neighbours",
        explanation="The share of each class among the nearest training points.",
        parameters=(Number("n_neighbors", "Neighbours", 5, 1, 50),),
        fit=fit_neighbours,
        memorises=True,
        complexity=("n_neighbors", (50, 20, 10, 5, 1)),
    ),
    Classifier(
        name="svm",
        label="RBF SVM",
        explanation="A wide-margin boundary, with probabilities fitted on held-out rows.",
        parameters=(
            _C,
            Number.at(
                "gamma",
                "Kernel sharpness γ",
                AUTO,
                *_SCALES,
                minimum=1e-12,
                help="Auto is 2 for two features, as in the thesis, else 1 / total variance.",
            ),
        ),
        fit=fit_svms,
        takes_weights=True,
        complexity=("gamma", (0.05, 0.2, 1.0, 5.0, 20.0)),
        seconds=lambda rows, **options: 0.01 + 6e-9 * rows**2,
    ),
    Classifier(
        name="gaussian_process",
        label="Gaussian process",
        explanation="A smooth Bayesian model that returns to even odds far from the data.",
        parameters=(
            Number.at(
                "length_scale", "Length scale", AUTO, *_SCALES, minimum=1e-12, help=_BY_EVIDENCE
            ),
            Number.at("amplitude", "Amplitude", AUTO, *_SCALES[3:], minimum=0.2, help=_BY_EVIDENCE),
        ),
        fit=fit_gaussian_processes,
        takes_weights=True,
        complexity=("length_scale", (10.0, 2.0, 1.0, 0.5, 0.2)),
        seconds=lambda rows, **options: 0.004 + 5e-6 * rows,
    ),
    Classifier(
        name="decision_tree",
        label="Decision tree",
        explanation="Splits along the axes until each box holds one class.",
        parameters=(_DEPTH,),
        fit=fit_trees,
        takes_weights=True,
        memorises=True,
        complexity=("max_depth", (1, 2, 4, 6, 12)),
    ),
    Classifier(
        name="random_forest",
        label="Random forest",
        explanation="The average of trees grown on resampled rows and random features.",
        parameters=(Number.at("n_trees", "Trees", 10, 1, 2, 5, 10, 20, 50, 100), _DEPTH),
        fit=fit_forests,
        takes_weights=True,
        memorises=True,
        complexity=("max_depth", (1, 2, 4, 6, 12)),
        seconds=lambda rows, n_trees, **options: n_trees * (6e-4 + 5e-7 * rows),
        seeded=True,
    ),
    Classifier(
        name="xgboost",
        label="XGBoost",
        explanation="Small trees, each fitted to the errors of those before it.",
        parameters=(
            Number.at("n_rounds", "Rounds", 10, 1, 2, 5, 10, 20, 50, 100),
            Number.at("max_depth", "Depth", 6, *_DEPTHS),
        ),
        fit=fit_xgboost,
        takes_weights=True,
        memorises=True,
        complexity=("max_depth", (1, 2, 4, 6, 12)),
        seconds=lambda rows, n_rounds, **options: n_rounds * (6e-4 + 1e-7 * rows),
    ),
    Classifier(
        name="naive_bayes",
        label="Naive Bayes",
        explanation="One axis-aligned Gaussian per class.",
        fit=fit_naive_bayes,
        takes_weights=True,
    ),
    Classifier(
        name=NETWORK,
        label="Neural network",
        explanation="A small ReLU network, trained with Adam.",
        parameters=NETWORK_PARAMETERS,
        fit=fit_networks,
        takes_weights=True,
        on_device=True,
        fit_base_models=fit_table_networks,
        complexity=("hidden", ((4,), (16,), (32, 32), (64, 64))),
        seconds=training_seconds,
        seeded=True,
    ),
    Classifier(
        name="logistic",
        label="Logistic regression",
        explanation="A straight boundary: a strong prior, whether or not it is right.",
        parameters=(_C,),
        fit=fit_logistic,
        takes_weights=True,
        complexity=("C", (0.01, 0.1, 1.0, 10.0, 100.0)),
    ),
    Classifier(
        name=AUTO,
        label="Stacked models (auto)",
        explanation="Boosted trees, a forest, a linear model and a network, weighted by how well "
        "they predict held-out rows. It is the classifier that scores tables.",
        fit=fit_stacked,
        fit_base_models=fit_base_models,
        base_models=BASE_MODELS,
        seconds=lambda rows: 0.06 + 2e-5 * rows,
        seeded=True,
        memorises=True,
    ),
)
CLASSIFIERS = _BUILT_IN | plugins_of(Classifier)

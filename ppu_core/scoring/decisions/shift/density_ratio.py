"""How much commoner each kind of row has become, from a classifier of old against new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from ppu_core.base.arrays import Bools, Floats
from ppu_core.measures.evaluation.ranks import auroc
from ppu_core.models.classical.trees import train_booster
from ppu_core.models.parallel import map_members
from ppu_core.scoring.decisions.shift.samples import Sample

_N_FOLDS, _ROUNDS = 3, 20
_MAX_FITTED_ROWS = 5000  # Of each sample.
_BOOSTING = {
    "max_depth": 3,
    "eta": 0.4,
    "max_bin": 64,
    "max_delta_step": 2,
    "max_cat_to_onehot": 64,
}
_MIN_SPLIT_GAIN = 10  # A χ² that noise seldom reaches, so that like samples give a constant.
_MIN_DIVERGENCE, _STANDARD_ERRORS = 0.04, 3  # That is a move of 0.2 standard deviations.


@dataclass(frozen=True, eq=False)
class DensityRatio:
    """`old` is the ratio at each labelled row of the sample, from a fit that did not see it.

    `auroc` says how well the samples can be told apart: 0.5 is not at all, and 1 is always.
    """

    boosters: list[tuple[Any, float]]
    old: Floats
    auroc: float
    differs: bool

    @classmethod
    def fit(
        cls, old: Sample, new: Sample, old_X: Floats, new_X: Floats, categorical: Bools
    ) -> "DensityRatio":
        X = np.vstack([old_X, new_X[:_MAX_FITTED_ROWS]])
        is_new = np.arange(len(X)) >= len(old_X)
        fitted = is_new | (np.arange(len(X)) < _MAX_FITTED_ROWS)
        groups = np.concatenate([pd.factorize(s.groups)[0] for s in (old, new)])[: len(X)]
        folds = groups % _N_FOLDS
        rows_per_group = max(len(sample.rows) / sample.size for sample in (old, new))
        options = _BOOSTING | {"gamma": _MIN_SPLIT_GAIN * rows_per_group}

        def fit_fold(fold: int) -> tuple[Any, float]:
            rows = fitted & (folds != fold)
            share = float(is_new[rows].mean())
            booster = train_booster(
                X[rows],
                is_new[rows].astype(int),
                2,
                _ROUNDS,
                options | {"base_score": share},
                categorical,
            )
            return booster, float(logit(share))

        boosters, logs = map_members(fit_fold, range(_N_FOLDS)), np.empty(len(X))
        for fold, booster in enumerate(boosters):
            logs[folds == fold] = _log_ratio(booster, X[folds == fold])
        before, now = logs[~is_new], logs[is_new]
        error = np.sqrt(before.var() / old.size + now.var() / (new.size * len(now) / len(new.rows)))
        differs = now.mean() - before.mean() > max(_MIN_DIVERGENCE, _STANDARD_ERRORS * error)
        return cls(boosters, np.exp(before), auroc(now, before), bool(differs))

    def __call__(self, X: Floats) -> Floats:
        return np.exp(np.mean([_log_ratio(booster, X) for booster in self.boosters], axis=0))

    def leading_input(self) -> int:
        """The column of `X` that did most to tell the samples apart."""
        gains = pd.DataFrame([b.get_score(importance_type="total_gain") for b, _ in self.boosters])
        return int(gains.sum().idxmax().removeprefix("f"))


def _log_ratio(fitted: tuple[Any, float], X: Floats) -> Floats:
    booster, prior = fitted
    return booster.inplace_predict(X, predict_type="margin") - prior

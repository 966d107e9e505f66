"""Evidential networks beside the thing that they claim to report: refitting on fresh samples."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import digamma
from scipy.stats import beta

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress, nth_of, portion, silent
from ppu_core.data.toys import Toy
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset, held_out, toy_dataset
from ppu_core.experiments.engine.requests import MapRequest
from ppu_core.models.ensemble import Ensemble
from ppu_core.models.neural.evidential import (
    STRENGTH,
    EvidentialNetworks,
    dirichlet_spread,
    fit_evidential,
)
from ppu_core.models.resamples import member_seeds, resample

SIZES = (10, 30, 100, 300, 1000)
STRENGTHS = STRENGTH.stops
HEADS = Number("heads", "Chance of heads", 0.7, 0.05, 0.95, step=0.05, maximum=1)
REPORTED_SURENESS = np.geomspace(2, 2000, 200)  # The values of α + β that one may report.

_SPREAD_ROWS = 500  # The held-out rows that a toy problem's mean spread is taken over.
_MIN_TOY_SAMPLE = 20  # The smallest that the other pages draw.


class _Effort(NamedTuple):
    hidden: tuple[int, ...]
    n_starts: int
    n_refits: int


# A coin needs only a tiny network, so it can afford more of them.
_COIN_EFFORT = _Effort(hidden=(16,), n_starts=5, n_refits=200)
_TOY_EFFORT = _Effort(hidden=(32, 32), n_starts=2, n_refits=32)


@dataclass(frozen=True)
class Coin:
    """A generator like `Toy`, whose one feature says nothing."""

    heads: float
    n_classes: int = 2

    def sample(self, n_samples: int, random_state: Any = None) -> tuple[Floats, Ints]:
        tosses = np.random.default_rng(random_state).random(n_samples) < self.heads
        return np.zeros((n_samples, 1)), tosses.astype(np.int64)


@dataclass(frozen=True)
class Trial:
    """At one sample size: networks for each λ from several starts, and the refitted members."""

    y: Ints
    evidential: EvidentialNetworks
    refitted: Ensemble

    def concentration(self, points: Floats) -> Floats:
        """(strengths, starts, points, classes)."""
        alpha = self.evidential.concentration(points)
        return alpha.reshape(len(STRENGTHS), -1, *alpha.shape[1:])

    def refitted_spread(self, points: Floats) -> Floats:
        return np.sqrt(self.refitted.member_proba(points).var(axis=0, ddof=1).sum(axis=1) / 2)

    def posterior(self) -> Floats:
        """A coin's exact Dirichlet, from a flat prior."""
        return 1.0 + np.bincount(self.y, minlength=2)


@dataclass(frozen=True)
class Study:
    """Mean spreads at each of `SIZES`. `evidential` is (sizes, strengths, starts)."""

    evidential: Floats
    refitted: Floats
    bayesian: Floats | None


@dataclass(frozen=True)
class EvidentialRequest(MapRequest):
    """`strength` is one of `STRENGTHS`, and `size` one of `SIZES`.

    With `heads`, the networks learn a coin that has that chance. Without, the settings' problem.
    """

    loss: str
    strength: float
    size: int
    heads: float | None = None

    @property
    def source(self) -> Coin | Toy:
        return self.settings.toy() if self.heads is None else Coin(self.heads)

    @cached_property
    def data(self) -> Dataset:
        sample = toy_dataset(self.settings | {"n_samples": max(self.size, _MIN_TOY_SAMPLE)})
        return replace(sample, X=sample.X[: self.size], y=sample.y[: self.size])


@dataclass(frozen=True)
class TrainedNetworks:
    request: EvidentialRequest
    trial: Trial


@dataclass(frozen=True)
class SpreadCurves:
    request: EvidentialRequest
    study: Study


@dataclass(frozen=True)
class HonestyRequest:
    """A belief about a coin: its mean and its α + β. Nothing has to be trained for it."""

    belief: float
    sureness: float
    strength: float


def run_networks(
    request: EvidentialRequest, cache: StageCache, progress: Progress = silent
) -> TrainedNetworks:
    """Train at the request's sample size."""
    seed = request.settings["seed"]
    trial = run_trial(request.source, request.size, request.loss, seed, cache, progress)
    return TrainedNetworks(request, trial)


def run_spread_curves(
    request: EvidentialRequest, cache: StageCache, progress: Progress = silent
) -> SpreadCurves:
    """Train at every sample size."""
    seed = request.settings["seed"]
    return SpreadCurves(request, study(request.source, request.loss, seed, cache, progress))


def study(
    source: Coin | Toy, loss: str, seed: int, cache: StageCache, progress: Progress = silent
) -> Study:
    trials = [
        run_trial(source, size, loss, seed, cache, nth_of(progress, index, len(SIZES)))
        for index, size in enumerate(SIZES)
    ]
    points = (
        np.zeros((1, 1)) if isinstance(source, Coin) else held_out(source, seed, _SPREAD_ROWS)[0]
    )
    bayesian = np.array([dirichlet_spread(trial.posterior()) for trial in trials])
    return Study(
        np.array([dirichlet_spread(trial.concentration(points)).mean(axis=2) for trial in trials]),
        np.array([trial.refitted_spread(points).mean() for trial in trials]),
        bayesian if isinstance(source, Coin) else None,
    )


def run_trial(
    source: Coin | Toy,
    size: int,
    loss: str,
    seed: int,
    cache: StageCache,
    progress: Progress = silent,
) -> Trial:
    hidden, n_starts, n_refits = _COIN_EFFORT if isinstance(source, Coin) else _TOY_EFFORT
    X, y = source.sample(size, random_state=seed)

    def train() -> EvidentialNetworks:
        # Every λ gets the same starts, so that only λ differs between them.
        seeds = np.tile(member_seeds(seed, n_starts), len(STRENGTHS))
        return fit_evidential(
            resample(X, y, np.arange(source.n_classes), seeds),
            portion(progress, 0, 0.7),
            loss=loss,
            strengths=np.repeat(STRENGTHS, n_starts).tolist(),
            hidden=hidden,
        )

    def refit() -> Ensemble:
        ensemble = Ensemble(n_members=n_refits, options={"hidden": hidden}, random_state=seed)
        return ensemble.fit_fresh(source, size, progress=portion(progress, 0.7, 1))

    key = repr(source), size, seed
    evidential = cache.get(("evidential", loss, key), train, progress)
    return Trial(y, evidential, cache.get(("refitted", key), refit, progress))


def expected_outer_loss(belief: float, concentration: Floats, strength: float) -> Floats:
    """Of reporting a Beta with the believed mean and this α + β.

    It depends on the belief through its mean alone, which is why no loss can reward its spread.
    """
    heads, tails = belief * concentration, (1 - belief) * concentration
    misfit = digamma(concentration) - belief * digamma(heads) - (1 - belief) * digamma(tails)
    return misfit - strength * beta(heads, tails).entropy()


def expected_log_loss(belief: float, report: Floats) -> Floats:
    return -belief * np.log(report) - (1 - belief) * np.log1p(-report)

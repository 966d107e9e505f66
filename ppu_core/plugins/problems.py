"""A function that draws labelled points as a declared problem."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats, Ints, as_array, as_points
from ppu_core.base.errors import InputError
from ppu_core.data.toys import Problem
from ppu_core.experiments.engine.datasets import MAX_CLASSES
from ppu_core.plugins.code import SEEDS, Blame, Call, check_taken, defaults_of
from ppu_core.plugins.results import as_proba
from ppu_core.plugins.sliders import parameters_from

_SIZES = dict.fromkeys(("n", "n_samples"), "n")
_SURVEY_ROWS, _SURVEY_SEED, _FEWEST_ASKED = 4000, 0, 20
_OUTSIDE, _MARGIN = 0.001, 0.03  # Shares of the rows past each edge of the box, and of its side.
_GLOBAL_GENERATOR = threading.RLock()


def declare_problem(
    sample: Any, parameters: Any, blame: Blame, posterior: Any, truth_blame: Blame, **words: Any
) -> Problem:
    declared = parameters_from(parameters, defaults_of(sample))
    names = [parameter.name for parameter in declared]
    draw = Call.of(sample, _SIZES | SEEDS, ["n", "rng"], names)
    if "n" not in draw.inputs:
        raise InputError("The function needs the number of points as its first argument, n.")
    check_taken(names, draw.options)
    truth = None
    if posterior is not None:
        truth = Call.of(posterior, {"points": "points"}, ["points"], names)
    code = _Code(draw, blame, truth, truth_blame)
    problem = Problem(**words, parameters=declared, population=code.at, has_truth=bool(truth))
    usual = code.at(**problem.options())
    first, second = (usual.sample(_FEWEST_ASKED, np.random.default_rng(0))[0] for _ in range(2))
    if not np.array_equal(first, second):
        raise InputError(
            "The same seed gave two different samples. Take the argument rng, and draw from that."
        )
    if truth:
        usual.posterior(first)
    return problem


@dataclass(frozen=True, eq=False)
class _Code:
    draw: Call
    blame: Blame
    truth: Call | None
    truth_blame: Blame

    def at(self, /, **options: Any) -> "_Population":
        return _surveyed(self, tuple(options.items()))

    def rows(
        self, count: int, rng: np.random.Generator, options: Mapping[str, Any]
    ) -> tuple[Floats, np.ndarray]:
        """About `count` rows. They are shuffled, since callers take the first few as a sample."""
        seed = int(rng.integers(2**31 - 1))
        with nullcontext() if self.draw.inputs - {"n"} else _seeded_globally(seed):
            drawn = self.draw({"n": count, "seed": seed, "rng": rng}, options)
        if not isinstance(drawn, tuple | list) or len(drawn) != 2:
            raise InputError("Return the points and their labels, as X, y.")
        X, y = as_points(drawn[0], 2, "X"), as_array(drawn[1], "y")
        if not len(X) or y.shape != (len(X),) or (y != y).any():
            raise InputError(f"y has the shape {y.shape}. Give a label to each of {count} points.")
        order = rng.permutation(len(y))
        return X[order], y[order]


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """For a function that takes no seed, and so draws from `np.random` itself."""
    with _GLOBAL_GENERATOR:
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(state)  # noqa: NPY002


@dataclass(frozen=True, eq=False)
class _Population:
    code: _Code
    options: Mapping[str, Any]
    classes: np.ndarray
    box: Floats

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def check(self) -> None:
        """The survey has drawn from it already."""

    def sample(self, n_samples: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        parts, missing = [], n_samples
        with self.code.blame():
            while missing > 0:  # A function that draws n // 2 of each class can fall short.
                parts.append(self.code.rows(max(missing, _FEWEST_ASKED), rng, self.options))
                missing -= len(parts[-1][1])
            X, y = (np.concatenate(part)[:n_samples] for part in zip(*parts, strict=True))
            if not np.isin(y, self.classes).all():
                raise InputError(f"It drew a class that a sample of {_SURVEY_ROWS:,} rows lacks.")
        return X, np.searchsorted(self.classes, y)

    def posterior(self, points: Floats) -> Floats:
        assert self.code.truth is not None
        with self.code.truth_blame():
            proba = self.code.truth({"points": points.copy()}, self.options)
            return np.ascontiguousarray(as_proba(proba, len(points), self.n_classes))

    def bounds(self) -> tuple[Floats, Floats]:
        low, high = self.box.copy()
        return low, high


@lru_cache(256)
def _surveyed(code: _Code, options: tuple[tuple[str, Any], ...]) -> _Population:
    """One large sample shows which classes there are, and where they lie."""
    with code.blame():
        X, y = code.rows(_SURVEY_ROWS, np.random.default_rng(_SURVEY_SEED), dict(options))
        classes = np.unique(y)
        if not 2 <= len(classes) <= MAX_CLASSES:
            raise InputError(f"y must hold 2 to {MAX_CLASSES} classes, not {len(classes):,}.")
        box = np.quantile(X, [_OUTSIDE, 1 - _OUTSIDE], axis=0)
        if not (side := np.ptp(box, axis=0).max()):
            raise InputError("All its points lie in one place.")
    return _Population(code, dict(options), classes, box + _MARGIN * side * np.array([[-1], [1]]))

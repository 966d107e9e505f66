"""Computing a claim's numbers, and whether they bear it out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.quantities import look_up_in
from ppu_core.experiments.studies.claims.statements import (
    COMPARISONS,
    SUMMARIES,
    Changes,
    Claim,
    Measurement,
)

RequestAt = Callable[[Changes], object]
"""Gives the request that the step's page makes, at the step's link with these changes."""


@dataclass(frozen=True)
class Finding:
    """`broken` spells the claim's bounds that its `values` do not meet."""

    sentence: str
    values: Mapping[str, float]
    broken: tuple[str, ...]


def run_claim(
    claim: Claim, request_at: RequestAt, cache: StageCache, progress: Progress = silent
) -> Finding:
    values = {
        name: _measure(number, request_at, cache, nth_of(progress, index, len(claim.numbers)))
        for index, (name, number) in enumerate(claim.numbers.items())
    }
    broken = tuple(bound.text for bound in claim.holds if not bound.evaluate(values.__getitem__))
    return Finding(claim.sentence(values), values, broken)


def _measure(
    number: Measurement, request_at: RequestAt, cache: StageCache, progress: Progress
) -> float:
    def values_at(changes: Changes) -> np.ndarray:
        look_up = look_up_in(request_at(changes), cache, progress)
        values = number.of.evaluate(look_up).astype(np.float64)
        if not number.where:
            return values
        tests = [test.evaluate(look_up) for test in number.where]
        if any(test.shape != values.shape for test in tests) or not np.all(tests, axis=0).any():
            where = " and ".join(test.text for test in number.where)
            raise InputError(f"The picture has no {number.of.text} where {where}.")
        return values[np.all(tests, axis=0)]

    values = values_at(number.at)
    if number.against is None:
        return float(SUMMARIES[number.take](values))
    others = values_at(number.against)
    if not values.ndim or others.shape != values.shape or number.where:
        raise InputError(
            f"Only two whole maps of one size can be compared, unlike {number.of.text}."
        )
    return float(COMPARISONS[number.take](values, others))

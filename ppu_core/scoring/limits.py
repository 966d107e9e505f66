"""The limits of a promise, apart from `Job` so that an audit need not load the models."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ppu_core.base.declarations import Number
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.tables.cells import TEXT
from ppu_core.tables.schema.labels import Labels

MAX_ERROR = Number(
    "max_error",
    "Error rate that you can live with",
    0.05,
    0.005,
    0.5,
    step=0.005,
    minimum=1e-6,
    maximum=0.999,
)
NO_LIMIT = 1.0
MAX_MISSED = replace(MAX_ERROR, name="max_missed", label="Missed at most", maximum=NO_LIMIT)
OTHER_CLASSES = "*"  # In `max_missed`, the classes that it does not name.


def check_max_missed(limits: Any) -> float | dict[str, float] | None:
    def one(limit: Any) -> float:
        return NO_LIMIT if limit is None or limit is False else MAX_MISSED.check(limit)

    if isinstance(limits, Mapping):
        return {str(name): one(limit) for name, limit in limits.items()} or None
    return None if limits is None else one(limits)


def limits_by_class(
    max_missed: float | Mapping[str, float] | None, labels: Labels
) -> tuple[float | None, ...]:
    """Each class's limit, which is None if it follows `max_error`."""
    if not isinstance(max_missed, Mapping):
        return (max_missed,) * len(labels.classes)
    named = dict(max_missed)
    others = None if OTHER_CLASSES in labels.keys else named.pop(OTHER_CLASSES, None)
    by_code = by_class_code(named, labels, "max_missed")
    return tuple(by_code.get(code, others) for code in range(len(labels.classes)))


def by_class_code(values: Mapping[str, float], labels: Labels, option: str) -> dict[int, float]:
    """An option's values under the codes of the classes that it names."""
    names = list(values)
    codes = labels.match(pd.Series(names, dtype=TEXT)).tolist() if names else []
    if min(codes, default=0) < 0:
        raise InputError(
            f"{option} has {quoted(names[codes.index(min(codes))])}, which is not a class of the "
            f"target. The classes are {listed(labels.classes.astype(str).tolist(), 12)}."
        )
    if len(set(codes)) < len(codes):
        raise InputError(f"{option} names a class twice: {listed(names)}. Name each once.")
    return dict(zip(codes, values.values(), strict=True))

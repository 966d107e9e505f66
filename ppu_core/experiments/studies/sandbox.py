"""Members placed by hand."""

from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Parameter, split_numbers
from ppu_core.base.errors import InputError

MAX_PLACED = 60
START = Choice(
    "start",
    "Start from",
    "uniform",
    {
        "point": "A point mass",
        "uniform": "A uniform spread",
        "opposed": "Two opposed certainties",
        "empty": "Nothing",
    },
)


def starting_members(start: str, n_classes: int) -> Floats:
    if start == "uniform":
        return simplex_lattice(n_classes, 20 if n_classes == 2 else 6)
    even, sure = np.full((1, n_classes), 1 / n_classes), np.eye(n_classes)
    return {"point": even, "opposed": sure[:2], "empty": sure[:0]}[start]


def simplex_lattice(n_classes: int, steps: int) -> Floats:
    """Every distribution whose probabilities are multiples of 1 / steps."""
    heads = np.indices([steps + 1] * (n_classes - 1)).reshape(n_classes - 1, -1).T
    heads = heads[heads.sum(axis=1) <= steps]
    return np.column_stack([heads, steps - heads.sum(axis=1)]) / steps


class _Placed(Parameter):
    def check(self, value: Any) -> tuple[tuple[float, ...], ...]:
        try:
            members = tuple(tuple(map(float, text.split("_"))) for text in value.split("~") if text)
        except ValueError:
            raise InputError("A member is a list of probabilities.") from None
        if len(members) > MAX_PLACED or not all(
            min(p) >= 0 and 0.99 < sum(p) < 1.01 for p in members
        ):
            raise InputError("A member's probabilities must sum to one.")
        return members

    def spell(self, value: Any) -> str:
        return "~".join("_".join(f"{p:.3g}" for p in member) for member in value)


PLACED = _Placed("placed", "Placed members", ())


def typed_member(text: str, n_classes: int) -> tuple[float, ...]:
    found = PLACED.parse("_".join(split_numbers(text)))
    if [len(member) for member in found] != [n_classes]:
        raise InputError(f"A member is {n_classes} probabilities that sum to one.")
    return found[0]


def sandbox_members(start: str, placed: tuple[tuple[float, ...], ...], n_classes: int) -> Floats:
    own = np.reshape([p for p in placed if len(p) == n_classes], (-1, n_classes))
    return np.vstack([starting_members(start, n_classes), own / own.sum(axis=1, keepdims=True)])

"""Members placed by hand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Parameter, split_numbers
from ppu_core.base.errors import InputError
from ppu_core.experiments.studies.second_order.families import MEASURE_FAMILIES
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.second_order import PART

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

_UNIFORM_STEPS = {2: 20, 3: 6}  # By the number of classes. Both give about two dozen members.
_SUM_TOLERANCE = 0.01  # A link rounds each probability.


def starting_members(start: str, n_classes: int) -> Floats:
    if start == "uniform":
        return simplex_lattice(n_classes, _UNIFORM_STEPS[n_classes])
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
            min(p) >= 0 and 1 - _SUM_TOLERANCE < sum(p) < 1 + _SUM_TOLERANCE for p in members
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


@dataclass(frozen=True)
class SandboxRequest:
    """The members of `start`, and those of `placed` that have `n_classes` probabilities."""

    n_classes: int
    start: str = START.default
    placed: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class Sandbox:
    """`members` is (members, classes). `parts` is None while there are none."""

    request: SandboxRequest
    members: Floats
    parts: pd.DataFrame | None


def run_sandbox(request: SandboxRequest) -> Sandbox:
    n_classes = request.n_classes
    placed = np.reshape([p for p in request.placed if len(p) == n_classes], (-1, n_classes))
    placed = placed / placed.sum(axis=1, keepdims=True)
    members = np.vstack([starting_members(request.start, n_classes), placed])
    return Sandbox(request, members, _parts_by_family(members) if len(members) else None)


def _parts_by_family(members: Floats) -> pd.DataFrame:
    """A row per family and loss, and a column per part."""
    rows = {}
    for family in MEASURE_FAMILIES.values():
        for loss in LOSSES if family.takes_loss else ["log"]:
            name = family.label + f": {LOSSES[loss].label}" * family.takes_loss
            rows[name] = [
                uncertainty(family.method, members[:, None], **options)[0]
                for options in family.options(loss)
            ]
    return pd.DataFrame(rows, index=list(PART.options.values())).T

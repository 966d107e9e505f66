"""Members placed by hand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice, Parameter, split_numbers
from ppu_core.base.errors import InputError
from ppu_core.experiments.studies.second_order.families import MEASURE_FAMILIES, MeasureFamily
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
_TOLERANCE = Decimal("0.01")  # A sum this near one passes, however many digits were written.
_NEGLIGIBLE = 1e-3  # The table's last digit.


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


def _read_member(numbers: Sequence[str]) -> tuple[float, ...]:
    """The probabilities as written, if rounding can explain how far their sum is from one."""
    try:
        written = [Decimal(number) for number in numbers]
    except InvalidOperation:
        raise InputError("A member is a list of probabilities.") from None
    if not all(p.is_finite() and 0 <= p <= 1 for p in written):
        raise InputError("Each probability must be from 0 to 1.")
    # All count as rounded to the finest place written, so that 0.25, 0.7 is not "about one".
    places = max(1, *(-int(p.as_tuple().exponent) for p in written))
    slack = len(written) * Decimal("0.5") * Decimal("0.1") ** min(places, 9)
    total = sum(written, Decimal())
    # A sum exactly at the slack needs every number to have been a tie, as in 0.5, 0.6.
    if abs(total - 1) >= slack and abs(total - 1) > _TOLERANCE:
        raise InputError(f"These sum to {float(total):.6g}, too far from 1 to be taken as rounded.")
    return tuple(map(float, written))


class _Placed(Parameter):
    def check(self, value: Any) -> tuple[tuple[float, ...], ...]:
        texts = [text for text in value.split("~") if text]
        if len(texts) > MAX_PLACED:
            raise InputError(f"At most {MAX_PLACED} members can be placed.")
        return tuple(_read_member(text.split("_")) for text in texts)

    def spell(self, value: Any) -> str:
        return "~".join("_".join(f"{p:.12g}" for p in member) for member in value)


PLACED = _Placed("placed", "Placed members", ())


def typed_member(text: str, n_classes: int) -> tuple[float, ...]:
    numbers = split_numbers(text)
    if len(numbers) != n_classes:
        raise InputError(f"A member is {n_classes} probabilities that sum to one.")
    return _read_member(numbers)


@dataclass(frozen=True)
class SandboxRequest:
    """The members of `start`, and those of `placed` that have `n_classes` probabilities."""

    n_classes: int
    start: str = START.default
    placed: tuple[tuple[float, ...], ...] = ()

    @property
    def usable(self) -> list[tuple[float, ...]]:
        return [member for member in self.placed if len(member) == self.n_classes]


@dataclass(frozen=True)
class Sandbox:
    """`members` is (members, classes). `lower` and `upper` have a row per family and loss, and a
    column per part. They differ where a part is an interval, and are empty without members.
    """

    request: SandboxRequest
    members: Floats
    lower: pd.DataFrame
    upper: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """Each part as text: a number, or an interval."""
        lower, upper = (ends.map("{:.3f}".format) for ends in (self.lower, self.upper))
        return upper.where(lower == upper, "[" + lower + ", " + upper + "]")

    def notes(self) -> list[str]:
        """Sentences on whatever in the table may surprise."""
        (total, aleatoric, epistemic), notes = self.upper.to_numpy().T, []
        if (self.table() != self.upper.map("{:.3f}".format)).any(axis=None):
            notes.append(
                "An interval runs from the lowest to the highest entropy in the credal set, and "
                "the total adds the epistemic part to both ends."
            )
        for (name, family, _), whole, summed in zip(
            _rows(), total, aleatoric + epistemic, strict=True
        ):
            if family.why_no_sum:
                how = f"does not add up ({summed:.3f} against a total of {whole:.3f})"
                if abs(summed - whole) <= _NEGLIGIBLE:
                    how = "adds up here, but need not"
                notes.append(f"“{name}” {how}: {family.why_no_sum}.")
        lowest = self.members.min(axis=0)
        if ((lowest == 0) & (self.members.max(axis=0) > 0)).any():
            notes.append(
                "One member rules out a class that another allows, so the credal log-loss "
                "divergence is infinite; a floor of e⁻¹⁶ on probabilities keeps it finite here."
            )
        return notes

    def ignorance_note(self) -> str:
        """How the first row reads a uniform spread, if that is what the members are."""
        if self.request.start != "uniform" or self.request.usable:
            return ""
        total, aleatoric, _ = self.upper.iloc[0]
        return (
            "A uniform spread is complete ignorance, yet that row calls "
            f"{aleatoric / total:.0%} of it aleatoric."
        )

    def rescaling_note(self) -> str:
        """Which of the placed members were renormalised, if any."""
        rounded = [p for p in self.request.usable if not math.isclose(sum(p), 1)]
        if not rounded:
            return ""
        written = ", ".join(f"{p:g}" for p in rounded[-1])
        others = " So was each rounded member before it." if len(rounded) > 1 else ""
        return (
            f"{written} sums to {sum(rounded[-1]):g}, so it was taken as rounded and rescaled to "
            f"sum to 1.{others}"
        )


def run_sandbox(request: SandboxRequest) -> Sandbox:
    placed = np.reshape(request.usable, (-1, request.n_classes))
    placed = placed / placed.sum(axis=1, keepdims=True)
    members = np.vstack([starting_members(request.start, request.n_classes), placed])
    return Sandbox(request, members, _parts(members, lower=True), _parts(members, lower=False))


def _rows() -> list[tuple[str, MeasureFamily, str]]:
    """The name, family and loss of each row of the table."""
    return [
        (family.label + f": {LOSSES[loss].label}" * family.takes_loss, family, loss)
        for family in MEASURE_FAMILIES.values()
        for loss in (LOSSES if family.takes_loss else ["log"])
    ]


def _parts(members: Floats, lower: bool) -> pd.DataFrame:
    rows = {
        name: [
            uncertainty(family.method, members[:, None], **options)[0]
            for options in family.options(loss, lower)
        ]
        for name, family, loss in (_rows() if len(members) else [])
    }
    return pd.DataFrame(rows, index=list(PART.options.values())).T

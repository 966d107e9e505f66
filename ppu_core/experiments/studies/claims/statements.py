"""A claim as a lesson file states it: a sentence, the numbers in it, and their bounds."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.experiments.studies.claims.conditions import Expression
from ppu_core.measures.evaluation.ranks import rank_agreement

Changes = Mapping[str, str]
"""What differs from the step's link, spelled as in a link."""

SUMMARIES: dict[str, Callable[[Floats], Any]] = {"mean": np.mean, "min": np.min, "max": np.max}
COMPARISONS: dict[str, Callable[[Floats, Floats], Any]] = {
    "rank_correlation": rank_agreement,
    "rms_difference": lambda one, other: np.sqrt(np.mean((one - other) ** 2)),
}

_PLACEHOLDER = re.compile(r"\{(\w+)(%?)\}")


@dataclass(frozen=True)
class Measurement:
    """The statistic `take` of the quantity `of`, over the part of the map `where` all tests hold.

    The picture is the step's, changed by `at`. A comparison has its second picture in `against`.
    """

    of: Expression
    where: tuple[Expression, ...]
    take: str
    at: Changes
    against: Changes | None

    @classmethod
    def parse(cls, stored: Mapping[str, Any], control: str) -> "Measurement":
        if unknown := set(stored) - {"of", "where", "take", "at", "against"}:
            raise InputError(f"a number has no field {min(unknown)!r}")
        take, known = stored.get("take", "mean"), COMPARISONS if "against" in stored else SUMMARIES
        if take not in known:
            raise InputError(f"take must be one of {', '.join(known)}, not {take!r}")
        return cls(
            Expression.parse(stored["of"]),
            _expressions(stored.get("where", [])),
            take,
            _changes(stored.get("at", {}), control),
            _changes(stored["against"], control) if "against" in stored else None,
        )


@dataclass(frozen=True)
class Claim:
    """`text` names each of `numbers` in braces. The claim stands if all of `holds` are true."""

    text: str
    numbers: Mapping[str, Measurement]
    holds: tuple[Expression, ...]

    @classmethod
    def parse(cls, stored: Mapping[str, Any], control: str) -> "Claim":
        """Every key but `text` and `holds` names a number."""
        rest = dict(stored)
        text, holds = str(rest.pop("text")), _expressions(rest.pop("holds"))
        if not holds or not all(bound.compares for bound in holds):
            raise InputError("holds needs a comparison such as a < 2 * b")
        shown = {name for name, _ in _PLACEHOLDER.findall(text)}
        if missing := shown.union(*(bound.names for bound in holds)) - set(rest):
            raise InputError(f"a claim does not define {min(missing)!r}")
        return cls(text, {name: Measurement.parse(v, control) for name, v in rest.items()}, holds)

    def sentence(self, values: Mapping[str, float]) -> str:
        """The text with its numbers in bold. `{name%}` is a percentage."""
        return _PLACEHOLDER.sub(lambda at: f"**{_shown(values[at[1]], bool(at[2]))}**", self.text)


def _expressions(stored: Any) -> tuple[Expression, ...]:
    return tuple(map(Expression.parse, stored if isinstance(stored, list) else [stored]))


def _changes(stored: Any, control: str) -> Changes:
    """A bare value is one of the step's control."""
    changes = stored if isinstance(stored, dict) else {control: stored}
    return {key: str(v).lower() if isinstance(v, bool) else str(v) for key, v in changes.items()}


def _shown(value: float, percent: bool) -> str:
    if percent:
        return f"{value:.1%}".replace(".0%", "%")
    if 0.01 <= abs(value) < 1:
        return f"{value:.3f}"  # With its last zeros, as the pictures write it.
    digits = 2 if abs(value) < 0.1 else 3
    return np.format_float_positional(round(value, 7) + 0.0, digits, fractional=False, trim="-")

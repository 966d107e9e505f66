"""Comparisons that a lesson file spells, such as `0.5 * few < many < 0.9`. They are never run."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ppu_core.base.errors import InputError

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
_TERM = re.compile(rf"(?P<alone>{_NUMBER})|(?:(?P<factor>{_NUMBER})\s*\*\s*)?(?P<name>[a-z]\w*)")


@dataclass(frozen=True)
class Expression:
    """One term, or a chain of terms that must rise. A term is a factor and a name, or no name."""

    text: str
    terms: tuple[tuple[float, str], ...]

    @classmethod
    def parse(cls, text: object) -> "Expression":
        spelled = str(text)
        sign = ">" if ">" in spelled else "<"
        terms = []
        for part in spelled.split(sign):
            if not (found := _TERM.fullmatch(part.strip())):
                raise InputError(f"{spelled!r} is not a name, or a comparison such as a < 2 * b")
            terms.append((float(found["alone"] or found["factor"] or 1), found["name"] or ""))
        return cls(spelled, tuple(terms if sign == "<" else reversed(terms)))

    @property
    def names(self) -> set[str]:
        return {name for _, name in self.terms if name}

    @property
    def compares(self) -> bool:
        return len(self.terms) > 1

    def evaluate(self, look_up: Callable[[str], Any]) -> np.ndarray:
        """A single term's value, or where the chain holds. Names may be numbers or maps."""
        values = [factor * np.asarray(look_up(name) if name else 1) for factor, name in self.terms]
        if not self.compares:
            return values[0]
        rises = np.broadcast_arrays(*(low < high for low, high in pairwise(values)))
        return np.all(rises, axis=0)

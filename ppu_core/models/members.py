"""The one interface that every classifier and every source of members gives back."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ppu_core.base.arrays import Bools, Floats


class Members(Protocol):
    """The fitted members of one ensemble."""

    def proba(self, points: Any) -> Floats:
        """(members, points, classes)."""


@dataclass(frozen=True)
class Concatenated:
    """Groups of members, one after another."""

    groups: list[Members]

    def proba(self, points: Any) -> Floats:
        parts = [group.proba(points) for group in self.groups]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@dataclass(frozen=True)
class Subset:
    """Some of the members, which is how a warm start keeps fewer."""

    members: Members
    which: slice

    def proba(self, points: Any) -> Floats:
        return self.members.proba(points)[self.which]


def zero_absent_classes(proba: Floats, has_class: Bools) -> Floats:
    """Set the probability of each class that a member never saw to zero, in place."""
    lacking = ~has_class.all(axis=1)
    if lacking.any():
        kept = (proba[lacking] + 1e-300) * has_class[lacking, None]
        proba[lacking] = kept / kept.sum(axis=2, keepdims=True)
    return proba

"""What each member of an ensemble trains on, and what a classifier must give back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from sklearn.utils import check_random_state

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.streams import Stream


class Members(Protocol):
    """The fitted members of one ensemble."""

    def proba(self, points: Any) -> Floats:
        """(members, points, classes)."""


class Generator(Protocol):
    @property
    def n_classes(self) -> int: ...

    def sample(self, n_samples: int, random_state: Any = None) -> tuple[Floats, Ints]: ...


@dataclass(frozen=True)
class Sample:
    """Rows that one or more members share. `counts`, (members, rows), is each one's copies."""

    X: Floats
    y: Ints
    counts: Ints
    seeds: Ints


@dataclass(frozen=True)
class Resamples:
    """Member m trains on `X[rows[m]]` with `seeds[m]`. `y` holds indices into `classes`.

    X is one sample that all members share or, for fresh members, their samples end to end.
    Nothing about a member depends on how many follow it.
    """

    X: Any
    y: Ints
    classes: np.ndarray
    rows: Ints
    seeds: Ints

    @property
    def n_members(self) -> int:
        return len(self.seeds)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def n_rows(self) -> int:
        return self.rows.shape[1]

    def of(self, members: Ints) -> "Resamples":
        """Only some members, starting with the first, whose sample may set a scale or a kernel."""
        if len(self.y) == self.n_rows:
            return replace(self, rows=self.rows[members], seeds=self.seeds[members])
        kept = self.rows[members]
        rows = np.arange(kept.size).reshape(kept.shape)
        return Resamples(
            self.X[kept.ravel()], self.y[kept.ravel()], self.classes, rows, self.seeds[members]
        )

    def samples(self) -> Iterator[Sample]:
        """The members grouped by the sample that they share, in order."""
        size = self.n_rows
        together = self.n_members if len(self.y) == size else 1
        for first in range(0, self.n_members, together):
            members, own = slice(first, first + together), slice(first * size, (first + 1) * size)
            counts = [np.bincount(rows - own.start, minlength=size) for rows in self.rows[members]]
            yield Sample(self.X[own], self.y[own], np.array(counts), self.seeds[members])


@dataclass(frozen=True)
class Joined:
    """Groups of members, one after another."""

    groups: list[Members]

    def proba(self, points: Any) -> Floats:
        parts = [group.proba(points) for group in self.groups]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@dataclass(frozen=True)
class Some:
    members: Members
    which: slice

    def proba(self, points: Any) -> Floats:
        return self.members.proba(points)[self.which]


def member_seeds(random_state: Any, n_members: int) -> Ints:
    return check_random_state(random_state).randint(2**31 - 1, size=n_members)


def resample(
    X: Any, y: Ints, classes: np.ndarray, seeds: Ints, *, bootstrap: bool = False
) -> Resamples:
    """Members on one sample: each on a bootstrap of it, or all on the whole."""
    n_rows = len(y)
    if bootstrap:
        # Its own stream, so that the rows say nothing about the learner's random choices.
        rows = np.array(
            [
                np.random.default_rng([s, Stream.MEMBER_ROWS]).integers(n_rows, size=n_rows)
                for s in seeds
            ]
        )
    else:
        rows = np.broadcast_to(np.arange(n_rows), (len(seeds), n_rows))
    return Resamples(X, y, classes, rows, seeds)


def fresh_samples(toy: Generator, n_rows: int, random_state: Any, seeds: Ints) -> Resamples:
    """A sample per member. The first's is `toy.sample(n_rows, random_state)`."""
    sample_seeds = [[seed, Stream.MEMBER_ROWS] for seed in seeds]
    if random_state is not None:
        sample_seeds[0] = random_state
    samples = [toy.sample(n_rows, random_state=seed) for seed in sample_seeds]
    X, y = (np.concatenate(parts) for parts in zip(*samples, strict=True))
    rows = np.arange(len(y)).reshape(len(seeds), -1)
    return Resamples(X, y, np.arange(toy.n_classes), rows, seeds)

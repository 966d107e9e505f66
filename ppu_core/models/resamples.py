"""What each member of an ensemble trains on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from sklearn.utils import check_random_state

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.streams import Stream
from ppu_core.models.validation import as_input_errors


class Generator(Protocol):
    @property
    def n_classes(self) -> int: ...

    def sample(self, n_samples: int, random_state: Any = None) -> tuple[Floats, Ints]: ...


@dataclass(frozen=True)
class Sample:
    """Rows that members share. `counts`, (members, rows), is how much a row counts for each."""

    X: Floats
    y: Ints
    counts: Floats | Ints
    seeds: Ints


@dataclass(frozen=True)
class Resamples:
    """Member m trains on `X[rows[m]]` with `seeds[m]`. `y` holds indices into `classes`.

    X is one sample that all members share or, for fresh members, their samples end to end.
    Nothing about a member depends on how many follow it.

    Sample weights, one per row of X, come either as `weights` for the classifier to heed, or as
    the `chances` with which a bootstrap drew its rows.
    """

    X: Any
    y: Ints
    classes: np.ndarray
    rows: Ints
    seeds: Ints
    weights: Floats | None = None
    chances: Floats | None = None

    @property
    def n_members(self) -> int:
        return len(self.seeds)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def n_rows(self) -> int:
        return self.rows.shape[1]

    def has_class(self) -> Bools:
        """Whether each member has a row of each class, (members, classes)."""
        present = np.zeros((self.n_members, self.n_classes), dtype=bool)
        np.put_along_axis(present, self.y[self.rows], True, axis=1)
        return present

    def weighted_rows(self, member: int) -> tuple[Ints, Floats | Ints]:
        """A member's distinct rows, and how much each counts: its copies times its weight."""
        rows, copies = np.unique(self.rows[member], return_counts=True)
        return rows, copies if self.weights is None else copies * self.weights[rows]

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
            members, sample = (
                slice(first, first + together),
                slice(first * size, (first + 1) * size),
            )
            counts = [
                np.bincount(rows - sample.start, minlength=size) for rows in self.rows[members]
            ]
            weighted = np.array(counts) * (1 if self.weights is None else self.weights[sample])
            yield Sample(self.X[sample], self.y[sample], weighted, self.seeds[members])


def member_seeds(random_state: Any, n_members: int) -> Ints:
    if isinstance(random_state, bool):
        raise InputError(f"random_state must be a whole number, not {random_state}.")
    with as_input_errors():
        return check_random_state(random_state).randint(2**31 - 1, size=n_members)


def resample(
    X: Any,
    y: Ints,
    classes: np.ndarray,
    seeds: Ints,
    *,
    bootstrap: bool = False,
    weights: Floats | None = None,
) -> Resamples:
    """Members on one sample: each on a bootstrap of it, or all on the whole.

    A bootstrap draws rows in proportion to their `weights`. Otherwise the classifier gets them.
    """
    n_rows = len(y)
    if not bootstrap:
        rows = np.broadcast_to(np.arange(n_rows), (len(seeds), n_rows))
        return Resamples(X, y, classes, rows, seeds, weights)
    chances = None if weights is None or not np.ptp(weights) else weights / weights.sum()
    # A separate stream, so that the rows say nothing about the classifier's random choices.
    streams = (np.random.default_rng([seed, Stream.MEMBER_ROWS]) for seed in seeds)
    rows = np.array([rng.choice(n_rows, n_rows, p=chances) for rng in streams])
    return Resamples(X, y, classes, rows, seeds, chances=chances)


def fresh_samples(toy: Generator, n_rows: int, random_state: Any, seeds: Ints) -> Resamples:
    """A sample per member. The first's is `toy.sample(n_rows, random_state)`."""
    sample_seeds = [[seed, Stream.MEMBER_ROWS] for seed in seeds]
    if random_state is not None:
        sample_seeds[0] = random_state
    samples = [toy.sample(n_rows, random_state=seed) for seed in sample_seeds]
    X, y = (np.concatenate(parts) for parts in zip(*samples, strict=True))
    rows = np.arange(len(y)).reshape(len(seeds), -1)
    return Resamples(X, y, np.arange(toy.n_classes), rows, seeds)

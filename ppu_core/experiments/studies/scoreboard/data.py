"""Labelled rows for the benchmark tasks, and ways of putting some out of distribution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np
from sklearn import datasets

from ppu_core.base.arrays import Bools, Floats, Ints, Scaling
from ppu_core.base.declarations import Choice
from ppu_core.base.errors import InputError
from ppu_core.base.registry import Live, revision
from ppu_core.base.streams import Stream
from ppu_core.data.folds import assign_folds
from ppu_core.data.titanic import load_titanic
from ppu_core.data.toys import PROBLEMS, Toy
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.studies.masking import MaskedSplit, passenger_group
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.groups import training_groups
from ppu_core.tables.schema.preparing import prepare_labelled
from ppu_core.tables.schema.roles import leakage_cautions

MAX_ROWS_EACH = 500
UPLOAD = "upload"  # Stands for a visitor's table, beside the options of `SOURCE`.

_MASKED_SHARE = 0.15
_SHIFT, _SHIFTED_SHARE = 3.0, 0.25
_TOY_ROWS = 4 * MAX_ROWS_EACH
_MAX_TABLE_ROWS = 5000
_MIN_EACH = 5
_OVERSAMPLING = 3
_MIN_CLASSES_TO_HOLD_ONE_OUT = 3
_MIN_MEASUREMENT_VALUES = 6  # A column with fewer distinct values is taken for a code.


@dataclass(frozen=True)
class _Mask:
    """The rows of a generator that are hidden from training: a class, or a column's high end."""

    label: int = -1
    column: int = 0
    lowest: float = np.inf

    def covers(self, X: Floats, y: Ints) -> Bools:
        return (y == self.label) | (X[:, self.column] >= self.lowest)


_NO_MASK = _Mask()


@dataclass(frozen=True)
class _TrainingRows:
    """A generator of rows like a training set's: without the masked ones, and scaled alike."""

    toy: Toy
    mask: _Mask
    classes: tuple[int, ...]
    scaling: Scaling = field(repr=False)  # The repr is a cache key, beside the scaled rows.

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    def sample(self, n: int, random_state: Any = 0) -> tuple[Floats, Ints]:
        # A stream of its own, or seed 0 would repeat the source's rows, test rows included.
        stream = [*np.ravel(random_state).tolist(), Stream.MEMBER_ROWS]
        # A mask covers about a third of the rows at most, so this leaves more than enough.
        X, y = self.toy.sample(_OVERSAMPLING * n, random_state=np.random.default_rng(stream))
        kept = np.flatnonzero(~self.mask.covers(X, y))[:n]
        return self.scaling(X[kept]), np.searchsorted(self.classes, y[kept])


@dataclass(frozen=True, eq=False)
class Source:
    """Rows of one group stay on one side of a split. `maskable` marks natural rows to mask.

    `sampled_from` counts the labelled rows of a table that was too long to use whole.
    """

    X: Floats
    y: Ints
    groups: Ints | None = None
    maskable: Bools | None = None
    toy: Toy | None = None
    cautions: tuple[str, ...] = ()
    sampled_from: int | None = None

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    def halves(self, seed: int, among: Bools | None = None) -> tuple[Ints, Ints]:
        """Rows to train on and rows to test on, each in random order."""
        rng = np.random.default_rng([seed, Stream.TRAIN_TEST_SPLIT])
        rows = rng.permutation(len(self.y) if among is None else np.flatnonzero(among))
        groups = rows if self.groups is None else self.groups[rows]
        side = assign_folds(groups, self.y[rows], 2, rng) if len(rows) else rows
        train, test = rows[side == 0][:MAX_ROWS_EACH], rows[side == 1][:MAX_ROWS_EACH]
        if min(len(train), len(test)) < _MIN_EACH:
            raise InputError("Too few rows are left to train and test on. Use a longer table.")
        return train, test

    def masked_split(self, masked: Bools, seed: int) -> MaskedSplit:
        """Hide the `masked` rows, and halve the others."""
        return MaskedSplit(
            *self.halves(seed, among=~masked), np.flatnonzero(masked)[:MAX_ROWS_EACH]
        )

    def dataset(self, rows: Ints, scaled_on: Ints | None = None) -> Dataset:
        """With only the classes that the rows it is scaled on have, as a user would know."""
        known = rows if scaled_on is None else scaled_on
        classes = np.unique(self.y[known])
        names = tuple(f"class {label}" for label in range(max(2, len(classes))))
        codes = np.searchsorted(classes, self.y[rows])
        return Dataset(self.X[rows], codes, names, scaling=Scaling.of(self.X[known]))

    def training_set(self, rows: Ints, mask: _Mask = _NO_MASK) -> Dataset:
        """A `dataset` that, if there is a generator, also gives fresh samples outside the mask."""
        data = self.dataset(rows)
        if self.toy is None:
            return data
        classes = tuple(np.unique(self.y[rows]).tolist())
        # Training asks a toy for nothing but `sample` and `n_classes`.
        return replace(data, toy=cast(Toy, _TrainingRows(self.toy, mask, classes, data.scaling)))


def _toy(name: str, **options: int) -> Source:
    toy = Toy(name, **options)
    return Source(*toy.sample(_TOY_ROWS, random_state=0), toy=toy)


def _titanic() -> Source:
    titanic = load_titanic()
    return Source(titanic.X, titanic.y, maskable=passenger_group())


def _bundled(name: str) -> Source:
    return Source(*getattr(datasets, f"load_{name}")(return_X_y=True))


_TOYS: Live[tuple[str, Callable[[], Source]]] = Live(
    lambda: {name: (problem.label, partial(_toy, name)) for name, problem in PROBLEMS.items()}
)
_LOADERS = _TOYS | {
    "ring_blobs_3": ("Ring of blobs, three classes", partial(_toy, "ring_blobs", n_classes=3)),
    "titanic": ("Titanic", _titanic),
    **{
        name: (name.replace("_", " ").capitalize(), partial(_bundled, name))
        for name in ("iris", "wine", "breast_cancer", "digits")
    },
}
SOURCE = Choice(
    "data", "Data", "titanic", Live(lambda: {name: label for name, (label, _) in _LOADERS.items()})
)


def load_source(name: str) -> Source:
    return _load(name, revision())


@lru_cache(32)
def _load(name: str, revision: int) -> Source:
    return _LOADERS[name][1]()


def table_source(parsed: ParsedTable, target: str, ignore: Sequence[str] = ()) -> Source:
    table = prepare_labelled(parsed, target, ignore=ignore, use_text=False)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(table.labels.labelled))
    sampled_from = len(rows) if len(rows) > _MAX_TABLE_ROWS else None
    rows = rows[:_MAX_TABLE_ROWS]
    groups, _ = training_groups(table)
    X = Encoder.fit(table.features, rows).dense(table.features, rows)
    cautions = tuple(leakage_cautions(table.profile))
    return Source(
        X.astype(np.float64),
        table.labels.codes[rows],
        groups[rows],
        cautions=cautions,
        sampled_from=sampled_from,
    )


@dataclass(frozen=True)
class DetectionSplit:
    """Rows to train on, unseen rows like them, and rows unlike them."""

    data: Dataset
    in_distribution: Floats
    out_of_distribution: Floats


def masked_group(source: Source, seed: int) -> DetectionSplit:
    """Mask the source's `maskable` rows, or else the rows that are highest in one measurement."""
    if source.maskable is not None:
        return _without(source, source.maskable, _NO_MASK, seed)
    column = np.random.default_rng([seed, Stream.MASKED_COLUMN]).choice(_measurements(source.X))
    values = source.X[:, column]
    order = np.lexsort((np.random.default_rng(seed).random(len(values)), values))
    masked = np.isin(np.arange(len(values)), order[-int(_MASKED_SHARE * len(values)) :])
    return _without(source, masked, _Mask(column=int(column), lowest=values[masked].min()), seed)


def held_out_class(source: Source, seed: int) -> DetectionSplit:
    sizeable = np.flatnonzero(np.bincount(source.y) >= _MIN_EACH)
    if len(sizeable) < _MIN_CLASSES_TO_HOLD_ONE_OUT:
        raise InputError(
            "Holding a class out needs three or more. Choose other data or another task."
        )
    label = int(sizeable[seed % len(sizeable)])
    return _without(source, source.y == label, _Mask(label), seed)


def shifted_rows(source: Source, seed: int) -> DetectionSplit:
    """Test rows moved by three standard deviations in a quarter of the measurements."""
    (train, test), rng = source.halves(seed), np.random.default_rng([seed, Stream.SHIFTED_COLUMNS])
    columns = rng.permutation(_measurements(source.X))
    columns = columns[: int(np.ceil(_SHIFTED_SHARE * len(columns)))]
    moved = source.X[test]
    moved[:, columns] += (
        _SHIFT * source.X[:, columns].std(axis=0) * rng.choice([-1, 1], len(columns))
    )
    return DetectionSplit(source.training_set(train), source.X[test], moved)


def _without(source: Source, masked: Bools, mask: _Mask, seed: int) -> DetectionSplit:
    split = source.masked_split(masked, seed)
    return DetectionSplit(
        source.training_set(split.training, mask), source.X[split.held_out], source.X[split.masked]
    )


def _measurements(X: Floats) -> Ints:
    """The columns with more than a few values, if any has."""
    counts = np.array([len(np.unique(column)) for column in X.T])
    return np.flatnonzero(counts >= min(_MIN_MEASUREMENT_VALUES, counts.max()))

"""The rows that an experiment trains on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import UNSCALED, Floats, Ints, Scaling
from ppu_core.base.digests import digest
from ppu_core.base.errors import InputError
from ppu_core.base.streams import Stream
from ppu_core.base.wording import counted, quoted
from ppu_core.data.toys import Toy
from ppu_core.experiments.engine.settings import Settings
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.labels import parse_labels

HELD_OUT_ROWS = 2000
EVALUATION_ROWS = 1000  # Fewer, for studies that evaluate many runs.
MAX_ROWS, MAX_CLASSES = 10_000, 7
MIN_ROWS = 4
AXIS_NAMES = ("x₁", "x₂")
REFERENCE_ROWS = 1000

_REFERENCE_SHARE = 0.25
_MAX_MAGNITUDE = 1e30  # Larger numbers count as missing, which keeps them within float32.


@dataclass(frozen=True)
class TableOrigin:
    """The label column of a dataset's table, and how many rows it has, could give, and gave."""

    target: str
    n_rows: int
    n_complete: int
    n_used: int

    @property
    def notes(self) -> list[str]:
        """A sentence for each reason why rows of the table are not in the dataset."""
        notes, n_incomplete = [], self.n_rows - self.n_complete
        if self.n_used < self.n_complete:
            notes.append(
                f"A random sample of {self.n_used:,} of the table's {self.n_complete:,} "
                f"{'complete ' * bool(n_incomplete)}rows is used."
            )
        if n_incomplete:
            notes.append(f"The map leaves out {counted(n_incomplete, 'row')} with a value missing.")
        return notes


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows with labels 0, 1, ... and, if they are an untouched sample of it, their generator.

    Models see the rows through `scaling`. Without a generator, `reference` holds rows like these
    that no model trains on. Rows from a user's table have an `origin`.
    """

    X: Floats
    y: Ints
    class_names: tuple[str, ...]
    toy: Toy | None = None
    axis_names: tuple[str, str] = AXIS_NAMES
    scaling: Scaling = UNSCALED
    reference: Floats | None = None
    origin: TableOrigin | None = None

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def key(self) -> tuple[bytes, int, str]:
        return digest(self.scaling(self.X), self.y), self.n_classes, repr(self.toy)


def toy_dataset(settings: Settings) -> Dataset:
    toy = settings.toy()
    X, y = toy.sample(settings["n_samples"], random_state=settings["seed"])
    return Dataset(X, y, tuple(f"class {label}" for label in range(toy.n_classes)), toy)


def held_out(toy: Toy, seed: int, n_rows: int = HELD_OUT_ROWS) -> tuple[Floats, Ints]:
    """Rows from a stream that no member trains on."""
    return toy.sample(n_rows, random_state=[seed, Stream.HELD_OUT_ROWS])


def reference_rows(data: Dataset, seed: int) -> Floats:
    """The rows whose scores a percentile is measured against."""
    if data.toy:
        return data.toy.sample(REFERENCE_ROWS, random_state=[seed, Stream.REFERENCE_ROWS])[0]
    assert data.reference is not None
    return data.reference


def setting_aside(data: Dataset, seed: int) -> Dataset:
    """Keep a quarter of the rows from training as reference rows, unless a generator has more."""
    if data.toy:
        return data
    aside = np.random.default_rng(seed).permutation(len(data.y)) < _REFERENCE_SHARE * len(data.y)
    return replace(data, X=data.X[~aside], y=data.y[~aside], reference=data.X[aside])


def table_dataset(across: Column, up: Column, target: pd.Series) -> Dataset:
    """Two numeric columns and a label. Incomplete rows are left out, and a long table sampled."""
    labels = parse_labels(target, str(target.name))
    if len(labels.classes) > MAX_CLASSES:
        raise InputError(
            f"{quoted(target.name)} has {len(labels.classes)} classes, and a map shows at most "
            f"{MAX_CLASSES}. Pick another column."
        )
    X = np.column_stack([across.values, up.values])
    complete = np.flatnonzero((np.abs(X) < _MAX_MAGNITUDE).all(axis=1) & labels.labelled)
    if len(complete) < MIN_ROWS:
        raise InputError("Hardly any row has both numbers and a label. Pick other columns.")
    rows = np.random.default_rng(0).permutation(complete)[:MAX_ROWS]
    names = tuple(map(str, labels.classes))
    axes = across.name, up.name
    origin = TableOrigin(str(target.name), len(X), len(complete), len(rows))
    scaling = Scaling.of(X[rows])
    return Dataset(X[rows], labels.codes[rows], names, None, axes, scaling, origin=origin)

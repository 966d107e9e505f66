"""The rows that an experiment trains on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import UNSCALED, Floats, Ints, Scaling
from ppu_core.base.errors import InputError
from ppu_core.data.tables.columns import Column
from ppu_core.data.tables.labels import parse_labels
from ppu_core.data.tables.wording import quoted
from ppu_core.data.toys import Toy
from ppu_core.experiments.cache import digest
from ppu_core.experiments.settings import Settings

HELD_OUT_ROWS = 2000
MOST_ROWS, MOST_CLASSES = 10_000, 7
FEWEST_ROWS = 4
ORDINARY_ROWS, ORDINARY_STREAM = 1000, 3

_ORDINARY_SHARE = 0.25


@dataclass(frozen=True)
class Dataset:
    """Rows with labels 0, 1, ... and, if they are an untouched sample of it, their generator.

    Models see the rows through `scaling`. Without a generator, `ordinary` holds rows like these
    that no model trains on.
    """

    X: Floats
    y: Ints
    class_names: tuple[str, ...]
    toy: Toy | None = None
    axis_names: tuple[str, str] = ("x₁", "x₂")
    scaling: Scaling = UNSCALED
    ordinary: Floats | None = None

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
    return toy.sample(n_rows, random_state=[seed, 2])


def ordinary_rows(data: Dataset, seed: int) -> Floats:
    """The rows whose scores a percentile is measured against."""
    if data.toy:
        return data.toy.sample(ORDINARY_ROWS, random_state=[seed, ORDINARY_STREAM])[0]
    assert data.ordinary is not None
    return data.ordinary


def setting_aside(data: Dataset, seed: int) -> Dataset:
    """With a quarter of the rows kept from training as ordinary ones, unless it can draw more."""
    if data.toy:
        return data
    aside = np.random.default_rng(seed).permutation(len(data.y)) < _ORDINARY_SHARE * len(data.y)
    return replace(data, X=data.X[~aside], y=data.y[~aside], ordinary=data.X[aside])


def table_dataset(across: Column, up: Column, target: pd.Series) -> Dataset:
    """Two numeric columns and a label. Incomplete rows are left out, and a long table sampled."""
    labels = parse_labels(target, str(target.name))
    if len(labels.classes) > MOST_CLASSES:
        raise InputError(
            f"{quoted(target.name)} has {len(labels.classes)} classes, and a map shows at most "
            f"{MOST_CLASSES}. Pick another column."
        )
    X = np.column_stack([across.values, up.values])
    complete = np.flatnonzero((np.abs(X) < 1e30).all(axis=1) & labels.labelled)
    if len(complete) < FEWEST_ROWS:
        raise InputError("Hardly any row has both numbers and a label. Pick other columns.")
    rows = np.random.default_rng(0).permutation(complete)[:MOST_ROWS]
    names = tuple(map(str, labels.classes))
    axes = across.name, up.name
    return Dataset(X[rows], labels.codes[rows], names, None, axes, Scaling.of(X[rows]))

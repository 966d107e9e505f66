"""Rows that stem from one record, though no identifier says so and some of their cells differ.

A model that trains on one such row knows the label of the others. Three kinds of link are tried:
rows equal in most columns, rows close in most columns, and rows equal in one many-valued column.
A kind counts only if linked rows share their label far more often than rows that are next alike.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import bdtr

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import linked_groups
from ppu_core.tables.parse.columns import Column, Features

MAX_GROUP_ROWS = 100

_N_PROBES, _N_PARTNERS = 512, 64
_MAX_COLUMNS = 32
_MAX_SEARCHED_ROWS, _N_SLABS = 16_000, 8
_MAX_KEY_ROWS = 50_000
_CLEAREST_SHARE = 0.25  # Of the probes: those whose partners stand out most pick the columns.
_STABLE_SHARE = 0.9  # Of pairs of copies, that must agree in a column.
_CLOSE = 0.6  # Standard deviations.
_RADII = 0.4 * 2.0 ** -np.arange(0, 8, 0.25)  # Root mean square over the columns, widest first.
_WIDER, _MAX_GROWTH = 1.4, 1.3  # Widening brings in few rows if those within are copies.
_MIN_GAIN = 0.01
_MIN_EXCESS = 1.05  # Distinct rows after shuffling each column, over those in the table.
_MIN_RECORDS = 20  # With copies. Fewer are the cells of a coarse table.
_MIN_KEY_SHARE = 0.3  # Of the rows, that must share their value with another.
_MIXING_PENALTY = 4
_MAX_DISAGREEMENT, _FALSE_ALARM = 0.5, 1e-3
_FAR = 1e9  # Stands for a blank, in standard deviations.


@dataclass(frozen=True)
class Link:
    """Rows are linked if they are `equal` in some columns and close in others.

    Close means a Euclidean distance under 1, with each column in units of its tolerance.
    """

    equal: tuple[str, ...]
    tolerances: Mapping[str, float] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.equal, *self.tolerances)

    def groups(self, features: Features) -> Ints:
        """An id per row. Rows that share a commonplace value, such as zero, stay apart."""
        ids: Ints = features.only(self.equal).duplicate_ids()
        if self.tolerances:
            scaled = [_finite(features[n].values, step) for n, step in self.tolerances.items()]
            points = np.column_stack([2.0 * ids, *scaled])
            _, near = KDTree(points).query(points, 8, distance_upper_bound=1, workers=-1)
            rows, ranks = np.nonzero(near < len(points))
            ids = linked_groups(len(points), rows, near[rows, ranks])
        commonplace = np.bincount(ids)[ids] > MAX_GROUP_ROWS
        return pd.factorize(np.where(commonplace, -1 - np.arange(len(ids)), ids))[0]


def find_link(features: Features, y: Ints) -> Link | None:
    """How near copies can be known, if these labelled rows have any."""
    if len(y) < 2 * _MIN_RECORDS or not np.ptp(y):
        return None
    rng = np.random.default_rng(0)
    keys = [column for column in features if _is_key(column, y)]
    pool = _pool(features, rng)
    probes = _Probes(features.take(pool), y[pool], rng)
    found = [link for link in probes.candidates() if probes.confirm(link)]
    found += [Link((column.name,)) for column in keys[:_MAX_COLUMNS]]
    return max(found, key=lambda link: _merit(link.groups(features), y), default=None)


def _merit(groups: Ints, y: Ints) -> float:
    """The rows joined, less a penalty for joining labels that differ, which chance would do."""
    n_groups, gini = groups.max() + 1, 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    mixed = len(pd.unique(groups * (y.max() + 1) + y)) - n_groups
    return float(len(y) - n_groups - _MIXING_PENALTY * mixed / gini)


def _share_labels(linked_differ: Bools, others_differ: Bools, n_tests: int = 1) -> bool:
    """A sign test, over rows that each have one linked partner and one that is only alike."""
    against, support = (
        (linked_differ & ~others_differ).sum(),
        (others_differ & ~linked_differ).sum(),
    )
    beyond_chance = bdtr(against, against + support, 0.5) < _FALSE_ALARM / n_tests
    return bool(beyond_chance and linked_differ.sum() <= _MAX_DISAGREEMENT * others_differ.sum())


def _is_key(column: Column, y: Ints) -> bool:
    """Whether equal values share a label and neighbouring values do not, as with identifiers."""
    filled = np.flatnonzero(~column.missing())
    order = filled[np.argsort(column.values[filled])][:_MAX_KEY_ROWS]
    _, starts, sizes = np.unique(column.values[order], return_index=True, return_counts=True)
    repeats = np.flatnonzero((sizes[:-1] > 1) & (sizes[:-1] <= MAX_GROUP_ROWS))
    enough = _MIN_KEY_SHARE * min(len(y), _MAX_KEY_ROWS)
    if len(repeats) < _MIN_RECORDS or sizes[repeats].sum() < enough:
        return False
    labels = y[order]
    first, last = labels[starts[repeats]], labels[starts[repeats + 1] - 1]
    return _share_labels(first != last, first != labels[starts[repeats + 1]], n_tests=10)


def _pool(features: Features, rng: np.random.Generator) -> Ints:
    """Rows to search. A random sample would part the copies; runs of sorted values keep them."""
    if features.n_rows <= _MAX_SEARCHED_ROWS:
        return rng.permutation(features.n_rows)
    columns = _richest(features)[:_N_SLABS]
    size = _MAX_SEARCHED_ROWS // len(columns)
    starts = rng.integers(features.n_rows - size, size=len(columns))
    slabs = [np.argsort(c.values)[at : at + size] for c, at in zip(columns, starts, strict=True)]
    return rng.permutation(np.unique(np.concatenate(slabs)))


def _richest(features: Features) -> list[Column]:
    """The columns, those with the most values first."""
    return sorted(features, key=lambda column: -len(pd.unique(column.values[:_MAX_SEARCHED_ROWS])))


def _finite(values: Floats, scale: float) -> Floats:
    return np.nan_to_num(values.clip(-_FAR * scale, _FAR * scale) / scale, nan=2 * _FAR)


def _deviation(column: Column) -> float:
    """The spread of the bulk of the values. Unequal categories lie one deviation apart or more."""
    known = column.values[np.abs(column.values) < 1e30]
    if column.is_categorical or not len(known):
        return 1.0
    return max(float(known.clip(*np.quantile(known, [0.01, 0.99])).std()), 1e-30)


def _plateau(distances: Floats, radii: Floats) -> float | None:
    """The widest radius around which the number of rows within it hardly grows, if there is one."""
    found, least = None, _MAX_GROWTH
    for radius in radii:
        within, wider = (distances <= radius).sum(), (distances <= _WIDER * radius).sum()
        if 0 < wider < least * within and wider < distances.size / 2:
            found, least = float(radius), wider / within - _MIN_GAIN
        elif found:
            break
    return found


class _Probes:
    """Some rows, each with the rows most like it, the likest first.

    Likeness is a sum of logarithms over the columns, so that agreeing closely in a few outweighs
    differing freely in the others.
    """

    def __init__(self, features: Features, y: Ints, rng: np.random.Generator) -> None:
        self._features, self._y, self._rng = features, y, rng
        columns = _richest(features)[:_MAX_COLUMNS]
        self._names = np.array([column.name for column in columns], object)
        self._scales = np.array([_deviation(column) for column in columns])
        self._numeric = np.array([not column.is_categorical for column in columns])
        points = [_finite(c.values, scale) for c, scale in zip(columns, self._scales, strict=True)]
        count = min(_N_PROBES, features.n_rows)
        cost = np.zeros((count, features.n_rows), np.float32)
        for column, values in zip(columns, points, strict=True):
            codes, single = column.codes() + 1, (values - np.median(values)).astype(np.float32)
            # Sharing a common value says little.
            ties = (np.bincount(codes)[codes[:count]] / len(codes)).astype(np.float32)
            apart = np.abs(single[:count, None] - single)
            cost += np.log(np.clip(apart, ties[:, None], 1, out=apart), out=apart)
        np.fill_diagonal(cost, np.inf)
        reach = min(_N_PARTNERS, features.n_rows - 1)
        near = np.sort(cost.argpartition(reach - 1, axis=1)[:, :reach], axis=1)
        order = np.take_along_axis(cost, near, 1).argsort(axis=1, kind="stable")
        self._partners = np.take_along_axis(near, order, 1)
        self._steps = np.diff(np.take_along_axis(cost, self._partners, 1), axis=1)
        self._apart = np.stack([np.abs(v[self._partners] - v[:count, None]) for v in points], 2)

    def candidates(self) -> Iterator[Link]:
        """Links on the columns in which the partners that stand out from the rest agree."""
        clearest = np.argsort(-self._steps.max(axis=1))[
            : int(_CLEAREST_SHARE * len(self._steps)) + 1
        ]
        last = self._steps[clearest].argmax(axis=1)
        weights = (np.arange(self._partners.shape[1]) <= last[:, None]) / (last[:, None] + 1)

        def stable(radius: float) -> Bools:
            agree = self._apart[clearest] <= radius
            return np.einsum("pk,pkc->c", weights, agree) >= _STABLE_SHARE * len(clearest)

        equal = stable(0)
        if equal.any():
            yield Link(tuple(self._names[equal]))
        close = np.flatnonzero(stable(_CLOSE) & ~equal & self._numeric)
        if len(close):
            same = (self._apart[:, :, equal] == 0).all(axis=2)
            distances = np.where(same, np.linalg.norm(self._apart[:, :, close], axis=2), np.inf)
            if radius := _plateau(distances, _RADII * np.sqrt(len(close))):
                steps = zip(self._names[close], radius * self._scales[close], strict=True)
                yield Link(tuple(self._names[equal]), dict(steps))

    def confirm(self, link: Link) -> bool:
        """Whether the link joins more rows than chance would, and they share their labels."""
        groups, probes = link.groups(self._features), np.arange(len(self._partners))
        inside = groups[self._partners] == groups[probes, None]
        usable = inside.any(axis=1) & ~inside.all(axis=1)
        linked, other = (self._partners[probes, side.argmax(axis=1)] for side in (inside, ~inside))
        differ = ((self._y[partner] != self._y[probes])[usable] for partner in (linked, other))
        if (np.bincount(groups) > 1).sum() < _MIN_RECORDS or not _share_labels(*differ):
            return False
        shuffled = {
            name: self._rng.permutation(self._features[name].values) for name in link.columns
        }
        by_chance = link.groups(self._features.with_values(shuffled))
        return bool(by_chance.max() >= _MIN_EXCESS * groups.max())

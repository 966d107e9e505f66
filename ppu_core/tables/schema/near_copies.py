"""Finding near duplicates: rows from one record that differ in some cells and have no shared id.

A model that trains on one such row knows the label of the others, so they must stay in one fold.
Three kinds of link are tried: rows equal in most columns, rows close in most columns, and rows
equal in one column with many values. A link is accepted only if linked rows share their label far
more often than the most similar unlinked rows do.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from joblib import cpu_count
from scipy.spatial import KDTree
from scipy.special import bdtr

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import linked_groups, set_apart
from ppu_core.tables.parse.columns import Column, Features

MAX_GROUP_ROWS = 100

_N_QUERIES, _N_NEIGHBOURS = 512, 64
_MAX_COLUMNS = 32
_MAX_SEARCHED_ROWS, _N_RUNS = 16_000, 8
_MAX_KEY_ROWS = 50_000
_CLEAREST_SHARE = 0.25  # Of the queries: those whose neighbours stand out most pick the columns.
_STABLE_SHARE = 0.9  # Of pairs of copies, that must agree in a column.
_CLOSE = 0.6  # Standard deviations.
_RADII = 0.4 * 2.0 ** -np.arange(0, 8, 0.25)  # Root mean square over the columns, widest first.
_WIDER, _MAX_GROWTH = 1.4, 1.3  # Widening brings in few rows if those within are copies.
_MIN_GAIN = 0.01
_MIN_EXCESS = 1.05  # Distinct rows after shuffling each column, over those in the table.
_MIN_RECORDS = 20  # With copies. Fewer are the cells of a coarse table.
_MIN_KEY_SHARE = 0.3  # Of the rows, that must share their value with another.
_MIXING_PENALTY = 4
_MAX_DISAGREEMENT, _SIGNIFICANCE = 0.5, 1e-3
_FAR = 1e9  # Stands for a blank, in standard deviations.
_N_LINKED = 8  # Nearest rows to link each row to. Larger groups join up through chains.
_N_KEY_TESTS = 10  # A Bonferroni correction for testing many columns.
_BULK_QUANTILES = [0.01, 0.99]
_MIN_DEVIATION, _MAX_MAGNITUDE = 1e-30, 1e30
_SEED = 0  # Fixed, so that a table always gets the same groups.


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
        """Return a group id per row. Rows that share a very common value, like 0, stay apart."""
        ids: Ints = features.only(self.equal).duplicate_ids()
        if self.tolerances:
            scaled = [_finite(features[n].values, step) for n, step in self.tolerances.items()]
            points = np.column_stack([2.0 * ids, *scaled])
            _, near = KDTree(points).query(
                points, _N_LINKED, distance_upper_bound=1, workers=cpu_count()
            )
            rows, ranks = np.nonzero(near < len(points))
            ids = linked_groups(len(points), rows, near[rows, ranks])
        return set_apart(ids, np.bincount(ids)[ids] > MAX_GROUP_ROWS)


def find_link(features: Features, y: Ints) -> Link | None:
    """Return the rule that best links the near duplicates among labelled rows, if any."""
    if len(y) < 2 * _MIN_RECORDS or not np.ptp(y):
        return None
    rng = np.random.default_rng(_SEED)
    keys = [column for column in features if _is_key(column, y)]
    rows = _search_rows(features, rng)
    sample = _NeighbourSample(features.take(rows), y[rows], rng)
    found = [link for link in sample.candidates() if sample.confirm(link)]
    found += [Link((column.name,)) for column in keys[:_MAX_COLUMNS]]
    return max(found, key=lambda link: _link_score(link.groups(features), y), default=None)


def _link_score(groups: Ints, y: Ints) -> float:
    """Count the rows that a link merges, less a penalty for merging different labels."""
    n_groups, gini = groups.max() + 1, 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    mixed = len(pd.unique(groups * (y.max() + 1) + y)) - n_groups
    return float(len(y) - n_groups - _MIXING_PENALTY * mixed / gini)


def _share_labels(linked_differ: Bools, others_differ: Bools, n_tests: int = 1) -> bool:
    """Sign-test whether rows share a label with a linked neighbour more than an unlinked one."""
    against, support = (
        (linked_differ & ~others_differ).sum(),
        (others_differ & ~linked_differ).sum(),
    )
    beyond_chance = bdtr(against, against + support, 0.5) < _SIGNIFICANCE / n_tests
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
    return _share_labels(first != last, first != labels[starts[repeats + 1]], n_tests=_N_KEY_TESTS)


def _search_rows(features: Features, rng: np.random.Generator) -> Ints:
    """Choose the rows to search for duplicates.

    A random sample would seldom hold both rows of a pair, so runs of sorted values are taken.
    """
    if features.n_rows <= _MAX_SEARCHED_ROWS:
        return rng.permutation(features.n_rows)
    columns = _by_distinct_values(features)[:_N_RUNS]
    size = _MAX_SEARCHED_ROWS // len(columns)
    starts = rng.integers(features.n_rows - size, size=len(columns))
    runs = [np.argsort(c.values)[at : at + size] for c, at in zip(columns, starts, strict=True)]
    return rng.permutation(np.unique(np.concatenate(runs)))


def _by_distinct_values(features: Features) -> list[Column]:
    """The columns, those with the most values first."""
    return sorted(features, key=lambda column: -len(pd.unique(column.values[:_MAX_SEARCHED_ROWS])))


def _finite(values: Floats, scale: float) -> Floats:
    return np.nan_to_num(values.clip(-_FAR * scale, _FAR * scale) / scale, nan=2 * _FAR)


def _deviation(column: Column) -> float:
    """Return the standard deviation without outliers, or 1 for a categorical column."""
    known = column.values[np.abs(column.values) < _MAX_MAGNITUDE]
    if column.is_categorical or not len(known):
        return 1.0
    return max(float(known.clip(*np.quantile(known, _BULK_QUANTILES)).std()), _MIN_DEVIATION)


def _plateau(distances: Floats, radii: Floats) -> float | None:
    """The widest radius around which the number of rows within it hardly grows, if there is one."""
    found, max_growth = None, _MAX_GROWTH
    for radius in radii:
        within, wider = (distances <= radius).sum(), (distances <= _WIDER * radius).sum()
        if 0 < wider < max_growth * within and wider < distances.size / 2:
            found, max_growth = float(radius), wider / within - _MIN_GAIN
        elif found:
            break
    return found


class _NeighbourSample:
    """A sample of query rows, each with its nearest neighbours in order.

    The distance is a sum of logarithms over the columns, so that agreeing closely in a few columns
    outweighs large differences in the others.
    """

    def __init__(self, features: Features, y: Ints, rng: np.random.Generator) -> None:
        self._features, self._y, self._rng = features, y, rng
        columns = _by_distinct_values(features)[:_MAX_COLUMNS]
        self._names = np.array([column.name for column in columns], object)
        self._scales = np.array([_deviation(column) for column in columns])
        self._numeric = np.array([not column.is_categorical for column in columns])
        points = [_finite(c.values, scale) for c, scale in zip(columns, self._scales, strict=True)]
        count = min(_N_QUERIES, features.n_rows)
        cost = np.zeros((count, features.n_rows), np.float32)
        for column, values in zip(columns, points, strict=True):
            codes, single = column.codes() + 1, (values - np.median(values)).astype(np.float32)
            # Sharing a common value says little.
            ties = (np.bincount(codes)[codes[:count]] / len(codes)).astype(np.float32)
            apart = np.abs(single[:count, None] - single)
            cost += np.log(np.clip(apart, ties[:, None], 1, out=apart), out=apart)
        np.fill_diagonal(cost, np.inf)
        reach = min(_N_NEIGHBOURS, features.n_rows - 1)
        near = np.sort(cost.argpartition(reach - 1, axis=1)[:, :reach], axis=1)
        order = np.take_along_axis(cost, near, 1).argsort(axis=1, kind="stable")
        self._neighbours = np.take_along_axis(near, order, 1)
        self._cost_gaps = np.diff(np.take_along_axis(cost, self._neighbours, 1), axis=1)
        self._distances = np.stack(
            [np.abs(v[self._neighbours] - v[:count, None]) for v in points], 2
        )

    def candidates(self) -> Iterator[Link]:
        """Propose links on the columns in which rows agree with unusually close neighbours."""
        clearest = np.argsort(-self._cost_gaps.max(axis=1))[
            : int(_CLEAREST_SHARE * len(self._cost_gaps)) + 1
        ]
        last = self._cost_gaps[clearest].argmax(axis=1)
        weights = (np.arange(self._neighbours.shape[1]) <= last[:, None]) / (last[:, None] + 1)

        def stable(radius: float) -> Bools:
            agree = self._distances[clearest] <= radius
            return np.einsum("pk,pkc->c", weights, agree) >= _STABLE_SHARE * len(clearest)

        equal = stable(0)
        if equal.any():
            yield Link(tuple(self._names[equal]))
        close = np.flatnonzero(stable(_CLOSE) & ~equal & self._numeric)
        if len(close):
            same = (self._distances[:, :, equal] == 0).all(axis=2)
            distances = np.where(same, np.linalg.norm(self._distances[:, :, close], axis=2), np.inf)
            if radius := _plateau(distances, _RADII * np.sqrt(len(close))):
                steps = zip(self._names[close], radius * self._scales[close], strict=True)
                yield Link(tuple(self._names[equal]), dict(steps))

    def confirm(self, link: Link) -> bool:
        """Whether the link joins more rows than chance would, and they share their labels."""
        groups, queries = link.groups(self._features), np.arange(len(self._neighbours))
        inside = groups[self._neighbours] == groups[queries, None]
        usable = inside.any(axis=1) & ~inside.all(axis=1)
        linked, other = (
            self._neighbours[queries, side.argmax(axis=1)] for side in (inside, ~inside)
        )
        differ = ((self._y[neighbour] != self._y[queries])[usable] for neighbour in (linked, other))
        if (np.bincount(groups) > 1).sum() < _MIN_RECORDS or not _share_labels(*differ):
            return False
        shuffled = {
            name: self._rng.permutation(self._features[name].values) for name in link.columns
        }
        by_chance = link.groups(self._features.with_values(shuffled))
        return bool(by_chance.max() >= _MIN_EXCESS * groups.max())

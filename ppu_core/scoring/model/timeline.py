"""The latest labelled rows, which are the evidence when a table has a time or drifts along one."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, rankdata

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.groups import first_of_each
from ppu_core.base.wording import quoted
from ppu_core.models.classical.trees import proba_from_margins, train_booster
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.names import require_name
from ppu_core.tables.parse.columns import Column, Features
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.labels import Labels
from ppu_core.tables.schema.preparing import LabelledTable

LATEST_SHARE = 0.3

_MIN_EACH_SIDE = 10
_MIN_DRIFT_ROWS, _MAX_DRIFT_ROWS = 100, 6000
_MAX_DRIFT_COLUMNS, _MAX_DRIFT_CLASSES = 100, 3
_FALSE_ALARM = 0.01
_LARGE_SHARE = 0.1
_MAX_DEVIATIONS = 3
_BOOSTING, _ROUNDS = {"max_depth": 4, "eta": 0.3, "max_bin": 32}, 20
# The label depends on such a date through age, and next week's rows have no later ones.
_NAMES_A_BIRTH = re.compile(r"birth|born|\bdob\b|geb(urt|oort)|naissance|nac?s?cim|nascita", re.I)


@dataclass(frozen=True, eq=False)
class Timeline:
    """The time column's name, and the labelled rows that come after `cut` in it."""

    name: str
    latest: Ints
    cut: float

    def is_earlier(self, times: Floats) -> bool:
        """Whether most of these times come before the latest rows."""
        return bool((times <= self.cut).sum() > len(times) / 2)


def chosen_timeline(source: ParsedTable, name: str, table: LabelledTable, groups: Ints) -> Timeline:
    """Along the column that the user named."""
    column = source.columns[require_name(name, source.names, "to use as time")]
    if column.kind not in ("date", "number"):
        raise InputError(f"{quoted(name)} holds no dates or numbers. Name a date column as time.")
    if timeline := _split(column, np.flatnonzero(table.labels.labelled), groups):
        return timeline
    raise InputError(
        f"{quoted(name)} does not part the labelled rows into earlier and later ones, with "
        f"{_MIN_EACH_SIDE} of each. Name a column with more dates as time, or none."
    )


def drifting_timeline(table: LabelledTable, groups: Ints) -> Timeline | None:
    """Along the date column in which the labels' relation to the features changes most, if any.

    A small model is cross-fitted without the dates. Drift shows as a trend, over time, in its
    residuals or in their product with a feature (a score test).
    """
    dates = [column for column in table.features if column.kind == "date"]
    clocks = [column for column in dates if not _NAMES_A_BIRTH.search(column.name)]
    labelled = np.flatnonzero(table.labels.labelled)
    if not clocks:
        return None
    rows = first_of_each(groups, np.random.default_rng(0).permutation(labelled))[:_MAX_DRIFT_ROWS]
    if len(rows) < _MIN_DRIFT_ROWS:
        return None
    others = table.features.without([column.name for column in clocks])
    terms = _residual_terms(others.take(rows), table.labels.codes[rows])
    trends = [trend(column.values[rows], terms) for column in clocks]
    if max(trends) < norm.isf(_FALSE_ALARM / (2 * len(clocks) * terms.shape[1])):
        return None
    timeline = _split(clocks[int(np.argmax(trends))], labelled, groups)
    return timeline if timeline and _has_all_classes(timeline, table.labels) else None


def _has_all_classes(timeline: Timeline, labels: Labels) -> bool:
    """Whether both periods have every large class. The seasons of one year, for one, do not."""
    late = np.bincount(labels.codes[timeline.latest], minlength=len(labels.classes))
    large = labels.counts >= _LARGE_SHARE * labels.counts.sum()
    return bool(((late > 0) & (late < labels.counts))[large].all())


def _residual_terms(features: Features, y: Ints) -> Floats:
    """(rows, terms), each with a mean that is the same at all times unless the table drifts."""
    largest = np.argsort(-np.bincount(y), kind="stable")[:_MAX_DRIFT_CLASSES]
    # Smaller classes are taken as one.
    y = np.where(y[:, None] == largest, np.arange(len(largest)), len(largest)).min(axis=1)
    truth = np.eye(max(y.max() + 1, 2))[y]
    if not features.names:
        return truth
    X = Encoder.fit(features).dense(features)
    relevance = np.abs((X - X.mean(axis=0)).T @ truth).max(axis=1)
    X = X[:, np.argsort(-relevance, kind="stable")[:_MAX_DRIFT_COLUMNS]]
    halves, proba = np.arange(len(y)) % 2, np.empty_like(truth)
    for fitted in (halves == 0, halves == 1):
        booster = train_booster(X[fitted], y[fitted], truth.shape[1], _ROUNDS, _BOOSTING)
        margins = booster.inplace_predict(X[~fitted], predict_type="margin")
        proba[~fitted] = proba_from_margins(margins).T
    residuals = (truth - proba)[:, :-1]
    factors = np.column_stack(
        [np.ones(len(y)), proba - proba.mean(axis=0), X.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS)]
    )
    return (residuals[:, :, None] * factors[:, None]).reshape(len(y), -1)


def trend(times: Floats, terms: Floats) -> float:
    """The largest z of any term's correlation with the order in time."""
    known = ~np.isnan(times)
    if known.sum() < len(times) / 2:
        return 0.0
    order = rankdata(times[known]) - (known.sum() + 1) / 2
    products = (terms[known] - terms[known].mean(axis=0)) * order[:, None]
    spread = np.sqrt((products**2).sum(axis=0))
    return float((np.abs(products.sum(axis=0)) / np.where(spread > 0, spread, 1)).max())


def _split(column: Column, labelled: Ints, groups: Ints) -> Timeline | None:
    times = np.nan_to_num(column.values[labelled], nan=-np.inf)
    # The cut falls between two times, as near to the wanted share as ties allow.
    moments, counts = np.unique(times, return_counts=True)
    later_share = 1 - np.cumsum(counts) / len(times)
    usable = np.where(later_share > 0, np.abs(later_share - LATEST_SHARE), np.inf)
    cut = moments[usable.argmin()]
    late = times > cut
    if min(late.sum(), len(np.unique(groups[labelled[~late]]))) < _MIN_EACH_SIDE:
        return None
    return Timeline(column.name, labelled[late], float(cut))

"""Replacing each free-text column by a linear model's scores, which never saw their own row.

A labelled row's scores come from a model fitted without its group, and other rows' from one that
was fitted on all the labelled rows. The members can therefore trust both alike.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import first_of_each, join_groups
from ppu_core.data.folds import assign_folds
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.leakage import leakage_warning
from ppu_core.tables.schema.preparing import LabelledTable
from ppu_core.tables.text.hashing import MAX_CHARACTERS, N_BUCKETS, HashedTexts
from ppu_core.tables.text.model import TextModel, TextScorer, unfamiliar_share

# With many folds, each fold's scores are distributed nearly as the final model's are.
_N_FOLDS, _N_LARGE_FOLDS, _LARGE_CHARACTERS = 10, 5, 3_000_000
_MAX_FITTED_CHARACTERS = 30_000_000
_MIN_FAMILIAR_GROUPS = 3
_MIN_PHRASE_GROUPS = 5  # A text that so many groups share is a stock phrase, and not a copy.
_COMMON_SHARE, _MIN_COMMON_GROUPS = 0.02, 20
_MIN_Z, _BLANK_P_VALUE = 1.65, 0.01
_SEED = 0  # Fixed, so that a table always gets the same roles.


@dataclass(frozen=True, eq=False)
class FittedText:
    """A column's model, and its `values`, (rows, features), for every row of the table."""

    model: TextModel
    values: Floats
    is_informative: bool


def join_copied_texts(groups: Ints, column: Column) -> Ints:
    """The groups, joined where they share a text that is too rare to be a stock phrase."""
    is_copy = ~column.missing() & (_n_groups(column.values, groups) < _MIN_PHRASE_GROUPS)
    ids = np.where(is_copy, column.values, -1 - np.arange(len(groups)))
    return join_groups(groups, pd.factorize(ids)[0])


def fit_text(column: Column, y: Ints, groups: Ints, latest: Ints | None = None) -> FittedText:
    """Cross-fit on the rows whose class in `y` is not negative.

    The labels of the `latest` rows reach no labelled row's scores, since those rows stand for
    the future.
    """
    labelled = np.flatnonzero((y >= 0) & ~column.missing())
    rows, n_characters = _fitted_rows(column, labelled, groups)
    levels, places = np.unique(column.values[rows], return_inverse=True)
    texts = HashedTexts.of(column.levels[levels].tolist() or [""])
    targets = _targets(y, rows)
    n_groups = _groups_per_bucket(texts, places, groups[rows])
    scorer = TextScorer.fit(texts, places, targets)
    model = TextModel(column.name, scorer, n_groups >= _MIN_FAMILIAR_GROUPS)

    n_folds = _N_FOLDS if n_characters < _LARGE_CHARACTERS else _N_LARGE_FOLDS
    is_late = np.isin(rows, [] if latest is None else latest)
    folds, rng = np.full(len(rows), n_folds), np.random.default_rng(_SEED)
    if len(early := rows[~is_late]):
        folds[~is_late] = assign_folds(groups[early], y[early], n_folds, rng)
    held_out = np.empty(targets.shape)
    for fold in np.unique(folds):
        held = folds == fold
        fitted = ~is_late & ~np.isin(groups[rows], groups[rows[held]])
        without = TextScorer.fit(texts, places[fitted], targets[fitted])
        held_out[held] = without(texts.take(places[held]))
    # A row's own group makes no word familiar to it.
    unfamiliar = unfamiliar_share(texts, n_groups > _MIN_FAMILIAR_GROUPS)[places]

    # A very common text has one value in new rows. Were it to have one in each fold, that would
    # look like a shift, and a single label hardly moves it.
    common = max(_MIN_COMMON_GROUPS, _COMMON_SHARE * len(np.unique(groups[rows])))
    is_rare = _n_groups(places, groups[rows]) < common
    values = np.empty((len(y), targets.shape[1] + 1))
    values[rows[is_rare]] = np.column_stack([held_out, unfamiliar])[is_rare]
    others = np.setdiff1d(np.arange(len(y)), rows[is_rare])
    values[others] = model.values(column.take(others))
    independent = first_of_each(groups, np.flatnonzero(y >= 0))
    is_informative = _agree(held_out, targets, groups[rows]) or _differ_by_class(
        column.missing()[independent], y[independent]
    )
    return FittedText(model, values, is_informative)


def with_texts(table: LabelledTable, texts: list[FittedText]) -> LabelledTable:
    """With each text's features in the place of its column, and a warning if it leaks."""
    by_name = {text.model.name: text for text in texts}
    columns: list[Column] = []
    for column in table.features:
        if (text := by_name.get(column.source)) is None:
            columns.append(column)
        elif column.name == column.source:
            columns += text.model.columns(text.values)
    profile = tuple(
        replace(entry, warning=leakage_warning(_verdicts(by_name[entry.name]), table.labels))
        if entry.name in by_name
        else entry
        for entry in table.profile
    )
    return replace(
        table,
        features=replace(table.features, columns=tuple(columns)),
        profile=profile,
        texts=tuple(text.model for text in texts),
    )


def _verdicts(text: FittedText) -> Column:
    """What the text alone says of each row: its one score, or the class with the highest."""
    scores = text.values[:, :-1]
    best = np.where(np.isnan(scores[:, 0]), np.nan, scores.argmax(axis=1))
    return Column(text.model.name, "text", scores[:, 0] if scores.shape[1] == 1 else best)


def _fitted_rows(column: Column, labelled: Ints, groups: Ints) -> tuple[Ints, int]:
    """As many whole groups as time and memory allow, and the length of their texts."""
    lengths = np.minimum(column.levels.str.len().to_numpy(), MAX_CHARACTERS)
    lengths, ids = lengths[column.values[labelled]], pd.factorize(groups[labelled])[0]
    sizes = np.bincount(ids, lengths)
    order = np.random.default_rng(_SEED).permutation(len(sizes))
    chosen = np.isin(ids, order[np.cumsum(sizes[order]) - sizes[order] < _MAX_FITTED_CHARACTERS])
    return labelled[chosen], int(lengths[chosen].sum())


def _targets(y: Ints, rows: Ints) -> Floats:
    """Each class's indicator less its share. For two classes, the second's is enough."""
    indicators = np.eye(y.max() + 1, dtype=np.float32)[y[rows]]
    indicators -= indicators.sum(axis=0) / max(len(rows), 1)
    return indicators[:, 1:] if y.max() == 1 else indicators


def _n_groups(codes: Ints, groups: Ints) -> Ints:
    """For each row, the number of groups in which its code occurs."""
    return pd.Series(groups).groupby(codes).transform("nunique").to_numpy()


def _groups_per_bucket(texts: HashedTexts, places: Ints, groups: Ints) -> Ints:
    ids = pd.factorize(groups)[0]
    shape = (len(ids), texts.tokens.shape[0])
    members = csr_array((np.ones(len(ids), np.float32), (ids, places)), shape=shape)
    return np.bincount(texts.token_buckets[(members @ texts.tokens).indices], minlength=N_BUCKETS)


def _agree(scores: Floats, targets: Floats, groups: Ints) -> bool:
    """Whether held-out scores rise with the targets by more than chance would make them."""
    centred = scores - scores.sum(axis=0) / max(len(scores), 1)
    products = np.bincount(pd.factorize(groups)[0], (centred * targets).sum(axis=1))
    # Two similar texts each predict the other, which doubles the variance of the sum.
    return bool(products.sum() > _MIN_Z * np.sqrt(2 * products @ products))


def _differ_by_class(is_blank: Bools, y: Ints) -> bool:
    """Whether the classes leave the text blank at different rates."""
    table = pd.crosstab(is_blank, y)
    return bool(chi2_contingency(table).pvalue < _BLANK_P_VALUE)

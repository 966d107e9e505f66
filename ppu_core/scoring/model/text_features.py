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
from ppu_core.base.groups import first_of_each
from ppu_core.data.folds import assign_folds
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.leakage import leakage_warning
from ppu_core.tables.schema.preparing import LabelledTable
from ppu_core.tables.text.copies import groups_sharing
from ppu_core.tables.text.hashing import MAX_CHARACTERS, N_BUCKETS, HashedTexts
from ppu_core.tables.text.model import TextModel, TextScorer, unfamiliar_share

# With many folds, each fold's scores are distributed nearly as the final model's are.
_N_FOLDS, _N_LARGE_FOLDS, _LARGE_CHARACTERS = 10, 5, 3_000_000
_MAX_FITTED_CHARACTERS = 30_000_000
_MIN_FAMILIAR_GROUPS = 3
_COMMON_SHARE, _MIN_COMMON_GROUPS = 0.02, 20
_MIN_Z, _BLANK_P_VALUE = 1.65, 0.01
_SEED = 0  # Fixed, so that a table always gets the same roles.


@dataclass(frozen=True, eq=False)
class FittedText:
    """A column's model, and its `values`, (rows, features), for every row of the table."""

    model: TextModel
    values: Floats
    is_informative: bool


def fit_text(column: Column, y: Ints, groups: Ints, latest: Ints | None = None) -> FittedText:
    """Cross-fit on the rows whose class in `y` is not negative.

    The `latest` rows stand for the future, so they are scored from the earlier rows alone.
    """
    labelled = np.flatnonzero((y >= 0) & ~column.missing())
    is_late = np.isin(np.arange(len(y)), [] if latest is None else latest)
    rows, n_folds = _fitted_rows(column, labelled, groups)
    levels, places = np.unique(column.values[rows], return_inverse=True)
    texts = HashedTexts.of(column.levels[levels].tolist() or [""])
    targets = _targets(y, rows)

    def scorer(fitted: Bools) -> TextScorer:
        share = (1 + int(fitted.sum())) / (1 + len(rows))
        return TextScorer.fit(texts, places[fitted], targets[fitted], share)

    n_groups = _groups_per_bucket(texts, places, groups[rows])
    final = scorer(np.ones(len(rows), bool))
    model = TextModel(column.name, final, n_groups >= _MIN_FAMILIAR_GROUPS)
    values = np.empty((len(y), targets.shape[1] + 1))
    # A row's own group makes no word familiar to it.
    values[rows, -1] = unfamiliar_share(texts, n_groups > _MIN_FAMILIAR_GROUPS)[places]
    folds, is_early = np.full(len(rows), n_folds), ~is_late[rows]
    if len(early := rows[is_early]):
        rng = np.random.default_rng(_SEED)
        folds[is_early] = assign_folds(groups[early], y[early], n_folds, rng)
    others = np.setdiff1d(np.arange(len(y)), rows)
    for fold in np.unique(folds):
        held = rows[folds == fold]
        without = scorer(is_early & ~np.isin(groups[rows], groups[held]))
        values[held, :-1] = without(texts.take(places[folds == fold]))
        if fold == n_folds:
            late, others = others[is_late[others]], others[~is_late[others]]
            values[late] = replace(model, scorer=without).values(column.take(late))

    independent = first_of_each(groups, np.flatnonzero(y >= 0))
    is_informative = _agree(values[rows, :-1], targets, groups[rows]) or _differ_by_class(
        column.missing()[independent], y[independent]
    )
    others = np.union1d(others, _with_common_text(column, early, groups))
    values[others] = model.values(column.take(others))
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
    """As many whole groups as time and memory allow, and the number of folds for them."""
    lengths = np.minimum(column.levels.str.len().to_numpy(), MAX_CHARACTERS)
    lengths, ids = lengths[column.values[labelled]], pd.factorize(groups[labelled])[0]
    sizes = np.bincount(ids, lengths)
    order = np.random.default_rng(_SEED).permutation(len(sizes))
    chosen = np.isin(ids, order[np.cumsum(sizes[order]) - sizes[order] < _MAX_FITTED_CHARACTERS])
    return labelled[chosen], _N_FOLDS if sizes.sum() < _LARGE_CHARACTERS else _N_LARGE_FOLDS


def _with_common_text(column: Column, fitted: Ints, groups: Ints) -> Ints:
    """The rows whose text is so common among the `fitted` ones that no one label moves its scores.

    It has one value in new rows. Were it to have one in each fold, that would look like a shift.
    """
    codes, needed = column.values[fitted], _COMMON_SHARE * len(np.unique(groups[fitted]))
    common = codes[groups_sharing(codes, groups[fitted]) >= max(_MIN_COMMON_GROUPS, needed)]
    return np.flatnonzero(np.isin(column.values, common))


def _targets(y: Ints, rows: Ints) -> Floats:
    """Each class's indicator less its share. For two classes, the second's is enough."""
    indicators = np.eye(y.max() + 1, dtype=np.float32)[y[rows]]
    indicators -= indicators.sum(axis=0) / max(len(rows), 1)
    return indicators[:, 1:] if y.max() == 1 else indicators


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

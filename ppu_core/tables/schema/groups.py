"""Which rows of a table form a group, and so must stay on one side of any split."""

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.groups import first_of_each, join_groups, set_apart
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.schema.near_copies import Link, find_link
from ppu_core.tables.schema.preparing import LabelledTable

# Duplicates coincide if independent columns would give this share of them, or if they make up
# this share of the table.
_BY_CHANCE, _COMMONPLACE = 0.05, 0.05
_MIN_COMMONPLACE_ROWS = 30


def training_groups(table: LabelledTable, near_copies: bool = True) -> tuple[Ints, Link | None]:
    """A group id per row, and the link between near copies if the labelled rows have any."""
    groups = group_ids(table.features, table.column_groups, None)
    rows = first_of_each(groups, np.flatnonzero(table.labels.labelled))
    features = table.features if len(rows) == len(groups) else table.features.take(rows)
    link = find_link(features, table.labels.codes[rows]) if near_copies else None
    return (join_groups(groups, link.groups(table.features)) if link else groups), link


def group_ids(features: Features, column_groups: Ints | None, link: Link | None) -> Ints:
    """An id per row, shared by rows with one value in the group column, and by copies."""
    groups = _copy_ids(features)
    for more in (column_groups, link.groups(features) if link else None):
        groups = groups if more is None else join_groups(more, groups)
    return groups


def _copy_ids(features: Features) -> Ints:
    """Ids shared by duplicate rows, except where few possible values make them coincide.

    With three yes/no columns every row has duplicates, and so will every new row. Keeping those
    together would hide from a model all that it needs to know.
    """
    ids, n_rows = features.duplicate_ids(), features.n_rows
    sizes = np.bincount(ids)[ids]
    if sizes.max() == 1:
        return ids
    log_chance: Floats = np.zeros(n_rows)
    for column in features:
        codes = column.codes() + 1
        log_chance += np.log(np.bincount(codes)[codes] / n_rows)
    by_chance = n_rows * np.exp(log_chance)
    coincide = (by_chance >= _BY_CHANCE * sizes) | (
        sizes > max(_MIN_COMMONPLACE_ROWS, _COMMONPLACE * n_rows)
    )
    return set_apart(ids, coincide)

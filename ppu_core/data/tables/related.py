"""Units: sets of rows that are not independent, and so must stay on one side of any split."""

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.data.folds import first_of_each, join_groups
from ppu_core.data.tables.columns import Features
from ppu_core.data.tables.near_copies import Link, find_link
from ppu_core.data.tables.preparing import TrainingTable

# Duplicates coincide if independent columns would give this share of them, or if they make up
# this share of the table.
_BY_CHANCE, _COMMONPLACE = 0.05, 0.05


def training_units(table: TrainingTable, near_copies: bool = True) -> tuple[Ints, Link | None]:
    """A unit id per row, and the link between near copies if the labelled rows have any."""
    units = unit_ids(table.features, table.groups, None)
    rows = first_of_each(units, np.flatnonzero(table.labels.labelled))
    features = table.features if len(rows) == len(units) else table.features.take(rows)
    link = find_link(features, table.labels.codes[rows]) if near_copies else None
    return (join_groups(units, link.groups(table.features)) if link else units), link


def unit_ids(features: Features, groups: Ints | None, link: Link | None) -> Ints:
    """An id per row, shared by a group's rows, by duplicates and by near copies."""
    units = _copy_ids(features)
    for more in (groups, link.groups(features) if link else None):
        units = units if more is None else join_groups(more, units)
    return units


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
    coincide = (by_chance >= _BY_CHANCE * sizes) | (sizes > max(30, _COMMONPLACE * n_rows))
    return pd.factorize(np.where(coincide, -1 - np.arange(n_rows), ids))[0]

"""A parsed table with a target, as features, labels and groups."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import binom

from ppu_core.base.arrays import Ints
from ppu_core.base.groups import set_apart
from ppu_core.tables.cells import MISSING_WORDS, Cells
from ppu_core.tables.names import require_name
from ppu_core.tables.parse.columns import Column, Features
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.parse.written_units import refuse_mixed_units
from ppu_core.tables.schema.labels import Labels, parse_labels
from ppu_core.tables.schema.leakage import leakage_warning
from ppu_core.tables.schema.roles import (
    ColumnProfile,
    Names,
    NoFeaturesError,
    assign_roles,
    likely_target,
)
from ppu_core.tables.text.model import TextModel

SIZEABLE_ROWS = 20

_GUESSING_ROWS = 2000
_MAX_REASONS = 6
_BY_CHANCE = 0.01
_MIN_AMOUNT_VALUES = 10
_MAX_FILLED = 0.75  # Of the share that is filled in among the labelled rows.


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Every array has one entry per row of the frame, with or without a label.

    `column_groups` holds the ids of the group column, if there is one. Free text is among the
    `features` as categories, until the scores of its model in `texts` take its place.
    """

    target: str
    labels: Labels
    features: Features
    column_groups: Ints | None
    profile: tuple[ColumnProfile, ...]
    texts: tuple[TextModel, ...] = ()


def profile_columns(table: ParsedTable, target: str | None = None) -> list[ColumnProfile]:
    """Each column's type and default role, for a preview of a table that cannot be scored yet."""
    return assign_roles(table.columns, target, (), (), None)


def guess_target(table: ParsedTable) -> str:
    """The column that is likeliest to be the one to predict."""
    n_rows = len(table.frame)
    spread_out = np.arange(0, n_rows, max(1, n_rows // _GUESSING_ROWS))
    return likely_target({name: column.take(spread_out) for name, column in table.columns.items()})


def prepare_labelled(
    table: ParsedTable,
    target: Hashable,
    *,
    ignore: Names = (),
    keep: Names = (),
    group: Hashable = None,
    use_text: bool = True,
) -> LabelledTable:
    """Give each column its role. `group` is a name, None to look for one, or False for none.

    A caller that fits no text model turns off `use_text`.
    """
    target = require_name(target, table.names, "to use as the target")
    labels, columns = parse_labels(table.cells[target], target), table.columns
    profile = assign_roles(columns, target, ignore, keep, group)
    for at, entry in enumerate(profile):
        if entry.kind == "text" and entry.role == "feature" and not use_text:
            profile[at] = replace(entry, role="left out", reason="free text")
    used = [entry.name for entry in profile if entry.role == "feature"]
    if not used:
        reasons = "; ".join(
            f"'{entry.name}': {entry.reason}"
            for entry in profile[:_MAX_REASONS]
            if entry.role != "target"
        )
        raise NoFeaturesError(
            f"No column is left to predict from ({reasons or 'there is only the target'}). "
            "Add columns that describe each row, or keep one that was left out."
        )
    refuse_mixed_units(columns[name] for name in used)
    groups = None
    for at, entry in enumerate(profile):
        if entry.role == "feature" and entry.kind != "text":
            profile[at] = replace(entry, warning=leakage_warning(columns[entry.name], labels))
        elif entry.role == "target":
            profile[at] = replace(entry, n_missing=int((~labels.labelled).sum()))
        elif entry.role == "group":
            groups = group_column_ids(table.cells[entry.name])
    return LabelledTable(target, labels, table.features(used), groups, tuple(profile))


def unfilled_features(
    labelled: Features, new: Features, profile: Iterable[ColumnProfile]
) -> list[str]:
    """Features that the rows to score do not have yet: blank, or at a placeholder such as zero."""
    leaking = {entry.name for entry in profile if entry.warning}
    return [
        before.name
        for before, now in zip(labelled, new, strict=True)
        if before.name == before.source and _is_unfilled(before, now, before.name in leaking)
    ]


def _is_unfilled(before: Column, now: Column, is_leaking: bool) -> bool:
    if is_leaking and now.missing().all():
        return True  # However few the rows: the blank would be read as an outcome.
    if len(now.values) < SIZEABLE_ROWS or not (
        is_leaking or (now.missing() | (now.values == 0)).all()
    ):
        return False
    is_amount = before.kind == "number" and before.codes().max() >= _MIN_AMOUNT_VALUES
    old, new = (column.missing() | ((column.values == 0) & is_amount) for column in (before, now))
    if is_leaking and (now.values == now.values[0]).all():
        old, new = before.values == now.values[0], np.ones(len(new), bool)
    # Some of the rows may have their outcome already.
    most_filled = _MAX_FILLED * (1 - old.mean()) if is_leaking else 0
    by_chance = binom.sf(new.sum() - 1, len(new), old.mean())
    return bool(1 - new.mean() <= most_filled and by_chance < _BY_CHANCE)


def group_column_ids(column: pd.Series) -> Ints:
    """An id per row, from the text, since long identifiers collide as floats.

    A blank is a group of one.
    """
    cells = Cells.of(column)
    ids = pd.factorize(cells.keys().to_pandas())[0][cells.codes]
    return set_apart(ids, cells.among(MISSING_WORDS)[cells.codes])

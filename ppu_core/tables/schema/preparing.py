"""A training table, and new tables after it, parsed into features, labels and groups."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binom

from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed
from ppu_core.tables.cells import MISSING_WORDS, Cells, Codes, as_text
from ppu_core.tables.names import match_names, named_columns, require_name, suggestion
from ppu_core.tables.parse.columns import Column, Features
from ppu_core.tables.parse.parsing import parse_columns
from ppu_core.tables.parse.written_units import refuse_mixed_units
from ppu_core.tables.schema.labels import NO_LABEL, UNSEEN_LABEL, Labels, parse_labels
from ppu_core.tables.schema.leakage import leakage_warning
from ppu_core.tables.schema.roles import (
    ColumnProfile,
    Names,
    NoFeaturesError,
    assign_roles,
    likely_target,
)

SIZEABLE_ROWS = 20

_BY_CHANCE = 0.01
_MIN_AMOUNT_VALUES = 10
_MAX_FILLED = 0.75  # Of the share that is filled in among the labelled rows.


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Every array has one entry per row of the frame, with or without a label."""

    target: str
    labels: Labels
    features: Features
    column_groups: NDArray[np.intp] | None
    profile: tuple[ColumnProfile, ...]


@dataclass(frozen=True, eq=False)
class NewTable:
    """`labels` is None unless the table has the target column, with a label in it.

    `unknown_classes` are its labels that the training table lacks.
    """

    features: Features
    labels: Codes | None
    column_groups: NDArray[np.intp] | None
    unknown_classes: tuple[str, ...]


def profile_columns(frame: pd.DataFrame) -> list[ColumnProfile]:
    """Each column's type and default role, for a preview before the target is picked."""
    columns, _ = parse_columns(named_columns(frame), frame.attrs.get("separator"))
    return assign_roles(columns, None, (), (), None)


def guess_target(frame: pd.DataFrame) -> str:
    spread_out = frame.iloc[:: max(1, len(frame) // 2000)]
    return likely_target(parse_columns(named_columns(spread_out), frame.attrs.get("separator"))[0])


def prepare_labelled(
    frame: pd.DataFrame,
    target: Hashable,
    *,
    ignore: Names = (),
    keep: Names = (),
    group: Hashable = None,
) -> LabelledTable:
    """Parse a text or typed frame. `group` is a name, None to look for one, or False for none."""
    series = named_columns(frame)
    target = require_name(target, list(series), "to use as the target")
    labels = parse_labels(series[target], target)
    columns, notes = parse_columns(series, frame.attrs.get("separator"))
    profile = assign_roles(columns, target, ignore, keep, group)
    used = [entry.name for entry in profile if entry.role == "feature"]
    if not used:
        reasons = "; ".join(
            f"'{entry.name}': {entry.reason}" for entry in profile[:6] if entry.role != "target"
        )
        raise NoFeaturesError(
            f"No column is left to predict from ({reasons or 'there is only the target'}). "
            "Add columns that describe each row, or keep one that was left out."
        )
    refuse_mixed_units(columns[name] for name in used)
    groups = None
    for at, entry in enumerate(profile):
        if entry.role == "feature":
            profile[at] = replace(entry, warning=leakage_warning(columns[entry.name], labels))
        elif entry.role == "target":
            profile[at] = replace(entry, n_missing=int((~labels.labelled).sum()))
        elif entry.role == "group":
            groups = _group_ids(series[entry.name])
    features = Features(
        tuple(columns[name] for name in used),
        len(frame),
        tuple(note for name in used for note in notes[name]),
    )
    return LabelledTable(target, labels, features, groups, tuple(profile))


def prepare_new(frame: pd.DataFrame, training: LabelledTable) -> NewTable:
    """Parse a table to be scored, with its features named and ordered as in training."""
    series = named_columns(frame)
    wanted = training.features.names
    # A column that has a training column's exact name stands in for no other.
    exact = {entry.name for entry in training.profile} & set(series)
    spare = [name for name in series if name not in exact]
    group = [entry.name for entry in training.profile if entry.role == "group"]
    found = match_names([*wanted, training.target, *group], spare) | {name: name for name in exact}
    missing = set(wanted) - set(found)
    if absent := [entry.name for entry in training.profile if entry.name in missing]:
        raise InputError(
            f"The new table lacks the column{'s' * (len(absent) > 1)} {listed(absent, 20)}."
            f"{suggestion(absent[0], spare)} Add what is missing, or ignore it in training."
        )
    # Its other columns are parsed too, as evidence of how it writes numbers and dates.
    used = {found[name] for name in wanted}
    others = {name: cells.iloc[:1000] for name, cells in series.items() if name not in used}
    columns, notes = parse_columns(
        others | {name: series[found[name]] for name in wanted},
        frame.attrs.get("separator"),
        like={column.name: column for column in training.features},
    )
    refuse_mixed_units(columns[name] for name in wanted)
    features = Features(
        tuple(columns[name] for name in wanted),
        len(frame),
        tuple(note for name in wanted for note in notes[name]),
    )
    groups = next((_group_ids(series[found[name]]) for name in group if name in found), None)
    target = found.get(training.target)
    if target is None or ((labels := training.labels.match(series[target])) == NO_LABEL).all():
        return NewTable(features, None, groups, ())
    unknown = as_text(series[target][labels == UNSEEN_LABEL]).to_pandas().str.strip()
    return NewTable(features, labels, groups, tuple(unknown[~unknown.str.lower().duplicated()]))


def unfilled_features(training: LabelledTable, new: Features) -> list[str]:
    """Features that the rows to score do not have yet: blank, or at a placeholder such as zero."""
    leaking = {entry.name for entry in training.profile if entry.warning}
    labelled = np.flatnonzero(training.labels.labelled)
    return [
        before.name
        for before, now in zip(training.features, new, strict=True)
        if _is_unfilled(before.take(labelled), now, before.name in leaking)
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


def _group_ids(column: pd.Series) -> NDArray[np.intp]:
    """From the text, since long identifiers collide as floats. A blank is a group of one."""
    cells = Cells.of(column)
    ids = pd.factorize(cells.keys().to_pandas())[0][cells.codes]
    blank = cells.among(MISSING_WORDS)[cells.codes]
    return pd.factorize(np.where(blank, -1 - np.arange(len(ids)), ids))[0]

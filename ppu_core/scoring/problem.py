"""A labelled table under a job: its features, its labels, and which of its rows are related."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.data.tables.columns import Features
from ppu_core.data.tables.names import match_names, named_columns, require_name
from ppu_core.data.tables.parsing import parse_columns
from ppu_core.data.tables.preparing import TrainingTable, prepare_training
from ppu_core.data.tables.roles import NoFeaturesError, Role
from ppu_core.data.tables.wording import quoted
from ppu_core.experiments.cache import digest
from ppu_core.experiments.folds import join_groups
from ppu_core.scoring.given import Given, given_predictions
from ppu_core.scoring.job import Job

LATEST_SHARE = 0.3

_FEWEST_UNITS = 3
_FEWEST_EACH_SIDE = 10
# Duplicates coincide if independent columns would give this share of them, or if they make up
# this share of the table.
_BY_CHANCE, _COMMONPLACE = 0.05, 0.05


@dataclass(frozen=True, eq=False)
class Problem:
    """`units` has an id per row, shared by a group's rows and by copies of a row.

    `latest` is the labelled rows that come last in time, if the job has a time column.
    `blank` names the features that were dropped because a new table had nothing in them.
    """

    frame: pd.DataFrame
    job: Job
    table: TrainingTable
    units: Ints
    latest: Ints | None
    model: Any
    given: Given | None
    blank: tuple[str, ...] = ()

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.table.labels.labelled)

    @property
    def n_classes(self) -> int:
        return len(self.table.labels.classes)

    def column_with(self, role: Role) -> str | None:
        return next((entry.name for entry in self.table.profile if entry.role == role), None)

    def timeless(self, features: Features) -> Features:
        """Without the time column, in which new rows are expected to be unlike the old."""
        others = features.without([self.column_with("time") or ""])
        return others if others.names else features


def prepare_problem(frame: pd.DataFrame, job: Job, model: Any = None) -> Problem:
    table = prepare_table(frame, job)
    job = replace(job, target=table.target)
    units = _units(table)
    if len(np.unique(units[table.labels.labelled])) < _FEWEST_UNITS:
        raise InputError(
            f"The labelled rows fall into fewer than {_FEWEST_UNITS} groups, so none can be held "
            "out. Group by a column with more values, or by none."
        )
    latest = None if job.time is None else _latest_rows(frame, job.time, table, units)
    given = given_predictions(frame, job, table.labels, model)
    if given and job.methods:
        raise InputError("Methods need retrained members, so they cannot judge another model.")
    return Problem(frame.copy(deep=False), job, table, units, latest, model, given)


def without_blank(problem: Problem, blank: list[str]) -> Problem:
    if len(blank) == len(problem.table.features.names):
        raise InputError("Every feature is blank in the new table. Fill in what you know.")
    kept = match_names(problem.job.keep, problem.table.features.names)
    keep = tuple(name for name in problem.job.keep if kept.get(name) not in blank)
    job = replace(problem.job, ignore=(*problem.job.ignore, *blank), keep=keep)
    table, blank = prepare_table(problem.frame, job), [*problem.blank, *blank]
    profile = tuple(
        replace(entry, reason="blank throughout the new table") if entry.name in blank else entry
        for entry in table.profile
    )
    table = replace(table, profile=profile)
    return replace(problem, job=job, table=table, units=_units(table), blank=tuple(blank))


def prepare_table(frame: pd.DataFrame, job: Job) -> TrainingTable:
    """Parse the table, and give the job's time and prediction columns their own roles."""
    names = list(named_columns(frame))
    special: dict[str, tuple[Role, str]] = {
        require_name(name, names, "with your model's predictions"): ("prediction", "your model's")
        for name in job.given_columns
    }
    given = tuple(special)
    if job.time is not None:
        time = require_name(job.time, names, "to use as time")
        special[time] = "time", "the latest rows are the evidence"

    def prepare(keep: tuple[str, ...]) -> TrainingTable:
        ignore = (*job.ignore, *(name for name in given if name not in keep))
        return prepare_training(frame, job.target, ignore=ignore, keep=keep, group=job.group)

    try:
        table = prepare(job.keep)
    except NoFeaturesError:
        table = prepare(job.keep + given)  # Predictions and labels alone are enough to judge.
    profile = tuple(
        replace(entry, role=special[entry.name][0], reason=special[entry.name][1], warning=None)
        if entry.name in special
        else entry
        for entry in table.profile
    )
    # Ordered by content, so that neither the columns' order nor their names change a result.
    columns = sorted(table.features, key=lambda column: digest(np.nan_to_num(column.values)))
    return replace(table, profile=profile, features=replace(table.features, columns=tuple(columns)))


def _units(table: TrainingTable) -> Ints:
    copies = _copy_ids(table.features)
    return copies if table.groups is None else join_groups(table.groups, copies)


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


def _latest_rows(frame: pd.DataFrame, name: str, table: TrainingTable, units: Ints) -> Ints:
    columns, _ = parse_columns(named_columns(frame), frame.attrs.get("separator"))
    column = columns[require_name(name, list(columns), "to use as time")]
    if column.kind not in ("date", "number"):
        raise InputError(f"{quoted(name)} holds no dates or numbers. Name a date column as time.")
    labelled = np.flatnonzero(table.labels.labelled)
    times = np.nan_to_num(column.values[labelled], nan=-np.inf)
    # The cut falls between two times, as near to the wanted share as ties allow.
    moments, counts = np.unique(times, return_counts=True)
    later_share = 1 - np.cumsum(counts) / len(times)
    usable = np.where(later_share > 0, np.abs(later_share - LATEST_SHARE), np.inf)
    late = times > moments[usable.argmin()]
    if min(late.sum(), len(np.unique(units[labelled[~late]]))) < _FEWEST_EACH_SIDE:
        raise InputError(
            f"{quoted(name)} does not part the labelled rows into earlier and later ones, with "
            f"{_FEWEST_EACH_SIDE} of each. Name a column with more dates as time, or none."
        )
    return labelled[late]

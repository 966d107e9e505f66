"""A labelled table under a job: its features, its labels, and which of its rows are related."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.digests import digest
from ppu_core.base.errors import InputError
from ppu_core.scoring.external.model import ExternalModel
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.external.reading import check_classes, external_predictions, with_its_classes
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.timeline import Timeline, chosen_timeline, drifting_timeline
from ppu_core.tables.names import match_names, named_columns, require_name
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.schema.groups import training_groups
from ppu_core.tables.schema.near_copies import Link
from ppu_core.tables.schema.preparing import LabelledTable, prepare_labelled, unfilled_features
from ppu_core.tables.schema.roles import NoFeaturesError, Role

_MIN_GROUPS = 3


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`groups` has an id per row, shared by a group's rows and by copies of a row.

    `link` is what makes rows near copies, if any are. `unfilled` names the features that were
    dropped because the rows to score do not have them yet. `drift` is a timeline that was found
    rather than named, and `timeline` is the one in use.
    """

    frame: pd.DataFrame
    job: Job
    table: LabelledTable
    groups: Ints
    link: Link | None
    timeline: Timeline | None
    model: ExternalModel | None
    given: ExternalPredictions | None
    unfilled: tuple[str, ...] = ()
    drift: Timeline | None = None

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.table.labels.labelled)

    @property
    def unlabelled(self) -> Ints:
        return np.flatnonzero(~self.table.labels.labelled)

    @property
    def n_classes(self) -> int:
        return len(self.table.labels.classes)

    @property
    def time(self) -> str | None:
        return self.timeline.name if self.timeline else None

    def column_with(self, role: Role) -> str | None:
        return next((entry.name for entry in self.table.profile if entry.role == role), None)


def prepare_training_data(frame: pd.DataFrame, job: Job, model: Any = None) -> TrainingData:
    """Everything that is settled before the fit. Mistakes in the input are refused here."""
    table = prepare_table(frame, job)
    job = replace(job, target=table.target)
    groups, link = _groups(table, job)
    external = None if model is None else ExternalModel.of(model, frame, job)
    table = replace(table, labels=with_its_classes(table.labels, frame, job, external))
    given = external_predictions(frame, job, table.labels, external)
    if given and job.methods:
        raise InputError("Methods need retrained members, so they cannot judge another model.")
    if given and job.probabilities:
        check_classes(given, table.labels, job.probabilities)
    training = TrainingData(frame.copy(deep=False), job, table, groups, link, None, external, given)
    return _with_timeline(_as_its_unlabelled_rows_are(training))


def without_unfilled(
    training: TrainingData, names: list[str], example: pd.DataFrame
) -> TrainingData:
    """Without features that the rows to score, of which `example` is one, do not have yet.

    The job stays as it was given. Another model is asked again, with these as in the example.
    """
    table = replace(training.table, features=training.table.features.without(names))
    if not table.features.names:
        raise InputError("Every feature is blank in the new table. Fill in what you know.")
    table = _with_role(table, names, "left out", "not filled in for the rows to score")
    groups, link = _groups(table, training.job)
    unfilled = (*training.unfilled, *names)
    training = replace(training, table=table, groups=groups, link=link, unfilled=unfilled)
    if training.model is None:
        return training
    cells, masked = named_columns(example), pd.DataFrame(named_columns(training.frame))
    for name, theirs in match_names(unfilled, list(cells)).items():
        masked[name] = cells[theirs].array.repeat(len(masked))
    masked.attrs = training.frame.attrs
    return replace(
        training, given=external_predictions(masked, training.job, table.labels, training.model)
    )


def _as_its_unlabelled_rows_are(training: TrainingData) -> TrainingData:
    """Without the features that the table's rows without a label do not have yet."""
    features, rows = training.table.features, training.unlabelled
    # A row with nothing at all in it, such as a note under the table, is no sign of that.
    rows = rows[~np.all([column.missing() for column in features.take(rows)], axis=0)]
    names = unfilled_features(training.table, features.take(rows)) if len(rows) else []
    if not 0 < len(names) < len(features.names):
        return training
    return without_unfilled(training, names, training.frame.iloc[rows[:1]])


def timed_for(training: TrainingData, batch: Features) -> TrainingData:
    """With its drift as the timeline, unless the rows to score come from the same period.

    The latest rows stand for the future. For the past, all the rows are better evidence.
    """
    drift = training.drift
    if drift is None or drift.name not in batch.names:
        return training
    if drift.is_earlier(batch[drift.name].values):
        if training.timeline is None:
            return training
        table = _with_role(training.table, [drift.name], "feature", "")
        return replace(training, table=table, timeline=None)
    if training.timeline:
        return training
    reason = "the labelled rows drift along it, so the latest are the evidence"
    return replace(
        training, table=_with_role(training.table, [drift.name], "time", reason), timeline=drift
    )


def _with_timeline(training: TrainingData) -> TrainingData:
    time, table = training.job.time, training.table
    if isinstance(time, str):
        timeline = chosen_timeline(training.frame, time, table, training.groups)
        table = _with_role(table, [timeline.name], "time", "the latest rows are the evidence")
        return replace(training, table=table, timeline=timeline)
    drift = None if time is False else drifting_timeline(table, training.groups)
    return timed_for(replace(training, drift=drift), table.features.take(training.unlabelled))


def _with_role(table: LabelledTable, names: list[str], role: Role, reason: str) -> LabelledTable:
    profile = tuple(
        replace(entry, role=role, reason=reason, warning=None) if entry.name in names else entry
        for entry in table.profile
    )
    return replace(table, profile=profile)


def _groups(table: LabelledTable, job: Job) -> tuple[Ints, Link | None]:
    groups, link = training_groups(table, near_copies=job.group is not False)
    if len(np.unique(groups[table.labels.labelled])) < _MIN_GROUPS:
        raise InputError(
            f"The labelled rows fall into fewer than {_MIN_GROUPS} groups, so none can be held "
            "out. Group by a column with more values, or by none."
        )
    return groups, link


def prepare_table(frame: pd.DataFrame, job: Job) -> LabelledTable:
    """Parse the table, and give the job's prediction columns their own role."""
    names = list(named_columns(frame))
    given = [require_name(n, names, "with your model's predictions") for n in job.external_columns]

    def prepare(keep: tuple[str, ...]) -> LabelledTable:
        ignore = (*job.ignore, *(name for name in given if name not in keep))
        return prepare_labelled(frame, job.target, ignore=ignore, keep=keep, group=job.group)

    try:
        table = prepare(job.keep)
    except NoFeaturesError:
        table = prepare((*job.keep, *given))  # Predictions and labels alone are enough to judge.
    table = _with_role(table, given, "prediction", "your model's")
    # Ordered by content, so that neither the columns' order nor their names change a result.
    columns = sorted(table.features, key=lambda column: digest(np.nan_to_num(column.values)))
    return replace(table, features=replace(table.features, columns=tuple(columns)))

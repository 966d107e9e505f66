"""From a parsed table and a job to training data, and adapting that to the rows to score."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.digests import digest
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed
from ppu_core.scoring.external.model import ExternalModel
from ppu_core.scoring.external.reading import (
    PURPOSE,
    check_classes,
    external_predictions,
    with_its_classes,
)
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.text_features import fit_text, with_texts
from ppu_core.scoring.model.timeline import chosen_timeline, drifting_timeline
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.names import match_names, require_name
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.groups import training_groups
from ppu_core.tables.schema.near_copies import Link
from ppu_core.tables.schema.preparing import LabelledTable, prepare_labelled, unfilled_features
from ppu_core.tables.schema.roles import NoFeaturesError, Role
from ppu_core.tables.text.copies import join_copied_texts

_MIN_GROUPS = 3


def prepare_training_data(source: ParsedTable, job: Job, estimator: Any = None) -> TrainingData:
    """Mistakes in the input are refused here. `estimator` is a fitted model to judge."""
    table = _prepare_table(source, job)
    job = replace(job, target=table.target)
    groups, link = _groups(source, table, job)
    model = None if estimator is None else ExternalModel.of(estimator, source.names, job)
    table = replace(table, labels=with_its_classes(table.labels, source.frame, job, model))
    external = external_predictions(source, job, table.labels, model)
    if external and job.methods:
        raise InputError("Methods need retrained members, so they cannot judge another model.")
    if external and job.probabilities:
        check_classes(external, table.labels, job.probabilities)
    training = TrainingData(source, job, table, groups, link, model, external)
    training = _with_timeline(_as_its_unlabelled_rows_are(_with_text_features(training)))
    return _with_texts_in_time(training)


def with_classes_of(training: TrainingData, new: pd.DataFrame) -> TrainingData:
    """With any class that another model predicts in the new rows, and no labelled row has."""
    labels = with_its_classes(training.table.labels, new, training.job, None)
    if labels is training.table.labels:
        return training
    if training.is_saved:
        raise InputError(
            f"Your model predicts {listed(labels.classes[training.n_classes :].tolist())} here, "
            "which the saved model does not know. Fit again, with this as the new table."
        )
    external = external_predictions(training.source, training.job, labels, None)
    return replace(training, table=replace(training.table, labels=labels), external=external)


def unfilled_in(training: TrainingData, batch: Features) -> list[str]:
    """The features that these rows to score do not have yet."""
    return unfilled_features(training.sampled(), batch, training.table.profile)


def without_unfilled(
    training: TrainingData, names: list[str], scored: ParsedTable, row: int
) -> TrainingData:
    """Without features that the rows to score, such as this `row`, do not have yet.

    The job stays as it was given. Another model is asked again, with these as in that row.
    """
    if training.is_saved:
        raise InputError(
            f"The saved model needs {listed(names, 20)}, which this table has not filled in. "
            "Fill in what is blank, or fit again with that ignored."
        )
    table = replace(training.table, features=training.table.features.without(names))
    if not table.features.names:
        raise InputError("Every feature is blank in the new table. Fill in what you know.")
    table = _with_role(table, names, "left out", "not filled in for the rows to score")
    groups, link = _groups(training.source, table, training.job)
    unfilled = (*training.unfilled, *names)
    training = replace(training, table=table, groups=groups, link=link, unfilled=unfilled)
    if training.external_model is None:
        return training
    masked = training.source.filled_from(scored, row, match_names(unfilled, scored.names))
    external = external_predictions(masked, training.job, table.labels, training.external_model)
    return replace(training, external=external)


def _with_text_features(training: TrainingData) -> TrainingData:
    """Text that says nothing is left out, unless it was kept or there is no other feature."""
    source, table, job = training.source, training.table, training.job
    names = _text_names(table)
    texts = [fit_text(source.columns[name], training.y, training.groups) for name in names]
    kept = match_names(job.keep, source.names).values()
    idle = [t.model.name for t in texts if not t.is_informative and t.model.name not in kept]
    if 0 < len(idle) < len(table.features.names):
        table = replace(table, features=table.features.without(idle))
        table = _with_role(table, idle, "left out", "free text with no sign of the target in it")
        groups, link = _groups(source, table, job)
        return _with_text_features(replace(training, table=table, groups=groups, link=link))
    return replace(training, table=with_texts(table, texts))


def _with_texts_in_time(training: TrainingData) -> TrainingData:
    """Where the latest rows may be the evidence, only earlier rows may score their texts."""
    if (timeline := training.timeline or training.drift) is None:
        return training
    texts = [
        fit_text(training.source.columns[name], training.y, training.groups, timeline.latest)
        for name in _text_names(training.table)
    ]
    return replace(training, table=with_texts(training.table, texts))


def _text_names(table: LabelledTable) -> list[str]:
    texts = {entry.name for entry in table.profile if entry.kind == "text"}
    return [name for name in table.features.sources if name in texts]


def _as_its_unlabelled_rows_are(training: TrainingData) -> TrainingData:
    """Without the features that the table's rows without a label do not have yet."""
    features, rows = training.table.features, training.unlabelled
    # A row with nothing at all in it, such as a note under the table, is no sign of that.
    rows = rows[~np.all([column.missing() for column in features.take(rows)], axis=0)]
    names = unfilled_in(training, features.take(rows)) if len(rows) else []
    if not 0 < len(names) < len(features.sources):
        return training
    return without_unfilled(training, names, training.source, rows[0])


def timed_for(training: TrainingData, batch: Features) -> TrainingData:
    """With its drift as the timeline, unless the rows to score come from the same period.

    The latest rows stand for the future. For the past, all the rows are better evidence.
    """
    drift = training.drift
    if drift is None or drift.name not in batch.names:
        return training
    return with_timing(training, not drift.is_earlier(batch[drift.name].values))


def with_timing(training: TrainingData, follows_drift: bool) -> TrainingData:
    """With its drift as the timeline, or with none."""
    drift = training.drift
    if drift is None or follows_drift == bool(training.timeline):
        return training
    if not follows_drift:
        table = _with_role(training.table, [drift.name], "feature", "")
        return replace(training, table=table, timeline=None)
    reason = "the labelled rows drift along it, so the latest are the evidence"
    return replace(
        training, table=_with_role(training.table, [drift.name], "time", reason), timeline=drift
    )


def _with_timeline(training: TrainingData) -> TrainingData:
    time, table = training.job.time, training.table
    if isinstance(time, str):
        timeline = chosen_timeline(training.source, time, table, training.groups)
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


def _groups(source: ParsedTable, table: LabelledTable, job: Job) -> tuple[Ints, Link | None]:
    as_parsed = replace(table, features=source.features(table.features.sources))
    groups, link = training_groups(as_parsed, near_copies=job.group is not False)
    near_among = np.flatnonzero(table.labels.labelled & (job.group is not False))
    for name in _text_names(table):
        groups = join_copied_texts(groups, source.columns[name], near_among)
    if len(np.unique(groups[table.labels.labelled])) < _MIN_GROUPS:
        raise InputError(
            f"The labelled rows fall into fewer than {_MIN_GROUPS} groups, so none can be held "
            "out. Group by a column with more values, or by none."
        )
    return groups, link


def _prepare_table(source: ParsedTable, job: Job) -> LabelledTable:
    """Give the columns their roles, where another model's predictions are no features."""
    external = [require_name(n, source.names, PURPOSE) for n in job.external_columns]

    def prepare(keep: tuple[str, ...]) -> LabelledTable:
        ignore = (*job.ignore, *(name for name in external if name not in keep))
        return prepare_labelled(source, job.target, ignore=ignore, keep=keep, group=job.group)

    try:
        table = prepare(job.keep)
    except NoFeaturesError:
        table = prepare((*job.keep, *external))  # Predictions and labels alone are enough to judge.
    table = _with_role(table, external, "prediction", "your model's")
    # Ordered by content, so that neither the columns' order nor their names change a result.
    columns = sorted(table.features, key=lambda column: digest(np.nan_to_num(column.values)))
    return replace(table, features=replace(table.features, columns=tuple(columns)))

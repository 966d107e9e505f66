"""Another model's predictions, read from a table's columns or asked of the model itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.measures.probabilities import ROUNDING
from ppu_core.scoring.external.model import ExternalModel
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.job import Job
from ppu_core.tables.limits import MAX_CLASSES
from ppu_core.tables.names import named_columns, require_name
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.parse.unread import row_number
from ppu_core.tables.schema.labels import NO_LABEL, UNSEEN_LABEL, Labels

_ROUNDING_PER_CLASS = 0.011  # Probabilities are often saved with two decimals.
PURPOSE = "with your model's predictions"
_MAX_CHECKED_ROWS = 20_000
_PLAINLY_HIGHER = 3  # Standard errors.


def external_predictions(
    table: ParsedTable, job: Job, labels: Labels, model: ExternalModel | None
) -> ExternalPredictions | None:
    """For every row of the table, or None if the job judges no other model."""
    if model is not None:
        return _ask_model(model, table, labels)
    if not job.external_columns:
        return None
    proba = _probabilities(table, job.probabilities, labels) if job.probabilities else None
    if job.prediction:
        cells = table.cells[require_name(job.prediction, table.names, PURPOSE)]
        return ExternalPredictions(class_codes(cells, labels, quoted(job.prediction)), proba)
    assert proba is not None
    return ExternalPredictions(proba.argmax(axis=1), proba)


def with_its_classes(
    labels: Labels, frame: pd.DataFrame, job: Job, model: ExternalModel | None
) -> Labels:
    """With the classes that the other model knows and the labelled rows lack.

    A list that is mostly of other names is more likely a mistake, and is left to be refused.
    """
    named: list[Any] = [list(job.probabilities)]
    if model:
        named.append(list(getattr(model.estimator, "classes_", ())))
    for values in map(pd.Series, filter(None, named)):
        if len(set(labels.match(values)) - {UNSEEN_LABEL, NO_LABEL}) > labels.codes.max():
            labels = labels.including(values)
    if job.prediction:
        series = named_columns(frame)
        values = series[require_name(job.prediction, list(series), PURPOSE)]
        if (labels.match(values) >= 0).mean() > 0.5 and values.nunique() <= MAX_CLASSES:
            labels = labels.including(values)
    return labels


def class_codes(values: Any, labels: Labels, source: str) -> Ints:
    """The codes of values that must all be classes of the target."""
    column = pd.Series(values)
    codes = labels.match(column)
    if (codes < 0).any():
        row = int(codes.argmin())
        place = (
            f" in row {row_number(column.index, row):,}" if len(codes) > len(labels.classes) else ""
        )
        raise InputError(
            f"{source} has {quoted(column.iloc[row])}{place}, which is not a class of the target. "
            f"The classes are {listed(labels.classes.astype(str).tolist(), 12)}."
        )
    return codes


def _probabilities(table: ParsedTable, by_class: Mapping[str, str], labels: Labels) -> Floats:
    names = [require_name(name, table.names, PURPOSE) for name in by_class.values()]
    codes = class_codes(list(by_class), labels, "probabilities")
    n_classes = len(labels.classes)
    if len(set(codes)) < max(len(codes), n_classes - 1):
        raise InputError(
            f"Give one probability column for each of the {n_classes} classes, or for all but one."
        )
    proba = np.zeros((len(table.frame), n_classes))
    for code, name in zip(codes, names, strict=True):
        column = table.columns[name]
        values = column.values / (100 if column.style.unit == "%" else 1)
        unfit = ~((values >= -ROUNDING) & (values <= 1 + ROUNDING)) | (column.kind != "number")
        if unfit.any():
            row = int(unfit.argmax())
            raise InputError(
                f"{quoted(name)} has {quoted(table.cells[name].iloc[row])} in row "
                f"{row_number(table.frame.index, row):,}. "
                "Give every row a probability from 0 to 1, or a percentage with its sign."
            )
        proba[:, code] = values.clip(0, 1)
    if len(codes) < n_classes:
        proba[:, np.setdiff1d(range(n_classes), codes)[0]] = (1 - proba.sum(axis=1)).clip(0)
    off = np.abs(proba.sum(axis=1) - 1)
    if off.max() > _ROUNDING_PER_CLASS * n_classes / 2:
        row = int(off.argmax())
        raise InputError(
            f"The probabilities in row {row_number(table.frame.index, row):,} sum to "
            f"{proba[row].sum():.3g}, not 1. Check which column belongs to which class."
        )
    return proba


def _ask_model(model: ExternalModel, table: ParsedTable, labels: Labels) -> ExternalPredictions:
    predicted, stated = model.predict(table)
    proba = None
    if stated is not None:
        proba = np.zeros((len(table.frame), len(labels.classes)))
        proba[:, class_codes(model.estimator.classes_, labels, "The model")] = stated
    return ExternalPredictions(class_codes(predicted, labels, "The model"), proba)


def check_classes(
    external: ExternalPredictions, labels: Labels, by_class: Mapping[str, str]
) -> None:
    """Refuse a probability column that plainly belongs to another class than it was given for."""
    assert external.proba is not None
    rows = np.flatnonzero(labels.labelled)[:: 1 + labels.counts.sum() // _MAX_CHECKED_ROWS]
    member = labels.codes[rows, None] == np.arange(len(labels.classes))
    counts = member.sum(axis=0)
    # Mann and Whitney's z: how much higher column k is in the rows of class c than in the others.
    ranks = rankdata(external.proba[rows], axis=0) - (len(rows) + 1) / 2
    z = ranks.T @ member / np.sqrt((counts * (len(rows) - counts)).clip(1) * len(rows) / 12)
    best = linear_sum_assignment(z, maximize=True)[1]
    codes = class_codes(list(by_class), labels, "probabilities")
    for code, column in zip(codes, by_class.values(), strict=True):
        other = best[code]
        if counts[code] and z[code, other] - max(z[code, code], 0) > _PLAINLY_HIGHER:
            named, likelier = quoted(labels.classes[code]), quoted(labels.classes[other])
            raise InputError(
                f"{quoted(column)} is given as the probability of {named}, but it is high where "
                f"the label is {likelier}. Check which column belongs to which class."
            )

"""Another model's predictions, read from a table's columns or asked of the model itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.data.tables.labels import Labels
from ppu_core.data.tables.names import named_columns, require_name
from ppu_core.data.tables.parsing import parse_columns
from ppu_core.data.tables.wording import listed, quoted
from ppu_core.scoring.job import Job

_ROUNDING_PER_CLASS = 0.011  # Probabilities are often saved with two decimals.


@dataclass(frozen=True)
class Given:
    """Class codes per row and, if the model gave them, probabilities (rows, classes)."""

    predicted: Ints
    proba: Floats | None

    def __getitem__(self, rows: Any) -> "Given":
        return Given(self.predicted[rows], None if self.proba is None else self.proba[rows])


def given_predictions(frame: pd.DataFrame, job: Job, labels: Labels, model: Any) -> Given | None:
    if model is not None:
        return _ask_model(model, frame, job, labels)
    if not job.given_columns:
        return None
    series = named_columns(frame)
    found = {
        name: series[require_name(name, list(series), "with your model's predictions")]
        for name in job.given_columns
    }
    proba = None
    if job.probabilities:
        proba = _probabilities(found, job.probabilities, labels, frame.attrs.get("separator"))
    if job.prediction:
        return Given(class_codes(found[job.prediction], labels, quoted(job.prediction)), proba)
    assert proba is not None
    return Given(proba.argmax(axis=1), proba)


def class_codes(values: Any, labels: Labels, source: str) -> Ints:
    """The codes of values that must all be classes of the target."""
    column = pd.Series(values)
    codes = labels.match(column)
    if (codes < 0).any():
        row = int(codes.argmin())
        place = f" in row {row + 1:,}" if len(codes) > len(labels.classes) else ""
        raise InputError(
            f"{source} has {quoted(column.iloc[row])}{place}, which is not a class of the target. "
            f"The classes are {listed(labels.classes.astype(str).tolist(), 12)}."
        )
    return codes


def _probabilities(
    series: Mapping[str, pd.Series], by_class: Mapping[str, str], labels: Labels, separator: Any
) -> Floats:
    codes = class_codes(list(by_class), labels, "probabilities")
    n_classes = len(labels.classes)
    if len(set(codes)) < max(len(codes), n_classes - 1):
        raise InputError(
            f"Give one probability column for each of the {n_classes} classes, or for all but one."
        )
    columns, _ = parse_columns({name: series[name] for name in by_class.values()}, separator)
    proba = np.zeros((len(next(iter(series.values()))), n_classes))
    for code, name in zip(codes, by_class.values(), strict=True):
        column = columns[name]
        values = column.values / (100 if column.style.unit == "%" else 1)
        unfit = ~((values >= 0) & (values <= 1)) | (column.kind != "number")
        if unfit.any():
            row = int(unfit.argmax())
            raise InputError(
                f"{quoted(name)} has {quoted(series[name].iloc[row])} in row {row + 1:,}. "
                "Give every row a probability from 0 to 1, or a percentage with its sign."
            )
        proba[:, code] = values
    if len(codes) < n_classes:
        proba[:, np.setdiff1d(range(n_classes), codes)[0]] = (1 - proba.sum(axis=1)).clip(0)
    off = np.abs(proba.sum(axis=1) - 1)
    if off.max() > _ROUNDING_PER_CLASS * n_classes / 2:
        row = int(off.argmax())
        raise InputError(
            f"The probabilities in row {row + 1:,} sum to {proba[row].sum():.3g}, not 1. "
            "Check which column belongs to which class."
        )
    return proba


def _ask_model(model: Any, frame: pd.DataFrame, job: Job, labels: Labels) -> Given:
    if job.given_columns:
        raise InputError("Give either a model or columns with its predictions, not both.")
    if not hasattr(model, "predict"):
        raise InputError("model must be a fitted scikit-learn classifier.")
    series = named_columns(frame)
    names = getattr(model, "feature_names_in_", None)
    if names is None:
        skipped = (job.target, job.group, job.time, *job.ignore)
        wanted = [name for name in series if name not in skipped and not name.startswith("ppu_")]
    else:
        wanted = [require_name(name, list(series), "for your model") for name in names]
    inputs = pd.DataFrame({name: series[name].array for name in wanted})
    if "separator" in frame.attrs:  # Straight from read_table, so numbers are still text.
        columns, _ = parse_columns(dict(inputs.items()), frame.attrs["separator"])
        numbers = {name: c.values for name, c in columns.items() if c.kind in ("number", "empty")}
        inputs = inputs.mask(inputs == "").assign(**numbers)
    X = inputs.to_numpy() if names is None else inputs.set_axis(list(names), axis=1)
    try:
        predicted = model.predict(X)
        own = model.predict_proba(X) if hasattr(model, "predict_proba") else None
    except NotFittedError:
        raise InputError("The model is not fitted. Fit it on other rows first.") from None
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"The model cannot take the columns {listed(wanted, 12)}: {error} "
            "Give the table as the model saw it in training, and ignore any other columns."
        ) from error
    if own is None:
        return Given(class_codes(predicted, labels, "The model"), None)
    proba = np.zeros((len(frame), len(labels.classes)))
    proba[:, class_codes(model.classes_, labels, "The model")] = own
    return Given(class_codes(predicted, labels, "The model"), proba)

"""A fitted scikit-learn model, and handing it a table's columns as it saw them in training."""

from collections import UserList
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.scoring.job import Job
from ppu_core.tables.cells import MISSING_WORDS, TEXT, Cells, as_text, matches
from ppu_core.tables.names import match_names, require_name
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.labels import spelling_key

_TRUTH_WORDS = frozenset({"true", "false"})
_MISSING_TO_PANDAS = ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "None", "NULL", "null"]
_ROWS_TRIED_BOTH_WAYS = 500
_MODEL_ERRORS = (ValueError, TypeError, KeyError, AttributeError, IndexError)


@dataclass(frozen=True)
class ExternalModel:
    """`columns` are the model's inputs in its order, settled once from the labelled table.

    `categories` holds, per input, the values that one of the model's encoders knows.
    """

    estimator: Any
    columns: tuple[str, ...]
    categories: Mapping[str, Any]

    @classmethod
    def of(cls, estimator: Any, names: list[str], job: Job) -> "ExternalModel":
        """A model that was fitted on an array gets the labelled table's columns, in its order."""
        if job.external_columns:
            raise InputError("Give either a model or columns with its predictions, not both.")
        if not hasattr(estimator, "predict"):
            raise InputError("model must be a fitted scikit-learn classifier.")
        columns = getattr(estimator, "feature_names_in_", None)
        if columns is None:
            roles = (
                n for n in (job.target, job.group, job.time, *job.ignore) if isinstance(n, str)
            )
            skipped = match_names(roles, names).values()
            columns = [name for name in names if name not in skipped and name[:4] != "ppu_"]
        return cls(estimator, tuple(columns), dict(_encoded_columns(estimator, list(columns))))

    def predict(self, table: ParsedTable) -> tuple[Any, Floats | None]:
        """Its labels, and its probabilities if it has any. Columns are found by name."""
        found = {name: require_name(name, table.names, "for your model") for name in self.columns}
        cells = {name: table.cells[there].reset_index(drop=True) for name, there in found.items()}
        inputs = pd.DataFrame(cells)
        readings: dict[str, pd.Series] = {}
        if table.separator is not None:  # Straight from read_table, so every cell is still text.
            columns = {name: table.columns[there] for name, there in found.items()}
            inputs, readings = _typed(inputs, columns)
        for name, categories in self.categories.items():
            inputs[name] = _as_categories(cells[name], inputs[name], categories)
        doubtful = {name: text for name, text in readings.items() if name not in self.categories}
        try:
            return self._ask(self._settled(inputs, doubtful))
        except NotFittedError:
            raise InputError("The model is not fitted. Fit it on other rows first.") from None
        except InputError:
            raise
        except _MODEL_ERRORS as error:
            raise InputError(
                f"The model cannot take the columns {listed(self.columns, 12)}: {error} "
                "Give the table as the model saw it in training, and ignore any other columns."
            ) from error

    def _ask(self, inputs: pd.DataFrame) -> tuple[Any, Floats | None]:
        model = self.estimator
        X = inputs if hasattr(model, "feature_names_in_") else inputs.to_numpy()
        return model.predict(X), model.predict_proba(X) if hasattr(model, "predict_proba") else None

    def _settled(self, inputs: pd.DataFrame, doubtful: Mapping[str, pd.Series]) -> pd.DataFrame:
        """Give each doubtful column the type that the model takes. If it takes both, refuse."""
        for name, text in doubtful.items():
            as_written = inputs.assign(**{name: text})
            typed, written = self._try(inputs), self._try(as_written)
            if typed is None and written is not None:
                inputs = as_written
            elif typed is not None and written is not None and not np.array_equal(typed, written):
                raise InputError(
                    f"Your model's predictions depend on whether {quoted(name)} is text, as in "
                    f"{quoted(text.dropna().iloc[0])}, and the file does not say. Give a DataFrame "
                    "with the types that the model was fitted on."
                )
        return inputs

    def _try(self, inputs: pd.DataFrame) -> Any:
        try:
            labels, proba = self._ask(inputs.iloc[:: 1 + len(inputs) // _ROWS_TRIED_BOTH_WAYS])
        except _MODEL_ERRORS:
            return None
        return labels if proba is None else proba.round(6)


def _typed(
    text: pd.DataFrame, columns: Mapping[str, Column]
) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The types that pandas would read, and the text of columns that may have been text instead."""
    typed, doubtful = text.mask(text.isin(_MISSING_TO_PANDAS)), {}
    for name, column in columns.items():
        written = typed[name]
        if column.missing().all():
            typed[name] = np.nan
        elif column.kind == "number":
            whole = (np.abs(column.values) < 2**53).all() and not (column.values % 1).any()
            typed[name] = column.values.astype(np.int64) if whole else column.values
            if matches(as_text(written), r"^\s*0\d+\s*$").any():
                doubtful[name] = written
        elif (
            column.kind == "boolean" and Cells.of(written).among(_TRUTH_WORDS | MISSING_WORDS).all()
        ):
            typed[name] = pd.Series(column.values == 1).mask(column.missing())
            doubtful[name] = written
    return typed, doubtful


def _as_categories(cells: pd.Series, otherwise: pd.Series, categories: Any) -> pd.Series:
    """Each cell as the known category that it spells: `01067` as 1067, say, or `TRUE` as True."""
    known = pd.Series(categories).dropna()
    if known.empty:
        return otherwise

    def spellings(values: pd.Series) -> tuple[Any, Any]:
        distinct = Cells.of(values)
        keys = np.array([spelling_key(text) for text in distinct.text.to_pylist()], object)
        return as_text(values).to_numpy(zero_copy_only=False), keys[distinct.codes]

    is_text = isinstance(known.iloc[0], str)
    result = (cells.astype(TEXT).mask(otherwise.isna()) if is_text else otherwise).astype(object)
    # The exact spelling comes last, so that it wins where a model tells `a` from `A`.
    for theirs, ours in reversed(list(zip(spellings(known), spellings(cells), strict=True))):
        values = pd.Series(known.to_numpy(object), theirs)
        values = values[~values.index.duplicated()]
        found = values.index.get_indexer(ours)
        result[found >= 0] = values.to_numpy()[found[found >= 0]]
    return result if is_text else result.infer_objects()


def _encoded_columns(estimator: Any, names: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """The inputs that go to an encoder of categories, with the categories that it knows."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            yield from _encoded_columns(step, names)
            if not _keeps_values(step, names):
                return
    elif isinstance(estimator, ColumnTransformer):
        for _, transformer, chosen in getattr(estimator, "transformers_", ()):
            # scikit-learn 1.6 wraps the remainder's columns in a list that warns when it is read.
            chosen = chosen.data if isinstance(chosen, UserList) else chosen
            places = pd.Series(names, names)
            by_name = np.asarray(getattr(chosen, "start", chosen)).dtype.kind in "UO"
            picked = (places.loc if by_name else places.iloc)[chosen]
            yield from _encoded_columns(transformer, np.atleast_1d(picked).tolist())
    elif len(categories := getattr(estimator, "categories_", ())) == len(names):
        yield from zip(names, categories, strict=True)
    elif calibrated := getattr(estimator, "calibrated_classifiers_", None):
        yield from _encoded_columns(calibrated[0].estimator, names)
    else:
        for wrapped in ("best_estimator_", "estimator_"):  # A search, or a tuned threshold.
            if hasattr(estimator, wrapped):
                yield from _encoded_columns(getattr(estimator, wrapped), names)


def _keeps_values(step: Any, names: Sequence[str]) -> bool:
    """Whether a pipeline's step hands on the same columns with the same values, as imputers do."""
    return step in (None, "passthrough") or len(getattr(step, "statistics_", ())) == len(names)

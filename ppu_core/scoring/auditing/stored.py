"""Reading scored rows back, in whatever spelling a file or a spreadsheet has left them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.tables.cells import NO_VALUE, TEXT, Cells, as_text
from ppu_core.tables.limits import MAX_CLASSES
from ppu_core.tables.names import match_names, named_columns, require_name
from ppu_core.tables.parse.codes import section_example
from ppu_core.tables.read.frames import as_frame
from ppu_core.tables.schema.labels import UNSEEN_LABEL, Labels, spelling_key

# The apostrophes that `output/formulas.py` puts into a CSV file.
_GUARD = r"""(^|[,;\t\r\n])'([\s"]*[-+@=－＋＠＝]|[\t\r])"""
_PREDICTION, _DECISION, _RISK = "ppu_prediction", "ppu_decision", "ppu_error_risk"
_PROBABILITY = "ppu_p_"


@dataclass(frozen=True, eq=False)
class StoredTable:
    """A table's columns, under unique names. `title` is what messages call it."""

    columns: dict[str, pd.Series]
    attrs: dict[Any, Any]
    title: str

    @classmethod
    def of(cls, table: Any, title: str) -> "StoredTable":
        frame = as_frame(table)
        named = named_columns(frame).items()
        return cls({re.sub(_GUARD, r"\1\2", n): cells for n, cells in named}, frame.attrs, title)

    def find(self, name: Hashable) -> str | None:
        return match_names([str(name)], list(self.columns)).get(str(name))

    def require(self, name: Hashable, purpose: str) -> str:
        return require_name(name, list(self.columns), f"in {self.title} {purpose}")

    def text(self, name: str) -> pd.Series:
        """A column as trimmed text without the formula guard, and with "" for a blank."""
        text = pd.Series(as_text(self.columns[name]), dtype=TEXT, name=name)
        return text.str.replace(_GUARD, r"\1\2", regex=True).str.strip()


@dataclass(frozen=True, eq=False)
class Decisions:
    """What scoring stored. Only columns of probabilities tell `all_classes` of the model."""

    classes: Labels
    all_classes: bool
    predicted: Ints
    accepted: Bools
    risk: Floats | None

    @classmethod
    def of(cls, table: StoredTable) -> "Decisions":
        prediction, decision, risk = map(table.find, (_PREDICTION, _DECISION, _RISK))
        if not prediction or not decision:
            raise InputError(
                f"The scored rows need the columns {_PREDICTION} and {_DECISION}. "
                "Give the rows as scoring wrote them."
            )
        decisions, predictions = table.text(decision), table.text(prediction)
        folded = decisions.str.lower()
        _require(decisions, folded.isin(["accept", "review"]), "accept or review")
        _require(predictions, ~predictions.str.lower().isin(NO_VALUE), "a class")
        named = [
            name.removeprefix(_PROBABILITY)
            for name in table.columns
            if name.startswith(_PROBABILITY) and not name.endswith("_earlier")
        ]
        risks = None
        if risk:
            numbers = pd.to_numeric(table.text(risk).str.replace(",", "."), errors="coerce")
            risks = numbers.to_numpy(float) if numbers.between(0, 1).all() else None
        accepted = (folded == "accept").to_numpy(bool)
        classes = _classes(named, predictions)
        predicted = classes.match(predictions).astype(np.intp)
        return cls(classes, len(named) > 1, predicted, accepted, risks)

    def with_labels(self, labels: pd.Series) -> tuple[Labels, Ints]:
        """The classes, with any that only the labels have, and each label's code."""
        known, codes = self.classes.classes.tolist(), self.classes.match(labels)
        others = labels[codes == UNSEEN_LABEL].unique().tolist()
        is_foreign = others and not (codes >= 0).any() and max(len(known), len(others)) > 1
        if is_foreign or len(others) > MAX_CLASSES:
            raise InputError(
                f"{quoted(labels.name)} holds {listed(others, 3)}, but the predictions are "
                f"{listed(known, 3)}. Name the column of true labels, and spell them like those."
            )
        classes = self.classes.including(labels)
        return classes, classes.match(labels).astype(np.intp)


def _require(cells: pd.Series, valid: pd.Series, wanted: str) -> None:
    if not valid.all():
        row = int(valid.argmin())
        raise InputError(
            f"{cells.name} has {quoted(cells.iloc[row])} in row {row + 1:,}, which is not "
            f"{wanted}. Give the rows as scoring wrote them."
        )


def _classes(named: list[str], predictions: pd.Series) -> Labels:
    """Unlike a target to learn from, a batch may have few rows or a single class."""
    if named and (classes := _labels(named)).match(predictions).min() >= 0:
        return classes
    return _labels([*named, *sorted(predictions.unique())])


def _labels(spellings: list[str]) -> Labels:
    cells = Cells.of(pd.Series(spellings, dtype=TEXT))
    sections = section_example(cells.text) is not None
    first: dict[str, str] = {}
    for text, spelling in zip(cells.text.take(cells.codes).to_pylist(), spellings, strict=True):
        first.setdefault(spelling_key(text, sections), spelling)
    names = pd.Index(list(first.values()), dtype=TEXT)
    return Labels(np.arange(len(first), dtype=np.int32), names, tuple(first), sections)

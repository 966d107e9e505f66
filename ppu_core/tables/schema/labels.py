"""A target column to class codes, and back to the target's spelling."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppu_core.base.arrays import Bools
from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, quoted
from ppu_core.tables.cells import MISSING_WORDS, NO_VALUE, TEXT, TRUTH, Cells, Codes, as_text
from ppu_core.tables.limits import MAX_CLASSES, MIN_LABELLED_ROWS
from ppu_core.tables.parse.codes import MAX_EXACT_DIGITS, section_example
from ppu_core.tables.parse.numbers import Numerals

NO_LABEL = -1
UNSEEN_LABEL = -2
_MOSTLY_NUMERIC = 0.9
_MAX_SPELLINGS = 50  # Per class.
_MAX_FRACTIONAL_CLASSES = 20
_MAX_CLASSES_PER_ROW = 0.8
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?")
_TRUTH = TRUTH | {"0": 0, "1": 1}
_SUBSECTION = re.compile(r"\.[1-9]")


@dataclass(frozen=True, eq=False)
class Labels:
    """`codes` has each row's place in `classes`, or NO_LABEL.

    If they `are_sections`, labels such as `1.1` and `1.10` are different classes.
    """

    codes: Codes
    classes: pd.Index
    keys: tuple[str, ...]
    are_sections: bool = False

    @property
    def labelled(self) -> Bools:
        return self.codes >= 0

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes[self.labelled], minlength=len(self.classes))

    def distinct(self) -> "Labels":
        """With one row for each label, which is all that `match` and `spell` need."""
        return replace(self, codes=np.unique(self.codes))

    def spell(self, codes: NDArray[Any]) -> Any:
        """Class codes as a pandas array in the target's spelling and type."""
        return self.classes.array.take(codes)

    def match(self, column: pd.Series) -> Codes:
        """Another column's labels as these codes, or NO_LABEL or UNSEEN_LABEL."""
        known = dict.fromkeys(map(spelling_key, MISSING_WORDS), NO_LABEL)
        truths = [_TRUTH.get(key) for key in self.keys[: self.codes.max() + 1]]
        if truths in ([0, 1], [1, 0]):
            known |= {word: truths.index(truth) for word, truth in _TRUTH.items()}
        known |= {key: code for code, key in enumerate(self.keys)}
        cells = Cells.of(column)
        codes = [
            known.get(spelling_key(text, self.are_sections), UNSEEN_LABEL)
            for text in cells.text.to_pylist()
        ]
        return np.array(codes, np.int32)[cells.codes]

    def including(self, column: pd.Series) -> "Labels":
        """With that column's other labels as further classes, which no row has."""
        others = column[self.match(column) == UNSEEN_LABEL].drop_duplicates()
        if others.empty:
            return self
        cells = Cells.of(others)
        keys = pd.Index([spelling_key(text, self.are_sections) for text in cells.text.to_pylist()])[
            cells.codes
        ]
        added = pd.Index(others[~keys.duplicated()].tolist())
        added = added.astype(TEXT).str.strip() if self.classes.dtype == TEXT else added
        return replace(self, classes=self.classes.append(added), keys=(*self.keys, *keys.unique()))


def parse_labels(column: pd.Series, name: str) -> Labels:
    """Classes are in numeric or else alphabetical order, each in its commonest spelling."""
    cells = Cells.of(column)
    words = ~cells.among(MISSING_WORDS)
    numeric = Numerals.of(cells.text).readable()
    # Beside numbers or true and false, NA is a gap. Beside words, it is one more word.
    coded = (numeric | cells.among(frozenset({"true", "false"})))[words].all()
    present = words if coded else ~cells.among(NO_VALUE)
    n_labelled = int(cells.counts()[present].sum())
    is_numeric = bool(present.any() and numeric[present].mean() > _MOSTLY_NUMERIC)
    if present.sum() > _MAX_SPELLINGS * MAX_CLASSES:  # Too many to be spellings of a few classes.
        _check(name, [""] * int(present.sum()), n_labelled, is_numeric)

    sections = section_example(cells.text.filter(present)) is not None
    spelled = zip(cells.text.to_pylist(), present, strict=True)
    keys = [spelling_key(text, sections) if is_label else None for text, is_label in spelled]
    classes = sorted({key for key in keys if key is not None}, key=_order)
    _check(name, classes, n_labelled, is_numeric and not sections)
    places = {key: code for code, key in enumerate(classes)}
    codes = np.array([NO_LABEL if key is None else places[key] for key in keys], np.int32)
    return Labels(codes[cells.codes], _spellings(column, cells, codes), tuple(classes), sections)


def spelling_key(text: str, is_section: bool = False) -> str:
    """The same for all spellings of one value, given in lower case: `01`, `1` and `1.0`."""
    if (
        not _NUMBER.fullmatch(text)
        or len(text) > MAX_EXACT_DIGITS
        or (is_section and _SUBSECTION.search(text))
    ):
        return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text
    return f"{float(text.replace(',', '.')) + 0:.15g}"


def _order(key: str) -> tuple[bool, float, str]:
    return (False, float(key.replace(",", ".")), key) if _NUMBER.fullmatch(key) else (True, 0, key)


def _spellings(column: pd.Series, cells: Cells, class_of: Codes) -> pd.Index:
    distinct, first_rows = np.unique(cells.codes, return_index=True)
    forms = pd.DataFrame(
        {"code": class_of[distinct], "row": first_rows, "n": cells.counts()[distinct]}
    )
    forms["text"] = as_text(column.iloc[first_rows]).to_pandas().str.strip()
    forms["n"] = forms.groupby(["code", "text"], dropna=False)["n"].transform("sum")
    ranked = forms[forms["code"] >= 0].sort_values(
        ["code", "n", "text"], ascending=[True, False, True]
    )
    chosen = column.iloc[ranked.drop_duplicates("code")["row"]]
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        chosen = [label.strip() if isinstance(label, str) else label for label in chosen]
    dtype = np.float32 if column.dtype == np.float16 else column.dtype  # No index is float16.
    return pd.Index(chosen, dtype=dtype, tupleize_cols=False).rename(None)


def _check(name: str, classes: list[str], n_labelled: int, is_numeric: bool) -> None:
    target, count = f"The target {quoted(name)}", len(classes)
    if n_labelled < MIN_LABELLED_ROWS:
        raise InputError(
            f"{target} has a label in {counted(n_labelled, 'row')}: too few rows to learn from. "
            f"Label at least {MIN_LABELLED_ROWS} rows, or pick another column."
        )
    if count == 1:
        raise InputError(
            f"{target} has a single class, {quoted(classes[0])}, so there is nothing to tell "
            "apart. Add rows of another class, or pick another column."
        )
    fractional = any("." in key for key in classes)
    if is_numeric and (
        count > MAX_CLASSES
        or (count > _MAX_FRACTIONAL_CLASSES and fractional)
        or count > n_labelled / 2
    ):
        raise InputError(
            f"{target} looks continuous: it has {count:,} different numbers. Group them into a few "
            f"classes ({MAX_CLASSES} at most), such as low and high, or pick another column."
        )
    if count > MAX_CLASSES:
        raise InputError(
            f"{target} has {count:,} classes and the limit is {MAX_CLASSES}. "
            "Merge the rare ones, or pick another column."
        )
    if count > _MAX_CLASSES_PER_ROW * n_labelled:
        raise InputError(
            f"{target} has {count:,} classes in {n_labelled:,} rows, so hardly any repeats. "
            "Merge them into a few classes, or pick another column."
        )

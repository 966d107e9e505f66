"""A column of any type as its distinct values, so that each is parsed only once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppu_core.base.arrays import Bools

Codes = NDArray[np.int32]

# What pandas 3 calls "str". To pandas 2 that name means objects, with a missing cell as "nan".
TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

NO_VALUE = frozenset(
    {
        "",
        "?",
        "nan",
        "nat",
        "<na>",
        "#n/a",
        "#value!",
        "#div/0!",
        "#ref!",
        "#name?",
        "#num!",
        "#null!",
    }
)
# The added words mean a missing value in a feature, but in a target they can name a class.
MISSING_WORDS = NO_VALUE | {"na", "n/a", "n.a.", "null", "\\n", "-", "--", "–", "—", "."}
TRUTH = {"true": 1, "false": 0, "yes": 1, "no": 0, "wahr": 1, "falsch": 0, "vrai": 1, "faux": 0}


@dataclass(frozen=True)
class Cells:
    """A dictionary-encoded column: row `i` holds `text[codes[i]]`, trimmed and in lower case."""

    codes: Codes
    text: pa.Array
    index: pd.Index

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        if isinstance(column.dtype, pd.SparseDtype):
            column = column.sparse.to_dense()
        if isinstance(column.dtype, pd.StringDtype) or is_numeric(column):
            encoded = pc.dictionary_encode(as_arrow(column), null_encoding="encode")
            codes, text = np.asarray(encoded.indices), encoded.dictionary.cast(pa.large_string())
        else:
            codes, text = _factorize(column)
        return cls(codes, _fold(text.fill_null("")), column.index)

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.text))

    def among(self, words: frozenset[str]) -> Bools:
        return np.asarray(pc.is_in(self.text, pa.array(list(words), pa.large_string())))

    def keys(self) -> pa.Array:
        """Return the text with spelling variants merged: `1.0` as `1`, and `paid.` as `paid`."""
        return replace(self.text, r"^(-?\d+)[.,]0{1,2}$|(\pL)\.$", r"\1\2")


def as_arrow(column: pd.Series) -> pa.Array:
    values = pa.array(column, from_pandas=True)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def as_text(column: pd.Series) -> pa.Array:
    """Any column as text, with "" for a missing cell."""
    try:
        text = column.astype(TEXT)
    except UnicodeError:  # Raw bytes, or broken text.
        text = column.map(ascii, na_action="ignore").astype(TEXT)
    return as_arrow(text).fill_null("")


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def matches(text: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(text, pattern))


def replace(text: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(text, pattern, replacement)


def _factorize(column: pd.Series) -> tuple[Codes, pa.Array]:
    try:
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
    except TypeError:  # Lists and dicts have no hash.
        codes, distinct = pd.factorize(as_text(column).to_pandas(), use_na_sentinel=False)
    return codes.astype(np.int32), as_text(pd.Series(distinct))


def _fold(text: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.utf8_normalize(text, "NFKC")
    if matches(text, r"\s\s|[\x00-\x1f]").any():
        text = replace(text, r"[\s\x00-\x1f]+", " ")
    return pc.utf8_lower(pc.utf8_trim_whitespace(text))

"""Column names: making them unique, and finding the one that a user means."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.tables.limits import check_width

JOINER = " › "  # Between the parts of a name that comes from two header rows.
_MAX_LISTED = 12


def unique_names(labels: Iterable[object]) -> list[str]:
    """Names as trimmed text. A blank one becomes "column 3", and a second "a" becomes "a (2)"."""
    given = [str(label).strip() or f"column {at}" for at, label in enumerate(labels, 1)]
    reserved = set(given)
    names: dict[str, None] = {}
    for wanted in given:
        name, copy = wanted, 1
        while name in names or (copy > 1 and name in reserved):
            copy += 1
            name = f"{wanted} ({copy})"
        names[name] = None
    return list(names)


def named_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of any frame, under unique names."""
    check_width(frame.shape[1])
    if frame.empty:
        raise InputError("The table has no rows or no columns. Give one with data in it.")
    return {name: frame.iloc[:, at] for at, name in enumerate(unique_names(frame.columns))}


def match_names(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """Map each wanted name to the column that it means, and leave out those with no match.

    An exact match wins. Otherwise there must be just one name that differs only in case, spaces or
    underscores. A name joined from two header rows also matches by its lower part.
    """
    alike, by_lower = defaultdict(list), defaultdict(list)
    for name in names:
        alike[_fold(name)].append(name)
        by_lower[_fold(name.rpartition(JOINER)[2])].append(name)
    found = {}
    for name in wanted:
        candidates = alike[_fold(name)] or by_lower[_fold(name)]
        if name in candidates or len(candidates) == 1:
            found[name] = name if name in candidates else candidates[0]
    return found


def require_name(wanted: object, names: Sequence[str], purpose: str) -> str:
    """Return the matching name, or raise an `InputError` that suggests close ones."""
    text = str(wanted).strip()
    if name := text if text in names else match_names([text], names).get(text):
        return name
    hint = suggestion(wanted, names) or f" The columns are {listed(names, _MAX_LISTED)}."
    raise InputError(f"There is no column {quoted(wanted)} {purpose}.{hint}")


def suggestion(wanted: object, names: Sequence[str]) -> str:
    close = difflib.get_close_matches(_fold(str(wanted)), {_fold(name) for name in names})
    found = [quoted(name) for name in names if _fold(name) in close]
    return f" Did you mean {' or '.join(found)}?" if found else ""


def _fold(name: str) -> str:
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())

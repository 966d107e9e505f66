"""Matching a data frame's columns by name."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed

Names = Sequence[Hashable] | None

_MAX_NAMED = 10


def column_names(table: Any) -> Names:
    """The column labels of a pandas, polars or Arrow table; None for anything else."""
    # Arrow's `columns` holds the data, and pandas offers any column as an attribute.
    attribute = "column_names" if hasattr(type(table), "column_names") else "columns"
    names = getattr(table, attribute, None)
    return None if names is None else list(names)


def column_order(table: Any, wanted: Names, name: str) -> list[int] | None:
    """Where each `wanted` column is in `table`, or None if its columns go by position."""
    present = column_names(table)
    if present is None or wanted is None or list(present) == list(wanted):
        return None
    missing, other = Counter(wanted) - Counter(present), Counter(present) - Counter(wanted)
    if not missing and not other:
        places = {label: place for place, label in enumerate(present)}
        if len(places) < len(present):
            repeated = listed(list(Counter(present) - Counter(places.keys())), _MAX_NAMED)
            raise InputError(f"{name} repeats the columns {repeated}. Give each its own name.")
        return [places[label] for label in wanted]
    # A frame made from an array is only numbered.
    if not all(any(isinstance(label, str) for label in side) for side in (present, wanted)):
        return None
    faults = {"missing": missing, "unexpected": other}
    found = "; ".join(
        f"{fault}: {listed(list(labels), _MAX_NAMED)}" for fault, labels in faults.items() if labels
    )
    raise InputError(f"{name} must have the training rows' columns, in any order ({found}).")

"""Matching a data frame's columns by name."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from ppu_core.base.errors import InputError

Names = Sequence[Hashable] | None

_MOST_NAMED = 10


def column_names(table: Any) -> Names:
    """The column labels of a pandas, polars or Arrow table; None for anything else."""
    # Arrow's `columns` holds the data, and pandas offers any column as an attribute.
    attribute = "column_names" if hasattr(type(table), "column_names") else "columns"
    names = getattr(table, attribute, None)
    return None if names is None else list(names)


def column_order(table: Any, wanted: Names, name: str) -> list[int] | None:
    """Where each `wanted` column is in `table`, or None if its columns go by position."""
    given = column_names(table)
    if given is None or wanted is None or list(given) == list(wanted):
        return None
    missing, other = Counter(wanted) - Counter(given), Counter(given) - Counter(wanted)
    if not missing and not other:
        places = {label: place for place, label in enumerate(given)}
        if len(places) < len(given):
            repeated = _listed(Counter(given) - Counter(places.keys()))
            raise InputError(f"{name} repeats the columns {repeated}. Give each its own name.")
        return [places[label] for label in wanted]
    # A frame made from an array is only numbered.
    if not all(any(isinstance(label, str) for label in side) for side in (given, wanted)):
        return None
    faults = {"missing": missing, "unexpected": other}
    found = "; ".join(f"{fault}: {_listed(labels)}" for fault, labels in faults.items() if labels)
    raise InputError(f"{name} must have the training rows' columns, in any order ({found}).")


def _listed(labels: Counter[Hashable]) -> str:
    shown = ", ".join(map(repr, list(labels)[:_MOST_NAMED]))
    return shown if len(labels) <= _MOST_NAMED else f"{shown} and {len(labels) - _MOST_NAMED} more"

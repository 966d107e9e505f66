"""Whether a column's written unit, such as kg or %, is the same throughout both tables."""

from collections.abc import Iterable

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted
from ppu_core.tables.parse.columns import Column

_MAX_NAMED = 5
_MAX_SCALE_RATIO = 2  # Beyond the training values by this factor, numbers are in another unit.
_LOW_MEDIAN_HIGH = [0.05, 0.5, 0.95]


def refuse_mixed_units(columns: Iterable[Column]) -> None:
    """Refuse columns whose numbers are on several scales, and name two cells of each."""
    found = [
        f"{quoted(c.name)} has both {quoted(c.clash[0])} and {quoted(c.clash[1])}"
        for c in columns
        if c.clash
    ]
    if found:
        raise InputError(
            f"{'; '.join(found[:_MAX_NAMED])}. These are in different units, which are never "
            "converted. Write each column in one unit, or ignore it."
        )


def check_units(training: Column, new: Column) -> str | None:
    """Refuse units that differ. Gives a note if only one table writes its unit.

    Bare numbers are taken to be in the other table's unit only if they are about as large.
    """
    units = training.style.unit, new.style.unit
    if units[0].removesuffix("s") == units[1].removesuffix("s"):
        return None
    known, found = magnitudes(training.values), magnitudes(new.values)
    if not len(known) or not len(found):
        return None
    before, now = (f"the unit {quoted(unit)}" if unit else "no unit" for unit in units)
    text = f"{quoted(new.name)} has {before} in the training table and {now} in the new one"
    fix = "Units are never converted, so write the column in the same unit in both."
    if all(units):
        raise InputError(f"{text}. {fix}")
    low, usual, high = np.quantile(known, _LOW_MEDIAN_HIGH)
    if not low / _MAX_SCALE_RATIO < (size := np.median(found)) < high * _MAX_SCALE_RATIO:
        raise InputError(f"{text}, and typical values of {usual:g} and {size:g}. {fix}")
    return f"{text}. The numbers are about as large, and were taken to be on the same scale."


def magnitudes(values: Floats) -> Floats:
    """The sizes of the values that a change of unit alters: the finite ones other than zero."""
    return np.abs(values[np.isfinite(values) & (values != 0)])

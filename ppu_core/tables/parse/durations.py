"""Times of day and durations as people write them, to hours."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.arrays import Bools, Floats
from ppu_core.tables.cells import matches, replace

_CLOCK = (
    r"^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<first>\d{1,5}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)? ?(?P<half>[ap]\.?m\.?)?(?: ?(?:h|uhr))?$"
)
_AMOUNT = r"\d+(?:[.,]\d+)?"
_SPELLED = (
    rf"^p?(?:(?P<days>{_AMOUNT}) ?d(?:ays?)?,? ?)?t?(?:(?P<hours>{_AMOUNT}) ?h(?:rs?|ours?)?,? ?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?m(?:ins?|inutes?)?,? ?)?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?s(?:ecs?|econds?)?)?$"
)
_EVIDENT = r":|[dhm],? ?\d|^pt|hr|hour|min|sec"
_HOURS = {"days": 24, "hours": 1, "minutes": 1 / 60, "seconds": 1 / 3600}


@dataclass(frozen=True)
class Durations:
    """A column's distinct values in hours, with NaN for a value that is not a time.

    `short` is true for values like `12:30`, taken as hours and minutes, and `long` for values like
    `1:12:30`.
    """

    text: pa.Array
    hours: Floats
    short: Bools
    long: Bools

    @classmethod
    def of(cls, text: pa.Array) -> "Durations":
        hours, short, long = np.full(len(text), np.nan), *np.zeros((2, len(text)), bool)
        spelled = pc.extract_regex(text, _SPELLED)
        found = np.asarray(spelled.is_valid()) & matches(text, r"\d")
        parts = spelled.filter(found)
        hours[found] = sum(size * _numbers(parts, name) for name, size in _HOURS.items())

        clock = pc.extract_regex(text, _CLOCK)
        found, parts = np.asarray(clock.is_valid()), clock.drop_null()
        first, half = _numbers(parts, "first"), parts.field("half")
        has_third, has_half = matches(parts.field("third"), "."), matches(half, ".")
        first = np.where(has_half, first % 12 + 12 * matches(half, "p"), first)
        fraction = _numbers(parts, "fraction") / np.where(has_third, 3600, 60)
        time = first + _numbers(parts, "second") / 60 + _numbers(parts, "third") / 3600 + fraction
        hours[found] = 24 * _numbers(parts, "days") + np.where(
            matches(parts.field("sign"), "-"), -time, time
        )
        short[found], long[found] = ~has_third & ~has_half, has_third
        return cls(text, hours, short, long)

    def readable(self) -> Bools:
        return ~np.isnan(self.hours)

    def is_evident(self) -> bool:
        """Whether any value is surely a time. Alone, `3m`, `12d` and `1980s` may be anything."""
        return bool(matches(self.text.filter(self.readable()), _EVIDENT).any())

    def ambiguous(self) -> str | None:
        """A value like `12:30` beside one like `1:12:30`: it may be minutes and seconds."""
        return (
            self.text.filter(self.short)[0].as_py()
            if self.short.any() and self.long.any()
            else None
        )

    def minutes_first(self) -> bool:
        """Say whether `12:30` means minutes: such values pass 24 but not 60, beside long ones."""
        return bool(self.ambiguous() and 24 < self.hours[self.short].max() < 60)

    def values(self, minutes_first: bool) -> Floats:
        return np.where(self.short & minutes_first, self.hours / 60, self.hours)


def _numbers(parts: pa.StructArray, name: str) -> Floats:
    digits = replace(replace(parts.field(name), ",", "."), r"^(\.|$)", r"0\1")
    return np.asarray(digits.cast(pa.float64()))

"""Dates as people write them, to days since 1970."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.arrays import Bools, Floats
from ppu_core.tables.cells import TEXT, matches, replace

_ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_STAMP = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<day>\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d{4}-\d\d"
    r"|(?:\d\d?(?:st|nd|rd|th|\.)?[- /]?)?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?[- /]?"
    r"(?:\d\d?(?:st|nd|rd|th)?,?[- /])?\d{2,4})"
    r"(?:,?[ t](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    rf" ?(?P<half>[ap]m)? ?(?P<zone>{'|'.join(_ZONES)})? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: \(?[a-z]{3,4}\)?)?)?)?$"
)
_UNAMBIGUOUS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %m", "%b %Y")
_BY_ORDER = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}
_SPREADSHEET_1970 = 25569  # The serial number that spreadsheets give to 1 January 1970.
_MAX_SERIAL_DAY = 110_000  # About the year 2200.
_MIN_YYYYMMDD, _MAX_YYYYMMDD = 1e7, 3e7


@dataclass(frozen=True)
class Dates:
    """Distinct values as days, read day first and month first. NaN where that gives no date."""

    text: pa.Array
    days: dict[bool, Floats]

    @classmethod
    def of(cls, text: pa.Array) -> "Dates":
        """A time with a zone or an offset becomes UTC. One without is taken as it stands."""
        days = {order: np.full(len(text), np.nan) for order in _BY_ORDER}
        stamps = pc.extract_regex(text, _STAMP)
        found = np.asarray(stamps.is_valid())
        if found.any():
            stamps = stamps.drop_null()
            day = pc.dictionary_encode(stamps.field("day"))
            words, time = _as_words(day.dictionary), _time_of_day(stamps)
            for order, formats in _BY_ORDER.items():
                days[order][found] = _days(words, formats + _UNAMBIGUOUS)[day.indices] + time
        return cls(text, days)

    def readable(self) -> Bools:
        return ~(np.isnan(self.days[True]) & np.isnan(self.days[False]))

    def day_first(self) -> bool | None:
        """Say whether the day comes first, or None if all values fit both, as `01/02/2024` does."""
        lead = int(np.isnan(self.days[False]).sum()) - int(np.isnan(self.days[True]).sum())
        if lead:
            return lead > 0
        # No country writes the month first with dots.
        return True if "." in (self.ambiguous() or "")[:3] else None

    def ambiguous(self) -> str | None:
        """A value that reads differently in each order."""
        differing = np.flatnonzero(np.abs(self.days[True] - self.days[False]) > 0)
        return self.text[differing[0]].as_py() if len(differing) else None

    def values(self, day_first: bool) -> Floats:
        chosen = self.days[day_first]
        return np.where(np.isnan(chosen), self.days[not day_first], chosen)


def days_from_numbers(numbers: Floats) -> Floats:
    """Convert a spreadsheet's serial days, or digits like 20240131, to days since 1970."""
    days = np.where(
        (numbers > 0) & (numbers < _MAX_SERIAL_DAY), numbers - _SPREADSHEET_1970, np.nan
    )
    digits = (numbers > _MIN_YYYYMMDD) & (numbers < _MAX_YYYYMMDD)
    days[digits] = _days(pd.Series(numbers[digits].astype(int)).astype(TEXT), ("%Y%m%d",))
    return days


def _as_words(day: pa.Array) -> pd.Series:
    """`1st-January-2024` as `1 jan 2024`."""
    day = replace(replace(day, r"(\d)(st|nd|rd|th)", r"\1"), r"([a-z]{3})[a-z]*", r" \1 ")
    words = pc.utf8_trim_whitespace(replace(day, r"[-/., ]+", " "))
    return pc.if_else(matches(words, r"^\d{3} "), None, words).to_pandas()


def _days(words: pd.Series, formats: tuple[str, ...]) -> Floats:
    days = np.full(len(words), np.nan)
    for form in formats:
        if (unread := np.isnan(days)).any():
            stamps = pd.to_datetime(words[unread], format=form, errors="coerce").to_numpy()
            days[unread] = (stamps - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return days


def _time_of_day(stamps: pa.StructArray) -> Floats:
    hour, minute, second, hours_ahead, minutes_ahead = (
        np.asarray(pc.utf8_lpad(stamps.field(part), 1, "0").cast(pa.float64()))
        for part in ("hour", "minute", "second", "hours", "minutes")
    )
    half = stamps.field("half")
    hour = np.where(matches(half, "m"), hour % 12 + 12 * matches(half, "p"), hour)
    ahead = (hours_ahead + minutes_ahead / 60) * np.where(matches(stamps.field("sign"), "-"), -1, 1)
    zones = pc.index_in(stamps.field("zone"), pa.array(list(_ZONES))).fill_null(0)
    ahead += np.array(list(_ZONES.values()))[zones]
    return (hour - ahead + minute / 60 + second / 3600) / 24

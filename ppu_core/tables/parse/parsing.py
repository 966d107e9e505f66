"""Text or typed columns to parsed ones, settling what is ambiguous from the rest of the table."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from ppu_core.base.arrays import Bools
from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted
from ppu_core.tables.cells import MISSING_WORDS, TEXT, TRUTH, Cells, as_arrow, as_text, is_numeric
from ppu_core.tables.parse.ambiguity import (
    Settle,
    read_as,
    settle_decimal_separator,
    settle_options,
    settle_order,
    settle_thousands,
)
from ppu_core.tables.parse.codes import (
    MAX_EXACT_DIGITS,
    are_long_ids,
    section_example,
    ticked_options,
)
from ppu_core.tables.parse.columns import Column, Kind, Style
from ppu_core.tables.parse.dates import Dates, days_from_numbers
from ppu_core.tables.parse.durations import Durations
from ppu_core.tables.parse.numbers import Numerals, plain_decimals
from ppu_core.tables.parse.unread import Unread, row_number
from ppu_core.tables.parse.written_units import check_units

_Choice = TypeVar("_Choice")
_NO_NUMBER = MISSING_WORDS | {"none", "missing"}
_MANY_VALUES, _MAX_PLACEHOLDERS = 10, 2  # Distinct values.
_MAX_SLIP_SHARE, _MIN_READ = 0.05, 4  # Cells.
_MIN_TEXT_CELLS = 5  # Fewer in a column of numbers may just be slips.
_SAMPLE_CELLS, _CAPITALISED_SHARE = 200, 0.75
_TRUTH_LEVELS = pd.Index(["false", "true"], dtype=TEXT)


@dataclass(frozen=True)
class _Undecided:
    """A column that can be read in two ways. `example` shows why."""

    example: str
    settle: Settle
    read: Callable[[Style], Column]


def parse_columns(
    columns: Mapping[str, pd.Series],
    separator: str | None = None,
    like: Mapping[str, Column] | None = None,
) -> tuple[dict[str, Column], dict[str, list[str]]]:
    """The parsed columns, and notes on each. One named in `like` gets that column's kind."""
    like = like or {}
    notes: dict[str, list[str]] = {name: [] for name in columns}
    drafts = {
        name: _parse(name, cells, like.get(name), notes[name]) for name, cells in columns.items()
    }
    table = common_style(draft for draft in drafts.values() if isinstance(draft, Column))
    parsed = {}
    for name, draft in drafts.items():
        known = like[name].style if name in like else Style()
        if isinstance(draft, _Undecided):
            style, assumption = draft.settle(draft.example, table, known, separator)
            if assumption:
                notes[name].append(f"In {quoted(name)}, {quoted(draft.example)} {assumption}")
            draft = draft.read(style)
        if draft.kind == "number" and draft.style.decimal is None:
            draft = replace(draft, style=replace(draft.style, decimal=table.decimal))
        if name in like and not known.is_settled and (note := check_units(like[name], draft)):
            notes[name].append(note)
        parsed[name] = draft
    return parsed, notes


def common_style(columns: Iterable[Column]) -> Style:
    """The decimal separator and the order of dates, where most columns that have one agree."""
    styles = [column.style for column in columns]
    return Style(
        _commonest([style.decimal for style in styles]),
        _commonest([style.day_first for style in styles]),
    )


def _commonest(choices: list[_Choice | None]) -> _Choice | None:
    ranked = Counter(choice for choice in choices if choice is not None).most_common(2)
    return ranked[0][0] if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else None


def _parse(
    name: str, series: pd.Series, like: Column | None, notes: list[str]
) -> Column | _Undecided:
    kind = like.kind if like else None
    settled = like.style if like and like.style.is_settled else None
    series = series.infer_objects() if series.dtype == object else series
    if like is None or (kind == "number" and like.style.minutes_first is None):
        if is_numeric(series):
            values = series.to_numpy(np.float64, na_value=np.nan)
            is_long = series.dtype.kind != "f" and (np.abs(values) >= 10**MAX_EXACT_DIGITS).any()
            if kind or not is_long:
                return Column(
                    name, kind or ("empty" if np.isnan(values).all() else "number"), values
                )
        is_text = isinstance(series.dtype, pd.StringDtype) and (settled or Style()).decimal != ","
        if is_text and (plain := plain_decimals(as_arrow(series))) is not None:
            return Column(name, "number", plain, style=Style(decimal="."))
    cells = Cells.of(series)
    if like and like.is_categorical:
        return _categories(name, cells, like)
    present = ~cells.among(_NO_NUMBER)
    if kind is None and cells.among(MISSING_WORDS).all():
        return Column(name, "empty", np.full(len(series), np.nan))
    if like and like.style.minutes_first is not None:
        return _durations(name, cells, present, Durations.of(cells.text), like, notes)
    if kind is None and (codes := _codes(name, cells, present, notes)):
        return codes
    if kind != "date":
        numerals = Numerals.of(
            _truth_as_digits(cells) if kind else cells.text, settled.unit if settled else None
        )
        if kind or _mostly(numerals.readable(), present, cells):
            _report_unread(name, "number", cells, present, numerals.readable(), notes, like)
            if settled:
                values = numerals.values(settled.decimal or ".")[cells.codes]
                return Column(name, "number", values, style=settled)
            return _numbers(name, cells, numerals, is_numeric(series))
    dates = Dates.of(cells.text)
    if kind:
        days = days_from_numbers(Numerals.of(cells.text).values("."))
        dates = Dates(dates.text, {key: np.fmax(read, days) for key, read in dates.days.items()})
    if kind or _mostly(dates.readable(), present, cells):
        _report_unread(name, "date", cells, present, dates.readable(), notes, like)
        if settled:
            return Column(name, "date", dates.values(bool(settled.day_first))[cells.codes])
        return _dates(name, cells, dates)
    durations = Durations.of(cells.text)
    if durations.is_evident() and _mostly(durations.readable(), present, cells):
        return _durations(name, cells, present, durations, None, notes)
    return replace(_categories(name, cells, None), style=Style(capitalised=_is_capitalised(series)))


def _is_capitalised(series: pd.Series) -> bool:
    sample = as_text(series.iloc[:: 1 + len(series) // _SAMPLE_CELLS]).to_pylist()
    initials = [word[0] for text in sample for word in text.split() if word[0].isalpha()]
    return sum(map(str.isupper, initials)) > _CAPITALISED_SHARE * len(initials)


def _codes(name: str, cells: Cells, present: Bools, notes: list[str]) -> Column | _Undecided | None:
    """For a column that looks like numbers and is, or may be, none."""
    text = cells.text.filter(present)
    section, options = section_example(text), ticked_options(text, len(cells.codes))

    def read(style: Style) -> Column:
        if style.decimal != ",":
            return _categories(name, cells, None)
        return Column(name, "number", Numerals.of(cells.text).values(",")[cells.codes], style=style)

    if options and not options.sure:
        return _Undecided(options.example, settle_options, read)
    if example := section or (options and options.example):
        meaning = read_as("a code" if section else "a list of options")
        notes.append(f"In {quoted(name)}, {quoted(example)} {meaning}")
    return _categories(name, cells, None) if example or are_long_ids(text) else None


def _durations(
    name: str,
    cells: Cells,
    present: Bools,
    durations: Durations,
    like: Column | None,
    notes: list[str],
) -> Column:
    _report_unread(name, "time", cells, present, durations.readable(), notes, like)
    minutes_first = bool(like.style.minutes_first) if like else durations.minutes_first()
    if example := durations.ambiguous():
        meaning = "minutes and seconds" if minutes_first else "hours and minutes"
        notes.append(
            f"In {quoted(name)}, {quoted(example)} is ambiguous, and was read as {meaning}. If "
            "that is wrong, write all its times like 0:12:30."
        )
    values = durations.values(minutes_first)[cells.codes]
    return Column(name, "number", values, style=Style(minutes_first=minutes_first))


def _mostly(readable: Bools, present: Bools, cells: Cells) -> bool:
    """Whether what cannot be read is a few slips, or a word or two for "not measured"."""
    counts, stray = cells.counts(), present & ~readable
    n_read, n_stray = counts[readable].sum(), counts[stray].sum()
    if not n_stray or not n_read:
        return bool(n_read)
    if readable.sum() > _MANY_VALUES and stray.sum() <= _MAX_PLACEHOLDERS:
        return True
    return bool(n_stray <= _MAX_SLIP_SHARE * n_read or (n_stray == 1 and n_read >= _MIN_READ))


def _report_unread(
    name: str,
    kind: str,
    cells: Cells,
    present: Bools,
    readable: Bools,
    notes: list[str],
    like: Column | None,
) -> None:
    stray = (present & ~readable)[cells.codes]
    if not stray.any():
        return
    row = int(stray.argmax())
    found = Unread(
        name,
        kind,
        int(stray.sum()),
        cells.text[cells.codes[row]].as_py(),
        row_number(cells.index, row),
    )
    if (
        stray.sum() >= _MIN_TEXT_CELLS
        and not readable.any()
        and not (like and like.style.is_settled)
    ):
        raise InputError(
            f"The column {quoted(name)} holds {kind}s in the training table, but in the new one "
            f"it holds text, {found.example}. Write it the same way in both, or ignore the column."
        )
    notes.append(found)


def _truth_as_digits(cells: Cells) -> pa.Array:
    if not cells.among(frozenset(TRUTH)).any():
        return cells.text
    digits = {word: str(value) for word, value in TRUTH.items()}
    return pa.array(cells.text.to_pandas().replace(digits), pa.large_string())


def _numbers(name: str, cells: Cells, numerals: Numerals, is_typed: bool) -> Column | _Undecided:
    def read(style: Style) -> Column:
        values = numerals.values(style.decimal or ".")[cells.codes]
        return Column(
            name, "number", values, style=replace(style, unit=numerals.unit), clash=numerals.clash
        )

    decimal = "." if is_typed else numerals.decimal_separator()
    example = None if decimal else numerals.ambiguous()
    if example:
        grouped = numerals.grouped_example()
        return _Undecided(
            grouped or example, settle_thousands if grouped else settle_decimal_separator, read
        )
    return read(Style(decimal=decimal))


def _dates(name: str, cells: Cells, dates: Dates) -> Column | _Undecided:
    def read(style: Style) -> Column:
        return Column(name, "date", dates.values(bool(style.day_first))[cells.codes], style=style)

    day_first = dates.day_first()
    example = dates.ambiguous() if day_first is None else None
    return _Undecided(example, settle_order, read) if example else read(Style(day_first=day_first))


def _categories(name: str, cells: Cells, like: Column | None) -> Column:
    """Levels are sorted, so that row order is of no account. New ones follow those of `like`."""
    keys = pd.Series(cells.keys(), dtype=TEXT).mask(cells.among(MISSING_WORDS))
    is_boolean = like.kind == "boolean" if like else keys.dropna().isin(TRUTH).all()
    if is_boolean:
        words = TRUTH | {"1": 1, "0": 0, "y": 1, "n": 0, "t": 1, "f": 0}
        keys = keys.replace({word: _TRUTH_LEVELS[value] for word, value in words.items()})
    levels = like.levels if like else _TRUTH_LEVELS if is_boolean else pd.Index([], dtype=TEXT)
    codes, found = pd.factorize(keys, sort=True)
    if len(levels):
        levels = levels.append(found[~found.isin(levels)])
        codes = np.append(levels.get_indexer(found), -1)[codes]
    else:
        levels = found
    kind: Kind = "boolean" if is_boolean else "category"
    return Column(name, kind, codes.astype(np.int32)[cells.codes], levels)

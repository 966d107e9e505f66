"""Telling identifiers, row numbers and names from categories and measurements."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ppu_core.tables.parse.columns import Column

_PEOPLE = (
    "customer|cust|client|user|patient|subject|participant|person|member|student|employee|account"
    "|household|respondent|speaker|author|kunde|klient|cliente|klant|usuario|utilisateur|paciente"
)
# Alone, these are plurals or the first half of a compound, and may name a count.
_PEOPLE_IN_COMPOUNDS = (
    "kunden|klienten|patienten|personen|mitglieds?|mitglieder|konto|benutzer|nutzer|mitarbeiter"
    "|personal|teilnehmer|versicherten|haushalts|debitoren|kd|klanten|compte|cuenta"
)
_NUMBER = "id|no|nr|num|number|nummer|numero|numéro|número|key|code|codigo|código|codice|ref"
_THINGS = "order|invoice|ticket|serial|record|row|case|policy|loan|session|phone|transaction"
_NAMES_A_PERSON = re.compile(
    rf"({_PEOPLE})|({_PEOPLE}|{_PEOPLE_IN_COMPOUNDS}) ?({_NUMBER}|name)"
    rf"|({_NUMBER}) (de |du |del )?({_PEOPLE})|e ?mail"
)
_NAMES_AN_ID = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)( \d+)?|id .*|({_THINGS}) ?(id|no|nr|num|number|key|ref)"
)
_NAMES_AN_INDEX = re.compile(r"column 1|unnamed 0|index( level 0)?|idx|row|no|nr|")
_NAMES_A_PLACE_OR_TIME = re.compile(r"zip|post|plz|\b(age|year|month|week|day|hour|minute|time)")

_PLACEHOLDER_SHARE = 0.2  # A number that fills more of the rows is a default, not an identifier.
_MIN_DISTINCT = 5
_MAX_QUOTED_ROWS_EACH = 99  # Two digits would show more as a power of ten.

# Identifiers that repeat. The less the column's name says, the more evidence is needed.
_MIN_PERSON_VALUES, _MIN_NAMED_VALUES, _MIN_UNNAMED_VALUES = 10, 20, 30
_MIN_NAMED_ROWS_EACH, _MIN_UNNAMED_ROWS_EACH, _MAX_ROWS_EACH = 1.02, 1.5, 50
_MIN_EQUAL_SIZE_SHARE, _MIN_CODE_SHARE = 0.9, 0.95
_MAX_SIZE_RATIO, _SIZE_SLACK = 5, 5  # A value with more rows than this allows is a category.
_MIN_SERIAL_VALUES, _MIN_SERIAL_START, _MAX_SERIAL_STEP = 100, 1000, 2

# Whole numbers that never repeat.
_MAX_MAGNITUDE = 1e30
_MAX_INDEX_STEP = 20  # A filtered table's row numbers have gaps.
_MAX_EXPECTED_TIES = 10
_MIN_LONG_CODES, _MIN_LONG_CODE = 20, 1e8

# Text that seldom repeats.
_FEW_VALUES = 20
_MOSTLY_DISTINCT, _NEARLY_ALL_DISTINCT = 0.5, 0.9
_SAMPLE_VALUES, _MIN_NAME_SPACES = 1000, 1.5


@dataclass(frozen=True)
class Identifier:
    """The reason why a column is not used as a feature.

    If several identifiers repeat, the one with the highest `rank` defines the groups of rows.
    """

    reason: str
    repeats: bool = False
    rank: tuple[bool, float] = (False, 0)


def identify(column: Column) -> Identifier | None:
    """Describe the column if it holds identifiers, names or addresses, or else return None."""
    if column.kind not in ("number", "category"):
        return None
    codes = column.codes()
    counts = np.bincount(codes[codes >= 0])
    name = name_words(column.name)
    numbers = column.values[codes >= 0]
    if column.kind == "number" and not (np.isfinite(numbers) & (numbers == numbers.round())).all():
        return None
    # An amount that is often zero repeats too, and `account` or `household` may name one.
    has_placeholder = column.kind == "number" and counts.max() > max(
        2, _PLACEHOLDER_SHARE * counts.sum()
    )
    if has_placeholder and not re.search(rf"({_NUMBER})\b", name):
        return None
    is_person = bool(_NAMES_A_PERSON.fullmatch(name))
    is_named = is_person or bool(_NAMES_AN_ID.fullmatch(name))
    rows_each = float(counts.mean())
    mostly_filled = counts.sum() >= len(codes) / 2
    if mostly_filled and _repeats(column, name, counts, is_person, is_named):
        reason = f"an identifier that repeats, with about {rows_each:.2g} rows each"
        return Identifier(
            reason if rows_each < _MAX_QUOTED_ROWS_EACH else "an identifier that repeats",
            True,
            (is_person, rows_each),
        )
    if is_named and rows_each < 2 and len(counts) >= _MIN_DISTINCT:
        return Identifier("an identifier")
    if column.kind == "number":
        return _serial_numbers(numbers, name) if rows_each == 1 and mostly_filled else None
    return _unique_text(column, counts)


def name_words(name: str) -> str:
    """Split a name into words: `customerID` and `customer_id` both give `customer id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().lower()


def _repeats(
    column: Column, name: str, counts: NDArray[np.intp], is_person: bool, is_named: bool
) -> bool:
    n_values, rows_each = len(counts), counts.mean()
    if is_person:
        return bool(n_values >= _MIN_PERSON_VALUES and rows_each >= _MIN_NAMED_ROWS_EACH)
    if _NAMES_A_PLACE_OR_TIME.search(name) or rows_each > _MAX_ROWS_EACH:
        return False
    if is_named:
        return bool(n_values >= _MIN_NAMED_VALUES and rows_each >= _MIN_NAMED_ROWS_EACH)
    if n_values < _MIN_UNNAMED_VALUES or rows_each < _MIN_UNNAMED_ROWS_EACH:
        return False
    # With no help from the name: equally many rows each, or codes like C0012 with none common.
    usual = np.bincount(counts).argmax()
    if usual > 1 and (counts == usual).mean() >= _MIN_EQUAL_SIZE_SHARE:
        return column.kind == "category" or (n_values >= _MIN_SERIAL_VALUES and _are_serial(column))
    if column.kind == "number" or counts.max() > _MAX_SIZE_RATIO * rows_each + _SIZE_SLACK:
        return False
    is_code = column.levels.str.fullmatch(r"[a-z]+[-_ #]?\d+|[-\da-f]{16,}|\S+@\S+")
    return bool(is_code.mean() > _MIN_CODE_SHARE)


def _are_serial(column: Column) -> bool:
    """Say whether numbers are nearly consecutive and of one length, unlike amounts or doses."""
    values = np.unique(column.values[~column.missing()])
    lengths = {len(f"{value:.0f}") for value in values[[0, -1]]}
    is_dense = np.ptp(values) < _MAX_SERIAL_STEP * len(values)
    return bool(values[0] >= _MIN_SERIAL_START and len(lengths) == 1 and is_dense)


def _serial_numbers(numbers: NDArray[np.float64], name: str) -> Identifier | None:
    """Check whether whole numbers that are all different are row numbers or identifiers."""
    count, low, high = len(numbers), numbers.min(), numbers.max()
    if count < _MIN_DISTINCT or max(-low, high) > _MAX_MAGNITUDE:
        return None
    span = high - low + 1
    is_index = _NAMES_AN_INDEX.fullmatch(name) and low >= 0 and span < _MAX_INDEX_STEP * count
    if span == count or is_index:
        return Identifier("a row number")
    # Measurements this close together would have had ties, as in the birthday problem.
    too_distinct = count**2 / (2 * span) > _MAX_EXPECTED_TIES
    same_length = len(f"{low:.0f}") == len(f"{high:.0f}")
    long_code = count >= _MIN_LONG_CODES and low >= _MIN_LONG_CODE and same_length
    if too_distinct or (long_code and not _NAMES_A_PLACE_OR_TIME.search(name)):
        return Identifier("an identifier: whole numbers that never repeat")
    return None


def _unique_text(column: Column, counts: NDArray[np.intp]) -> Identifier | None:
    share_distinct = len(counts) / counts.sum()
    needed = _MOSTLY_DISTINCT if len(counts) > _FEW_VALUES else _NEARLY_ALL_DISTINCT
    if len(counts) < _MIN_DISTINCT or share_distinct <= needed:
        return None
    if column.levels[:_SAMPLE_VALUES].str.count(" ").to_numpy().mean() >= _MIN_NAME_SPACES:
        return Identifier("names, addresses or the like")
    if share_distinct < _NEARLY_ALL_DISTINCT and counts.sum() < len(column.values) / 2:
        return None  # A sparse code, such as a cabin, tells something by being there at all.
    return Identifier("an identifier: most values occur once")

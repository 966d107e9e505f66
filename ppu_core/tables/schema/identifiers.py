"""Telling identifiers, row numbers and free text from categories and measurements."""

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
_COMMON_SHARE = 0.2


@dataclass(frozen=True)
class Identifier:
    """Why a column is no feature. Of the columns that repeat, the highest `rank` is the group."""

    reason: str
    repeats: bool = False
    rank: tuple[bool, float] = (False, 0)


def identify(column: Column) -> Identifier | None:
    """None for an ordinary category or measurement."""
    if column.kind not in ("number", "category"):
        return None
    codes = column.codes()
    counts = np.bincount(codes[codes >= 0])
    name = _words(column.name)
    numbers = column.values[codes >= 0]
    if column.kind == "number" and not (np.isfinite(numbers) & (numbers == numbers.round())).all():
        return None
    # An amount that is often zero repeats too, and `account` or `household` may name one.
    has_placeholder = column.kind == "number" and counts.max() > max(
        2, _COMMON_SHARE * counts.sum()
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
            reason if rows_each < 99 else "an identifier that repeats", True, (is_person, rows_each)
        )
    if is_named and rows_each < 2 and len(counts) >= 5:
        return Identifier("an identifier")
    if column.kind == "number":
        return _serial_numbers(numbers, name) if rows_each == 1 and mostly_filled else None
    return _unique_text(column, counts)


def _words(name: str) -> str:
    """`customerID` and `customer_id` as `customer id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().lower()


def _repeats(
    column: Column, name: str, counts: NDArray[np.intp], is_person: bool, is_named: bool
) -> bool:
    n_values, rows_each = len(counts), counts.mean()
    if is_person:
        return bool(n_values >= 10 and rows_each >= 1.02)
    if _NAMES_A_PLACE_OR_TIME.search(name) or rows_each > 50:
        return False
    if is_named:
        return bool(n_values >= 20 and rows_each >= 1.02)
    if n_values < 30 or rows_each < 1.5:
        return False
    # With no help from the name: equally many rows each, or codes like C0012 with none common.
    usual = np.bincount(counts).argmax()
    if usual > 1 and (counts == usual).mean() >= 0.9:
        return column.kind == "category" or (n_values >= 100 and _are_serial(column))
    if column.kind == "number" or counts.max() > 5 * rows_each + 5:
        return False
    return bool(
        column.levels.str.fullmatch(r"[a-z]+[-_ #]?\d+|[-\da-f]{16,}|\S+@\S+").mean() > 0.95
    )


def _are_serial(column: Column) -> bool:
    """Nearly consecutive numbers of one length, which amounts and doses are not."""
    values = np.unique(column.values[~column.missing()])
    lengths = {len(f"{value:.0f}") for value in values[[0, -1]]}
    return bool(values[0] >= 1000 and len(lengths) == 1 and np.ptp(values) < 2 * len(values))


def _serial_numbers(numbers: NDArray[np.float64], name: str) -> Identifier | None:
    """For whole numbers that are all different."""
    count, low, high = len(numbers), numbers.min(), numbers.max()
    if count < 5 or max(-low, high) > 1e30:
        return None
    span = high - low + 1
    if span == count or (_NAMES_AN_INDEX.fullmatch(name) and (low >= 0 and span < 20 * count)):
        return Identifier("a row number")
    # Measurements this close together would have coincided about ten times.
    too_distinct = count**2 / (2 * span) > 10
    long_code = count >= 20 and low >= 1e8 and len(f"{low:.0f}") == len(f"{high:.0f}")
    if too_distinct or (long_code and not _NAMES_A_PLACE_OR_TIME.search(name)):
        return Identifier("an identifier: whole numbers that never repeat")
    return None


def _unique_text(column: Column, counts: NDArray[np.intp]) -> Identifier | None:
    share_distinct = len(counts) / counts.sum()
    if len(counts) < 5 or share_distinct <= (0.5 if len(counts) > 20 else 0.9):
        return None
    if column.levels[:1000].str.count(" ").to_numpy().mean() >= 1.5:
        return Identifier("free text")
    if share_distinct < 0.9 and counts.sum() < len(column.values) / 2:
        return None  # A sparse code, such as a cabin, tells something by being there at all.
    return Identifier("an identifier: most values occur once")

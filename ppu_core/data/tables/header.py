"""Which of a grid's first rows name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ppu_core.data.tables.cells import MISSING_WORDS

_VALUE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[-+\d.,:/'’ \xa0\u202fetz]*[%$€£¥)]?|[-+]?inf(inity)?")
_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Header:
    """Rows before `start` are titles, and data begins at `stop`. Equal if there is no header."""

    start: int
    stop: int
    names_row: int | None


@dataclass(frozen=True)
class _Votes:
    """What a row's cells suggest, set against the columns below them."""

    words_over_numbers: int
    new_categories: int
    data: int


def find_header(head: list[list[str]]) -> Header:
    """`head` is the first non-empty rows, trimmed."""
    head = [[cell.casefold() for cell in row] for row in head]
    start = _first_table_row(head)
    votes = _votes(head, start)
    named = votes.words_over_numbers + votes.new_categories >= votes.data
    if not (named or _counts_up(head[start]) or _names_a_scale(head[start:], votes)):
        return Header(start, start, None)
    if start + 2 < len(head) and set("".join(head[start + 1])) == {"-"}:  # A rule, or no units.
        return Header(start, start + 2, start)
    if start + 2 >= len(head) or not _is_second_header(head, start + 1):
        return Header(start, start + 1, start)
    return Header(start, start + 2, start if _holds_units(*head[start : start + 2]) else start + 1)


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _all_named(row: list[str]) -> bool:
    """No gaps or repeats, but for an unnamed index and trailing separators."""
    names = _filled(row)
    return len(set(names)) == len(names) and all(row[1 : len(names)])


def _first_table_row(head: list[list[str]]) -> int:
    sizes = [len(_filled(row)) for row in head]
    usual = median(sizes[len(sizes) // 2 :])
    start = next(index for index, size in enumerate(sizes) if size > usual / 2)
    # Details such as "Exported by, Ann" can be nearly as wide as a narrow table.
    for index in range(start + 1, min(len(head) - 1, _MOST_TITLE_ROWS)):
        if max(sizes[:index]) < min(sizes[index], 3):
            votes = _votes(head, index)
            if not votes.data and votes.words_over_numbers:
                return index
    return start


def _votes(head: list[list[str]], index: int) -> _Votes:
    row = head[index]
    below = [other for other in head[index + 1 :] if other != row]
    words = new = data = 0
    for cell, *column in zip(row, *below, strict=True):
        present = [other for other in column if other not in MISSING_WORDS]
        if cell in MISSING_WORDS or not present:
            continue
        counts = Counter(present)
        if sum(n for value, n in counts.items() if _VALUE.fullmatch(value)) > 0.6 * len(present):
            is_value = bool(_VALUE.fullmatch(cell))
            data += is_value
            words += not is_value
        elif cell in counts:
            data += 1
        elif len(counts) <= len(present) / 3:
            new += 1
    return _Votes(words, new, data)


def _counts_up(row: list[str]) -> bool:
    """Columns named 0, 1, 2 or 2021, 2022, 2023."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 5]
    if len(numbers) != sum(bool(_VALUE.fullmatch(cell)) for cell in row) or len(numbers) < 2:
        return False
    enough = len(numbers) >= (2 if numbers[0] > 1900 else 3 if numbers[0] == 0 else 4)
    return enough and all(after == before + 1 for before, after in pairwise(numbers))


def _names_a_scale(rows: list[list[str]], votes: _Votes) -> bool:
    """Columns named by rising years or wavelengths, beside a name that is no category."""

    def rises(row: list[str]) -> bool:
        numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
        return len(numbers) >= max(votes.data, 3) and all(a < b for a, b in pairwise(numbers))

    has_name = votes.words_over_numbers + votes.new_categories > 0
    return has_name and rises(rows[0]) and not rises(rows[1])


def _is_second_header(head: list[list[str]], index: int) -> bool:
    votes = _votes(head, index)
    if votes.data:
        return False
    if not _all_named(head[index - 1]) or len(_filled(head[index - 1])) < len(head[index]) - 1:
        return votes.words_over_numbers >= 1 or votes.new_categories >= 2
    return votes.words_over_numbers >= 2 or (
        votes.words_over_numbers == 1 and _holds_units(head[index - 1], head[index])
    )


def _holds_units(upper: list[str], lower: list[str]) -> bool:
    bracketed = all(cell[0] in "([" for cell in _filled(lower))
    return _all_named(upper) and (bracketed or len(set(_filled(lower))) < len(_filled(upper)))

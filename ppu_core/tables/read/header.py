"""Which of a grid's first rows name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ppu_core.tables.cells import MISSING_WORDS
from ppu_core.tables.names import JOINER
from ppu_core.tables.read.comments import may_be_comment

_VALUE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[-+\d.,:/'’ \xa0\u202fetz]*[%$€£¥)]?|[-+]?inf(inity)?")
_NO_NAME = {"", "response", "open-ended response"}
_MAX_TITLE_ROWS = 30
_MAX_HEADER_ROWS = 4
_MAX_DETAIL_CELLS = 2  # In a title row such as "Exported by, Ann".
_MIN_NUMERIC_SHARE = 0.6
_MIN_ROWS_PER_CATEGORY = 3
_MAX_NAME_DIGITS, _EARLIEST_YEAR = 4, 1900
# How many consecutive numbers make a header. Data is likeliest to count up from a small number.
_MIN_YEARS, _MIN_FROM_ZERO, _MIN_FROM_OTHER = 2, 3, 4
_MIN_SCALE_STEPS = 3


@dataclass(frozen=True)
class Header:
    """Rows before `start` are titles, and data begins at `stop`. Equal if there is no header.

    `name_rows` are the rows that name the columns: none, one, or two whose names are joined.
    """

    start: int
    stop: int
    name_rows: tuple[int, ...]

    def names(self, head: list[list[str]]) -> list[str] | None:
        if len(self.name_rows) < 2:
            return head[self.name_rows[0]] if self.name_rows else None
        names, above = [], ""
        for upper, lower in zip(*(head[row] for row in self.name_rows), strict=True):
            above = upper or above * bool(lower)  # A question stands over its first option only.
            lower = "" if upper and lower.casefold() in _NO_NAME else lower
            names.append(JOINER.join(filter(None, (above, lower))))
        return names


@dataclass(frozen=True)
class _Votes:
    """Counts of a row's cells that look like names, or like data, given the cells below.

    A name is a word above a column of numbers, or a value that a categorical column never has.
    """

    words_over_numbers: int
    new_categories: int
    data: int


def is_value(cell: str) -> bool:
    """Whether a trimmed cell in lower case looks like a number, a date or a time."""
    return bool(_VALUE.fullmatch(cell))


def find_header(head: list[list[str]]) -> Header:
    """Find the header among `head`, the grid's first non-empty rows with their cells trimmed."""
    head = [[cell.casefold() for cell in row] for row in head]
    start = _first_table_row(head)
    for upper in (start - 1, start):
        if upper >= 0 and upper + 3 < len(head) and _is_survey_header(head, upper):
            return Header(upper, upper + 2, (upper, upper + 1))
    votes = _votes(head, start)
    named = votes.words_over_numbers + votes.new_categories >= votes.data
    if not (named or _counts_up(head[start]) or _names_a_scale(head[start:], votes)):
        return Header(start, start, ())
    if start + 2 < len(head) and set("".join(head[start + 1])) == {"-"}:  # A line of dashes.
        return Header(start, start + 2, (start,))
    stop, names = start + 1, start
    while stop + 1 < len(head) and stop - start < _MAX_HEADER_ROWS and _is_lower_header(head, stop):
        if not _holds_measurement_units(head[names], head[stop]):
            names = stop
        stop += 1
    for index in range(stop, min(start + _MAX_HEADER_ROWS, len(head) - 1)):
        if _holds_json(head[index]) and not _holds_json(head[index + 1]):
            stop = index + 1
    is_partial = names > start and _needs_upper(head[names - 1], head[names])
    return Header(start, stop, (names - 1, names) if is_partial else (names,))


def _is_survey_header(head: list[list[str]], index: int) -> bool:
    """Say whether a row holds questions, above "Response" or above their first options."""
    upper, lower, *below = head[index:]
    if len(_filled(upper)) < 2 or any(map(is_value, upper)) or not _needs_upper(upper, lower):
        return False
    columns = [set(column) - {""} for column in zip(*below, strict=True)]
    cells = list(zip(upper, lower, columns, strict=True))
    if any(above and cell and cell in _NO_NAME - column for above, cell, column in cells):
        return True
    # An option's column holds nothing but its name, or else does not hold it at all.
    if any(cell in column and len(column) > 1 for _, cell, column in cells):
        return False
    spans = any(
        a and b and not next_a and next_b for (a, b, _), (next_a, next_b, _) in pairwise(cells)
    )
    ticked = sum(column == {cell} for _, cell, column in cells) > 1
    return spans and (
        ticked or (_votes(head, index + 1).words_over_numbers > 1 and not any(map(is_value, lower)))
    )


def _needs_upper(upper: list[str], lower: list[str]) -> bool:
    """Say whether the lower row alone would leave a column's name blank or repeated."""
    names = _filled(lower)
    nameless = any(a and b in _NO_NAME for a, b in zip(upper, lower, strict=True))
    return nameless or len(set(names)) < len(names)


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _all_named(row: list[str]) -> bool:
    """Say whether names are unique and have no gaps, apart from the first and the last ones."""
    names = _filled(row)
    return len(set(names)) == len(names) and all(row[1 : len(names)])


def _first_table_row(head: list[list[str]]) -> int:
    sizes = [len(_filled(row)) for row in head]
    usual = median(sizes[len(sizes) // 2 :])
    start = next(index for index, size in enumerate(sizes) if size > usual / 2)
    # A comment is the header if no other row is, as NumPy writes it.
    if (
        start + 2 < len(head)
        and may_be_comment(head[start])
        and not may_be_comment(head[start + 1])
    ):
        votes = _votes(head, start + 1)
        is_named = votes.words_over_numbers and not votes.data
        is_units = all(cell[0] in "([" for cell in _filled(head[start + 1]))
        if sizes[start] < usual or (is_named and not is_units):
            start += 1
    # Details such as "Exported by, Ann" can be nearly as wide as a narrow table.
    for index in range(start + 1, min(len(head) - 1, _MAX_TITLE_ROWS)):
        if max(sizes[:index]) < min(sizes[index], _MAX_DETAIL_CELLS + 1):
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
        if sum(n for value, n in counts.items() if is_value(value)) > _MIN_NUMERIC_SHARE * len(
            present
        ):
            data += is_value(cell)
            words += not is_value(cell)
        elif cell in counts:
            data += 1
        elif len(counts) <= len(present) / _MIN_ROWS_PER_CATEGORY:
            new += 1
    return _Votes(words, new, data)


def _counts_up(row: list[str]) -> bool:
    """Say whether a row's numbers are consecutive names, like 0, 1, 2 or 2021, 2022, 2023."""
    numbers = [int(cell) for cell in row if cell.isdecimal() and len(cell) <= _MAX_NAME_DIGITS]
    if len(numbers) != sum(is_value(cell) for cell in row) or len(numbers) < 2:
        return False
    needed = _MIN_FROM_ZERO if numbers[0] == 0 else _MIN_FROM_OTHER
    enough = len(numbers) >= (_MIN_YEARS if numbers[0] > _EARLIEST_YEAR else needed)
    return enough and all(after == before + 1 for before, after in pairwise(numbers))


def _names_a_scale(rows: list[list[str]], votes: _Votes) -> bool:
    """Say whether the first row holds a name and rising numbers, such as wavelengths."""

    def rises(row: list[str]) -> bool:
        numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
        return len(numbers) >= max(votes.data, _MIN_SCALE_STEPS) and all(
            a < b for a, b in pairwise(numbers)
        )

    has_name = votes.words_over_numbers + votes.new_categories > 0
    return has_name and rises(rows[0]) and not rises(rows[1])


def _is_lower_header(head: list[list[str]], index: int) -> bool:
    votes = _votes(head, index)
    if votes.data or may_be_comment(head[index]):
        return False
    if not _all_named(head[index - 1]) or len(_filled(head[index - 1])) < len(head[index]) - 1:
        return votes.words_over_numbers >= 1 or votes.new_categories >= 2
    return votes.words_over_numbers >= 2 or (
        votes.words_over_numbers == 1 and _holds_measurement_units(head[index - 1], head[index])
    )


def _holds_json(row: list[str]) -> bool:
    return all(cell.startswith("{") for cell in row)


def _holds_measurement_units(upper: list[str], lower: list[str]) -> bool:
    """Say whether the lower row holds units such as `(kg)`, or like details, and not names."""
    bracketed = all(cell[0] in "([{" for cell in _filled(lower))
    return _all_named(upper) and (bracketed or len(set(_filled(lower))) < len(_filled(upper)))

"""Delimited text: cells separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed
from ppu_core.tables.limits import MAX_BYTES, check_width
from ppu_core.tables.read.comments import COMMENTS_AT_TOP, is_plain_comment
from ppu_core.tables.read.formats.declaration import Format, Grid
from ppu_core.tables.read.formats.quotes import check_quotes

SEPARATORS = ",;\t|"
_HEAD_BYTES = 2**20
_HEAD_ROWS = 100
_SNIFFED_CHARACTERS = 20_000
_BLOCK_BYTES = 2**23
_MIN_SNIFFED_LINES = 3
_MAX_SHAPE_CHARACTERS = 5 * _SNIFFED_CHARACTERS
_MIN_EVEN_SHARE = 0.9  # Of the lines, that spaces must split into equally many cells.
_MIN_INDEXED_WIDTH = 3
# Padding every row to the width of one very long row must not fill the memory.
_MAX_CELLS_PER_BYTE, _ALWAYS_PADDED_CELLS = 4, 10**6

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def read_delimited(data: bytes) -> Grid:
    """Split UTF-8 text into cells. The header is left among the rows."""
    splitter = Splitter()
    return splitter.grid(splitter.split(splitter.sniff(data)))


class Splitter:
    """Splits one file's UTF-8 text into cells, at once or block by block."""

    def __init__(self) -> None:
        self._notes: list[str] = []
        self._separator, self._width, self._is_padded = ",", 1, False
        self._n_rows = self._n_lines = 0
        self._short, self._long = array("q"), array("q")

    def sniff(self, data: bytes) -> bytes:
        """Find the separator and the usual width from the file's start, and return that tidied."""
        if declared := re.match(rb'"?sep=([,;\t|])"?[\r\n]+', data, re.IGNORECASE):
            data = data[declared.end() :]
        data = _without_early_comments(data, self._notes)
        lines = _first_lines(data)
        separator = declared[1].decode() if declared else _sniff_separator(_lines_with_cells(lines))
        with _clear_refusal():
            rows = list(csv.reader(lines, delimiter=separator))
            is_padded = separator == " " or any(re.match(' +"', c) for row in rows for c in row)
            rows = list(_padded_rows(lines, separator)) if is_padded else rows
        check_width(max(map(len, rows)))
        widths = Counter(len(row) for row in rows if len(row) > 1) or Counter([1])
        width = max(widths, key=lambda width: (widths[width], width))
        if separator == " " and len(rows[0]) > width and re.search(r"\S  +\S", lines[0]):
            data = _with_spaced_names(data, lines[0], width)
        if _lacks_index_name(rows, width):
            data = (b'""' * is_padded) + separator.encode() + data.lstrip(b"\r\n")
        self._separator, self._width, self._is_padded = separator, width, is_padded
        return data

    def whole_rows(self, data: bytes) -> int:
        """How many of the bytes are complete rows. A line may also end within a quoted cell."""
        if b'"' not in data:
            return max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        opening = re.escape(self._separator + " " * self._is_padded)
        piece = rf'[^"\r\n]++|(?<=[^{opening}\r\n])"|"[^"]*+(?:""[^"]*+)*+"'
        rows = re.match(rf"(?:(?:{piece})*+[\r\n])*+".encode(), data)
        return rows.end() if rows else 0

    def split(self, data: bytes) -> pa.Table:
        """The cells of the file's next rows."""
        separator = self._separator
        ragged: list[arrow_csv.InvalidRow] = []
        with _clear_refusal():
            data = _without_padding(data, separator) if self._is_padded else data
            cells = _parse_ragged(data, separator, self._width, ragged, self._n_rows)
        is_open = data.count(b'"') % 2 == 1 and self.whole_rows(data + b"\n") <= len(data)
        check_quotes(cells, data, separator, self._n_lines, is_open)
        for row in ragged:
            extra = row.actual_columns - row.expected_columns
            if extra < 0 or not row.text.endswith(separator * extra):
                (self._short if extra < 0 else self._long).append(self._n_rows + row.number)
        self._n_rows += cells.num_rows
        self._n_lines += data.count(b"\n") or data.count(b"\r")
        return cells

    def grid(self, cells: pa.Table) -> Grid:
        """The cells, with what is known of the file."""
        return Grid(cells, notes=self._notes, separator=self._separator, check_rows=self._check)

    def _check(self, skipped: Ints) -> list[str]:
        short, long = (np.setdiff1d(n, skipped + 1).tolist() for n in (self._short, self._long))
        return _check_ragged_rows(short, long, self._separator)


@contextmanager
def _clear_refusal() -> Iterator[None]:
    try:
        yield
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            'The rows cannot be told apart; a quote (") may be never closed. Close or remove it, '
            "or save the file again from a spreadsheet."
        ) from error


def _first_lines(data: bytes) -> list[str]:
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise InputError("The file is empty. Export the table again.")
    return [line for line in io.StringIO(head, newline=None) if line.strip()][:_HEAD_ROWS]


def _lines_with_cells(lines: list[str]) -> list[str]:
    """Leave out comments and lines of nothing but separators, unless there are no others."""
    filled = [line for line in lines if line.strip(f"{SEPARATORS} \n")]
    return [line for line in filled if not is_plain_comment(line)] or lines


def _without_early_comments(data: bytes, notes: list[str]) -> bytes:
    """Drop the comment lines at the top, except the last, which may be the header."""
    top = COMMENTS_AT_TOP.match(data)
    comments = top[0].rstrip().splitlines(keepends=True) if top else []
    if len(comments) < 2 or not top or top.end() > len(data) - len(comments[-1]):
        return data  # If all rows start that way, they are not comments.
    notes.append(f"Skipped {counted(len(comments) - 1, 'comment line')} at the top.")
    return data[sum(map(len, comments[:-1])) :]


def _padded_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (re.sub(r"(?<! ) ++(?=[\r\n]*$)", "", line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _with_spaced_names(data: bytes, header: str, width: int) -> bytes:
    """Quote the names that hold a space, in aligned text with wider gaps between its columns."""
    names = re.split(r"  +", header.strip())
    if len(names) != width:
        raise InputError(
            f"Spaces separate the cells, and the header has more words than the {width:,} columns. "
            "Put names with spaces in quotes, or save the file as CSV."
        )
    line = io.StringIO()
    csv.writer(line, delimiter=" ").writerow(names)
    return line.getvalue().encode() + data.lstrip(b"\r\n").partition(b"\n")[2]


def _is_space_separated(lines: list[str]) -> bool:
    """Say whether spaces split the rows evenly, with no other separator outside quotes."""
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]
    if "," in bare[0] or any(re.search(r"[;\t|]|\D,|,\D", line) for line in bare[1:]):
        return False
    [(width, count)] = Counter(len(line.split()) for line in bare[1:] or bare).most_common(1)
    return (
        width > 1
        and count >= _MIN_EVEN_SHARE * (len(lines) - 1)
        and not re.search(r"[;\t|]", bare[0])
    )


def _sniff_separator(lines: list[str]) -> str:
    enough = np.searchsorted(np.cumsum([len(line) for line in lines]), _SNIFFED_CHARACTERS)
    sample = "".join(lines[: max(int(enough), _MIN_SNIFFED_LINES)])
    if _is_space_separated(lines):
        return " "
    candidates = [separator for separator in SEPARATORS if separator in sample]
    if not re.search(r"\D,|,\D", sample) and all(re.search("[;\t|]", line) for line in lines):
        candidates = [separator for separator in candidates if separator != ","]  # 1,5;2,5
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    # Only the shape of the rows is sniffed: scoring cell types too favours decimal commas.
    shape = re.sub(rf'[^"\n{SEPARATORS}]+', "x", sample)
    dialect = clevercsv.Sniffer().sniff(shape[:_MAX_SHAPE_CHARACTERS], delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter else candidates[-1]


def _lacks_index_name(rows: list[list[str]], width: int) -> bool:
    """Say whether rows start with a number that has no header cell, as R writes them."""
    header, *body = rows
    if width < _MIN_INDEXED_WIDTH or len(header) != width - 1 or not all(header):
        return False
    named = len({row[0] for row in body}) == len(body) and all(row[0].isdecimal() for row in body)
    return named and any(row[-1].strip() for row in body) and not header[0].isdecimal()


def _without_padding(data: bytes, separator: str) -> bytes:
    """Remove spaces after separators.

    Arrow would keep the quotes of `a, "b"` in the cell, and take two spaces for two separators.
    """
    source, tidy = io.StringIO(data.decode(), newline=""), io.StringIO()
    csv.writer(tidy, delimiter=separator).writerows(_padded_rows(source, separator))
    return tidy.getvalue().encode()


def _parse(data: bytes, separator: str, width: int, ragged: list[arrow_csv.InvalidRow]) -> pa.Table:
    try:
        return _parse_blocks(data, separator, width, ragged, _BLOCK_BYTES)
    except pa.ArrowInvalid:  # A row may be longer than a block.
        ragged.clear()
        return _parse_blocks(data, separator, width, ragged, len(data) + 1)


def _parse_blocks(
    data: bytes, separator: str, width: int, ragged: list[arrow_csv.InvalidRow], block_size: int
) -> pa.Table:
    """Return the rows that have `width` cells, and add the others to `ragged`."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        # Rows are numbered only on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def _parse_ragged(
    data: bytes, separator: str, width: int, ragged: list[arrow_csv.InvalidRow], rows_above: int
) -> pa.Table:
    """Return all rows, padded to the widest. Those not of `width` are also added to `ragged`."""
    regular = _parse(data, separator, width, ragged)
    if not ragged:
        return regular
    by_width = defaultdict(list)
    for row in ragged:
        by_width[row.actual_columns].append(row)
    check_width(max(by_width))
    n_rows = regular.num_rows + len(ragged)
    if n_rows * max(by_width) > max(_MAX_CELLS_PER_BYTE * len(data), _ALWAYS_PADDED_CELLS):
        raise InputError(
            f"Row {rows_above + by_width[max(by_width)][0].number:,} has {max(by_width):,} cells, "
            "far more than most rows. Fix or remove it."
        )
    parts, places = [], []
    for row_width, rows in by_width.items():
        parts.append(_parse("\n".join(row.text for row in rows).encode(), separator, row_width, []))
        places.append(np.array([row.number - 1 for row in rows]))
    regular_places = np.delete(np.arange(n_rows), np.concatenate(places))
    order = np.argsort(np.concatenate([regular_places, *places]))
    grid = pa.concat_tables([regular, *parts], promote_options="default")
    del regular, parts
    for position, name in enumerate(grid.column_names):  # One column at a time, to spare memory.
        grid = grid.set_column(position, name, grid[name].take(order).fill_null(""))
    return grid


def _check_ragged_rows(short: list[int], long: list[int], separator: str) -> list[str]:
    """Return notes on the rows of data, by their numbers, that have too few or too many cells."""
    if separator == " " and (short or long):
        raise InputError(
            f"Spaces separate the cells, and row {min(short + long):,} has too few or too many, so "
            "its cells cannot be placed. Fill in the blanks, or save the file as CSV."
        )
    notes = []
    if short:
        notes.append(
            f"Kept {counted(len(short), 'short row')}, with the missing cells left empty "
            f"(row {listed(short)} of the file)."
        )
    if long:
        notes.append(
            f"Kept {counted(len(long), 'row')} with more cells than the others (row {listed(long)} "
            "of the file). If a cell holds the separator, put that cell in quotes."
        )
    return notes


DELIMITED = Format(
    recognises=lambda data: True, read=read_delimited, suffixes=(".csv", ".tsv"), is_text=True
)

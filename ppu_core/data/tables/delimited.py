"""Delimited text to a grid of cells, with no row singled out as the header."""

import csv
import io
import re
from collections import Counter, defaultdict

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ppu_core.base.errors import InputError
from ppu_core.data.tables.limits import check_width
from ppu_core.data.tables.wording import counted, listed

SEPARATORS = ",;\t|"
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_HEAD_BYTES = 2**20
_HEAD_ROWS = 100
_SNIFFED_CHARACTERS = 20_000
_UNCLOSED_QUOTE = (
    'A cell opens with a quote (") that is never closed, or is far too long. '
    "Close or remove the quote, or save the file again from a spreadsheet."
)


def read_delimited(data: bytes, notes: list[str]) -> tuple[pa.Table, str]:
    """The cells, and the separator between them."""
    data = _as_utf8(data)
    if declared := re.match(rb'"?sep=([,;\t|])"?[\r\n]+', data, re.IGNORECASE):
        data = data[declared.end() :]
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    if not head.strip():
        raise InputError("The file is empty. Export the table again.")
    lines = [line for line in io.StringIO(head, newline=None) if line.strip()][:_HEAD_ROWS]
    separator = declared[1].decode() if declared else _sniff_separator(lines)
    try:
        rows = list(csv.reader(lines, delimiter=separator))
        if any(re.match(' +"', cell) for row in rows for cell in row):
            data = _without_spaces_before_quotes(data, separator)
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        check_width(max(map(len, rows)))
        widths = Counter(len(row) for row in rows if len(row) > 1) or Counter([1])
        width = max(widths, key=lambda width: (widths[width], width))
        if _lacks_index_name(rows, width):
            data = separator.encode() + data.lstrip(b"\r\n")
        grid = _parse_ragged(data, separator, width, notes)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(_UNCLOSED_QUOTE) from error
    # An open quote swallows the rest of the file.
    swallowed = any(re.search(r"[\r\n].", column[-1].as_py()) for column in grid.columns)
    if swallowed and data.count(b'"') % 2:
        raise InputError(_UNCLOSED_QUOTE)
    return grid, separator


def _as_utf8(data: bytes) -> bytes:
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError("The file is neither text nor a workbook. Save it as CSV UTF-8 or .xlsx.")
    utf8 = data.decode(found["encoding"], errors="replace").removeprefix("\ufeff").encode()
    return data if utf8 == data else utf8  # One copy in memory, not two.


def _sniff_separator(lines: list[str]) -> str:
    enough = np.searchsorted(np.cumsum([len(line) for line in lines]), _SNIFFED_CHARACTERS)
    sample = "".join(lines[: max(int(enough), 3)])
    candidates = [separator for separator in SEPARATORS if separator in sample]
    if not re.search(r"\D,|,\D", sample) and all(re.search("[;\t|]", line) for line in lines):
        candidates = [separator for separator in candidates if separator != ","]  # 1,5;2,5
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    # Only the shape of the rows is sniffed: judging cell types too favours decimal commas.
    shape = re.sub(rf'[^"\n{SEPARATORS}]+', "x", sample)
    dialect = clevercsv.Sniffer().sniff(shape[: 5 * _SNIFFED_CHARACTERS], delimiters=candidates)
    return str(dialect.delimiter) if dialect and dialect.delimiter else candidates[-1]


def _lacks_index_name(rows: list[list[str]], width: int) -> bool:
    """R writes row names, and no cell for them in the header."""
    header, *body = rows
    if width < 3 or len(header) != width - 1 or not all(header):
        return False
    named = len({row[0] for row in body}) == len(body) and all(row[0].isdecimal() for row in body)
    return named and any(row[-1].strip() for row in body) and not header[0].isdecimal()


def _without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    """Arrow takes `a, "b"` for a cell with quotes in it."""
    source, tidy = io.StringIO(data.decode(), newline=""), io.StringIO()
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True)
    csv.writer(tidy, delimiter=separator).writerows(rows)
    return tidy.getvalue().encode()


def _parse(data: bytes, separator: str, width: int, odd: list[arrow_csv.InvalidRow]) -> pa.Table:
    """The rows of `width` cells. The others are added to `odd`."""

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        # Rows are numbered only on one thread.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def _parse_ragged(data: bytes, separator: str, width: int, notes: list[str]) -> pa.Table:
    """All rows in order, padded to the widest."""
    odd: list[arrow_csv.InvalidRow] = []
    regular = _parse(data, separator, width, odd)
    if not odd:
        return regular
    by_width = defaultdict(list)
    for row in odd:
        by_width[row.actual_columns].append(row)
    check_width(max(by_width))
    n_rows = regular.num_rows + len(odd)
    if n_rows * max(by_width) > max(4 * len(data), 10**6):
        raise InputError(
            f"Row {by_width[max(by_width)][0].number:,} has {max(by_width):,} cells, far more than "
            "most rows. Mend or remove it."
        )
    parts, places = [], []
    for odd_width, rows in by_width.items():
        parts.append(_parse("\n".join(row.text for row in rows).encode(), separator, odd_width, []))
        places.append(np.array([row.number - 1 for row in rows]))
    regular_places = np.delete(np.arange(n_rows), np.concatenate(places))
    order = np.argsort(np.concatenate([regular_places, *places]))
    grid = pa.concat_tables([regular, *parts], promote_options="default")
    del regular, parts
    for position, name in enumerate(grid.column_names):  # One column at a time, to spare memory.
        grid = grid.set_column(position, name, grid[name].take(order).fill_null(""))
    _note_odd_rows(odd, regular_places[0] if len(regular_places) else 0, separator, notes)
    return grid


def _note_odd_rows(
    odd: list[arrow_csv.InvalidRow], first_regular: int, separator: str, notes: list[str]
) -> None:
    body = [row for row in odd if row.number > first_regular and row.text.strip(f" {separator}`")]
    short = [row.number for row in body if row.actual_columns < row.expected_columns]
    long = [
        row.number
        for row in body
        if row.actual_columns > row.expected_columns
        and not row.text.endswith(separator * (row.actual_columns - row.expected_columns))
    ]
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

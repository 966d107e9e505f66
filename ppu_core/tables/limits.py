"""How large a table may be."""

from ppu_core.base.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_COLUMNS = 2000
MAX_CLASSES = 100
MIN_LABELLED_ROWS = 20
MAX_WORKBOOK_CELLS = 20_000_000

_MIN_READER_BYTES, _MAX_READER_BYTES = 400 * 2**20, 3000 * 2**20
_READER_BYTES_PER_FILE_BYTE = 100


def reader_memory(n_bytes: int) -> int:
    """The bytes that reading a workbook or a Parquet file of this size may take."""
    return min(_MAX_READER_BYTES, _MIN_READER_BYTES + _READER_BYTES_PER_FILE_BYTE * n_bytes)


def check_size(n_bytes: int, what: str = "The file") -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"{what} is over the limit of {MAX_BYTES // 2**20} MB. "
            "Split it, or remove columns that you do not need."
        )


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Remove columns that you do not need."
        )

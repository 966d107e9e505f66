"""Result rows to a CSV file or a workbook that is safe to open in a spreadsheet."""

import codecs
import io
import os
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.data.tables.cells import as_text, is_numeric, matches
from ppu_core.scoring.sheet import WRITING, Summary, decimal_marks, to_xlsx

_CHUNK_CELLS, _FEWEST_CHUNK_ROWS = 500_000, 4000
_FORMULA = r"^(\s*[=＝]|\s*[-+@－＋＠]\s*\S|[\t\r])"
_SIGNED_NUMBER = r"^\s*[-+]\p{Sc}? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%\p{Sc}]?\s*$"

FilePath = str | os.PathLike[str]


def to_csv(
    rows: pd.DataFrame, *, like: pd.DataFrame | None = None, progress: Progress = silent
) -> bytes:
    """UTF-8 with a mark. Uses the semicolons and decimal commas of `like`, if it has them."""
    file = io.BytesIO()
    _write_csv(rows, file, like, progress)
    return file.getvalue()


def check_destination(
    path: FilePath, inputs: Iterable[FilePath] = (), endings: tuple[str, ...] = (".csv", ".xlsx")
) -> Path:
    """Refuse a path that `write_rows` would refuse, before any long work."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in endings:
        raise InputError(
            f"Cannot tell what to write to '{path}'. End its name in {' or '.join(endings)}."
        )
    if not path.parent.is_dir():
        raise InputError(f"There is no folder '{path.parent}'. Create it, or choose another.")
    sources = [Path(source).expanduser() for source in inputs]
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"'{path}' is an input and would be overwritten. Choose another name.")
    return path


def write_rows(
    rows: pd.DataFrame,
    path: FilePath,
    *,
    inputs: Iterable[FilePath] = (),
    like: pd.DataFrame | None = None,
    summary: Summary = (),
    progress: Progress = silent,
) -> None:
    """Write a .csv or .xlsx file, whole or not at all, and never over one of `inputs`.

    Only a workbook has room for the `summary`.
    """
    path = check_destination(path, inputs)
    if path.suffix.lower() == ".csv":
        write_file(path, lambda file: _write_csv(rows, file, like, progress))
    else:
        write_file(path, lambda file: file.write(to_xlsx(rows, summary=summary, progress=progress)))


def write_file(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """Whole or not at all."""
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            write(file)
        partial.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Close it if it is open, or choose another."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def _write_csv(
    rows: pd.DataFrame, file: IO[bytes], like: pd.DataFrame | None, progress: Progress
) -> None:
    separator, decimal = ",", "."
    if like is not None and like.attrs.get("separator") == ";":
        separator, decimal = ";", "." if "." in decimal_marks(like) else ","
    options = arrow_csv.WriteOptions(include_header=False, delimiter=separator)

    def write(columns: list[pa.Array]) -> None:
        arrow_csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)

    file.write(codecs.BOM_UTF8)
    write([_defused(pa.array([str(name)])) for name in rows.columns])
    size = max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // max(rows.shape[1], 1))
    for part in chunks(len(rows), size, progress, WRITING):
        write([_csv_cells(column, decimal) for _, column in rows.iloc[part].items()])


def _csv_cells(column: pd.Series, decimal: str) -> pa.Array:
    if not is_numeric(column) or isinstance(column.dtype, pd.SparseDtype):
        return _defused(as_text(column))
    numbers = pa.array(column, from_pandas=True)
    return numbers if decimal == "." else pc.replace_substring(numbers.cast(pa.string()), ".", ",")


def _defused(text: pa.Array) -> pa.Array:
    """An apostrophe before each cell that a spreadsheet would run."""
    risky = matches(text, _FORMULA).copy()
    if risky.any():
        risky[risky] = ~matches(text.filter(risky), _SIGNED_NUMBER)
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text) if risky.any() else text

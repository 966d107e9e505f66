"""Result rows to a CSV file or a workbook that is safe to open in a spreadsheet."""

import codecs
import io
import os
import stat
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.base.wording import counted
from ppu_core.scoring.output.formulas import guarded
from ppu_core.scoring.output.sheet import WRITING, Summary, decimal_separators, to_xlsx
from ppu_core.tables.cells import TEXT, as_text, is_numeric
from ppu_core.tables.parse.table import ParsedTable

_CHUNK_CELLS, _MIN_CHUNK_ROWS = 500_000, 4000
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_DEFAULT_MODE = 0o666

ENDINGS = (".csv", ".parquet", ".xlsx")

FilePath = str | os.PathLike[str]


def to_csv(
    rows: pd.DataFrame, *, like: ParsedTable | None = None, progress: Progress = silent
) -> bytes:
    """UTF-8 with a byte-order mark, and any semicolons and decimal commas of `like`."""
    file = io.BytesIO()
    _write_csv(rows, file, like, progress)
    return file.getvalue()


def check_destination(
    path: FilePath, inputs: Iterable[FilePath] = (), endings: tuple[str, ...] = (".csv", ".xlsx")
) -> Path:
    """Refuse a path that `write_rows` would refuse, before any long work. No `endings` is any."""
    path = Path(path).expanduser()
    if endings and path.suffix.lower() not in endings:
        raise InputError(
            f"Cannot tell what to write to '{path}'. End its name in {' or '.join(endings)}."
        )
    try:
        folder, is_folder = path.resolve().parent, path.is_dir()
        if not folder.is_dir():
            raise InputError(f"There is no folder '{path.parent}'. Create it, or choose another.")
        # Not `tempfile`, which on Windows retries almost for ever in a folder that is denied.
        (trial := folder / f".{uuid.uuid4().hex}.part").touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write in '{path.parent}': {error.strerror}. Choose another folder."
        ) from None
    if is_folder or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"'{path}' is a folder or is read-only. Choose another name.")
    sources = [Path(source).expanduser() for source in inputs]
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"'{path}' is an input and would be overwritten. Choose another name.")
    return path


def write_rows(
    rows: pd.DataFrame,
    path: FilePath,
    *,
    like: ParsedTable | None = None,
    summary: Summary = (),
    progress: Progress = silent,
) -> None:
    """Write a .csv or .xlsx file, whole or not at all.

    Only a workbook has room for the `summary`.
    """
    path = check_destination(path)
    if path.suffix.lower() == ".csv":
        write_file(path, lambda file: _write_csv(rows, file, like, progress))
    else:
        write_file(
            path,
            lambda file: file.write(to_xlsx(rows, like=like, summary=summary, progress=progress)),
        )


def write_file(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """Whole or not at all. A file that is replaced keeps its permissions, and a link its place."""
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        # Created with them, so that no one else can open it in between.
        opened = os.open(partial, _CREATE, _DEFAULT_MODE if mode is None else mode)
        with os.fdopen(opened, "wb") as file:
            write(file)
        if mode is not None:
            partial.chmod(mode)
        partial.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Close it if it is open, or choose another."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Guarded:
    """How many cells of a CSV file got an apostrophe, and one of them."""

    count: int = 0
    example: str = ""

    def __add__(self, other: "Guarded") -> "Guarded":
        return Guarded(self.count + other.count, self.example or other.example)

    def note(self) -> str | None:
        """A sentence on them, if there are any."""
        if not self.count:
            return None
        return (
            f"In the CSV, {counted(self.count, 'cell')} that a spreadsheet would run as a formula "
            f"got an apostrophe, as in “{self.example[:40]}”. A workbook needs none."
        )


@dataclass(frozen=True)
class CsvStyle:
    """Writes a CSV file piece by piece. Each piece comes with the cells that it guarded."""

    separator: str
    decimal: str

    @classmethod
    def of(cls, like: ParsedTable | None) -> "CsvStyle":
        """With any semicolons and decimal commas of the table `like`."""
        if like is None or like.separator != ";":
            return cls(",", ".")
        return cls(";", "." if "." in decimal_separators(like) else ",")

    def header(self, names: Iterable[object]) -> tuple[bytes, Guarded]:
        line, found = self.lines(pd.DataFrame([[str(name) for name in names]], dtype=TEXT))
        return codecs.BOM_UTF8 + line, found

    def lines(self, rows: pd.DataFrame) -> tuple[bytes, Guarded]:
        cells = [self.cells(column) for _, column in rows.items()]
        table, file = pa.table([c for c, _ in cells], names=[""] * len(cells)), io.BytesIO()
        options = arrow_csv.WriteOptions(include_header=False, delimiter=self.separator)
        arrow_csv.write_csv(table, file, options)
        return file.getvalue(), sum((found for _, found in cells), Guarded())

    def cells(self, column: pd.Series) -> tuple[pa.Array, Guarded]:
        if is_numeric(column) and not isinstance(column.dtype, pd.SparseDtype):
            numbers = pa.array(column, from_pandas=True)
            if self.decimal != ".":
                numbers = pc.replace_substring(numbers.cast(pa.string()), ".", self.decimal)
            return numbers, Guarded()
        text = as_text(column)
        if (safe := guarded(text, self.separator)) is text:
            return text, Guarded()
        changed = safe.filter(pc.not_equal(safe, text))
        return safe, Guarded(len(changed), changed[0].as_py())


def _write_csv(
    rows: pd.DataFrame, file: IO[bytes], like: ParsedTable | None, progress: Progress
) -> None:
    style = CsvStyle.of(like)
    file.write(style.header(rows.columns)[0])
    size = max(_MIN_CHUNK_ROWS, _CHUNK_CELLS // max(rows.shape[1], 1))
    for part in chunks(len(rows), size, progress, WRITING):
        file.write(style.lines(rows.iloc[part])[0])


def guard_note(rows: pd.DataFrame, like: ParsedTable | None = None) -> str | None:
    """A sentence on the cells and names that get an apostrophe in the CSV, if any does."""
    style = CsvStyle.of(like)
    found = (style.cells(column)[1] for _, column in rows.items() if not is_numeric(column))
    return sum(found, style.header(rows.columns)[1]).note()

"""The files that a command is given, and names for those that it writes. This loads pandas."""

import os
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.tables.read.reading import read_table

if TYPE_CHECKING:
    from ppu_core.scoring.job import Job


def read_table_file(path: Path, encoding: str | None, sheet: str | None) -> pd.DataFrame:
    """A refusal names the file, since a command may read several."""
    try:
        return read_table(path, encoding=encoding, sheet=sheet)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def read_settings(path: Path) -> "Job":
    from ppu_core.scoring.job import Job  # It loads the models.

    try:
        return Job.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None


def default_output(table: Path) -> Path:
    """Where a table's scored rows go: to a new file in the current folder."""
    return unused(Path(f"{table.stem}_scored.csv"))


def unused(path: Path) -> Path:
    """The path or, so that no earlier result is lost, the first free one with a number."""
    numbered = (path.with_stem(f"{path.stem}_{n}") for n in count(2))
    return next(free for free in chain([path], numbered) if not os.path.lexists(free))

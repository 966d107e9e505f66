"""What a file format declares, and what its reader returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Grid:
    """A file's cells as text, and what the reader learned about them.

    Attributes
    ----------
    cells : pyarrow.Table
        Columns of type `large_string`, with "" for an empty cell.
    has_names : bool
        Whether the columns are already named and every row is data. If not, the header, titles
        and footers are looked for among the rows.
    notes : list of str
        Sentences that tell the user what was skipped or assumed.
    separator : str
        The character between cells, or "" if the format has none.
    text_columns : list of int
        The positions of the columns that the file stores as text, if the format has types.
    check_rows : callable, optional
        Takes the positions of the rows that turned out to be no data, and returns notes on them or
        raises `InputError`. An isolated format cannot have one.
    """

    cells: pa.Table
    has_names: bool = False
    notes: list[str] = field(default_factory=list)
    separator: str = ""
    text_columns: list[int] = field(default_factory=list)
    check_rows: Callable[[Any], list[str]] | None = None


@dataclass(frozen=True, kw_only=True)
class Format:
    """How to recognise a kind of file, how to read it, and what the user may choose.

    Attributes
    ----------
    recognises : callable
        Takes the file's bytes and says whether they are in this format.
    read : callable
        Takes the file's bytes, and `sheet=` if the user chose one, and returns a `Grid`.
    suffixes : tuple of str
        The usual endings of file names. They only serve to find the table in a zip archive.
    is_text : bool
        Whether the user may choose an encoding. If so, `read` is given UTF-8.
    list_sheets : callable, optional
        Takes the file's bytes and returns the names of the sheets that the user may choose.
    isolated : bool
        Whether `read` and `list_sheets` run in a child process with limited memory. They must
        then be top-level functions, in a module that is quick to import.
    unreadable : str
        The message to show when an isolated function fails with anything but an `InputError`.
    """

    recognises: Callable[[bytes], bool]
    read: Callable[..., Grid]
    suffixes: tuple[str, ...]
    is_text: bool = False
    list_sheets: Callable[[bytes], list[str]] | None = None
    isolated: bool = False
    unreadable: str = "The file cannot be read: it may be damaged. Save the table as CSV."

"""Unpacking the one table file inside a compressed file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed
from ppu_core.tables.limits import MAX_BYTES, check_size

ZIP = b"PK\x03\x04"

_STREAMS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


def unpacked(data: bytes, suffixes: Collection[str]) -> bytes:
    """Return the contents of a gzip, bzip2, xz or zip file, and any other file as it is.

    In a zip archive of several files, the table is the one whose name ends in one of `suffixes`.
    """
    with refusing_damage():
        if opener := stream_opener(data):
            with opener(io.BytesIO(data)) as stream:
                data = stream.read(MAX_BYTES + 1)
        elif data.startswith(ZIP):
            data = _from_zip(data, suffixes)
    check_size(len(data), "Unpacked, the file")
    return data


def stream_opener(data: bytes) -> Callable[..., Any] | None:
    """What opens a file that starts with these bytes, if it is a gzip, bzip2 or xz file."""
    return next((opener for start, opener in _STREAMS.items() if re.match(start, data)), None)


@contextmanager
def refusing_damage() -> Iterator[None]:
    """Turn whatever unpacking raises into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            "The file is a damaged archive or workbook, or is locked with a password. Save the "
            "table again, as CSV."
        ) from None


def _from_zip(data: bytes, suffixes: Collection[str]) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _OFFICE_PARTS & set(archive.namelist()):
            return data
        paths = {member: PurePosixPath(member.filename) for member in archive.infolist()}
        files = [m for m, path in paths.items() if not m.is_dir() and path.name[:1] != "."]
        tables = [m for m in files if paths[m].suffix.lower() in suffixes] or files
        if len(tables) != 1:
            held = f"{len(tables):,} files: {listed([m.filename for m in tables])}"
            raise InputError(f"The archive holds {held if tables else 'no file'}. Give one table.")
        with archive.open(tables[0]) as stream:
            return stream.read(MAX_BYTES + 1)

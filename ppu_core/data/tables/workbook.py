"""An Excel workbook to a grid of cells as text.

A small workbook can ask for any amount of memory, and the reader aborts its process when there is
none left. So it reads in a process of its own, which is stopped if it grows too large.
"""

import io
import os
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress

import psutil
import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.data.tables import sheets
from ppu_core.data.tables.limits import MAX_BYTES, workbook_memory

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_POLL_SECONDS = 0.01


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, notes: list[str]) -> pa.Table:
    """The first visible sheet that holds a table."""
    if data.startswith(_ZIP):
        _check_archive(data)
    pipe, allowed = subprocess.PIPE, workbook_memory(len(data))
    command = [sys.executable, "-P", "-m", sheets.__name__]
    same_packages = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=same_packages
    ) as child:
        threading.Thread(target=_stop_past, args=(child, allowed), daemon=True).start()
        stream, _ = child.communicate(data)
    if child.returncode:
        raise InputError(
            f"Reading the workbook would take over {allowed / 2**20:,.0f} MB, far more than its "
            "size. Delete stray cells far from the table, or save the table as CSV."
        )
    grid = pa.ipc.open_stream(stream).read_all()
    said = {key.decode(): text.decode() for key, text in (grid.schema.metadata or {}).items()}
    if sheets.REFUSAL in said:
        raise InputError(said[sheets.REFUSAL])
    notes += said.values()
    return grid.replace_schema_metadata()


def _stop_past(child: subprocess.Popen[bytes], n_bytes: int) -> None:
    """With its own children, since on Windows an environment's Python is only a launcher."""
    with suppress(psutil.Error):
        parent = psutil.Process(child.pid)
        while child.returncode is None:
            for process in (parent, *(parent.children() if os.name == "nt" else ())):
                if process.memory_info().rss > n_bytes:
                    process.kill()
            time.sleep(_POLL_SECONDS)


def _check_archive(data: bytes) -> None:
    """Padding takes time to unpack, though no memory."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(sheets.UNREADABLE) from None
    if "xl/workbook.xml" not in sizes:
        raise InputError(sheets.UNREADABLE)
    if (unpacked := sum(sizes.values())) > min(5 * MAX_BYTES, max(100 * len(data), 2**24)):
        raise InputError(
            f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, far more than its size. "
            "Save the table as CSV."
        )

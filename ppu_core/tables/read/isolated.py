"""Reading a workbook or a Parquet file in a process of its own.

A small file of either kind can ask for any amount of memory, and its reader aborts the process when
there is none left. So that process is not ours, and is stopped if it grows too large.
"""

import io
import json
import os
import re
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress

import psutil
import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.tables.limits import MAX_BYTES, reader_memory
from ppu_core.tables.read import worker
from ppu_core.tables.read.archives import ZIP
from ppu_core.tables.read.formats import workbook
from ppu_core.tables.read.worker import ANSWER, PARQUET, Answer

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_POLL_SECONDS = 0.01
_OUT_OF_MEMORY = re.compile(rb"MemoryError|memory allocation|bad_alloc")


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, _OLD_EXCEL))


def is_parquet(data: bytes) -> bool:
    """By the binary header after the mark too, since a text's first column may be called PAR1."""
    return data.startswith(PARQUET) and (data.endswith(PARQUET) or data[4:5] == b"\x15")


def read_isolated(
    data: bytes, sheet: str | None = None, only_names: bool = False
) -> tuple[pa.Table, Answer]:
    """The cells as text. With `only_names`, no cells, but the names of a workbook's sheets."""
    if data.startswith(ZIP):
        _check_archive(data)
    pipe, allowed, too_large = subprocess.PIPE, reader_memory(len(data)), threading.Event()
    request = json.dumps({"sheet": sheet, "only_names": only_names})
    command = [sys.executable, "-P", "-m", worker.__name__, request]
    same_packages = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=same_packages
    ) as child:
        threading.Thread(target=_stop_past, args=(child, allowed, too_large), daemon=True).start()
        stream, complaint = child.communicate(data)
    if child.returncode and (too_large.is_set() or _OUT_OF_MEMORY.search(complaint)):
        raise InputError(
            f"Reading the file would take over {allowed / 2**20:,.0f} MB, far more than its "
            "size. Delete stray cells far from the table, or save the table as CSV."
        )
    if child.returncode:
        raise InputError(
            f"The reader stopped with code {child.returncode}, before it had read the file. "
            "The file may be damaged; save the table as CSV."
        )
    grid = pa.ipc.open_stream(stream).read_all()
    answer = Answer(**json.loads(grid.schema.metadata[ANSWER]))
    if answer.refusal:
        raise InputError(answer.refusal)
    return grid.replace_schema_metadata(), answer


def _stop_past(child: subprocess.Popen[bytes], n_bytes: int, stopped: threading.Event) -> None:
    """With its own children, since on Windows an environment's Python is only a launcher."""
    with suppress(psutil.Error):
        parent = psutil.Process(child.pid)
        while child.returncode is None:
            for process in (parent, *(parent.children() if os.name == "nt" else ())):
                if process.memory_info().rss > n_bytes:
                    stopped.set()
                    process.kill()
            time.sleep(_POLL_SECONDS)


def _check_archive(data: bytes) -> None:
    """Padding takes time to unpack, though no memory."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(workbook.UNREADABLE) from None
    if "xl/workbook.xml" not in sizes:
        raise InputError(workbook.UNREADABLE)
    if (unpacked := sum(sizes.values())) > min(5 * MAX_BYTES, max(100 * len(data), 2**24)):
        raise InputError(
            f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, far more than its size. "
            "Save the table as CSV."
        )

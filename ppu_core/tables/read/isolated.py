"""Running a format's reader in a child process with limited memory.

A small workbook or Parquet file can ask for any amount of memory, and its reader aborts the whole
process when there is none left. So it runs in a child, which is stopped if it grows too large.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import joblib
import psutil
import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.tables.limits import reader_memory
from ppu_core.tables.read import worker
from ppu_core.tables.read.formats.declaration import Grid

_POLL_SECONDS = 0.01
_OUT_OF_MEMORY = re.compile(rb"MemoryError|memory allocation|bad_alloc")


def run_isolated(function: Callable[..., Any], data: bytes, unreadable: str, **options: str) -> Any:
    """Return `function(data, **options)`, a `Grid` or a list of names, from a child process.

    `unreadable` is the message of the `InputError` that is raised if the function fails.
    """
    name = f"{function.__module__}:{function.__name__}"
    request = json.dumps({"function": name, "options": options, "unreadable": unreadable})
    cells = pa.ipc.open_stream(_run_worker(request, data)).read_all()
    answer = json.loads(cells.schema.metadata[worker.ANSWER])
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    result = answer["result"]
    return Grid(cells.replace_schema_metadata(), **result) if isinstance(result, dict) else result


def _run_worker(request: str, data: bytes) -> bytes:
    pipe, allowed, too_large = subprocess.PIPE, reader_memory(len(data)), threading.Event()
    command = [sys.executable, "-P", "-m", worker.__name__, request]
    threads = {"OMP_NUM_THREADS": str(joblib.cpu_count())}  # Arrow reads it too.
    same_packages = threads | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=same_packages
    ) as child:
        threading.Thread(target=_stop_past, args=(child, allowed, too_large), daemon=True).start()
        stream, stderr = child.communicate(data)
    if child.returncode and (too_large.is_set() or _OUT_OF_MEMORY.search(stderr)):
        raise InputError(
            f"Reading the file would take over {allowed / 2**20:,.0f} MB, far more than its "
            "size. Delete stray cells far from the table, or save the table as CSV."
        )
    if child.returncode:
        raise InputError(
            f"The reader stopped with code {child.returncode}, before it had read the file. "
            "The file may be damaged; save the table as CSV."
        )
    return stream


def _stop_past(child: subprocess.Popen[bytes], n_bytes: int, stopped: threading.Event) -> None:
    """Kill the child if it uses more than `n_bytes`.

    On Windows, an environment's Python is only a launcher, so its children are watched too.
    """
    with suppress(psutil.Error):
        parent = psutil.Process(child.pid)
        while child.returncode is None:
            for process in (parent, *(parent.children() if os.name == "nt" else ())):
                if process.memory_info().rss > n_bytes:
                    stopped.set()
                    process.kill()
            time.sleep(_POLL_SECONDS)

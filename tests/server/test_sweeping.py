import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import psutil
import pyarrow as pa
import pytest

from ppu_core.ui import leaving

MEGABYTE = 2**20


def on_a_new_thread(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


@pytest.mark.skipif(sys.platform != "linux", reason="others count freed pages until they need them")
def test_a_sweep_gives_a_dropped_tables_pages_back_to_the_system(monkeypatch):
    monkeypatch.setattr(leaving, "runtime", Mock())
    cycle = on_a_new_thread(lambda: [pa.repeat(0.5, MEGABYTE // 8) for _ in range(150)])
    cycle.append(cycle)
    held = psutil.Process().memory_info().rss
    del cycle
    on_a_new_thread(leaving._sweep)
    assert psutil.Process().memory_info().rss < held - 120 * MEGABYTE

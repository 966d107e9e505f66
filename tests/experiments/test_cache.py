import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ppu_core.base.digests import digest
from ppu_core.base.progress import Waiting
from ppu_core.experiments.engine.cache import StageCache


def test_the_least_recently_used_result_makes_room():
    cache, made = StageCache(megabytes=1), []
    for key in "abacab":
        cache.get(key, lambda key=key: made.append(key) or {"array": np.zeros(50_000)})
    assert made == list("abcb")


def test_a_result_larger_than_the_cache_is_still_returned():
    assert len(StageCache(megabytes=1).get("big", lambda: np.zeros(10**6))) == 10**6


@pytest.mark.parametrize("abandoned", [False, True])
def test_waiters_share_one_computation_or_take_over_an_abandoned_one(abandoned):
    cache, started, waiting = StageCache(), threading.Event(), threading.Event()

    def notice(share, task):
        assert isinstance(task, Waiting)
        waiting.set()

    def first():
        started.set()
        waiting.wait(10)
        if abandoned:
            raise KeyboardInterrupt
        return "first"

    with ThreadPoolExecutor() as pool:
        pool.submit(cache.get, "key", first)
        started.wait(10)
        result = cache.get("key", lambda: "second", notice)
    assert result == ("second" if abandoned else "first")


def test_a_digest_notices_one_cell_and_the_shape():
    array = np.zeros((1000, 1000))
    other = array.copy()
    other[777, 3] = 1e-9
    assert len({digest(array), digest(other), digest(array.ravel())}) == 3

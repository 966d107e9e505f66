import threading
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ppu_core.models.parallel import single_threaded_blas
from ppu_core.ui.idle import ServerBusy, while_idle
from ppu_core.ui.turns import running_a_page


def test_work_gives_its_result_from_a_thread_that_ends():
    thread = while_idle(lambda progress: threading.current_thread())
    assert not thread.is_alive()


def test_no_work_starts_while_any_page_runs():
    started = []
    with running_a_page():
        with running_a_page():
            pass
        with pytest.raises(ServerBusy):
            while_idle(started.append)
    assert not started


def test_work_is_dropped_as_soon_as_a_page_starts():
    steps = []

    def work(progress):
        progress(0, "")
        steps.append("idle")
        visitor.enter_context(running_a_page())
        progress(0.5, "")
        steps.append("busy")

    with ExitStack() as visitor, pytest.raises(ServerBusy):
        while_idle(work)
    assert steps == ["idle"]


def test_one_piece_runs_at_a_time():
    started = []
    with pytest.raises(ServerBusy):
        while_idle(lambda progress: while_idle(started.append))
    assert not started


def test_neither_failed_work_nor_a_failed_page_keeps_the_server_busy():
    with pytest.raises(ZeroDivisionError):
        while_idle(lambda progress: 1 / 0)
    with pytest.raises(TimeoutError), running_a_page():
        raise TimeoutError
    assert while_idle(lambda progress: "done") == "done"


def test_idle_work_leaves_other_threads_able_to_limit_blas():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    while_idle(single_threaded_blas(lambda progress: None))
    for count in (2, 1):
        with threadpool_limits(count, user_api="blas"):
            assert blas_threads() == {count}

import threading

import pytest
from ppu_core.ui.ahead import when_idle

from ppu_core.experiments.engine.settings import Settings
from ppu_core.ui.turns import Turn


@pytest.mark.parametrize(
    ("before", "now", "following"),
    [
        ({}, {"circular.noise": 0.26}, {"circular.noise": 0.27}),
        ({"n_samples": 1000}, {}, {"n_samples": 300}),
        ({"seed": 3, "zoom": 2}, {"seed": 4, "zoom": 2}, {"seed": 5, "zoom": 2}),
        ({"n_samples": 5000}, {"n_samples": 10_000}, None),
        ({}, {"n_samples": 50}, None),
        ({}, {"seed": 1, "n_samples": 1000}, None),
        ({}, {"classifier": "knn"}, None),
        ({}, {"svm.gamma": 0.05}, None),
        ({}, {}, None),
    ],
)
def test_only_a_single_step_of_one_slider_is_continued(before, now, following):
    found = Settings(now).step_on_from(Settings(before))
    assert found == (following and Settings(following))


def test_work_ahead_is_dropped_when_a_visitor_computes():
    steps, visitor, before = [], Turn(), set(threading.enumerate())

    def work(progress):
        progress(0, "")
        steps.append("idle")
        visitor.take(lambda: None)
        progress(0.5, "")
        steps.append("busy")

    for thread in before:
        if isinstance(thread, threading.Timer):
            thread.join()
    when_idle(work, 0)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    visitor.leave()
    assert steps == ["idle"]

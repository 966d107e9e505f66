import sys
import threading
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib import parallel_config

import ppu_core as ppu
from ppu_core.models import parallel

X, y = ppu.Toy("moons").sample(100, 0)
SWEEP = ppu.Sweep(ppu.Settings({"n_members": 3}), {"n_samples": (30, 60)}, n_seeds=3)


def results():
    ensembles = (ppu.Ensemble(name, 5, random_state=0) for name in ("random_forest", "svm"))
    return [ensemble.fit(X, y).member_proba(X) for ensemble in ensembles], ppu.run_sweep(SWEEP)


@pytest.mark.slow
def test_a_dask_cluster_takes_members_and_sweeps_and_changes_no_result(monkeypatch):
    # New processes import the main module, which Streamlit's AppTest leaves as a page.
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    distributed = pytest.importorskip("distributed")
    members, runs = results()
    cluster = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        distributed.Client(**cluster),
        distributed.get_task_stream() as stream,
        parallel_config(backend="dask"),
    ):
        far_members, far_runs = results()
    assert any("_run_line" in str(task["key"]) for task in stream.data)
    assert any("_run_line" not in str(task["key"]) for task in stream.data)
    assert np.array_equal(far_members[0], members[0])
    assert far_members[1] == pytest.approx(members[1])
    pd.testing.assert_frame_equal(far_runs, runs, atol=1e-3)


def test_members_keep_the_callers_configuration(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_A_THREAD_SECONDS", -1)

    def seen(_):
        return sklearn.get_config()["transform_output"], threading.get_ident()

    with sklearn.config_context(transform_output="pandas"):
        assert {output for output, _ in parallel.map_members(seen, range(8))} == {"pandas"}
    with parallel_config(n_jobs=1):
        assert len(set(parallel.map_members(seen, range(8)))) == 1

"""joblib's own variable stands in for a container's limit on processors."""

import os

import joblib
import pyarrow as pa
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from ppu_core.models.quota import keep_threads_to_quota


def pool_sizes():
    blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {torch.get_num_threads(), pa.cpu_count(), *blas}


@pytest.fixture
def two_threads_each(monkeypatch):
    for name in ("OMP", "MKL", "OPENBLAS"):
        monkeypatch.delenv(f"{name}_NUM_THREADS", raising=False)
    before = torch.get_num_threads(), pa.cpu_count()
    with threadpool_limits(2, user_api="blas"):
        torch.set_num_threads(2), pa.set_cpu_count(2)
        yield
    torch.set_num_threads(before[0]), pa.set_cpu_count(before[1])


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two processors")
@pytest.mark.parametrize(
    ("variables", "size"),
    [
        ({}, 2),
        ({"LOKY_MAX_CPU_COUNT": "1"}, 1),
        ({"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "2"}, 2),
    ],
)
def test_pools_shrink_to_a_quota_unless_the_user_has_sized_them(
    variables, size, two_threads_each, monkeypatch
):
    monkeypatch.setattr(os, "environ", os.environ | variables)
    keep_threads_to_quota()
    assert pool_sizes() == {size}

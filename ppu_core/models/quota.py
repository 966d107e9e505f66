"""Keeping the libraries' threads within a container's share of the processors."""

import importlib
import os

import joblib
import pyarrow as pa
import torch
from threadpoolctl import ThreadpoolController

from ppu_core.models.parallel import hand_back


def keep_threads_to_quota() -> None:
    """Lower each pool to joblib's count of processors, unless the user has set its size.

    torch, BLAS and Arrow count the host's processors, and under a quota so many threads spend it
    waiting for each other. scikit-learn and joblib count for themselves, and XGBoost gets one.
    """
    allowed = joblib.cpu_count()
    if allowed >= (os.cpu_count() or 1) or "OMP_NUM_THREADS" in os.environ:
        return
    pa.set_cpu_count(min(allowed, pa.cpu_count()))
    if "MKL_NUM_THREADS" not in os.environ and torch.get_num_threads() > allowed:
        torch.set_num_threads(allowed)
    importlib.import_module("scipy.linalg")  # It brings a BLAS of its own.
    libraries = ThreadpoolController().select(user_api="blas")
    for blas in libraries.lib_controllers:
        chosen = f"{blas.internal_api.upper()}_NUM_THREADS" in os.environ
        if not chosen and blas.num_threads > allowed:
            blas.set_num_threads(allowed)
    hand_back(libraries)

"""Telling tensors, modules and sparse matrices from arrays, loading torch only for a message."""

import sys
from typing import Any


def is_sparse(values: Any) -> bool:
    """Whether it is one of SciPy's sparse matrices or arrays."""
    return hasattr(type(values), "tocsr")


def without_tensors(values: Any) -> Any:
    """`values` with each tensor as a NumPy array, also inside lists. The rest is left as it is."""
    torch: Any = sys.modules.get("torch")
    # Until torch has loaded, which another thread may be doing, nothing can be a tensor.
    if not hasattr(torch, "Tensor"):
        return values

    def convert(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [convert(item) for item in value]
        if not isinstance(value, torch.Tensor):
            return value
        dense = value.detach().to_dense()
        return (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy(force=True)

    return convert(values)


def kind_of(value: Any) -> str:
    """What a message calls a value that cannot be used."""
    if is_sparse(value):
        return "sparse matrix"
    import torch

    parts = list(value.modules()) if isinstance(value, torch.nn.Module) else [value]
    if any(isinstance(part, torch.jit.ScriptModule | torch.jit.ScriptFunction) for part in parts):
        return "TorchScript module"
    if any(isinstance(part, torch.nn.RNNBase | torch.nn.RNNCellBase) for part in parts):
        return "recurrent (LSTM, GRU or RNN) module"
    return "module" if isinstance(value, torch.nn.Module) else type(value).__name__

"""Short keys for the contents of arrays."""

import hashlib

import numpy as np


def digest(*arrays: np.ndarray) -> bytes:
    """A key for the arrays' whole contents, shapes and types."""
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(f"{array.shape}{array.dtype}".encode())
        hashed.update(np.ascontiguousarray(array).data)
    return hashed.digest()

"""What shaped an ensemble's members, so that a warm start keeps only those that still apply."""

import hashlib
import pickle
import uuid
from dataclasses import dataclass
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ppu_core.base.arrays import Ints
from ppu_core.models.resamples import Resamples


@dataclass(frozen=True)
class Origin:
    """`samples` holds a digest of the one shared sample, or of each member's own."""

    settings: Any
    random_state: Any
    seeds: Ints
    samples: list[bytes]

    @classmethod
    def of(cls, resamples: Resamples, settings: Any, random_state: Any) -> "Origin":
        X, y, size = resamples.X, resamples.y, resamples.n_rows
        starts = range(0, len(y), size)
        samples = [(X[i : i + size], y[i : i + size]) for i in starts] if starts[1:] else [(X, y)]
        digests = [_digest((sample, resamples.classes), _Data) for sample in samples]
        return cls(settings, random_state, resamples.seeds, digests)

    def agrees_with(self, other: "Origin") -> bool:
        """Whether the members that both have are the same."""
        return (
            all(a == b for a, b in zip(self.seeds, other.seeds, strict=False))
            and all(a == b for a, b in zip(self.samples, other.samples, strict=False))
            and _digest(self.settings, _Settings) == _digest(other.settings, _Settings)
        )


class _Data(pickle.Pickler):
    """Pickles tables by their contents. `joblib.hash` also tells their memory layouts apart."""

    def reducer_override(self, value: Any) -> Any:
        contents: tuple[Any, ...]
        if isinstance(value, np.ndarray):
            cells = value.tolist() if value.dtype.hasobject else value.tobytes()
            contents = str(value.dtype), value.shape, cells
        elif isinstance(value, pd.DataFrame):
            contents = value.index.to_numpy(), [column for _, column in value.items()]
        elif isinstance(value, pd.Series):
            contents = value.name, value.dtype, value.to_numpy()
        elif issparse(value):
            rows = value.tocsr()
            contents = rows.shape, rows.data, rows.indices, rows.indptr
        else:
            return NotImplemented
        return tuple, (contents,)


class _Settings(_Data):
    """Takes code by identity: a lambda has no name, and a notebook can reuse one."""

    def persistent_id(self, value: Any) -> int | None:
        return id(value) if isinstance(value, FunctionType | type) else None


def _digest(value: Any, pickler: type[pickle.Pickler]) -> bytes:
    digest = hashlib.sha256()
    writer = pickler(SimpleNamespace(write=digest.update), protocol=5)
    writer.fast = True  # Otherwise equal strings pickle differently from one string used twice.
    try:
        writer.dump(value)
    except Exception:
        # What cannot be compared counts as changed.
        return uuid.uuid4().bytes
    return digest.digest()

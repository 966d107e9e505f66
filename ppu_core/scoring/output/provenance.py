"""What a result was made from: the tables' digests, and the versions of the code."""

import platform
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core import __version__
from ppu_core.base.digests import digest
from ppu_core.tables.cells import as_text

_PACKAGES = ("numpy", "pandas", "scikit-learn", "scipy", "torch", "xgboost", "xgboost-cpu")


@dataclass(frozen=True)
class TableFacts:
    """What identifies a table without giving away a cell of it."""

    n_rows: int
    n_columns: int
    digest: str

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "TableFacts":
        return cls(len(frame), frame.shape[1], table_digest(frame))


def table_digest(frame: pd.DataFrame) -> str:
    """SHA-256 of the column names and of every cell as text, in order."""
    columns = [frame.columns.to_series(), *(column for _, column in frame.items())]
    return digest(*(np.frombuffer(_text_digest(as_text(c)), np.uint8) for c in columns)).hex()


def versions() -> dict[str, str]:
    """Of this project, of Python, and of the packages that compute the scores."""
    found = {"PPU Explorer": __version__, "Python": platform.python_version()}
    for name in _PACKAGES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:  # XGBoost's name depends on the platform.
            continue
    return found


def _text_digest(text: pa.Array) -> bytes:
    """The lengths are hashed too, so that "ab", "c" differs from "a", "bc"."""
    cells = text.cast(pa.large_binary())
    whole = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    joined = pc.binary_join(whole, pa.scalar(b"", pa.large_binary()))[0].as_py()
    return digest(np.asarray(pc.binary_length(cells), "<i8"), np.frombuffer(joined, np.uint8))

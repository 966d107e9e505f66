"""Simulated tables in which the column that decides `y` differs by row, for explanations.

Each function gives the table and each row's deciding column.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

Simulated = tuple[pd.DataFrame, np.ndarray]


def _table(X: np.ndarray, deciding: np.ndarray, log_odds: np.ndarray, seed: int) -> Simulated:
    table = pd.DataFrame(X).add_prefix("x")
    chance = np.random.default_rng([seed, 1]).random(len(X))
    labels = pd.Series(np.where(chance < expit(log_odds), "yes", "no"), name="y")
    return table.join(labels), table.columns.to_numpy()[deciding]


def by_segment(n_rows: int, seed: int, n_segments: int = 3, width: int = 8) -> Simulated:
    """A row's `segment` says which one column counts."""
    rng = np.random.default_rng(seed)
    X, deciding = rng.normal(size=(n_rows, width)), rng.integers(n_segments, size=n_rows)
    table, names = _table(X, deciding, 5 * X[np.arange(n_rows), deciding], seed)
    return table.assign(segment=np.array(list("ABCDEFGH"))[deciding]), names


def by_sign(n_rows: int, seed: int, width: int = 8) -> Simulated:
    """The sign of `x2` says whether `x0` or `x1` counts."""
    X = np.random.default_rng(seed).normal(size=(n_rows, width))
    deciding = (X[:, 2] > 0).astype(int)
    return _table(X, deciding, 5 * X[np.arange(n_rows), deciding], seed)


def by_spike(n_rows: int, seed: int, width: int = 8) -> Simulated:
    """Five columns add up, and in each row one of them is far from zero."""
    rng = np.random.default_rng(seed)
    X, deciding = rng.normal(0, 0.4, (n_rows, width)), rng.integers(5, size=n_rows)
    X[np.arange(n_rows), deciding] = rng.choice([-1, 1], n_rows) * rng.uniform(1.5, 3, n_rows)
    return _table(X, deciding, 1.5 * X[:, :5].sum(axis=1), seed)


def by_largest(n_rows: int, seed: int, width: int = 8) -> Simulated:
    """Of four columns, only the one that is farthest from zero counts."""
    X = np.random.default_rng(seed).normal(size=(n_rows, width))
    deciding = np.abs(X[:, :4]).argmax(axis=1)
    return _table(X, deciding, 3 * X[np.arange(n_rows), deciding], seed)


def named_first(rows: pd.DataFrame) -> np.ndarray:
    return rows.ppu_why_1.str.partition(" = ")[0].to_numpy()

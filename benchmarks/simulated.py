"""Simulated tables with known flaws, for tests and benchmarks. The target is `y`."""

import numpy as np
import pandas as pd
from scipy.special import expit


def _labelled(X: np.ndarray, log_odds: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame(X, columns=[f"x{column}" for column in range(X.shape[1])])
    return table.assign(y=np.where(rng.random(len(X)) < expit(log_odds), "yes", "no"))


def plain(n_rows: int, seed: int, signal: float = 4, offset: float = 0) -> pd.DataFrame:
    """Three of five columns matter. `signal` 0 is shuffled labels."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    table = _labelled(X, offset + signal * (X[:, 0] + 0.5 * X[:, 1] * X[:, 2]), rng)
    return table.assign(region=rng.choice(list("ABCDEFGH"), n_rows))


def rare(n_rows: int, seed: int) -> pd.DataFrame:
    """About 3% positives."""
    return plain(n_rows, seed, offset=-8.9)


def customers(n_rows: int, seed: int) -> pd.DataFrame:
    """Six nearly equal rows per customer, with one label: a model could know each by heart."""
    each = plain(n_rows // 6, seed).assign(
        customer=lambda table: [f"C{seed}-{i}" for i in table.index]
    )
    table = each.loc[each.index.repeat(6)].reset_index(drop=True)
    numbers = table.columns[:5]
    table[numbers] += np.random.default_rng([seed, 1]).normal(0, 0.02, (len(table), 5))
    return table


def drifting(n_rows: int, seed: int) -> pd.DataFrame:
    """The boundary turns, slowly at first, over four years of rows."""
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, n_rows)
    X, angle = rng.normal(size=(n_rows, 5)), 1.6 * time**1.5
    table = _labelled(X, 5 * (np.cos(angle) * X[:, 0] + np.sin(angle) * X[:, 1]), rng)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta((1460 * time).round(), "D")
    return table.assign(day=days.strftime("%Y-%m-%d"))


def with_noisy_region(table: pd.DataFrame, seed: int, share: float = 0.25) -> pd.DataFrame:
    """Flip that share of region A's labels."""
    flipped = (table.region == "A") & (np.random.default_rng([seed, 2]).random(len(table)) < share)
    return table.assign(y=table.y.mask(flipped, table.y.map({"yes": "no", "no": "yes"})))


def with_overconfident_model(table: pd.DataFrame) -> pd.DataFrame:
    """A model that sees one column and is far too sure of it."""
    return table.assign(p_yes=expit(25 * table.x0).round(4))

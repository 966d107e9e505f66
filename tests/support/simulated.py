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


def churn(n_rows: int, seed: int) -> pd.DataFrame:
    """Subscribers, of whom about a quarter leave. `gender` and `logins` play no part."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "months": rng.integers(1, 73, n_rows),
            "usage": (100 * rng.beta(2, 2, n_rows)).round(1),
            "charges": rng.lognormal(4, 0.4, n_rows).round(2),
            "parcel": rng.gamma(4, 500, n_rows).round(),
            "contract": rng.choice(["monthly", "yearly"], n_rows),
            "paperless": rng.random(n_rows) < 0.5,
            "postcode": rng.choice(["01067", "04109", "10115", "80331"], n_rows),
            "gender": rng.choice(["female", "male"], n_rows),
            "logins": rng.normal(50, 10, n_rows).round(1),
        }
    )
    log_odds = (
        -0.07 * (table.months - 36)
        - 0.07 * (table.usage - 50)
        + 2 * (np.log(table.charges) - 4)
        + 0.0008 * (table.parcel - 2000)
        + 1.8 * (table.contract == "monthly")
        + 1.2 * table.paperless
        + 1.2 * table.postcode.str.startswith("0")
        - 4.1
    )
    return table.assign(y=np.where(rng.random(n_rows) < expit(log_odds), "yes", "no"))


def with_days(table: pd.DataFrame, first: int, last: int, seed: int) -> pd.DataFrame:
    """With a `day` drawn between so many days after the start of 2024."""
    days = np.random.default_rng([seed, 3]).uniform(first, last, len(table))
    stamps = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    return table.assign(day=stamps.strftime("%Y-%m-%d %H:%M"))


def repeated(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each row three or four times, shuffled. The index says which record a row is."""
    rng = np.random.default_rng([seed, 4])
    return table.loc[rng.permutation(table.index.repeat(rng.integers(3, 5, len(table))))]


def with_class_share(table: pd.DataFrame, members: pd.Series, share: float) -> pd.DataFrame:
    """As many rows as leave the `members` of a class that share of the table."""
    total = min(members.sum() / share, (~members).sum() / (1 - share))
    place = members.groupby(members).cumcount()
    return table[place < np.where(members, share, 1 - share) * total]

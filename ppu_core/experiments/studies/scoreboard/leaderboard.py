"""Which method is ahead on a benchmark task, and whether the seeds can tell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from ppu_core.base.wording import joined
from ppu_core.experiments.studies.scoreboard.methods import TOP_PROBABILITY, Methods
from ppu_core.experiments.studies.scoreboard.tasks import Result

CONFIDENCE = 0.95

_TIE = 1e-9  # Figures closer than this differ only by rounding.


def figures_of(seeds: Sequence[Mapping[str, Result]], metric: str) -> pd.DataFrame:
    """A row per seed and a column per method."""
    return pd.DataFrame(
        [{name: result.figures[metric] for name, result in run.items()} for run in seeds]
    )


def leaderboard(figures: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Each method's mean and Student-t interval, best first. Leaders overlap a best one's.

    Missing figures are skipped, and a method with none has no row.
    """
    figures = figures.dropna(axis="columns", how="all")
    mean = figures.mean()
    half = figures.sem() * stats.t.ppf((1 + CONFIDENCE) / 2, figures.count() - 1)
    half = half.fillna(np.inf)
    table = pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half})
    table = table.sort_values("mean", ascending=not higher_is_better, kind="stable")
    return table.assign(leads=_overlaps(table, _best(table)))


def verdict(table: pd.DataFrame, methods: Methods) -> str:
    """What a `leaderboard` shows. Of the `methods`, only those in it are spoken of."""
    labels = [methods[name].label for name in table.index]
    if not labels:
        return "Nothing that was chosen has a result."
    if len(labels) == 1:
        return f"Only {labels[0]} has a result, so there is nothing to compare it with."
    n_best, n_leaders = len(_best(table)), int(table.leads.sum())
    if n_leaders == 1:
        simple = ", a simple baseline," if methods[table.index[0]].is_baseline else ""
        return f"{labels[0]}{simple} wins: its interval clears {_intervals_of(labels[1:])}."
    level = [methods[name].label for name in table.index[table.leads][n_best:]]
    if n_best == 1:
        text = f"{labels[0]} has the best mean, but its interval overlaps {_intervals_of(level)}"
    else:
        text = f"{joined(labels[:n_best])} tie for the best mean"
        text += f", and are not clear of {_intervals_of(level)}" if level else ""
    return f"No clear winner: {text}. {_against_baseline(table, methods)}".rstrip()


def _best(table: pd.DataFrame) -> pd.DataFrame:
    """The first row, and those that tie with it."""
    means = table["mean"].to_numpy()
    return table[np.abs(means - means[:1]) <= _TIE]


def _overlaps(table: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """For each row, whether its interval meets that of any of the `others`."""
    low, high = (table[end].to_numpy()[:, None] for end in ("low", "high"))
    meets = (high + _TIE >= others.low.to_numpy()) & (low - _TIE <= others.high.to_numpy())
    return meets.any(axis=1)


def _intervals_of(labels: Sequence[str]) -> str:
    return f"that of {labels[0]}" if len(labels) == 1 else f"those of {len(labels)} others"


def _against_baseline(table: pd.DataFrame, methods: Methods) -> str:
    if TOP_PROBABILITY not in table.index or TOP_PROBABILITY in _best(table).index:
        return ""
    # Overlapping the best is not enough: a narrower interval in between may still clear it.
    ahead = table.iloc[: list(table.index).index(TOP_PROBABILITY)]
    clear = ahead.index[~_overlaps(ahead, table.loc[[TOP_PROBABILITY]])]
    who = f"{len(clear)} methods clearly beat"
    if len(clear) <= 1:
        who = f"{methods[clear[0]].label if len(clear) else 'Nothing'} clearly beats"
    return f"{who} the simple baseline, 1 − top probability."

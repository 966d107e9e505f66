"""Which method is ahead on a benchmark task, and whether the seeds can tell."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from ppu_core.experiments.studies.scoreboard.tasks import BENCHMARK_METHODS, TOP_PROBABILITY, Result

CONFIDENCE = 0.95


def figures_of(seeds: Sequence[Mapping[str, Result]], metric: str) -> pd.DataFrame:
    """A row per seed and a column per method."""
    return pd.DataFrame(
        [{name: result.figures[metric] for name, result in run.items()} for run in seeds]
    )


def leaderboard(figures: pd.DataFrame, higher_is_better: bool = True) -> pd.DataFrame:
    """Each method's mean and Student-t interval, best first. Leaders overlap the best's."""
    mean = figures.mean()
    half = figures.sem() * stats.t.ppf((1 + CONFIDENCE) / 2, len(figures) - 1)
    half = half.fillna(np.inf)
    table = pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half})
    table = table.sort_values("mean", ascending=not higher_is_better, kind="stable")
    best = table.iloc[0]
    return table.assign(leads=(table.high >= best.low) & (table.low <= best.high))


def verdict(table: pd.DataFrame) -> str:
    leaders = [BENCHMARK_METHODS[name].label for name in table.index[table.leads]]
    if len(leaders) == 1:
        simple = ", a simple baseline," if BENCHMARK_METHODS[table.index[0]].is_baseline else ""
        return f"{leaders[0]}{simple} wins: its interval clears every other."
    text = f"No clear winner: {leaders[0]} has the best mean, and its interval overlaps "
    text += leaders[1] + "'s." if len(leaders) == 2 else f"{len(leaders) - 1} others."
    if table.leads.get(TOP_PROBABILITY):
        text += " Nothing clearly beats the simple baseline, 1 − top probability."
    return text

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ppu_core.experiments.studies.scoreboard.leaderboard import leaderboard, verdict
from ppu_core.experiments.studies.scoreboard.methods import BENCHMARK_METHODS

BASELINE = "top_probability"


def said(higher=True, **figures):
    return verdict(leaderboard(pd.DataFrame(figures), higher), BENCHMARK_METHODS)


def test_an_interval_is_students_on_the_seeds_that_have_a_figure():
    table = leaderboard(pd.DataFrame({"flip": [0.7, np.nan, 0.72, 0.75], "bias": np.nan}))
    interval = stats.ttest_1samp([0.7, 0.72, 0.75], 0).confidence_interval()
    assert table[["low", "high"]].to_numpy().tolist() == [pytest.approx(list(interval))]


def test_a_winner_needs_an_interval_clear_of_the_rest():
    figures = {"bregman": [0.7, 0.72, 0.71], BASELINE: [0.9, 0.91, 0.92]}
    assert said(**figures).startswith("1 − top probability (total), a simple baseline, wins")
    assert said(False, **figures).startswith("Bregman information wins")
    assert said(**figures, flip=[0.8, 0.99, 0.97]).startswith("No clear winner")


def test_a_method_behind_the_best_may_still_beat_the_baseline():
    text = said(flip=[0.6, 1.0, 1.1], bregman=[0.8, 0.8, 0.8], top_probability=[0.7, 0.7, 0.7])
    assert "Bregman information clearly beats" in text


def test_a_rounding_error_is_no_win():
    assert "tie for the best mean" in said(flip=[0.1 + 0.2] * 2, bregman=[0.3] * 2)


def random_figures(rng):
    """Few distinct values, so that ties, constant columns and gaps are all common."""
    names = rng.permutation(["bregman", "flip", "data_gap", BASELINE, "random"])[: rng.integers(6)]
    shape = rng.integers(1, 5), len(names)
    values = rng.integers(3, size=len(names)) + rng.integers(2, size=shape) * rng.choice(
        [0, 0.125, 1], len(names)
    )
    values[rng.random(shape) < rng.choice([0, 0.5], len(names))] = np.nan
    return pd.DataFrame(values, columns=names)


def interval_of(values):
    if len(values) == 1:
        return -np.inf, np.inf
    half = stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values))
    return np.mean(values) - half, np.mean(values) + half


def check_verdict(figures, sign):
    """Check each claim against plain loops, and return the kind of verdict."""
    text = verdict(leaderboard(figures, sign > 0), BENCHMARK_METHODS)
    found = {name: sign * figures[name].dropna().to_numpy() for name in figures}
    found = {name: values for name, values in found.items() if len(values)}
    labels = {name: BENCHMARK_METHODS[name].label for name in figures}
    assert not any(labels[name] in text for name in figures if name not in found)
    if len(found) < 2:
        assert text.startswith(f"Only {labels[next(iter(found))]}" if found else "Nothing that")
        return len(found)
    spans = {name: interval_of(values) for name, values in found.items()}
    top = max(values.mean() for values in found.values())
    best = [name for name in found if np.isclose(found[name].mean(), top)]

    def clears(one, other):
        return spans[one][0] > spans[other][1]

    level = [name for name in found if name not in best and not all(clears(b, name) for b in best)]
    wins = len(best) == 1 and not level
    assert (" wins" in text, " tie " in text) == (wins, len(best) > 1)
    subject = re.split(" wins| tie | has the best", text)[0]
    assert {name for name in found if labels[name] in subject} == set(best)
    if others := [name for name in found if name not in best] if wins else level:
        many = len(others) > 1
        assert (
            f"those of {len(others)} others" if many else f"that of {labels[others[0]]}"
        ) in text
    compared = BASELINE in found and BASELINE not in best and not wins
    assert ("clearly beat" in text) == compared
    if compared:
        ahead = [labels[name] for name in found if clears(name, BASELINE)]
        who = f"{len(ahead)} methods" if len(ahead) > 1 else [*ahead, "Nothing"][0]
        assert f". {who} clearly" in text
    return "win" if wins else "tie" if len(best) > 1 else "overlap"


@pytest.mark.slow
def test_every_verdict_is_true_for_any_selection():
    rng = np.random.default_rng(0)
    kinds = {check_verdict(random_figures(rng), rng.choice([-1, 1])) for _ in range(250)}
    assert kinds == {0, 1, "win", "tie", "overlap"}

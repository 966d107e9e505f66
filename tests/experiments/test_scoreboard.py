import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_curve

from ppu_core import Ensemble
from ppu_core.base.progress import silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import (
    held_out_class,
    load_source,
    masked_group,
    shifted_rows,
    table_source,
)
from ppu_core.experiments.studies.scoreboard.leaderboard import leaderboard, verdict
from ppu_core.experiments.studies.scoreboard.tasks import TASKS, run_task
from ppu_core.measures.evaluation.ranks import false_positive_rate
from ppu_core.tables.parse.table import parse_table
from tests.support import simulated

SETTINGS = Settings({"n_members": 4, "classifier": "logistic"})


def run(task, name, *methods):
    return run_task(TASKS[task], load_source(name), methods, SETTINGS, StageCache(), silent)


@pytest.mark.parametrize("count", [20, 37, 200])
def test_false_positives_match_scikit_learns_curve(count):
    rng = np.random.default_rng(count)
    positive, negative = rng.normal(1, 1, count).round(1), rng.normal(size=150).round(1)
    false, true, _ = roc_curve(
        np.arange(count + 150) < count, np.r_[positive, negative], drop_intermediate=False
    )
    assert false_positive_rate(positive, negative) == pytest.approx(false[true >= 0.95][0])


def test_the_rejection_area_by_hand():
    source = load_source("moons")
    train, test = source.halves(0)
    scaled = (source.X - source.X[train].mean(0)) / source.X[train].std(0)
    proba = (
        Ensemble("logistic", 4, random_state=0)
        .fit(scaled[train], source.y[train])
        .predict_proba(scaled[test])
    )
    right = (proba.argmax(1) == source.y[test])[np.argsort(-proba.max(1))]
    [found] = run("rejection", "moons", "top_probability").values()
    assert found.figures["area"] == pytest.approx(
        np.mean([right[:k].mean() for k in range(1, 501)])
    )
    assert found.curve[1][[0, 10]] == pytest.approx([right.mean(), right[:250].mean()])


@pytest.mark.parametrize("make_split", [masked_group, held_out_class, shifted_rows])
def test_out_of_distribution_and_test_rows_are_never_trained_on(make_split):
    split = make_split(load_source("wine"), 1)
    groups = [
        {tuple(row) for row in rows}
        for rows in (split.data.X, split.in_distribution, split.out_of_distribution)
    ]
    assert len(set.union(*groups)) == sum(map(len, groups))
    assert split.data.n_classes == (2 if make_split is held_out_class else 3)


def test_distance_notices_shifted_rows_and_chance_does_not():
    found = run("shifted", "breast_cancer", "data_gap", "random")
    assert found["data_gap"].figures["auroc"] > 0.9
    assert found["random"].figures["auroc"] == pytest.approx(0.5, abs=0.07)


def test_active_learners_start_alike_and_query_no_row_twice():
    doubt, chance = run("active", "blobs", "top_probability", "random").values()
    assert np.array_equal(doubt.queried[:6], chance.queried[:6])
    assert doubt.curve[0].tolist() == [6, 12, 18, 24, 30, 36]
    assert len(set(doubt.queried)) == 36
    from_boundary = np.abs(load_source("blobs").X @ [1, -1])
    assert from_boundary[doubt.queried].mean() < from_boundary[chance.queried].mean()


def test_an_uploads_customers_stay_on_one_side():
    source = table_source(parse_table(simulated.customers(600, 0)), "y")
    train, test = source.halves(0)
    assert not set(source.groups[train]) & set(source.groups[test])


def test_a_winner_needs_an_interval_clear_of_the_rest():
    figures = pd.DataFrame({"bregman": [0.7, 0.72, 0.71], "top_probability": [0.9, 0.91, 0.92]})
    table = leaderboard(figures)
    interval = stats.ttest_1samp(figures.bregman, 0).confidence_interval()
    assert table.loc["bregman", ["low", "high"]].tolist() == pytest.approx(list(interval))
    assert verdict(table).startswith("1 − top probability, a simple baseline, wins")
    assert verdict(leaderboard(figures, higher_is_better=False)).startswith(
        "Bregman information wins"
    )
    assert verdict(leaderboard(figures.assign(flip=[0.8, 0.99, 0.97]))).startswith(
        "No clear winner"
    )

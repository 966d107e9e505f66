import numpy as np
import pytest
from scipy.stats import binomtest

from ppu_core.base.groups import effective_size, join_groups, running_effective_size
from ppu_core.data.folds import assign_folds
from ppu_core.measures.evaluation.risk_coverage import (
    clopper_pearson_interval,
    risk_coverage,
    risk_coverage_area,
)
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.threshold import NOTHING, Thresholds


def outcomes(risk, wrong, truth=None, groups=None):
    rows = np.arange(len(risk))
    truth = rows % 2 if truth is None else truth
    predicted = np.where(wrong, truth + 1, truth)
    return Outcomes(rows, truth, predicted, risk, rows < 0, rows if groups is None else groups)


def test_risk_coverage_by_hand_with_a_tie():
    risk, wrong = np.array([0.3, 0.1, 0.2, 0.2]), np.array([True, False, True, False])
    assert risk_coverage(risk, wrong) == pytest.approx([0, 1 / 4, 1 / 3, 1 / 2])
    assert risk_coverage_area(risk, wrong) == pytest.approx(13 / 48)


@pytest.mark.parametrize("events", [0, 3, 40])
def test_intervals_are_clopper_and_pearsons(events):
    found = clopper_pearson_interval(np.array(events / 40), np.array(40))
    assert found == pytest.approx(tuple(binomtest(events, 40).proportion_ci(0.9)))


def test_effective_size_counts_units():
    assert running_effective_size(np.array([7, 7, 2, 2, 5])) == pytest.approx(
        [1, 1, 1.8, 2, 25 / 9]
    )


def test_effective_size_with_weights_is_kishs():
    groups, weights = np.array([7, 2, 7, 5]), np.array([1.0, 3.0, 2.0, 0.5])
    assert running_effective_size(groups, weights) == pytest.approx([1, 1.6, 2, 6.5**2 / 18.25])
    assert effective_size(groups, weights) == pytest.approx(6.5**2 / 18.25)


@pytest.mark.parametrize(("floor", "slope"), [(0.052, 0), (0.03, 0.1), (0.0, 0.2)])
@pytest.mark.parametrize("copies", [1, 6])
def test_the_true_error_exceeds_the_rate_in_at_most_a_tenth_of_samples(floor, slope, copies):
    rng, thresholds = np.random.default_rng(0), []
    for _ in range(300):
        risk = rng.random(1000)
        wrong, groups = rng.random(1000) < floor + slope * risk, np.arange(1000).repeat(copies)
        held_out = outcomes(risk[groups], wrong[groups], groups % 2, groups)
        thresholds.append(Thresholds(held_out).at(0.05))
    chosen = np.array(thresholds)
    assert np.mean((chosen > 0) & (floor + slope * chosen / 2 > 0.05)) <= 0.1
    assert floor > 0 or chosen.clip(0).mean() > 0.2  # Half would be allowed.


def test_a_rare_class_is_not_waved_through():
    risk = np.random.default_rng(0).random(4000)
    positive = np.arange(4000) % 33 == 0
    threshold = Thresholds(outcomes(risk, positive, positive.astype(int))).at(0.05)
    assert np.mean(risk[positive] <= threshold) < 0.03


@pytest.mark.parametrize(("size", "blocked"), [(9, False), (10, True)])
def test_only_a_class_under_ten_rows_is_unprotected(size, blocked):
    risk, truth = np.linspace(0, 1, 1000), (np.arange(1000) - 500).clip(-1) // size == 0
    threshold = Thresholds(outcomes(risk, truth, truth.astype(int))).at(0.05)
    assert threshold == pytest.approx(0.5 if blocked else 1, abs=0.01)


def test_a_higher_rate_never_accepts_less():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        risk, truth = rng.random(600), rng.choice(3, 600, p=[0.8, 0.15, 0.05])
        thresholds = Thresholds(outcomes(risk, rng.random(600) < 0.4 * risk**3, truth))
        assert (np.diff([thresholds.at(rate) for rate in np.linspace(0.005, 0.4, 60)]) >= 0).all()


def test_too_few_rows_prove_nothing():
    assert Thresholds(outcomes(np.linspace(0, 1, 40), np.zeros(40, bool))).at(0.05) == NOTHING


def test_folds_keep_units_whole_and_spread_a_rare_class():
    groups = np.arange(100).repeat(3)
    y = (groups < 6).astype(int)
    folds = assign_folds(groups, y, 3, np.random.default_rng(0))
    assert (folds.reshape(-1, 3) == folds[::3, None]).all()
    assert np.bincount(folds[y == 1]).tolist() == [6, 6, 6]


def test_groups_join_through_either_link():
    joined = join_groups(np.array([0, 0, 1, 2, 3]), np.array([0, 1, 1, 2, 3]))
    assert joined.tolist() == [0, 0, 0, 1, 2]

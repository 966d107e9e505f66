from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from ppu_core.base.groups import effective_size, join_groups, running_effective_size
from ppu_core.data.folds import assign_folds
from ppu_core.measures.evaluation.risk_coverage import (
    clopper_pearson_interval,
    risk_coverage,
    risk_coverage_area,
)
from ppu_core.scoring.decisions.class_weights import plan_class_weights
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.threshold import Thresholds
from ppu_core.scoring.decisions.weighted_risk import NOTHING, Threshold, weighted_risk
from ppu_core.scoring.diagnostics.binding import find_binding
from ppu_core.scoring.limits import NO_LIMIT


def outcomes(risk, wrong, truth=None, groups=None):
    rows = np.arange(len(risk))
    truth = rows % 2 if truth is None else truth
    n_classes = max(2, truth.max() + 1)
    predicted = np.where(wrong, (truth + 1) % n_classes, truth)
    proba = np.full((len(risk), n_classes), 1 / n_classes)
    groups = rows if groups is None else groups
    return Outcomes(rows, truth, predicted, proba, risk, rows < 0, groups)


def calibrated(n_rows, seed, offset=-1.5, spread=2.0):
    """Two classes, whose labels are drawn from the stated probabilities."""
    rng, rows = np.random.default_rng(seed), np.arange(n_rows)
    p = expit(offset + spread * rng.normal(size=n_rows))
    truth, predicted = (rng.random(n_rows) < p).astype(int), (p > 0.5).astype(int)
    return Outcomes(rows, truth, predicted, np.c_[1 - p, p], np.minimum(p, 1 - p), rows < 0, rows)


def plain_thresholds(held_out, confidence=0.9):
    """From an error rate to the highest risk that is accepted, with equal class weights."""
    n_classes = held_out.proba.shape[1]
    found = Thresholds(held_out, np.ones(n_classes), confidence)

    def highest_risk(rate):
        odds = found.at(Promise(rate, confidence, (None,) * n_classes))
        return odds if odds == NOTHING else odds / (1 + odds)

    return highest_risk


def planned(held_out, promise):
    weights = plan_class_weights(held_out, promise)
    return Threshold(weights, Thresholds(held_out, weights, promise.confidence).at(promise))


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


@pytest.mark.slow
@pytest.mark.parametrize(("floor", "slope"), [(0.052, 0.001), (0.03, 0.1), (0.0, 0.2)])
@pytest.mark.parametrize("copies", [1, 6])
def test_the_true_error_exceeds_the_rate_in_at_most_a_tenth_of_samples(floor, slope, copies):
    rng, thresholds = np.random.default_rng(0), []
    for _ in range(200):
        risk = floor + slope * rng.random(1000)
        wrong, groups = rng.random(1000) < risk, np.arange(1000).repeat(copies)
        held_out = outcomes(risk[groups], wrong[groups], groups % 2, groups)
        thresholds.append(plain_thresholds(held_out)(0.05))
    chosen = np.array(thresholds)
    assert binomtest(int(((floor + chosen) / 2 > 0.05).sum()), 200, 0.1, "greater").pvalue > 0.05
    assert floor > 0 or chosen.clip(0).mean() > 0.06  # 0.1 would be allowed.


@pytest.mark.slow
@pytest.mark.parametrize(("confidence", "limit"), [(0.9, None), (0.8, 0.02), (0.5, None)])
def test_the_whole_promise_holds_as_often_as_it_says(confidence, limit):
    promise, world = Promise(0.05, confidence, (None, limit)), calibrated(40_000, seed=999)
    loads = []
    for seed in range(120):
        accepted = world.accepted(planned(calibrated(1200, seed), promise))
        missed = (accepted * (world.predicted != [[0], [1]])) @ world.risk / world.proba.sum(axis=0)
        error = world.risk @ accepted / max(accepted.sum(), 1)
        loads.append([error / 0.05, *missed / promise.class_limits])
    broken = int((np.max(loads, axis=1) > 1).sum())
    if promise.on_average:
        assert 0.85 < np.mean(loads, axis=0).max() <= 1
    else:
        assert broken > 0
        assert binomtest(broken, 120, 1 - confidence, "greater").pvalue > 0.05


def test_the_weighted_risk_by_hand():
    rows = replace(outcomes(np.array([0.2]), np.array([False])), proba=np.array([[0.6, 0.3, 0.1]]))
    assert weighted_risk(rows, np.array([9.0, 1.0, 5.0])) == pytest.approx(
        [(0.15 + 5 * 0.05) / 0.8]
    )


def test_planned_weights_accept_nearly_what_the_best_of_a_grid_does():
    rows = calibrated(20_000, seed=0)
    promises = [Promise(rate, 0.9, (None, None)) for rate in (0.02, 0.05, 0.1, 0.2)]

    def share(weights):
        found = Thresholds(rows, weights, 0.9)
        return np.mean([rows.accepted(Threshold(weights, found.at(p))) for p in promises])

    best = max(share(np.array([1, ratio])) for ratio in np.geomspace(0.5, 8, 9))
    assert share(plan_class_weights(rows, promises[0])) > best - 0.01 > share(np.ones(2))


def test_without_class_limits_rows_are_accepted_in_the_order_of_their_risks():
    weights = plan_class_weights(calibrated(2000, 0), Promise(0.05, 0.9, (NO_LIMIT, NO_LIMIT)))
    assert weights == pytest.approx([1, 1])


def test_the_binding_limit_is_found_and_the_labels_that_it_asks_for_lift_it():
    promise, gaps = Promise(0.05, 0.9, (None, None)), []

    def binding(rows, promise):
        return find_binding(rows, Thresholds(rows, plan_class_weights(rows, promise), 0.9), promise)

    for seed in range(12):
        found = binding(calibrated(300, seed, offset=0), promise)
        if found.growth:
            more = calibrated(int(300 * found.growth), seed + 50, offset=0)
            gaps.append(more.accepted(planned(more, promise)).mean() - found.share)
    assert len(gaps) > 8
    assert abs(np.mean(gaps)) < 0.08
    rows = calibrated(5000, 0)
    for limits, binds in (
        (Promise(0.2, 0.9, (None, 0.02)), ((1,), False)),
        (Promise(0.02, 0.9, (NO_LIMIT, NO_LIMIT)), ((), True)),
    ):
        found = binding(rows, limits)
        assert (found.labels, found.overall) == binds
    assert binding(calibrated(5000, 0, 0, spread=0.3), promise).growth is None


def test_a_class_limit_is_named_alone_only_if_lifting_it_accepts_more():
    rows, seen = calibrated(5000, 0), set()
    for rate in np.linspace(0.02, 0.2, 40).round(3):
        promise = Promise(rate, 0.9, (NO_LIMIT, 0.05))
        thresholds = Thresholds(rows, plan_class_weights(rows, promise), 0.9)
        found = find_binding(rows, thresholds, promise)
        seen.add((found.labels, found.overall))
        if not found.overall:
            assert thresholds.at(Promise(rate, 0.9, (NO_LIMIT, NO_LIMIT))) > thresholds.at(promise)
    assert {((1,), True), ((1,), False)} <= seen


def test_a_rare_class_is_not_waved_through():
    risk = np.random.default_rng(0).random(4000)
    positive = np.arange(4000) % 33 == 0
    threshold = plain_thresholds(outcomes(risk, positive, positive.astype(int)))(0.05)
    assert np.mean(risk[positive] <= threshold) < 0.03


@pytest.mark.parametrize(("size", "blocked"), [(9, False), (10, True)])
def test_only_a_class_under_ten_rows_is_unprotected(size, blocked):
    risk, truth = np.linspace(0, 1, 1000), (np.arange(1000) - 500).clip(-1) // size == 0
    threshold = plain_thresholds(outcomes(risk, truth, truth.astype(int)))(0.05)
    assert threshold == pytest.approx(0.5 if blocked else 1, abs=0.01)


def test_a_higher_rate_never_accepts_less():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        risk, truth = rng.random(600), rng.choice(3, 600, p=[0.8, 0.15, 0.05])
        thresholds = plain_thresholds(
            outcomes(0.4 * risk**3, rng.random(600) < 0.4 * risk**3, truth)
        )
        assert (np.diff([thresholds(rate) for rate in np.linspace(0.005, 0.4, 60)]) >= 0).all()


def test_too_few_rows_prove_nothing():
    assert plain_thresholds(outcomes(np.linspace(0, 1, 40), np.zeros(40, bool)))(0.05) == NOTHING


def test_folds_keep_units_whole_and_spread_a_rare_class():
    groups = np.arange(100).repeat(3)
    y = (groups < 6).astype(int)
    folds = assign_folds(groups, y, 3, np.random.default_rng(0))
    assert (folds.reshape(-1, 3) == folds[::3, None]).all()
    assert np.bincount(folds[y == 1]).tolist() == [6, 6, 6]


def test_groups_join_through_either_link():
    joined = join_groups(np.array([0, 0, 1, 2, 3]), np.array([0, 1, 1, 2, 3]))
    assert joined.tolist() == [0, 0, 0, 1, 2]


def test_a_rule_searches_once_for_a_promise_and_again_for_another(report, monkeypatch):
    searched, search = [], Thresholds.at
    monkeypatch.setattr(Thresholds, "at", lambda *given: searched.append(1) or search(*given))
    strict, again, loose = (report.at(rate).accepted.sum() for rate in (0.071, 0.071, 0.19))
    assert strict == again < loose
    assert len(searched) == 2

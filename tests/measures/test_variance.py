import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, softmax

from ppu_core import InputError, uncertainty
from ppu_core.measures.methods import METHODS
from tests.support.inputs import random_members

ON_MEMBERS = [name for name, method in METHODS.items() if method.needs == ("proba",)]


def binary(*positive):
    return np.array([[[1 - p, p]] for p in positive])


def test_bregman_is_the_jensen_gap_of_log_sum_exp():
    logits = np.random.default_rng(0).normal(size=(9, 30, 4))
    gap = logsumexp(logits, axis=2).mean(axis=0) - logsumexp(logits.mean(axis=0), axis=1)
    assert uncertainty("bregman", softmax(logits, axis=2)) == pytest.approx(gap)


def test_opposed_certainties_meet_the_floor():
    assert uncertainty("bregman", binary(0, 1)) == pytest.approx(8 - np.log(2), abs=1e-6)


def test_dirichlet_by_hand():
    members = binary(0.9, 0.6, 0.4, 0.7)
    assert uncertainty("dirichlet", members) == pytest.approx(1 - 3.5 / 5)
    assert uncertainty("dirichlet", members, alpha=0) == pytest.approx(0.25)
    assert uncertainty("dirichlet", members, threshold=0.65) == pytest.approx(0.5)


def test_tied_classes_share_a_vote():
    assert uncertainty("dirichlet", binary(0.5, 1), alpha=0) == pytest.approx(0.25)
    three = np.array([[[0.4, 0.4, 0.2]], [[1, 0, 0]]])
    assert uncertainty("dirichlet", three) == pytest.approx(1 - 2 / 3.5)


def test_flip_is_a_student_t_prediction():
    margins = np.array([0.8, 0.2, -0.2, 0.4])
    chance = stats.t.cdf(-margins.mean() / (margins.std(ddof=1) * np.sqrt(1.25)), 3)
    assert uncertainty("flip", binary(0.9, 0.6, 0.4, 0.7)) == pytest.approx(chance)


def test_flip_takes_each_members_strongest_rival_and_counts_bare_votes():
    three = np.array([[[0.6, 0.3, 0.1]], [[0.4, 0.1, 0.5]], [[0.7, 0.1, 0.2]]])
    assert uncertainty("flip", three) == pytest.approx(
        uncertainty("flip", binary(0.65, 0.45, 0.75))
    )
    assert uncertainty("flip", binary(1, 1, 1, 0)) == 0.25


def test_flip_without_spread_is_zero_or_a_coin():
    assert uncertainty("flip", binary(0.7, 0.7, 0.7)) == 0
    assert uncertainty("flip", binary(0.5, 0.5)) == 0.5
    assert uncertainty("flip", np.full((3, 1, 4), 0.25)) == 0.75


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ON_MEMBERS)
def test_the_order_of_members_classes_and_points_is_irrelevant(name, seed):
    proba = random_members(seed, n_classes=2 + seed)
    scores = uncertainty(name, proba)
    assert uncertainty(name, proba[::-1, ::-1, ::-1])[::-1] == pytest.approx(scores, abs=1e-7)
    assert (scores >= 0).all()


def test_chunks_join_up():
    proba = random_members(0, n_members=64, n_points=3000)
    assert uncertainty("bregman", proba)[-5:] == pytest.approx(
        uncertainty("bregman", proba[:, -5:])
    )
    assert uncertainty("bregman", proba[:, :0]).shape == (0,)


@pytest.mark.parametrize("name", ON_MEMBERS)
@pytest.mark.parametrize(
    ("proba", "message"),
    [
        (np.full((5, 2), 0.5), "shape"),
        ([[[2.0, -1.0]]], "logits"),
        ([[[np.nan, 1]]], "NaN"),
        ([[[0.2, 0.2]]], "sum to one"),
        ([[["a", "b"]]], "numbers"),
    ],
)
def test_bad_probabilities_are_named(name, proba, message):
    with pytest.raises(InputError, match=message):
        uncertainty(name, proba)


def test_a_method_that_needs_a_network_says_what_to_call():
    with pytest.raises(InputError, match=r"ppu\.tracin"):
        uncertainty("tracin", binary(0.5))

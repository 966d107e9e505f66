"""What holds for every source that makes its members from one fit."""

import pickle

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from torch import nn

import ppu_core as ppu
from ppu_core.models.samplings import SAMPLINGS

TOY = ppu.Toy("ring_blobs", n_classes=3)
X, y = TOY.sample(120, 0)
POINTS, LABELS = TOY.sample(1500, 1)
with torch.random.fork_rng():
    torch.manual_seed(0)
    MODULE = nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Dropout(0.3), nn.Linear(16, 3))
NAMED = [(name, source.name) for source in SAMPLINGS.values() for name in source.fits or ()]
MODULES = [pytest.param(MODULE, s.name, id=s.name) for s in SAMPLINGS.values() if s.of_module]
named = pytest.mark.parametrize(("classifier", "sampling"), NAMED)
every = pytest.mark.parametrize(("classifier", "sampling"), NAMED + MODULES)


def ensemble(classifier, sampling, n_members=6, random_state=0, **more):
    return ppu.Ensemble(classifier, n_members, sampling=sampling, random_state=random_state, **more)


@every
def test_a_member_is_the_same_function_in_every_call_and_chunk(classifier, sampling, monkeypatch):
    fitted = ensemble(classifier, sampling).fit(X, y)
    whole = fitted.member_proba(POINTS)
    assert_allclose(fitted.member_proba(POINTS[::-1])[:, ::-1], whole, atol=1e-4)
    assert_allclose(fitted.member_proba(POINTS[[1400] * 3]), whole[:, [1400] * 3], atol=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).member_proba(POINTS), whole)
    monkeypatch.setattr("ppu_core.models.ensemble._NUMBERS_PER_CHUNK", 2000)
    assert_allclose(fitted.member_proba(POINTS), whole, atol=1e-4)


@every
def test_the_seed_fixes_the_members_however_many_follow(classifier, sampling):
    def proba(**settings):
        return clone(ensemble(classifier, sampling, **settings)).fit(X, y).member_proba(X)

    six = proba()
    assert len(np.unique(six, axis=0)) == 6
    assert_allclose(proba(n_members=3), six[:3], atol=1e-4)
    assert np.abs(proba(random_state=1) - six).max() > 0.1


@every
def test_a_warm_start_gives_the_members_of_a_cold_one(classifier, sampling):
    weights = np.linspace(0.5, 2, len(y))
    cold = ensemble(classifier, sampling, 8).fit(X, y, weights).member_proba(X)
    warm = ensemble(classifier, sampling, warm_start=True)
    for count in (3, 6, 2, 8):
        warm.set_params(n_members=count).fit(X, y, weights)
        assert_allclose(warm.member_proba(X), cold[:count], atol=1e-4)


def test_a_warm_start_notices_another_dropout_rate():
    warm = ensemble("neural_net", "dropout", warm_start=True).fit(X, y)
    warm.set_params(options__dropout_rate=0.5).fit(X, y)
    assert np.array_equal(warm.member_proba(X), clone(warm).fit(X, y).member_proba(X))


@named
def test_three_classes_are_learned_and_an_absent_one_gets_nothing(classifier, sampling):
    fitted = ensemble(classifier, sampling, 32).fit(X, 2 * y, classes=[1])
    best = np.mean(TOY.posterior(POINTS).argmax(axis=1) == LABELS)
    assert fitted.score(POINTS, 2 * LABELS) > best - 0.05
    assert not fitted.member_proba(POINTS)[:, :, 1].any()


@named
def test_a_heavier_class_gets_more_probability(classifier, sampling):
    noise, labels = np.random.default_rng(0).normal(size=(300, 2)), np.arange(300) % 2
    fitted = ensemble(classifier, sampling, 32).fit(noise, labels, np.where(labels, 4, 1))
    assert fitted.predict_proba(noise)[:, 1].mean() == pytest.approx(0.8, abs=0.06)


@named
@pytest.mark.filterwarnings("ignore:overflow")
def test_the_farthest_points_have_probabilities(classifier, sampling):
    fitted = ensemble(classifier, sampling).fit(X / 100, y)
    assert_allclose(fitted.member_proba([[1e30, 0], [1e308, -1e308]]).sum(axis=2), 1)


@named
def test_another_classifier_or_fresh_samples_are_refused(classifier, sampling):
    for other in ("knn", LogisticRegression()):
        with pytest.raises(ppu.InputError, match=f"needs the classifier {classifier}"):
            ensemble(other, sampling).fit(X, y)
    with pytest.raises(ppu.InputError, match="from one fit"):
        ensemble(classifier, sampling).fit_fresh(TOY)

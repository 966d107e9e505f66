"""Stacking, the cross-validated ensemble, and `auto` as an ordinary classifier."""

import numpy as np
import pytest
import torch
from scipy.special import softmax
from scipy.stats import trim_mean
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss

from ppu_core import Ensemble, Toy
from ppu_core.base.progress import silent
from ppu_core.models.stacked.base_models import BASE_MODELS, fit_base_models
from ppu_core.models.stacked.cross_validation import SIX_FOLDS, THREE_FOLDS, CrossValidatedEnsemble
from ppu_core.models.stacked.encoded import EncodedEnsemble, TrainingSet
from ppu_core.models.stacked.stacking import RIDGE, SMOOTHING, Stacker
from ppu_core.tables.parse.columns import Column, Features


def base_models(n_rows, seed):
    """Three classes: a model that is too timid, one that is noisy, and one that knows nothing."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(size=(n_rows, 3)) + np.array([0.5, 0, -0.5])
    y = rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    noise = rng.normal(size=(2, n_rows, 3))
    return softmax([logits / 2, logits + 2 * noise[0], noise[1]], axis=2).astype(np.float32), y


@pytest.mark.parametrize("seed", range(3))
def test_the_weights_are_the_optimum_that_autograd_finds(seed, monkeypatch):
    monkeypatch.setattr("ppu_core.models.stacked.stacking._NEGLIGIBLE", 0)
    proba, y = base_models(400, seed)
    prior = torch.tensor((np.bincount(y) + 1) / (len(y) + 3)).log()
    lifts = torch.tensor(proba + SMOOTHING / 3).double().log() - prior
    roots = torch.full((3,), 0.5, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([roots], max_iter=200, line_search_fn="strong_wolfe")

    def logits():
        return torch.einsum("m,mrc->rc", roots**2, lifts) + prior

    def loss():
        optimizer.zero_grad()
        value = torch.nn.functional.cross_entropy(logits(), torch.tensor(y), reduction="sum")
        value = value + RIDGE * ((roots**2 - 1 / 3) ** 2).sum() / 2
        value.backward()
        return value

    optimizer.step(loss)
    stacker = Stacker.fit(proba, y)
    assert stacker.weights == pytest.approx((roots**2).detach().numpy(), abs=5e-3)
    assert stacker.proba(proba) == pytest.approx(logits().softmax(1).detach().numpy(), abs=5e-3)


def test_stacking_sharpens_a_timid_model_and_ignores_a_useless_one():
    stacker, (proba, y) = Stacker.fit(*base_models(20_000, 0)), base_models(5000, 1)
    assert stacker.weights[0] > 1.5
    assert stacker.used.tolist()[::2] == [True, False]
    assert log_loss(y, stacker.proba(proba)) < min(log_loss(y, each) for each in proba)


class Memoriser:
    """Gives 1 for the second class exactly on the rows that it trained on."""

    def __init__(self, rows):
        self.rows = rows

    def proba(self, X):
        seen = np.isin(X.rows, self.rows)
        return np.column_stack([~seen, seen])[None].astype(np.float32)


@pytest.mark.parametrize(("folding", "n_unseen"), [(THREE_FOLDS, 4), (SIX_FOLDS, 2)])
def test_a_held_out_row_is_predicted_only_by_members_that_saw_none_of_its_group(folding, n_unseen):
    rows, groups = np.arange(90), np.arange(90) // 3
    features = Features((Column("x", "number", rows / 10),), 90)

    def fit(sets, n_classes, progress):
        return [Memoriser(rows[np.isin(groups, groups[each.X.rows])]) for each in sets]

    ensemble = CrossValidatedEnsemble.fit(
        fit,
        features,
        rows % 2,
        n_classes=2,
        rows=rows,
        groups=groups,
        seed=0,
        folding=folding,
        progress=silent,
    )
    held_out = ensemble.held_out_base_proba(features, rows)
    assert held_out.shape == (1, n_unseen, 90, 2)
    assert (held_out == [1, 0]).all()
    assert (ensemble.base_proba(features, rows)[0, :, :, 1].sum(axis=0) == 12 - n_unseen).all()
    assert len(folding.one_per_repeat(ensemble.base_proba(features, rows)[0])) == n_unseen


def test_six_folds_pool_all_members_by_a_trimmed_mean_and_fewer_by_the_mean():
    proba = np.random.default_rng(0).dirichlet(np.ones(3), (2, 12, 50))
    assert SIX_FOLDS.pool(proba) == pytest.approx(trim_mean(proba, 0.17, axis=1))
    assert SIX_FOLDS.pool(proba[:, :2]) == pytest.approx(proba[:, :2].mean(axis=1))
    assert THREE_FOLDS.pool(proba) == pytest.approx(proba.mean(axis=1))


def test_skipping_base_models_leaves_the_others_as_they_were():
    (X, y), rows = Toy("ring_blobs", n_classes=3).sample(90, 0), np.arange(90)
    features = Features(tuple(Column(str(at), "number", x) for at, x in enumerate(X.T)), 90)
    members = EncodedEnsemble.fit(
        fit_base_models, [TrainingSet.of(features, y, rows, 0)], 3, silent
    )
    everything = members.base_proba(features, rows)
    for used in np.eye(len(BASE_MODELS), dtype=bool):
        some = members.base_proba(features, rows, used)
        assert np.array_equal(some[used], everything[used])
        assert (some[2:][~used[2:]] == np.float32(1 / 3)).all()


def test_auto_predicts_better_than_a_forest_and_near_the_truth():
    toy = Toy("ring_blobs", separation=3, n_classes=3)
    (X, y), (points, labels) = toy.sample(500, 0), toy.sample(3000, 1)
    ours = log_loss(labels, Ensemble("auto", 4, random_state=0).fit(X, y).predict_proba(points))
    assert ours < log_loss(
        labels, RandomForestClassifier(random_state=0).fit(X, y).predict_proba(points)
    )
    assert ours < 1.15 * log_loss(labels, toy.posterior(points))

"""The thesis's training, against a plain torch loop and at its edges."""

import copy

import numpy as np
import pytest
import torch
from torch import nn

import ppu_core as ppu
from ppu_core.experiments.engine.settings import Settings
from ppu_core.models.neural.batched import Architecture
from ppu_core.models.neural.early_stopping import validation_split
from ppu_core.models.resamples import member_seeds, resample

X, y = ppu.Toy("moons").sample(80, random_state=0)
THESIS = {"training": "thesis", "hidden": (8, 6)}
SEEDS = member_seeds(0, 5)


def plain_loop(resamples, member):
    """The probabilities at X, and the number of steps, of a member trained on repeated rows."""
    module = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 6), nn.ReLU(), nn.Linear(6, 2))
    start = Architecture((2, 8, 6, 2)).initial(np.random.default_rng(resamples.seeds[member]))
    nn.utils.vector_to_parameters(torch.tensor(start), module.parameters())
    inputs, labels = torch.tensor((X - X.mean(0)) / X.std(0)).float(), torch.tensor(y)
    weights = torch.tensor(np.ones(len(y)) if resamples.weights is None else resamples.weights)
    rows = resamples.rows[member]
    held_out = np.isin(rows, validation_split(resamples, member)[1].rows)
    train, check = rows[~held_out], rows[held_out]
    optimizer = torch.optim.Adam(module.parameters(), lr=0.01)
    record, waited, steps = -1, 0, 0
    while waited < 30:
        for _ in range(3):
            optimizer.zero_grad()
            losses = nn.functional.cross_entropy(
                module(inputs[train]), labels[train], reduction="none"
            )
            (losses @ weights[train].float() / weights[train].sum()).backward()
            optimizer.step()
        right = weights[check][module(inputs[check]).argmax(1) == labels[check]].sum()
        waited, steps = waited + 1, steps + 3
        if right > record:
            record, waited, best = right, 0, copy.deepcopy(module)
    return best(inputs).softmax(1).detach().numpy(), steps


@pytest.mark.slow
@pytest.mark.parametrize("sampling", ["bootstrap", "seed"])
def test_every_member_matches_a_plain_torch_loop(sampling):
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y)) if sampling == "seed" else None
    ensemble = ppu.Ensemble("neural_net", 5, sampling=sampling, options=THESIS, random_state=0)
    found = ensemble.fit(X, y, weights).member_proba(X)
    rows = resample(X, y, np.arange(2), SEEDS, bootstrap=weights is None, weights=weights)
    expected, steps = zip(*(plain_loop(rows, member) for member in range(5)), strict=True)
    assert len(set(steps)) > 2  # So members did leave the batch while others went on.
    assert found == pytest.approx(np.array(expected), abs=1e-3)


def test_copies_of_a_row_stay_on_one_side():
    resamples = resample(X, y, np.arange(2), SEEDS, bootstrap=True)
    for member, rows in enumerate(resamples.rows):
        training, validation = validation_split(resamples, member)
        assert not set(training.rows) & set(validation.rows)
        assert training.weights.sum() + validation.weights.sum() == len(rows)
        assert len(validation.rows) / len(set(rows)) == pytest.approx(0.3, abs=0.02)


def test_a_class_of_one_row_is_trained_on():
    resamples = resample(X[:10], np.array([1] + 9 * [0]), np.arange(2), member_seeds(0, 20))
    assert all(0 in validation_split(resamples, member)[0].rows for member in range(20))


@pytest.mark.parametrize("labels", [["a"], ["a", "b"], ["a", "b", "c"]])
def test_a_tiny_sample_is_learned(labels):
    rows = np.eye(len(labels))
    network = ppu.NeuralNet(training="thesis", random_state=0).fit(rows, labels, classes=["z"])
    assert network.predict(rows).tolist() == labels


def test_a_member_does_not_depend_on_those_that_follow():
    few, many = (
        ppu.Ensemble("neural_net", count, options=THESIS, random_state=0).fit(X, y).member_proba(X)
        for count in (2, 9)
    )
    assert few == pytest.approx(many[:2], abs=1e-4)


@pytest.mark.parametrize("sampling", ["bootstrap", "dropout", "laplace"])
def test_each_source_uses_it_and_reports_progress(sampling):
    shares = []

    def fit(**options):
        shares.clear()
        ensemble = ppu.Ensemble("neural_net", 8, sampling=sampling, options=options, random_state=0)
        return ensemble.fit(X, y, progress=lambda share, task: shares.append(share))

    ordinary, ensemble = fit(), fit(training="thesis")
    assert shares == sorted(shares)
    assert 0 <= shares[0] < 0.8 < shares[-1] <= 1
    assert ensemble.score(X, y) > 0.8
    proba = ensemble.member_proba(X)
    assert proba.std(axis=0).mean() > 0.005
    assert not np.allclose(proba, ordinary.member_proba(X), atol=0.01)
    ignored = fit(training="thesis", epochs=1, learning_rate=0.1, weight_decay=3)
    assert np.array_equal(ignored.member_proba(X), proba)


def test_the_options_that_it_ignores_are_not_offered():
    settings = Settings({"neural_net.training": "thesis"})
    assert settings.applicable(settings.classifier, 2) == [
        "neural_net.hidden",
        "neural_net.training",
    ]
    assert "neural_net.epochs" in Settings().applicable(settings.classifier, 2)

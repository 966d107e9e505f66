import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from ppu_core import InputError, Toy
from ppu_core.data.titanic import load_titanic
from ppu_core.data.toys import PROBLEMS

TOYS = [
    *(Toy(name) for name in PROBLEMS),
    Toy("ring_blobs", n_classes=3),
    Toy("circular", dead_zone=0.25),
    Toy("moons", separation=0.4, noise=0.6),
]


@pytest.mark.parametrize("toy", TOYS, ids=repr)
def test_posterior_matches_sample_frequencies_cell_by_cell(toy):
    X, y = toy.sample(100_000, random_state=0)
    q = toy.posterior(X)
    low, high = toy.bounds()
    cells = ((X - low) / (high - low) * 12).clip(0, 11).astype(int) @ [1, 12]
    for label in range(toy.n_classes):
        surplus = np.bincount(cells, (y == label) - q[:, label])
        variance = np.bincount(cells, q[:, label] * (1 - q[:, label]))
        assert (np.abs(surplus) < 4.5 * np.sqrt(variance) + 2).all()


@pytest.mark.parametrize("noise", [0.03, 0.25, 1.0])
def test_moons_match_a_dense_sum_over_the_arcs(noise):
    angles = (np.arange(40_000) + 0.5) / 40_000 * np.pi
    upper = np.column_stack([np.cos(angles), np.sin(angles) + 0.3])
    lower = np.column_stack([1 - np.cos(angles), 0.5 - np.sin(angles)])
    points = np.vstack([np.random.default_rng(0).uniform(-2, 3, (60, 2)), [[0, 0.3], [1, 0.5]]])
    logs = [
        logsumexp(-((points[:, None] - arc) ** 2).sum(2) / (2 * noise**2), axis=1)
        for arc in (upper, lower)
    ]
    found = Toy("moons", separation=0.3, noise=noise).posterior(points)
    expected = softmax(logs, axis=0).T
    assert np.log(found + 1e-200) == pytest.approx(np.log(expected + 1e-200), abs=1e-2)
    assert found == pytest.approx(expected, abs=1e-4)


def test_blobs_posterior_by_hand():
    # The log odds of class 1 are separation · (x − y) / noise².
    assert Toy("blobs").posterior([[0.25, 0]])[0, 1] == pytest.approx(1 / (1 + np.exp(-1)))


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("separation", [0, 3, 1e12])
@pytest.mark.parametrize("noise", [1e-6, 0.01, 1e12])
def test_far_corners_stay_finite_at_the_limits(name, separation, noise):
    q = Toy(name, separation, noise).posterior([[1e4, -1e4], [0, 0], [-50, 3]])
    assert q.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("separation", [1, 1e12])
def test_at_the_minimum_noise_every_label_is_certain(name, separation):
    toy = Toy(name, separation, noise=1e-6)
    X, y = toy.sample(500, random_state=0)
    assert toy.posterior(X) == pytest.approx(np.eye(2)[y])


def test_dead_zone_is_empty_and_the_sample_is_still_full():
    X, y = Toy("circular", dead_zone=0.25).sample(2000, random_state=1)
    assert X.shape == (2000, 2)
    assert np.abs(X).max(axis=1).min() >= 0.25
    assert y.mean() > 0.6


def test_a_dead_zone_that_swallows_everything_is_refused():
    with pytest.raises(InputError, match="over 99%"):
        Toy("circular", dead_zone=3)


def test_a_larger_sample_extends_a_smaller_one():
    toy = Toy("moons", dead_zone=0.3)
    assert np.array_equal(toy.sample(300, 4)[0][:50], toy.sample(50, 4)[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "spiral"}, "one of blobs"),
        ({"noise": 0}, "noise must be a number from 1e-06"),
        ({"noise": True}, "noise must be a number"),
        ({"separation": 1e200}, "separation must be a number"),
        ({"name": "blobs", "n_classes": 3}, "no option 'n_classes'"),
    ],
)
def test_bad_options_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Toy(**arguments)


def test_titanic_has_the_thesis_counts():
    titanic = load_titanic()
    assert (titanic.n_listed, titanic.X.shape) == (1309, (1044, 8))
    assert (titanic.passengers.age <= 16).sum() == 134

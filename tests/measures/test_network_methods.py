import copy

import numpy as np
import pytest
import torch
from torch import nn

from ppu_core import InputError, NeuralNet, Toy, gradnorm, tracin
from tests.support.literal import literal_gradnorm, literal_tracin

TOY = Toy("ring_blobs", n_classes=3)
X, y = TOY.sample(100, random_state=0)
POINTS = np.random.default_rng(0).uniform(-12, 12, (6, 2))
NETWORK = NeuralNet((8, 6), random_state=0).fit(X, y)


class CustomModule(nn.Module):
    """Declares its last layer first, and has layers that behave differently in training."""

    def __init__(self):
        super().__init__()
        self.head = nn.Linear(7, 3)
        self.body = nn.Sequential(nn.Linear(2, 7), nn.BatchNorm1d(7), nn.Tanh(), nn.Dropout())

    def forward(self, inputs):
        return 2 * self.head(self.body(inputs))


@pytest.fixture
def custom():
    torch.manual_seed(0)
    return CustomModule().double()


def test_the_exported_module_is_the_same_network():
    logits = NETWORK.to_module()(torch.tensor(POINTS, dtype=torch.float32))
    assert logits.softmax(1).detach().numpy() == pytest.approx(
        NETWORK.predict_proba(POINTS), abs=1e-5
    )


@pytest.mark.parametrize(("p", "temperature"), [(1, 1), (2, 3), (1.5, 0.5)])
@pytest.mark.parametrize("layers", ["last", "all"])
def test_gradnorm_matches_autograd(custom, layers, p, temperature):
    exported, frozen = NETWORK.to_module(), copy.deepcopy(custom).eval()
    for network, module, last in ((NETWORK, exported, exported[-1]), (custom, frozen, frozen.head)):
        weights = [last.weight] if layers == "last" else list(module.parameters())
        found = gradnorm(network, POINTS, layers, p=p, temperature=temperature)
        assert found == pytest.approx(
            literal_gradnorm(module, weights, POINTS, p, temperature), rel=1e-4
        )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"iterations": 1, "batch_fraction": 0},
        {"iterations": 5, "batch_fraction": 1, "weight": 20},
        {"optimizer": "sgd", "learning_rate": 0.05, "weight": 3},
        {"gain": "entropy"},
    ],
)
def test_tracin_matches_a_loop_over_copies(custom, options):
    expected = literal_tracin(NETWORK.to_module(), X, y, POINTS, **options)
    assert tracin(NETWORK, X, y, POINTS, **options) == pytest.approx(expected, abs=2e-4)
    expected = literal_tracin(copy.deepcopy(custom).eval(), X, y, POINTS, **options)
    assert tracin(custom, X, y, POINTS, **options) == pytest.approx(expected, abs=1e-7)


def test_a_score_does_not_depend_on_the_other_points():
    many = np.vstack([np.random.default_rng(1).normal(size=(900, 2)), POINTS])
    alone = tracin(NETWORK, X, y, POINTS[-1:])
    assert tracin(NETWORK, X, y, many)[-1:] == pytest.approx(alone, abs=1e-4)


def test_tracin_keeps_growing_where_probabilities_have_underflowed():
    near, far = tracin(NETWORK, X, y, [[30, 0], [3000, 0]]).mean(axis=1)
    assert far > 20 * near > 0


def test_a_users_module_is_left_unchanged(custom):
    before = copy.deepcopy(custom.state_dict())
    gradnorm(custom, POINTS, "all"), tracin(custom, X, y, POINTS)
    assert all(torch.equal(value, before[name]) for name, value in custom.state_dict().items())
    assert custom.training
    assert all(p.requires_grad and p.grad is None for p in custom.parameters())


def test_a_lone_logit_is_two_classes():
    module = nn.Linear(2, 1)
    pull = (module(torch.tensor(POINTS).float())[:, 0].sigmoid() - 0.5).abs().detach().numpy()
    assert gradnorm(module, POINTS) == pytest.approx(pull * np.abs(POINTS).sum(axis=1), rel=1e-4)


def test_tracin_takes_the_labels_that_the_network_was_trained_on():
    names = np.array(["a", "b", "c"])[y]
    named = NeuralNet((8, 6), random_state=0).fit(X, names)
    assert np.array_equal(tracin(named, X, names, POINTS), tracin(NETWORK, X, y, POINTS))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gradnorm(NeuralNet(), POINTS), "not trained"),
        (lambda: gradnorm("network", POINTS), "torch module"),
        (lambda: gradnorm(NETWORK, np.ones((3, 5))), "shape"),
        (lambda: gradnorm(nn.Linear(4, 2), POINTS), "cannot take"),
        (lambda: gradnorm(NETWORK, POINTS, layers="first"), "last, all"),
        (lambda: tracin(NETWORK, X, y + 5, POINTS), "labels"),
        (lambda: tracin(NETWORK, X, y, POINTS, batch_fraction=2), "batch_fraction"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()

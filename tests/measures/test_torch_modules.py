import copy

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import nn

from ppu_core import EvidentialNet, InputError, Toy, gradnorm, tracin
from tests.support.literal import literal_gradnorm, literal_tracin

RNG = np.random.default_rng(0)
SEQUENCES, TOKENS = RNG.normal(size=(20, 5, 2)), RNG.integers(9, size=(20, 5))
y = RNG.integers(3, size=20)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, inputs):
        return self.function(inputs)


def last_step():
    return Apply(lambda output: output[0][:, -1])


def check_against_autograd(module, rows, reference=None):
    """`module` ends in its last layer of weights. `reference` is the same, taking floats."""
    module, reference, points = module.double(), (reference or module).double(), rows[:3]
    every = list(reference.parameters())
    for layers, weights in (("all", every), ("last", every[-2:-1])):
        expected = literal_gradnorm(reference, weights, points)
        assert gradnorm(module, points, layers) == pytest.approx(expected)
    expected = literal_tracin(reference, rows, y, points)
    assert tracin(module, rows, y, points) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_recurrent_modules_match_autograd(kind):
    layer = kind(2, 4, num_layers=2, batch_first=True, bidirectional=True)
    check_against_autograd(nn.Sequential(layer, last_step(), nn.Linear(8, 3)), SEQUENCES)


@pytest.mark.parametrize("options", [{}, {"padding_idx": 0}, {"sparse": True}])
@pytest.mark.parametrize("kind", [nn.Embedding, nn.EmbeddingBag])
def test_embeddings_match_autograd(kind, options):
    width = 20 if kind is nn.Embedding else 4
    module = nn.Sequential(kind(9, 4, **options), nn.Flatten(), nn.Linear(width, 3))
    reference = nn.Sequential(Apply(torch.Tensor.long), *copy.deepcopy(module))
    reference[1].sparse = False
    check_against_autograd(module, TOKENS, reference)


def test_a_module_may_take_indices_from_some_of_its_columns():
    class Mixed(nn.Module):
        def __init__(self):
            super().__init__()
            self.kinds, self.head = nn.Embedding(9, 2), nn.Linear(2, 3)

        def forward(self, rows):
            return self.head(self.kinds(rows[:, 0].long()) * rows[:, 1:])

    check_against_autograd(Mixed(), np.c_[TOKENS[:, 0], SEQUENCES[:, 0]])


def test_indices_that_an_embedding_cannot_take_are_refused():
    module = nn.Sequential(nn.Embedding(9, 4), nn.Flatten(), nn.Linear(20, 3))
    for last, message in ((9, "out of range"), (-1, "out of range"), (0.5, "whole numbers")):
        points = np.vstack([TOKENS, [0, 0, 0, 0, last], TOKENS])
        with pytest.raises(InputError, match=message):
            gradnorm(module, points)
    with pytest.raises(InputError, match=r"automatic.*Embedding"):
        tracin(module, TOKENS, y, TOKENS, automatic=True)


def test_squeezed_logits_and_a_parallel_wrapper_change_nothing():
    module, rows = nn.Linear(2, 3), SEQUENCES[:, 0]
    for same in (nn.Sequential(module, Apply(torch.squeeze)), nn.DataParallel(module)):
        assert gradnorm(same, rows) == pytest.approx(gradnorm(module, rows))
        assert tracin(same, rows, y, rows) == pytest.approx(tracin(module, rows, y, rows))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: torch.jit.script(nn.Linear(2, 3)), "TorchScript"),
        (lambda: torch.jit.trace(nn.Linear(2, 3), torch.ones(1, 2)), "TorchScript"),
        (lambda: torch.jit.trace(lambda rows: 2 * rows, torch.ones(1, 2)), "TorchScript"),
        (lambda: nn.Sequential(torch.jit.script(nn.Linear(2, 2)), nn.Linear(2, 3)), "TorchScript"),
        (lambda: nn.LSTM(2, 3), "LSTM.*must return logits"),
        (lambda: nn.GRU(7, 3), "GRU.*cannot take"),
        (lambda: sparse.eye_array(2), "sparse"),
        (lambda: nn.LazyLinear(3), "cannot be copied"),
        (lambda: nn.Sequential(nn.Linear(2, 3), Apply(lambda z: z.argmax(1))), "logits"),
        (lambda: nn.Sequential(nn.Linear(2, 30), Apply(nn.functional.dropout)), "random"),
    ],
)
def test_a_module_that_cannot_be_used_is_named(build, message):
    rows = SEQUENCES[:, 0]
    for call in (lambda: gradnorm(build(), rows), lambda: tracin(build(), rows, y, rows)):
        with pytest.raises(InputError, match=message):
            call()


def test_rows_are_not_taken_for_steps_in_time():
    module = nn.Sequential(nn.LSTM(2, 4), last_step(), nn.Linear(4, 3))
    with pytest.raises(InputError, match=r"LSTM.*batch_first"):
        tracin(module, SEQUENCES, y, SEQUENCES)


def test_a_layer_before_a_recurrent_one_is_not_the_last():
    module = nn.Sequential(nn.Linear(2, 2), nn.GRU(2, 3, batch_first=True), last_step())
    with pytest.raises(InputError, match=r"GRU.*last layer"):
        gradnorm(module, SEQUENCES)


def test_an_evidential_network_is_examined_on_its_class_logits():
    X, labels = Toy("moons").sample(60, random_state=0)
    network, points = EvidentialNet((8,), random_state=0).fit(X, labels), 2 * X[:4]
    module = network.to_module()
    proba = module(torch.tensor(points).float()).softmax(1).detach().numpy()
    assert proba == pytest.approx(network.predict_proba(points), abs=1e-5)
    for layers, weights in (("last", [module[-1].weight]), ("all", list(module.parameters()))):
        expected = literal_gradnorm(module, weights, points)
        assert gradnorm(network, points, layers) == pytest.approx(expected, rel=1e-4)
    expected = literal_tracin(module, X, labels, points)
    assert tracin(network, X, labels, points) == pytest.approx(expected, abs=2e-4)

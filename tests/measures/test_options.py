"""Options are checked and then used as checked, and every public name explains them."""

import inspect
import re
from fractions import Fraction

import numpy as np
import pytest
import torch
from scipy.special import logsumexp

import ppu_core as ppu
from ppu_core.measures.methods import METHODS

X, y = ppu.Toy("moons").sample(40, random_state=0)
NETWORK = ppu.NeuralNet((6,), random_state=0).fit(X, y)
PROBA = np.random.default_rng(0).dirichlet([1, 1], (5, 4))

CALLS = {
    "dirichlet": lambda **options: ppu.dirichlet(PROBA, **options),
    "data_gap": lambda **options: ppu.data_gap(X, X[:3], **options),
    "gradnorm": lambda **options: ppu.gradnorm(NETWORK, X[:3], **options),
    "tracin": lambda **options: ppu.tracin(NETWORK, X, y, X[:3], **options),
    "automatic": lambda **options: ppu.tracin(NETWORK, X, y, X[:3], automatic=True, **options),
    "choose_follow_up": lambda **options: ppu.choose_follow_up(NETWORK, X, y, **options),
    "Toy": lambda **options: ppu.Toy(**options),
    "sample": lambda n_samples=5, **options: ppu.Toy().sample(n_samples, **options),
    "NeuralNet": lambda **options: ppu.NeuralNet(**options).fit(X, y),
    "EvidentialNet": lambda **options: ppu.EvidentialNet(**options).fit(X, y),
}
NUMBERS = {
    "dirichlet": ["alpha", "threshold"],
    "data_gap": ["n_neighbors", "random_state"],
    "gradnorm": ["p", "temperature"],
    "tracin": ["iterations", "batch_fraction", "learning_rate", "weight", "random_state"],
    "automatic": ["iterations"],
    "choose_follow_up": ["weight"],
    "Toy": ["separation", "noise", "dead_zone"],
    "sample": ["n_samples", "random_state"],
    "NeuralNet": ["epochs", "learning_rate", "weight_decay", "random_state"],
    "EvidentialNet": ["strength", "random_state"],
}


@pytest.mark.parametrize("value", [True, np.True_, -1, np.nan, "1"], ids=repr)
@pytest.mark.parametrize(("call", "option"), [(c, o) for c in NUMBERS for o in NUMBERS[c]])
def test_a_bad_number_is_refused(call, option, value):
    with pytest.raises(ppu.InputError, match=f"{option}|[Ss]eed"):
        CALLS[call](**{option: value})


@pytest.mark.parametrize(
    ("call", "given", "meant"),
    [
        ("gradnorm", {"p": Fraction(3, 2)}, {"p": 1.5}),
        ("gradnorm", {"temperature": Fraction(1, 2)}, {"temperature": 0.5}),
        ("tracin", {"iterations": 2.0}, {"iterations": 2}),
        ("tracin", {"automatic": "false"}, {"automatic": False}),
        ("data_gap", {"n_neighbors": 2.0}, {"n_neighbors": 2}),
    ],
)
def test_the_checked_value_is_the_one_used(call, given, meant):
    assert np.array_equal(CALLS[call](**given), CALLS[call](**meant))


@pytest.mark.parametrize("p", [0.05, 7, 1e4])
def test_gradnorm_is_right_far_beyond_the_sliders_range(p):
    module = NETWORK.to_module()
    module(torch.tensor(X[:1]).float()).log_softmax(1).mean().neg().backward()
    sizes = torch.cat([w.grad.flatten() for w in module.parameters()]).abs().double().numpy()
    expected = np.exp(logsumexp(p * np.log(sizes[sizes > 0])) / p)
    assert ppu.gradnorm(NETWORK, X[:1], "all", p=p) == pytest.approx([expected], rel=1e-4)


@pytest.mark.parametrize("options", [{"iterations": 0}, {"learning_rate": 0}])
def test_without_fine_tuning_nothing_is_gained(options):
    assert CALLS["tracin"](**options) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("method", "options", "title"),
    [
        ("second_order", {}, "Mutual information (epistemic)"),
        ("second_order", {"part": "aleatoric"}, "Expected entropy (aleatoric)"),
        ("second_order", {"loss": "brier"}, "Epistemic uncertainty (Brier loss)"),
        ("wasserstein", {"part": "total"}, "Wasserstein: Total"),
        ("credal", {"part": "upper"}, "Credal set: Upper entropy"),
        ("dirichlet", {}, "Beta"),
    ],
)
def test_a_title_names_the_score_that_is_shown(method, options, title):
    assert METHODS[method].score_title(2, options) == title


@pytest.mark.parametrize(
    "public",
    [
        *(getattr(ppu, method.function or name) for name, method in METHODS.items()),
        *(ppu.uncertainty, ppu.decompose, ppu.percentile, ppu.choose_follow_up),
        *(ppu.Toy, ppu.Toy.sample, ppu.Toy.posterior),
        *(ppu.NeuralNet, ppu.NeuralNet.fit, ppu.EvidentialNet, ppu.EvidentialNet.concentration),
    ],
    ids=lambda public: public.__qualname__,
)
def test_the_docstring_lists_every_parameter_in_order(public):
    section = inspect.getdoc(public).split("Parameters\n----------\n")[1].split("\n\n")[0]
    expected = [name for name in inspect.signature(public).parameters if name != "self"]
    assert re.findall(r"^\**(\w+)", section, re.M) == expected

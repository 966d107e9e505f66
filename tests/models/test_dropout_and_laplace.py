"""MC dropout and last-layer Laplace against plain torch, for our network and a user's module."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch.nn import functional as F

from ppu_core import Ensemble, InputError, NeuralNet, Toy
from ppu_core.base.streams import Stream
from ppu_core.models.neural.batched import Architecture, backward, cross_entropy_gradient, forward
from ppu_core.models.neural.laplace import gauss_newton, prior_precision
from ppu_core.models.resamples import member_seeds

X, y = Toy("moons").sample(120, 0)
X3, y3 = Toy("ring_blobs", noise=3, n_classes=3).sample(120, 0)
IMAGES = np.random.default_rng(0).normal(size=(90, 1, 6, 6))
KINDS = IMAGES.reshape(90, 3, -1).mean(axis=2).argmax(axis=1)
BOTH = pytest.mark.parametrize("sampling", ["dropout", "laplace"])


def seeded(*layers):
    module, generator = nn.Sequential(*layers).double(), torch.Generator().manual_seed(0)
    for parameter in module.parameters():
        parameter.data.uniform_(-0.8, 0.8, generator=generator)
    return module


def mlp(outputs=2, bias=True):
    return seeded(nn.Linear(2, 5), nn.Tanh(), nn.Dropout(0.4), nn.Linear(5, outputs, bias))


def cnn():
    features = nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Dropout2d(0.25), nn.Flatten()
    return seeded(*features, nn.Linear(64, 5), nn.Tanh(), nn.Dropout(0.5), nn.Linear(5, 3))


def members(module, sampling, rows=X, labels=y, n_members=4, **fit):
    return Ensemble(module, n_members, sampling=sampling, random_state=0).fit(rows, labels, **fit)


def per_class(logits):
    return F.pad(logits, (1, 0)) if logits.shape[-1] == 1 else logits


def mask_streams(n_members):
    return [np.random.default_rng([s, Stream.POSTERIOR_DRAWS]) for s in member_seeds(0, n_members)]


def mask(rng, shape, rate):
    return torch.tensor(rng.random(shape, np.float32) >= rate) / (1 - rate)


def test_a_training_step_with_masks_has_autograds_gradient():
    architecture, rng = Architecture((2, 6, 5, 3)), np.random.default_rng(0)
    parameters = torch.tensor(architecture.initial(rng))[None].requires_grad_()
    masks, layers = [mask(rng, (1, n, 120), 0.3) for n in (6, 5)], architecture.layers(parameters)
    hidden = inputs = torch.tensor(X3).float()
    for (weights, biases), kept in zip(layers, masks, strict=False):
        hidden = F.linear(hidden, weights[0], biases[0, :, 0]).relu() * kept[0].T
    logits, labels = F.linear(hidden, layers[-1][0][0], layers[-1][1][0, :, 0]), torch.tensor(y3)
    F.cross_entropy(logits, labels, reduction="sum").backward()
    with torch.no_grad():
        activations = forward(layers, inputs.T[None], masks)
        upstream = cross_entropy_gradient(activations[-1], F.one_hot(labels).T[None])
        assert_allclose(backward(layers, activations, upstream, masks), parameters.grad, atol=2e-3)


def test_our_networks_members_are_one_network_under_each_mask():
    options = {"hidden": (8, 6), "dropout_rate": 0.25}
    ensemble = Ensemble("neural_net", 40, sampling="dropout", options=options, random_state=0)
    networks = ensemble.fit(X3, y3).members_
    # Every weight survives in some member, enlarged by 1 / (1 − rate) if its input can be dropped.
    every = torch.tensor(networks.parameters)
    shared = every.gather(0, every.abs().argmax(dim=0, keepdim=True))
    (first, first_bias), *above = networks.architecture.layers(shared)
    for found, rng in zip(ensemble.member_proba(X3), mask_streams(40), strict=True):
        inputs = torch.tensor((X3 - X3.mean(axis=0)) / X3.std(axis=0)).float()
        output = F.linear(inputs, first[0], first_bias[0, :, 0])
        for weights, biases in above:
            hidden = output.relu() * mask(rng, output.shape[1], 0.25)
            output = F.linear(hidden, 0.75 * weights[0], biases[0, :, 0])
        assert_allclose(found, output.softmax(dim=1), atol=1e-5)


def test_our_network_is_trained_to_withstand_its_masks():
    def loss(proba):
        return -np.log(proba[:, np.arange(len(y)), y]).mean()

    options = {"dropout_rate": 0.5}
    ours = Ensemble("neural_net", 64, sampling="dropout", options=options, random_state=0)
    plain = NeuralNet(random_state=0).fit(X, y).to_module()
    masked_later = nn.Sequential(*plain[:3], nn.Dropout(), *plain[3:5], nn.Dropout(), plain[5])
    later = members(masked_later, "dropout", n_members=64).member_proba(X)
    assert loss(ours.fit(X, y).member_proba(X)) < 0.7 * loss(later)


@pytest.mark.parametrize(
    ("module", "rows", "labels"), [(mlp(), X, y), (mlp(1), X, y), (cnn(), IMAGES, KINDS)]
)
@torch.no_grad()
def test_a_modules_members_are_the_module_under_each_mask(module, rows, labels):
    proba = members(module, "dropout", rows, labels).member_proba(rows)
    for found, rng in zip(proba, mask_streams(4), strict=True):
        output = torch.tensor(rows)
        for layer in copy.deepcopy(module).eval():
            output = layer(output)
            if isinstance(layer, nn.Dropout | nn.Dropout2d):
                kept = mask(rng, output.shape[1], layer.p)
                output = output * (kept if output.ndim == 2 else kept[:, None, None])
        assert_allclose(found, per_class(output).softmax(dim=1), atol=1e-6)


@torch.no_grad()
def test_the_masks_give_what_torchs_own_dropout_gives():
    ours = members(mlp(), "dropout", n_members=2000).member_proba(X[:3])
    with torch.random.fork_rng():
        torch.manual_seed(0)
        theirs = mlp().train()(torch.tensor(X[:3]).expand(20_000, -1, -1)).softmax(dim=2)
    assert_allclose(ours.mean(axis=0), theirs.mean(dim=0), atol=0.01)
    assert_allclose(ours.std(axis=0), theirs.std(dim=0), atol=0.01)


def plain_laplace(module, rows, labels, weights):
    """The last layer's inputs and weights, autograd's Hessian, and the best prior on a grid."""
    module = copy.deepcopy(module).double().eval().requires_grad_(False)
    hidden, last = module[:-1](torch.tensor(rows)), module[-1].weight
    if module[-1].bias is not None:
        hidden = F.pad(hidden, (0, 1), value=1)
        last = torch.cat([last, module[-1].bias[:, None]], dim=1)

    def loss(flat):
        logits = per_class(hidden @ flat.view(last.shape).T)
        each = F.cross_entropy(logits, torch.tensor(labels), reduction="none")
        return each @ torch.tensor(weights / weights.mean())

    hessian = torch.autograd.functional.hessian(loss, last.flatten())
    taus, identity = torch.logspace(-3, 3, 3000).double(), torch.eye(last.numel())
    log_prior = last.numel() / 2 * taus.log() - taus / 2 * last.square().sum()
    evidence = log_prior - torch.logdet(hessian + taus[:, None, None] * identity) / 2
    return hidden.numpy(), last.numpy(), hessian.numpy(), float(taus[evidence.argmax()])


def test_the_curvature_and_the_prior_are_autograds_and_the_evidences(monkeypatch):
    monkeypatch.setattr("ppu_core.models.neural.laplace._NUMBERS_PER_CHUNK", 500)
    weights = np.linspace(0.5, 1.5, len(y3))
    hidden, last, hessian, tau = plain_laplace(mlp(3), X3, y3, weights)
    proba = torch.tensor(hidden @ last.T).softmax(dim=1).numpy()
    assert_allclose(gauss_newton(hidden, proba, weights), hessian, atol=1e-10)
    assert prior_precision(hessian, last) == pytest.approx(tau, rel=0.005)


@pytest.mark.parametrize(
    ("module", "rows", "labels", "weights"),
    [
        (mlp(), X, y, np.linspace(0.1, 9, len(y))),
        (mlp(1), X, y, np.ones(len(y))),
        (mlp(3, bias=False), X3, y3, np.ones(len(y3))),
        (cnn(), IMAGES, KINDS, np.ones(len(KINDS))),
        ("neural_net", X3, y3, np.ones(len(y3))),
    ],
)
def test_laplace_draws_the_last_layer_from_the_plain_posterior(module, rows, labels, weights):
    ensemble = Ensemble(module, 3000, sampling="laplace", random_state=0)
    if module == "neural_net":
        ensemble.set_params(options__hidden=(6,))
        module = NeuralNet((6,), random_state=0).fit(rows, labels).to_module()
    layers = ensemble.fit(rows, labels, weights).members_.layers
    hidden, last, hessian, tau = plain_laplace(module, rows, labels, weights)
    root = np.linalg.cholesky(hessian + tau * np.eye(last.size))
    whitened = (layers - last).reshape(3000, -1) @ root
    assert_allclose(whitened.mean(axis=0), 0, atol=0.08)
    assert_allclose(np.cov(whitened.T), np.eye(last.size), atol=0.1)
    expected = per_class(torch.tensor(hidden[:5] @ layers.mT)).softmax(dim=2)
    assert_allclose(ensemble.member_proba(rows[:5]), expected, atol=1e-4)


@pytest.mark.parametrize("size", [1e7, 1e11])
def test_laplace_takes_features_in_large_units(size):
    module, rows = seeded(nn.Linear(2, 2)), size * (X + 5)
    module[0].weight.data /= 10 * size
    proba = members(module, "laplace", rows, n_members=32).member_proba(rows)
    assert 0.01 < proba.std(axis=0).mean() < 0.2


def test_laplace_looks_through_a_log_softmax():
    plain, ending = mlp(), nn.Sequential(*mlp(), nn.LogSoftmax(dim=1))
    assert_allclose(*(members(module, "laplace").member_proba(X) for module in (plain, ending)))


@BOTH
def test_a_module_is_left_as_it_was_and_later_changes_do_not_reach_the_members(sampling):
    module = cnn().train()
    before, generator = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    ensemble = members(module, sampling, IMAGES, KINDS)
    proba = ensemble.member_proba(IMAGES)
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert all(layer.training and not layer._forward_hooks for layer in module.modules())
    assert all(p.requires_grad and p.grad is None for p in module.parameters())
    assert torch.equal(generator, torch.get_rng_state())
    module[0].weight.data.zero_()
    assert np.array_equal(ensemble.member_proba(IMAGES), proba)


@BOTH
def test_a_modules_outputs_follow_the_sorted_labels(sampling):
    names = np.array(["ant", "bee", "cow"])
    named, numbered = (members(mlp(3), sampling, X3, labels) for labels in (names[y3], y3))
    assert named.predict(X3).tolist() == names[numbered.predict(X3)].tolist()
    lacking = members(mlp(3), sampling, X3, names[y3 % 2], classes=names)
    assert_allclose(lacking.member_proba(X3), named.member_proba(X3))


@BOTH
def test_threads_can_share_a_modules_members(sampling):
    ensemble = members(cnn(), sampling, IMAGES, KINDS)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(ensemble.member_proba, np.split(IMAGES, 15)))
    assert_allclose(np.concatenate(together, axis=1), ensemble.member_proba(IMAGES))


class Custom(nn.Module):
    def __init__(self, run):
        super().__init__()
        self.linear, self.drop, self.run = nn.Linear(2, 2), nn.Dropout(), run

    def forward(self, rows):
        return self.run(self, rows)


def diverged():
    module = mlp()
    module[0].weight.data[0] = np.nan
    return module


@pytest.mark.parametrize(
    ("sampling", "module", "message"),
    [
        ("dropout", seeded(nn.Linear(2, 2)), "runs no nn.Dropout"),
        ("dropout", seeded(nn.Dropout(0), nn.Linear(2, 2)), "runs no nn.Dropout"),
        ("dropout", Custom(lambda m, x: m.linear(m.drop(x) if m.training else x)), "runs no"),
        ("dropout", Custom(lambda m, x: m.linear(m.drop(x.T).T)), "first axis"),
        ("laplace", Custom(lambda m, x: 3 * m.linear(x) + x), "straight from an nn.Linear"),
        ("laplace", seeded(nn.Linear(2, 3000), nn.Linear(3000, 2)), "6,002 weights"),
        ("bootstrap", mlp(), "Use sampling='dropout' or 'laplace'"),
        ("posterior", mlp(), "Use sampling='dropout' or 'laplace'"),
    ]
    + [
        (sampling, module, message)
        for sampling in ("dropout", "laplace")
        for module, message in [
            (nn.Sequential(*mlp(), nn.Softmax(dim=1)), "returns probabilities"),
            (nn.Sequential(*mlp(1), nn.Sigmoid()), "returns probabilities"),
            (diverged(), "NaN or infinity"),
            (mlp(3), "predicts 3 classes, and y has 2"),
            (cnn(), "cannot take these points"),
        ]
    ],
)
def test_a_module_that_will_not_do_is_refused_by_fit(sampling, module, message):
    with pytest.raises(InputError, match=message):
        members(module, sampling)


@BOTH
def test_a_sigmoid_inside_a_module_is_fine(sampling):
    module = seeded(nn.Linear(2, 1), nn.Sigmoid(), nn.Dropout(), nn.Linear(1, 1))
    assert members(module, sampling, n_members=16).member_proba(X).std(axis=0).all()


@pytest.mark.parametrize(
    ("sampling", "options", "message"),
    [
        ("dropout", {"hidden": ()}, "all members are the same"),
        ("dropout", {"dropout_rate": 0}, "all members are the same"),
        ("dropout", {"dropout_rate": 1}, "dropout_rate|Dropout rate"),
        ("laplace", {"dropout_rate": 0.2}, "no option 'dropout_rate'"),
        ("laplace", {"learning_rate": 30}, "diverge"),
    ],
)
def test_options_that_will_not_do_are_refused(sampling, options, message):
    with pytest.raises(InputError, match=message):
        Ensemble("neural_net", 4, sampling=sampling, options=options, random_state=0).fit(X, y)

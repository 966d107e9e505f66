import numpy as np
import pytest
import torch
from torch.distributions import Dirichlet, kl_divergence

from ppu_core import EvidentialNet
from ppu_core.models.neural.evidential import dirichlet_spread, evidential_gradient

COIN = np.zeros((200, 1)), np.repeat([0, 1], [60, 140])


@pytest.mark.parametrize("loss", ["outer", "inner"])
def test_the_gradient_matches_autograd(loss):
    logits = torch.randn(2, 4, 5, generator=torch.Generator().manual_seed(0)).double()
    labels, strengths = torch.eye(3)[[0, 1, 2, 0, 1]].T[None], torch.tensor([0.0, 0.3])
    alpha = logits.requires_grad_()[:, :3].softmax(1) * logits[:, 3:].exp()
    log = torch.digamma if loss == "outer" else torch.log
    data_loss = log(alpha.sum(1)) - (labels * log(alpha)).sum(1)
    kl = kl_divergence(Dirichlet(alpha.mT), Dirichlet(torch.ones(3).double()))
    (data_loss + strengths[:, None] * kl).sum().backward()
    found = evidential_gradient(loss, strengths, logits.detach(), labels)
    assert torch.allclose(found, logits.grad, atol=1e-6)


@pytest.mark.parametrize("strength", [0.01, 0.1, 1.0])
def test_on_a_coin_the_outer_loss_reaches_its_known_optimum(strength):
    network = EvidentialNet(strength=strength, random_state=0).fit(*COIN)
    assert network.concentration([[0]])[0] == pytest.approx(
        1 + np.array([0.3, 0.7]) / strength, rel=0.05
    )


def test_without_regularisation_outer_collapses_and_inner_is_left_to_chance():
    def spreads(loss):
        networks = (EvidentialNet(loss=loss, strength=0, random_state=s) for s in range(5))
        return np.array([dirichlet_spread(n.fit(*COIN).concentration([[0]]))[0] for n in networks])

    assert spreads("outer").max() < 0.01
    inner = spreads("inner")
    assert inner.min() > 0.05
    assert np.ptp(inner) > 0.03


def test_spread_is_the_standard_deviation_of_a_beta():
    draws = np.random.default_rng(0).beta(2, 5, 200_000)
    assert dirichlet_spread(np.array([2.0, 5.0])) == pytest.approx(draws.std(), rel=0.01)

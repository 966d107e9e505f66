import numpy as np
import pytest

from ppu_core import InputError, decompose
from ppu_core.measures.families import FAMILIES
from tests.support.inputs import random_members


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_the_terms_add_up_to_the_expected_loss(n_classes):
    proba, q = random_members(0, n_classes=n_classes), random_members(1, n_classes=n_classes)[0]
    proba[0, :10], q[5:15] = np.eye(n_classes)[0], np.eye(n_classes)[1]
    raised = np.maximum(proba, np.exp(-16))
    log_loss = -np.log(raised / raised.sum(axis=2, keepdims=True))
    brier = ((proba[:, :, None] - np.eye(n_classes)) ** 2).sum(axis=3)
    for loss, per_label in (("log", log_loss), ("brier", brier)):
        found = decompose(proba, q, loss)
        assert found.total == pytest.approx((per_label * q).sum(axis=2).mean(axis=0), abs=1e-9)
        assert all((term >= 0).all() for term in found.terms().values())


@pytest.mark.parametrize("loss", ["log", "brier"])
def test_members_that_know_the_truth_leave_only_noise(loss):
    q = random_members(2, concentration=5)[0]
    found = decompose(np.array([q, q]), q, loss)
    assert found.variance + found.bias == pytest.approx(0, abs=1e-9)


def test_a_truth_of_the_wrong_shape_is_named():
    with pytest.raises(InputError, match=r"q must have shape \(20, 3\)"):
        decompose(random_members(0), np.ones((20, 2)) / 2)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_decomposes_its_directly_integrated_loss(name):
    family, members, truth = FAMILIES[name], np.array([-1.5, 0.2, 2.0]), 0.7

    def loss(member):
        forecast = family.distribution(member)
        log_density = forecast.logpdf if name == "normal" else forecast.logpmf
        return -family.distribution(truth).expect(log_density)

    assert family.decompose(members, truth).total == pytest.approx(np.mean([*map(loss, members)]))

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import beta

from ppu_core.experiments.studies.evidential import SIZES, STRENGTHS, Study, Trial
from ppu_core.figures.evidential import coin_densities, honesty_figure, spread_curves, spread_maps


def trial(concentration, member_proba):
    """Seven heads in ten tosses, with the given functions in place of trained models."""
    networks = SimpleNamespace(concentration=concentration)
    return Trial(np.repeat([0, 1], [3, 7]), networks, SimpleNamespace(member_proba=member_proba))


def test_the_coin_shows_beta_densities_and_the_refitted_frequencies():
    # At strength i, the two starts report 2 tails and i + 3 or i + 4 heads.
    alpha = np.array([[[2.0, i + more]] for i in range(len(STRENGTHS)) for more in (3, 4)])
    heads = np.array([0.6, 0.7, 0.7, 0.9])
    coin = trial(lambda points: alpha, lambda points: np.stack([1 - heads, heads], 1)[:, None])
    bars, exact, first, second = coin_densities(coin, STRENGTHS[2]).data
    for curve, (a, b) in ((exact, (8, 4)), (first, (5, 2)), (second, (6, 2))):
        assert_allclose(curve.y, beta.pdf(curve.x, a, b), atol=1e-3)
    assert_allclose(bars.x, np.arange(11) / 10, atol=1e-12)
    assert_allclose(bars.y, [0, 0, 0, 0, 0, 0, 2.5, 5, 0, 2.5, 0])


def test_the_spread_maps_show_standard_deviations(grid, data):
    def concentration(points):
        return np.array([points + 1 + i for i in range(len(STRENGTHS))])

    def member_proba(points):
        heads = np.array([points[:, 0] / 10, points[:, 1] / 20])
        return np.stack([1 - heads, heads], axis=2)

    scene = spread_maps(trial(concentration, member_proba), STRENGTHS[1], grid, data)
    mean, evidential, refitted = (cell.images[0] for cell in scene.cells)
    x, y = grid.points.T
    assert_allclose(mean.values, beta.mean(y + 2, x + 2), rtol=1e-6)
    assert_allclose(evidential.values, beta.std(y + 2, x + 2), rtol=1e-6)
    assert_allclose(refitted.values, np.std([x / 10, y / 20], axis=0, ddof=1), rtol=1e-6)
    assert evidential.scale.high == refitted.scale.high == pytest.approx(0.9 / np.sqrt(2))


def test_the_spread_curves_cut_the_study_along_size_and_strength():
    sizes, strengths = np.arange(len(SIZES)), np.arange(len(STRENGTHS))
    reported = 100.0 * sizes[:, None, None] + 10 * strengths[:, None] + [1, 0, 5]
    figure = spread_curves(Study(reported, sizes + 0.5, sizes + 0.25), SIZES[3], STRENGTHS[1])
    panels = (figure.data[:4], 100 * sizes + 10, sizes), (figure.data[4:], 300 + 10 * strengths, 3)
    for (band, mean, refitted, exact), lowest, size in panels:
        assert_allclose(band.y, [*lowest, *(lowest + 5)[::-1]])
        assert_allclose(mean.y, lowest + 2)
        assert_allclose(refitted.y, size + 0.5)
        assert_allclose(exact.y, size + 0.25)


def test_only_the_log_loss_is_lowest_at_the_true_belief():
    log_loss, best, belief, outer, best_outer, belief_outer = honesty_figure(0.7, 10, 0.1).data
    assert_allclose(log_loss.y, -0.7 * np.log(log_loss.x) - 0.3 * np.log(1 - log_loss.x))
    assert_allclose([*best.x, *belief.x], 0.7)
    report = beta(7, 3)
    misfit = report.expect(lambda p: -0.7 * np.log(p) - 0.3 * np.log(1 - p))
    assert_allclose([*belief_outer.x, *belief_outer.y], [10, misfit - 0.1 * report.entropy()])
    assert_allclose(np.interp(10, outer.x, outer.y), belief_outer.y, rtol=1e-4)
    assert best_outer.y[0] == outer.y.min() < belief_outer.y[0]

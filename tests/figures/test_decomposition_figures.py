import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, rel_entr

from ppu_core.figures.decomposition import jensen_figure, term_maps, trend_bars
from ppu_core.measures.decomposition import Decomposition
from ppu_core.measures.families import FAMILIES

MEMBERS, TRUTH = np.array([2.0, -1, 0.5, 1.7]), -0.4


def bernoulli_kl(a, b):
    return rel_entr(expit(a), expit(b)) + rel_entr(expit(-a), expit(-b))


# The Kullback-Leibler divergence between two natural parameters, from the textbook formulas.
KL = {
    "categorical": bernoulli_kl,
    "normal": lambda a, b: (a - b) ** 2 / 2,
    "poisson": lambda a, b: rel_entr(np.exp(a), np.exp(b)) - np.exp(a) + np.exp(b),
}


def test_each_term_is_mapped_under_its_name_on_one_scale(grid, data, traces, pixels):
    x, y = grid.points.T
    figure = term_maps(Decomposition(x, y / 10, x * y / 100), grid, data, "nats")
    maps = traces(figure, type="heatmap")
    x, y = pixels(maps[0])
    terms = {"Noise": x, "Variance": y / 10, "Bias": x * y / 100}
    terms["Expected loss"] = sum(terms.values())
    for heat, heading, name in zip(maps, figure.layout.annotations, terms, strict=True):
        assert name in heading.text
        assert_allclose(heat.z, terms[name], rtol=1e-6)
        assert (heat.zmin, heat.zmax) == pytest.approx((0, 4 + 1.8 + 0.72))


def test_the_trend_stacks_each_term_at_its_value():
    means = pd.DataFrame({"bias": [5, 6], "noise": [1, 2], "variance": [3, 4]}, ["20", "100"])
    figure = trend_bars({"Sample size": means}, "nats")
    bars = {bar.name: dict(zip(bar.x, bar.y, strict=True)) for bar in figure.data}
    assert bars == {
        "noise": {"20": 1, "100": 2},
        "variance": {"20": 3, "100": 4},
        "bias": {"20": 5, "100": 6},
    }
    assert figure.layout.barmode == "stack"


@pytest.mark.parametrize("family", KL)
def test_the_jensen_gaps_are_kl_divergences(family, traces):
    figure, centre = jensen_figure(FAMILIES[family], MEMBERS, TRUTH, 3), 0.8
    variance, bias, curve, tangent, mean = (
        traces(figure, name=name)[0]
        for name in ("variance", "bias", "A(θ)", "tangent at the truth", "their mean")
    )
    assert_allclose([*variance.x, *bias.x, *mean.x], centre)
    assert_allclose(np.diff(variance.y), KL[family](centre, MEMBERS).mean())
    assert_allclose(np.diff(bias.y), KL[family](TRUTH, centre))
    assert_allclose(curve.y - tangent.y, KL[family](TRUTH, curve.x), atol=1e-12)
    # The two gaps meet on the curve, and the upper one ends at the members' mean.
    assert_allclose([bias.y[1], variance.y[0]], np.interp(centre, curve.x, curve.y), atol=1e-3)
    assert_allclose(variance.y[1], mean.y)

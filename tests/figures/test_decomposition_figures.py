from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, rel_entr

from ppu_core.experiments.studies.decomposition import TermMaps
from ppu_core.figures.common.scenes import Dots, Lines, colour_bars
from ppu_core.figures.common.style import class_colour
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


@pytest.fixture
def rows(grid, data):
    """Exact terms with a boundary at x = 1.5, and estimates that are larger, with one at y = 13."""
    (x, y), request = grid.points.T, SimpleNamespace(grid=grid, data=data, loss="log")
    terms = Decomposition(x, y / 10, x * y / 100), Decomposition(4 - x, y / 5, x / 10)
    proba = (np.column_stack([expit(-odds), expit(odds)]) for odds in (x - 1.5, y - 13))
    return dict(
        zip(("exact", "estimated"), map(TermMaps, [request] * 2, terms, proba), strict=True)
    )


def test_each_term_is_mapped_under_its_name_on_one_scale(rows, grid):
    cells, (x, y) = term_maps(rows).cells, grid.points.T
    terms = {
        "Exact noise": x,
        "Exact variance": y / 10,
        "Exact bias": x * y / 100,
        "Exact expected loss": x + y / 10 + x * y / 100,
        "Estimated noise": 4 - x,
        "Estimated variance": y / 5,
        "Estimated bias": x / 10,
        "Estimated expected loss": 4 - x + y / 5 + x / 10,
    }
    for cell, name in zip(cells, terms, strict=True):
        [image], [hover] = cell.images, cell.readouts
        assert cell.heading.lstrip("+= ") == hover.label == name
        assert_allclose([image.values, hover.values], [terms[name]] * 2, atol=1e-6)
        assert (image.scale.low, image.scale.high) == pytest.approx((0, 4 + 3.6))
    assert [bar.title for bar in colour_bars(cells)] == ["nats"]


def test_a_wild_estimate_is_cut_off_and_the_scale_says_so(rows):
    wild = replace(rows["estimated"].terms, bias=100 * rows["exact"].terms.bias)
    scene = term_maps(rows | {"estimated": replace(rows["estimated"], terms=wild)})
    [bar] = colour_bars(scene.cells)
    assert (bar.high, bar.title) == (8, "nats (cut off)")


def test_every_map_has_the_data_and_its_own_members_boundary(rows, data, layers):
    cells = term_maps(rows).cells
    for cell, (axis, at) in zip(cells, [(0, 1.5)] * 4 + [(1, 13)] * 4, strict=True):
        [line] = layers(cell, Lines)
        along = line.vertices[:, axis]
        assert_allclose([np.nanmin(along), np.nanmax(along)], at, atol=0.01)
        for label in (0, 1):
            [dots] = layers(cell, Dots, colour=class_colour(label))
            assert_allclose(dots.points, data.X[data.y == label])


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

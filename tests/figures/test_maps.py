from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plotly.colors import hex_to_rgb, unlabel_rgb
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from ppu_core.experiments.studies.map_tables import DataMap, Panel
from ppu_core.figures.common.maps import probability_map, trust_figure, uncertainty_map
from ppu_core.figures.common.members import member_strips
from ppu_core.figures.common.small_maps import score_cells, small_maps, table_figure
from ppu_core.figures.common.style import STATE_COLOURS

BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"


def test_the_probability_map_shows_the_second_class_in_its_colour(landscape, pixels):
    heat = probability_map(landscape).data[0]
    x, _ = pixels(heat)
    assert_allclose(heat.z, expit(x - 1.5), rtol=1e-6)
    assert (heat.zmin, heat.zmax, heat.colorbar.title.text) == (0, 1, "probability of yes")
    low, high = (unlabel_rgb(heat.colorscale[end][1]) for end in (0, -1))
    assert (np.argmax(low), np.argmax(high)) == (2, 0)  # Mostly blue, and mostly red.


def test_each_point_is_drawn_at_its_place_in_its_class_colour(landscape, traces):
    figure = probability_map(landscape)
    for name, colour, points in (("no", BLUE, [[1, 12]]), ("yes", ORANGE, [[3, 11], [3.4, 16]])):
        [dots], [legend] = traces(figure, fillcolor=colour), traces(figure, name=name)
        near = cdist(np.column_stack([dots.x, dots.y]), points) < 0.1
        assert near.any(axis=0).all()
        assert near.any(axis=1).all()
        assert legend.marker.color == colour


def test_the_learned_and_true_boundaries_lie_at_even_odds(landscape, traces):
    figure = probability_map(landscape)
    learned, true = (traces(figure, legendgroup=name)[0] for name in ("learned boundary", "true"))
    assert_allclose([np.nanmin(learned.x), np.nanmax(learned.x)], 1.5, atol=1e-3)
    assert_allclose([np.nanmin(true.y), np.nanmax(true.y)], 13, atol=1e-3)


def test_with_three_classes_each_has_a_layer_in_its_colour(landscape, traces, pixels):
    x, y = landscape.grid.points.T
    proba = softmax(np.column_stack([x, y - 12, np.full_like(x, 2)]), axis=1)
    data = replace(landscape.data, class_names=("a", "b", "c"))
    figure = probability_map(replace(landscape, data=data, proba=proba, truth=None))
    layers = traces(figure, type="heatmap")[1:]
    x, y = pixels(layers[0])
    odds = np.exp([x, y - 12, np.full_like(x, 2)])
    assert_allclose([layer.z for layer in layers], odds / odds.sum(axis=0), rtol=1e-5)
    for layer, colour in zip(layers, (BLUE, ORANGE, GREEN), strict=True):
        assert layer.colorscale[-1][1].startswith("rgba({},{},{},".format(*hex_to_rgb(colour)))


def test_the_uncertainty_map_and_its_hover_give_the_score_at_each_place(landscape, pixels):
    heat, hover, marker = uncertainty_map(landscape, point=(1, 17)).data
    x, y = pixels(heat)
    assert_allclose(heat.z, x + 10 * y, rtol=1e-6)
    assert (heat.zmin, heat.zmax) == (0, 184)
    assert_allclose(hover.customdata, hover.x + 10 * hover.y, rtol=1e-6)
    assert (*marker.x, *marker.y) == (1, 17)


def test_percentiles_have_a_fixed_scale_and_a_contour_at_95(landscape):
    settings = landscape.settings | {"percentile": True}
    ranks = replace(landscape, settings=settings, scores=24 * landscape.grid.points[:, 0])
    heat, contour, _ = uncertainty_map(ranks).data
    assert (heat.zmin, heat.zmax) == (0, 100)
    assert np.nanmean(contour.x) == pytest.approx(95 / 24)


def test_the_trust_map_paints_each_state_as_its_legend_says(landscape, pixels):
    x, y = landscape.grid.points.T
    heat, *legend, _ = trust_figure(landscape, (x > 0.9) + 2 * (y > 15)).data
    x, y = pixels(heat)
    assert_array_equal(heat.z, (x > 0.9) + 2 * (y > 15))
    for state, key in enumerate(legend):
        place = (state - heat.zmin) / (heat.zmax - heat.zmin)
        colour = next(colour for stop, colour in heat.colorscale if stop > place)
        assert colour == key.marker.color == STATE_COLOURS[state]


@pytest.mark.parametrize(("shared", "tops"), [(True, [736] * 3), (False, [184, 368, 18_400])])
def test_a_shared_scale_ends_at_twice_the_median_maximum(landscape, shared, tops):
    maps = [replace(landscape, scores=landscape.scores * factor) for factor in (1, 2, 100)]
    figure = small_maps(score_cells(maps, "abc", shared), 3)
    assert [heat.zmax for heat in figure.data] == tops
    assert ("cut off" in figure.data[0].colorbar.title.text) or not shared


def test_a_comparison_puts_each_score_map_under_its_probability_map(landscape, traces):
    pair = [landscape, replace(landscape, proba=landscape.truth, scores=landscape.scores / 2)]
    kinds = ("probability", "uncertainty")
    table = [[Panel((name,), kind, landscape.settings) for name in "ab"] for kind in kinds]
    above = [DataMap(one.data, one.grid, one.truth, one.proba) for one in pair]
    figure = table_figure(table, above + pair, shared=True)
    maps = traces(figure, type="heatmap")
    assert_allclose([heat.z.max() for heat in maps], [expit(2.5), expit(5), 184, 92], rtol=1e-6)
    left = [figure.layout[heat.xaxis.replace("x", "xaxis")].domain[0] < 0.5 for heat in maps]
    upper = [figure.layout[heat.yaxis.replace("y", "yaxis")].domain[0] > 0.5 for heat in maps]
    assert (left, upper) == ([True, False, True, False], [True, True, False, False])


def test_member_strips_show_each_member_with_the_mean_and_the_truth():
    members = np.array([[0.1, 0.9], [0.2, 0.8], [0.6, 0.4]])
    figure = member_strips(members, ["no", "yes"], np.array([0.25, 0.75]))
    no, yes, mean, truth = figure.data
    assert_allclose([no.x, yes.x], [[0.1, 0.2, 0.6], [0.9, 0.8, 0.4]])
    assert_allclose([no.y.mean(), yes.y.mean()], figure.layout.yaxis.tickvals, atol=1e-9)
    assert (no.marker.color, yes.marker.color) == (BLUE, ORANGE)
    assert_allclose([mean.x, truth.x], [[0.3, 0.7], [0.25, 0.75]])


def test_of_many_classes_the_strips_keep_the_six_likeliest():
    figure = member_strips(np.array([[1, 9, 8, 2, 7, 6, 5, 4]]) / 42, "abcdefgh")
    assert figure.layout.yaxis.ticktext == tuple("bcefgh")
    assert_allclose(42 * figure.data[-1].x, [9, 8, 7, 6, 5, 4])

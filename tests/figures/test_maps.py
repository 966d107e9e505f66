from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plotly.colors import hex_to_rgb
from scipy.special import expit, softmax

from ppu_core.experiments.studies.explore.maps import ExploreMaps, ExploreRequest
from ppu_core.experiments.studies.explore.marks import MARKS
from ppu_core.figures.common.maps import explore_scene, probability_cell, shared_limits, trust_cell
from ppu_core.figures.common.members import member_strips
from ppu_core.figures.common.scenes import Dots, Label, Lines, Marker, colour_bars, legend
from ppu_core.figures.common.small_maps import score_cells
from ppu_core.figures.common.style import STATE_COLOURS
from ppu_core.measures.trust import STATES

BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"


def explored(landscape, **options):
    request = ExploreRequest(landscape.settings, **options)
    return explore_scene(ExploreMaps(request, landscape, None, None)).cells


def test_the_probability_map_shows_the_second_class_in_its_colour(landscape):
    cell = probability_cell(landscape, "")
    [image], [hover], x = cell.images, cell.readouts, cell.grid.points[:, 0]
    assert_allclose([image.values, hover.values], [expit(x - 1.5)] * 2, rtol=1e-6)
    assert (image.scale.low, image.scale.high, image.scale.title) == (0, 1, "probability of yes")
    assert hover.label == "p(yes)"
    low, *_, high = image.scale.colours
    assert (np.argmax(low), np.argmax(high)) == (2, 0)  # Mostly blue, and mostly red.


def test_each_point_is_drawn_at_its_place_in_its_class_colour(landscape, layers):
    cell = probability_cell(landscape, "")
    in_legend = {entry.label: entry.colour for entry in legend([cell])}
    for name, colour, points in (("no", BLUE, [[1, 12]]), ("yes", ORANGE, [[3, 11], [3.4, 16]])):
        [dots] = layers(cell, Dots, colour=colour)
        assert dots.points.tolist() == points
        assert in_legend[name] == colour


def test_the_learned_and_true_boundaries_lie_at_even_odds(landscape, layers):
    cell = probability_cell(landscape, "")
    [learned], [true] = (layers(cell, Lines, label=name) for name in ("learned boundary", "true"))
    x, y = learned.vertices[:, 0], true.vertices[:, 1]
    assert_allclose([np.nanmin(x), np.nanmax(x)], 1.5, atol=1e-3)
    assert_allclose([np.nanmin(y), np.nanmax(y)], 13, atol=1e-3)
    assert (learned.dotted, true.dotted) == (False, True)


def test_every_member_has_its_own_boundary(landscape, layers):
    places = np.linspace(0.5, 3.5, 11)
    second = expit(landscape.grid.points[:, 0] - places[:, None])
    shown = replace(landscape, members=np.stack([1 - second, second], axis=2))
    lines = layers(probability_cell(shown, "", member_boundaries=True), Lines, label="")
    x = np.concatenate([line.vertices[:, 0] for line in lines])
    assert_allclose(np.unique(x[np.isfinite(x)].round(2)), places)


def test_with_three_classes_each_has_a_layer_in_its_colour(landscape):
    x, y = landscape.grid.points.T
    proba = softmax(np.column_stack([x, y - 12, np.full_like(x, 2)]), axis=1)
    data = replace(landscape.data, class_names=("a", "b", "c"))
    images = probability_cell(replace(landscape, data=data, proba=proba, truth=None), "").images
    odds = np.exp([x, y - 12, np.full_like(x, 2)])
    assert_allclose([image.values for image in images], odds / odds.sum(axis=0), rtol=1e-5)
    for image, colour in zip(images, (BLUE, ORANGE, GREEN), strict=True):
        assert image.scale.colours[-1][:3] == hex_to_rgb(colour)


def test_the_uncertainty_map_and_its_hover_give_the_score_at_each_place(landscape, layers):
    _, cell = explored(landscape, point=(1, 17))
    [image], [hover] = cell.images, cell.readouts
    assert_allclose([image.values, hover.values], [cell.grid.points @ [1, 10]] * 2, rtol=1e-6)
    assert (image.scale.low, image.scale.high) == (0, 184)
    assert layers(cell, Marker) == [Marker((1, 17))]


def test_both_maps_name_the_marks_that_lie_on_them(landscape, layers):
    cells = explored(landscape, marks=MARKS.parse("A: 1, 12; B: 9, 12"))
    assert [layers(cell, Label) for cell in cells] == [[Label((1, 12), "A")]] * 2


def test_percentiles_have_a_fixed_scale_and_a_contour_at_95(landscape):
    settings = landscape.settings | {"percentile": True}
    ranks = replace(landscape, settings=settings, scores=24 * landscape.grid.points[:, 0])
    image, contour = explored(ranks)[1].layers
    assert (image.scale.low, image.scale.high) == (0, 100)
    assert np.nanmean(contour.vertices[:, 0]) == pytest.approx(95 / 24)


def test_the_trust_map_paints_each_state_as_its_legend_says(landscape):
    x, y = landscape.grid.points.T
    cell = trust_cell(landscape, (x > 0.9) + 2 * (y > 15))
    [image], colours = cell.images, list(map(hex_to_rgb, STATE_COLOURS))
    assert_array_equal(image.values, (x > 0.9) + 2 * (y > 15))
    assert (image.scale.low, image.scale.high) == (0, len(STATES) - 1)
    assert [colour[:3] for colour in image.scale.colours] == colours
    assert [(entry.label, entry.colour) for entry in legend([cell])] == [
        (state.name, "rgba({},{},{},1)".format(*colour))
        for state, colour in zip(STATES, colours, strict=True)
    ]


@pytest.mark.parametrize(("shared", "tops"), [(True, [736] * 3), (False, [184, 368, 18_400])])
def test_a_shared_scale_ends_at_twice_the_median_maximum(landscape, shared, tops):
    maps = [replace(landscape, scores=landscape.scores * factor) for factor in (1, 2, 100)]
    cells = score_cells(maps, "abc", shared)
    assert [cell.images[0].scale.high for cell in cells] == tops
    assert [bar.title for bar in colour_bars(cells)] == ["nats (cut off)"] * shared
    assert cells[0].footer == ("" if shared else "0 to 184 nats")


def test_a_shared_scale_holds_scores_that_are_all_negative(landscape):
    below_zero = replace(landscape, scores=-landscape.scores)
    assert shared_limits(below_zero, below_zero) == (-184, -100)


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

import numpy as np
from numpy.testing import assert_allclose

from ppu_core.figures.second_order import sandbox_figure, three_levels

HEIGHT = np.sqrt(3) / 2
# The last member lies inside the triangle of the others.
MEMBERS = np.array([[0.2, 0.8, 0], [0.6, 0.4, 0], [0, 0.4, 0.6], [0.2, 0.6, 0.2]])
PLACES = np.array([[0.8, 0], [0.4, 0], [0.7, 0.6 * HEIGHT], [0.7, 0.2 * HEIGHT]])


def xy(trace):
    return np.column_stack([trace.x, trace.y])


def test_the_three_levels_are_a_corner_a_point_and_a_convex_hull(traces):
    figure = three_levels(MEMBERS, "abc")
    _, corners, label = traces(figure, xaxis="x")
    *_, probability = traces(figure, xaxis="x2")
    *_, hull, members, _ = traces(figure, xaxis="x3")
    assert_allclose(xy(corners), [[0, 0], [1, 0], [0.5, HEIGHT]], atol=1e-6)
    assert corners.marker.color == ("#0072B2", "#E69F00", "#009E73")
    assert_allclose(xy(label), [[1, 0]])
    assert_allclose(xy(probability), [[0.65, 0.2 * HEIGHT]], atol=1e-6)
    assert_allclose(xy(members), PLACES, atol=1e-6)
    assert_allclose(np.unique(xy(hull), axis=0), PLACES[[1, 2, 0]], atol=1e-6)
    assert [heading.text for heading in figure.layout.annotations] == [
        "<b>A label: b</b>",
        "<b>A probability: 0.55</b>",
        "<b>A credal set: 0.40 to 0.80</b>",
    ]


def test_two_classes_give_an_interval_with_equal_members_stacked():
    second = np.array([0.3, 0.9, 0.3, 0.1])
    *_, interval, members, mean, _ = sandbox_figure(np.stack([1 - second, second], 1), "ab").data
    assert_allclose([*interval.x, *mean.x], [0.1, 0.9, 0.4], atol=1e-6)
    assert_allclose(members.x, second, atol=1e-6)
    assert members.y[2] > members.y[0] == members.y[1] == members.y[3]


def test_the_sandbox_hover_names_the_probabilities_of_its_place():
    hover = sandbox_figure(MEMBERS, "abc").data[-1]
    _, b, c = np.array([text.split(", ") for text in hover.text], float).T
    assert_allclose([hover.x, hover.y], [b + c / 2, c * HEIGHT], atol=1e-9)

import numpy as np
from numpy.testing import assert_allclose

from ppu_core.figures.common.scenes import Dots, Lines
from ppu_core.figures.second_order import sandbox_scene, three_levels

HEIGHT = np.sqrt(3) / 2
# The last member lies inside the triangle of the others.
MEMBERS = np.array([[0.2, 0.8, 0], [0.6, 0.4, 0], [0, 0.4, 0.6], [0.2, 0.6, 0.2]])
PLACES = np.array([[0.8, 0], [0.4, 0], [0.7, 0.6 * HEIGHT], [0.7, 0.2 * HEIGHT]])


def test_the_three_levels_are_a_corner_a_point_and_a_convex_hull(layers):
    cells = three_levels(MEMBERS, "abc").cells
    *corners, label = layers(cells[0], Dots)
    *_, probability = layers(cells[1], Dots)
    *_, hull, members, _ = cells[2].layers
    assert_allclose([dot.points[0] for dot in corners], [[0, 0], [1, 0], [0.5, HEIGHT]])
    assert [dot.colour for dot in corners] == ["#0072B2", "#E69F00", "#009E73"]
    assert_allclose(label.points, [[1, 0]])
    assert_allclose(probability.points, [[0.65, 0.2 * HEIGHT]])
    assert_allclose(members.points, PLACES)
    assert_allclose(np.unique(hull.vertices, axis=0), PLACES[[1, 2, 0]])
    assert [cell.heading for cell in cells] == [
        "A label: b",
        "A probability: 0.55",
        "A credal set: 0.40 to 0.80",
    ]


def test_two_classes_give_an_interval_with_equal_members_stacked(layers):
    second = np.array([0.3, 0.9, 0.3, 0.1])
    [cell] = sandbox_scene(np.stack([1 - second, second], 1), "ab").cells
    [interval], (*_, members, mean) = layers(cell, Lines, label="credal set"), layers(cell, Dots)
    assert_allclose([*interval.vertices, *mean.points], [[0.1, 0], [0.9, 0], [0.4, 0]])
    x, y = members.points.T
    assert_allclose(x, second)
    assert y[2] > y[0] == y[1] == y[3]


def test_the_sandbox_hover_gives_the_round_probabilities_nearest_to_its_place():
    [cell] = sandbox_scene(MEMBERS, "abc").cells
    (x, y), told = cell.grid.points.T, np.array([hover.values for hover in cell.readouts])
    exact = np.array([1 - x - y / HEIGHT / 2, x - y / HEIGHT / 2, y / HEIGHT])
    inside = (exact >= 0).all(axis=0)
    assert [hover.label for hover in cell.readouts] == ["p(a)", "p(b)", "p(c)"]
    assert_allclose(told[:, inside], exact[:, inside], atol=0.05 * 2 / 3)
    assert_allclose(told.sum(axis=0), 1, atol=1e-6)
    assert_allclose(20 * told, np.rint(20 * told), atol=1e-5)

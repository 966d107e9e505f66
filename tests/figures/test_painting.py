"""The JSON that the browser paints, against values that are worked out by hand."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.painting import painting
from ppu_core.figures.common.scenes import (
    Cell,
    Dots,
    Image,
    Label,
    Lines,
    Marker,
    Readout,
    Scale,
    Scene,
)
from tests.support.painted import levels, pixel_points, points, readouts, unpack

BLACK, RED, CLEAR_BLUE = (0, 0, 0, 1), (255, 0, 0, 1), (0, 0, 255, 0)
SQUARE = Grid((0, 4), (10, 18), 2)
CORNERS = np.array([0.0, 20, 40, 100])  # Bottom left, bottom right, top left, top right.
SCALE = Scale((BLACK, RED), 0, 100, "nats", fit_key="nats")
TYPED = '<b>a & b</b> $x$ "é"'


def sent(scene, **options):
    return json.loads(json.dumps(painting(scene, **options), allow_nan=False))


def painted(*layers, grid=SQUARE):
    [cell] = sent(Scene([Cell("", grid, layers)], 1, 300, ("x", "y")))["cells"]
    return cell


def test_rows_run_from_the_top_and_levels_from_0_to_255():
    assert levels(painted(Image(CORNERS, SCALE)))[0].tolist() == [102, 255, 0, 51]


def test_every_pixel_has_the_nearest_level_and_the_value_of_its_place(grid):
    values = grid.points @ [1, 10]
    image, hover = Image(values, Scale((BLACK, RED), 90, 190)), Readout("score", values)
    scene = Scene([Cell("", grid, [image], [hover])], 1, 300)
    [cell], [bare] = sent(scene)["cells"], sent(scene, readouts=False)["cells"]
    expected = pixel_points(cell) @ [1, 10]
    assert_allclose(levels(cell)[0], (expected - 90) * 2.55, atol=0.5 + 1e-9)
    assert_allclose(readouts(cell)["score"], expected, rtol=1e-6)
    assert bare == cell | {"readouts": []}


def test_values_beyond_the_scale_take_its_ends():
    cell = painted(Image(np.array([-1, 101, -np.inf, np.inf]), SCALE))
    assert levels(cell)[0].tolist() == [0, 255, 0, 255]


def test_a_palette_runs_evenly_through_its_colours_and_is_sent_once():
    other = Scale((CLEAR_BLUE, BLACK, RED), 0, 1)
    cells = [Cell("", SQUARE, [Image(CORNERS, scale)]) for scale in (SCALE, other, SCALE)]
    picture = sent(Scene(cells, 3, 300))
    two, three = (unpack(text, "u1").reshape(256, 4) for text in picture["palettes"])
    assert [cell["layers"][0]["palette"] for cell in picture["cells"]] == [0, 1, 0]
    assert two.tolist() == [[level, 0, 0, 255] for level in range(256)]
    assert three[[0, 51, 204, 255]].tolist() == [
        [0, 0, 255, 0],
        [0, 0, 153, 102],
        [153, 0, 0, 255],
        [255, 0, 0, 255],
    ]


@pytest.mark.parametrize("count", [2, 4, 5])
def test_bands_are_painted_sharp_and_in_the_colours_of_their_legend(count):
    colours = tuple((40 * at, 200 - 30 * at, 7, 1) for at in range(count))
    states = np.array([0, 1, count - 2, count - 1])
    image = Image(states, Scale(colours, 0, count - 1, bands=tuple("abcde"[:count])))
    picture = sent(Scene([Cell("", SQUARE, [image])], 1, 300))
    [cell], palette = picture["cells"], unpack(picture["palettes"][0], "u1").reshape(256, 4)
    expected = np.array(colours)[states[[2, 3, 0, 1]], :3]
    assert_allclose(palette[levels(cell)[0], :3], expected, atol=1)
    assert not cell["layers"][0]["smooth"]
    assert picture["keys"]["legend"][1] == {
        "label": "b",
        "colour": "rgba(40,170,7,1)",
        "shape": "square",
    }


def test_places_are_shares_of_the_map_from_its_top_left_corner():
    vertices = np.array([[0, 18], [4, 10], [np.nan, np.nan], [1, 12]])
    dots, lines, marker, label = painted(
        Dots(np.array([[1.0, 12]]), "red", 0.01),
        Lines(vertices, "red"),
        Marker((3, 17)),
        Label((2, 10), "A"),
    )["layers"]
    assert unpack(dots["places"], "<f4").tolist() == [0.25, 0.75]
    assert_array_equal(unpack(lines["places"], "<f4"), [0, 0, 1, 1, np.nan, np.nan, 0.25, 0.75])
    assert (marker["place"], label["place"]) == ([0.75, 0.125], [0.5, 1])


def test_timestamps_keep_their_places_and_a_far_point_stays_finite_and_off_the_map():
    grid = Grid((1.7e9, 1.7e9 + 100), (0, 1), 2)
    cell = painted(Dots(np.array([[1.7e9 + 37, 0.5], [1e60, -1e60]]), "red", 0.01), grid=grid)
    near, far = unpack(cell["layers"][0]["places"], "<f4").reshape(2, 2)
    assert_allclose(near, [0.37, 0.5])
    assert ((far > 1) & np.isfinite(far)).all()


def test_the_decoder_of_the_tests_gives_the_points_back():
    cell = painted(Dots(np.array([[1.0, 12]]), "red", 0.01))
    assert points(cell, cell["layers"][0]).tolist() == [[1, 12]]


@pytest.mark.parametrize(
    ("span", "labels"),
    [
        ((-2.2, 2.2), "−2 −1 0 1 2"),
        ((0, 0.7), "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ((-0.3, 0.1), "−0.3 −0.2 −0.1 0 0.1"),
        ((1987, 2024), "1990 2000 2010 2020"),
        ((-1.5e-5, 2.5e-5), "−1e-05 0 1e-05 2e-05"),
        ((1.7e9 + 5, 1.7e9 + 45), "1700000010 1700000020 1700000030 1700000040"),
    ],
)
def test_ticks_are_round_numbers_at_their_places(span, labels):
    across, _ = painted(grid=Grid(span, (0, 1), 2))["axes"]
    assert " ".join(label for _, label in across["ticks"]) == labels
    for share, label in across["ticks"]:
        expected = (float(label.replace("−", "-")) - span[0]) / (span[1] - span[0])
        assert share == pytest.approx(expected, abs=1e-6)


def test_ticks_differ_on_an_axis_that_is_short_and_far_from_zero():
    across, _ = painted(grid=Grid((1.7e12, 1.7e12 + 400), (0, 1), 2))["axes"]
    assert [float(label) - 1.7e12 for _, label in across["ticks"]] == [0, 100, 200, 300, 400]


def test_large_maps_have_their_own_colour_bars_and_small_ones_share_one():
    cells = [Cell("", SQUARE, [Image(CORNERS, SCALE)])] * 2
    large, small = (sent(Scene(cells, 2, 300, names)) for names in (("x", "y"), None))
    [bar] = small["keys"]["bars"]
    assert [cell["keys"]["bars"] for cell in large["cells"]] == [[bar], [bar]]
    assert bar["colours"] == ["rgba(0,0,0,1)", "rgba(255,0,0,1)"]
    assert bar["ticks"] == [[value / 100, str(value)] for value in range(0, 101, 20)]


@pytest.mark.parametrize(
    ("limits", "title", "expected"),
    [
        ((0, 255), "nats", [40, 100, 0, 20]),
        ((0, 100 - 1e-5), "nats", [102, 255, 0, 51]),
        ((0, 51), "nats (cut off)", [200, 255, 0, 100]),
        ((-10, 245), "nats", [50, 110, 10, 30]),
        # 255 · log(value / 10) / log(26.5), and zero below the start.
        ((10, 265), "nats, log scale", [108, 179, 0, 54]),
    ],
)
def test_held_limits_replace_fitted_ones_and_say_when_they_cut_off(limits, title, expected):
    fixed = Scale((BLACK, RED), 0, 50, "fixed")
    scene = Scene([Cell("", SQUARE, [Image(CORNERS, SCALE), Image(CORNERS, fixed)])], 1, 300)
    picture = sent(scene.with_limits({"nats": limits, "bits": (0, 1)}))
    assert [one.tolist() for one in levels(picture["cells"][0])] == [expected, [204, 255, 0, 102]]
    assert [bar["title"] for bar in picture["keys"]["bars"]] == [title, "fixed"]
    assert scene.fitted_limits == {"nats": (0, 100)}


def test_a_range_under_a_map_is_the_held_one_and_says_when_it_cuts_off():
    own = Scale((BLACK, RED), 0, 100, "nats", fit_key="first", in_footer=True)
    scene = Scene([Cell("", SQUARE, [Image(CORNERS, own)])], 1, 300)
    fitted, held = sent(scene), sent(scene.with_limits({"first": (0, 60)}))
    assert fitted["cells"][0]["footer"] == "0 to 100 nats"
    assert held["cells"][0]["footer"] == "0 to 60 nats (cut off)"
    assert not held["keys"]["bars"]


def test_users_text_travels_as_it_was_typed():
    """The browser writes it as text, so any escaping here would show."""
    drawn = [Label((1, 12), TYPED), Dots(np.zeros((0, 2)), "red", 0.01, TYPED)]
    cell = Cell(TYPED, SQUARE, drawn, [Readout(TYPED, CORNERS)])
    [cell] = sent(Scene([cell], 1, 300, (TYPED, "y")))["cells"]
    assert {
        cell["heading"],
        cell["layers"][0]["text"],
        cell["axes"][0]["title"],
        cell["keys"]["legend"][0]["label"],
        *readouts(cell),
    } == {TYPED}

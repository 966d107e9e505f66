from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ppu_core.experiments.studies.map_tables import DataMap, Panel, map_numbers
from ppu_core.figures.common.painting import painting
from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.figures.common.scenes import Dots
from ppu_core.figures.common.small_maps import table_scene
from ppu_core.figures.sensitivity import sweep_film
from tests.support import painted

BOTH = "probability", "uncertainty"


def peaking_at(landscape, peak):
    return replace(landscape, scores=landscape.scores / landscape.scores.max() * peak)


def scene_of(landscape, peaks, kinds=("uncertainty",), shared=True):
    """A column per peak, headed by it."""
    table = [[Panel((f"{p:g}",), kind, landscape.settings) for p in peaks] for kind in kinds]
    behind = DataMap(landscape.data, landscape.grid, landscape.truth, landscape.proba)
    maps = [
        peaking_at(landscape, peak) if kind == "uncertainty" else behind
        for kind in kinds
        for peak in peaks
    ]
    return table_scene(table, maps, shared)


def dots(cell):
    return np.vstack([[[0, 0]], *(one.points for one in cell.layers if isinstance(one, Dots))])[1:]


def test_a_narrow_table_has_each_score_map_under_its_probability_map(landscape):
    scene = scene_of(landscape, [1, 2, 3, 4], BOTH)
    assert scene.columns == 4
    assert [cell.heading for cell in scene.cells] == [*"1234", "", "", "", ""]
    assert_allclose([cell.images[0].values.max() for cell in scene.cells[4:]], [1, 2, 3, 4])


def test_eight_columns_wrap_into_headed_pairs_that_fill_the_window(landscape):
    scene = scene_of(landscape, range(1, 9), BOTH)
    assert (scene.columns, scene.side) == (6, 160)
    assert "".join(cell.heading for cell in scene.cells) == "1122334455667788"
    assert {cell.readouts[0].label for cell in scene.cells[::2]} == {"p(yes)"}
    assert_allclose([cell.images[0].values.max() for cell in scene.cells[1::2]], range(1, 9))


def test_a_faint_map_makes_the_scale_logarithmic_and_the_bar_says_so(landscape):
    picture = painting(scene_of(landscape, [0.01, 0.1, 10]))
    [bar] = picture["keys"]["bars"]
    assert bar["title"] == "nats, log scale"
    assert [label for _, label in bar["ticks"]] == ["≤0.001", "0.1", "10"]
    assert_allclose([share for share, _ in bar["ticks"]], [0, 0.5, 1])
    # One, two and four of the scale's four decades.
    peaks = [painted.levels(cell)[0].max() for cell in picture["cells"]]
    assert_allclose(peaks, [255 / 4, 255 / 2, 255], atol=0.6)


def test_a_download_has_the_log_colours_and_hovers_over_the_scores_themselves(landscape):
    [figure] = scene_figures(scene_of(landscape, [0.01, 0.1, 10]))
    maps = list(figure.select_traces({"type": "heatmap"}))
    assert_allclose([one.z.max() / one.zmax for one in maps], [0.25, 0.5, 1], rtol=1e-6)
    assert_allclose([one.customdata.max() for one in maps], [0.01, 0.1, 10], rtol=1e-6)
    assert "%{customdata" in maps[0].hovertemplate


@pytest.mark.parametrize("peaks", [[1, 2], [1e-12, 1, 2], [-1, 0.01, 2], [0, 0]])
def test_similar_zero_or_negative_maps_stay_linear(landscape, peaks):
    assert not scene_of(landscape, peaks).cells[0].images[0].scale.is_log


def test_held_limits_hold_the_kind_of_scale(landscape):
    linear, log = scene_of(landscape, [5, 10]), scene_of(landscape, [0.01, 10])
    for scene, held, title in ((linear, log, "nats, log scale"), (log, linear, "nats")):
        [bar] = painting(scene.with_limits(held.fitted_limits))["keys"]["bars"]
        assert bar["title"] == title


def test_maps_that_share_no_scale_have_a_bar_each(landscape):
    picture = painting(scene_of(landscape, [1, 200], shared=False))
    assert [cell["footer"] for cell in picture["cells"]] == ["0 to 1 nats", "0 to 200 nats"]
    assert all(cell["strip"] for cell in picture["cells"])
    assert not picture["keys"]["bars"]


def test_scores_show_the_training_points_unless_another_map_does(landscape):
    [film] = sweep_film([landscape], ["a"])
    for cell in (*scene_of(landscape, [1]).cells, *film.cells):
        assert_array_equal(np.unique(dots(cell), axis=0), landscape.data.X)
    assert not len(dots(scene_of(landscape, [1], BOTH).cells[1]))


def test_the_numbers_say_which_map_and_which_point_they_are_of(landscape):
    kinds = "data", *BOTH, "uncertainty"
    panels = [Panel(("a", "b"), kind, landscape.settings) for kind in kinds]
    data = DataMap(landscape.data, landscape.grid, None)
    found = map_numbers(panels, [data, replace(data, proba=landscape.proba), landscape, None])
    points, proba, scores = (rows for _, rows in found.groupby("map"))
    assert points[["x1", "x2", "class"]].to_numpy().tolist() == [
        [1, 12, 0],
        [3, 11, 1],
        [3.4, 16, 1],
    ]
    assert_allclose(proba["p_1"], 1 / (1 + np.exp(1.5 - proba["x1"])))
    assert_allclose(scores["score"], scores["x1"] + 10 * scores["x2"])
    assert (len(scores), *scores["unit"].unique(), *found["panel"].unique()) == (
        441,
        "nats",
        "a, b",
    )

import base64

import numpy as np
import pytest

from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.painting import painting
from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.figures.common.plots import band, line, plot
from ppu_core.figures.common.scenes import Axis, Cell, Scene
from ppu_core.figures.common.style import BLUE, INK

ACROSS, UP = Axis("class", (0, 4), ticks=((1, "<b>A"), (3, "B"))), Axis("%", (0, 100))
LAYERS = [band([0, 4], 25, [50, 100], BLUE, "band"), line([0, 4], 50, INK, "half", dotted=True)]
PLOT = plot("Coverage", ACROSS, UP, LAYERS, "<i>90%", aspect=2)
SCENE = Scene([Cell("Map", Grid((0, 1), (0, 1), 2), []), PLOT], 2, 300, ("x1", "x2"))


def test_a_plot_is_painted_on_its_own_axes_beside_a_map():
    shown_map, shown = painting(SCENE)["cells"]
    assert [axis["title"] for axis in shown_map["axes"] + shown["axes"]] == [
        "x1",
        "x2",
        "class",
        "%",
    ]
    assert shown["axes"][0]["ticks"] == [(0.25, "<b>A"), (0.75, "B")]
    places = np.frombuffer(base64.b64decode(shown["layers"][0]["places"]), "<f4")
    assert places.reshape(-1, 2).tolist() == [[0, 0.75], [1, 0.75], [1, 0], [0, 0.5]]
    assert [entry["shape"] for entry in shown["keys"]["legend"]] == ["area", "dotted"]


def test_plotly_keeps_a_plots_shape_and_shows_its_text_as_typed():
    layout = scene_figures(SCENE)[1].layout
    assert 4 / (100 * layout.yaxis.scaleratio) == pytest.approx(2)
    assert layout.xaxis.ticktext == ("&lt;b&gt;A", "B")
    assert "&lt;i&gt;90%" in layout.title.text

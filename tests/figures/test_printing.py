"""A figure for a paper keeps what its picture shows, and fits its column."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import ImageFont

from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common import layers
from ppu_core.figures.common.lines import curve
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import Cell, Dots, Scene
from ppu_core.figures.common.style import BLUE, axis
from ppu_core.figures.printing.layout import print_figure
from ppu_core.figures.printing.text import SMALL, unmarked, wrap

GRID = Grid((-2, 2), (0, 1), 5)


def scene(count, columns, own_scales=False, text="map"):
    def cell(at):
        scale = layers.score_scale((0, 2 + at * own_scales), "nats", "", in_footer=own_scales)
        dots = Dots(GRID.points[:3], BLUE, 0.01, text)
        return Cell(f"{text} {at}", GRID, [layers.image(GRID.points[:, 1] + at / 99, scale), dots])

    return Scene([cell(at) for at in range(count)], columns, 200)


def notes(figure, name):
    return [note.text for note in figure.layout.annotations if note.name == name]


def boxes(figure):
    """Each pair of axes' left, right, bottom and top, in pixels."""
    size = np.repeat([figure.layout.width, figure.layout.height], 2)
    pairs = zip(figure.select_xaxes(), figure.select_yaxes(), strict=True)
    return [size * (*x.domain, *y.domain) for x, y in pairs]


@pytest.mark.parametrize("seed", range(6))
def test_any_table_of_maps_keeps_its_values_in_square_panels_that_never_overlap(seed):
    rng = np.random.default_rng(seed)
    count, columns, own_scales = rng.integers(2, 10), rng.integers(1, 8), seed % 3 == 0
    shown = scene(int(count), int(columns), own_scales)
    figure = print_figure(shown, 1 + seed % 2)
    assert round(figure.layout.width / 96 * 25.4) == (89, 183)[seed % 2]
    assert notes(figure, "letter") == list("abcdefghi"[:count])
    maps = list(figure.select_traces({"type": "heatmap"}))
    for drawn, cell in zip(maps, shown.cells, strict=True):
        assert np.array_equal(drawn.z.ravel(), cell.images[0].values)
    for left, right, bottom, top in boxes(figure)[:count]:
        assert right - left == pytest.approx(top - bottom)
        assert right - left > 20 / 25.4 * 96
    for a, b in combinations(boxes(figure), 2):
        assert a[1] < b[0] or b[1] < a[0] or a[3] < b[2] or b[3] < a[2]
    bars = [one.marker.cmax for one in figure.data if one.type == "scatter" and one.marker.cmax]
    assert bars == (list(range(2, 2 + count)) if own_scales else [2])


def test_a_wrapped_row_of_a_chart_gets_the_labels_that_only_its_first_panel_had():
    panels = Panels(4, 4)
    for at in range(4):
        up = axis(matches="y", showticklabels=False) if at else axis("loss")
        panels.add(f"<b>run {at}</b>", [curve([0, 1], [at, 5], "mean", BLUE)], axis("step"), up)
    chart = panels.figure(200)
    before = chart.to_json()
    narrow, wide = (print_figure(chart, columns) for columns in (1, 2))
    assert [y.title.text for y in narrow.select_yaxes()][:4] == ["loss", "", "loss", ""]
    assert [y.showticklabels for y in wide.select_yaxes()][:4] == [True, False, False, False]
    assert notes(wide, "legend") == ["mean"]
    assert [tuple(trace.y) for trace in wide.data[:4]] == [(at, 5) for at in range(4)]
    assert chart.to_json() == before


def test_categories_that_look_like_positions_keep_their_own_ticks():
    names = ["50", "1", "0"]
    chart = go.Figure(go.Bar(x=names, y=[1, 2, 3]), {"xaxis": {"type": "category"}})
    across = print_figure(chart).layout.xaxis
    assert list(across.tickvals) == list(across.ticktext) == names


def test_notes_and_shapes_stay_with_their_panel():
    panels = Panels(2, 2)
    for name in "AB":
        panels.add(name, [curve([0, 1], [0, 1], "", BLUE)], axis(), axis())
    chart = panels.figure(200)
    chart.add_annotation(text="peak", name="own", x=0.5, y=0.8, xref="x2", yref="y2")
    chart.add_shape(type="line", x0=0, x1=1, y0=0.3, y1=0.3, xref="x2 domain", yref="y2")
    figure = print_figure(chart)
    [note], [shape] = figure.select_annotations({"name": "own"}), figure.layout.shapes
    assert (note.xref, note.yref, note.y) == ("x2", "y2", 0.8)
    assert (shape.xref, shape.yref, shape.y0) == ("x2 domain", "y2", 0.3)
    assert notes(figure, None) == ["A", "B"]


def test_long_numbers_get_more_room_beside_their_axis():
    small, large, tiny = (
        print_figure(go.Figure(go.Scatter(y=np.array([0, top, np.nan])))).layout.xaxis.domain[0]
        for top in (2, 250_000, 0.0004)
    )
    assert small < large == tiny


def test_a_heading_is_named_and_repeated_for_the_panel_under_it():
    first, second = scene(2, 1).cells
    shown = Scene([first, replace(second, heading="")], 1, 200, heading_names=("Size",))
    assert notes(print_figure(shown), None).count("Size: map 0") == 2


def test_text_stays_text():
    typed = "<b>$x$</b>&%{y}"
    figure = print_figure(scene(1, 1, text=typed), caption=f"{typed}\x00")
    assert not notes(figure, "letter")
    for [text] in (notes(figure, "legend"), notes(figure, "caption")):
        assert unmarked(text).strip() == typed
        assert not set("<$\x00") & set(text)


def test_wrapped_lines_fit_by_a_real_fonts_measure_and_lose_nothing():
    try:
        font = ImageFont.truetype("LiberationSans-Regular.ttf", 100 * SMALL)
    except OSError:
        pytest.skip("Liberation Sans, which has Arial's widths, is not installed.")
    text = "Source of members: MC dropout; Weight decay: 0.001; Maximum WIDTH 90% " * 5 + "W" * 60
    for width in (80, 150, 332):
        lines = wrap(text, width)
        assert max(map(font.getlength, lines)) / 100 <= width + 2
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_another_width_is_refused():
    with pytest.raises(InputError, match="1 or 2"):
        print_figure(scene(1, 1), 3)

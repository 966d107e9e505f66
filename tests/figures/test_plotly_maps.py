"""A downloaded figure shows what its scene says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.figures.common.scenes import Cell, Dots, Image, Label, Lines, Marker, Scale, Scene

COLOURS = ((0, 0, 0, 1), (255, 0, 0, 1))
LARGE_AND_SMALL = pytest.mark.parametrize("axis_names", [("x", "y"), None])


def sloped(grid, factor=1, heading=""):
    scale = Scale(COLOURS, -50, 200, "nats", fit_key="nats")
    return Cell(heading, grid, [Image(factor * grid.points @ [1, 10], scale)])


@LARGE_AND_SMALL
def test_a_heatmap_puts_each_value_at_its_point_on_the_scale_of_its_bar(
    grid, traces, pixels, axis_names
):
    [figure] = scene_figures(Scene([sloped(grid)], 1, 300, axis_names))
    heat, [bar] = figure.data[0], traces(figure, marker_colorbar_title_text="nats")
    x, y = pixels(heat)
    assert_allclose(heat.z, x + 10 * y)
    assert (heat.zmin, heat.zmax) == (bar.marker.cmin, bar.marker.cmax) == (-50, 200)
    assert heat.colorscale == bar.marker.colorscale
    assert heat.colorscale == ((0, "rgba(0,0,0,1)"), (1, "rgba(255,0,0,1)"))
    assert (figure.layout.xaxis.range, figure.layout.yaxis.range) == ((0, 4), (10, 18))
    assert figure.layout.yaxis.scaleratio == 0.5  # Which makes the map square.


@LARGE_AND_SMALL
def test_points_and_lines_are_drawn_at_their_places(grid, traces, axis_names):
    rows, vertices = np.array([[1.0, 12], [3, 11]]), np.array([[0, 10], [np.nan] * 2, [4, 15]])
    drawn = [
        Dots(rows, "red", 0.01, "rows"),
        Lines(vertices, "blue", label="edge", dotted=True),
        Marker((2, 17)),
        Label((3, 13), "A"),
    ]
    [figure] = scene_figures(Scene([Cell("", grid, drawn)], 1, 300, axis_names))
    for trace, places in zip(figure.data[:4], (rows, vertices, [[2, 17]], [[3, 13]]), strict=True):
        assert_array_equal(np.column_stack([trace.x, trace.y]), places)
    dots, line = traces(figure, showlegend=True)
    assert (dots.name, dots.marker.color, figure.data[0].marker.color) == ("rows", "red", "red")
    assert (line.name, line.line.dash, figure.data[1].line.dash) == ("edge", "dot", "dot")


def test_small_maps_fill_rows_under_their_headings_and_share_a_bar(grid, traces):
    cells = [sloped(grid, factor, f"times {factor}") for factor in (1, 2, 3)]
    [figure] = scene_figures(Scene(cells, 2, 200))
    maps, layout = traces(figure, type="heatmap"), figure.layout
    assert [heat.z.max() for heat in maps] == [184, 368, 552]
    left = [layout[heat.xaxis.replace("x", "xaxis")].domain[0] < 0.5 for heat in maps]
    upper = [layout[heat.yaxis.replace("y", "yaxis")].domain[0] > 0.5 for heat in maps]
    assert (left, upper) == ([True, False, True], [True, True, False])
    assert [(note.text, note.xref) for note in layout.annotations] == [
        (f"<b>times {factor}</b>", f"{heat.xaxis} domain") for factor, heat in enumerate(maps, 1)
    ]
    assert len(traces(figure, marker_colorbar_title_text="nats (cut off)")) == 1


@LARGE_AND_SMALL
def test_users_text_cannot_become_markup(grid, axis_names):
    typed = "<a>$x$%{y}"

    def layers(in_footer):
        scale = Scale(COLOURS, 0, 1, typed, in_footer=in_footer)
        dots = Dots(np.array([[1.0, 12]]), "red", 0.01, typed)
        return [Image(np.zeros(len(grid.points)), scale), dots, Label((1, 12), typed)]

    cells = [Cell(typed, grid, layers(own), subheading=typed) for own in (False, True)]
    cells.append(Cell(typed, grid, [], message=typed))
    for figure in scene_figures(Scene(cells, 3, 300, axis_names and (typed, typed))):
        spec = str(figure.to_dict())
        assert "&lt;a&gt;&#36;x&#36;&#37;{y}" in spec
        assert not [markup for markup in ("<a>", "$x$", "%{y}") if markup in spec]

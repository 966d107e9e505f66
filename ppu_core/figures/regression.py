"""A regression model's aleatoric and epistemic bands, each beside the true one."""

import numpy as np

from ppu_core.experiments.studies.regression import POINTS, X_LIMITS, Y_LIMITS, Regression
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN, NOWHERE
from ppu_core.figures.common.plots import band, line, plot, points
from ppu_core.figures.common.scenes import Axis, Cell, Dots, Label, Layer, Lines, Scene
from ppu_core.figures.common.style import ACCENT, GREY, INK, PURPLE, class_colour, faded

_SIDE = 415
_RADIUS, _FULL_SIZE_POINTS = 0.006, 200
_TRUE_BANDS = {"aleatoric": "true band", "epistemic": "band needed to reach the true curve"}
_GAP_LABEL_HEIGHT = 0.94 * Y_LIMITS[0]


def regression_scene(result: Regression) -> Scene:
    aleatoric = _cell(result, "aleatoric", class_colour(1), ACCENT, "noise in y", "new points")
    epistemic = _cell(result, "epistemic", PURPLE, "#54339A", "doubt about the curve", "true curve")
    return Scene([aleatoric, epistemic], 2, _SIDE)


def _cell(result: Regression, name: str, fill: str, colour: str, meaning: str, held: str) -> Cell:
    curves, half_gap = result.curves, result.request.gap / 2
    mean, truth, width = curves["mean"], curves["truth"], curves[name]
    layers: list[Layer] = []
    if half_gap:
        layers.append(band([-half_gap, half_gap], *Y_LIMITS, GREY, alpha=0.12))
        layers.append(Label((0, _GAP_LABEL_HEIGHT), "gap"))
    layers += [
        band(POINTS, mean - width, mean + width, fill, "model's band", 0.4),
        *_dots(result),
        line(POINTS, mean, colour, "model's curve", 2.5),
    ]
    edges = NOWHERE  # A preview that lacks the band keeps its place in the legend.
    if (true_width := curves.get(f"true_{name}")) is not None:
        # Noise surrounds the truth, whereas doubt is a distance from the model's own curve.
        middle = truth if name == "aleatoric" else mean
        low, high = points(POINTS, middle - true_width), points(POINTS, middle + true_width)
        edges = np.vstack([low, NOWHERE, high])
    layers += [
        Lines(edges, INK, 1.2, _TRUE_BANDS[name], True),
        line(POINTS, truth, INK, "true curve", 1.2),
    ]
    readout = f"{held.capitalize()} in the band (meant to be {result.request.level}%):"
    return plot(
        f"{name.capitalize()}: {meaning}",
        Axis("x", X_LIMITS),
        Axis("y", Y_LIMITS),
        layers,
        f"{readout}\n{result.coverage(name)}",
    )


def _dots(result: Regression) -> list[Layer]:
    """Of a large sample, the last rows, which include all that were added."""
    rows = result.rows
    places = points(rows.x, rows.y)[-MAX_POINTS_DRAWN:]
    is_added = rows.is_added[-MAX_POINTS_DRAWN:]
    radius = _RADIUS * min(1, _FULL_SIZE_POINTS / len(places)) ** 0.3
    return [
        Dots(places[~is_added], faded(class_colour(0), 0.7), radius),
        Dots(
            places[is_added], class_colour(2), 1.3 * _RADIUS, "added points" * bool(is_added.any())
        ),
    ]

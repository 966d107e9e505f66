"""The reliability diagram and the conformal sets, each as one scene of plots and maps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.wording import percent, share_text
from ppu_core.experiments.studies.calibration.sets import N_SPLITS, Sets
from ppu_core.experiments.studies.calibration.temperature import Reliability
from ppu_core.figures.common import layers
from ppu_core.figures.common.plots import band, line, plot, points
from ppu_core.figures.common.scenes import (
    Axis,
    Cell,
    Dots,
    Label,
    Layer,
    Lines,
    Scale,
    Scene,
    on_background,
)
from ppu_core.figures.common.style import GREY, INK, PAPER, class_colour, faded
from ppu_core.measures.probabilities import TINY

# No class has any of these colours.
_TOO_SURE, _TOO_UNSURE = "#B2182B", "#542788"
_GAP_COLOURS = ("#2D004B", _TOO_UNSURE, "#9D93C4", PAPER, "#E0776A", _TOO_SURE, "#67001F")
_GAP_SCALE = Scale(
    tuple(map(layers.rgba, _GAP_COLOURS)), -1, 1, "confidence − true chance of being right"
)
_EMPTY, _SEVERAL = "#C9A9E0", ("#9A9DA3", "#45474D")
_SET_TINT = 0.4
_RELIABILITY_SIDE, _SETS_SIDE = 385, 320
_MIN_RADIUS, _MAX_RADIUS = 0.006, 0.06
_MIN_JOINED_SHARE = 0.005  # Of the rows. A smaller bin is a lone dot, and cannot bend the curve.
_SHARE_TICKS, _COVERAGE_TICKS = (0.3, 0.4, 0.6, 0.8, 1), (0.5, 0.6, 0.7, 0.8, 0.9, 1)
_STRIP_WIDTH, _SPLITS_ASPECT = 0.6, 0.75


def reliability_scene(result: Reliability) -> Scene:
    cells = [_reliability_diagram(result), _overconfidence_map(result)]
    return Scene(cells, len(cells), _RELIABILITY_SIDE, result.request.data.axis_names)


def _reliability_diagram(result: Reliability) -> Cell:
    curve, found = result.curve, result.scores
    shares = curve.count / curve.count.sum()
    places = points(curve.confidence, curve.accuracy).clip(_SHARE_TICKS[0])
    said, earned = _with_crossings(places[shares >= _MIN_JOINED_SHARE])
    radii = np.maximum(_MAX_RADIUS * np.sqrt(shares), _MIN_RADIUS)
    drawn: list[Layer] = [
        band(said, np.minimum(said, earned), said, _TOO_SURE, "too sure"),
        band(said, said, np.maximum(said, earned), _TOO_UNSURE, "too unsure"),
        line([0, 1], [0, 1], INK, "calibrated", width=1.3, dotted=True),
        line(said, earned, INK, "network"),
        *(
            Dots(place[None], INK, float(radius))
            for place, radius in zip(places, radii, strict=True)
        ),
    ]
    up = _share_axis("share that is right", _SHARE_TICKS)
    across = replace(up, title="confidence", ticks=up.ticks[1:])
    heading = (
        f"Says {share_text(found.mean_confidence, 0)} on average, "
        f"is right {share_text(found.accuracy, 0)} of the time"
    )
    error = f"Reliability diagram: calibration error {found.calibration_error:.3f} (best 0)"
    return plot(heading, across, up, drawn, error)


def _with_crossings(places: Floats) -> tuple[Floats, Floats]:
    """A curve's x and y, with a vertex wherever it crosses the diagonal and so changes shade."""
    x, y = places.T
    gap = y - x
    at = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    crossings = x[at] - gap[at] * np.diff(x)[at] / np.diff(gap)[at]
    return np.insert(x, at + 1, crossings), np.insert(y, at + 1, crossings)


def _share_axis(title: str, ticks: Sequence[float]) -> Axis:
    """It holds still, so its first tick stands for all that is lower."""
    labels = tuple((tick, "≤" * (tick == ticks[0]) + percent(tick)) for tick in ticks)
    return Axis(title, (ticks[0] - 0.02, 1.06), labels)


def _overconfidence_map(result: Reliability) -> Cell:
    request, on_map, found, best = result.request, result.on_map, result.scores, result.best
    drawn = [
        layers.image(result.overconfidence, _GAP_SCALE),
        *layers.point_layers(request.data, rims=True),
        Lines(layers.boundary_lines(request.grid, on_map.truth), INK, 1.3, "true boundary", True),
    ]
    confidence = on_map.proba.max(axis=1)
    readouts = [
        layers.readout("confidence", confidence),
        layers.readout("true chance of being right", confidence - result.overconfidence),
    ]
    scores = (
        f"Log loss {found.log_loss:.3f} (best {best.log_loss:.3f}), "
        f"Brier score {found.brier_score:.3f} (best {best.brier_score:.3f})"
    )
    return Cell("Where the confidence is wrong", request.grid, drawn, readouts, scores)


def sets_scene(result: Sets) -> Scene:
    cells = [_set_map(result), _split_plot(result), _coverage_map(result)]
    return Scene(cells, len(cells), _SETS_SIDE, result.request.data.axis_names)


def _set_map(result: Sets) -> Cell:
    """A Venn diagram: each class outlines where it is listed, and overlaps are grey."""
    grid, names = result.request.grid, result.request.data.class_names
    listed, labels = result.listed(result.on_map), range(len(names))
    sizes, paper = listed.sum(axis=1), layers.rgba(PAPER)
    bands = {
        names[c]: on_background(layers.rgba(class_colour(c), _SET_TINT), paper) for c in labels
    }
    several = ["both"] if len(names) == 2 else ["two", "all"]
    bands |= dict(zip(several, map(layers.rgba, _SEVERAL), strict=False))
    bands["none"] = layers.rgba(_EMPTY)
    kinds = np.select(
        [sizes == 0, sizes == 1], [len(bands) - 1, listed.argmax(axis=1)], len(names) + sizes - 2
    )
    scale = Scale(tuple(bands.values()), 0, len(bands) - 1, bands=tuple(bands))
    drawn: list[Layer] = [layers.image(kinds, scale)]
    # Logarithms vary gently between grid points, so the outlines are smooth.
    margins = np.log(result.on_map.proba + TINY) - np.log(result.cutoffs + TINY)
    drawn += [
        Lines(layers.contour_lines(grid, margins[:, c], -1e-12), class_colour(c)) for c in labels
    ]
    drawn += layers.fine_point_layers(result.request.data, labelled=False)
    spelled = tuple(
        "{" + ", ".join(str(c) for c in labels if code >> c & 1) + "}"
        for code in range(2 ** len(names))
    )
    readouts = [layers.readout("set", listed @ 2 ** np.array(labels), spelled)]
    size = f"{result.mean_size:.2f} classes on average"
    return Cell("The set at each point", grid, drawn, readouts, size)


def _split_plot(result: Sets) -> Cell:
    request, names = result.request, result.request.data.class_names
    strips = [result.overall, *result.by_class.T]
    colours = [GREY, *map(class_colour, range(len(names)))]
    across = Axis("", (-0.5, len(strips) - 0.5), tuple(enumerate(("all", *names))))
    drawn: list[Layer] = []
    for at, (values, colour) in enumerate(zip(strips, colours, strict=True)):
        if np.isnan(values).any():
            continue
        spread = at + _STRIP_WIDTH * np.linspace(-0.5, 0.5, N_SPLITS)
        shown, mean = values.clip(_COVERAGE_TICKS[0]), float(values.mean())
        drawn.append(Dots(points(spread, shown), faded(colour, 0.7), 0.008))
        drawn.append(line(spread[[0, -1]], max(mean, _COVERAGE_TICKS[0]), INK, "mean"))
        # Four labels of "100.0%" would touch.
        drawn.append(Label((at, 1.0), "100%" if mean == 1 else f"{min(mean, 0.999):.1%}"))
    drawn.append(line(across.limits, request.coverage, _TOO_SURE, "promised", dotted=True))
    up = _share_axis("", _COVERAGE_TICKS)
    readout = f"promised {percent(request.coverage)}, got {share_text(result.overall.mean())}"
    return plot(f"Coverage over {N_SPLITS} splits", across, up, drawn, readout, _SPLITS_ASPECT)


def _coverage_map(result: Sets) -> Cell:
    request, exact = result.request, result.exact_coverage(result.on_map)
    colours = ("#67001F", _TOO_SURE, "#E0776A", "#F7C4B2", PAPER)
    scale = Scale(tuple(map(layers.rgba, colours)), 0, 1, "chance that the set is right")
    promise = layers.level_layer(request.grid, exact, request.coverage)
    drawn: list[Layer] = [
        layers.image(exact, scale),
        replace(promise, colour=INK, width=1, label=f"the promised {percent(request.coverage)}"),
    ]
    worst = f"worst tenth of rows: {share_text(result.worst_tenth, 0)}"
    readouts = [layers.readout("exact coverage", exact)]
    return Cell("Exact coverage at each point", request.grid, drawn, readouts, worst)

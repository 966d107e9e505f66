"""The parts of uncertainty as maps, and probabilities on the simplex: a line or a triangle."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.studies.second_order.families import MEASURE_FAMILIES
from ppu_core.experiments.studies.second_order.maps import PartMaps, PartsRequest
from ppu_core.experiments.studies.second_order.sandbox import simplex_lattice
from ppu_core.figures.common.layers import readout
from ppu_core.figures.common.maps import probability_cell
from ppu_core.figures.common.scenes import Cell, Dots, Label, Layer, Lines, Scene
from ppu_core.figures.common.small_maps import score_cells
from ppu_core.figures.common.style import ACCENT, BLUE, GREY, class_colour, faded
from ppu_core.measures.second_order import PART

_CORNERS = {2: np.array([[0.0, 0], [1, 0]]), 3: np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])}
_WINDOWS = {2: Grid((-0.18, 1.18), (-0.5, 0.86), 100), 3: Grid((-0.18, 1.18), (-0.26, 1.1), 100)}
_LATTICE_STEPS = {2: 40, 3: 20}  # Of the members that a click can add, by the number of classes.
_N_STACKS = 50  # On a line, members that would overlap are stacked.
_NAME_OFFSETS = (-0.16, -0.16, 0.0)  # Up from each corner.
_RADIUS = 0.014


def part_labels(request: PartsRequest) -> list[str]:
    """A map has one number per point, so of an interval it shows the upper end."""
    family = MEASURE_FAMILIES[request.family]
    ends = zip(PART.options.values(), family.lower_parts or family.parts, family.parts, strict=True)
    return [label + ", upper bound" * (lower != upper) for label, lower, upper in ends]


def part_maps(result: PartMaps) -> Scene:
    """In each row, a classifier's probabilities and then its parts. All parts share a scale."""
    headings = part_labels(result.request)
    parts = [part for row in result.rows for part in row.parts]
    scored = iter(score_cells(parts, headings * len(result.rows), point=result.request.point))
    cells = []
    for row in result.rows:
        cells.append(probability_cell(row.landscape, row.landscape.settings.classifier.label))
        cells += [next(scored) for _ in headings]
    return Scene(cells, 1 + len(headings), 235)


def placed(proba: Floats) -> Floats:
    """Convert probabilities of shape (..., classes) to points of shape (..., 2) on the simplex."""
    return proba @ _CORNERS[proba.shape[-1]]


def proba_near(points: Floats, n_classes: int) -> Floats:
    """For points of shape (..., 2), the round probabilities that are drawn nearest to them."""
    lattice = simplex_lattice(n_classes, _LATTICE_STEPS[n_classes])
    return lattice[KDTree(placed(lattice)).query(points)[1]].round(3)


def _frame(names: Sequence[str]) -> list[Layer]:
    corners = _CORNERS[len(names)]
    drawn: list[Layer] = [Lines(np.vstack([corners, corners[:1]]), GREY, 1.5)]
    for label, (name, (x, y)) in enumerate(zip(names, corners.tolist(), strict=True)):
        drawn.append(Dots(corners[[label]], class_colour(label), _RADIUS))
        drawn.append(Label((x, y + _NAME_OFFSETS[label]), name))
    return drawn


def _dot(proba: Floats, label: str = "") -> Layer:
    return Dots(placed(proba[None]), ACCENT, 1.8 * _RADIUS, label)


def _members(members: Floats) -> list[Layer]:
    """The credal set, the members in it, and their mean."""
    if not len(members):
        return []
    places = placed(members)
    outline = places[[places[:, 0].argmin(), places[:, 0].argmax()]]
    width = 14
    if members.shape[1] == 3:
        # Perturbed, so that members in a straight line still have a hull.
        order = ConvexHull(np.tile(places, (3, 1)), qhull_options="QJ").vertices % len(places)
        outline, width = places[[*order, order[0]]], 2
    else:
        _, column = np.unique((_N_STACKS * places[:, 0]).round(), return_inverse=True)
        level = np.array([(column[:at] == stack).sum() for at, stack in enumerate(column)])
        places[:, 1] = 0.06 + level * min(0.05, 0.4 / (level.max() + 1))
    return [
        Lines(outline, faded(BLUE, 0.45), width, "credal set", fill=faded(BLUE, 0.2)),
        Dots(places, BLUE, 0.8 * _RADIUS, "member"),
        _dot(members.mean(axis=0), "mean"),
    ]


def three_levels(members: Floats, names: Sequence[str]) -> Scene:
    """A label, a probability and a set of probabilities, for one point's (members, classes)."""
    mean = members.mean(axis=0)
    top = int(mean.argmax())
    low, high = members[:, top].min(), members[:, top].max()
    levels = {
        f"A label: {names[top]}": [_dot(np.eye(len(names))[top])],
        f"A probability: {mean[top]:.2f}": [_dot(mean)],
        f"A credal set: {low:.2f} to {high:.2f}": _members(members),
    }
    window = _WINDOWS[len(names)]
    cells = [Cell(heading, window, _frame(names) + drawn) for heading, drawn in levels.items()]
    return Scene(cells, len(cells), 200, is_diagram=True)


def sandbox_scene(members: Floats, names: Sequence[str]) -> Scene:
    window = _WINDOWS[len(names)]
    added = proba_near(window.points, len(names))
    readouts = [readout(f"p({name})", values) for name, values in zip(names, added.T, strict=True)]
    return Scene(
        [Cell("", window, _frame(names) + _members(members), readouts)], 1, 380, is_diagram=True
    )

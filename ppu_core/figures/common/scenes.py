"""What a set of maps and plots shows, apart from how it is drawn.

`painting.py` prepares a scene for the app's canvas, and `plotly_maps.py` makes a figure of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.requests import Point

Rgba = tuple[int, int, int, float]
Limits = tuple[float, float]

_ROUNDING = 1e-6  # Of a scale's span, by which a value may pass its end and not be cut off.
_MAX_LOG_TICKS = 4


@dataclass(frozen=True)
class Scale:
    """Evenly spaced `colours` from `low` to `high`. One with a `title` gets a colour bar.

    With `bands`, it has a named colour for each whole number, and they go in the legend instead.
    Limits that were fitted to the values have a `fit_key`, by which `with_limits` replaces them.
    Fitted limits that start above zero make a log scale, so holding them holds its kind too.
    A scale `in_footer` goes under its map, for when one bar cannot serve all the maps.
    """

    colours: tuple[Rgba, ...]
    low: float
    high: float
    title: str = ""
    fit_key: str = ""
    bands: tuple[str, ...] = ()
    in_footer: bool = False

    @property
    def is_log(self) -> bool:
        return bool(self.fit_key) and self.low > 0

    def shares(self, values: Floats) -> Floats:
        """How far along the scale each value lies, from 0 to 1."""
        within = values.astype(np.float64).clip(self.low, self.high)
        if self.is_log:
            return np.log(within / self.low) / np.log(self.high / self.low)
        return (within - self.low) / (self.high - self.low)

    @property
    def log_ticks(self) -> list[tuple[float, str]]:
        """Powers of ten, each as its share and its label. The first stands for all below it."""
        powers = np.arange(round(np.log10(self.low)), np.floor(np.log10(self.high)) + 1)
        values = 10.0 ** powers[:: 1 + (len(powers) > _MAX_LOG_TICKS)]
        labels = [f"{'≤' * (at == 0)}{value:g}" for at, value in enumerate(values)]
        return list(zip(self.shares(values).tolist(), labels, strict=True))


@dataclass(frozen=True, eq=False)
class Image:
    """A value for each of the grid's points."""

    values: Floats
    scale: Scale

    @property
    def is_cut_off(self) -> bool:
        low, high = self.scale.low, self.scale.high
        slack = _ROUNDING * (high - low)
        floor = 0 if self.scale.is_log else low
        outside = self.values.min() < floor - slack or self.values.max() > high + slack
        return bool(outside and self.scale.fit_key)


@dataclass(frozen=True, eq=False)
class Dots:
    """`radius` is a share of the cell's height. A `label` puts them in the legend."""

    points: Floats
    colour: str
    radius: float
    label: str = ""


@dataclass(frozen=True, eq=False)
class Lines:
    """`vertices` has a row of NaN between lines. `width` is in pixels, and 0 for a `fill` alone."""

    vertices: Floats
    colour: str
    width: float = 2
    label: str = ""
    dotted: bool = False
    fill: str = ""


@dataclass(frozen=True)
class Marker:
    """A cross at a chosen point."""

    point: Point


@dataclass(frozen=True)
class Label:
    """Text just above a point."""

    point: Point
    text: str


Layer = Image | Dots | Lines | Marker | Label


@dataclass(frozen=True, eq=False)
class Readout:
    """What hovering tells: a number per grid point, or its name among `names`."""

    label: str
    values: Floats
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Axis:
    """`ticks` are values with their labels. Without any, round numbers are chosen."""

    title: str
    limits: Limits
    ticks: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Cell:
    """One square map. All text is plain, and a heading may have several lines.

    A cell with a `message` shows that in the place of a map. One with `axes` of its own is a plot,
    which `plots.plot` makes, and is `aspect` times as wide as it is high.
    """

    heading: str
    grid: Grid
    layers: Sequence[Layer]
    readouts: Sequence[Readout] = ()
    subheading: str = ""
    message: str = ""
    axes: tuple[Axis, Axis] | None = None
    aspect: float = 1

    @property
    def images(self) -> list[Image]:
        return [layer for layer in self.layers if isinstance(layer, Image)]

    @property
    def footer_scale(self) -> Scale | None:
        return next((image.scale for image in self.images if image.scale.in_footer), None)

    @property
    def footer(self) -> str:
        if (scale := self.footer_scale) is None:
            return ""
        return (
            f"{'≤' * scale.is_log}{scale.low:.2g} to {scale.high:.3g} {_title(scale, self.images)}"
        )


@dataclass(frozen=True)
class LegendEntry:
    """`shape` is "dot", "square", "area", "line" or "dotted"."""

    label: str
    colour: str
    shape: str


@dataclass(frozen=True, eq=False)
class Scene:
    """Cells in rows of `columns`, each up to `side` pixels high in a window 768 pixels high.

    With `axis_names` or a plot, each cell has axes, colour bars and a legend. Small maps share
    those two. The coordinates of a scene that `is_diagram` mean nothing, so it never has axes.
    Where each line of a heading is a bare value, `heading_names` say on paper what it is of.
    """

    cells: Sequence[Cell]
    columns: int
    side: int
    axis_names: tuple[str, str] | None = None
    is_diagram: bool = False
    heading_names: tuple[str, ...] = ()

    @property
    def has_plots(self) -> bool:
        return any(cell.axes for cell in self.cells)

    @property
    def has_axes(self) -> bool:
        return self.axis_names is not None or self.has_plots

    def axes_of(self, cell: Cell) -> tuple[Axis, Axis]:
        across, up = self.axis_names or ("", "")
        return cell.axes or (Axis(across, cell.grid.x_range), Axis(up, cell.grid.y_range))

    @property
    def fitted_limits(self) -> dict[str, Limits]:
        scales = (image.scale for cell in self.cells for image in cell.images)
        return {scale.fit_key: (scale.low, scale.high) for scale in scales if scale.fit_key}

    def with_limits(self, limits: Mapping[str, Limits]) -> "Scene":
        """The same maps on other colour scales, such as those that an earlier picture had."""

        def rescaled(layer: Layer) -> Layer:
            if not (isinstance(layer, Image) and layer.scale.fit_key in limits):
                return layer
            low, high = limits[layer.scale.fit_key]
            return replace(layer, scale=replace(layer.scale, low=low, high=high))

        cells = [replace(cell, layers=list(map(rescaled, cell.layers))) for cell in self.cells]
        return replace(self, cells=cells)


def colour_bars(cells: Sequence[Cell], with_footers: bool = False) -> list[Scale]:
    """Each scale that needs a bar, once. Its title says so if any value lies beyond its ends."""
    users: dict[Scale, list[Image]] = {}
    for image in (image for cell in cells for image in cell.images):
        if image.scale.title and (with_footers or not image.scale.in_footer):
            users.setdefault(image.scale, []).append(image)
    return [replace(scale, title=_title(scale, images)) for scale, images in users.items()]


def _title(scale: Scale, images: Sequence[Image]) -> str:
    cut_off = any(image.is_cut_off for image in images)
    return scale.title + ", log scale" * scale.is_log + " (cut off)" * cut_off


def legend(cells: Sequence[Cell]) -> list[LegendEntry]:
    entries = []
    for layer in (layer for cell in cells for layer in cell.layers):
        if isinstance(layer, Image):
            bands = zip(layer.scale.bands, layer.scale.colours, strict=False)
            entries += [LegendEntry(name, css(colour), "square") for name, colour in bands]
        elif isinstance(layer, Dots):
            entries.append(LegendEntry(layer.label, layer.colour, "dot"))
        elif isinstance(layer, Lines) and not layer.width:
            entries.append(LegendEntry(layer.label, layer.fill, "area"))
        elif isinstance(layer, Lines):
            entries.append(
                LegendEntry(layer.label, layer.colour, "dotted" if layer.dotted else "line")
            )
    return [entry for entry in dict.fromkeys(entries) if entry.label]


def css(colour: Rgba) -> str:
    return "rgba({},{},{},{:g})".format(*colour)


def on_background(colour: Rgba, background: Rgba) -> Rgba:
    """A see-through colour as it looks on a map, so that a colour bar does not show the page."""
    opacity = colour[3]
    red, green, blue = np.rint(
        opacity * np.array(colour[:3]) + (1 - opacity) * np.array(background[:3])
    )
    return int(red), int(green), int(blue), 1

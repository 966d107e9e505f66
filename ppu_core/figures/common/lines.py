"""Traces for line charts: curves, reference lines, bands and error bars."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.figures.common.style import GREY, Trace, faded


def curve(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, dash: str = "solid", /, **more: Any
) -> Trace:
    line = {"color": colour, "width": 2.5 if dash == "solid" else 2, "dash": dash}
    data = {"x": np.asarray(x), "y": np.asarray(y), "name": name, "legendgroup": name}
    return data | {"mode": "lines", "line": line, "showlegend": bool(name)} | more


def guide(x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    """A dashed line to compare with."""
    return curve(x, y, name, GREY, "dash", hoverinfo="skip", **more)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, name: str = "") -> Trace:
    """Shade the area between `low` and `high`, where both are finite."""
    known = np.isfinite(low) & np.isfinite(high)
    xs, lows, highs = (np.asarray(values)[known] for values in (x, low, high))
    outline = {"x": np.concatenate([xs, xs[::-1]]), "y": np.concatenate([lows, highs[::-1]])}
    fill = {"fill": "toself", "fillcolor": faded(colour, 0.2), "line": {"width": 0}}
    return (
        outline
        | fill
        | {"mode": "lines", "hoverinfo": "skip", "showlegend": False, "legendgroup": name}
    )


def whiskers(value: ArrayLike, low: ArrayLike, high: ArrayLike) -> dict[str, Any]:
    """Return error bars from `low` to `high`, for a trace's `error_x` or `error_y`."""
    above, below = np.subtract(high, value), np.subtract(value, low)
    return {"type": "data", "array": above, "arrayminus": below, "thickness": 1.5, "width": 3}

"""Colours and layout that every figure shares. Text and backgrounds are left to the theme."""

import html
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

Trace = dict[str, Any]

# Okabe and Ito's palette, which stays distinct under colour blindness.
CLASS_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
BLUE, ACCENT, PURPLE, GREY = "#2B8CC9", "#D55E00", "#8E6BBF", "#8A8F98"
# Maps are opaque and look the same in both themes, so their lines need only one colour.
PAPER, INK = "#F7F7F7", "#1A1A1A"
CONTOUR = "#FF3D57"
STATE_COLOURS = ("#E4EFE7", "#F0E442", "#D55E00", "#5E4B8B", "#6FC7B0")
UNCERTAINTY_SCALE = "Viridis"
LEGEND = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), opacity)


def plain(text: object) -> str:
    """Text that Plotly shows as typed, not as HTML, TeX or a template."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def figure(traces: list[Trace], height: int, **layout: Any) -> go.Figure:
    """A figure from plain dictionaries, with tight margins and the legend underneath."""
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "font": {"size": 13},
        "dragmode": False,
        "legend": LEGEND,
    }
    return go.Figure({"data": traces, "layout": base | layout})


def title(text: str) -> dict[str, Any]:
    place = {"x": 0.5, "xref": "paper", "xanchor": "center", "y": 1, "yanchor": "top"}
    return place | {"text": text, "pad": {"t": 5}, "font": {"size": 15}}


def axis(name: str = "", /, **more: Any) -> dict[str, Any]:
    return {"title": {"text": name, "standoff": 14}, "automargin": True, "zeroline": False} | more

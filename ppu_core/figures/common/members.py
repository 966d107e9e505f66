"""The members' probabilities at one point."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from ppu_core.base.arrays import Floats
from ppu_core.figures.common.style import GREY, Trace, axis, class_colour, figure, plain

_MAX_CLASSES = 6


def member_strips(
    members: Floats, names: Sequence[str], truth: Floats | None = None, height: int = 150
) -> go.Figure:
    """Draw a dot per member and class, from probabilities of shape (members, classes).

    If there are many classes, only the likeliest are shown.
    """
    mean = members.mean(axis=0)
    labels = np.sort(np.argsort(-mean, kind="stable")[:_MAX_CLASSES])
    jitter = np.linspace(-0.3, 0.3, len(members)) if len(members) > 1 else np.zeros(1)
    rows = np.arange(len(labels))
    traces: list[Trace] = [
        {
            "x": members[:, label],
            "y": row + jitter,
            "mode": "markers",
            "marker": {"color": class_colour(label), "size": 6, "opacity": 0.6},
            "showlegend": False,
            "hovertemplate": "one member: %{x:.3f}<extra></extra>",
        }
        for row, label in zip(rows, labels, strict=True)
    ]
    summaries = {"mean": (mean, "line-ns", 2.5), "true": (truth, "diamond-open", 2)}
    for name, (values, symbol, width) in summaries.items():
        if values is not None:
            marker = {"symbol": symbol, "size": 15, "color": GREY}
            traces.append(
                {
                    "x": values[labels],
                    "y": rows,
                    "mode": "markers",
                    "name": name,
                    "marker": marker | {"line": {"width": width, "color": GREY}},
                    "hovertemplate": name + ": %{x:.3f}<extra></extra>",
                }
            )
    ticks = {"tickvals": rows, "ticktext": [plain(names[label]) for label in labels]}
    return figure(
        traces,
        height,
        xaxis=axis("each member's probability", range=[-0.03, 1.03], fixedrange=True),
        yaxis=axis("", range=[len(labels) - 0.5, -0.5], fixedrange=True, showgrid=False, **ticks),
        margin={"l": 8, "r": 8, "t": 4, "b": 8},
        legend={"x": 1, "y": 1},
    )

"""A sweep's curves, its table, and an animation of its maps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ppu_core.experiments.engine.landscapes import ScoreMap
from ppu_core.experiments.engine.settings import PARAMETERS, keys_of
from ppu_core.experiments.studies.sensitivity import SUMMARY, Sweep
from ppu_core.figures.common.layers import fine_point_layers
from ppu_core.figures.common.lines import band, curve, guide
from ppu_core.figures.common.maps import readable_limits, with_layers
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.small_maps import score_cells
from ppu_core.figures.common.style import BLUE, UNCERTAINTY_SCALE, Trace, axis, figure, title

_FILM_SIDE = 190
_CHANCE_AUROC = 0.5
_OF_THE_MODEL = ("accuracy", "log_loss")
_SHORT = {"error_auroc": "Error AUROC", "agreement": "Agreement"}


def value_labels(sweep: Sweep) -> list[list[str]]:
    return [list(map(PARAMETERS[key].show, values)) for key, values in sweep.axes.items()]


def sweep_title(sweep: Sweep) -> str:
    first = sweep.lines()[0][0]
    names = " and ".join(name_in_a_sentence(key) for key in sweep.axes)
    return f"{first.score_title(first.n_classes)} by {names}"


def name_in_a_sentence(key: str) -> str:
    label = PARAMETERS[key].label
    return label[0].lower() + label[1:] if len(label) > 1 else label


def sweep_curves(sweep: Sweep, runs: pd.DataFrame) -> go.Figure:
    """Each summary's mean over the seeds, in a band from their lowest to their highest."""
    [key], [labels], [line] = sweep.axes, value_labels(sweep), sweep.lines()
    if key == "sampling":
        labels = list(sweep.axes[key])  # The sources' full labels would run into the next panel.
    # A method's parameters cannot move the accuracy or the log loss.
    of_the_method = key in keys_of(sweep.settings.method)
    shown = [name for name in SUMMARY.options if not (of_the_method and name in _OF_THE_MODEL)]
    places, panels = np.arange(len(labels)), Panels(len(shown), 3, gaps=(0.09, 0.34))
    for index, name in enumerate(shown):
        by_value = runs.groupby(key, sort=False)[name]
        traces: list[Trace] = [
            band(places, by_value.min(), by_value.max(), BLUE),
            curve(places, by_value.mean(), "", BLUE, mode="lines+markers", hoverinfo="y"),
        ]
        floor = sweep.settings.method.floor
        if name == "mean_score" and floor and not sweep.settings["percentile"]:
            floors = [floor(s["n_members"], s.n_classes, **s.options(s.method)) for s in line]
            traces.append(guide(places, floors, "floor: the score when all agree"))
        if name == "error_auroc":
            traces.append(guide(places, np.full(len(places), _CHANCE_AUROC), "chance"))
        x_name = _axis_title(sweep) if index == len(shown) - 1 - of_the_method else ""
        ticks = axis(x_name, tickvals=places, ticktext=labels, range=[-0.3, len(labels) - 0.7])
        heading = _SHORT.get(name, SUMMARY.options[name])
        panels.add(f"<b>{heading}</b>", traces, ticks, axis(nticks=4))
    return panels.figure(height=295, **({} if of_the_method else {"legend": {"x": 0.7, "y": 0.2}}))


def _axis_title(sweep: Sweep) -> str:
    """The values stand at equal distances, which could pass for a bend in a curve."""
    [(key, values)] = sweep.axes.items()
    are_numbers = all(type(value) in (int, float) for value in values)
    is_uneven = are_numbers and not np.allclose(np.diff(values, 2), 0, atol=1e-9 * np.ptp(values))
    return PARAMETERS[key].label + " (not to scale)" * is_uneven


def sweep_table(sweep: Sweep, runs: pd.DataFrame, summary: str, height: int = 330) -> go.Figure:
    """One summary's mean over the seeds, for each pair of values."""
    (across, down), (columns, rows) = sweep.axes, value_labels(sweep)
    means = runs.groupby([down, across], sort=False)[summary].mean().to_numpy()
    cells = {"type": "heatmap", "z": means.reshape(len(rows), -1), "texttemplate": "%{z:.3~g}"}
    style = {"colorscale": UNCERTAINTY_SCALE, "showscale": False, "hoverinfo": "skip"}

    def ticks(key: str, labels: list[str]) -> dict[str, object]:
        return axis(PARAMETERS[key].label, tickvals=np.arange(len(labels)), ticktext=labels)

    return figure(
        [cells | style],
        height,
        title=title(SUMMARY.options[summary]),
        xaxis=ticks(across, columns),
        yaxis=ticks(down, rows) | {"autorange": "reversed"},
    )


def sweep_film(maps: Sequence[ScoreMap], labels: Sequence[str]) -> list[Scene]:
    """A scene per value, all on one colour scale."""
    cells = score_cells(maps, labels, limits=readable_limits)
    points = (fine_point_layers(shown.data, labelled=False) for shown in maps)
    return [
        Scene([with_layers(cell, *dots, at=1)], 1, _FILM_SIDE)
        for cell, dots in zip(cells, points, strict=True)
    ]

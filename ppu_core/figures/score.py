"""Charts of a scored table's evidence."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ppu_core.base.wording import percent
from ppu_core.figures.common.histograms import histogram_traces
from ppu_core.figures.common.lines import curve, guide, whiskers
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.style import (
    ACCENT,
    BLUE,
    GREY,
    PURPLE,
    Trace,
    axis,
    class_colour,
    figure,
    plain,
    title,
)
from ppu_core.scoring.diagnostics.costs import amount
from ppu_core.scoring.diagnostics.performance import Performance
from ppu_core.scoring.explanations.rows import Explanation
from ppu_core.scoring.report import Report

_PERCENT = {"tickformat": "~%", "hoverformat": ".1%"}


def coverage_chart(performance: Performance, height: int = 300) -> go.Figure:
    points, rate = performance.curve(), performance.max_error
    traces = [
        curve(points.accepted, points.error, "error", BLUE),
        curve(points.accepted, points.missed, "worst class missed", PURPLE),
        guide([0, 1], [rate, rate], "your rate"),
    ]
    if performance.accepted.any():
        chosen = [performance.share_accepted], [performance.accepted_error]
        traces.append(curve(*chosen, "accepted", ACCENT, mode="markers", marker={"size": 12}))
    top = 1.15 * max(1.5 * rate, 1 - performance.accuracy)
    return figure(
        traces,
        height,
        title=title("Error against share accepted"),
        xaxis=axis("share accepted", range=[0, 1.04], **_PERCENT),
        yaxis=axis("", range=[-0.04 * top, top], **_PERCENT),
    )


def calibration_chart(performance: Performance) -> go.Figure:
    bins = performance.calibration()
    top = min(1.02, 1.05 * max(bins.stated.max(), bins.high.max(), 0.05))
    seen = curve(bins.stated, bins.observed, "held-out rows, 90% interval", BLUE, mode="markers")
    seen |= {"error_y": whiskers(bins.observed, bins.low, bins.high), "marker": {"size": 9}}
    return figure(
        [guide([0, 1], [0, 1], "perfect"), seen],
        300,
        title=title("Is the stated risk honest?"),
        xaxis=axis("stated risk", range=[-0.01, top], **_PERCENT),
        yaxis=axis("observed error", range=[-0.01, top], **_PERCENT),
    )


def score_histograms(report: Report) -> go.Figure:
    """Risk and novelty of the labelled rows, and of the new ones."""
    labelled, held_out = report.fitted.evidence.outcomes.rows, report.fitted.model.held_out.scores
    # The labelled rows' novelty is flat by definition.
    shown = [("Error risk", "risk")] + [("Novelty (percentile)", "novelty")] * bool(
        report.table.new
    )
    panels = Panels(len(shown), 2, gaps=(0.08, 0))
    for heading, name in shown:
        groups = {"labelled rows": getattr(held_out, name)[labelled]}
        if report.table.new:
            groups["new rows"] = getattr(report.table.scores, name)
        top = 100 if name == "novelty" else max(values.max() for values in groups.values())
        traces = histogram_traces(groups, np.linspace(0, top, 21), (GREY, ACCENT), name == "risk")
        panels.add(f"<b>{heading}</b>", traces, axis(), axis("share of rows", **_PERCENT))
    return panels.figure(height=260)


def slice_chart(groups: pd.DataFrame, max_error: float) -> go.Figure:
    """From `Report.by_column`. Groups that break the rate are marked."""
    places, panels = np.arange(len(groups)), Panels(3, 3, gaps=(0.05, 0))
    names = [
        plain(name[:30]) + " ⚠" * broken
        for name, broken in zip(groups.group, groups.breaks, strict=True)
    ]
    headings = {"error": "Error, all rows", "accepted": "Share accepted"}
    for name, heading in (headings | {"accepted_error": "Error among accepted"}).items():
        traces: list[Trace] = []
        for colour, chosen in ((BLUE, ~groups.breaks), (ACCENT, groups.breaks)):
            value, low, high = (groups[name + end][chosen] for end in ("", "_low", "_high"))
            dots = {
                "mode": "markers",
                "marker": {"size": 10},
                "error_x": whiskers(value, low, high),
            }
            traces.append(curve(value, places[chosen], "", colour, "solid", hoverinfo="x", **dots))
        if name == "accepted_error":
            traces.append(guide([max_error] * 2, [-1, len(groups)], "your rate"))
        rows = {"tickvals": places, "ticktext": names, "showticklabels": name == "error"}
        panels.add(
            f"<b>{heading}</b>",
            traces,
            axis("", rangemode="tozero", showgrid=True, **_PERCENT),
            axis("", range=[len(groups) - 0.5, -0.5], **rows),
        )
    return panels.figure(max(200, 110 + 24 * len(groups)))


def cost_chart(costs: pd.DataFrame, max_error: float) -> go.Figure:
    """From `Report.expected_costs`. The lowest total and the present rate are marked."""
    places = np.arange(len(costs))
    bars: list[Trace] = [
        {"type": "bar", "x": places, "y": costs[name].to_numpy(), "name": name}
        | {"marker": {"color": colour}, "hovertemplate": "%{y:,.4~r}"}
        for name, colour in (("errors", ACCENT), ("reviews", BLUE))
    ]
    totals = [
        {"x": place, "y": total, "yanchor": "bottom", "showarrow": False}
        | {"text": f"<b>lowest<br>{amount(total)}</b>" if lowest else amount(total)}
        for place, total, lowest in zip(places, costs.total, costs.lowest, strict=True)
    ]
    rates = [
        f"<b>{percent(rate)}<br>yours</b>" if rate == max_error else percent(rate)
        for rate in costs.max_error
    ]
    return figure(
        bars,
        270,
        title=title("Expected cost at each error rate"),
        barmode="stack",
        annotations=totals,
        xaxis=axis("", tickvals=places, ticktext=rates),
        yaxis=axis("cost", range=[0, 1.3 * costs.total.max() or 1]),
    )


def push_chart(explanation: Explanation, class_names: list[str]) -> go.Figure:
    """A bar for each column that an explanation names, in the colour of the class it favours."""
    named, places = explanation.columns, np.arange(len(explanation.columns))
    look = {"type": "bar", "orientation": "h", "width": 0.4, "showlegend": True}
    bars: list[Trace] = [
        {
            "x": named.push[toward].to_numpy(),
            "y": places[toward],
            "name": plain(f"toward {_short(name)}"),
            "marker": {"color": class_colour(class_names.index(name))},
            "hovertemplate": "%{x:.2f}",
            **look,
        }
        for name in (explanation.rival, explanation.prediction)
        if (toward := (named.toward == name).to_numpy()).any()
    ]
    # Above the bars, since a long name beside them would leave them no room.
    cells = [
        {"x": 0.5, "xref": "paper", "y": place - 0.2, "yanchor": "bottom", "showarrow": False}
        | {"text": plain(f"{_short(column)} = {_short(value)}"), "borderpad": 0}
        for place, column, value in zip(places, named.column, named.value, strict=True)
    ]
    reach = 1.05 * named.push.abs().max()
    return figure(
        bars,
        230,
        barmode="overlay",
        annotations=cells,
        margin={"l": 8, "r": 8, "t": 4, "b": 8},
        xaxis=axis("push, in log odds", range=[-reach, reach]),
        yaxis=axis("", range=[len(named) - 0.7, -0.8], visible=False),
    )


def _short(text: str, longest: int = 24) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"

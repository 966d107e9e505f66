"""What evidential networks report, beside what refitting shows."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.stats import beta

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.studies.evidential import (
    REPORTED_SURENESS,
    SIZES,
    STRENGTHS,
    Study,
    Trial,
    expected_log_loss,
    expected_outer_loss,
)
from ppu_core.figures.common import layers
from ppu_core.figures.common.lines import band, curve, guide
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import Cell, Scene
from ppu_core.figures.common.style import ACCENT, BLUE, GREY, Trace, axis, faded, figure, title
from ppu_core.models.neural.evidential import dirichlet_spread

_REFITTED, _EXACT, _REPORTED = "refitted on fresh samples", "Bayesian posterior", "evidential"
_DENSITY_STEPS, _MAX_BINS = 400, 50
_MAX_SPIKE = 3  # The axis shows a spike up to this multiple of the other curves' height.


def coin_densities(trial: Trial, strength: float, height: int = 270) -> go.Figure:
    """Compare the evidential Beta densities with the exact posterior and with refitting.

    Each density is averaged over small steps, so that a very narrow one still shows as a spike.
    """
    here, edges = np.zeros((1, 1)), np.linspace(0, 1, _DENSITY_STEPS + 1)
    middles = (edges[1:] + edges[:-1]) / 2

    def density(alpha: Floats) -> Floats:
        return np.diff(beta.cdf(edges, alpha[1], alpha[0])) / edges[1]

    # Few tosses allow few frequencies, so the bins are centred on those.
    bins = min(len(trial.y), _MAX_BINS)
    heights, sides = np.histogram(
        trial.refitted.member_proba(here)[:, 0, 1], (np.arange(bins + 2) - 0.5) / bins, density=True
    )
    bars = {"type": "bar", "x": sides[:-1] + 0.5 / bins, "y": heights, "name": _REFITTED}
    exact = density(trial.posterior())
    reported = [density(alpha[0]) for alpha in trial.concentration(here)[STRENGTHS.index(strength)]]
    traces = [bars | {"marker": {"color": faded(BLUE, 0.4)}}, guide(middles, exact, _EXACT)]
    traces += [
        curve(middles, values, _REPORTED, ACCENT, showlegend=not at)
        for at, values in enumerate(reported)
    ]
    top = max(exact.max(), heights.max())
    return figure(
        traces,
        height,
        title=title(f"Belief about the coin after {len(trial.y):,} tosses"),
        xaxis=axis("chance of heads", range=[0, 1]),
        yaxis=axis("density", range=[0, 1.1 * np.clip(np.max(reported), top, _MAX_SPIKE * top)]),
        bargap=0.05,
    )


def spread_maps(trial: Trial, strength: float, grid: Grid, data: Dataset) -> Scene:
    alpha = trial.concentration(grid.points)[STRENGTHS.index(strength), 0]
    maps = {
        "Evidential network": dirichlet_spread(alpha),
        "Refitted on fresh samples": trial.refitted_spread(grid.points),
    }
    highest = float(max(values.max() for values in maps.values()))
    scale = layers.score_scale((0, highest), "spread", fit_key="spread")
    mean, names = alpha / alpha.sum(axis=1, keepdims=True), data.class_names
    sample = [*layers.probability_layers(mean, names), *layers.point_layers(data, 1.2)]
    cells = [Cell("The evidential mean", grid, sample, layers.probability_readouts(mean, names))]
    cells += [
        Cell(name, grid, [layers.image(values, scale)], [layers.readout("spread", values)])
        for name, values in maps.items()
    ]
    return Scene(cells, 3, 230)


def spread_curves(found: Study, size: int, strength: float) -> go.Figure:
    """Plot the spread against the sample size and λ. The band spans the initialisations."""
    at_size, at_strength = SIZES.index(size), STRENGTHS.index(strength)
    panels = Panels(2, 2, gaps=(0.06, 0))
    views: dict[str, tuple[str, Any, Any, Any]] = {
        f"As the sample grows, at λ = {strength:g}": (
            "sample size",
            SIZES,
            np.s_[:, at_strength],
            slice(None),
        ),
        f"As λ moves, at {size:,} rows": (
            "λ",
            STRENGTHS,
            np.s_[at_size],
            [at_size] * len(STRENGTHS),
        ),
    }
    for index, (heading, (name, values, selected, others)) in enumerate(views.items()):
        places, reported = np.arange(len(values)), found.evidential[selected]
        dots = {"mode": "lines+markers", "showlegend": not index}
        traces: list[Trace] = [
            band(places, reported.min(axis=1), reported.max(axis=1), ACCENT),
            curve(places, reported.mean(axis=1), _REPORTED, ACCENT, **dots),
            curve(places, found.refitted[others], _REFITTED, BLUE, showlegend=not index),
        ]
        if found.bayesian is not None:
            traces.append(guide(places, found.bayesian[others], _EXACT, showlegend=not index))
        ticks = axis(name, tickvals=places, ticktext=[f"{value:g}" for value in values])
        yaxis = axis(matches="y") if index else axis("spread", rangemode="tozero")
        panels.add(f"<b>{heading}</b>", traces, ticks, yaxis | {"hoverformat": ".3f"})
    return panels.figure(height=280)


def honesty_figure(belief: float, sureness: float, strength: float) -> go.Figure:
    """Plot the expected loss of each report, for a first-order and a second-order loss.

    `belief` is the believed chance of heads, and `sureness` the believed concentration, α + β.
    """
    reports, concentrations = np.linspace(0.02, 0.98, 97), REPORTED_SURENESS
    views = {
        "First order: log loss": (
            reports,
            lambda x: expected_log_loss(belief, x),
            belief,
            axis("reported chance of heads"),
        ),
        "Second order: outer loss": (
            concentrations,
            lambda x: expected_outer_loss(belief, x, strength),
            sureness,
            axis("reported sureness, α + β", type="log", dtick=1),
        ),
    }
    panels = Panels(2, 2, gaps=(0.1, 0))
    for index, (heading, (x, loss, honest, xaxis)) in enumerate(views.items()):
        markers = {
            "the best-paid report": (x[loss(x).argmin()], ACCENT, "circle-open", 22),
            "your true belief": (honest, BLUE, "circle", 12),
        }
        traces = [curve(x, loss(x), "", GREY)] + [
            curve(
                [at],
                loss(np.array([at])),
                name,
                colour,
                mode="markers",
                showlegend=not index,
                marker={
                    "symbol": symbol,
                    "size": size,
                    "color": colour,
                    "line": {"width": 3 * (size > 12)},
                },
            )
            for name, (at, colour, symbol, size) in markers.items()
        ]
        panels.add(f"<b>{heading}</b>", traces, xaxis, axis("expected loss"))
    return panels.figure(height=440)

"""Overlaid histograms of scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.settings import Settings
from ppu_core.figures.common.style import Trace, faded

_BINS = 20
_RANGE_QUANTILES = [0.002, 0.99]
_MIN_SPAN, _FALLBACK_SPAN = 1e-9, 1e-3  # For scores that are nearly all equal.


def shared_bins(*scores: Floats) -> Floats:
    """Return bin edges that span all but the most extreme scores, which would squash the rest."""
    pooled = np.concatenate(scores)
    low, high = np.quantile(pooled, _RANGE_QUANTILES)
    if high - low < _MIN_SPAN:
        low, high = pooled.min(), max(pooled.max(), low + _FALLBACK_SPAN)
    return np.linspace(low, high, _BINS + 1)


def score_bins(settings: Settings, *scores: Floats) -> Floats:
    """Return bin edges. For percentiles, the last bin holds the flagged rows, from 95 up."""
    return np.linspace(0, 100, _BINS + 1) if settings["percentile"] else shared_bins(*scores)


def histogram_traces(
    groups: Mapping[str, Floats], edges: Floats, colours: Sequence[str], legend: bool = True
) -> list[Trace]:
    """Each group's share per bin, as outlines. The outer bins take what lies beyond them."""
    traces = []
    for (name, scores), colour in zip(groups.items(), colours, strict=False):
        shares = np.histogram(scores.clip(edges[0], edges[-1]), edges)[0] / max(len(scores), 1)
        traces.append(
            {
                "x": np.repeat(edges, 2),
                "y": np.concatenate([[0], np.repeat(shares, 2), [0]]),
                "mode": "lines",
                "fill": "tozeroy",
                "fillcolor": faded(colour, 0.25),
                "line": {"color": colour, "width": 2},
                "name": name,
                "legendgroup": name,
                "showlegend": legend,
                "hovertemplate": "%{y:.1%} near %{x:.3~g}",
            }
        )
    return traces

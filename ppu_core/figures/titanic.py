"""The scores of training, held-out and masked passengers, as histograms."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ppu_core.experiments.studies.titanic import Masking
from ppu_core.figures.common.histograms import histogram_traces, score_bins
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.style import ACCENT, GREY, PURPLE, axis

_GROUP_COLOURS = (GREY, PURPLE, ACCENT)
_PAIR = ("Before: ", "After: ")


def masking_histograms(
    results: Sequence[Masking], count: int, with_training: bool = True
) -> go.Figure:
    """A panel per result, all on the same axes, with room for `count` of them."""
    settings = results[0].pipeline.settings
    edges = score_bins(settings, *(result.scores for result in results))
    panels = Panels(count, count, gaps=(0.025, 0))
    is_pair, skipped = count == len(_PAIR), 0 if with_training else 1
    for index, result in enumerate(results):
        shown = list(result.split.groups().items())[skipped:]
        groups = {name: result.scores[rows] for name, rows in shown}
        first, middle = index == 0, index == len(results) // 2
        shares = {"tickformat": ".0%", "rangemode": "tozero", "showticklabels": first}
        panels.add(
            f"<b>{_PAIR[index] if is_pair else ''}{result.added_back} added back</b><br>"
            f"held-out AUROC {result.held_out_auroc:.2f}",
            histogram_traces(groups, edges, _GROUP_COLOURS[skipped:], legend=first),
            axis(
                f"{settings.score_title(3)} ({settings.unit})" if middle or is_pair else "",
                nticks=4,
                tickangle=0,
            ),
            axis("share of the group", **shares) if first else axis("", matches="y", **shares),
        )
    return panels.figure(height=460, margin={"l": 8, "r": 8, "t": 44, "b": 8})

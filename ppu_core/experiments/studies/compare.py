"""A table of landscapes that differ along one or two dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ppu_core.base.declarations import Choice, Several
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import Landscape, landscape, landscape_work
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import Preview, run_each
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.experiments.engine.settings import PARAMETERS, Settings

MAX_PANELS = 36
MAPS = "maps"


@dataclass(frozen=True)
class Dimension:
    """`items` is the choice of what to show along it. An item sets `key`, or its `variants`."""

    key: str
    items: Several
    variants: Mapping[str, Mapping[str, Any]]

    def changes(self, item: str) -> Mapping[str, Any]:
        return self.variants.get(item, {self.key: item})


def _along(key: str, name: str, label: str, *default: str, **variants: Any) -> Dimension:
    parameter = PARAMETERS[key]
    assert isinstance(parameter, Choice)
    options = {**parameter.options, **{item: text for item, (text, _) in variants.items()}}
    changes = {item: change for item, (_, change) in variants.items()}
    return Dimension(key, Several(name, label, default, options), changes)


DIMENSIONS = {
    dimension.key: dimension
    for dimension in (
        _along(
            "classifier",
            "classifiers",
            "Classifiers",
            "knn",
            "gaussian_process",
            "xgboost",
            "neural_net",
        ),
        _along("sampling", "samplings", "Ways to differ", "bootstrap", "fresh"),
        _along(
            "method",
            "methods",
            "Methods",
            *("bregman", "dirichlet", "gradnorm", "data_gap"),
            gradnorm_all=("GradNorm, all layers", {"method": "gradnorm", "gradnorm.layers": "all"}),
        ),
        _along("problem", "problems", "Problems", "blobs", "moons", "circular", "ring_blobs"),
    )
}
_LABELS = {key: dimension.items.label for key, dimension in DIMENSIONS.items()}
ACROSS = Choice("across", "Columns", "classifier", _LABELS)
KINDS = Several(
    MAPS,
    "Maps",
    ("probability", "uncertainty"),
    {"probability": "Probability", "uncertainty": "Uncertainty"},
)


def down_choice(across: str) -> Choice:
    others = {key: label for key, label in _LABELS.items() if key != across}
    return Choice("down", "Rows", MAPS, {MAPS: "Kinds of map"} | others)


@dataclass(frozen=True)
class Panel:
    heading: str
    kind: str
    settings: Settings


@dataclass(frozen=True)
class CompareRequest:
    """`across` and `down` are keys of `DIMENSIONS`, and `columns` and `rows` are their items.

    `down` may also be `MAPS`, and the rows are then kinds of map.
    """

    settings: Settings
    across: str
    columns: tuple[str, ...]
    down: str = MAPS
    rows: tuple[str, ...] = KINDS.default
    shared_scale: bool = True

    def varies(self, key: str) -> bool:
        return key in (self.across, self.down)

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        """Row by row."""
        if len(self.columns) * len(self.rows) > MAX_PANELS:
            raise InputError(f"That is over {MAX_PANELS} panels. Choose fewer rows or columns.")
        panels = tuple(self._panel(column, row) for row in self.rows for column in self.columns)
        for settings in (panel.settings for panel in panels):
            if self.varies("classifier") and settings.classifier.name != settings["classifier"]:
                raise InputError(
                    f"{settings.method.label} needs the network, so it cannot compare "
                    "classifiers. Choose another method."
                )
        return panels

    def _panel(self, column: str, row: str) -> Panel:
        top = DIMENSIONS[self.across]
        settings, heading = self.settings | top.changes(column), top.items.options[column]
        if self.down == MAPS:
            return Panel(heading, row, settings)
        side = DIMENSIONS[self.down]
        both = f"{heading}<br>{side.items.options[row]}"
        return Panel(both, "uncertainty", settings | side.changes(row))


@dataclass(frozen=True)
class Comparison:
    """A landscape for each finished panel. `context` is the first panel's."""

    request: CompareRequest
    landscapes: tuple[Landscape, ...]
    context: ScoreContext


def run_comparison(
    request: CompareRequest,
    cache: StageCache,
    progress: Progress = silent,
    preview: Preview[Comparison] | None = None,
) -> Comparison:
    each = [panel.settings for panel in request.panels]
    jobs = {settings: (Pipeline.on_toy(settings, cache), toy_grid(settings)) for settings in each}
    check_budget((landscape_work(*job) for job in jobs.values()), "the number of panels, ")
    first_pipeline, _ = jobs[each[0]]

    def context(done: tuple[Landscape, ...]) -> ScoreContext:
        scored = [jobs[p.settings] for p in request.panels[: len(done)] if p.kind == "uncertainty"]
        return score_context(first_pipeline, [(pipeline, grid.points) for pipeline, grid in scored])

    return run_each(
        each,
        lambda settings, step: landscape(*jobs[settings], step),
        lambda done: Comparison(request, done, context(done)),
        progress,
        preview,
    )

"""A table of landscapes that differ along one or two dimensions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ppu_core.base.declarations import Choice, Several
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import Landscape, landscape, landscape_work
from ppu_core.experiments.engine.pipeline import Pipeline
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


def plan_panels(
    settings: Settings, across: str, columns: Sequence[str], down: str, rows: Sequence[str]
) -> list[Panel]:
    """Row by row."""
    if len(columns) * len(rows) > MAX_PANELS:
        raise InputError(f"That is over {MAX_PANELS} panels. Choose fewer rows or columns.")
    panels, top = [], DIMENSIONS[across]
    for row in rows:
        for column in columns:
            own, heading = settings | top.changes(column), top.items.options[column]
            if down == MAPS:
                panels.append(Panel(heading, row, own))
            else:
                side = DIMENSIONS[down]
                both = f"{heading}<br>{side.items.options[row]}"
                panels.append(Panel(both, "uncertainty", own | side.changes(row)))
    for panel in panels:
        if (
            "classifier" in (across, down)
            and panel.settings.classifier.name != panel.settings["classifier"]
        ):
            raise InputError(
                f"{panel.settings.method.label} needs the network, so it cannot compare "
                "classifiers. Choose another method."
            )
    return panels


def compare(
    panels: Sequence[Panel], cache: StageCache, progress: Progress = silent
) -> Iterator[Landscape]:
    """Each panel's landscape, as it is finished."""
    jobs = [(Pipeline.on_toy(panel.settings, cache), toy_grid(panel.settings)) for panel in panels]
    distinct = {repr(pipeline.settings): landscape_work(pipeline, grid) for pipeline, grid in jobs}
    check_budget(distinct.values(), "the number of panels, ")
    for index, (pipeline, grid) in enumerate(jobs):
        yield landscape(pipeline, grid, nth_of(progress, index, len(jobs)))

"""Small maps in rows and columns: which map goes where, and what each one holds."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Flag
from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.budget import Work, toy_work
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import ScoreMap, score_map, true_proba
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings, keys_of

DATA, PROBABILITY, UNCERTAINTY = "data", "probability", "uncertainty"
KIND_LABELS = {DATA: "Data", PROBABILITY: "Probability", UNCERTAINTY: "Uncertainty"}

WITH_DATA = Flag("with_data", "Add data and probability maps", False)


@dataclass(frozen=True)
class Panel:
    """One kind of map of one experiment. Each of `labels` is a line of its heading.

    `model` names the classifier or the source of members, where the labels leave that open.
    `missing` says why the combination does not exist, and the panel then has no map.
    """

    labels: tuple[str, ...]
    kind: str
    settings: Settings
    model: str = ""
    missing: str = ""


Table = Sequence[Sequence[Panel]]


@dataclass(frozen=True)
class DataMap:
    """The training rows and the truth, with a model's probabilities unless it is of data alone.

    If `proba` is a mean, `members` has what it is the mean of.
    """

    data: Dataset
    grid: Grid
    truth: Floats | None
    proba: Floats | None = None
    members: Floats | None = None


PanelMap = ScoreMap | DataMap | None


def with_data_maps(table: Table) -> Table:
    """Add the data and the probabilities behind maps that are labelled (column, row).

    Maps that share them get them once: at the start of their row, or at the top of their column.
    """
    kinds = DATA, PROBABILITY

    def behind(panel: Panel, kind: str, labels: tuple[str, ...]) -> Panel:
        missing = "" if kind == DATA else panel.missing
        return Panel((KIND_LABELS[kind], *labels), kind, panel.settings, missing=missing)

    def alike(lines: Table) -> bool:
        return all(len({_model_key(panel) for panel in line}) == 1 for line in lines)

    def above(row: Sequence[Panel], labels: slice) -> list[list[Panel]]:
        return [[behind(panel, kind, panel.labels[labels]) for panel in row] for kind in kinds]

    if alike(table):
        return [
            [*(behind(row[0], kind, row[0].labels[1:]) for kind in kinds), *row] for row in table
        ]
    if alike(list(zip(*table, strict=True))):
        return [*above(table[0], slice(1)), *table]
    return [line for row in table for line in (*above(row, slice(None)), row)]


def _model_key(panel: Panel) -> Hashable:
    """All that a panel's data and probabilities depend on."""
    settings = panel.settings
    keys = ["problem", *keys_of(settings.problem), "n_samples", "seed"]
    keys += keys_of(settings.classifier)
    if "network" in settings.method.needs:
        return panel.missing, settings.pick(keys)
    members = settings.pick([*keys, "n_members", *keys_of(settings.sampling)])
    return panel.missing, settings.classifier.name, settings.sampling.name, members


def panel_work(panels: Sequence[Panel]) -> list[Work]:
    """A job for each experiment that has a model to fit, however many panels show it."""
    fitted = [panel for panel in panels if panel.kind != DATA and not panel.missing]
    averaged = {
        panel.settings
        for panel in fitted
        if panel.kind == PROBABILITY and "network" not in panel.settings.method.needs
    }
    return [
        toy_work(run, needs_members=run in averaged)
        for run in dict.fromkeys(panel.settings for panel in fitted)
    ]


def panel_map(panel: Panel, grid: Grid, cache: StageCache, progress: Progress = silent) -> PanelMap:
    """A probability map is of the model that the method speaks of: one network, or the members."""
    if panel.missing:
        return None
    pipeline = Pipeline.on_toy(panel.settings, cache)
    if panel.kind == UNCERTAINTY:
        return score_map(pipeline, grid, progress)
    proba = pipeline.predictive(grid.points, progress) if panel.kind == PROBABILITY else None
    averaged = proba is not None and "network" not in panel.settings.method.needs
    members = pipeline.proba(grid.points) if averaged else None
    return DataMap(pipeline.data, grid, true_proba(pipeline, grid.points), proba, members)


def map_numbers(panels: Sequence[Panel], maps: Sequence[PanelMap]) -> pd.DataFrame:
    """A row per grid point of each map, or per training point of a map of the data."""
    parts = []
    for panel, shown in zip(panels, maps, strict=True):
        if shown is None:
            continue
        points = shown.grid.points
        values: dict[str, Any]
        if isinstance(shown, ScoreMap):
            values = {"score": shown.scores, "unit": shown.settings.unit}
        elif shown.proba is not None:
            values = {f"p_{label}": column for label, column in enumerate(shown.proba.T)}
        else:
            points, values = shown.data.X, {"class": pd.array(shown.data.y, "Int64")}
        names = {"panel": ", ".join(panel.labels), "model": panel.model, "map": panel.kind}
        parts.append(pd.DataFrame(names | {"x1": points[:, 0], "x2": points[:, 1]} | values))
    return pd.concat(parts, ignore_index=True)

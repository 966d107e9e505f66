"""The two maps of the Explore page, and the details that are shown around them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ppu_core.base.arrays import Ints
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset, setting_aside, toy_dataset
from ppu_core.experiments.engine.grids import Grid, data_grid, toy_grid
from ppu_core.experiments.engine.landscapes import (
    Accuracy,
    Landscape,
    accuracy,
    landscape,
    landscape_work,
)
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import MapRequest, Point
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.experiments.studies.explore.edits import Edit, around, edited
from ppu_core.experiments.studies.explore.inspection import Inspection, inspect
from ppu_core.experiments.studies.explore.marks import Mark
from ppu_core.experiments.studies.explore.trust_maps import TOLERATED_RISK, trust_map
from ppu_core.measures.second_order import Parts


@dataclass(frozen=True)
class ExploreRequest(MapRequest):
    """`table` stands in for the toy problem, and `edits` add and erase training points.

    With `tolerated_risk`, a trust map replaces the map of scores. While `editing`, the details
    are about the last edit and not about `point`.
    """

    table: Dataset | None = field(default=None, repr=False)
    edits: tuple[Edit, ...] = ()
    editing: bool = False
    point: Point | None = None
    boundaries: bool = False
    tolerated_risk: float | None = None
    marks: tuple[Mark, ...] = ()

    @cached_property
    def unedited(self) -> Dataset:
        return self.table or toy_dataset(self.settings)

    @cached_property
    def data(self) -> Dataset:
        data = edited(self.unedited, self.edits)
        return setting_aside(data, self.settings["seed"]) if self.settings["percentile"] else data

    @cached_property
    def grid(self) -> Grid:
        return data_grid(self.table, self.settings) if self.table else toy_grid(self.settings)


@dataclass(frozen=True)
class ExploreMaps:
    """`trust_states` holds an index into `STATES` per grid point, if a trust map was asked for."""

    request: ExploreRequest
    landscape: Landscape
    trust_states: Ints | None
    context: ScoreContext


@dataclass(frozen=True)
class EditEffect:
    """The uncertainty around the last edit: on the unedited rows, and on the edited ones."""

    before: Parts
    after: Parts


@dataclass(frozen=True)
class ExploreDetails:
    """Each detail is None where it does not apply."""

    maps: ExploreMaps
    accuracy: Accuracy | None
    inspection: Inspection | None
    edit_effect: EditEffect | None


def run_maps(
    request: ExploreRequest, cache: StageCache, progress: Progress = silent
) -> ExploreMaps:
    pipeline, grid = request.pipeline(cache), request.grid
    check_budget([landscape_work(pipeline, grid)])
    shown, states = landscape(pipeline, grid, progress), None
    if request.tolerated_risk is not None:
        states = trust_map(pipeline, grid.points, request.tolerated_risk, portion(progress, 1, 1))
    return ExploreMaps(request, shown, states, score_context(pipeline, [(pipeline, grid.points)]))


def run_details(
    maps: ExploreMaps, cache: StageCache, progress: Progress = silent
) -> ExploreDetails:
    """A second step, so that the maps can be drawn without waiting for it."""
    request, pipeline = maps.request, maps.request.pipeline(cache)
    found, inspection, effect = accuracy(pipeline, progress), None, None
    if request.editing and request.edits:
        settings, last = request.settings | {"sampling": pipeline.sampling.name}, request.edits[-1]
        unedited = Pipeline(settings, request.unedited, cache)
        effect = EditEffect(around(unedited, last), around(pipeline, last))
    if request.point and not request.editing:
        state = _state_at(maps, pipeline, request.point, progress)
        inspection = inspect(pipeline, maps.landscape, request.point, state)
    return ExploreDetails(maps, found, inspection, effect)


def _state_at(maps: ExploreMaps, pipeline: Pipeline, point: Point, progress: Progress) -> int:
    """What a trust map shows at the point's pixel, so that the words never differ from it."""
    grid, risk = maps.landscape.grid, maps.request.tolerated_risk or TOLERATED_RISK.default
    cell = grid.cell_of(point)
    if cell is not None and maps.trust_states is not None:
        return int(maps.trust_states[cell])
    at = np.array([point if cell is None else grid.points[cell]], np.float64)
    return int(trust_map(pipeline, at, risk, progress)[0])

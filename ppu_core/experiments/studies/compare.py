"""A table of landscapes that differ along one or two dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ppu_core.base.declarations import AUTO, Choice, Several
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.base.registry import Live
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import run_each
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.experiments.studies.map_tables import (
    DATA,
    KIND_LABELS,
    PROBABILITY,
    UNCERTAINTY,
    Panel,
    PanelMap,
    Table,
    panel_map,
    panel_work,
    with_data_maps,
)
from ppu_core.models.samplings import SAMPLINGS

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

    def label(self, item: str, settings: Settings) -> str:
        """A method's name depends on the classes, and on which of its parts is chosen."""
        if self.key == "method" and item not in self.variants:
            return settings.score_title(settings.n_classes)
        return self.items.options[item]


def _along(key: str, name: str, label: str, *default: str, **variants: Any) -> Dimension:
    parameter = PARAMETERS[key]
    assert isinstance(parameter, Choice)
    # "Automatic" stands for one of the others.
    hidden = AUTO if parameter.default == AUTO else None
    options = Live(
        lambda: {item: text for item, text in parameter.options.items() if item != hidden}
    )
    options |= {item: text for item, (text, _) in variants.items()}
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
        _along("sampling", "samplings", "Sources of members", *SAMPLINGS),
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
KINDS = Several(MAPS, "Maps", (PROBABILITY, UNCERTAINTY), KIND_LABELS)


def down_choice(across: str) -> Choice:
    others = {key: label for key, label in _LABELS.items() if key != across}
    return Choice("down", "Rows", MAPS, {MAPS: "Kinds of map"} | others)


def item_choices(across: str, down: str) -> tuple[Several, Several]:
    """The choices of columns and of rows, with defaults that suit the pair."""
    if (across, down) == ("sampling", MAPS):
        # One kind of map leaves room for all the sources to be large.
        return DIMENSIONS[across].items, replace(KINDS, default=(UNCERTAINTY,))

    def items(key: str) -> Several:
        offered = KINDS if key == MAPS else DIMENSIONS[key].items
        if key == "sampling" and (key == down or down == "classifier"):
            # These two make different members of any classifier.
            return replace(offered, default=("bootstrap", "fresh"))
        return offered

    return items(across), items(down)


@dataclass(frozen=True)
class CompareRequest:
    """`across` and `down` are keys of `DIMENSIONS`, and `columns` and `rows` are their items.

    `down` may also be `MAPS`, and the rows are then kinds of map. Otherwise the maps are of
    uncertainty, and `with_data` adds those of the data and the probabilities.
    """

    settings: Settings
    across: str
    columns: tuple[str, ...]
    down: str = MAPS
    rows: tuple[str, ...] = KINDS.default
    shared_scale: bool = True
    with_data: bool = False

    def with_settings(self, settings: Settings) -> "CompareRequest":
        return replace(self, settings=settings)

    def varies(self, key: str) -> bool:
        return key in (self.across, self.down)

    @cached_property
    def table(self) -> Table:
        """The panels in their rows. Raises `InputError` if there are too many, or none exists."""
        table: Table = [[self._panel(column, row) for column in self.columns] for row in self.rows]
        fitted = [panel for row in table for panel in row if panel.kind != DATA]
        self._refuse_the_impossible(fitted)
        existing = [panel.settings for panel in fitted if not panel.missing]
        if self.with_data and self.down != MAPS:
            table = with_data_maps(table)
        if sum(map(len, table)) > MAX_PANELS:
            raise InputError(f"That is over {MAX_PANELS} panels. Choose fewer rows or columns.")
        return [[self._naming_the_model(panel, existing) for panel in row] for row in table]

    @property
    def panels(self) -> tuple[Panel, ...]:
        """Row by row."""
        return tuple(panel for row in self.table for panel in row)

    @property
    def scored(self) -> list[Settings]:
        """The settings of each map of uncertainty that exists."""
        return [p.settings for p in self.panels if p.kind == UNCERTAINTY and not p.missing]

    def _panel(self, column: str, row: str) -> Panel:
        places = [(self.across, column), (self.down, row)]
        along = [(DIMENSIONS[key], item) for key, item in places if key != MAPS]
        settings = self.settings
        for dimension, item in along:
            settings |= dimension.changes(item)
        labels = tuple(dimension.label(item, settings) for dimension, item in along)
        kind = row if self.down == MAPS else UNCERTAINTY
        if self.across == "method" and kind != UNCERTAINTY and UNCERTAINTY in self.rows:
            labels = (KIND_LABELS[kind],)  # A method makes the scores, and not these maps.
        missing = "" if kind == DATA else self._why_missing(settings)
        return Panel(labels, kind, settings, missing=missing)

    def _why_missing(self, settings: Settings) -> str:
        """`Settings` swaps in what a method or a source needs, which a heading must not hide."""
        method, source = settings.method, SAMPLINGS.get(settings["sampling"])
        one_network = "network" in method.needs
        if self.varies("classifier") and settings.classifier.name != settings["classifier"]:
            needy = method if one_network else settings.sampling
            return f"{needy.label} needs “{settings.classifier.label}”"
        if self.varies("sampling") and one_network and source and source.fits:
            return f"{method.label} examines one plain network"
        return ""

    def _refuse_the_impossible(self, fitted: list[Panel]) -> None:
        reasons = [panel.missing for panel in fitted if panel.missing]
        method = self.settings.method
        one_network = "network" in method.needs and not self.varies("method")
        if reasons and one_network and self.varies("classifier"):
            raise InputError(
                f"{method.label} needs the network, so it cannot compare classifiers. "
                "Choose another method."
            )
        if reasons and len(reasons) == len(fitted):
            raise InputError(f"None of these combinations exists: {reasons[0]}.")

    def _naming_the_model(self, panel: Panel, existing: list[Settings]) -> Panel:
        """Name the classifier and the source, unless the labels or the sidebar say them."""
        if panel.missing or panel.kind == DATA:
            return panel
        settings, names = panel.settings, []
        classifiers = {self.settings.classifier.name, *(run.classifier.name for run in existing)}
        sources = {run.sampling.name for run in existing if "proba" in run.method.needs}
        if "network" in settings.method.needs:
            if self.varies("sampling") or sources or len(classifiers) > 1:
                names.append("One network")
        elif "proba" in settings.method.needs or panel.kind == PROBABILITY:
            if len(classifiers) > 1 and not self.varies("classifier"):
                names.append(settings.classifier.label)
            if len(sources) > 1 and not self.varies("sampling"):
                names.append(settings.sampling.label)
        elif self.varies("sampling") or self.varies("classifier"):
            names.append("Uses no model")
        return replace(panel, model=", ".join(names))


@dataclass(frozen=True)
class Comparison:
    """A map for each panel. `context` is for the maps of scores, if there are any."""

    request: CompareRequest
    maps: tuple[PanelMap, ...]
    context: ScoreContext | None = None


def run_comparison(
    request: CompareRequest, cache: StageCache, progress: Progress = silent
) -> Comparison:
    check_budget(panel_work(request.panels), "the number of panels, ")
    result = run_each(
        request.panels,
        lambda panel, step: panel_map(panel, toy_grid(panel.settings), cache, step),
        lambda done: Comparison(request, done),
        progress,
    )
    if not request.scored:
        return result
    scored = [(Pipeline.on_toy(run, cache), toy_grid(run).points) for run in request.scored]
    return replace(result, context=score_context(scored[0][0], scored))

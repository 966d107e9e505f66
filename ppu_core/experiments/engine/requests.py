"""What the studies share: a request about a toy problem, and showing results as they finish.

A study is a function `run_x(request, cache, progress)` from a frozen request to a frozen result.
A slow one also takes `preview`, which it calls with unfinished results of the same type.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

from ppu_core.base.progress import Progress, nth_of
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset, toy_dataset
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings

Item = TypeVar("Item")
Part = TypeVar("Part")
Result = TypeVar("Result")

Point = tuple[float, float]
Preview = Callable[[Result], object]
"""Takes a result that is not finished. It is never called with the final one."""


@dataclass(frozen=True)
class MapRequest:
    """A request for maps of the settings' toy problem. Each page adds its options as fields."""

    settings: Settings

    @cached_property
    def data(self) -> Dataset:
        return toy_dataset(self.settings)

    @cached_property
    def grid(self) -> Grid:
        return toy_grid(self.settings)

    def with_settings(self, settings: Settings) -> Self:
        return replace(self, settings=settings)

    def pipeline(self, cache: StageCache) -> Pipeline:
        return Pipeline(self.settings, self.data, cache)


def run_each(
    items: Sequence[Item],
    run: Callable[[Item, Progress], Part],
    assemble: Callable[[tuple[Part, ...]], Result],
    progress: Progress,
    preview: Preview[Result] | None = None,
) -> Result:
    """Run the items in order and assemble their parts. Between items, preview the parts so far."""
    parts: tuple[Part, ...] = ()
    for index, item in enumerate(items):
        if parts and preview:
            preview(assemble(parts))
        parts += (run(item, nth_of(progress, index, len(items))),)
    return assemble(parts)

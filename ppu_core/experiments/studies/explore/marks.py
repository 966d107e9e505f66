"""Labelled points that a teacher marks on the maps, and their spelling in a link."""

from dataclasses import dataclass
from typing import Any

from ppu_core.base.declarations import Number, Values, split_numbers
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.grids import FARTHEST, Grid
from ppu_core.experiments.engine.requests import Point

MAX_MARKS, MAX_LABEL_CHARACTERS = 12, 30


@dataclass(frozen=True)
class Mark:
    """`label` is a user's text, so it must be escaped wherever it is shown."""

    label: str
    point: Point

    def lies_on(self, grid: Grid) -> bool:
        """Whether the map's window holds the point."""
        spans = zip(self.point, (grid.x_range, grid.y_range), strict=True)
        return all(low <= place <= high for place, (low, high) in spans)


class _Marks(Values):
    """Spelled `A:0,1;B:2,-1`. A label may hold anything but a semicolon."""

    def spell(self, value: Any) -> str:
        return ";".join("{}:{:.12g},{:.12g}".format(m.label, *m.point) for m in value)

    def show(self, value: Any) -> str:
        return "; ".join("{}: {:.12g}, {:.12g}".format(m.label, *m.point) for m in value)

    def _split(self, text: str) -> list[str]:
        return [item.strip() for item in text.split(";") if item.strip()]

    def _parse_item(self, item: str) -> Mark:
        words, _, place = item.rpartition(":")
        label, numbers = " ".join(words.split()), split_numbers(place)
        if not label or len(numbers) != 2:
            raise InputError("Give each point a label and two numbers, as in A: 0, 1; B: 2, -1.")
        if len(label) > MAX_LABEL_CHARACTERS:
            raise InputError(f"A label can have at most {MAX_LABEL_CHARACTERS} characters.")
        x, y = map(self.of.parse, numbers)
        return Mark(label, (x, y))


MARKS = _Marks(
    "marks",
    "Marked points",
    (),
    Number("A coordinate", "Coordinate", 0.0, -FARTHEST, FARTHEST),
    MAX_MARKS,
    help="Labelled points to draw on both maps. They do not join the training data.",
)

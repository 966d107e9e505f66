"""What a chart's Save menu offers. Nothing is laid out until a visitor asks for it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

import ppu_core
from ppu_core.experiments.studies.explore.recipes import plugin_lines
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.printing.layout import MILLIMETRES, count_panels, print_figure
from ppu_core.ui.live.views import View
from ppu_core.ui.saving.sources import Source, current_source

_WIDTH_NAMES = {1: "one column", 2: "two columns"}
_LINK_LINE = 88


@dataclass(frozen=True, eq=False)
class Offer:
    """One chart. It has several `frames` if a control plays through them, from `opening`."""

    name: str
    frames: Sequence[Scene | go.Figure]
    source: Source
    opening: int = 0

    def figure(self, columns: int, frame: int = 0, caption: bool = True) -> go.Figure:
        return print_figure(self.frames[frame], columns, self.source.caption * caption)

    def widths(self, frame: int) -> list[int]:
        """In columns. The last suits the figure best."""
        return [1, 2] if count_panels(self.frames[frame]) > 1 else [1]

    def menu(self, frame: int) -> dict[str, str]:
        """The label of each file that `file` makes, by its kind."""
        kinds = {
            f"svg{width}": f"SVG, {_WIDTH_NAMES[width]} ({MILLIMETRES[width]} mm)"
            for width in self.widths(frame)
        }
        return kinds | ({"py": "Python that redraws it"} if self.source.link else {})

    def file(self, kind: str, frame: int) -> dict[str, Any]:
        """A file's name, with its text or with the figure of which the browser makes it."""
        stem = self.name.replace(" ", "_")
        if kind == "py":
            text = f"import ppu_core as ppu\n\n{self.redrawing(frame)}"
            return {"name": f"{stem}_figure.py", "text": text}
        columns = int(kind.removeprefix("svg"))
        figure, width = self.figure(columns, frame), MILLIMETRES[columns]
        height = width * figure.layout.height / figure.layout.width
        size = {"width": f"{width}mm", "height": f"{height:.2f}mm"}
        return {"name": f"{stem}.svg", "figure": json.loads(figure.to_json()), "size": size}

    def redrawing(self, frame: int = 0) -> str:
        """Lines of Python that make this figure, for a script that has imported `ppu`."""
        link, page = self.source.link, f"{self.name.replace(' ', '_')}.html"
        pieces = [f"    {link[at : at + _LINK_LINE]!r}" for at in range(0, len(link), _LINK_LINE)]
        options = f"columns={self.widths(frame)[-1]}" + f", frame={frame}" * (frame != self.opening)
        lines = [
            f"# The figure, as PPU Explorer {ppu_core.__version__} saved it.",
            *plugin_lines(*self.source.plugins),
            "link = (",
            *pieces,
            ")",
            f"figure = ppu.page_figure(link, {self.name!r}, {options})",
            "",
            "if __name__ == '__main__':",
            "    config = {'toImageButtonOptions': {'format': 'svg'}}",
            f"    figure.write_html({page!r}, config=config)",
            f"    print({f'Open {page}. Its camera button saves the SVG.'!r})",
        ]
        return "\n".join(lines) + "\n"


_collected: ContextVar[dict[str, Offer] | None] = ContextVar("offers", default=None)


@contextmanager
def collected_offers() -> Iterator[dict[str, Offer]]:
    """The charts that are shown within this block, by name and in order."""
    found: dict[str, Offer] = {}
    token = _collected.set(found)
    try:
        yield found
    finally:
        _collected.reset(token)


def offer(view: View, name: str, frames: Sequence[Scene | go.Figure], opening: int = 0) -> None:
    """Keep a chart for its Save menu. Its colour scales are its own, so that a link redraws it."""
    view.offer = made = Offer(name, frames, current_source(), opening) if frames else None
    if made and (found := _collected.get()) is not None:
        found[name] = made

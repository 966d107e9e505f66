"""A frame: what one run of a page drew, with its pictures, numbers and captions together."""

import json
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup
from streamlit.testing.v1.element_tree import Block

from ppu_core.figures.common.painting import Json
from ppu_core.ui.export.markup import formula, markdown

_BOX = Markup('<div class="{}">{}</div>')
_COLUMN = Markup('<div class="column" style="flex-grow: {:.3f}">{}</div>')
_FOLDED = Markup("<details><summary>{}</summary>{}</details>")
_NOTHING = Markup()
_CLICK_ICON = ":material/ads_click:"  # It marks a prompt to click.


@dataclass
class Frame:
    """`html` has an empty place for each of `maps` and of `charts`, in their order.

    Each of `maps` has a name and its pictures, which play if there are several.
    """

    html: str = ""
    maps: list[Json] = field(default_factory=list)
    charts: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, drawn: Block) -> "Frame":
        frame = cls()
        frame.html = frame._inside(drawn)
        return frame

    @classmethod
    def refusal(cls, reason: object) -> "Frame":
        return cls(_BOX.format("notice", str(reason)))

    @property
    def is_refittable(self) -> bool:
        """Whether a colour scale is held at other limits than this picture's own."""
        return any(maps["refittable"] for maps in self.maps)

    def _inside(self, block: Block) -> Markup:
        children = (block.children[at] for at in sorted(block.children))
        return _NOTHING.join(
            self._block(child) if isinstance(child, Block) else self._element(child)
            for child in children
        )

    def _block(self, block: Block) -> Markup:
        if block.type == "popover" and block.get("download_button"):
            return _NOTHING
        if not (inside := self._inside(block)):
            return _NOTHING
        match block.type:
            case "column":
                return _COLUMN.format(block.proto.weight, inside)
            case "expander":
                return _FOLDED.format(markdown(block.proto.label, inline=True), inside)
            case "popover":
                return _FOLDED.format(markdown(block.proto.popover.label, inline=True), inside)
        has_columns = any(child.type == "column" for child in block.children.values())
        return _BOX.format("columns" if has_columns else "stack", inside)

    def _element(self, element: Any) -> Markup:
        """Widgets, and prompts to click, need a server and are left out."""
        match element.type:
            case "markdown" | "caption" if _is_for_reading(element.value):
                return _BOX.format(element.type, markdown(element.value))
            case "info" | "warning" | "error" | "success" if element.icon != _CLICK_ICON:
                return _BOX.format("notice", markdown(element.value))
            case "latex":
                return _BOX.format("formula", formula(element.value.strip("$\n")))
            case "table":
                table = element.value.map(_cell).rename(index=_cell, columns=_cell)
                table = table.rename_axis(index=None, columns=None)
                return _BOX.format("table", Markup(table.to_html(border=0, escape=False)))
            case "dataframe":
                text = element.value.to_html(border=0, index=False, float_format="{:.3g}".format)
                return _BOX.format("table", Markup(text))
            case "plotly_chart":
                return self._chart(json.loads(element.proto.spec))
            case "bidi_component" if (message := json.loads(element.proto.json)).get("exact"):
                return self._maps(message)
        return _NOTHING

    def _chart(self, figure: Json) -> Markup:
        figure["layout"].pop("template", None)  # Streamlit's, which only its own page can colour.
        self.charts.append(figure)
        return _BOX.format("chart-place", "")

    def _maps(self, message: Json) -> Markup:
        pictures = message["exact"]
        for picture in pictures:
            for cell in picture["cells"]:
                cell["readouts"] = []  # The values to hover over are most of a picture's size.
        about = {key: message[key] for key in ("name", "clickable", "refittable", "concludes")}
        self.maps.append(about | {"pictures": pictures})
        return _BOX.format("maps-place", "")


def _is_for_reading(text: str) -> bool:
    return bool(text) and not text.startswith(_CLICK_ICON)


def _cell(value: object) -> str:
    return markdown(str(value), inline=True)

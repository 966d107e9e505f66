"""Type at print size. Python places every line, so it has to estimate their widths."""

import html
import re
from collections.abc import Iterator

from ppu_core.figures.common.style import plain

FAMILY = "Arial, Helvetica, 'Liberation Sans', sans-serif"
SMALL, LARGE = 7 * 96 / 72, 8 * 96 / 72  # 7 and 8 points, in pixels.
LEADING = 1.3  # Plotly's distance between lines, in sizes of the type.

_EMS = (
    dict.fromkeys("ijlI.,:;'|!/ ft", 0.28)
    | dict.fromkeys("r()-", 0.34)
    | dict.fromkeys("cksvxyz", 0.5)
    | dict.fromkeys("mwM%", 0.85)
    | dict.fromkeys("W@—…", 1.0)
)
_FIRST_WIDE_CHARACTER = "\u2e80"  # Chinese, Japanese and Korean characters are square.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def text_width(text: str, size: float = SMALL) -> float:
    """In pixels, and rather too wide than too narrow."""

    def ems(character: str) -> float:
        usual = 1 if character >= _FIRST_WIDE_CHARACTER else 0.72 if character.isupper() else 0.57
        return _EMS.get(character, usual)

    return size * sum(map(ems, text))


def wrap(text: str, width: float, size: float = SMALL) -> list[str]:
    """Lines of plain text that fit in `width`."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        line = ""
        for word in _words(paragraph, width, size):
            if line and text_width(f"{line} {word}", size) > width:
                lines.append(line)
                line = word
            else:
                line = f"{line} {word}".lstrip()
        lines += [line] * bool(line)
    return lines


def _words(text: str, width: float, size: float) -> Iterator[str]:
    """A word that is longer than a line comes in pieces."""
    for word in text.split():
        piece = ""
        for character in word:
            if piece and text_width(piece + character, size) > width:
                yield piece
                piece = ""
            piece += character
        yield piece


def shortened(text: str, width: float) -> str:
    return text if text_width(text) <= width else wrap(text, width - SMALL)[0] + "…"


def marked_up(*lines: str) -> str:
    """Plain lines as Plotly's text. Arial has no subscript digits of its own."""
    text = "<br>".join(plain(_NOT_IN_XML.sub(" ", line)) for line in lines)
    return text.replace("₁", "<sub>1</sub>").replace("₂", "<sub>2</sub>")


def unmarked(text: object) -> str:
    """Plotly's text as plain lines."""
    return html.unescape(re.sub("<[^>]*>", "", str(text).replace("<br>", "\n")))

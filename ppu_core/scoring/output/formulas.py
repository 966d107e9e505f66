"""Keeping a spreadsheet from running the text of a CSV file."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.tables.cells import matches

_OTHER_SEPARATOR = {",": ";", ";": ","}
_MAY_RUN = r'(^|[,;\t\r\n])[\s"]*[-+@=－＋＠＝]|^[\t\r]'
_FORMULA = r'^[\s"]*([=＝]|[-+@－＋＠]\s*\S)|^[\t\r]'
_OPENS_AT_A_TAB = r'^[\s"]*[-+@－＋＠].*\t$'  # If the tab parts nothing, the formula goes on.
# These can call nothing: signed amounts, and the likes of telephone numbers.
_HARMLESS = (
    r"^\s*[-+]\p{Sc}? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%\p{Sc}]?\s*$"
    r"|^[-+\d ()\[\]\x{a0}]*$|^[-+][-+\d ()./]*$"
)
_TRIED_FIRST = 20


def _are_numbers(text: pa.Array) -> bool:
    """Whether every cell is blank or a plain, finite number."""
    try:
        numbers = text.filter(pc.not_equal(text, "")).cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return bool(pc.all(pc.is_finite(numbers), min_count=0).as_py())


def guarded(text: pa.Array, separator: str) -> pa.Array:
    """An apostrophe before all that a spreadsheet would run; `text` itself if there is nothing.

    Under other regional settings, a spreadsheet splits a cell at the other separator, at tabs and
    at line ends, so each such piece is guarded too.
    """
    if _are_numbers(text[:_TRIED_FIRST]) and _are_numbers(text):  # Far quicker than the patterns.
        return text
    suspect = matches(text, _MAY_RUN).copy()
    if suspect.any():
        suspect[suspect] = ~matches(text.filter(suspect), _HARMLESS)
    if not suspect.any():
        return text
    breaks = re.compile(rf"(?<=[{_OTHER_SEPARATOR[separator]}\t\r\n])")
    cells = pa.array([breaks.split(cell) for cell in text.filter(suspect).to_pylist()])
    pieces = cells.flatten()
    bare = pc.utf8_rtrim(pieces, ",;\t\r\n")
    runs = matches(bare, _FORMULA) & ~matches(bare, _HARMLESS)
    runs |= matches(pieces, _OPENS_AT_A_TAB)
    firsts = cells.offsets[:-1].to_numpy()
    runs[firsts] |= matches(text.filter(suspect), _FORMULA)
    if not runs.any():
        return text
    pieces = pc.if_else(runs, pc.utf8_replace_slice(pieces, 0, 0, "'"), pieces)
    joined = pc.binary_join(pa.ListArray.from_arrays(cells.offsets, pieces), "")
    return pc.replace_with_mask(text, pa.array(suspect), joined.cast(text.type))

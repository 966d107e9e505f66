"""Decoding text files, with a note when the encoding had to be assumed.

Windows code pages cannot be told apart in a table that is mostly digits, so no attempt is made.
"""

import codecs
import re

import chardet

from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted

ASSUMED = "cp1252"
CODE_PAGES = {
    ASSUMED: "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Western, Mac",
    "cp850": "Western, DOS",
}

_RECOGNISED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", ASSUMED]
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FIX = "Save the file as CSV UTF-8, or name its encoding: encoding=, --encoding or the page's menu."
_NON_ASCII = re.compile(rb"[\x80-\xff]")
_WORD = re.compile(r"[@-~\x80-\x9f\xa1-\uffff]+")
_PUNCTUATION = "«»“”‘’„…–—¿¡"
_CHECKED_BYTES = 2**20
_PREVIEW_LENGTH = 30
_MAX_BYTES_PER_CHARACTER = 4
_CELL_BOUNDARY = re.compile(r'[\r\n,;\t|"]')
_MIN_FOREIGN_LETTERS = 3  # Western words seldom have this many accented letters.


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """Return the text as UTF-8, and a note if its encoding was assumed.

    A byte-order mark takes precedence over `encoding`.
    """
    chosen = encoding if encoding and not data.startswith(_BYTE_ORDER_MARKS) else _recognise(data)
    if chosen is None:
        raise InputError(f"The file is neither text in a known encoding nor a workbook. {_FIX}")
    is_assumed = chosen == ASSUMED and not encoding and not data.isascii()
    if is_assumed:
        _check_western(data)
    try:
        utf8 = data.decode(chosen).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        row = data[: getattr(error, "start", 0)].decode(chosen, "ignore").count("\n") + 1
        raise InputError(f"Row {row:,} is not in the encoding {quoted(chosen)}. {_FIX}") from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {quoted(chosen)}. Give one such as utf-8, cp1250 or cp932."
        ) from None
    note = None
    if is_assumed:
        note = (
            "The file is not UTF-8, so the encoding Windows-1252 was assumed, which gives "
            f"{quoted(_affected_cell(data, ASSUMED))}. If that looks wrong, name the encoding."
        )
    return data if utf8 == data else utf8, note  # One copy in memory, not two.


def previews(data: bytes) -> dict[str, str]:
    """Return a sample cell in each code page that can decode it, or nothing for Unicode."""
    if data.isascii() or _recognise(data) not in (ASSUMED, None) or not _NON_ASCII.search(data):
        return {}
    cells = {name: _affected_cell(data, name) for name in CODE_PAGES}
    return {name: cell for name, cell in cells.items() if "\ufffd" not in cell}


def _recognise(data: bytes) -> str | None:
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_RECOGNISED)[
        "encoding"
    ]
    return found and codecs.lookup(found).name


def _first_non_ascii(data: bytes) -> int:
    found = _NON_ASCII.search(data)
    return found.start() if found else 0


def _affected_cell(data: bytes, encoding: str) -> str:
    """The first cell that is not plain ASCII, or its part around the first such letter."""
    at = _first_non_ascii(data)
    before = _CELL_BOUNDARY.split(data[max(at - _PREVIEW_LENGTH, 0) : at].decode())[-1]
    after = data[at : at + _MAX_BYTES_PER_CHARACTER * _PREVIEW_LENGTH].decode(encoding, "replace")
    return (before + _CELL_BOUNDARY.split(after)[0][:_PREVIEW_LENGTH]).strip()


def _check_western(data: bytes) -> None:
    """Refuse a file that mixes UTF-8 with another encoding, or that is in another alphabet."""
    rows = [(number, row) for number, row in enumerate(data.splitlines(), 1) if not row.isascii()]
    utf8 = {number for number, row in rows if row.decode(errors="ignore").encode() == row}
    others = [(number, row) for number, row in rows if number not in utf8]
    if others and len(utf8) >= len(others):
        raise InputError(
            f"Row {others[0][0]:,} is in another encoding than the rest of the file, which is "
            "UTF-8. Type that row again, and save the file as CSV UTF-8."
        )
    text = b" ".join(row for _, row in others)[:_CHECKED_BYTES].decode(ASSUMED, "replace")
    words = dict.fromkeys(word for word in _WORD.findall(text) if not word.isascii())
    foreign = [word for word in words if _is_foreign(word)]
    if len(foreign) > sum(len(word) >= _MIN_FOREIGN_LETTERS for word in words) / 2:
        raise InputError(
            "The file's encoding is not UTF-8, and its text is not Western: as Windows-1252, it "
            f"has words like {quoted(foreign[0], 20)}. {_FIX}"
        )
    for number, row in rows:
        # A row can be valid UTF-8 by chance. It is not chance if that gives a word of the others.
        if number in utf8 and any(word in words for word in _WORD.findall(row.decode())):
            raise InputError(
                f"Row {number:,} is in the encoding UTF-8, and the rest of the file is not. Type "
                "that row again, and save the file as CSV UTF-8."
            )


def _is_foreign(word: str) -> bool:
    """Say whether a word is mostly accented letters, as other alphabets are in Windows-1252."""
    word = word.strip(_PUNCTUATION)
    accented = [letter for letter in word if not letter.isascii()]
    if len(accented) < max(_MIN_FOREIGN_LETTERS, len(word) / 2) or len(set(accented)) < 2:
        return False
    return (
        len(accented) > _MIN_FOREIGN_LETTERS
        or len(accented) == len(word)
        or not "".join(accented).isalpha()
    )

"""Decoding text files, with a note when the encoding had to be assumed.

Windows code pages cannot be told apart in a table that is mostly digits, so no attempt is made.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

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
_CHECKED_BYTES, _JUDGED_BYTES = 2**20, 2**23
_PREVIEW_LENGTH = 30
_MAX_BYTES_PER_CHARACTER = 4
_CELL_BOUNDARY = re.compile(r'[\r\n,;\t|"]')
_MIN_FOREIGN_LETTERS = 3  # Western words seldom have this many accented letters.


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """Return the text as UTF-8, and a note if its encoding was assumed."""
    chosen, note = _choose(data, encoding, _foreign_rows(data))
    utf8 = b"".join(decoded([data], chosen))
    return data if utf8 == data else utf8, note  # One copy in memory, not two.


def choose_encoding(blocks: Iterable[bytes], encoding: str | None) -> tuple[str, str | None]:
    """The encoding of a file of any size, and a note if it was assumed.

    It is judged by the rows that are not plain ASCII, wherever they are.
    """
    rows: list[tuple[int, bytes]] = []
    head, rest, above = b"", b"", 0
    for block in chain(blocks, [b"\n"]):
        head = head or block
        if encoding or head.startswith(_BYTE_ORDER_MARKS) or b"\0" in head:
            return _choose(head, encoding, [])
        block = rest + block
        end = max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1
        rows += _foreign_rows(block[:end], above)
        rest, above = block[end:], above + (block.count(b"\n") or block.count(b"\r", 0, end))
        if sum(len(row) for _, row in rows) + len(rest) > _JUDGED_BYTES:
            break
    plain = head[: _first_non_ascii(head) if not head.isascii() else None][:_CHECKED_BYTES]
    return _choose(b"\n".join([plain, *(row for _, row in rows)]), encoding, rows)


def decoded(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """A file's consecutive blocks as UTF-8, without a byte-order mark."""
    above = 0
    try:
        b"a".decode(encoding, "ignore")  # Refuses codecs that are not for text, such as zip.
        decoder, mark = codecs.getincrementaldecoder(encoding)(), "\ufeff"
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding {quoted(encoding)}. Give one such as utf-8, cp1250 or cp932."
        ) from None
    for block in chain(blocks, [b""]):
        try:
            utf8 = decoder.decode(block, final=not block).removeprefix(mark).encode()
        except UnicodeError as error:
            before = block[: getattr(error, "start", 0)].decode(encoding, "ignore")
            row = above + before.count("\n") + 1
            raise InputError(
                f"Row {row:,} is not in the encoding {quoted(encoding)}. {_FIX}"
            ) from None
        if utf8:
            above, mark = above + utf8.count(b"\n"), ""
            yield utf8


def _choose(
    data: bytes, encoding: str | None, rows: Iterable[tuple[int, bytes]]
) -> tuple[str, str | None]:
    """A byte-order mark takes precedence over `encoding`. `rows` are those that are not ASCII."""
    chosen = encoding if encoding and not data.startswith(_BYTE_ORDER_MARKS) else _recognise(data)
    if chosen is None:
        raise InputError(f"The file is neither text in a known encoding nor a workbook. {_FIX}")
    if chosen != ASSUMED or encoding or data.isascii():
        return chosen, None
    _check_western(list(rows))
    return chosen, (
        "The file is not UTF-8, so the encoding Windows-1252 was assumed, which gives "
        f"{quoted(_affected_cell(data, ASSUMED))}. If that looks wrong, name the encoding."
    )


def _foreign_rows(data: bytes, above: int = 0) -> Iterator[tuple[int, bytes]]:
    """The rows that are not plain ASCII, with their numbers."""
    if not data.isascii():
        yield from ((n, r) for n, r in enumerate(data.splitlines(), above + 1) if not r.isascii())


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


def _check_western(rows: list[tuple[int, bytes]]) -> None:
    """Refuse a file that mixes UTF-8 with another encoding, or that is in another alphabet."""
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

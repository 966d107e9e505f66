"""Telling free text from categories, and from names and addresses."""

import re

import numpy as np

from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.identifiers import name_words

_NAMES_A_TEXT = re.compile(
    r"\b(text|review|comment|description|title|headline|subject|summary|message|note|feedback"
    r"|tweet|question|query|answer|complaint|remark|memo|product|item|kommentar|beschreibung)s?\b"
)
_NAMES_A_PARTY = re.compile(
    r"names?\b|addr|adres|stra(ss|ß)e|anschrift|direcci|\b(nom|nombre|naam|street|city|town|dest"
    r"|destination|location|place|url|link|path|phone|contact|company|employer|id|uuid|guid|by)\b"
)
_NAMES_THE_TEXT_OF = re.compile(r"\b(name|id|author|by|url|link|address)$")
_NAMES_A_THING = re.compile(r"(product|item) name")
_ADDRESS = (
    r"^\d+[a-z]?,? \S.*(,|\b(st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|blvd|court|rue)\b)"
    r"|(\b[a-z]{2}|,) \d{5}(-\d{4})?$|\d[a-z]?,? \d{4,5} \D+$|\b[a-z]{1,2}\d\w? \d[a-z]{2}$"
    r"|\S@\S+$"
)
# Thai, Japanese and Chinese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{1,2}|(?<!\S)\W*[^\W\d_]")

_SAMPLE_VALUES, _SAMPLE_CHARACTERS = 300, 500
# Mean numbers of words.
_MIN_WORDS, _MIN_NAMED_WORDS, _MIN_REPEATED_WORDS = 2.5, 1.5, 4
_MAX_NAME_WORDS, _MAX_ADDRESS_WORDS = 6, 12
# Phrases that repeat more than this are categories.
_MIN_VALUES, _MIN_REPEATED_VALUES, _MAX_ROWS_EACH, _MAX_CATEGORIES = 10, 30, 10, 100


def is_free_text(column: Column, or_names: bool = False) -> bool:
    """Whether the column holds varied phrases. Names and addresses count only with `or_names`."""
    if column.kind != "category":
        return False
    counts = np.bincount(column.values[~column.missing()])
    used = np.flatnonzero(counts)
    if len(used) < _MIN_VALUES:
        return False
    sample = column.levels[used[:: 1 + len(used) // _SAMPLE_VALUES]].str[:_SAMPLE_CHARACTERS]
    n_words = float(np.mean([len(_WORD.findall(text)) for text in sample]))
    name = name_words(column.name)
    is_named = bool(
        _NAMES_A_THING.fullmatch(name)
        or (_NAMES_A_TEXT.search(name) and not _NAMES_THE_TEXT_OF.search(name))
    )
    rows_each = int(counts.sum()) / len(used)
    is_varied = len(used) > _MAX_CATEGORIES or (
        len(used) >= _MIN_REPEATED_VALUES and rows_each <= _MAX_ROWS_EACH
    )
    if rows_each < 2:
        has_phrases = n_words >= (_MIN_NAMED_WORDS if is_named else _MIN_WORDS)
    else:
        has_phrases = is_varied and n_words >= _MIN_REPEATED_WORDS
    if not has_phrases or is_named or n_words > _MAX_ADDRESS_WORDS or (or_names and rows_each < 2):
        return has_phrases
    are_addresses = np.mean([bool(re.search(_ADDRESS, text)) for text in sample]) > 0.5
    are_names = column.style.capitalised and n_words <= _MAX_NAME_WORDS
    return not (are_addresses or are_names or _NAMES_A_PARTY.search(name))

"""Uploaded tables. They, and all that follows from them, stay in the visitor's session."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.tables.parse.table import ParsedTable, parse_table
from ppu_core.tables.read.decoding import CODE_PAGES
from ppu_core.tables.read.reading import Choices, read_table, reading_choices

Result = TypeVar("Result")

_PRIVATE_MEGABYTES = 100


@dataclass(frozen=True, eq=False)
class Upload:
    """`key` differs for every upload, whatever its name and contents."""

    key: str
    name: str
    frame: pd.DataFrame

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @cached_property
    def parsed(self) -> ParsedTable:
        """Parsed at first use, and kept for as long as the upload is."""
        return parse_table(self.frame)


def remember(slot: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """The visitor's last result in this slot, if it has the same key."""
    kept = st.session_state.get(f"kept:{slot}")
    if kept is None or kept[0] != key:
        del kept
        forget(slot)  # First, to make room for the next.
        kept = st.session_state[f"kept:{slot}"] = key, compute()
    return kept[1]


def forget(*slots: str) -> None:
    for slot in slots:
        st.session_state.pop(f"kept:{slot}", None)


def private_cache() -> StageCache:
    return remember("stages", None, lambda: StageCache(_PRIVATE_MEGABYTES))


def table_uploader(label: str, slot: str, help: str | None = None) -> Callable[[], Upload | None]:
    """Draw an uploader now. Reading waits for the call, so that a bad file hides no control."""
    file, menus = st.file_uploader(label, key=slot, help=help), st.empty()

    def read() -> Upload | None:
        if file is None:
            forget(slot, f"{slot}:choices")
            return None
        try:
            choices = remember(
                f"{slot}:choices", file.file_id, lambda: reading_choices(file.getvalue())
            )
            with menus:
                options = _choose(choices, f"{slot}:{file.file_id}")
            key = ":".join([file.file_id, *filter(None, options.values())])
            return remember(
                slot, key, lambda: Upload(key, file.name, read_table(file.getvalue(), **options))
            )
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None

    return read


def _choose(choices: Choices, key: str) -> dict[str, str | None]:
    """A menu of the file's sheets or encodings, if it has several."""
    look: dict[str, Any] = {"index": None, "key": f"{key}:choice"}
    if len(choices.sheets) > 1:
        first = "The first with a table"
        return {"sheet": st.selectbox("Sheet", choices.sheets, placeholder=first, **look)}
    if choices.encodings:
        names = {name: f"{cell} ({CODE_PAGES[name]})" for name, cell in choices.encodings.items()}
        look |= {"format_func": names.get, "placeholder": "Pick the one that reads right"}
        return {"encoding": st.selectbox("Encoding", list(names), **look)}
    return {}


@cache
def sample_table() -> Upload:
    return Upload("sample", "sample_orders.csv", read_table(ASSETS / "sample_orders.csv"))

"""Uploaded tables. They, and all that follows from them, stay in the visitor's session."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.tables.parse.table import ParsedTable, parse_table
from ppu_core.tables.read.decoding import CODE_PAGES
from ppu_core.tables.read.reading import Choices, file_contents, read_table, reading_choices
from ppu_core.ui.leaving import sweep_soon
from ppu_core.ui.text import plain

Result = TypeVar("Result")

LASTING: dict[str, Any] = {"persist_state": "session"}
"""For a widget about an upload: its value outlasts a visit to another page.

Put the upload's key into the widget's, and the value is dropped when the upload is.
"""

FINGERPRINT_DIGITS = 10

_PRIVATE_MEGABYTES = 100


@dataclass(frozen=True, eq=False)
class Upload:
    """`key` differs for every upload, whatever its name and contents.

    `fingerprint` is the same whenever the same file is read in the same way.
    """

    key: str
    name: str
    frame: pd.DataFrame
    fingerprint: str = ""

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


@dataclass
class _Holder:
    """`n_taken` is in the uploader's key, so that each file taken leaves an empty uploader."""

    file: UploadedFile | None = None
    n_taken: int = 0


def held_file(slot: str) -> UploadedFile | None:
    """The file that the visitor has uploaded to this slot, and not removed."""
    return _holder(slot).file


def file_uploader(
    label: str,
    slot: str,
    help: str | None = None,
    on_remove: Callable[[], object] | None = None,
    name_area: DeltaGenerator | None = None,
) -> UploadedFile | None:
    """An uploader whose file stays until the visitor removes or replaces it.

    Streamlit's own forgets its file on another page, and cannot be handed one back. So the session
    takes the file over, and names it beside a Remove button: in `name_area`, or else below.
    """
    holder = _holder(slot)
    key = f"{slot}:uploader:{holder.n_taken}"

    def take() -> None:
        file = st.session_state.get(key)
        if isinstance(file, UploadedFile) and file != holder.file:
            _release(holder)
            holder.file, holder.n_taken = file, holder.n_taken + 1
            _drop_from_streamlit(file)

    def remove() -> None:
        _release(holder)
        if on_remove:
            on_remove()

    with st.container(gap="xxsmall"):
        st.file_uploader(label, key=key, help=help, on_change=take)
        if holder.file:
            with (name_area or st).container(
                horizontal=True, vertical_alignment="center", wrap=False
            ):
                st.caption(plain(holder.file.name), width="stretch", wrap=False)
                st.button("Remove", key=f"{slot}:remove", on_click=remove, type="tertiary")
    return holder.file


def _holder(slot: str) -> _Holder:
    holder: _Holder = st.session_state.setdefault(f"held:{slot}", _Holder())
    return holder


def _release(holder: _Holder) -> None:
    """Drop the file, and every choice and result whose key names it."""
    if holder.file is None:
        return
    for name in map(str, list(st.session_state)):
        key = st.session_state[name][0] if name.startswith("kept:") else name
        if holder.file.file_id in str(key):
            del st.session_state[name]
    forget("stages")
    holder.file = None
    sweep_soon()


def _drop_from_streamlit(file: UploadedFile) -> None:
    """Or its store would hold the bytes until the session ends, even after Remove."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def table_uploader(
    label: str,
    slot: str,
    help: str | None = None,
    on_remove: Callable[[], object] | None = None,
    name_area: DeltaGenerator | None = None,
) -> Callable[[], Upload | None]:
    """Draw an uploader now. Reading waits for the call, so that a bad file hides no control."""
    file, menus = file_uploader(label, slot, help, on_remove, name_area), st.empty()

    def read() -> Upload | None:
        if file is None:
            return None
        contents = cache(lambda: file_contents(file.getvalue()))  # Unpacked once, if at all.
        try:
            choices = remember(f"{slot}:choices", file.file_id, lambda: reading_choices(contents()))
            with menus:
                options = _choose(choices, f"{slot}:{file.file_id}")
            key = ":".join([file.file_id, *filter(None, options.values())])
            return remember(slot, key, lambda: _read(key, file, contents(), options))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None

    return read


def _read(key: str, file: UploadedFile, contents: bytes, options: dict[str, str | None]) -> Upload:
    hashed = hashlib.sha256(file.getvalue())
    hashed.update(repr(options).encode())
    fingerprint = hashed.hexdigest()[:FINGERPRINT_DIGITS]
    return Upload(key, file.name, read_table(contents, **options), fingerprint)


def _choose(choices: Choices, key: str) -> dict[str, str | None]:
    """A menu of the file's sheets or encodings, if it has several."""
    look: dict[str, Any] = {"index": None, "key": f"{key}:choice", **LASTING}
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

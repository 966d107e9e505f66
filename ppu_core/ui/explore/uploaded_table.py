"""A visitor's table in place of the toy problem, and what a link and a download say of it."""

import re
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Parameter
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.landscapes import Landscape
from ppu_core.scoring.output.export import to_csv
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.explore.editing import two_columns
from ppu_core.ui.uploads import FINGERPRINT_DIGITS, Upload, held_file, table_uploader

_SLOT, _AWAITED = "explore:upload", "explore:awaited"
_MAX_REFERENCE_CHARACTERS = 40


class _TableReference(Parameter):
    """A file's fingerprint and the positions of three columns: no name and no cell of the table."""

    def check(self, value: Any) -> str:
        # Even a damaged reference shows that the link's edits were not made on a toy problem.
        return str(value)[:_MAX_REFERENCE_CHARACTERS]


_REFERENCE = re.compile(rf"(\w{{{FINGERPRINT_DIGITS}}})-([0-9]+)-([0-9]+)-([0-9]+)")
TABLE = _TableReference("table", "the uploaded table", "")


def read_upload(controls: Controls, sidebar: Sidebar) -> Dataset | None:
    """Draw the uploader and the choice of columns. Gives None without an upload."""
    linked = controls.value(TABLE)
    # First the link's own problem, so that its edits never pass to a table that it was not made on.
    controls.enter_problem(linked or controls.peek("problem"))
    with st.sidebar.expander("Use your own table", expanded=bool(linked or held_file(_SLOT))):
        table = table_uploader(
            "Two numeric columns and a class",
            _SLOT,
            on_remove=lambda: controls.keep(TABLE, ""),
            name_area=sidebar.front,
        )()
    if not linked:
        st.session_state.pop(_AWAITED, None)
    if table is None:
        return None
    awaited = st.session_state.get(_AWAITED, "")
    preferred = _linked_columns(awaited, table)
    with sidebar.front:
        if awaited and not preferred:
            st.caption("This is not the table that the link was made with, so it starts unedited.")
        data = two_columns(table, preferred)
    if preferred:
        del st.session_state[_AWAITED]
    controls.enter_problem(controls.keep(TABLE, _reference(table, data)))
    return data


def ask_for_table(controls: Controls) -> None:
    """Stand in for the maps of a link whose table this visitor has not uploaded."""
    st.session_state[_AWAITED] = controls.peek(TABLE)
    st.info(
        "This link needs the table that it was made with, and a link never holds a table. Upload "
        "the same file in the sidebar to get the same columns, edits and picture."
    )
    st.button("Open a toy problem instead", on_click=controls.keep, args=(TABLE, ""))


def grid_csv(shown: Landscape) -> str | bytes:
    """A table's names are text from outside, so they are guarded as a scored table's are."""
    rows = shown.table()
    return to_csv(rows) if shown.data.origin else rows.to_csv(index=False)


def _reference(table: Upload, data: Dataset) -> str:
    assert data.origin is not None
    names = list(table.parsed.columns)
    positions = (names.index(name) for name in (data.origin.target, *data.axis_names))
    return "-".join([table.fingerprint, *map(str, positions)])


def _linked_columns(reference: str, table: Upload) -> list[str]:
    """The class and the two axes that a link names, if it was made with this table."""
    found, names = _REFERENCE.fullmatch(reference), list(table.parsed.columns)
    if not found or found[1] != table.fingerprint:
        return []
    positions = [int(position) for position in found.groups()[1:]]
    return [names[position] for position in positions] if max(positions) < len(names) else []

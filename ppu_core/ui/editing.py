"""The Explore page's own data: a visitor's two columns, and the tools that add and erase points."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.datasets import Dataset, table_dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.explore.edits import (
    EDITS,
    ERASE,
    MAX_EDITS,
    POINTS_PER_CLICK,
    TRUE_LABELS,
    Edit,
    around,
)
from ppu_core.figures.common.maps import Point
from ppu_core.tables.names import named_columns
from ppu_core.tables.parse.parsing import parse_columns
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.link import Link
from ppu_core.ui.pointing import POINT
from ppu_core.ui.uploads import Upload, remember

_MODE = Choice(
    "mode", "A click will", "inspect", {"inspect": "Inspect", "add": "Add", ERASE: "Erase"}
)


def two_columns(table: Upload) -> Dataset:
    """Draw the choice of two numeric columns and a label, and give their rows."""
    frame = table.frame
    columns, target = remember(
        "columns",
        table.key,
        lambda: (
            parse_columns(named_columns(frame), frame.attrs["separator"])[0],
            guess_target(frame),
        ),
    )
    names = list(columns)
    target = st.selectbox("Class", names, names.index(target), key=f"{table.key}:class")
    numeric = [name for name in names if columns[name].kind == "number" and name != target]
    if len(numeric) < 2:
        raise InputError(
            "A map needs two numeric columns beside the class. Pick another class or table."
        )
    # Measurements first: an identifier or a count makes a poor first picture.
    first = sorted(numeric, key=lambda name: not (columns[name].values % 1 > 0).any())
    across, up = (
        st.selectbox(label, numeric, numeric.index(name), key=f"{table.key}:{label}")
        for label, name in zip(("Across", "Up"), first, strict=False)
    )
    return table_dataset(columns[across], columns[up], frame[target])


def toolbar(link: Link, data: Dataset, grid: Grid) -> Callable[[Point], None]:
    """Draw the modes and undo, and give what a click on a map then does."""
    bare: dict[str, Any] = {"label_visibility": "collapsed"}
    action, edits = link.control(_MODE, segmented=True, **bare), link.value(EDITS)
    if action == "add":
        truly = {TRUE_LABELS: "Labels as in truth"} if data.toy else {}
        labels = truly | {str(label): name for label, name in enumerate(data.class_names)}
        action = link.control(Choice("add", "Label", next(iter(labels)), labels), width=175, **bare)
    if edits:
        st.button("Undo", on_click=link.keep, args=(EDITS, edits[:-1]), type="tertiary")
        st.button("Reset", on_click=link.keep, args=(EDITS, ()), type="tertiary")

    def click(point: Point) -> None:
        if action == "inspect":
            link.keep(POINT, point)
        elif len(edits) < MAX_EDITS:
            link.keep(EDITS, (*edits, Edit.at(action, point, grid, data)))

    return click


def is_editing(link: Link) -> bool:
    return link.peek(_MODE) != "inspect"


def edit_report(before: Pipeline, now: Pipeline, edits: tuple[Edit, ...]) -> str:
    """What the edits did to the uncertainty around the last one."""
    if not edits:
        return f"Click a map to add {POINTS_PER_CLICK} points there, or to erase those nearby."
    old, new = around(before, edits[-1]), around(now, edits[-1])
    text = (
        "Around the last edit, against the unedited data: epistemic uncertainty "
        f"**{old.epistemic.mean():.3f} → {new.epistemic.mean():.3f}** nats, and aleatoric "
        f"**{old.aleatoric.mean():.3f} → {new.aleatoric.mean():.3f}**."
    )
    if now.settings.classifier.memorises:
        text += (
            " This classifier follows single labels, so label noise shows as disagreement, and "
            "more data does not remove it. Try logistic regression on the blobs."
        )
    return text + f" That is the limit of {MAX_EDITS} edits." * (len(edits) == MAX_EDITS)

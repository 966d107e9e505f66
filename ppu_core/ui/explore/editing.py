"""Changing the Explore page's data: a visitor's two columns, and adding and erasing points."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.datasets import Dataset, table_dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.requests import Point
from ppu_core.experiments.studies.explore.edits import (
    BRUSH_SHARE,
    EDITS,
    ERASE,
    MAX_EDITS,
    POINTS_PER_CLICK,
    TRUE_LABELS,
    Edit,
)
from ppu_core.experiments.studies.explore.maps import ExploreDetails
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.pointing import POINT
from ppu_core.ui.live.maps import Pointer
from ppu_core.ui.uploads import LASTING, Upload, remember

_MODE = Choice(
    "mode", "A click will", "inspect", {"inspect": "Inspect", "add": "Add", ERASE: "Erase"}
)


def two_columns(table: Upload, preferred: Sequence[str] = ()) -> Dataset:
    """Draw the choice of a label and two numeric columns, which starts at `preferred` if given.

    Gives their rows: the very same object for as long as the upload and the choice stay the same.
    """
    columns = table.parsed.columns

    def pick(label: str, options: list[str], *firsts: str) -> str:
        first = options.index(next(name for name in firsts if name in options))
        return st.selectbox(label, options, first, key=f"{table.key}:{label}", **LASTING)

    guess = remember("explore:target", table.key, lambda: guess_target(table.parsed))
    target = pick("Class", list(columns), *preferred[:1], guess)
    numeric = [name for name in columns if columns[name].kind == "number" and name != target]
    if len(numeric) < 2:
        raise InputError(
            "A map needs two numeric columns beside the class. Pick another class or table."
        )
    # Measurements first: an identifier or a count makes a poor first picture.
    first = sorted(numeric, key=lambda name: not (columns[name].values % 1 > 0).any())
    across = pick("Across", numeric, *preferred[1:2], first[0])
    up = pick("Up", numeric, *preferred[2:], first[1])
    return remember(
        "explore:data",
        (table.key, target, across, up),
        lambda: table_dataset(columns[across], columns[up], table.frame[target]),
    )


def toolbar(controls: Controls, data: Dataset, grid: Grid) -> Pointer:
    """Draw the modes and undo, and give what a click on a map then does."""
    bare: dict[str, Any] = {"label_visibility": "collapsed"}
    action, edits = controls.control(_MODE, segmented=True, **bare), controls.value(EDITS)
    if action == "add":
        truly = {TRUE_LABELS: "Labels as in truth"} if data.toy and data.toy.has_truth else {}
        labels = truly | {str(label): name for label, name in enumerate(data.class_names)}
        action = controls.control(
            Choice("add", "Label", next(iter(labels)), labels), width=175, **bare
        )
    if edits:
        st.button("Undo", on_click=controls.keep, args=(EDITS, edits[:-1]), type="tertiary")
        st.button("Reset", on_click=controls.keep, args=(EDITS, ()), type="tertiary")

    def click(point: Point) -> None:
        if action == "inspect":
            controls.keep(POINT, point)
        elif len(so_far := controls.peek(EDITS)) < MAX_EDITS:
            controls.keep(EDITS, (*so_far, Edit.at(action, point, grid, data)))

    return Pointer(click, brush=0 if action == "inspect" else BRUSH_SHARE)


def is_editing(controls: Controls) -> bool:
    return controls.peek(_MODE) != "inspect"


def edit_report(details: ExploreDetails) -> str:
    """What the edits did to the uncertainty around the last one."""
    if details.edit_effect is None:
        return f"Click or drag on a map to add {POINTS_PER_CLICK} points at a time, or to erase."
    request, old, new = details.maps.request, details.edit_effect.before, details.edit_effect.after
    text = (
        "Around the last edit, against the unedited data: epistemic uncertainty "
        f"**{old.epistemic.mean():.3f} → {new.epistemic.mean():.3f}** nats, and aleatoric "
        f"**{old.aleatoric.mean():.3f} → {new.aleatoric.mean():.3f}**."
    )
    if request.settings.classifier.memorises:
        text += (
            " This classifier follows single labels, so label noise shows as disagreement, and "
            "more data does not remove it. Try logistic regression on the blobs."
        )
    return text + f" That is the limit of {MAX_EDITS} edits." * (len(request.edits) == MAX_EDITS)

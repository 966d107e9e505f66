"""What a plug-in may be called."""

import re
from collections.abc import Mapping
from typing import Any

from ppu_core.base.declarations import Declaration
from ppu_core.base.errors import InputError
from ppu_core.base.registry import plugins
from ppu_core.data.toys import PROBLEMS
from ppu_core.experiments.studies.compare import DIMENSIONS
from ppu_core.experiments.studies.scoreboard.data import SOURCE, UPLOAD
from ppu_core.experiments.studies.scoreboard.methods import BENCHMARK_METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.models.samplings import SAMPLINGS
from ppu_core.plugins.sliders import as_label

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
_MARKUP = "*`<>[]$\\"
_MAX_LABEL = 60
# A method's scores become the column `ppu_NAME` of a scored table, which must not replace another.
_COLUMNS = re.compile(
    r"prediction|(error|flip)_risk|novelty|decision|reason|set|label_doubt|(p|why)_.*"
    r"|rank|unsure|suggested_label"
)


def check_name(kind: str, name: Any) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"A plug-in's name comes first, and cannot be {name!r}. Start with a letter, and use "
            "up to 40 letters, digits, hyphens and underscores."
        )
    if known := plugins().get(name):
        if (other := type(known).__name__.lower()) != kind:
            raise InputError(
                f"{name!r} is the name of your {other}. Choose another for the {kind}."
            )
        return name
    menus = *_menus().values(), SAMPLINGS, DIMENSIONS["method"].variants, (UPLOAD, "values")
    if any(name in menu for menu in menus) or (kind == "method" and _COLUMNS.fullmatch(name)):
        raise InputError(f"{name!r} is a built-in name, which cannot be replaced. Choose another.")
    return name


def check_label(kind: str, name: str, label: Any) -> str:
    label = as_label(name) if label is None else label
    if not isinstance(label, str) or not 0 < len(label.strip()) <= _MAX_LABEL:
        raise InputError(f"label must be a text of 1 to {_MAX_LABEL} characters, not {label!r}.")
    if set(label) & set(_MARKUP):
        raise InputError(f"A label cannot hold any of {_MARKUP}, which a page takes for markup.")
    label = " ".join(label.split())
    if any(shown == label and key != name for key, shown in _menus()[kind].items()):
        raise InputError(f"Another {kind} has the label {label!r}. Give another with label=.")
    return label


def _menus() -> dict[str, Mapping[str, str]]:
    """For each kind, the label of everything that shares a menu with it."""

    def labels(entries: Mapping[str, Declaration]) -> dict[str, str]:
        return {name: entry.label for name, entry in entries.items()}

    rows = {name: row.label for name, row in BENCHMARK_METHODS.items()}
    return {
        "classifier": labels(CLASSIFIERS),
        "method": rows | dict(DIMENSIONS["method"].items.options),
        "problem": labels(PROBLEMS) | dict(SOURCE.options),
    }

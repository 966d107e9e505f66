"""What each column is used for, and why."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed, quoted
from ppu_core.tables.limits import MAX_CLASSES
from ppu_core.tables.names import require_name
from ppu_core.tables.parse.columns import Column, Kind
from ppu_core.tables.schema.free_text import is_free_text
from ppu_core.tables.schema.identifiers import Identifier, identify

Role = Literal["target", "feature", "group", "time", "prediction", "left out"]
Names = Iterable[Hashable] | Hashable

_MAX_LEAKAGE_WARNINGS = 3
_FEW, _SEVERAL = 3, 10  # Distinct values.
_NAMES_A_TARGET = re.compile(
    r"target|label|class(es)?|y|outcome|result|churn(ed)?|survived|default|fraud|diagnosis|species",
    re.IGNORECASE,
)


class NoFeaturesError(InputError):
    """Every column is left out."""


@dataclass(frozen=True)
class ColumnProfile:
    """`reason` is a phrase. `warning` is a sentence, for a feature that gives the target away."""

    name: str
    kind: Kind
    n_missing: int
    role: Role
    reason: str
    warning: str | None = None


def leakage_cautions(profile: Iterable[ColumnProfile]) -> list[str]:
    """Sentences on the features that give the target away: the first few in full."""
    warned = [entry for entry in profile if entry.warning]
    found = [str(entry.warning) for entry in warned[:_MAX_LEAKAGE_WARNINGS]]
    if rest := [entry.name for entry in warned[_MAX_LEAKAGE_WARNINGS:]]:
        found.append(f"These nearly give the target away too: {listed(rest)}.")
    return found


def assign_roles(
    columns: Mapping[str, Column], target: str | None, ignore: Names, keep: Names, group: Hashable
) -> list[ColumnProfile]:
    """`group` is a name, None to look for a repeating identifier, or False for no group."""
    roles = _chosen_roles(list(columns), target, ignore, keep, group)
    kept = {name for name, (role, _) in roles.items() if role == "feature"}
    texts = {name for name, column in columns.items() if is_free_text(column, name in kept)}
    repeating: dict[str, Identifier] = {}
    for name, column in columns.items():
        if name in roles:
            continue
        if reason := _useless(column):
            roles[name] = "left out", reason
        elif name not in texts and (identifier := identify(column)):
            roles[name] = "left out", identifier.reason
            if identifier.repeats:
                repeating[name] = identifier
        else:
            roles[name] = "feature", ""
    if group is None and repeating:
        name = max(sorted(repeating), key=lambda name: repeating[name].rank)
        roles[name] = "group", repeating[name].reason
    for name, column in columns.items():
        if column.kind == "empty" and roles[name][0] == "feature":
            roles[name] = "left out", "empty"
    return [
        ColumnProfile(
            name,
            "text" if name in texts else column.kind,
            int(column.missing().sum()),
            *roles[name],
        )
        for name, column in columns.items()
    ]


def _is_result(name: str) -> bool:
    return name.lower().startswith("ppu_")


def _useless(column: Column) -> str | None:
    if _is_result(column.name):
        return "a result of an earlier scoring"
    if column.kind == "empty":
        return "empty"
    missing = column.missing()
    # One value among blanks is a tick box.
    if not missing.any() and (column.values == column.values[0]).all():
        return "the same in every row"
    return None


def _chosen_roles(
    names: list[str], target: str | None, ignore: Names, keep: Names, group: Hashable
) -> dict[str, tuple[Role, str]]:
    choices: list[tuple[Names, Role, str, str]] = [
        (target, "target", "as the target", "the column to predict"),
        (ignore, "left out", "to ignore", "you chose to ignore it"),
        (keep, "feature", "to keep", "you chose to keep it"),
        (None if group is False else group, "group", "to group by", "you chose it"),
    ]
    roles: dict[str, tuple[Role, str]] = {}
    purposes: dict[str, str] = {}
    for chosen, role, purpose, reason in choices:
        for wanted in as_names(chosen):
            name = require_name(wanted, names, purpose)
            if purposes.setdefault(name, purpose) != purpose:
                raise InputError(
                    f"{quoted(name)} is named both {purposes[name]} and {purpose}. Pick one role."
                )
            if role == "feature" and _is_result(name):
                raise InputError(
                    f"{quoted(name)} is a result of an earlier scoring, so it cannot be a feature. "
                    "Leave it out, or rename it if it is not."
                )
            roles[name] = role, reason
    return roles


def as_names(chosen: Names) -> list[Hashable]:
    """A list, from one name, several or None."""
    if isinstance(chosen, Iterable) and not isinstance(chosen, str):
        return list(chosen)
    return [] if chosen is None else [chosen]


def likely_target(columns: Mapping[str, Column]) -> str:
    """A first guess: a column named like one, else the last with few values, else the last."""
    names = list(columns)

    def rank(name: str) -> tuple[bool, bool, bool, bool]:
        codes = columns[name].codes()
        count = len(np.unique(codes[codes >= 0]))
        usable = 2 <= count <= min(MAX_CLASSES, len(codes) / 2) and not _is_result(name)
        is_last = name == names[-1]
        return (
            usable,
            bool(_NAMES_A_TARGET.fullmatch(name)),
            is_last and count <= _SEVERAL,
            count <= _FEW,
        )

    return max(reversed(names), key=rank)

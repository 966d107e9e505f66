"""Options that several commands take, and how their values are written."""

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted

COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
COLUMNS = COLUMN | {"action": "append"}
FILE: dict[str, Any] = {"metavar": "FILE", "type": Path}


def add_limits(add: Callable[..., object]) -> None:
    add("--max-error", metavar="RATE", type=rate, help="such as 0.05 (the default) or 5%%")
    add(
        "--max-missed",
        metavar="[CLASS=]RATE",
        type=_class_limit,
        action=_CollectLimits,
        help="the share of a class that may be accepted under a wrong label, or none "
        "(repeatable; default: the same as --max-error)",
    )


def add_output(add: Callable[..., object]) -> None:
    add("--out", **FILE, help=".csv, .parquet or .xlsx (default: NAME_scored.csv, in this folder)")


def add_reading(add: Callable[..., object]) -> None:
    add("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp1250")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first that holds a table)")


def rate(text: str) -> float:
    try:
        return float(text.replace(",", ".").rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a rate such as 0.05 or 5%") from None


def confidence(text: str) -> float | str:
    try:
        return "average" if text.lower() in ("average", "on average") else rate(text)
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not 0.9, 90% or average") from None


def amount(text: str) -> float:
    """A comma is refused, since 1,000 could be one or a thousand."""
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not an amount such as 1000 or 2.5") from None


def class_cost(text: str) -> tuple[str, float]:
    name, _, cost = text.rpartition("=")  # A class such as <=50K has an equals sign of its own.
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} is not CLASS=AMOUNT, such as Yes=10")
    return name, amount(cost)


def class_column(text: str) -> tuple[str, str]:
    """Either side may have an equals sign of its own, as in `<=50K=p(y=0)`."""
    if not (pair := re.fullmatch(r"(.*?[^<>])=(.+)", text) or re.fullmatch(r"(.+?)=(.+)", text)):
        raise InputError("Write --probability as CLASS=COLUMN, such as Yes=p_yes.")
    return pair[1], pair[2]


def by_class(pairs: Sequence[tuple[str, Any]], option: str) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{option} names {quoted(twice[0])} twice. Name each class once.")
    return dict(pairs)


def _class_limit(text: str) -> tuple[str, float | bool]:
    name, _, limit = text.rpartition("=")
    return name or "*", False if limit.lower() == "none" else rate(limit)


class _CollectLimits(argparse.Action):
    """Builds `max_missed`: one limit for all classes, or a dict in which "*" is all the others."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        earlier = getattr(options, self.dest, {})
        limits = earlier if isinstance(earlier, dict) else {"*": earlier}
        name, limit = value
        if name in limits:
            which = "all classes" if name == "*" else quoted(name)
            raise argparse.ArgumentError(self, f"there are two limits for {which}")
        setattr(options, self.dest, limits | {name: limit} if limits or name != "*" else limit)

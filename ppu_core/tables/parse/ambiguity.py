"""Settling a value that can be read in two ways.

Each function takes an example, the style that the rest of the table proves, the style of the
training column, and the file's separator. It gives a style, and what was assumed if anything was,
as the end of a sentence about the example.
"""

from collections.abc import Callable

from ppu_core.tables.parse.columns import Style

Settle = Callable[[str, Style, Style, str | None], tuple[Style, str]]


def settle_mark(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    # A workbook's numbers never have decimal commas, and a comma-separated file's rarely do.
    is_point = "." in example and (separator == "" or (separator == "," and not table.decimal))
    if mark := "." if is_point else table.decimal:
        return Style(decimal=mark), ""
    mark = "," if separator == ";" and "," in example else known.decimal or "."
    if mark == known.decimal or (separator is None and "." in example):
        return Style(decimal=mark), ""
    return Style(decimal=mark), _assumed_mark(example, mark)


def settle_thousands(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    # Among stored numbers, only text can end in a zero, and so have thousands.
    if separator == "" and not example.endswith("0"):
        return settle_mark(example, table, known, separator)
    mark = "," if "." in example else "."
    if mark in (table.decimal, known.decimal):
        return Style(decimal=mark), ""
    return Style(decimal=mark), _assumed_mark(example, mark)


def _assumed_mark(example: str, mark: str) -> str:
    meaning = "a decimal mark" if mark in example else "a thousands separator"
    return (
        f"is ambiguous, and was read as having {meaning}. If that is wrong, save the column "
        "with two decimals."
    )


def settle_options(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    """A decimal point in the result means that the commas part options."""
    if table.decimal == ",":
        return Style(decimal=","), ""
    if table.decimal == "." or separator == ",":
        return Style(decimal="."), read_as("a list of options")
    return Style(decimal=","), read_as("a number, not a list of options")


def read_as(meaning: str) -> str:
    return f"is ambiguous, and was read as {meaning}."


def settle_order(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    for day_first in (table.day_first, known.day_first):
        if day_first is not None:
            return Style(day_first=day_first), ""
    day_first = separator == ";" or table.decimal == ","
    return Style(day_first=day_first), (
        f"is ambiguous, and was read {'day' if day_first else 'month'} first. If that is wrong, "
        "write dates like 2024-01-31."
    )

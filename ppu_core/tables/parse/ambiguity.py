"""Deciding how to read a value that can be read in two ways.

Each function takes an example, the style of the table's unambiguous columns, the style of the
training column, and the file's cell separator. It returns a style, and what was assumed, if
anything, as the end of a sentence about the example.
"""

from collections.abc import Callable

from ppu_core.tables.parse.columns import Style

Settle = Callable[[str, Style, Style, str | None], tuple[Style, str]]


def settle_decimal_separator(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    """Choose the decimal separator for a value like `1.234`."""
    # A workbook's numbers never have decimal commas, and a comma-separated file's rarely do.
    is_point = "." in example and (separator == "" or (separator == "," and not table.decimal))
    if decimal := "." if is_point else table.decimal:
        return Style(decimal=decimal), ""
    decimal = "," if separator == ";" and "," in example else known.decimal or "."
    if decimal == known.decimal or (separator is None and "." in example):
        return Style(decimal=decimal), ""
    return Style(decimal=decimal), _assumed_separator(example, decimal)


def settle_thousands(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    """Choose the decimal separator for a value like `1.200`, which seems to have thousands."""
    # Among stored numbers, only text can end in a zero, and so have thousands.
    if separator == "" and not example.endswith("0"):
        return settle_decimal_separator(example, table, known, separator)
    decimal = "," if "." in example else "."
    if decimal in (table.decimal, known.decimal):
        return Style(decimal=decimal), ""
    return Style(decimal=decimal), _assumed_separator(example, decimal)


def _assumed_separator(example: str, decimal: str) -> str:
    meaning = "a decimal separator" if decimal in example else "a thousands separator"
    return (
        f"is ambiguous, and was read as having {meaning}. If that is wrong, save the column "
        "with two decimals."
    )


def settle_options(
    example: str, table: Style, known: Style, separator: str | None
) -> tuple[Style, str]:
    """Choose whether `1,2` is a number or a list. A decimal point in the result means a list."""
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
    """Choose whether the day or the month comes first in a date like `01/02/2024`."""
    for day_first in (table.day_first, known.day_first):
        if day_first is not None:
            return Style(day_first=day_first), ""
    day_first = separator == ";" or table.decimal == ","
    return Style(day_first=day_first), (
        f"is ambiguous, and was read {'day' if day_first else 'month'} first. If that is wrong, "
        "write dates like 2024-01-31."
    )

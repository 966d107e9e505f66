"""What a page says about the values that it could not use."""

from collections.abc import Iterator, Mapping
from typing import Any

from ppu_core.base.declarations import Parameter, Values
from ppu_core.base.wording import counted

_MAX_QUOTED_CHARACTERS, _MAX_REASON_CHARACTERS = 40, 200
_MAX_ITEMS_NAMED = 3


def broken_value(key: str, text: str, parameter: Parameter, default: Any) -> str:
    usual = f", {shown}" if (shown := parameter.show(default)) else ""
    return (
        f"{key} cannot be “{text[:_MAX_QUOTED_CHARACTERS]}”, so it is back at its default{usual}."
    )


def rejected_items(parameter: Values, reasons: Mapping[str, str]) -> Iterator[str]:
    for item, reason in list(reasons.items())[:_MAX_ITEMS_NAMED]:
        yield (
            f"“{item[:_MAX_QUOTED_CHARACTERS]}” is left out of {parameter.label}: "
            f"{reason[:_MAX_REASON_CHARACTERS]}"
        )
    if (n_unnamed := len(reasons) - _MAX_ITEMS_NAMED) > 0:
        yield f"The list also loses {counted(n_unnamed, 'other item')}."


def emptied_list(parameter: Values, fallback: Any) -> str:
    return f"The list needs a usable item, so it is back at {parameter.show(fallback)}."

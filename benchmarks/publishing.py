"""Keeping a measured table in the docs up to date."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ppu_core.base.paths import APP_ROOT


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def mean_and_range(values: Sequence[float], digits: int = 2) -> str:
    low, mean, high = (f"{f(values):.{digits}f}" for f in (np.min, np.mean, np.max))
    return f"{mean} ({low} to {high})"


def publish(page: str, name: str, text: str) -> None:
    """Print `text`, and put it between `<!-- name -->` and `<!-- /name -->` in a page of docs/."""
    print(f"\n{text}", flush=True)
    path = APP_ROOT / "docs" / page
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    updated, count = block.subn(
        lambda found: f"{found[1]}{text}\n{found[2]}", path.read_text("utf-8")
    )
    if count != 1:
        raise LookupError(f"{path} needs exactly one block called {name}.")
    path.write_text(updated, "utf-8")

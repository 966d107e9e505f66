"""The table of some claims, under the thesis's training and under ours."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from benchmarks.publishing import markdown_table
from benchmarks.reproduction.claims import FIGURES, SEEDS, THESIS_NETWORK, Claim, bases

SERVER = "http://localhost:8501"
HEADER = ["claim", "see it", "measure", "the thesis's training", "our training"]
YES, MIXED, NO = "yes", "**mixed**", "**no**"


def judge(claim: Claim, network: Mapping[str, Any]) -> tuple[str, str]:
    """The verdict, and the numbers behind it."""
    values = np.array([claim.measure(base) for base in bases(network)], dtype=float)
    passed = sum(map(claim.holds, values))
    verdict = YES if passed >= len(SEEDS) - 1 else NO if passed <= 1 else MIXED
    spread = f"{values.mean():.3g} ({values.min():.3g} to {values.max():.3g})"
    return verdict, f"{verdict}, {passed} of {len(SEEDS)}: {spread}"


def table(claims: Sequence[Claim]) -> str:
    rows, verdicts = [], []
    for claim in claims:
        ours = judge(claim, {})
        theirs = judge(claim, THESIS_NETWORK) if claim.depends_on_training else ours
        link = (
            f"[figure {claim.where}]"
            if claim.where in FIGURES
            else f"[open]({SERVER}{claim.where})"
        )
        second = ours[1] if claim.depends_on_training else "the same"
        rows.append([claim.text, link, claim.what, theirs[1], second])
        verdicts.append((theirs[0], ours[0]))
    counts = map(Counter, zip(*verdicts, strict=True))
    totals = [f"{count[YES]} yes, {count[MIXED]} mixed, {count[NO]} no" for count in counts]
    return markdown_table(HEADER, [*rows, [f"**All {len(rows)} claims**", "", "", *totals]])


def figure_links(claims: Sequence[Claim]) -> str:
    """Where each `[figure n]` of the table leads. It is apart so that it needs no measuring."""
    numbers = dict.fromkeys(claim.where for claim in claims)
    return "".join(f"\n[figure {n}]: {SERVER}{FIGURES[n]}" for n in numbers) + "\n"

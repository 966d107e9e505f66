import numpy as np

from benchmarks.publishing import markdown_table, publish
from benchmarks.reproduction import talk, thesis
from benchmarks.reproduction.claims import FIGURES, Claim

SEEDS = range(5)
SERVER = "http://localhost:8501"


def row(claim: Claim) -> list[str]:
    values = np.array([claim.measure(seed) for seed in SEEDS], dtype=float)
    passed = sum(map(claim.holds, values))
    verdict = "yes" if passed >= len(SEEDS) - 1 else "**no**" if passed <= 1 else "**mixed**"
    name = f"figure {claim.where}" if claim.where in FIGURES else "open"
    link = f"[{name}]({SERVER}{FIGURES.get(claim.where, claim.where)})"
    number = f"{values.mean():.3g} ({values.min():.3g} to {values.max():.3g})"
    return [claim.text, link, claim.what, number, f"{verdict}, {passed} of {len(SEEDS)}"]


for name, source in (("thesis", thesis), ("talk", talk)):
    header = ["claim", "see it", "measure", "mean (range)", "holds"]
    publish("reproduction.md", name, markdown_table(header, map(row, source.CLAIMS)))

"""Each measure on 64 members, 10,000 points and 3 classes, against a loop over the points.

python -m benchmarks.measures
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from scipy import special
from scipy.optimize import minimize

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed
from ppu_core.base.arrays import Floats

LOOPED_POINTS = 250


def upper_entropy(P: Floats) -> float:
    """SLSQP on the mixture weights, with exact gradients."""
    ones = np.ones(len(P))
    found = minimize(
        lambda w: (-special.entr(w @ P).sum(), P @ (np.log(w @ P + 1e-300) + 1)),
        ones / len(P),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(P),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": lambda w: ones},
        tol=1e-8,
    )
    return -found.fun


def flip(P: Floats) -> float:
    leader = P.mean(axis=0).argmax()
    margins = P[:, leader] - np.delete(P, leader, axis=1).max(axis=1)
    spread = margins.std(ddof=1) * np.sqrt(1 + 1 / len(P))
    return min(special.stdtr(len(P) - 1, -margins.mean() / spread), 2 / 3)


def wasserstein(P: Floats) -> float:
    ranked = np.sort(P, axis=0)
    centre = [np.interp(1, ranked.sum(axis=1), column) for column in ranked.T]
    return np.abs(P - centre).sum(axis=1).mean() / 2


def hartley(P: Floats) -> float:
    one, two = P.min(axis=0), [P[:, pair].sum(axis=1).min() for pair in combinations(range(3), 2)]
    return (sum(two) - 2 * one.sum()) * np.log(2) + (1 - sum(two) + one.sum()) * np.log(3)


PAIRS: dict[str, tuple[Callable[[Floats], Floats], Callable[[Floats], float]]] = {
    "upper entropy": (lambda p: ppu.credal(p).upper, upper_entropy),
    "largest divergence": (
        lambda p: ppu.credal(p).epistemic,
        lambda P: special.rel_entr(P[:, None], P).sum(axis=2).max(),
    ),
    "Hartley": (lambda p: ppu.credal(p).hartley, hartley),
    "mutual information": (
        lambda p: ppu.second_order(p).epistemic,
        lambda P: special.entr(P.mean(axis=0)).sum() - special.entr(P).sum() / len(P),
    ),
    "Wasserstein": (lambda p: ppu.wasserstein(p).epistemic, wasserstein),
    "Bregman information": (ppu.bregman, lambda P: -np.log(np.exp(np.log(P).mean(axis=0)).sum())),
    "Dirichlet": (ppu.dirichlet, lambda P: 1 - (np.bincount(P.argmax(axis=1)).max() + 0.5) / 65.5),
    "flip": (ppu.flip, flip),
}


def main() -> None:
    rng = np.random.default_rng(11)
    logits = 1.5 * rng.normal(size=(10_000, 3)) + rng.uniform(0.1, 1.2, (10_000, 1)) * rng.normal(
        size=(64, 10_000, 3)
    )
    proba = special.softmax(logits, axis=2)
    some = proba[:, :LOOPED_POINTS].swapaxes(0, 1)
    with printed_table(
        "measure-speed", "measure", "ours", "the loop", "ratio", "largest difference"
    ):
        for name, (ours, one_point) in PAIRS.items():
            seconds, found = timed(partial(ours, proba), 5)
            looped, expected = timed(
                partial(np.vectorize(one_point, signature="(m,c)->()"), some), 3
            )
            looped *= len(found) / LOOPED_POINTS
            difference = np.abs(found[:LOOPED_POINTS] - expected).max()
            print_row(
                [
                    name,
                    f"{seconds:.3f} s",
                    f"~{looped:.2f} s",
                    f"{looped / seconds:.1f}×",
                    f"{difference:.0e}",
                ]
            )


if __name__ == "__main__":
    main()

"""How well `estimate_decomposition` tracks the exact bias, beside GradNorm and TracIn.

python -m benchmarks.bias

The estimator was designed on the problems' default geometries at seeds 0 and 1. These are others.
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from ppu_core.base.arrays import Floats

BIASED_NATS = 0.02
SEEDS, N_POINTS = (101, 102), 1000
PROBLEMS = (
    (ppu.Toy("blobs", 2.0, 0.8), 400),
    (ppu.Toy("moons", 0.2, 0.18), 300),
    (ppu.Toy("moons", 0.0, 0.35), 1000),
    (ppu.Toy("circular", 1.5, 0.45), 600),
    (ppu.Toy("circular", 1.0, 0.2, dead_zone=0.15), 250),
    (ppu.Toy("ring_blobs", 4.0, 1.2), 700),
    (ppu.Toy("ring_blobs", 7.0, 2.2, n_classes=3), 450),
)
LEARNERS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("logistic", {}),
    ("naive_bayes", {}),
    ("decision_tree", {"max_depth": 3}),
    ("random_forest", {"max_depth": 2}),
    ("knn", {"n_neighbors": 80}),
    ("knn", {"n_neighbors": 10}),
    ("svm", {"gamma": 0.1}),
    ("xgboost", {"n_rounds": 3}),
    ("gaussian_process", {}),
    ("neural_net", {"hidden": (2,)}),
    ("neural_net", {"epochs": 2}),
    ("neural_net", {}),
)


def correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def one_case(
    toy: ppu.Toy, n_rows: int, name: str, options: dict[str, Any], seed: int
) -> list[dict[str, Any]]:
    X, y = toy.sample(n_rows, seed)
    in_box = np.random.default_rng(seed).uniform(*toy.bounds(), (N_POINTS, 2))
    points = np.vstack([toy.sample(N_POINTS, seed + 1000)[0], in_box])
    proba = (
        ppu.Ensemble(name, 32, options=options, random_state=seed).fit(X, y).member_proba(points)
    )
    exact = ppu.decompose(proba, toy.posterior(points)).bias
    scores = {"estimate": ppu.estimate_decomposition(proba, X, y, points).bias}
    if name == "neural_net":
        network = ppu.NeuralNet(**options, random_state=seed).fit(X, y)
        scores |= {
            "gradnorm": ppu.gradnorm(network, points),
            "tracin": ppu.tracin(network, X, y, points).mean(axis=1),
        }
    return [
        {"points": where, "exact": exact[part].mean(), "mean": scores["estimate"][part].mean()}
        | {method: correlation(exact[part], score[part]) for method, score in scores.items()}
        for where, part in (
            ("held-out rows", slice(N_POINTS)),
            ("the whole map", slice(N_POINTS, None)),
        )
    ]


def main() -> None:
    cases = product(PROBLEMS, LEARNERS, SEEDS)
    runs = pd.DataFrame(
        [
            row
            for (toy, n_rows), (name, options), seed in cases
            for row in one_case(toy, n_rows, name, options, seed)
        ]
    )
    with printed_table(
        "bias",
        "points",
        "biased cases",
        "median correlation",
        "lowest quarter",
        "networks: estimate, GradNorm, TracIn",
        "other cases",
        "their mean estimate",
        "highest",
    ):
        for where, found in runs.groupby("points"):
            biased, others = found[found.exact > BIASED_NATS], found[found.exact <= BIASED_NATS]
            networks = biased.dropna()[["estimate", "gradnorm", "tracin"]].median()
            correlations = (f"{value:.2f}" for value in biased.estimate.quantile([0.5, 0.25]))
            means = (f"{value:.3f} nats" for value in others["mean"].agg(["mean", "max"]))
            print_row(
                [
                    where,
                    len(biased),
                    *correlations,
                    ", ".join(f"{r:.2f}" for r in networks),
                    len(others),
                    *means,
                ]
            )


if __name__ == "__main__":
    main()

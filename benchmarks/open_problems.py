"""The thesis's four open problems, on seeds and tasks that played no part in the design.

python -m benchmarks.open_problems [BLOCK ...]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import gmean

import ppu_core as ppu
from benchmarks.publishing import markdown_table, mean_and_range, print_block
from ppu_core.data.toys import PROBLEMS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import load_source, masked_group, shifted_rows
from ppu_core.experiments.studies.titanic import TitanicRequest, run_maskings
from ppu_core.measures.evaluation.ranks import auroc
from ppu_core.measures.methods import METHODS
from ppu_core.measures.tracin import TRACIN_PARAMETERS, FineTuning
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.models.classifiers import CLASSIFIERS

SEEDS = range(100, 110)
FEW, GROUPS, MANY = 16, 8, 512

GRID = {"rate": (0.001, 0.003, 0.01, 0.03, 0.1), "batch": (0.02, 0.1, 0.25, 0.5)}
MAX_ROWS_EACH = 100  # In and out of distribution, since TracIn fine-tunes on every one.
ITERATIONS = [1, 3, 7, 15]
DETECTION_TASKS = {
    "Titanic, children masked": ("titanic", masked_group),
    "Breast cancer, a group masked": ("breast_cancer", masked_group),
    "Breast cancer, shifted": ("breast_cancer", shifted_rows),
    "Iris, a group masked": ("iris", masked_group),
    "Iris, shifted": ("iris", shifted_rows),
    "Ring of blobs, a group masked": ("ring_blobs", masked_group),
    "Ring of blobs, shifted": ("ring_blobs", shifted_rows),
    "Circular, a group masked": ("circular", masked_group),
}


def flip_errors() -> str:
    rows = []
    for problem, classifier in product(PROBLEMS, CLASSIFIERS):
        settings = Settings({"problem": problem, "resolution": 30, "seed": SEEDS[0]})
        toy, grid = settings.toy(), toy_grid(settings).points
        points = np.vstack([grid, held_out(toy, SEEDS[0], len(grid))[0]])
        ensemble = ppu.Ensemble(classifier, MANY + FEW * GROUPS, random_state=SEEDS[0])
        proba = ensemble.fit(*toy.sample(500, SEEDS[0])).member_proba(points)
        rate, few = ppu.dirichlet(proba[:MANY], alpha=0), np.split(proba[MANY:], GROUPS)
        estimates = {
            "Beta": [ppu.dirichlet(members) for members in few],
            "flip": [ppu.flip(members) for members in few],
            "vote shares": [ppu.dirichlet(members, alpha=0) for members in few],
        }
        error = {
            k: np.sqrt(((v - rate) ** 2).reshape(GROUPS, 2, -1).mean(axis=(0, 2)))
            for k, v in estimates.items()
        }
        ratios = np.ravel([error[name] / error["Beta"] for name in ("flip", "vote shares")], "F")
        rows.append([CLASSIFIERS[classifier].label, *ratios])
    table = pd.DataFrame(rows).set_index(0)
    means = table.groupby(level=0, sort=False).agg(gmean)
    means.loc["**All**"] = gmean(table)
    header = [
        "classifier",
        "flip, map",
        "votes, map",
        "flip, held-out rows",
        "votes, held-out rows",
    ]
    return markdown_table(header, means.map("{:.2f}".format).itertuples())


def flagged_shares() -> str:
    cache, rows = StageCache(), []
    for name, method in METHODS.items():
        cells = []
        for classifier in ("neural_net", "knn", "decision_tree"):
            shares = []
            for problem, seed in product(("moons", "circular"), SEEDS):
                chosen = {
                    "problem": problem,
                    "classifier": classifier,
                    "method": name,
                    "seed": seed,
                }
                settings = Settings(chosen | {"n_members": FEW, "percentile": True})
                fresh = held_out(settings.toy(), seed)[0]
                shares.append(
                    (Pipeline.on_toy(settings, cache).scores(fresh) > UNUSUAL_PERCENTILE).mean()
                )
            applies = classifier == "neural_net" or "proba" in method.needs
            cells.append(f"{np.mean(shares):.1%}" if applies else "")
        rows.append([method.label, *cells])
    return markdown_table(["method", "network", "nearest neighbours", "decision tree"], rows)


def tracin_aurocs(task: str, seed: int) -> dict[object, float]:
    name, make_split = DETECTION_TASKS[task]
    split = make_split(load_source(name), seed)
    scaled, count = split.data.scaling, len(split.out_of_distribution[:MAX_ROWS_EACH])
    X, y = scaled(split.data.X), split.data.y
    points = scaled(
        np.vstack(
            [split.out_of_distribution[:MAX_ROWS_EACH], split.in_distribution[:MAX_ROWS_EACH]]
        )
    )
    network = ppu.NeuralNet(random_state=seed).fit(X, y)

    def detection_auroc(gains: np.ndarray) -> float:
        return auroc(*np.split(gains.mean(axis=1), [count]))

    found: dict[object, float] = {
        "automatic": detection_auroc(ppu.tracin(network, X, y, points, automatic=True))
    }
    for rate, batch in product(*GRID.values()):
        options = {p.name: p.default for p in TRACIN_PARAMETERS}
        options |= {"iterations": ITERATIONS[-1], "batch_fraction": batch, "learning_rate": rate}
        plan = FineTuning.plan(network, X, y, 0, options)
        gains = plan.gains(plan.copies.inputs(points), "loss", ITERATIONS)
        found |= {
            (rate, batch, steps): detection_auroc(gain)
            for steps, gain in zip(ITERATIONS, gains, strict=True)
        }
    return found


def automatic_tracin() -> str:
    means = {
        task: pd.DataFrame([tracin_aurocs(task, s) for s in SEEDS[:5]]).mean()
        for task in DETECTION_TASKS
    }
    table = pd.DataFrame(means).T
    fixed = table.drop(columns="automatic")
    best = fixed.mean().idxmax()
    columns = [table["automatic"], fixed[(0.01, 0.25, 3)], fixed[best], fixed.max(axis=1)]
    shown = pd.concat(columns, axis=1)
    shown.loc["**Mean**"] = shown.mean()
    one = "best fixed overall (rate {}, batch {}, iterations {})".format(*best)
    header = ["task", "automatic", "thesis default", one, "best fixed per task"]
    return markdown_table(header, shown.map("{:.3f}".format).itertuples())


def dead_zones() -> str:
    cache, rows = StageCache(), []
    for name in ("data_gap", "tracin", "gradnorm", "bregman"):
        ranks, aurocs = [], []
        for seed in SEEDS:
            settings = Settings({"method": name, "seed": seed})
            hollow = Pipeline.on_toy(
                settings | {"circular.dead_zone": 0.25, "percentile": True}, cache
            )
            ranks.append(hollow.scores(np.zeros((1, 2)))[0])
            [children] = run_maskings(TitanicRequest(settings, add_back=(0,)), cache).panels
            aurocs.append(children.held_out_auroc)
        rows.append([METHODS[name].label, mean_and_range(ranks, 1), mean_and_range(aurocs, 3)])
    header = [
        "method",
        "percentile of the dead zone's centre",
        "AUROC, children against held-out adults",
    ]
    return markdown_table(header, rows)


TABLES = {
    "flip": flip_errors,
    "scale": flagged_shares,
    "automatic": automatic_tracin,
    "gaps": dead_zones,
}

if __name__ == "__main__":
    for block in sys.argv[1:] or TABLES:
        print_block(block, TABLES[block]())

"""The thesis's four open problems, on seeds and tasks that played no part in the design.

python -m benchmarks.open_problems    rewrites the tables in docs/open-problems.md
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from ppu_core.measures.follow_up import TRACIN_PARAMETERS, FineTuning
from scipy.stats import gmean

import ppu_core as ppu
from benchmarks.publishing import markdown_table, mean_and_range, publish
from ppu_core.data.toys import PROBLEMS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard import data as sources
from ppu_core.experiments.studies.titanic import mask_passengers, split_passengers
from ppu_core.measures.evaluation.ranks import auroc
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS

PAGE = "open-problems.md"
SEEDS = range(100, 110)
FEW, GROUPS, MANY = 16, 8, 512

GRID = {"rate": (0.001, 0.003, 0.01, 0.03, 0.1), "batch": (0.02, 0.1, 0.25, 0.5)}
ITERATIONS = [1, 3, 7, 15]
STRANGERS = {
    "Titanic, children masked": ("titanic", sources.masked_group),
    "Breast cancer, a group masked": ("breast_cancer", sources.masked_group),
    "Breast cancer, shifted": ("breast_cancer", sources.shifted_rows),
    "Iris, a group masked": ("iris", sources.masked_group),
    "Iris, shifted": ("iris", sources.shifted_rows),
    "Ring of blobs, a group masked": ("ring_blobs", sources.masked_group),
    "Ring of blobs, shifted": ("ring_blobs", sources.shifted_rows),
    "Circular, a group masked": ("circular", sources.masked_group),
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
            "Beta": [ppu.dirichlet(own) for own in few],
            "flip": [ppu.flip(own) for own in few],
            "vote shares": [ppu.dirichlet(own, alpha=0) for own in few],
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
                shares.append((Pipeline.on_toy(settings, cache).scores(fresh) > 95).mean())
            applies = classifier == "neural_net" or "proba" in method.needs
            cells.append(f"{np.mean(shares):.1%}" if applies else "")
        rows.append([method.label, *cells])
    return markdown_table(["method", "network", "nearest neighbours", "decision tree"], rows)


def tracin_aurocs(task: str, seed: int) -> dict[object, float]:
    name, split = STRANGERS[task]
    own = split(sources.load_source(name), seed)
    scaled, count = own.data.scaling, len(own.out_of_distribution[:100])
    X, y = scaled(own.data.X), own.data.y
    points = scaled(np.vstack([own.out_of_distribution[:100], own.in_distribution[:100]]))
    network = ppu.NeuralNet(random_state=seed).fit(X, y)

    def merit(gains: np.ndarray) -> float:
        return auroc(*np.split(gains.mean(axis=1), [count]))

    found: dict[object, float] = {
        "automatic": merit(ppu.tracin(network, X, y, points, automatic=True))
    }
    for rate, batch in product(*GRID.values()):
        options = {p.name: p.default for p in TRACIN_PARAMETERS}
        options |= {"iterations": ITERATIONS[-1], "batch_fraction": batch, "learning_rate": rate}
        plan = FineTuning.plan(network, X, y, 0, options)
        gains = plan.gains(plan.copies.inputs(points), "loss", ITERATIONS)
        found |= {
            (rate, batch, steps): merit(own) for steps, own in zip(ITERATIONS, gains, strict=True)
        }
    return found


def automatic_tracin() -> str:
    means = {
        task: pd.DataFrame([tracin_aurocs(task, s) for s in SEEDS[:5]]).mean() for task in STRANGERS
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
            [children] = mask_passengers(settings, split_passengers(seed=seed), [0], cache)
            aurocs.append(children.auroc_against("held out"))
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
        publish(PAGE, block, TABLES[block]())

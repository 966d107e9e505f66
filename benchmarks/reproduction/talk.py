"""The talk's claims."""

from functools import partial

import numpy as np

import ppu_core as ppu
from benchmarks.reproduction.claims import CACHE, Claim, on_rows, pipeline
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.evidential import (
    STRENGTHS,
    Coin,
    Study,
    expected_outer_loss,
    study,
)
from ppu_core.experiments.studies.explore.edits import TRUE_LABELS, Edit, around, edited
from ppu_core.measures.evaluation.risk_coverage import risk_coverage_area

ADDED = tuple(Edit(TRUE_LABELS, 0, 0, 0.3) for _ in range(5))
EDITING = "/?problem=blobs&n_samples=50&mode=add&classifier="


def after_adding(classifier: str, part: str, base: Settings) -> float:
    before = pipeline(base, problem="blobs", n_samples=50, classifier=classifier)
    after = Pipeline(before.settings, edited(before.data, ADDED), CACHE)
    old, new = (getattr(around(run, ADDED[0]), part).mean() for run in (before, after))
    return new / old


def epistemic_share(classifier: str, base: Settings) -> float:
    run = pipeline(base, problem="moons", n_samples=100, classifier=classifier)
    parts = ppu.second_order(run.proba(on_rows(run)))
    return parts.epistemic.mean() / parts.total.mean()


def ignorance_share(base: Settings) -> float:
    parts = ppu.second_order(np.random.default_rng(base["seed"]).dirichlet([1, 1], size=(5000, 1)))
    return (parts.epistemic / parts.total)[0]


def trained(loss: str, base: Settings, toy: bool = False) -> Study:
    return study(ppu.Toy("moons") if toy else Coin(0.7), loss, base["seed"], CACHE)


def spreads(loss: str, strength: float, base: Settings, toy: bool = False) -> np.ndarray:
    """(sizes, starts)."""
    return trained(loss, base, toy).evidential[:, STRENGTHS.index(strength)]


def shrinkage(values: np.ndarray) -> float:
    """At 1,000 rows over at 30."""
    return float(values[-1].mean() / values[1].mean())


def best_report(base: Settings) -> float:
    rng, claims = np.random.default_rng(base["seed"]), np.geomspace(2, 2000, 200)
    return claims[expected_outer_loss(rng.uniform(0.1, 0.9), claims, 0).argmin()] / rng.uniform(
        2, 50
    )


def rejection_gain(base: Settings, part: str) -> float:
    run = pipeline(base, {"credal.part": part}, problem="moons", n_samples=100, method="credal")
    X, y = held_out(run.settings.toy(), base["seed"])
    wrong = run.predictive(X).argmax(axis=1) != y
    return risk_coverage_area(run.scores(X), wrong) / wrong.mean()


CLAIMS = [
    Claim(
        "More data reduces epistemic uncertainty.",
        f"{EDITING}logistic",
        "Logistic regression: mutual information where 100 points are added, after over before (holds below 0.9)",
        partial(after_adding, "logistic", "epistemic"),
        lambda x: x < 0.9,
        depends_on_training=False,
    ),
    Claim(
        "It does not reduce aleatoric uncertainty.",
        f"{EDITING}logistic",
        "The same for conditional entropy (above 0.9)",
        partial(after_adding, "logistic", "aleatoric"),
        lambda x: x > 0.9,
        depends_on_training=False,
    ),
    Claim(
        "More data reduces a tree's disagreement too.",
        f"{EDITING}decision_tree",
        "The same mutual information, for a decision tree (below 0.9)",
        partial(after_adding, "decision_tree", "epistemic"),
        lambda x: x < 0.9,
        depends_on_training=False,
    ),
    Claim(
        "The prior decides what is called epistemic.",
        "/second-order?view=priors",
        "Epistemic share of the total, network over linear model (above 2)",
        lambda s: epistemic_share("neural_net", s) / epistemic_share("logistic", s),
        lambda x: x > 2,
    ),
    Claim(
        "Mutual information misreads complete ignorance.",
        "/second-order?view=sandbox",
        "Epistemic share of the total under a uniform spread (below 0.5)",
        ignorance_share,
        lambda x: x < 0.5,
        depends_on_training=False,
    ),
    Claim(
        "Credal measures help to reject errors.",
        "/scoreboard?data=moons",
        "Area under the risk-coverage curve by upper entropy, over a random order's (below 0.6)",
        partial(rejection_gain, part="upper"),
        lambda x: x < 0.6,
    ),
    Claim(
        "At λ = 0 the outer loss collapses to a point.",
        "/evidential?strength=0.0",
        "Coin: its spread over that of refitted networks, at 30 tosses (below 0.1)",
        lambda s: spreads("outer", 0, s)[1].mean() / trained("outer", s).refitted[1],
        lambda x: x < 0.1,
        depends_on_training=False,
    ),
    Claim(
        "At λ = 0 the inner loss leaves the spread to chance.",
        "/evidential?strength=0.0&loss=inner",
        "Coin, 1,000 tosses: widest over narrowest of five starts (above 1.1)",
        lambda s: spreads("inner", 0, s)[-1].max() / spreads("inner", 0, s)[-1].min(),
        lambda x: x > 1.1,
        depends_on_training=False,
    ),
    Claim(
        "Above 0, the spread follows λ.",
        "/evidential",
        "Coin, outer loss: spread at λ = 1 over that at 0.01 (above 3)",
        lambda s: spreads("outer", 1, s).mean() / spreads("outer", 0.01, s).mean(),
        lambda x: x > 3,
        depends_on_training=False,
    ),
    Claim(
        "It does not shrink as the sample grows.",
        "/evidential",
        "Coin, λ = 0.03: spread at 1,000 tosses over that at 30 (above 0.8)",
        lambda s: shrinkage(spreads("outer", 0.03, s)),
        lambda x: x > 0.8,
        depends_on_training=False,
    ),
    Claim(
        "Nor on a toy problem.",
        "/evidential?view=toy",
        "The same on moons (above 0.8)",
        lambda s: shrinkage(spreads("outer", 0.03, s, toy=True)),
        lambda x: x > 0.8,
        depends_on_training=False,
    ),
    Claim(
        "Refitted models' spread does shrink.",
        "/evidential",
        "The same for networks refitted on fresh tosses (below 0.3)",
        lambda s: shrinkage(trained("outer", s).refitted),
        lambda x: x < 0.3,
        depends_on_training=False,
    ),
    Claim(
        "The outer loss rewards a false report.",
        "/evidential?view=honesty&strength=0.0",
        "Best-paid sureness, up to 2,000, over that of a random belief (above 2)",
        best_report,
        lambda x: x > 2,
        depends_on_training=False,
    ),
]

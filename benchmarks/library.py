"""The library against a plain loop over the standard estimator: 64 members, 10,000 points.

python -m benchmarks.library [--case NAME ...] [WORK ...]
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import ppu_core as ppu
from benchmarks.publishing import markdown_table, print_block, print_row, printed_table
from benchmarks.timing import timed
from ppu_core.base.arrays import Floats, Ints
from ppu_core.measures.probabilities import floored
from ppu_core.models.classical.gaussian_process import choose_kernel
from ppu_core.models.resamples import Resamples, Sample, fresh_samples, member_seeds, resample
from tests.support.literal import literal_gradnorm, literal_tracin

MEMBERS, POINTS, SEED = 64, 10_000, 11
LOOP_SECONDS = 6  # A slower loop is stopped here and scaled up, and marked with ~.


@dataclass(frozen=True)
class Case:
    X: Floats
    y: Ints
    points: Floats
    test: tuple[Floats, Ints]
    fresh_from: ppu.Toy | None = None


def toy_case(n_rows: int = 500, name: str = "circular", fresh: bool = False, **more: Any) -> Case:
    toy = ppu.Toy(name, **more)
    sides = np.linspace(*toy.bounds(), 100).T
    points = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)
    return Case(
        *toy.sample(n_rows, SEED), points, toy.sample(5000, SEED + 1), toy if fresh else None
    )


def wide_case() -> Case:
    X, y = make_classification(POINTS + 500, 30, n_informative=8, flip_y=0.05, random_state=SEED)
    return Case(X[:500], y[:500], X[500:], (X[500:5500], y[500:5500]))


CASES: dict[str, Callable[[], Case]] = {
    "default": toy_case,
    "moons": lambda: toy_case(name="moons"),
    "fresh": lambda: toy_case(fresh=True),
    "50 rows": lambda: toy_case(50),
    "10,000 rows": lambda: toy_case(10_000),
    "three classes": lambda: toy_case(name="ring_blobs", n_classes=3),
    "30 features": wide_case,
}


def given_kernel(case: Case) -> GaussianProcessClassifier:
    sample = Sample(case.X, case.y, np.ones((1, len(case.y)), int), np.zeros(1, int))
    length, amplitude = choose_kernel(sample, len(np.unique(case.y)), "auto", "auto")
    return GaussianProcessClassifier(amplitude**2 * RBF(length), optimizer=None)


REFERENCES: dict[str, Callable[[Case], Any]] = {
    "neural_net": lambda case: MLPClassifier((32, 32), learning_rate_init=0.01),
    "gaussian_process": given_kernel,
    "knn": lambda case: KNeighborsClassifier(),
    "svm": lambda case: CalibratedClassifierCV(
        SVC(gamma=2 if case.X.shape[1] == 2 else "scale"), ensemble=False
    ),
    "random_forest": lambda case: RandomForestClassifier(10),
    "xgboost": lambda case: XGBClassifier(n_estimators=10),
    "decision_tree": lambda case: DecisionTreeClassifier(),
    "naive_bayes": lambda case: GaussianNB(),
    "logistic": lambda case: LogisticRegression(),
}


def log_loss(members: Floats, y: Ints) -> float:
    return float(-np.log(floored(members.mean(axis=0))[np.arange(len(y)), y]).mean())


def compare_classifier(name: str, case: Case) -> list[str]:
    def ours() -> ppu.Ensemble:
        ensemble = ppu.Ensemble(name, MEMBERS, random_state=SEED)
        if case.fresh_from:
            ensemble.fit_fresh(case.fresh_from, len(case.y))
        else:
            ensemble.fit(case.X, case.y)
        ensemble.member_proba(case.points)
        return ensemble

    model, drawn = REFERENCES[name](case), member_rows(case)

    def one_member(index: int) -> None:
        # The loop is not charged for drawing its rows, though ours is.
        rows = drawn.rows[index]
        model.fit(drawn.X[rows], drawn.y[rows]).predict_proba(case.points)

    first, ensemble = timed(ours)
    seconds = timed(ours, 15 if first < 0.5 else 5)[0] if first < 2 else first
    spent = 0.0
    theirs: list[Floats] = []
    while len(theirs) < MEMBERS and spent < LOOP_SECONDS:
        if "random_state" in model.get_params():
            model.set_params(random_state=len(theirs))
        spent += timed(partial(one_member, len(theirs)))[0]
        theirs.append(model.predict_proba(case.test[0]))
    our_proba = ensemble.member_proba(case.test[0])[: len(theirs)]
    change = log_loss(our_proba, case.test[1]) / log_loss(np.array(theirs), case.test[1]) - 1
    return [*times(seconds, spent, len(theirs) / MEMBERS), f"{change:+.1%}"]


def member_rows(case: Case) -> Resamples:
    """The very rows that our members train on."""
    seeds = member_seeds(SEED, MEMBERS)
    if case.fresh_from:
        return fresh_samples(case.fresh_from, len(case.y), SEED, seeds)
    return resample(case.X, case.y, np.unique(case.y), seeds, bootstrap=True)


def compare_network_method(name: str, case: Case) -> list[str]:
    network = ppu.NeuralNet(random_state=SEED).fit(case.X, case.y)
    module, X, y = network.to_module(), case.X, case.y
    weights = list(module.parameters())
    pairs: dict[str, tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]] = {
        "tracin": (
            lambda p: ppu.tracin(network, X, y, p),
            lambda p: literal_tracin(module, X, y, p),
        ),
        "gradnorm": (
            lambda p: ppu.gradnorm(network, p, "all"),
            lambda p: literal_gradnorm(module, weights, p),
        ),
    }
    ours, loop = pairs[name]
    some = case.points[:: 10 if len(y) <= 500 else 50]
    ours(some[:5]), loop(some[:5])
    seconds = timed(lambda: ours(case.points), 3 if len(y) <= 500 else 1)[0]
    return [*times(seconds, timed(lambda: loop(some))[0], len(some) / POINTS), ""]


def times(ours: float, loop: float, share_run: float) -> list[str]:
    mark = "~" * (share_run < 1)
    return [f"{ours:.3f} s", f"{mark}{loop / share_run:.2f} s", f"{loop / share_run / ours:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=[*REFERENCES, "tracin", "gradnorm"])
    parser.add_argument("--case", action="append", choices=list(CASES))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    found = {}
    for label in options.case or CASES:
        case = CASES[label]()
        for name in options.work:
            compare = compare_classifier if name in REFERENCES else compare_network_method
            if name in REFERENCES or not case.fresh_from:
                found[label, name] = compare(name, case)

    first, *others = options.case or CASES
    header = ["work", "ours", "the loop", "ratio", "log loss against the loop's"]
    rows = [[f"`{name}`", *cells] for (label, name), cells in found.items() if label == first]
    print_block("classifier-speed", markdown_table(header, rows))
    with printed_table("other-inputs", "work", *others):
        for name in options.work:
            pairs = (found.get((label, name), ["", ""])[-2:] for label in others)
            print_row(
                [f"`{name}`", *(f"{ratio} ({loss})" if loss else ratio for ratio, loss in pairs)]
            )


if __name__ == "__main__":
    main()

"""The thesis's claims."""

from functools import partial
from typing import Any

import numpy as np

import ppu_core as ppu
from benchmarks.reproduction.claims import (
    CACHE,
    Claim,
    near_boundary,
    on_map,
    on_rows,
    pipeline,
    ratio,
)
from benchmarks.reproduction.ring import LARGE_FRESH, ring_depth
from ppu_core.data.shapes import on_circle
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.titanic import Masking, TitanicRequest, run_maskings
from ppu_core.experiments.studies.tracin import thresholded, trace_fine_tuning
from ppu_core.measures.evaluation.ranks import rank_agreement

FAR = 6 * on_circle(np.linspace(0, 2 * np.pi, 24, endpoint=False))
ONE_STEP = {"tracin.iterations": 1, "tracin.batch_fraction": 0}
THESIS_CLASSIFIERS = [
    "knn",
    "svm",
    "gaussian_process",
    "decision_tree",
    "random_forest",
    "xgboost",
    "naive_bayes",
    "neural_net",
]
BOOTSTRAPPED = {
    "knn": "nearest neighbours",
    "gaussian_process": "the Gaussian process",
    "xgboost": "XGBoost",
    "neural_net": "the network",
}
BETA: dict[str, Any] = {"method": "dirichlet", "sampling": "bootstrap", "n_members": 75}
GRADNORM_PROBLEMS = ("moons", "blobs")


def boundary_ratio(base: Settings, **changes: Any) -> float:
    run = pipeline(base, **changes)
    return ratio(run.scores(on_map(run)), near_boundary(run, on_map(run)))


def bright_boundaries(base: Settings) -> float:
    return sum(
        boundary_ratio(base, classifier=name, sampling="fresh") > 2 for name in THESIS_CLASSIFIERS
    )


def classifier_range(base: Settings) -> float:
    runs = [pipeline(base, classifier=name, sampling="fresh") for name in THESIS_CLASSIFIERS]
    peaks = [one.scores(on_map(one)).max() for one in runs]
    return max(peaks) / min(peaks)


def far_probability(classifier: str, base: Settings) -> float:
    run = pipeline(base, classifier=classifier, sampling="fresh")
    return run.predictive(FAR).max(axis=1).mean()


def others_far_probability(base: Settings) -> float:
    others = (name for name in THESIS_CLASSIFIERS if name != "gaussian_process")
    return float(np.median([far_probability(name, base) for name in others]))


def bootstrap_agreement(base: Settings, n_samples: int = 500, **changes: Any) -> float:
    fresh, boot = (
        pipeline(base, sampling=way, n_samples=n_samples, **changes)
        for way in ("fresh", "bootstrap")
    )
    return float(np.corrcoef(fresh.scores(on_rows(fresh)), boot.scores(on_rows(fresh)))[0, 1])


def bright_area(base: Settings, key: str, low: float, high: float) -> float:
    runs = [pipeline(base, {key: value}, sampling="fresh") for value in (low, high)]
    points = toy_grid(*(one.settings for one in runs)).points
    before, after = ((one.scores(points) > 0.01).mean() for one in runs)
    return after / before


def unevenness(base: Settings) -> float:
    run = pipeline(base, {"circular.separation": 0}, sampling="fresh")
    low, high = np.quantile(run.scores(on_rows(run)), [0.1, 0.9])
    return high / low


def masking(method: str, base: Settings, mask: str = "age", added: int = 0) -> Masking:
    request = TitanicRequest(base | {"method": method}, mask, add_back=(added,))
    return run_maskings(request, CACHE).panels[0]


def titanic(method: str, base: Settings, mask: str = "age", added: int = 0) -> float:
    return masking(method, base, mask, added).training_auroc


def few_added_back(base: Settings) -> float:
    return float(np.mean([titanic("tracin", base, added=count) for count in (1, 5, 10)]))


def children_score(base: Settings, added: int) -> float:
    result = masking("tracin", base, added=added)
    return result.scores[result.split.masked].mean()


def distance_agreement(base: Settings, changes: dict[str, Any]) -> float:
    run = pipeline(base, changes)
    points = on_map(run)
    return rank_agreement(run.scores(points), ppu.data_gap(run.data.X, points))


def gradnorm_growth(base: Settings, layers: str = "last") -> float:
    changes = {"method": "gradnorm", "gradnorm.layers": layers}
    each = [distance_agreement(base, changes | {"problem": name}) for name in GRADNORM_PROBLEMS]
    return float(np.mean(each))


def seed_agreement(base: Settings, separation: float) -> float:
    first, second = (
        pipeline(start, {"moons.separation": separation}, problem="moons", method="gradnorm")
        for start in (base, base | {"seed": base["seed"] + 50})
    )
    return rank_agreement(first.scores(on_map(first)), second.scores(on_map(first)))


def confidence_agreement(base: Settings, separation: float) -> float:
    run = pipeline(
        base, {"ring_blobs.separation": separation}, problem="ring_blobs", method="gradnorm"
    )
    return rank_agreement(run.scores(on_map(run)), run.predictive(on_map(run)).max(axis=1))


def map_agreement(
    base: Settings, first: dict[str, Any], second: dict[str, Any], **both: Any
) -> float:
    one, other = pipeline(base, first, **both), pipeline(base, second, **both)
    return rank_agreement(one.scores(on_map(one)), other.scores(on_map(one)))


def at_rate(rate: float, base: Settings) -> np.ndarray:
    run = pipeline(base, {"tracin.learning_rate": rate}, problem="ring_blobs", method="tracin")
    return toy_grid(run.settings).image(run.scores(on_map(run)))


def roughness(image: np.ndarray) -> float:
    return float(np.abs(np.diff(image, 2)).mean() / image.std())


def training_scores(fraction: float, base: Settings) -> np.ndarray:
    run = pipeline(base, {"tracin.batch_fraction": fraction}, method="tracin", n_samples=2000)
    return run.scores(run.data.X[:500])


def left_outside(fraction: float, base: Settings) -> float:
    """Of the map's places among the data, the share above the thesis's threshold."""
    run = pipeline(
        base, {"tracin.batch_fraction": fraction}, method="tracin", n_samples=2000, resolution=30
    )
    found = thresholded(run, toy_grid(run.settings))
    return (found.map.scores[np.hypot(*on_map(run).T) < 1.5] > found.threshold).mean()


def dead_zone_rank(base: Settings) -> float:
    run = pipeline(
        base, {"circular.dead_zone": 0.25}, method="tracin", n_samples=2000, percentile=True
    )
    return run.scores(np.zeros((1, 2)))[0]


def steps_to_learn(base: Settings) -> float:
    changes = {"circular.dead_zone": 0.25, "tracin.weight": 250, "tracin.iterations": 75}
    run = pipeline(base, changes, method="tracin", n_samples=2000, resolution=20)
    learned = trace_fine_tuning(run, toy_grid(run.settings), (0, 0), 1).point_losses < np.log(2)
    return int(learned.argmax()) if learned.any() else len(learned)


CLAIMS = [
    Claim(
        "For most classifiers, Bregman information lights up the decision boundary.",
        "4.1",
        "How many of eight score over twice as high near the boundary as elsewhere (holds above 4)",
        bright_boundaries,
        lambda x: x > 4,
    ),
    Claim(
        "Its range depends strongly on the classifier.",
        "4.1",
        "Highest peak over lowest, among eight classifiers (above 5)",
        classifier_range,
        lambda x: x > 5,
    ),
    Claim(
        "The Gaussian process returns to one half far from the data.",
        "4.1",
        "Top probability at radius 6 (below 0.55)",
        partial(far_probability, "gaussian_process"),
        lambda x: x < 0.55,
        depends_on_training=False,
    ),
    Claim(
        "Most other models stay confident there.",
        "4.1",
        "Its median over the other seven (above 0.95)",
        others_far_probability,
        lambda x: x > 0.95,
    ),
    *(
        Claim(
            f"Bootstrapping approximates fresh sampling for {label}.",
            "4.2",
            "Correlation of the two scores over held-out rows (above 0.7)",
            partial(bootstrap_agreement, classifier=name),
            lambda x: x > 0.7,
            depends_on_training=name == "neural_net",
        )
        for name, label in BOOTSTRAPPED.items()
    ),
    Claim(
        "It approaches fresh sampling as the sample grows.",
        "4.2",
        "The network's correlation at 2,000 rows minus that at 50 (above 0)",
        lambda s: bootstrap_agreement(s, 2000) - bootstrap_agreement(s, 50),
        lambda x: x > 0,
    ),
    Claim(
        "More separation widens the uncertain region.",
        "4.3",
        "Area above 0.01 nats at separation 2 over that at 1 (above 1)",
        partial(bright_area, key="circular.separation", low=1, high=2),
        lambda x: x > 1,
    ),
    Claim(
        "At separation 0 the score is almost uniform.",
        "4.3",
        "90th over 10th percentile on held-out rows (below 2)",
        unevenness,
        lambda x: x < 2,
    ),
    Claim(
        "More variance widens the uncertain region.",
        "4.4",
        "Area above 0.01 nats at σ = 0.6 over that at 0.2 (above 1)",
        partial(bright_area, key="circular.noise", low=0.2, high=0.6),
        lambda x: x > 1,
    ),
    Claim(
        "At 10,000 rows a dark ring lies on the boundary.",
        "4.5",
        "Network: score on the boundary over its flanks' peaks (below 0.9)",
        lambda s: ring_depth(pipeline(s, LARGE_FRESH)),
        lambda x: x < 0.9,
    ),
    Claim(
        "Beta shows no such ring.",
        "4.8",
        "The same ratio for Beta, from 16 bootstraps (above 1)",
        lambda s: ring_depth(pipeline(s, LARGE_FRESH | BETA | {"n_members": 16})),
        lambda x: x > 1,
    ),
    Claim(
        "Bregman information does not separate the Titanic's children.",
        "4.6",
        "AUROC against training rows (below 0.6)",
        partial(titanic, "bregman"),
        lambda x: x < 0.6,
    ),
    Claim(
        "Beta is confined to the boundary.",
        "4.7",
        "Mean score near the boundary over that elsewhere, lowest of three problems (above 2)",
        lambda s: min(boundary_ratio(s, problem=p, **BETA) for p in ("moons", "blobs", "circular")),
        lambda x: x > 2,
    ),
    Claim(
        "Dirichlet separates the children better than Bregman information.",
        "4.9",
        "Difference in AUROC (above 0)",
        lambda s: titanic("dirichlet", s) - titanic("bregman", s),
        lambda x: x > 0,
    ),
    Claim(
        "GradNorm grows away from the data.",
        "5.1",
        "Rank correlation with the data gap over the map, mean of moons and blobs (above 0.3)",
        gradnorm_growth,
        lambda x: x > 0.3,
    ),
    Claim(
        "GradNorm is dark on the boundary.",
        "5.1",
        "Mean score near the boundary over that elsewhere, higher of the two (below 0.5)",
        lambda s: max(boundary_ratio(s, problem=p, method="gradnorm") for p in GRADNORM_PROBLEMS),
        lambda x: x < 0.5,
    ),
    Claim(
        "The last layer does better than all layers.",
        "5.1",
        "Difference in the rank correlation with the data gap (above 0)",
        lambda s: gradnorm_growth(s) - gradnorm_growth(s, "all"),
        lambda x: x > 0,
    ),
    Claim(
        "Wide separation makes GradNorm unstable.",
        "5.2",
        "Rank correlation of two seeds' maps at separation 8 minus that at 0 (below 0)",
        lambda s: seed_agreement(s, 8) - seed_agreement(s, 0),
        lambda x: x < 0,
    ),
    Claim(
        "GradNorm resembles the probability map.",
        "5.3",
        "Rank correlation with the top probability, mean of separations 5 and 15 (above 0.7)",
        lambda s: (confidence_agreement(s, 5) + confidence_agreement(s, 15)) / 2,
        lambda x: x > 0.7,
    ),
    Claim(
        "One-step TracIn resembles GradNorm.",
        "5.4",
        "Rank correlation of the maps (above 0.7)",
        partial(
            map_agreement,
            first={"method": "tracin"} | ONE_STEP,
            second={"method": "gradnorm"},
            problem="blobs",
        ),
        lambda x: x > 0.7,
    ),
    Claim(
        "Three steps with a batch follow the data's shape better.",
        "5.5",
        "Rank correlation with the data gap, minus that of one step (above 0)",
        lambda s: (
            distance_agreement(s, {"problem": "blobs", "method": "tracin"})
            - distance_agreement(s, {"problem": "blobs", "method": "tracin"} | ONE_STEP)
        ),
        lambda x: x > 0,
    ),
    Claim(
        "TracIn grows with the distance from the data.",
        "5.6",
        "Zoomed out: rank correlation with the data gap (above 0.3)",
        partial(distance_agreement, changes={"problem": "blobs", "method": "tracin", "zoom": 0.2}),
        lambda x: x > 0.3,
    ),
    Claim(
        "The map settles by about five iterations.",
        "5.7",
        "Rank correlation of the maps at 5 and 7 (above 0.95)",
        partial(
            map_agreement,
            first={"tracin.iterations": 5},
            second={"tracin.iterations": 7},
            problem="moons",
            method="tracin",
        ),
        lambda x: x > 0.95,
    ),
    Claim(
        "A high rate makes the map jagged.",
        "5.8",
        "Second differences, relative to the map's spread, at 0.1 over 0.01 (above 1.5)",
        lambda s: roughness(at_rate(0.1, s)) / roughness(at_rate(0.01, s)),
        lambda x: x > 1.5,
    ),
    Claim(
        "A low rate makes the scores tiny.",
        "5.8",
        "Mean score at 0.0001 over that at 0.01 (below 0.1)",
        lambda s: at_rate(0.0001, s).mean() / at_rate(0.01, s).mean(),
        lambda x: x < 0.1,
    ),
    Claim(
        "With a small batch the contour fails to enclose the data.",
        "5.9",
        "Share of the data's disc outside it at 1% minus that at 25% (above 0.01)",
        lambda s: left_outside(0.01, s) - left_outside(0.25, s),
        lambda x: x > 0.01,
    ),
    Claim(
        "A large batch gives negative scores.",
        "5.9",
        "Share of 500 training rows below zero at 50% (above 0.01)",
        lambda s: (training_scores(0.5, s) < 0).mean(),
        lambda x: x > 0.01,
    ),
    Claim(
        "TracIn misses the dead zone.",
        "5.11",
        "Percentile of its centre (below 95)",
        dead_zone_rank,
        lambda x: x < 95,
    ),
    Claim(
        "Even at weight 250, the centre takes some 60 steps to be learned.",
        "5.13",
        "Steps until its label leads (above 30)",
        steps_to_learn,
        lambda x: x > 30,
    ),
    Claim(
        "TracIn clearly separates the children.",
        "5.14",
        "AUROC against training rows, mean of 1, 5 and 10 added back (above 0.75)",
        few_added_back,
        lambda x: x > 0.75,
    ),
    Claim(
        "Adding 100 back weakens that.",
        "5.14",
        "AUROC with 100 added back minus that mean (below 0)",
        lambda s: titanic("tracin", s, added=100) - few_added_back(s),
        lambda x: x < 0,
    ),
    Claim(
        "The children's scores fall as more are added back.",
        "5.14",
        "Their mean score with 100 added back over that with one (below 1)",
        lambda s: children_score(s, 100) / children_score(s, 1),
        lambda x: x < 1,
    ),
    Claim(
        "A random 30% does not stand out.",
        "5.15",
        "AUROC (0.45 to 0.55)",
        partial(titanic, "tracin", mask="random"),
        lambda x: 0.45 < x < 0.55,
    ),
]

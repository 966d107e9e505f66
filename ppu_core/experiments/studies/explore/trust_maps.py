"""Each place on a map as safe, noisy, unstable or unfamiliar."""

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.measures.trust import UNUSUAL_PERCENTILE, disagreement, trust_states

TOLERATED_RISK = Number(
    "tolerated_risk",
    "Risk that counts as safe",
    0.1,
    0.01,
    0.5,
    step=0.01,
    help="A familiar place is safe if its top probability is within this of 1.",
)


def trust_map(
    pipeline: Pipeline, points: Floats, tolerated_risk: float, progress: Progress = silent
) -> Ints:
    def scores(method: str, at: Floats) -> Floats:
        classifier = pipeline.settings.classifier.name
        return pipeline.but(
            {"method": method, "classifier": classifier, "percentile": False}
        ).scores(at, progress)

    members = pipeline.proba(points, progress)
    novelty = percentile(scores("data_gap", points), scores("data_gap", pipeline.data.X))
    risky = 1 - members.mean(axis=0).max(axis=1) > tolerated_risk
    disagree = disagreement(members, scores("flip", points))
    return trust_states(risky, disagree, novelty, far=novelty > UNUSUAL_PERCENTILE)

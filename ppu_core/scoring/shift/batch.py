"""Scoring rows without labels, and checking them against the labelled ones on the way."""

from dataclasses import dataclass, replace

from ppu_core.base.arrays import Bools, Ints
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.data.tables.columns import Features
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.external.given import Given
from ppu_core.scoring.novelty import Novelty
from ppu_core.scoring.scorer import Scorer
from ppu_core.scoring.scores import Scores
from ppu_core.scoring.shift.adjustment import Adjustment
from ppu_core.scoring.shift.columns import compare_columns, later_dates
from ppu_core.scoring.shift.comparison import Comparison, ScoredRows
from ppu_core.scoring.shift.relevance import set_aside
from ppu_core.scoring.shift.reweighting import Reweighted
from ppu_core.scoring.shift.samples import Sample, draw_sample

_CHECKING = "Comparing with the labelled rows"


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that no member trained on. `features` are as the members saw them."""

    features: Features
    units: Ints
    novelty: Novelty
    scores: Scores
    adjustment: Adjustment
    no_counterpart: Bools


@single_threaded_blas
def score_batch(
    scorer: Scorer, features: Features, units: Ints, given: Given | None, progress: Progress
) -> Batch:
    """Set aside what moved and hardly matters, score the rows, and settle their adjustment."""
    progress(0, _CHECKING)
    problem, reference, novelty = scorer.problem, scorer.reference, scorer.novelty
    rows = reference.outcomes.rows
    old = Sample(rows, problem.table.features.take(rows), problem.units[rows])
    new = draw_sample(features, units, problem.job.random_state)
    later = [name for name in later_dates(old, new) if name != problem.time]
    compared = [name for name in features.names if name not in (problem.time, *later)]
    shifts = compare_columns(old, new, novelty.usual, compared)
    aside, without = set_aside(scorer, old, new, shifts, later)
    unimportant = tuple(shift for shift in shifts if shift.name in aside)
    # The labelled rows got the same treatment, so that they remain evidence for these.
    features, reference = features.with_constants(aside), without or reference
    rescored = Reweighted.unweighted(without.outcomes) if without else None

    old_novelty = scorer.scores.novelty[rows]
    if unimportant:  # Dates never count toward novelty anyway.
        novelty = Novelty(problem, portion(progress, 0, 0.1), without=aside)
        old_novelty = novelty.measure(problem.table.features, rows, True, silent).percentile
    scores = scorer.score(features, given, novelty, portion(progress, 0.1, 0.95))

    progress(0.95, _CHECKING)
    theirs = problem.given and problem.given[rows]
    comparison = Comparison(
        old,
        new,
        ScoredRows(
            old.features,
            old_novelty,
            scorer.scores.far[rows],
            reference.risk,
            reference.proba,
            theirs,
        ),
        ScoredRows(features, scores.novelty, scores.far, scores.risk, scores.proba, given),
        [shift for shift in shifts if shift.name not in aside],
    )
    adjustment, no_counterpart = comparison.settle(reference.outcomes)
    adjustment = replace(adjustment, set_aside=unimportant, rescored=rescored)
    return Batch(features, units, novelty, scores, adjustment, no_counterpart)

"""Scoring rows without labels, and checking them against the labelled ones on the way."""

from dataclasses import dataclass, replace

from ppu_core.base.arrays import Bools, Ints
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.decisions.evidence import Reference
from ppu_core.scoring.decisions.shift.adjustment import Adjustment
from ppu_core.scoring.decisions.shift.columns import compare_columns, later_dates
from ppu_core.scoring.decisions.shift.comparison import Comparison, ScoredRows
from ppu_core.scoring.decisions.shift.relevance import Ablation, set_aside
from ppu_core.scoring.decisions.shift.reweighting import Reweighted
from ppu_core.scoring.decisions.shift.samples import Sample, draw_sample
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.novelty import Novelty
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features

_CHECKING = "Comparing with the labelled rows"


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that no member trained on. `features` are as the members saw them."""

    features: Features
    groups: Ints
    novelty: Novelty
    scores: Scores
    adjustment: Adjustment
    no_counterpart: Bools


@single_threaded_blas
def score_batch(
    model: TableModel,
    training: TrainingData,
    reference: Reference,
    features: Features,
    groups: Ints,
    external: ExternalPredictions | None,
    progress: Progress,
) -> Batch:
    """Set aside what moved and hardly matters, score the rows, and find their adjustment."""
    progress(0, _CHECKING)
    rows, novelty, held_out = reference.outcomes.rows, model.novelty, model.held_out.scores
    theirs = training.external_at(rows)
    old = Sample(rows, training.table.features.take(rows), training.groups[rows])
    new = draw_sample(features, groups, training.job.random_state)
    later = [name for name in later_dates(old, new) if name != training.time]
    compared = [name for name in features.names if name not in (training.time, *later)]
    shifts = compare_columns(old, new, novelty.usual, compared)
    aside, without = set_aside(Ablation(model, reference, old, theirs), new, shifts, later)
    unimportant = tuple(shift for shift in shifts if shift.name in aside)
    # The labelled rows got the same treatment, so that they remain evidence for these.
    features, reference = features.with_constants(aside), without or reference
    rescored = Reweighted.unweighted(without.outcomes) if without else None

    old_novelty = held_out.novelty[rows]
    if unimportant:  # Dates never count toward novelty anyway.
        novelty = Novelty(training, portion(progress, 0, 0.1), without=aside)
        old_novelty = novelty.measure(training.table.features, rows, True, silent).percentile
    scores = replace(model, novelty=novelty).predict(
        features, external, portion(progress, 0.1, 0.95)
    )

    progress(0.95, _CHECKING)
    comparison = Comparison(
        old,
        new,
        ScoredRows(
            old.features,
            old_novelty,
            held_out.far[rows],
            reference.risk,
            reference.proba,
            theirs,
        ),
        ScoredRows(features, scores.novelty, scores.far, scores.risk, scores.proba, external),
        [shift for shift in shifts if shift.name not in aside],
    )
    adjustment, no_counterpart = comparison.adjust(reference.outcomes)
    adjustment = replace(adjustment, set_aside=unimportant, rescored=rescored)
    return Batch(features, groups, novelty, scores, adjustment, no_counterpart)

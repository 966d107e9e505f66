"""Scoring rows without labels, and checking them against the labelled ones on the way."""

from dataclasses import dataclass, replace

import numpy as np

from ppu_core.base.arrays import Bools, Ints
from ppu_core.base.progress import Progress, chunks, portion
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.decisions.evidence import Reference
from ppu_core.scoring.decisions.shift.adjustment import Adjustment
from ppu_core.scoring.decisions.shift.columns import compare_columns, later_dates
from ppu_core.scoring.decisions.shift.comparison import Comparison, Counterparts, ScoredRows
from ppu_core.scoring.decisions.shift.relevance import Ablation, set_aside
from ppu_core.scoring.decisions.shift.reweighting import Reweighted
from ppu_core.scoring.decisions.shift.samples import Sample, draw_sample, row_hashes, sampling_keys
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.novelty import Novelty
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features

_CHECKING = "Comparing with the labelled rows"
_ROWS_PER_CHUNK = 100_000


@dataclass(frozen=True, eq=False)
class Settled:
    """What a table's sample has settled. Under it, each row's result depends on that row alone.

    The `model` measures novelty without the columns that are set `aside`, at these values.
    """

    model: TableModel
    aside: dict[str, float]
    adjustment: Adjustment
    counterparts: Counterparts | None

    def score(self, features: Features, external: ExternalPredictions | None) -> "Batch":
        """Score any rows of that table. They are not searched for groups."""
        features = features.with_constants(self.aside)
        scores = self.model.predict(features, external)
        return self.batch(features, np.arange(features.n_rows), scores, external)

    def batch(
        self, features: Features, groups: Ints, scores: Scores, external: ExternalPredictions | None
    ) -> "Batch":
        """The same for rows that `model` has scored already."""
        rows, lacking = np.arange(features.n_rows), np.zeros(features.n_rows, bool)
        if self.counterparts:
            for part in chunks(len(rows), _ROWS_PER_CHUNK):
                scored = ScoredRows.of(features, scores, external, rows[part])
                lacking[part] = self.counterparts.lacking(scored)
        return Batch(features, groups, scores, lacking, self)


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that no member trained on. `features` are as the members saw them."""

    features: Features
    groups: Ints
    scores: Scores
    no_counterpart: Bools
    settled: Settled

    @property
    def novelty(self) -> Novelty:
        return self.settled.model.novelty

    @property
    def adjustment(self) -> Adjustment:
        return self.settled.adjustment


@single_threaded_blas
def score_batch(
    model: TableModel,
    training: TrainingData,
    reference: Reference,
    features: Features,
    groups: Ints,
    external: ExternalPredictions | None,
    progress: Progress,
    keys: Ints | None = None,
) -> Batch:
    """Score the rows, and settle on their sample what to set aside and how to adjust the rule.

    Only the sample has a say, so any part of the table that holds it settles the same, given the
    `keys` that its rows have in the whole.
    """
    progress(0, _CHECKING)
    rows, novelty, held_out = reference.outcomes.rows, model.novelty, model.held_out.scores
    theirs = training.external_at(rows)
    old = Sample(rows, training.sampled(rows), training.groups[rows])
    if keys is None:
        keys = sampling_keys(row_hashes(features, training.job.random_state))
    new = draw_sample(features, groups, keys)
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
        novelty = Novelty.fit(training, portion(progress, 0, 0.1), novelty, without=aside)
        old_novelty = novelty.percentiles(rows)
    model = replace(model, novelty=novelty)
    scores = model.predict(features, external, portion(progress, 0.1, 0.95))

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
        ScoredRows.of(features, scores, external, new.rows),
        [shift for shift in shifts if shift.name not in aside],
    )
    adjustment, counterparts = comparison.adjust(reference.outcomes)
    adjustment = replace(adjustment, set_aside=unimportant, rescored=rescored)
    return Settled(model, aside, adjustment, counterparts).batch(features, groups, scores, external)

"""Scoring rows without labels, and checking them against the labelled ones on the way."""

from dataclasses import dataclass, replace

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress, chunks, portion, silent
from ppu_core.data.tables.columns import Features
from ppu_core.measures.ranks import auroc
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.external.given import Given
from ppu_core.scoring.novelty import Novelty
from ppu_core.scoring.scorer import Scorer
from ppu_core.scoring.scores import Scores
from ppu_core.scoring.shift.adjustment import Adjustment, Sign, Stop
from ppu_core.scoring.shift.class_mix import changed_class_mix
from ppu_core.scoring.shift.columns import compare_columns, later_dates
from ppu_core.scoring.shift.density_ratio import DensityRatio
from ppu_core.scoring.shift.relevance import irrelevant_columns
from ppu_core.scoring.shift.reweighting import MAX_RATIO, Reweighted
from ppu_core.scoring.shift.samples import Coding, Sample, draw_sample

MAX_AUROC = 0.95

_FARTHER_AUROC = 0.56
_MAX_COLUMNS = 24
_MIN_REFERENCE_ROWS = 10
_ROWS_PER_CHUNK = 100_000
_CHECKING = "Comparing with the labelled rows"
# Coarse, since twelve members give a slightly other risk than the four that scored a labelled row.
_RISK_BINS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows that no member trained on. `features` are as the members saw them."""

    features: Features
    units: Ints
    novelty: Novelty
    scores: Scores
    adjustment: Adjustment
    no_counterpart: Bools


@dataclass(frozen=True, eq=False)
class _Rows:
    """All that the classifier of old against new rows may look at."""

    features: Features
    novelty: Floats
    risk: Floats
    proba: Floats
    given: Given | None

    def matrix(self, codings: dict[str, Coding], rows: Ints | slice) -> Floats:
        columns: list[Floats | Ints] = [
            coding(self.features[name].values[rows]) for name, coding in codings.items()
        ]
        columns += [self.novelty[rows], np.digitize(self.risk[rows], _RISK_BINS)]
        columns.append(self.proba[rows].argmax(axis=1))
        if self.given and self.given.proba is not None:
            columns.append(self.given.proba[rows].max(axis=1).round(2))
        return np.column_stack([column.astype(np.float32) for column in columns])


@single_threaded_blas
def score_batch(
    scorer: Scorer, features: Features, units: Ints, given: Given | None, progress: Progress
) -> Batch:
    """Set aside what moved and hardly matters, score the rows, and settle their adjustment."""
    progress(0, _CHECKING)
    problem, reference = scorer.problem, scorer.reference
    order = np.random.default_rng(problem.job.random_state).permutation(len(reference.rows))
    rows = reference.rows[order]
    old = Sample(rows, problem.table.features.take(rows), problem.units[rows])
    new = draw_sample(features, units, problem.job.random_state)
    expected = {problem.time, *later_dates(old, new)}
    compared = [name for name in features.names if name not in expected]
    shifts = compare_columns(old, new, scorer.novelty.usual, compared)
    aside = irrelevant_columns(scorer, old, new, shifts)
    shifts = [shift for shift in shifts if shift.name not in aside]

    novelty, old_novelty = scorer.novelty, scorer.scores.novelty[rows]
    if aside:
        usual = novelty.usual
        typical = {name: np.full_like(features[name].values, usual[name].typical) for name in aside}
        features = features.with_values(typical)
        novelty = Novelty(problem, portion(progress, 0, 0.1), without=aside)
        old_novelty = novelty.measure(problem.table.features, rows, True, silent).percentile
    scores = scorer.score(features, given, novelty, portion(progress, 0.1, 0.95))

    progress(0.95, _CHECKING)
    mix = changed_class_mix(reference.proba, scores.proba[new.rows], old.size, new.size)
    moved = tuple(shift for shift in shifts if shift.moved)
    found = Adjustment(new.size, tuple(aside), moved, mix)
    no_counterpart = np.zeros(features.n_rows, bool)
    if any(shift.factor for shift in moved):
        found = replace(found, stop=Stop.OTHER_UNIT)
    elif found.is_too_small or old.size < _MIN_REFERENCE_ROWS:
        found = replace(found, stop=Stop.TOO_FEW_TO_ADJUST if moved else None)
    else:
        theirs = problem.given and problem.given[rows]
        before = _Rows(
            old.features, old_novelty, reference.risk[order], reference.proba[order], theirs
        )
        now = _Rows(features, scores.novelty, scores.risk, scores.proba, given)
        names = [shift.name for shift in shifts[:_MAX_COLUMNS]]
        found, no_counterpart = _reweighted(found, scorer, names, old, new, before, now)
    if mix:
        proba = scorer.scores.proba[scorer.judged.rows]
        by_class = Reweighted.by_class(scorer.judged, proba, mix.weights)
        found = replace(found, evidence=(by_class, *found.evidence))
    return Batch(features, units, novelty, scores, found, no_counterpart)


def _reweighted(
    found: Adjustment,
    scorer: Scorer,
    names: list[str],
    old: Sample,
    new: Sample,
    before: _Rows,
    now: _Rows,
) -> tuple[Adjustment, Bools]:
    """With the evidence reweighted by density ratios, and which new rows have no counterpart."""
    codings = {name: Coding.fit(old.features[name], new.features[name]) for name in names}
    old_X, new_X = before.matrix(codings, slice(None)), now.matrix(codings, new.rows)
    categorical = np.zeros(old_X.shape[1], bool)
    categorical[: len(names)] = [coding.ranks is not None for coding in codings.values()]
    ratio = DensityRatio.fit(old, new, old_X, new_X, categorical)
    if not ratio.differs:
        return found, np.zeros(now.features.n_rows, bool)
    leading = ratio.leading_input() - len(names)
    sign = Sign.COMBINATION if leading < 0 else Sign.CONFIDENCE if leading else Sign.DISTANCE
    stop = Stop.NO_OVERLAP if ratio.auroc >= MAX_AUROC else None
    farther = auroc(now.novelty[new.rows], before.novelty) >= _FARTHER_AUROC
    if sign is Sign.DISTANCE and farther and not found.moved:
        # Labelled rows have closer neighbours than new ones have, as near copies would. Then all
        # the held-out scores flatter, and no weights can mend that.
        stop = Stop.FARTHER
    judged = scorer.judged[np.searchsorted(scorer.judged.rows, old.rows)]
    evidence = Reweighted.by_density(judged, ratio.old)
    parts = chunks(now.features.n_rows, _ROWS_PER_CHUNK)
    no_counterpart = np.concatenate(
        [ratio(now.matrix(codings, part)) > MAX_RATIO for part in parts]
    )
    return replace(
        found, auroc=ratio.auroc, sign=sign, stop=stop, evidence=(evidence,)
    ), no_counterpart

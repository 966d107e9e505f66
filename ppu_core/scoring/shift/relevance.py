"""Which of the columns that have moved hardly matter, and can be set aside."""

from collections.abc import Sequence

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.data.tables.columns import Column
from ppu_core.scoring.outcomes import effective_size
from ppu_core.scoring.scorer import Scorer
from ppu_core.scoring.shift.columns import ColumnShift
from ppu_core.scoring.shift.samples import Sample
from ppu_core.scoring.timeline import trend

_MIN_GAP, _MIN_OUTSIDE = 0.15, 0.05  # A smaller move costs little to reweight.
_MAX_CANDIDATES = 8
_N_ROWS, _N_MOVED_ROWS = 1500, 300
_EDGE_ROWS = 10  # New values are drawn in to where this many labelled rows lie beyond them.
# Mean squared changes of the probabilities, as shares of their variance between rows. Columns of
# pure noise reach a few percent, and more at their edges, since the members fit some noise.
_NEGLIGIBLE, _MAX_TOTAL_EFFECT, _MAX_MOVED_EFFECT = 0.01, 0.12, 0.25
_STANDARD_ERRORS, _TREND_ERRORS = 2, 2.8


def irrelevant_columns(
    scorer: Scorer, old: Sample, new: Sample, shifts: Sequence[ColumnShift], later: Sequence[str]
) -> list[str]:
    """Columns without which labelled rows are predicted as well, even at the new values.

    Each is tried in held-out rows twice: at its typical value, and at values of the new rows.
    The candidates are the `later` dates, and the columns that moved most.
    """
    names = [
        shift.name
        for shift in shifts
        if shift.factor
        or (shift.moved and (shift.gap >= _MIN_GAP or shift.outside >= _MIN_OUTSIDE))
    ]
    names = [
        name for name in (*later, *names)[:_MAX_CANDIDATES] if not _errors_follow(scorer, old, name)
    ]
    if not names:
        return []
    base, altered = _altered_proba(scorer, old, new, names)
    rows, variance = old.rows[: len(base)], base.var(axis=0).sum()
    truth = np.eye(base.shape[1])[scorer.problem.table.labels.codes[rows]]
    independent = effective_size(old.units[: len(base)])
    irrelevant, total = [], 0.0
    for name, (typical, moved) in zip(names, altered, strict=True):
        effect = _mean_square(typical - base)
        harm = ((typical - truth) ** 2 - (base - truth) ** 2).sum(axis=1)
        helps = harm.mean() > _STANDARD_ERRORS * harm.std() / np.sqrt(independent)
        if (
            not (helps and effect > _NEGLIGIBLE * variance)
            and total + effect <= _MAX_TOTAL_EFFECT * variance
            and _mean_square(moved - typical[: len(moved)]) <= _MAX_MOVED_EFFECT * variance
        ):
            irrelevant.append(name)
            total += effect
    return irrelevant


def _errors_follow(scorer: Scorer, old: Sample, name: str) -> bool:
    """Whether predictions get better or worse along the column, as along a campaign's number."""
    reference = scorer.reference
    surprise = (reference.proba.argmax(axis=1) != reference.outcomes.truth) - (
        1 - reference.proba.max(axis=1)
    )
    # An error tells most where none was expected.
    terms = (surprise / np.sqrt(1.05 - reference.proba.max(axis=1)))[:, None]
    independence = np.sqrt(old.size / len(old.rows))
    return trend(old.features[name].values.astype(np.float64), terms) * independence > _TREND_ERRORS


def _mean_square(differences: Floats) -> float:
    return float((differences**2).sum(axis=1).mean())


def _altered_proba(
    scorer: Scorer, old: Sample, new: Sample, names: list[str]
) -> tuple[Floats, list[tuple[Floats, Floats]]]:
    """As the rows are; and per column, at its typical value and at the new ones. In one batch."""
    every, few = (np.arange(min(count, len(old.rows))) for count in (_N_ROWS, _N_MOVED_ROWS))
    blocks = [every, *[every, few] * len(names)]
    places, ends = np.concatenate(blocks), np.cumsum([len(block) for block in blocks])
    features = old.features.take(places)
    for at, name in enumerate(names):
        values, typical = features[name].values, scorer.novelty.usual[name].typical
        start, middle, stop = ends[2 * at : 2 * at + 3]
        values[start:middle] = typical
        values[middle:stop] = np.resize(
            _drawn_in(new.features[name], old.features[name], typical), len(few)
        )
    base, *rest = np.split(scorer.held_out_proba(features, old.rows[places]), ends[:-1])
    return base, list(zip(rest[::2], rest[1::2], strict=True))


def _drawn_in(new: Column, old: Column, typical: float) -> Floats:
    """The new values, as far as labelled rows have such; beyond that the members only guess."""
    values = new.values[:_N_MOVED_ROWS]
    if new.is_categorical:
        return np.where(np.isin(values, old.values), values, typical)
    known = np.sort(old.values[~old.missing()])
    if not len(known):
        return np.full(len(values), typical)
    edge = min(_EDGE_ROWS, len(known) // 4)
    values = values.clip(known[edge], known[-1 - edge])
    return values if old.missing().any() else np.where(np.isnan(values), typical, values)

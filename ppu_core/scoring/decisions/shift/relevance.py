"""Which of the columns that have moved hardly matter, and can be set aside."""

from collections.abc import Sequence

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.groups import effective_size
from ppu_core.scoring.decisions.shift.columns import ColumnShift
from ppu_core.scoring.decisions.shift.samples import Sample
from ppu_core.scoring.model.table_model import Reference, Scorer
from ppu_core.scoring.model.timeline import trend
from ppu_core.tables.parse.columns import Column

_MIN_GAP, _MIN_OUTSIDE = 0.15, 0.05  # A smaller move costs little to reweight.
_MAX_CANDIDATES = 8
_N_ROWS, _N_MOVED_ROWS = 1500, 300
_EDGE_ROWS = 10  # New values are drawn in to where this many labelled rows lie beyond them.
# Mean squared changes of the probabilities, as shares of their variance between rows. Columns of
# pure noise reach a few percent, and more at their edges, since the members fit some noise.
_NEGLIGIBLE, _MAX_TOTAL_EFFECT, _MAX_MOVED_EFFECT = 0.01, 0.12, 0.25
_STANDARD_ERRORS, _TREND_ERRORS = 2, 2.8
_MIN_DOUBT = 0.05


def set_aside(
    scorer: Scorer, old: Sample, new: Sample, shifts: Sequence[ColumnShift], later: Sequence[str]
) -> tuple[dict[str, float], Reference | None]:
    """The columns to set aside with their typical values, and the reference as scored with those.

    The `later` dates are tried together with the rest, since nearly every table has some.
    """
    irrelevant = _irrelevant_columns(scorer, old, new, shifts)
    dates = [name for name in later if not _errors_follow(scorer, old, name)]

    def without(names: list[str]) -> tuple[dict[str, float], Reference]:
        typical = {name: scorer.novelty.usual[name].typical for name in names}
        return typical, scorer.reference_for(old.features.with_constants(typical))

    if dates:
        typical, reference = without([*irrelevant, *dates])
        if _effect(scorer, old, reference.proba) <= _MAX_TOTAL_EFFECT:
            return typical, reference
    return without(irrelevant) if irrelevant else ({}, None)


def _irrelevant_columns(
    scorer: Scorer, old: Sample, new: Sample, shifts: Sequence[ColumnShift]
) -> list[str]:
    """Of the columns that moved most, those without which labelled rows are predicted as well.

    Each is tried in held-out rows twice: at its typical value, and at values of the new rows.
    """
    names = [
        shift.name
        for shift in shifts
        if shift.factor
        or (shift.moved and (shift.gap >= _MIN_GAP or shift.outside >= _MIN_OUTSIDE))
    ]
    names = [name for name in names[:_MAX_CANDIDATES] if not _errors_follow(scorer, old, name)]
    if not names:
        return []
    irrelevant, total = [], 0.0
    for name, (typical, moved) in zip(names, _altered_proba(scorer, old, new, names), strict=True):
        effect = _effect(scorer, old, typical)
        moved_effect = _change(scorer, moved - typical[: len(moved)])
        if total + effect <= _MAX_TOTAL_EFFECT and moved_effect <= _MAX_MOVED_EFFECT:
            irrelevant.append(name)
            total += effect
    return irrelevant


def _effect(scorer: Scorer, old: Sample, proba: Floats) -> float:
    """How much `proba` changes the first reference rows; infinite if it is plainly worse."""
    count, reference = len(proba), scorer.reference
    base, truth = reference.proba[:count], np.eye(proba.shape[1])[reference.outcomes.truth[:count]]
    harm = ((proba - truth) ** 2 - (base - truth) ** 2).sum(axis=1)
    error = harm.std() / np.sqrt(effective_size(old.groups[:count]))
    change = _change(scorer, proba - base)
    return np.inf if harm.mean() > _STANDARD_ERRORS * error and change > _NEGLIGIBLE else change


def _change(scorer: Scorer, differences: Floats) -> float:
    variance = max(scorer.reference.proba.var(axis=0).sum(), 1e-12)
    return float((differences**2).sum(axis=1).mean() / variance)


def _errors_follow(scorer: Scorer, old: Sample, name: str) -> bool:
    """Whether predictions get better or worse along the column, as along a campaign's number."""
    proba, truth = scorer.reference.proba, scorer.reference.outcomes.truth
    doubt = 1 - proba.max(axis=1)
    # An error tells most where none was expected.
    surprise = ((proba.argmax(axis=1) != truth) - doubt) / np.sqrt(doubt + _MIN_DOUBT)
    z = trend(old.features[name].values.astype(np.float64), surprise[:, None])
    return bool(z * np.sqrt(old.size / len(old.rows)) > _TREND_ERRORS)


def _altered_proba(
    scorer: Scorer, old: Sample, new: Sample, names: list[str]
) -> list[tuple[Floats, Floats]]:
    """Per column, reference rows at its typical value and at the new ones. In one batch."""
    every, few = (np.arange(min(count, len(old.rows))) for count in (_N_ROWS, _N_MOVED_ROWS))
    blocks = [every, few] * len(names)
    places, ends = np.concatenate(blocks), np.cumsum([0, *map(len, blocks)])
    features = old.features.take(places)
    for at, name in enumerate(names):
        values, typical = features[name].values, scorer.novelty.usual[name].typical
        start, middle, stop = ends[2 * at : 2 * at + 3]
        values[start:middle] = typical
        values[middle:stop] = np.resize(
            _drawn_in(new.features[name], old.features[name], typical), len(few)
        )
    parts = np.split(scorer.held_out_proba(features, old.rows[places]), ends[1:-1])
    return list(zip(parts[::2], parts[1::2], strict=True))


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

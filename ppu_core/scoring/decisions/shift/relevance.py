"""Which of the columns that have moved hardly matter, and can be set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.groups import effective_size
from ppu_core.scoring.decisions.evidence import Reference
from ppu_core.scoring.decisions.shift.columns import ColumnShift
from ppu_core.scoring.decisions.shift.samples import Sample
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.table_model import TableModel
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


@dataclass(frozen=True, eq=False)
class Ablation:
    """Scores the reference rows again with some columns changed. `old` holds those rows."""

    model: TableModel
    reference: Reference
    old: Sample
    external: ExternalPredictions | None

    def typical(self, name: str) -> float:
        return self.model.novelty.usual[name].typical

    def without(self, *names: str) -> tuple[dict[str, float], Reference]:
        """The columns' typical values, and the reference as scored with those."""
        typical = {name: self.typical(name) for name in names}
        altered = self.old.features.with_constants(typical)
        proba, predicted, risk = self.model.predict_held_out(altered, self.old.rows, self.external)
        found = proba, predicted, risk
        if self.model.ensembles.backtest:
            found = self.model.predict_backtest(altered, self.external)
        outcomes = replace(
            self.reference.outcomes, proba=found[0], predicted=found[1], risk=found[2]
        )
        return typical, Reference(outcomes, proba, risk)

    def altered_proba(self, new: Sample, names: list[str]) -> list[tuple[Floats, Floats]]:
        """Per column, reference rows at its typical value and at the new ones. In one batch."""
        old = self.old
        every, few = (np.arange(min(count, len(old.rows))) for count in (_N_ROWS, _N_MOVED_ROWS))
        blocks = [every, few] * len(names)
        places, ends = np.concatenate(blocks), np.cumsum([0, *map(len, blocks)])
        features = old.features.take(places)
        for at, name in enumerate(names):
            values, typical = features[name].values, self.typical(name)
            start, middle, stop = ends[2 * at : 2 * at + 3]
            values[start:middle] = typical
            moved = _drawn_in(new.features[name], old.features[name], typical)
            values[middle:stop] = np.resize(moved, len(few))
        external = self.external and self.external[places]
        proba, _, _ = self.model.predict_held_out(features, old.rows[places], external)
        parts = np.split(proba, ends[1:-1])
        return list(zip(parts[::2], parts[1::2], strict=True))

    def effect_on(self, new: Sample, names: list[str]) -> float:
        """How much the new rows' own probabilities change without all these columns at once."""
        count = min(_N_MOVED_ROWS, len(new.rows))
        rows, typical = new.features.take(np.arange(count)), {n: self.typical(n) for n in names}
        own = {n: _drawn_in(rows[n], self.old.features[n], typical[n]) for n in names}
        places = np.arange(count) % len(self.old.rows)  # They only choose the members to ask.
        external = self.external and self.external[places]
        with_them, without = (
            self.model.predict_held_out(features, self.old.rows[places], external)[0]
            for features in (rows.with_values(own), rows.with_constants(typical))
        )
        return self.relative_size(with_them - without)

    def effect(self, proba: Floats) -> float:
        """How much `proba` changes the first reference rows; infinite if it is plainly worse."""
        count, reference = len(proba), self.reference
        base, truth = (
            reference.proba[:count],
            np.eye(proba.shape[1])[reference.outcomes.truth[:count]],
        )
        harm = ((proba - truth) ** 2 - (base - truth) ** 2).sum(axis=1)
        error = harm.std() / np.sqrt(effective_size(self.old.groups[:count]))
        change = self.relative_size(proba - base)
        return np.inf if harm.mean() > _STANDARD_ERRORS * error and change > _NEGLIGIBLE else change

    def relative_size(self, differences: Floats) -> float:
        """Their mean square, as a share of the probabilities' variance between rows."""
        variance = max(self.reference.proba.var(axis=0).sum(), 1e-12)
        return float((differences**2).sum(axis=1).mean() / variance)

    def errors_follow(self, name: str) -> bool:
        """Whether predictions get better or worse along a column, as along a campaign's number."""
        proba, truth, old = self.reference.proba, self.reference.outcomes.truth, self.old
        doubt = 1 - proba.max(axis=1)
        # An error tells most where none was expected.
        surprise = ((proba.argmax(axis=1) != truth) - doubt) / np.sqrt(doubt + _MIN_DOUBT)
        z = trend(old.features[name].values.astype(np.float64), surprise[:, None])
        return bool(z * np.sqrt(old.size / len(old.rows)) > _TREND_ERRORS)


def set_aside(
    ablation: Ablation, new: Sample, shifts: Sequence[ColumnShift], later: Sequence[str]
) -> tuple[dict[str, float], Reference | None]:
    """The columns to set aside with their typical values, and the reference as scored with those.

    The `later` dates are tried together with the rest, since nearly every table has some.
    """
    without, irrelevant = cache(ablation.without), _irrelevant_columns(ablation, new, shifts)
    # Columns that say the same can each be spared, but not all of them.
    if irrelevant[1:] and ablation.effect(without(*irrelevant)[1].proba) > _MAX_TOTAL_EFFECT:
        irrelevant = []
    if dates := [name for name in later if not ablation.errors_follow(name)]:
        typical, reference = without(*irrelevant, *dates)
        if ablation.effect(reference.proba) <= _MAX_TOTAL_EFFECT:
            return typical, reference
    return without(*irrelevant) if irrelevant else ({}, None)


def _irrelevant_columns(
    ablation: Ablation, new: Sample, shifts: Sequence[ColumnShift]
) -> list[str]:
    """Of the columns that moved most, those without which labelled rows are predicted as well.

    Each is tried in held-out rows twice: at its typical value, and at values of the new rows. Those
    that pass are then tried together in the new rows.
    """
    names = [
        shift.name
        for shift in shifts
        if shift.factor
        or (shift.moved and (shift.gap >= _MIN_GAP or shift.outside >= _MIN_OUTSIDE))
    ]
    # A text's features tell only together whether it matters.
    names = [name for name in names if new.features[name].kind != "text"]
    names = [name for name in names[:_MAX_CANDIDATES] if not ablation.errors_follow(name)]
    if not names:
        return []
    irrelevant, total = [], 0.0
    for name, (typical, moved) in zip(names, ablation.altered_proba(new, names), strict=True):
        effect = ablation.effect(typical)
        moved_effect = ablation.relative_size(moved - typical[: len(moved)])
        if total + effect <= _MAX_TOTAL_EFFECT and moved_effect <= _MAX_MOVED_EFFECT:
            irrelevant.append(name)
            total += effect
    is_harmless = bool(irrelevant) and ablation.effect_on(new, irrelevant) <= _MAX_MOVED_EFFECT
    return irrelevant if is_harmless else []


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

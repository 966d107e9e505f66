"""From scored labelled rows and scored new rows to the adjustment that their difference needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import bdtrc

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.shift.adjustment import Adjustment, Sign, Stop
from ppu_core.scoring.decisions.shift.class_mix import ClassMix, changed_class_mix
from ppu_core.scoring.decisions.shift.columns import ColumnShift, chance_gap, gap
from ppu_core.scoring.decisions.shift.density_ratio import DensityRatio
from ppu_core.scoring.decisions.shift.reweighting import MAX_RATIO, Reweighted
from ppu_core.scoring.decisions.shift.samples import Coding, Sample
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.scores import Scores
from ppu_core.tables.parse.columns import Features

MAX_AUROC = 0.95

_MAX_COLUMNS = 24
_MIN_REFERENCE_ROWS = 10
_MIN_NOVELTY_GAP, _BEYOND_COLUMNS = 0.08, 1.5
_MIN_FAR_ROWS, _MANY, _USUAL_FAR_SHARE, _FALSE_ALARM = 3, 0.3, 0.02, 0.001
_MIN_UNEXPLAINED_GAP = 0.06
_MAX_NEW_DISAGREEMENT = 0.15  # Of the rows, beyond the share among the labelled ones.
# Coarse, since all the members give a slightly other risk than the few that held a row out.
_RISK_BINS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What is known of some rows without their labels."""

    features: Features
    novelty: Floats
    far: Bools
    risk: Floats
    proba: Floats
    external: ExternalPredictions | None

    @classmethod
    def of(
        cls, features: Features, scores: Scores, external: ExternalPredictions | None, rows: Ints
    ) -> "ScoredRows":
        """For `rows` of a table, from arguments that cover all its rows."""
        known = scores.novelty[rows], scores.far[rows], scores.risk[rows], scores.proba[rows]
        return cls(features.take(rows), *known, external and external[rows])

    def matrix(self, codings: dict[str, Coding]) -> Floats:
        """The coded columns, the novelty, and then what the models make of the rows."""
        columns: list[Floats | Ints] = [
            coding(self.features[name]) for name, coding in codings.items()
        ]
        columns += [self.novelty, np.digitize(self.risk, _RISK_BINS), self.proba.argmax(axis=1)]
        if self.external and self.external.proba is not None:
            columns.append(self.external.proba.max(axis=1).round(2))
        return np.column_stack([column.astype(np.float32) for column in columns])


@dataclass(frozen=True, eq=False)
class Counterparts:
    """Tells which new rows are of a kind that the labelled rows hardly have."""

    codings: dict[str, Coding]
    ratio: DensityRatio

    def lacking(self, rows: ScoredRows) -> Bools:
        return self.ratio(rows.matrix(self.codings)) > MAX_RATIO


@dataclass(frozen=True, eq=False)
class Comparison:
    """`before` has the rows of the `old` sample, and `now` those of the `new` one.

    `shifts` are those of the columns that count, widest first.
    """

    old: Sample
    new: Sample
    before: ScoredRows
    now: ScoredRows
    shifts: list[ColumnShift]

    def adjust(self, evidence: Outcomes) -> tuple[Adjustment, Counterparts | None]:
        """The adjustment, and a test of single rows if a classifier can tell the samples apart."""
        moved = self._moved_columns()
        found, counterparts = Adjustment(self.new.size, moved), None
        if any(shift.factor for shift in moved):
            return replace(found, stop=Stop.OTHER_UNIT), counterparts
        if self._is_contradicted():
            return replace(found, stop=Stop.CONTRADICTED), counterparts
        if self._lie_farther():
            return replace(found, stop=Stop.FARTHER), counterparts
        if found.is_too_small or self.old.size < _MIN_REFERENCE_ROWS:
            is_off = moved or self._too_many_far()
            found = replace(found, stop=Stop.TOO_FEW_TO_ADJUST if is_off else None)
        elif (ratio := self._density_ratio()).differs:
            found = self._with_ratio(found, ratio, evidence)
            counterparts = Counterparts(self._codings, ratio)
        sizes = self.old.size, self.new.size
        if mix := changed_class_mix(self.before.proba, self.now.proba, *sizes):
            found = self._with_mix(found, mix, evidence)
        return found, counterparts

    def _moved_columns(self) -> tuple[ColumnShift, ...]:
        """Under the table's names. A text has several features, of which the widest is kept."""
        widest: dict[str, ColumnShift] = {}
        for shift in self.shifts:
            if shift.moved:
                name = self.new.features[shift.name].source
                widest.setdefault(name, replace(shift, name=name))
        return tuple(widest.values())

    @cached_property
    def _codings(self) -> dict[str, Coding]:
        names = [shift.name for shift in self.shifts[:_MAX_COLUMNS]]
        return {
            name: Coding.fit(self.old.features[name], self.new.features[name]) for name in names
        }

    def _is_contradicted(self) -> bool:
        """Whether another model now differs from ours far more often, as if it were swapped."""
        if not (self.before.external and self.now.external):
            return False
        before, now = (
            np.mean(rows.proba.argmax(axis=1) != theirs.predicted)
            for rows, theirs in ((self.before, self.before.external), (self.now, self.now.external))
        )
        size, tolerated = round(self.new.size), min(before + _MAX_NEW_DISAGREEMENT, 1)
        return bool(bdtrc(round(now * size) - 1, size, tolerated) < _FALSE_ALARM)

    def _lie_farther(self) -> bool:
        """Whether new rows lack the close neighbours that labelled ones have, as near copies do.

        Then all the held-out scores flatter, and no weights can fix that. It counts only if no
        column has moved far enough to explain it.
        """
        before, now = self.before.novelty, self.now.novelty
        explained = _BEYOND_COLUMNS * max((s.gap for s in self.shifts if s.moved), default=0)
        smallest = max(_MIN_NOVELTY_GAP, chance_gap(self.old.size, self.new.size, 2), explained)
        return bool(now.mean() > before.mean() and gap(before, now) >= smallest)

    def _too_many_far(self) -> bool:
        """In a small batch, many unfamiliar rows cast doubt on the others."""
        share, usual = self.now.far.mean(), max(self.before.far.mean(), _USUAL_FAR_SHARE)
        size = round(self.new.size)
        count = round(share * size)
        return bool(
            count >= _MIN_FAR_ROWS
            and share >= _MANY
            and bdtrc(count - 1, size, usual) < _FALSE_ALARM
        )

    def _density_ratio(self) -> DensityRatio:
        old_X = self.before.matrix(self._codings)
        categorical = np.zeros(old_X.shape[1], bool)
        categorical[: len(self._codings)] = [c.levels is not None for c in self._codings.values()]
        new_X = self.now.matrix(self._codings)
        return DensityRatio.fit(self.old, self.new, old_X, new_X, categorical)

    def _with_ratio(self, found: Adjustment, ratio: DensityRatio, evidence: Outcomes) -> Adjustment:
        leading = ratio.leading_input() - len(self._codings)
        return replace(
            found,
            auroc=ratio.auroc,
            sign=Sign.COMBINATION if leading < 0 else Sign.CONFIDENCE if leading else Sign.DISTANCE,
            stop=Stop.NO_OVERLAP if ratio.auroc >= MAX_AUROC else None,
            evidence=(Reweighted.by_density(evidence, ratio.old),),
        )

    def _with_mix(self, found: Adjustment, mix: ClassMix, evidence: Outcomes) -> Adjustment:
        """The mix may always tighten. It is believed only if it accounts for the columns' moves."""
        by_class = Reweighted.by_class(evidence, self.before.proba, mix.weights)
        weights = mix.weights[evidence.truth]
        chance = chance_gap(
            effective_size(self.old.groups, weights), self.new.size, len(self._codings) + 1
        )
        gaps = (
            gap(
                coding(self.old.features[name]),
                coding(self.new.features[name]),
                weights,
            )
            for name, coding in self._codings.items()
        )
        if max(gaps, default=0) < max(_MIN_UNEXPLAINED_GAP, chance) and mix.is_identified:
            return replace(found, class_mix=mix, evidence=(by_class, *found.evidence))
        return replace(found, evidence=(*found.evidence, by_class))

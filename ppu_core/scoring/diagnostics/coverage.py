"""A scored table's conformal sets: how large they are, and what can be said of their coverage."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import binom

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.groups import effective_size
from ppu_core.base.wording import listed, quoted, share_text
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.sets import SetRule
from ppu_core.scoring.scored_table import stated_proba

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

_FALSE_ALARM = 0.01
_MAX_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Sets:
    """The shortlists in `ppu_set`. `Report.sets` makes them, and `summary()` describes them.

    Attributes
    ----------
    rule : SetRule
        Each class's `miscoverage` and its entry in `cutoffs`.
    proba : ndarray of shape (rows, classes)
        The probabilities that the sets come from.
    class_names : list of str
        The classes, in the order of the last axis.
    held_out : Outcomes
        The labelled rows that gave the cut-offs.
    checked : Outcomes or None
        The labelled rows of a new table.
    obstacle : str or None
        Why the labelled rows cannot vouch for these rows, if they cannot.
    basis : str
        The labelled rows that the scored ones must resemble, in words.
    is_second_opinion : bool
        Whether the sets come from our models although another made the predictions.
    """

    rule: SetRule
    proba: Floats
    class_names: list[str]
    held_out: Outcomes
    checked: Outcomes | None
    obstacle: str | None
    basis: str
    is_second_opinion: bool

    @classmethod
    def of(cls, report: "Report") -> "Sets":
        """At the report's limits."""
        table, evidence = report.table, report.fitted.evidence
        scores, held_out = report.fitted.model.held_out.scores, evidence.outcomes
        before, now, obstacle = stated_proba(scores, report.training.external), table.proba, None
        if table.is_shifted:
            obstacle = "the rows to score have shifted"
        if evidence.implausible:  # Cut-offs from a model's own training rows would be far too high.
            before, now = scores.proba, table.scores.proba
            obstacle = "your model's predictions do not look held out"
        rule = SetRule.fit(before[held_out.rows], held_out, report.promise)
        basis = "the latest labelled ones" if report.training.timeline else "the labelled ones"
        checked, is_ours = table.new_outcomes(), bool(table.external) and now is table.scores.proba
        return cls(rule, now, report.class_names, held_out, checked, obstacle, basis, is_ours)

    @cached_property
    def listed(self) -> Bools:
        """Whether each row's set holds each class, as an array of shape (rows, classes)."""
        return self.rule(self.proba)

    @property
    def mean_size(self) -> float:
        """How many classes a set holds on average."""
        return float(self.listed.sum() / len(self.listed))

    def by_class(self) -> pd.DataFrame:
        """A row per `class`, with its `target` coverage, its `cutoff` and the share `listed`.

        If a new table has labels, `rows` counts the class there and `coverage` is as measured.
        """
        columns = {
            "class": self.class_names,
            "target": 1 - self.rule.miscoverage,
            "cutoff": self.rule.cutoffs,
            "listed": self.listed.mean(axis=0),
        }
        if checked := self.checked:
            each = [self._covered[checked.truth == c] for c in range(len(self.class_names))]
            columns["rows"] = [len(hits) for hits in each]
            columns["coverage"] = [hits.mean() if len(hits) else np.nan for hits in each]
        return pd.DataFrame(columns)

    def __repr__(self) -> str:
        return f"<Sets: {self.summary()}>"

    def summary(self) -> str:
        """The sets' mean size and their coverage, in a few sentences."""
        single = share_text(float((self.listed.sum(axis=1) == 1).mean()), 0)
        sentences = [
            f"A row's set lists {self.mean_size:.2f} of the {len(self.class_names)} classes on "
            f"average, and {single} of the sets list just one.",
            self._promise(),
        ]
        if self.checked:
            sentences.append(
                f"In this table, the set holds the label in {share_text(self._covered.mean())} "
                "of the labelled rows."
            )
        if always := self._names(self.rule.cutoffs == 0):
            sentences.append(
                f"Every set lists {always}, which the labelled rows cannot rule out at this rate."
            )
        if self.is_second_opinion:
            sentences.append("The sets come from our second opinion, not from your model.")
        return " ".join(sentences)

    def _promise(self) -> str:
        if obstacle := self.obstacle or self._refutation():
            return f"No coverage is promised, since {obstacle}."
        rates = self.rule.miscoverage
        usual = pd.Series(rates).mode().max()
        others = [
            f"{_coverage(rate)} for {quoted(name)}"
            for name, rate in zip(self.class_names, rates, strict=True)
            if rate != usual
        ]
        exceptions = f" (but {', '.join(others)})" if others else ""
        return (
            f"On average, the set holds the true class for at least {_coverage(usual)} of each "
            f"class's rows{exceptions}, if rows are like {self.basis}."
        )

    def _refutation(self) -> str | None:
        """What a new table's own labels hold against the promise."""
        if not (checked := self.checked):
            return None
        if (checked.truth < 0).any():
            return "this table has labels that training never saw, which no set can hold"
        short = np.array([self._falls_short(checked, c) for c in range(len(self.class_names))])
        return (
            f"this table's labels show too little for {self._names(short)}" if short.any() else None
        )

    def _falls_short(self, checked: Outcomes, code: int) -> bool:
        """Whether a class is missed more often than chance, here or in the cut-off, explains."""
        now, before = checked.truth == code, self.held_out.truth == code
        if not (now.any() and before.any()):
            return False
        sizes = effective_size(checked.groups[now]), effective_size(self.held_out.groups[before])
        size = np.ceil(1 / (1 / sizes[0] + 1 / sizes[1]))
        missed = np.floor(size * (1 - self._covered[now].mean()))
        by_chance = binom.sf(missed - 1, size, self.rule.miscoverage[code])
        return bool(by_chance < _FALSE_ALARM / len(self.class_names))

    @cached_property
    def _covered(self) -> Bools:
        assert self.checked is not None
        truth = self.checked.truth
        return self.listed[self.checked.rows, truth.clip(0)] & (truth >= 0)

    def _names(self, flags: Bools) -> str:
        return listed([self.class_names[code] for code in np.flatnonzero(flags)], _MAX_NAMED)


def _coverage(miscoverage: float) -> str:
    return f"{100 * (1 - miscoverage):.6g}%"

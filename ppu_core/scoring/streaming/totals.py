"""What the chunks add up to, in the sentences of a `Report`."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ppu_core import __version__
from ppu_core.base.arrays import Ints
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import Guarded
from ppu_core.scoring.report import Report
from ppu_core.tables.parse.unread import Unread


@dataclass(frozen=True, eq=False)
class Totals:
    """The number of rows with each `Reason`, and the cells that were unread or guarded."""

    reasons: Ints = field(default_factory=lambda: np.zeros(len(Reason), np.int64))
    unread: dict[str, Unread] = field(default_factory=dict)
    guarded: Guarded = field(default_factory=Guarded)

    @classmethod
    def of(cls, report: Report, guarded: Guarded) -> "Totals":
        notes = report.table.new.features.notes if report.table.new else ()
        unread = {note.name: note for note in notes if isinstance(note, Unread)}
        return cls(np.bincount(report.reasons, minlength=len(Reason)), unread, guarded)

    def with_later(self, later: "Totals") -> "Totals":
        unread = dict(self.unread)
        for name, note in later.unread.items():
            unread[name] = unread[name].with_later(note) if name in unread else note
        return Totals(self.reasons + later.reasons, unread, self.guarded + later.guarded)

    def report(self, sample: Report) -> Report:
        """The sample's report with the whole file's counts. It serves for sentences, not rows."""
        assert sample.table.new is not None
        features, unread = sample.table.new.features, dict(self.unread)
        notes = [unread.pop(n.name, n) if isinstance(n, Unread) else n for n in features.notes]
        features = replace(features, notes=(*notes, *unread.values()))
        table = replace(sample.table, new=replace(sample.table.new, features=features))
        return _Counted(sample.fitted, table, sample.job, counts=self.reasons)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Counted(Report):
    counts: Ints

    @cached_property
    def reasons(self) -> Ints:
        return np.repeat(np.arange(len(Reason), dtype=np.int8), self.counts)


@dataclass(frozen=True)
class Applied:
    """What `apply_model` did. Every count and sentence is about the whole file.

    Attributes
    ----------
    output : pathlib.Path
        The file with the scored rows.
    rows, accepted, review : int
        How many rows were scored, accepted and sent to review.
    reasons : dict
        How many rows go to review for each reason, such as "overlap" or "novelty".
    max_error : float
        The error rate that the rows were decided at.
    headline, promise : str
        The result, and what holds for the accepted rows. The promise is empty if the file's own
        labels break it.
    advice : str
        If few rows like the labelled ones are accepted, which limit binds. Otherwise it is empty.
    shift : str or None
        How the rows differ from the labelled ones, if they do.
    findings, cautions, notes : list of str
        What the labelled rows showed, what could mislead, and what was skipped or assumed.
    """

    output: Path
    rows: int
    accepted: int
    review: int
    reasons: dict[str, int]
    max_error: float
    headline: str
    promise: str
    advice: str
    shift: str | None
    findings: list[str]
    cautions: list[str]
    notes: list[str]

    @classmethod
    def of(cls, report: Report, totals: Totals, output: Path) -> "Applied":
        """From the `report` of these totals."""
        counts = dict(zip(Reason, totals.reasons.tolist(), strict=True))
        accepted = counts.pop(Reason.ACCEPTED)
        return cls(
            output=output,
            rows=accepted + sum(counts.values()),
            accepted=accepted,
            review=sum(counts.values()),
            reasons={reason.name.lower(): count for reason, count in counts.items() if count},
            max_error=report.job.max_error,
            headline=summary.headline(report),
            promise=summary.promise(report),
            advice=summary.advice(report),
            shift=report.shift,
            findings=summary.findings(report),
            cautions=[*report.cautions, *summary.weak_spots(report)],
            notes=[*map(str, summary.other_notes(report)), *filter(None, [totals.guarded.note()])],
        )

    def to_dict(self) -> dict[str, Any]:
        """The attributes and the package's `version`, in types that JSON has."""
        return vars(self) | {"output": str(self.output), "version": __version__}

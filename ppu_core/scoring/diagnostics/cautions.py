"""What could make a report mislead, and what was done about it, in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ppu_core.base.wording import counted, listed, quoted, share_text
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.decisions.shift.adjustment import (
    MIN_CHECKED_ROWS,
    SLIGHT_AUROC,
    Adjustment,
    Sign,
    Stop,
)
from ppu_core.scoring.diagnostics.performance import Protection
from ppu_core.tables.schema.roles import leakage_cautions

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

# Up to this AUROC, and this factor by which a class has grown.
_SEVERITIES = {"slightly": (SLIGHT_AUROC, 1.5), "clearly": (0.85, 4), "severely": (np.inf, np.inf)}
_MOSTLY = 0.5
_SIGNS = {
    Sign.COMBINATION: "in how their values combine",
    Sign.DISTANCE: "in their distance to the nearest labelled rows",
    Sign.CONFIDENCE: "in how sure the predictions are",
}


@dataclass(frozen=True)
class Caution:
    """A `grave` one changed the decisions or puts them in doubt, and is also a warning."""

    text: str
    grave: bool = False


def find_cautions(report: "Report") -> list[Caution]:
    """The grave ones first."""
    found = [Caution(text, grave=True) for text in leakage_cautions(report.columns)]
    for source in (_on_new_labels, _on_external_model, _on_batch, _on_labelled_rows, _on_files):
        found += source(report)
    return sorted(found, key=lambda caution: not caution.grave)


def shift_text(report: "Report") -> str | None:
    """How the rows to score differ, how much, and what it cost; None if no shift was found."""
    if report.table.batch is None:
        return None
    adjustment, sentences = report.table.batch.adjustment, []
    # A model is surer of its own training rows, which would pass for a shift.
    if adjustment.is_shifted and (adjustment.moved or not report.fitted.evidence.implausible):
        sentences += [*_what_shifted(adjustment, report.class_names), _cost(report, adjustment)]
    if shifts := adjustment.set_aside:
        names, factor = [shift.name for shift in shifts], shifts[0].factor
        how = f"is about {_times(factor)}" if factor else "has shifted"
        subject = (
            f"{how}, but it hardly matters"
            if len(names) == 1
            else "have shifted, but they hardly matter"
        )
        sentences.append(
            f"{listed(names)} {subject} in the labelled rows, so our models were given a typical "
            "value instead."
        )
        if any(shift.outside > _MOSTLY and not shift.factor for shift in shifts):
            sentences.append("If that is a later period, label a few of its rows to be sure.")
    return " ".join(sentences) or None


def _what_shifted(adjustment: Adjustment, class_names: list[str]) -> Iterator[str]:
    if adjustment.stop is Stop.OTHER_UNIT:
        name, factor = next((s.name, s.factor) for s in adjustment.moved if s.factor)
        yield (
            f"In the rows to score, {quoted(name)} is about {_times(factor)} than in the labelled "
            "rows, as if it were in another unit."
        )
        return
    if adjustment.stop is Stop.CONTRADICTED:
        yield "Your model differs from ours far more often here than in the labelled rows."
        return
    if adjustment.stop is Stop.FARTHER:
        yield "The rows to score lie farther from the labelled rows than those do from each other."
        return
    names = [shift.name for shift in adjustment.moved]
    where = f"in {listed(names, 3)}" if names else _SIGNS[adjustment.sign]
    if (auroc := adjustment.auroc) is not None:
        growth = adjustment.class_mix.weights.max() if adjustment.class_mix else 1
        severity = next(word for word, (a, g) in _SEVERITIES.items() if auroc < a and growth < g)
        yield (
            f"The rows to score have shifted {severity}, {where} (AUROC {auroc:.2f}, where 0.5 is "
            "alike and 1 is wholly apart)."
        )
    elif names or not adjustment.class_mix:
        sign = Sign.DISTANCE if adjustment.stop else Sign.CONFIDENCE
        yield f"The rows to score have shifted, {where if names else _SIGNS[sign]}."
    if (mix := adjustment.class_mix) and not adjustment.stop:
        risen = int(np.argmax(mix.now - mix.before))
        yield (
            f"The class mix seems to have moved: {quoted(class_names[risen])} has gone from "
            f"{share_text(mix.before[risen], 0)} to about {mix.now[risen]:.0%}."
        )


def _times(factor: float) -> str:
    size = f"{max(factor, 1 / factor):,.{int(0.1 < factor < 10)}f}"
    return f"{size} times {'larger' if factor > 1 else 'smaller'}"


def _cost(report: "Report", adjustment: Adjustment) -> str:
    if adjustment.stop:
        return {
            Stop.OTHER_UNIT: "They all go to review. If it is, convert it. If these are just "
            "other rows, score them together with the usual ones.",
            Stop.NO_OVERLAP: "They overlap so little with the labelled rows that they all go to "
            "review. Check those columns, name one as time if it counts periods, or label some "
            "of these rows and train on them.",
            Stop.FARTHER: "That flatters the evidence, so they all go to review. If several "
            "labelled rows stem from one record, name a group column.",
            Stop.CONTRADICTED: "So all the rows go to review. Check that these predictions come "
            "from the same model, and that each column belongs to the same class as before.",
            Stop.TOO_FEW_TO_ADJUST: "There are too few rows to adjust for that, so they all go "
            "to review.",
        }[adjustment.stop]
    lost = int(np.isin(report.reasons, (Reason.SHIFT, Reason.NO_COUNTERPART)).sum())
    cost = f"{counted(lost, 'more row')}" if lost else "no more rows"
    return (
        f"The evidence was reweighted to match, which sends {cost} to review. The stated risks "
        "are not adjusted."
    )


def _on_batch(report: "Report") -> Iterator[Caution]:
    if names := report.training.unfilled:
        yield Caution(
            "Filled in less often in the rows to score, if at all, and so taken as not known at "
            f"prediction time: {listed(names)}. The models were fitted on the other columns.",
            grave=True,
        )
    if report.table.batch is None:
        return
    adjustment = report.table.batch.adjustment
    if report.shift:
        yield Caution(report.shift, grave=adjustment.is_shifted)
    if adjustment.is_too_small and not adjustment.is_shifted:
        yield Caution(
            f"With under {MIN_CHECKED_ROWS} independent rows to score, only a gross shift would "
            "show. Each row was checked by itself, and decided as if like the labelled ones."
        )


def _on_new_labels(report: "Report") -> Iterator[Caution]:
    if report.new_performance and (breach := report.new_performance.breach):
        held = int((report.reasons == Reason.BROKEN_RATE).sum())
        rest = f" That sends {counted(held, 'row')} without a label to review." * bool(held)
        yield Caution(
            f"By the new table's labels, {breach}, which breaks your rate.{rest} Train again "
            "with these labels before you rely on any decision.",
            grave=True,
        )
    if report.table.new and (names := report.table.new.unknown_classes):
        yield Caution(
            f"Only the new table has the class{'es' * (len(names) > 1)} {listed(names)}. Such "
            "rows cannot be predicted, and count as errors. If they have no label yet, "
            "leave it blank.",
            grave=True,
        )


def _on_external_model(report: "Report") -> Iterator[Caution]:
    if not report.table.external:
        return
    performance, counts = report.performance, report.training.table.labels.counts
    if names := [name for name, n in zip(report.class_names, counts, strict=True) if not n]:
        yield Caution(
            f"Your model knows {listed(names)}, which no labelled row has. Nothing vouches for "
            "such a prediction, so its risk is high."
        )
    if found := report.fitted.evidence.implausible:
        yield Caution(
            f"Your model is wrong in {share_text(found.their_error)} of the labelled rows and "
            f"ours, held out, in {share_text(found.our_error)}. It beats ours by so much that "
            "it probably trained on them, so every row goes to review. Judge it on rows that it "
            "never saw. If these are such rows, and it has inputs that the table lacks, say so "
            "with held_out=True, --held-out, or the switch under Model.",
            grave=True,
        )
        return
    if performance.accuracy < performance.largest_class_share:
        yield Caution(
            f"Your model is right in {share_text(performance.accuracy)} of the labelled rows, less "
            "than always guessing the largest class. Check its classes, and that its columns are "
            "the ones, in the order, that it was fitted on.",
            grave=performance.accuracy < performance.largest_class_share / 2,
        )
    yield Caution(
        "The risks are honest only if your model did not train on the labelled rows. Mild "
        "leakage cannot be detected."
    )


def _on_labelled_rows(report: "Report") -> Iterator[Caution]:
    training = report.training
    if training.time and training.drift:
        yield Caution(
            f"The labelled rows drift along {quoted(training.time)}, so only the latest count as "
            "evidence for the rows to come."
        )
    if names := report.performance.classes_with(Protection.NONE):
        rows = "of the latest rows" if training.timeline else "labelled rows"
        yield Caution(
            f"Unprotected, with under ten {rows}: {listed(names, 100)}. The rows that "
            "look most like them go to review, but others may be accepted under a wrong label."
        )
    if names := report.performance.classes_with(Protection.OBSERVED):
        yield Caution(
            f"Too small to prove a limit, so no held-out row may be missed: {listed(names, 10)}."
        )


def _on_files(report: "Report") -> Iterator[Caution]:
    labelled = {} if report.training.is_saved else report.training.source.frame.attrs
    if text := labelled.get("assumed_encoding"):
        yield Caution(text)
    if report.table.new and (text := report.table.source.frame.attrs.get("assumed_encoding")):
        yield Caution(f"New table: {text}")

"""A report in plain sentences, for the page and the terminal. They hold users' text as typed."""

from typing import TYPE_CHECKING, Any

from ppu_core.base.wording import counted, joined, listed, percent, quoted, share_text
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.diagnostics.binding import find_binding
from ppu_core.scoring.diagnostics.costs import prediction_cost_text, total_cost_text
from ppu_core.scoring.diagnostics.performance import Performance, Protection
from ppu_core.tables.names import match_names

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

MIN_NAMED_ROWS = 10  # The name of a smaller group could be one person's.
_MAX_CLASSES_NAMED = 2
_LITTLE = 0.5  # Of the rows.


def headline(report: "Report") -> str:
    accepted, total = int(report.accepted.sum()), len(report.accepted)
    if report.new_performance and (breach := report.new_performance.breach):
        return f"Your {percent(breach.limit)} rate is broken: {breach}."
    return (
        f"At {percent(report.job.max_error)} error, accept {accepted:,} of {counted(total, 'row')} "
        f"({share_text(accepted / total, 0)}) and review {total - accepted:,}."
    )


def promise(report: "Report") -> str:
    """What holds for the accepted rows, or why none is. Empty if new labels refute it."""
    if report.new_performance and report.new_performance.breach:
        return ""
    if not report.accepted.any():
        return _why_nothing(report)
    rate, group = percent(report.job.max_error), report.training.group_column
    claim = f"under {rate} of accepted rows are wrong{_class_claim(report)}"
    if report.table.is_shifted and report.threshold:
        basis = "By an estimate that allows for the shift"
        condition = "the columns mean what they did and no class is new"
    else:
        basis = report.promise.basis + f", counting each {quoted(group)} once" * bool(group)
        condition = "rows are like the labelled ones"
    return (
        f"{basis}, {claim}. That is a long-run rate, which one batch can exceed by chance, and "
        f"holds only if {condition}. It is checked by simulation, not proved."
    )


def _why_nothing(report: "Report") -> str:
    rate = percent(report.job.max_error)
    if report.fitted.evidence.implausible:
        return "Nothing is promised, since your model's predictions do not look held out."
    if report.threshold:
        return "No row is accepted, so nothing is promised."
    adjustment = report.table.batch.adjustment if report.table.batch else None
    if adjustment and (adjustment.stop or (adjustment.evidence and report.performance.threshold)):
        return f"After the shift, the labelled rows cannot prove an error under {rate}."
    return "The held-out rows cannot prove your limits for any share of the rows."


def advice(report: "Report") -> str:
    """If little is accepted: which limit binds, and what more labels would do. Otherwise empty."""
    performance, fitted, batch = report.performance, report.fitted, report.table.batch
    is_void = fitted.evidence.implausible or (batch and batch.adjustment.stop)
    if performance.share_accepted >= _LITTLE or is_void:
        return ""
    thresholds = fitted.rule.plan(report.promise)[1]
    found = find_binding(performance.outcomes, thresholds, report.promise)
    limits = [
        f"the {percent(report.job.max_error)} limit on errors among accepted rows"
    ] * found.overall
    for code in found.labels[:_MAX_CLASSES_NAMED]:
        rate, name = report.promise.class_limits[code], report.class_names[code]
        limits.append(f"the {percent(rate)} limit on missing {quoted(name)}")
    if unnamed := len(found.labels[_MAX_CLASSES_NAMED:]):
        limits.append(counted(unnamed, "further limit"))
    text = f"What holds acceptance back is {joined(limits)}."
    if misfit := _misfit_advice(report):
        return f"{text} {misfit}"
    if found.growth is None:
        them = "those limits" if limits[1:] else "that limit"
        better = "improve your model" if report.table.external else "add better columns"
        return (
            f"{text} More labels would prove little more, since this model could accept about "
            f"{found.ceiling:.0%} at best. Raise {them}, or {better}."
        )
    more = float(f"{(found.growth - 1) * len(report.training.labelled):.2g}")
    return (
        f"{text} About {more:,.0f} more labelled rows would lift it to about {found.share:.0%}, "
        "even if the model got no better."
    )


def _class_claim(report: "Report") -> str:
    classes = report.performance.classes()
    limited = classes[classes.protection != Protection.UNLIMITED]
    covered = limited[limited.protection == Protection.CONFIDENT]
    if covered.empty:
        why = "no class has a limit of its own" if limited.empty else "the classes are too small"
        return f" ({why}{' for a bound on each' * (not limited.empty)})"
    usual = covered.limit.mode().max()
    others = covered[covered.limit != usual]
    if len(limited) < len(classes) or 0 < len(others) == len(covered) - 1:
        others, rest = covered, []
    else:
        rest = [f"{percent(usual)} of each {'other ' * (not others.empty)}class"]
    named = [
        f"{percent(limit)} of {listed(part['class'].tolist(), 3)}{' each' * (len(part) > 1)}"
        for limit, part in others.groupby("limit")
    ]
    claim = f", and under {joined(named + rest)} is accepted under a wrong label"
    small = limited["class"][limited.protection != Protection.CONFIDENT].tolist()
    return claim + f" (except {listed(small, 3)}: too small to be covered)" * bool(small)


def _misfit_advice(report: "Report") -> str:
    """If most rows are under review because the model is too stiff, more rows will not help."""
    misfits = int((report.reasons == Reason.MISFIT).sum())
    if 2 * misfits <= (~report.accepted).sum():
        return ""
    return f"The model does not fit {counted(misfits, 'row')}, so try a more flexible one."


def _performance_text(performance: Performance, rows: str) -> str:
    text = (
        f"On {len(performance.outcomes):,} {rows}, accuracy is {share_text(performance.accuracy)}; "
        f"always guessing the largest class gets {performance.largest_class_share:.1%}."
    )
    if performance.accepted.any():
        text += f" {share_text(performance.share_accepted, 0).capitalize()} are accepted"
        text += f", with {share_text(performance.accepted_error)} error."
    return text


def findings(report: "Report") -> list[str]:
    """What the held-out rows showed, and the new table's labels if it has any."""
    rows = "latest rows" if report.training.timeline else "held-out rows"
    if report.fitted.evidence.implausible:
        rows = "labelled rows"
    elif report.training.timeline and not report.table.external:
        rows += ", scored by members trained on earlier ones"
    found = [_performance_text(report.performance, rows)]
    if new_performance := report.new_performance:
        found.append(_performance_text(new_performance, "labelled rows of the new table"))
        if (
            new_performance.accepted_error > new_performance.max_error
            and not new_performance.breach
        ):
            found.append("That is above your rate, by no more than chance explains in so few rows.")
    return found


def breakdown_rows(report: "Report") -> str:
    """Which rows `by_column` and `weak_groups` describe."""
    return "The new table's labelled rows" if report.new_performance else "Held-out rows"


def weak_spots(report: "Report", most: int = 3) -> list[str]:
    rows = "accepted new rows" if report.new_performance else "accepted rows"
    found = [
        f"{_where(report, weak)}, {weak.accepted_error:.0%} of "
        f"{rows} are wrong, above the {percent(report.job.max_error)} allowed overall."
        for weak in report.weak_groups.head(most).itertuples()
    ]
    if unnamed := len(report.weak_groups) - len(found):
        found[-1] += f" The rate is also exceeded in {counted(unnamed, 'other group')}."
    return found


def is_private(report: "Report", column: str) -> bool:
    """Whether the user withheld or ignored a column. Its values are then shown only on request."""
    return bool(match_names([*report.job.withhold, *report.job.ignore], [column]))


def _where(report: "Report", weak: Any) -> str:
    """A broken rate is always said, since to hide it would flatter the promise."""
    column = weak.column
    if match_names(report.job.withhold, [column]):
        return "In one group of a withheld column"
    if is_private(report, column):
        return f"In one group of the ignored column {quoted(column)}"
    if weak.rows < MIN_NAMED_ROWS:
        return f"In one small group of {quoted(column)}"
    return f"Where {quoted(column)} is {quoted(weak.group)}"


def notes(report: "Report") -> list[str]:
    """What was skipped or assumed while reading."""
    training = report.training
    found = [] if training.is_saved else [*training.source.frame.attrs.get("notes", ())]
    found += training.table.features.notes
    if not training.is_saved and (unlabelled := len(training.unlabelled)):
        use = "not trained on" if report.table.new else "scored, but not trained on"
        found.append(f"{counted(unlabelled, 'row')} without a label: {use}.")
    if training.link:
        alike = [entry.name for entry in report.columns if entry.name in training.link.columns]
        found.append(
            f"Rows that are alike in {listed(alike, 3)} share their label as copies of one record "
            f"would, so they were held out together: {len(training.labelled):,} labelled rows "
            f"count as {len(set(training.groups[training.labelled])):,} records."
        )
    if report.table.new:
        on_new = [
            *report.table.source.frame.attrs.get("notes", ()),
            *report.table.new.features.notes,
        ]
        found += [f"New table: {note}" for note in on_new]
    return found


def other_notes(report: "Report") -> list[str]:
    """The notes that are not among the cautions too."""
    return [note for note in report.notes if note not in report.cautions]


def statements(report: "Report") -> list[tuple[str, str]]:
    """Everything that a reader of the scored rows should know, each sentence with its kind."""
    kinds = {
        "Result": [headline(report)],
        "Promise": [promise(report)],
        "Advice": [advice(report)],
        "Evidence": findings(report),
        "Sets": [report.sets.summary()],
        "Cost": [prediction_cost_text(report), total_cost_text(report)],
        "Caution": [*report.cautions, *weak_spots(report)],
        "Note": other_notes(report),
    }
    return [(kind, text) for kind, texts in kinds.items() for text in texts if text]

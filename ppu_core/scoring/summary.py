"""A report in plain sentences, for the page and the terminal. They hold users' text as typed."""

from ppu_core.data.tables.wording import counted, listed, quoted
from ppu_core.scoring.evidence import Evidence
from ppu_core.scoring.report import Report

_MOST_GIVEAWAYS = 3


def percent(rate: float) -> str:
    return f"{100 * rate:.3g}%"


def _share(share: float) -> str:
    """Never rounded to all or none."""
    return (
        "under 0.1%" if 0 < share < 0.001 else "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"
    )


def headline(report: Report) -> str:
    accepted, total = int(report.accepted.sum()), len(report.frame)
    return (
        f"At {percent(report.job.max_error)} error, accept {accepted:,} of {counted(total, 'row')} "
        f"({accepted / total:.0%}) and review {total - accepted:,}."
    )


def promise(report: Report) -> str:
    rate, problem = percent(report.job.max_error), report.problem
    if report.threshold < 0:
        return (
            f"The held-out rows cannot prove an error under {rate} for any share of the rows. "
            "Allow a higher rate, or add labelled rows or better columns."
        )
    group = problem.column_with("group")
    counting = f", counting each {quoted(group)} once" if group else ""
    return (
        f"With 90% confidence{counting}, under {rate} of accepted rows are wrong, and under {rate} "
        "of any class is accepted under a wrong label. That holds only for rows like the labelled "
        "ones."
    )


def performance(evidence: Evidence, rows: str) -> str:
    text = (
        f"On {len(evidence.outcomes):,} {rows}, accuracy is {_share(evidence.accuracy)}; always "
        f"guessing the largest class gets {evidence.largest_class_share:.1%}."
    )
    if evidence.accepted.any():
        text += f" {evidence.share_accepted:.0%} are accepted"
        text += f", with {_share(evidence.accepted_error)} error."
    return text


def findings(report: Report) -> list[str]:
    """What the held-out rows showed, and the new table's labels if it has any."""
    latest = "latest rows, scored by members trained on earlier ones"
    found = [performance(report.evidence, latest if report.job.time else "held-out rows")]
    if report.outcome:
        found.append(performance(report.outcome, "labelled rows of the new table"))
    return found


def cautions(report: Report) -> list[str]:
    """What could make the result mislead."""
    warned = [entry for entry in report.columns if entry.warning]
    found = [str(entry.warning) for entry in warned[:_MOST_GIVEAWAYS]]
    if rest := [entry.name for entry in warned[_MOST_GIVEAWAYS:]]:
        found.append(f"These nearly give the target away too: {listed(rest)}.")
    if report.shift:
        found.append(report.shift)
    if blank := report.problem.blank:
        found.append(
            f"Blank throughout the new table, and so not known at prediction time: "
            f"{listed(blank)}. The models were fitted without."
        )
    classes = report.evidence.classes()
    for protection, meaning in (
        ("unprotected", "Unprotected, with under ten labelled rows"),
        ("observed share only", "Too small for 90% confidence, and held to the observed share"),
    ):
        if names := classes["class"][classes.protection == protection].tolist():
            found.append(f"{meaning}: {listed(names, 100 if protection == 'unprotected' else 10)}.")
    if report.given:
        found.append("The risks are honest only if your model did not train on the labelled rows.")
    return found


def weak_spots(report: Report, most: int = 3) -> list[str]:
    return [
        f"Where {quoted(weak.column)} is {quoted(weak.group)}, {weak.accepted_error:.0%} of "
        f"accepted rows are wrong, above the {percent(report.job.max_error)} allowed overall."
        for weak in report.weak_groups.head(most).itertuples()
    ]


def notes(report: Report) -> list[str]:
    """What was skipped or assumed while reading."""
    table = report.problem.table
    found = [*report.problem.frame.attrs.get("notes", ()), *table.features.notes]
    if unlabelled := int((~table.labels.labelled).sum()):
        found.append(f"{counted(unlabelled, 'row')} without a label: scored, but not trained on.")
    if report.new:
        own = [*report.frame.attrs.get("notes", ()), *report.new.features.notes]
        found += [f"New table: {note}" for note in own]
    return found

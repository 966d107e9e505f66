"""One verdict on a batch, from its error and its classes, with the sentences that say why."""

from collections.abc import Mapping

import numpy as np

from ppu_core.base.wording import counted, listed, percent, quoted, share_text
from ppu_core.scoring.diagnostics.breaches import (
    HELD_CONFIDENCE,
    Decided,
    Measured,
    Verdict,
    bounds,
)
from ppu_core.scoring.limits import NO_LIMIT

# With every class exactly at its limit, one looks doubtful in at most this share of batches.
_DOUBT = 0.5
_MAX_NAMED = 3


def judge(
    rows: Decided, error: Measured, classes: Mapping[str, Measured]
) -> tuple[Verdict, list[str]]:
    """Held needs proof for the error, and only no doubt about the classes.

    To ask for proof of each class would leave every batch with a rare class inconclusive.
    """
    if not rows.accepted.any():
        return "inconclusive", ["Inconclusive: no row was accepted, so nothing was promised."]
    if not error.labelled:
        return "inconclusive", ["Inconclusive: no accepted row has a label yet."]
    limited = {name: missed for name, missed in classes.items() if missed.limit < NO_LIMIT}
    broken = [name for name, missed in limited.items() if missed.verdict == "broken"]
    doubtful = [
        name
        for code, (name, missed) in enumerate(classes.items())
        if name in limited
        and missed.verdict == "inconclusive"
        and bounds(missed.wrong, rows.class_size(code), None, _DOUBT / len(limited))[0]
        > missed.limit
    ]
    verdict: Verdict = "inconclusive"
    if error.verdict == "broken":
        verdict, why = "broken", "too many accepted rows are wrong"
    elif broken:
        verdict, why = "broken", f"too much of {listed(broken, _MAX_NAMED)} is missed"
    elif error.verdict == "inconclusive":
        why = "these labels show the error neither under its limit nor above it"
    elif doubtful:
        why = f"the error held, but too much of {listed(doubtful, _MAX_NAMED)} may be missed"
    else:
        verdict, why = "held", f"the error among accepted rows is under {percent(error.limit)}"
        why += ", and no class is shown to break its limit" * bool(limited)

    found = [f"{verdict.capitalize()}: {why}.", _error_text(error)]
    above = [name for name, missed in limited.items() if missed.rate > missed.limit]
    named = list(dict.fromkeys([*broken, *doubtful, *above]))[:_MAX_NAMED]
    found += [_class_text(name, limited[name]) for name in named]
    unsettled = [n for n, m in limited.items() if m.verdict == "inconclusive" and n not in named]
    if unsettled:
        found.append(f"These labels do not settle the limit for {listed(unsettled)} either way.")
    elif limited and all(missed.verdict == "held" for missed in limited.values()):
        found.append(f"Each class's limit held, with {percent(HELD_CONFIDENCE)} confidence.")
    return verdict, found


def group_text(column: str, group: str, error: Measured) -> str:
    return (
        f"Where {quoted(column)} is {quoted(group)}, {share_text(error.rate)} of "
        f"{counted(error.labelled, 'labelled accepted row')} are wrong, {_against_limit(error)}. "
        "The promise is about the average, so a group does not change the verdict."
    )


def _error_text(error: Measured) -> str:
    return (
        f"Of {counted(error.labelled, 'accepted row')} with a label, {error.wrong:,} "
        f"{'is' if error.wrong == 1 else 'are'} wrong ({share_text(error.rate)}), "
        f"{_against_limit(error)}."
    )


def _class_text(name: str, missed: Measured) -> str:
    share = share_text(missed.rate)
    if np.isnan(missed.rate):
        share = f"Between {share_text(missed.low)} and {share_text(missed.high)}"
    return f"{share} of {quoted(name)} is accepted under a wrong label, {_against_limit(missed)}."


def _against_limit(measured: Measured) -> str:
    limit, sure = percent(measured.limit), f"with {percent(HELD_CONFIDENCE)} confidence"
    if measured.verdict == "broken":
        return f"which is above the limit of {limit} by more than chance explains"
    if measured.verdict == "held":
        return f"so {sure} the long-run rate is at most {share_text(measured.high)}"
    return (
        f"and the long-run rate could be as low as {share_text(measured.low)} or as high as "
        f"{share_text(measured.high)}, against a limit of {limit}"
    )

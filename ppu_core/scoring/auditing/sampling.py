"""Which rows got a label, and what that means for an audit."""

import numpy as np
from scipy.special import chdtrc

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.wording import counted, share_text
from ppu_core.scoring.diagnostics.breaches import Decided

_CHANCE = 0.001
_RISK_RANGES = 4
_MANY_ERRORS = 10  # If so many are expected, none occur in one batch of 22,000.


def labels_depend_on(predicted: Ints, risk: Floats | None, accepted: Bools, labelled: Bools) -> str:
    """What sets the labelled accepted rows apart from the unlabelled ones, or "" if nothing."""
    seen = labelled[accepted]
    if seen.all() or not seen.any():
        return ""
    kinds = {"prediction": predicted[accepted]}
    if risk is not None:
        edges = np.quantile(risk[accepted], np.arange(1, _RISK_RANGES) / _RISK_RANGES)
        kinds["stated risk"] = np.digitize(risk[accepted], edges, right=True)
    return next((name for name, kind in kinds.items() if _are_related(kind, seen)), "")


def _are_related(kind: Ints, seen: Bools) -> bool:
    """Pearson's chi-squared test. `scipy.stats` has it too, but takes longer to load than a run."""
    kind = np.unique(kind, return_inverse=True)[1]
    expected = np.bincount(kind) * seen.mean()
    statistic = ((np.bincount(kind, seen) - expected) ** 2 / expected).sum() / (1 - seen.mean())
    return bool(kind.max() and chdtrc(kind.max(), statistic) < _CHANCE)


def sampling_cautions(rows: Decided, depends_on: str, risk: Floats | None) -> list[str]:
    accepted, reviewed = rows.labelled[rows.accepted], rows.labelled[~rows.accepted]
    if not accepted.any():
        advice = "Label a random sample of the accepted rows."
        only = "Only reviewed rows were labelled, and the promise is about the accepted ones."
        return [f"{only} {advice}"] if len(accepted) and reviewed.any() else []
    found = []
    if depends_on:
        found.append(
            f"Whether an accepted row has a label depends on its {depends_on}, so the labelled "
            "ones are no random sample and their rates may mislead. The verdicts allow for the "
            "missing labels being anything. Label a random sample, or all the rows."
        )
    elif not accepted.all():
        found.append(
            f"{accepted.sum():,} of {counted(len(accepted), 'accepted row')} had a label. The "
            "verdicts hold only if those are like the others, as a random sample is."
        )
    if len(reviewed) and not reviewed.any():
        found.append(
            "No reviewed row was labelled, so the size of each class is unknown, and the share of "
            "it that is missed has only bounds."
        )
    elif len(reviewed) and not rows.labelled.all():
        found.append(
            f"{share_text(reviewed.mean(), 0)} of reviewed rows and "
            f"{share_text(accepted.mean(), 0)} of accepted rows have a label. Each class's missed "
            "share is weighted to stand for all the rows."
        )
    expected = 0 if risk is None else risk[rows.accepted & rows.labelled].sum()
    if expected >= _MANY_ERRORS and not rows.wrong.any():
        found.append(
            f"No accepted row is wrong, although their risks add up to {expected:,.0f} errors. "
            "Check that the labels were not copied from the predictions."
        )
    return found

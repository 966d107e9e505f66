"""What the predictions and the reviews are expected to cost."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.errors import InputError
from ppu_core.base.wording import percent, quoted
from ppu_core.scoring.decisions.weighted_risk import expected_loss

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report


def expected_costs(report: "Report") -> pd.DataFrame:
    """See `Report.expected_costs`."""
    if (review_cost := report.job.review_cost) is None:
        raise InputError("Give the cost of a review as review_cost, in the unit of the costs.")
    row_costs, rows = _row_costs(report), []
    for rate in report.offered_rates:
        accepted = report.at(rate).accepted
        rows.append((rate, accepted.mean(), row_costs @ accepted, review_cost * (~accepted).sum()))
    table = pd.DataFrame(rows, columns=["max_error", "accepted", "errors", "reviews"])
    table["total"] = table.errors + table.reviews
    return table.assign(lowest=table.index == table.total.idxmin())


def prediction_cost_text(report: "Report") -> str:
    """What the predictions cost on held-out rows, beside the simple alternatives."""
    outcomes, costs = report.performance.outcomes, report.fitted.model.calibration.costs
    if not report.job.costs or report.fitted.evidence.implausible:
        return ""
    at_stake = costs[outcomes.truth]
    by_class = np.bincount(outcomes.truth, at_stake) / len(outcomes)
    constant = int(by_class.argmax())
    always = (
        f"{amount(by_class.sum() - by_class[constant])} for always predicting "
        f"{quoted(report.class_names[constant])}"
    )
    cost = amount(float(at_stake @ outcomes.wrong) / len(outcomes))
    if report.table.external:
        return f"At your costs, your model's errors there cost {cost} a row, against {always}."
    likeliest = amount(np.mean(at_stake * (outcomes.proba.argmax(axis=1) != outcomes.truth)))
    return (
        f"Each prediction is the cheapest class at your costs. Their errors cost {cost} a held-out "
        f"row, against {likeliest} for the likeliest class and {always}."
    )


def total_cost_text(report: "Report") -> str:
    """The expected total at this rate, and the rate at which it is lowest."""
    if report.job.review_cost is None:
        return ""
    table = expected_costs(report)
    [here], [best] = (
        table[chosen].itertuples()
        for chosen in (table.max_error == report.job.max_error, table.lowest)
    )
    text = f"Errors and reviews are expected to cost {amount(here.total)} in all"
    if here.total <= best.total:
        text += ", and no other rate on offer costs less."
    else:
        text += f". Of the rates on offer, {percent(best.max_error)} costs least: "
        text += f"{amount(best.total)}."
    if report.table.is_shifted:
        return f"{text} That rests on the stated risks, which are not adjusted for the shift."
    everything = report.job.review_cost * len(report.accepted)
    return (
        f"{text} Reviewing every row would cost {amount(everything)}, and reviewing none about "
        f"{amount(_row_costs(report).sum())}."
    )


def amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"


def _row_costs(report: "Report") -> Floats:
    """What accepting each row is expected to cost."""
    return expected_loss(report.table.scores, report.fitted.model.calibration.costs)

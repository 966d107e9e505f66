"""The Costs tab: what a miss and a review cost, and the rate at which their total is lowest."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ppu_core.base.wording import percent, quoted
from ppu_core.figures.score import cost_chart
from ppu_core.scoring.diagnostics.costs import prediction_cost_text, total_cost_text
from ppu_core.scoring.job import COST, REVIEW_COST
from ppu_core.scoring.report import Report
from ppu_core.tables.schema.labels import Labels
from ppu_core.ui.charts import show
from ppu_core.ui.score.choices import Choices, ClassNumbers
from ppu_core.ui.text import plain, reading_note

_MAX_BOXES = 3


class CostControls:
    """Without `labels` the classes' costs cannot change, as in a saved model."""

    def __init__(self, choices: Choices, target: str, labels: Labels | None) -> None:
        self._choices, about = choices, choices.about(target)
        self._saved = about.start.costs
        self._boxes = labels and ClassNumbers(
            about, "costs", labels, self._saved, COST.default, _MAX_BOXES
        )

    def settings(self) -> dict[str, Any]:
        costs = self._saved
        if boxes := self._boxes:
            costs = {n: c for n, c in boxes.values().items() if c != 1 or n in boxes.saved}
        review_cost = self._choices.value("review cost", self._choices.start.review_cost)
        return {"costs": costs, "review_cost": review_cost}

    def draw(self) -> None:
        look: dict[str, Any] = {"max_value": float(COST.maximum), "step": 1.0}
        st.number_input(
            REVIEW_COST.label,
            0.0,
            value=self._choices.start.review_cost,
            format="%g",
            placeholder="Such as 0.2",
            **look,
            **self._choices.widget("review cost"),
        )
        if self._boxes:
            picker = f"Classes whose miss does not cost {COST.default:g}"
            self._boxes.draw(picker, "Cost of missing {}", min_value=COST.minimum, **look)
            return
        each = "; ".join(f"{quoted(name)} costs {cost:g}" for name, cost in self._saved.items())
        saved = f"Missing {each}, and any other class 1." if each else "Every miss costs 1."
        st.caption(plain(f"{saved} The model was saved so, and other costs need a new fit."))


def costs_view(report: Report, controls: CostControls, set_rate: Callable[[float], None]) -> None:
    boxes, chart = st.columns([1, 3], gap="medium")
    with boxes:
        controls.draw()
    with chart:
        if report.job.review_cost is None:
            st.info("Give the cost of a review, to see which error rate is expected to cost least.")
        else:
            _totals(report, set_rate)
        if text := prediction_cost_text(report):
            st.caption(plain(text))


def _totals(report: Report, set_rate: Callable[[float], None]) -> None:
    table, rate = report.expected_costs(), report.job.max_error
    show(cost_chart(table, rate), "costs")
    [best], [here] = (table[at].itertuples() for at in (table.lowest, table.max_error == rate))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(plain(total_cost_text(report)), width="stretch")
        if best.total < here.total:
            label = f"Use {percent(best.max_error)}"
            st.button(label, type="primary", on_click=set_rate, args=(best.max_error,))
    reading_note("Each bar adds up all the scored rows. A reviewed row is taken to be set right.")

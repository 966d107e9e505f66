import numpy as np
import pytest
from numpy.testing import assert_allclose

from ppu_core import score_table
from ppu_core.figures.score import (
    calibration_chart,
    cost_chart,
    coverage_chart,
    push_chart,
    score_histograms,
    slice_chart,
)
from tests.support import simulated

TABLE = simulated.plain(900, seed=0).assign(half=np.tile(["odd", "even"], 450))


@pytest.fixture(scope="module")
def report():
    return score_table(TABLE, "y", max_error=0.2)


def wrong(report):
    return (report.rows.ppu_prediction != TABLE.y).to_numpy()


def test_the_coverage_curve_is_the_error_among_the_safest_rows(report):
    traces = {trace.name: trace for trace in coverage_chart(report.performance).data}
    ranked = np.argsort(report.rows.ppu_error_risk.to_numpy())
    in_order = wrong(report)[ranked[~report.performance.outcomes.barred[ranked]]]
    counts = np.round(np.array(traces["error"].x) * len(TABLE)).astype(int)
    assert_allclose(traces["error"].y, [in_order[:count].mean() for count in counts], atol=1e-6)
    accepted = (report.rows.ppu_decision == "accept").to_numpy()
    marked = traces["accepted"].x[0], traces["accepted"].y[0]
    assert_allclose(marked, [accepted.mean(), wrong(report)[accepted].mean()], atol=1e-6)


def test_the_calibration_chart_plots_stated_risk_against_errors_in_each_bin(report):
    _, seen = calibration_chart(report.performance).data
    risk = report.rows.ppu_error_risk.to_numpy()
    sizes = report.performance.calibration().rows.to_numpy()
    bins = np.split(np.argsort(risk), sizes.cumsum()[:-1])
    assert_allclose(seen.x, [risk[rows].mean() for rows in bins], atol=1e-4)
    assert_allclose(seen.y, [wrong(report)[rows].mean() for rows in bins], atol=1e-6)


def test_the_risk_histogram_holds_each_bins_share_of_the_rows(report):
    [trace] = score_histograms(report).data
    risk = report.rows.ppu_error_risk.to_numpy()
    counts, _ = np.histogram(risk, np.linspace(0, risk.max(), 21))
    assert_allclose(trace.y[1:-1:2], counts / len(risk), atol=2e-3)


def test_the_slice_chart_plots_each_groups_error(report):
    figure = slice_chart(report.by_column("half"), 0.2)
    names, errors = figure.layout.yaxis.ticktext, figure.data[0].x
    expected = {name: wrong(report)[TABLE.half == name].mean() for name in ("odd", "even")}
    assert dict(zip(names, errors, strict=True)) == pytest.approx(expected)


def test_the_cost_chart_stacks_risks_and_reviews_and_marks_the_lowest(report):
    figure = cost_chart(report.at(review_cost=0.25).expected_costs(), 0.2)
    totals = []
    for rate in report.offered_rates:
        rows = report.at(rate).rows
        totals.append(rows.ppu_error_risk.where(rows.ppu_decision == "accept", 0.25).sum())
    assert_allclose(np.sum([bar.y for bar in figure.data], axis=0), totals, rtol=1e-4)
    [marked] = [note.x for note in figure.layout.annotations if "lowest" in note.text]
    assert marked == np.argmin(totals)


def test_the_push_chart_puts_each_cell_on_its_class_side(report):
    explanation = report.explain(0)
    figure = push_chart(explanation, report.class_names)
    drawn = {y: (bar.name, x) for bar in figure.data for x, y in zip(bar.x, bar.y, strict=True)}
    for place, named in enumerate(explanation.columns.itertuples()):
        assert drawn[place] == (f"toward {named.toward}", named.push)
        assert figure.layout.annotations[place].text.startswith(f"{named.column} = {named.value}")

import numpy as np
import pytest

from ppu_core import InputError, Job, score_table
from ppu_core.scoring.diagnostics.costs import prediction_cost_text, total_cost_text
from ppu_core.scoring.output import summary
from tests.support import simulated

COSTS = {"yes": 10, "no": 1}


@pytest.fixture(scope="module")
def churn():
    return simulated.churn(2500, seed=0), simulated.churn(6000, seed=1)


@pytest.fixture(scope="module")
def usual(churn):
    return score_table(churn[0], "y", churn[1])


@pytest.fixture(scope="module")
def costed(churn):
    return score_table(churn[0], "y", churn[1], 0.1, costs=COSTS, review_cost=0.5)


def missed(report, label):
    rows = report.rows[report.rows.y == label]
    return ((rows.ppu_prediction != label) & (rows.ppu_decision == "accept")).mean()


def test_less_confidence_and_fewer_limits_accept_more_with_no_new_fit(usual, fits):
    shares = [usual.at(confidence=c).accepted.mean() for c in (0.999, 0.9, "average")]
    assert shares == sorted(set(shares))
    assert usual.at(0.1, max_missed=False).accepted.mean() > usual.at(0.1).accepted.mean() + 0.03
    assert not fits


def test_a_class_keeps_its_own_limit_on_new_rows(usual):
    report = usual.at(0.15, max_missed={"YES": 0.02})
    assert 0 < missed(report, "yes") < 0.02 < 0.08 < missed(usual.at(0.15), "yes")


def test_a_higher_rate_accepts_every_row_that_a_lower_one_does(usual):
    accepted = np.array([usual.at(rate).accepted for rate in np.linspace(0.01, 0.3, 40)])
    assert (accepted[1:] >= accepted[:-1]).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "With 90% confidence, under 10% of accepted rows are wrong, and under 10% of each"),
        ({"confidence": 0.95}, "With 95% confidence"),
        ({"confidence": 0.5}, "On average, under 10%"),
        ({"max_missed": 0.04}, "wrong, and under 4% of each class is"),
        ({"max_missed": {"yes": 0.02}}, "under 2% of 'yes' and 10% of 'no' is accepted"),
        ({"max_missed": {"no": None}}, "and under 10% of 'yes' is accepted"),
        ({"max_missed": False}, "wrong (no class has a limit of its own)."),
    ],
)
def test_the_promise_says_what_was_asked(subscribers, settings, words):
    assert words in subscribers.at(0.1, **settings).summary()


def test_the_advice_names_the_limit_that_binds(usual):
    assert "the 1% limit on missing 'yes'" in summary.advice(
        usual.at(0.3, max_missed={"yes": 0.01})
    )
    assert "2% limit on errors among" in summary.advice(usual.at(0.02, max_missed=False))
    assert summary.advice(usual.at(0.4)) == ""


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"confidence": 90}, "confidence must be"),
        ({"max_missed": {"maybe": 0.1}}, "maybe"),
        ({"max_missed": {"yes": 0.1, "Yes": 0.2}}, "twice"),
        ({"costs": {"maybe": 3}}, "maybe"),
        ({"costs": {"yes": -1}}, "costs must be"),
        ({"costs": 10}, "maps classes"),
    ],
)
def test_bad_limits_and_costs_are_refused_before_the_fit(churn, fits, settings, words):
    with pytest.raises(InputError, match=words):
        score_table(churn[0], "y", **settings)
    assert not fits


def test_only_what_needs_no_fit_can_change_afterwards(usual):
    with pytest.raises(InputError, match="needs a new fit"):
        usual.at(costs=COSTS)


def test_the_new_settings_survive_a_settings_file():
    job = Job("y", confidence="average", max_missed={1: 0.02, 0: None}, costs=COSTS, review_cost=2)
    assert Job.from_json(job.to_json()) == job


def test_costs_choose_the_cheapest_class_and_beat_both_simple_rules(usual, costed):
    rows = costed.rows
    assert ((rows.ppu_prediction == "yes") == (10 * rows.ppu_p_yes > rows.ppu_p_no)).all()

    def cost(predicted):
        return (rows.y.map(COSTS) * (predicted != rows.y)).mean()

    assert cost(rows.ppu_prediction) < min(cost(usual.rows.ppu_prediction), cost("yes"))
    assert "cheapest class" in prediction_cost_text(costed)


def test_the_risk_and_the_promise_are_those_of_the_cheapest_class(costed):
    rows = costed.rows.assign(wrong=lambda rows: rows.ppu_prediction != rows.y)
    for _, part in rows.groupby(rows.ppu_error_risk > 0.5):
        assert part.ppu_error_risk.mean() == pytest.approx(part.wrong.mean(), abs=0.04)
    assert 0 < rows.wrong[costed.accepted].mean() < 0.1


def test_expected_totals_come_true_and_the_lowest_is_marked(costed):
    table, rows = costed.expected_costs(), costed.rows
    at_stake = rows.y.map(COSTS) * (rows.ppu_prediction != rows.y)
    for entry in table.itertuples():
        paid = np.where(costed.at(entry.max_error).accepted, at_stake, 0.5).sum()
        assert entry.total == pytest.approx(paid, rel=0.2)  # Few dear misses make it noisy.
    assert table.total[table.lowest].tolist() == [table.total.min()]
    assert "Reviewing every row would cost 3,000" in total_cost_text(costed)


def test_costs_leave_another_models_predictions_alone(table):
    judged = simulated.with_overconfident_model(table)
    report = score_table(judged, "y", probabilities={"yes": "p_yes"}, costs=COSTS)
    assert ((report.rows.ppu_prediction == "yes") == (judged.p_yes > 0.5)).all()


def test_a_class_limit_is_named_wherever_a_higher_rate_would_not_help(usual):
    for rate in (0.03, 0.05, 0.08, 0.12):
        report = usual.at(rate, max_missed={"yes": 0.01})
        gain = report.at(0.4).performance.share_accepted - report.performance.share_accepted
        assert gain > 0.02 or "limit on missing 'yes'" in summary.advice(report)

"""Rows to score that are unlike the labelled ones, in ways that matter and ways that do not."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import ks_2samp

from ppu_core import InputError, ScoringWarning, score_table
from ppu_core.scoring.decisions.shift import batch
from ppu_core.scoring.decisions.shift.class_mix import estimate_shares
from ppu_core.scoring.decisions.shift.columns import gap
from ppu_core.scoring.decisions.shift.density_ratio import DensityRatio
from ppu_core.scoring.decisions.shift.samples import Sample
from ppu_core.scoring.output import summary
from tests.support import mistakes, simulated

pytestmark = pytest.mark.slow


def blind(report, new):
    """Scored without its labels."""
    return report.score(new.drop(columns="y"))


def error(report, new):
    return (report.rows.ppu_prediction != new.y)[report.accepted].mean()


def test_em_finds_the_likeliest_class_share():
    rng = np.random.default_rng(0)
    x = rng.normal(np.where(rng.random(5000) < 0.6, 1, -1))
    p = expit(2 * x + np.log(0.25 / 0.75))
    likeliest = minimize_scalar(
        lambda s: -np.log(s * p / 0.25 + (1 - s) * (1 - p) / 0.75).sum(), bounds=(0, 1)
    ).x
    found = estimate_shares(np.column_stack([1 - p, p]), np.array([0.75, 0.25]))
    assert found[1] == pytest.approx(likeliest, abs=1e-3)
    assert likeliest == pytest.approx(0.6, abs=0.03)


def test_the_gap_is_kolmogorov_and_smirnovs():
    rng = np.random.default_rng(0)
    before, now = rng.poisson(3, 200), rng.poisson(4, 90)
    assert gap(before, now) == pytest.approx(ks_2samp(before, now).statistic)
    copies = rng.integers(1, 4, 200)
    assert gap(before, now, copies) == pytest.approx(ks_2samp(before.repeat(copies), now).statistic)


@pytest.mark.parametrize("move", [0, 0.8])
def test_density_ratios_are_those_of_two_normals(move):
    rng, rows = np.random.default_rng(0), np.arange(4000)
    old, new = rng.normal(size=(4000, 2)), rng.normal([move, 0], size=(4000, 2))
    sample = Sample(rows, None, rows)
    ratio = DensityRatio.fit(sample, sample, old, new, np.zeros(2, bool))
    assert ratio.differs == bool(move)
    assert np.median(np.abs(np.log(ratio.old) - (move * old[:, 0] - move**2 / 2))) < 0.15


def test_next_weeks_dates_are_no_shift(subscribers, next_week):
    with warnings.catch_warnings(action="error"):
        report = blind(subscribers, next_week)
    assert report.cautions == []
    assert not report.rows.ppu_reason.str.contains("shift").any()
    assert report.accepted.mean() == pytest.approx(subscribers.accepted.mean(), abs=0.05)
    far_on = blind(subscribers, simulated.with_days(next_week, 2000, 2007, 0))
    assert far_on.accepted[report.accepted].mean() > 0.75


@pytest.mark.parametrize(("name", "factor"), [("usage", 0.01), ("months", 30), ("months", 1 / 12)])
def test_another_unit_stops_the_table_and_is_named(subscribers, next_week, name, factor):
    with pytest.warns(ScoringWarning, match=f"'{name}' is about .* another unit"):
        report = blind(subscribers, next_week[:400].assign(**{name: lambda t: t[name] * factor}))
    assert not report.at(0.3).accepted.any()
    assert "cannot prove" in summary.promise(report)
    assert "cannot say" in report.queue("yes").summary()


def test_rows_with_no_counterpart_go_to_review_and_the_others_stay(subscribers, next_week):
    slipped = np.arange(len(next_week)) % 3 == 0
    new = next_week.assign(usage=next_week.usage * np.where(slipped, 0.01, 1))
    report = blind(subscribers, new)
    assert report.accepted[slipped].mean() < 0.01
    assert report.accepted[~slipped].mean() > 0.1
    assert error(report, new) < 0.05
    assert "in 'usage' (AUROC 0.6" in report.shift


def test_tables_that_barely_overlap_accept_nothing(subscribers, next_week):
    report = blind(subscribers, next_week[:500].assign(months=lambda t: t.months + 70))
    assert not report.accepted.any()
    assert "severely, in 'months'" in report.shift


def test_a_new_blank_sends_its_row_to_review(subscribers, next_week):
    new = next_week[:300].copy()
    new.loc[::50, "usage"], new.loc[1, "contract"] = np.nan, None
    reasons = blind(subscribers, new).rows.ppu_reason
    assert set(reasons[::50]) == {"unlike the training data in usage"}
    assert reasons[1] == "unlike the training data in contract"


def test_another_class_mix_only_tightens_and_still_accepts(subscribers, next_week):
    new = simulated.with_class_share(next_week, next_week.y == "yes", 0.55)
    report, usual = blind(subscribers, new), blind(subscribers, next_week)
    assert report.table.batch.adjustment.class_mix.now[1] == pytest.approx(0.55, abs=0.05)
    assert report.accepted.mean() > 0.05
    assert error(report, new) < 0.05
    before = usual.accepted[new.index]
    assert not (report.accepted & ~before).any()
    assert f"sends {before.sum() - report.accepted.sum():,} more rows to review" in report.shift
    assert "90% confidence" not in summary.promise(report)
    queue = report.queue("yes", 1200)
    found = (new.y.to_numpy()[queue.places] == "yes").mean()
    assert queue.precision.value == pytest.approx(found, abs=0.04)


def test_neither_order_nor_chunks_change_the_rule(subscribers, next_week, monkeypatch):
    new = mistakes.campaign(next_week, np.random.default_rng(0))
    first = blind(subscribers, new)
    monkeypatch.setattr(batch, "_ROWS_PER_CHUNK", 100)
    second = blind(subscribers, new[::-1])
    assert first.shift == second.shift
    assert first.rows.ppu_reason.equals(second.rows.ppu_reason[::-1])
    assert error(first, new) < 0.05


@pytest.mark.parametrize("change", [{"logins": lambda t: t.logins * 1000}, {"gender": "unsaid"}])
def test_a_column_that_hardly_matters_does_not_stop_the_job(subscribers, next_week, change):
    usual, report = (blind(subscribers, t[:1000]) for t in (next_week, next_week.assign(**change)))
    assert report.accepted[usual.accepted].mean() > 0.9
    assert re.match(f"'{next(iter(change))}' .*, but it hardly matters", report.shift)
    assert len(report.neighbours(0)) == 5


def test_a_small_batch_is_told_what_it_gets(subscribers, next_week):
    assert "only a gross shift would show" in blind(subscribers, next_week[:20]).cautions[0]
    moved = blind(subscribers, next_week[next_week.months > 60][:30])
    assert not moved.accepted.any()
    assert "too few rows to adjust" in moved.shift


@pytest.mark.parametrize("placeholder", [np.nan, 0])
def test_unlabelled_rows_do_without_a_column_that_is_filled_in_later(placeholder):
    trial = mistakes.filled_in_later(placeholder, seed=0)
    new = trial.new[:1500]
    report = score_table(pd.concat([trial.table[:1500], new.drop(columns="y")]), "y")
    rows = report.rows[1500:]
    accepted = rows.ppu_decision == "accept"
    assert accepted.mean() > 0.2
    assert (rows.ppu_prediction != new.y)[accepted].mean() < 0.05
    assert "not known at prediction time: 'refund'" in report.cautions[0]
    assert report.job.ignore == ()


def test_unlabelled_rows_are_checked_as_a_new_table_is():
    table, new = simulated.churn(1200, 2), simulated.churn(300, 3).drop(columns="y")
    report = score_table(pd.concat([new.assign(usage=new.usage / 100), table]), "y")
    assert not report.accepted[:300].any()
    assert report.accepted[300:].mean() > 0.2
    assert [len(report.members(row)) for row in (0, 300)] == [12, 2]


def test_near_copies_cannot_vouch_for_each_other():
    noise = simulated.repeated(simulated.plain(250, seed=2, signal=0), 0)
    report = score_table(simulated.with_days(noise, 0, 365, 0), "y")
    assert report.performance.accuracy < 0.6
    assert not report.accepted.any()
    assert "count as 250 records" in report.notes[0]


def test_copies_too_loose_to_link_show_in_the_new_rows_distance():
    trial = mistakes.MISTAKES["copies with every number 20% off"](0)
    report = score_table(trial.table, "y", trial.new[:500].drop(columns="y"))
    assert not report.accepted.any()
    assert "name a group column" in report.shift


def test_a_drift_is_followed_for_later_rows_only():
    whole = simulated.drifting(1600, seed=0)
    table = whole[:1400:2]
    fitted = score_table(table, "y")
    assert (fitted.training.time, fitted.job.time) == ("day", None)
    assert "drift along 'day'" in fitted.cautions[0]
    same_period = blind(fitted, whole[1:1400:2])
    assert len(same_period.performance.outcomes) == 700
    assert same_period.cautions == []
    assert len(blind(same_period, whole[1400:]).performance.outcomes) == pytest.approx(210, abs=2)
    assert score_table(table, "y", time=False).training.time is None


def test_a_steady_table_has_no_time(subscribers):
    assert subscribers.training.time is None


def test_units_that_are_written_and_differ_are_refused():
    trial = mistakes.written_unit(0)
    with pytest.raises(InputError, match=r"'parcel' has the unit 'g' .* the unit 'kg'"):
        score_table(trial.table, "y", trial.new)


def test_a_segment_is_not_taken_for_another_class_mix(subscribers, next_week):
    report = blind(subscribers, next_week[next_week.months > 45])
    assert "class mix" not in report.shift
    assert report.accepted.mean() > 0.2
    assert "cannot say" in report.queue("yes").summary()


def test_a_number_along_which_the_labels_decay_is_not_set_aside():
    table = simulated.plain(3000, 0, signal=30).assign(campaign=np.arange(3000) // 300)
    flipped = np.random.default_rng(0).random(3000) < 0.003 * table.campaign**2
    table["y"] = table.y.mask(flipped, table.y.map({"yes": "no", "no": "yes"}))
    report = score_table(table[:2400], "y", table[2400:].drop(columns="y"))
    assert report.performance.share_accepted > 0.2
    assert not report.accepted.any()
    assert "name one as time" in report.shift


def test_one_row_in_a_smaller_unit_goes_to_review(subscribers, next_week):
    row = next_week[:1].assign(parcel=next_week.parcel[0] / 1000)
    assert blind(subscribers, row).rows.ppu_reason[0] == "unlike the training data in parcel"


def test_with_time_the_earlier_rows_are_decided_on_their_own_evidence():
    table = simulated.plain(1600, 0).assign(day=simulated.drifting(1600, 0).day)
    table.loc[1100:, "y"] = np.where(np.arange(500) % 40, "yes", "no")
    report = score_table(table, "y", time="day")
    earlier = report.rows[:1000]
    accepted = earlier[earlier.ppu_decision == "accept"]
    assert (accepted.ppu_prediction != accepted.y).sum() <= 0.1 * len(accepted)
    assert (earlier.ppu_prediction == earlier.y).mean() > 0.75
    assert [len(report.members(row)) for row in (0, -1)] == [2, 12]


def test_classes_that_are_periods_are_no_drift():
    table = simulated.drifting(400, 0).assign(y=np.repeat(list("abcd"), 100))
    assert score_table(table, "y", classifier="logistic").training.time is None


def test_columns_that_say_the_same_are_not_all_set_aside():
    def birds(count, seed, size):
        rng = np.random.default_rng(seed)
        big = rng.random(count) < 0.4
        measures = {f"m{n}": 5 * big + size + rng.normal(size=count) for n in range(5)}
        return pd.DataFrame(measures).assign(y=big)

    new = birds(300, 1, size=0.9)
    report = score_table(birds(300, 0, size=0), "y", new.drop(columns="y"))
    assert (report.rows.ppu_prediction != new.y).mean() < 0.03


def test_swapped_probabilities_in_the_new_table_are_not_accepted(table, new):
    old, later = map(simulated.with_overconfident_model, (table, new.drop(columns="y")))
    report = score_table(old, "y", later, probabilities={"yes": "p_yes"}, held_out=True)
    swapped = report.score(later.assign(p_yes=1 - later.p_yes))
    assert report.accepted.mean() > 0.4
    assert not swapped.accepted.any()
    assert "differs from ours far more often" in swapped.shift
    assert summary.advice(swapped.at(0.005)) == ""

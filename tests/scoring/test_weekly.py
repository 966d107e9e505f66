"""External models, saved settings, queues, time and weak groups."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ppu_core import InputError, Job, load_model, read_table, score_table
from tests.support import simulated

# A settings file as the first release wrote it. It must open in every later one.
VERSION_1 = """{
  "format": "ppu score settings", "version": 1, "target": "y", "max_error": 0.1,
  "ignore": ["x3"], "keep": ["x4"], "group": false, "time": null, "classifier": "logistic",
  "methods": {"dirichlet": {"alpha": 1.0, "threshold": 0.5}}, "probabilities": {},
  "prediction": null, "percentiles": false,
  "focus": "yes", "budget": 20, "random_state": 4
}"""


@pytest.mark.parametrize("supplied", ["probabilities", "labels", "nothing else"])
def test_an_overconfident_model_keeps_its_predictions_and_gets_an_honest_risk(table, new, supplied):
    old, fresh = map(simulated.with_overconfident_model, (table, new))
    guesses, options = np.where(fresh.p_yes > 0.5, "yes", "no"), {"probabilities": {"Yes": "p_yes"}}
    if supplied == "labels":
        old, fresh = (t.assign(p_yes=np.where(t.p_yes > 0.5, "YES", "NO")) for t in (old, fresh))
        options = {"prediction": "p_yes"}
    if supplied == "nothing else":
        old = old[["p_yes", "y"]]
    rows = score_table(old, "y", fresh, 0.15, **options).rows
    wrong, accepted = rows.ppu_prediction != rows.y, rows.ppu_decision == "accept"
    assert (rows.ppu_prediction == guesses).all()
    assert "ppu_flip_risk" not in rows
    assert "ppu_p_yes" not in rows if supplied == "labels" else rows.ppu_p_yes.equals(rows.p_yes)
    assert rows.ppu_error_risk.mean() == pytest.approx(wrong.mean(), abs=0.02)
    assert accepted.mean() > 0.4
    assert wrong[accepted].mean() < 0.15


def test_a_fitted_pipeline_is_judged_on_a_text_table_and_left_unchanged(table, new):
    columns = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(new.drop(columns="y"), new.y)
    before, some = pickle.dumps(model), table[:300]
    report = score_table(read_table(some.to_csv(index=False).encode()), "y", model=model)
    assert report.rows.ppu_p_yes.to_numpy() == pytest.approx(model.predict_proba(some)[:, 1])
    assert (report.score(new[:20]).rows.ppu_prediction == model.predict(new[:20])).all()
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": {"maybe": "p_yes"}}, "'maybe', which is not a class"),
        ({"probabilities": {"yes": "x0"}}, "from 0 to 1"),
        ({"probabilities": {"yes": "p_yes", "no": "p_yes"}}, "sum to"),
        ({"probabilities": {"yes": "p"}}, "no column 'p'"),
        ({"prediction": "region"}, "in row 1"),
        ({"prediction": "p_yes", "model": LogisticRegression()}, "not both"),
        ({"model": LogisticRegression()}, "not fitted"),
    ],
)
def test_unusable_predictions_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        score_table(simulated.with_overconfident_model(table), "y", **options)


def test_version_1_settings_open_whole_and_repeat_their_result(table):
    job = Job.from_json(VERSION_1)
    options = {"ignore": "x3", "keep": "x4", "group": False, "classifier": "logistic"}
    options |= {"methods": {"dirichlet": {"alpha": 1}}, "focus": "yes", "budget": 20}
    direct = score_table(table, "y", max_error=0.1, random_state=4, **options)
    assert Job.from_json(direct.job.to_json()) == job
    pd.testing.assert_frame_equal(score_table(table, settings=job).rows, direct.rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"\xff\x00a,b", "not JSON"),
        ("[1]", "not a settings file"),
        (VERSION_1.replace('"version": 1', '"version": 2'), "Upgrade"),
        (VERSION_1.replace('"budget": 20', '"budget": "many"'), "budget must be"),
        (VERSION_1.replace('"budget"', '"cls"'), "no setting 'cls'"),
    ],
)
def test_a_broken_settings_file_is_named(text, message):
    with pytest.raises(InputError, match=message):
        Job.from_json(text)


def test_the_queue_delivers_about_what_it_expects(report, new):
    queue = report.score(new).queue("YES", 1400)
    assert queue.rows.ppu_p_yes.is_monotonic_decreasing
    assert queue.rows.ppu_rank.tolist() == list(range(1, 1401))
    hits = (queue.rows.y == "yes").sum()
    assert queue.precision.value == pytest.approx(hits / 1400, abs=0.04)
    assert queue.recall.value == pytest.approx(hits / (new.y == "yes").sum(), abs=0.04)
    doubted = queue.rows.ppu_reason.str.contains("disagree|unlike")
    assert queue.rows.ppu_unsure.equals(doubted | (queue.rows.ppu_error_risk >= 0.25))
    assert queue.rows.ppu_unsure[:700].sum() < queue.rows.ppu_unsure[700:].sum()


def test_a_queue_of_held_out_rows_reports_their_own_counts(report):
    queue = report.queue("no", 200)
    assert queue.precision.value == (queue.rows.y == "no").mean()
    assert report.queue("no", 10**6).recall.value == 1


def test_with_time_the_evidence_is_closer_to_later_rows():
    whole = simulated.drifting(2000, seed=0)
    table, later = whole[:1500].sample(frac=1, random_state=0), whole[1500:]
    timed, plain = (score_table(table, "y", later, time=time) for time in ("day", False))
    latest = table.day.iloc[timed.performance.outcomes.rows]
    assert latest.min() > table.day.drop(latest.index).max()
    gaps = [
        abs(report.performance.accuracy - report.new_performance.accuracy)
        for report in (timed, plain)
    ]
    assert gaps[0] < gaps[1]


def test_a_planted_group_is_pointed_out_and_a_clean_table_has_none(report, tmp_path):
    planted = score_table(simulated.with_noisy_region(simulated.plain(4000, 5), 5), "y")
    assert planted.weak_groups[["column", "group"]].values.tolist()[0] == ["region", "A"]
    assert report.weak_groups.empty

    planted.save(tmp_path / "m.ppu", warn=False)
    new = simulated.with_noisy_region(simulated.plain(200, 6), 6).drop(columns="y")
    later = load_model(tmp_path / "m.ppu").score(new).weak_groups.iloc[0]
    assert (later.column, later.group.upper()) == ("region", "A")
    assert later.accepted_error == pytest.approx(planted.weak_groups.accepted_error.iloc[0])


def test_groups_and_ranges_count_the_right_rows(report):
    rows = report.rows
    wrong = (rows.ppu_prediction != rows.y).groupby(rows.region).mean()
    assert report.by_column("Region").error.tolist() == pytest.approx(wrong.tolist())
    ranges = report.by_column("x0")
    assert ranges.rows.tolist() == [240] * 5
    assert ranges.error.argmax() == 2
    assert (ranges.error_low <= ranges.error).all()

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from ppu_core import InputError, flip, read_table, score_table
from ppu_core.scoring.job import TABLE_CLASSIFIER
from ppu_core.scoring.model import ensembles
from ppu_core.tables.cells import TEXT
from tests.support import simulated

ADDED = ["prediction", "p_no", "p_yes", "error_risk", "flip_risk", "novelty"]


def accuracy(report):
    return (report.rows.ppu_prediction == report.rows.y).mean()


def test_rows_come_back_whole_with_the_results(table, report):
    added = [
        f"ppu_{name}" for name in (*ADDED, "bregman", "decision", "reason", "set", "label_doubt")
    ]
    assert list(report.rows) == [*table, *added]
    pd.testing.assert_frame_equal(report.rows[list(table)], simulated.plain(1200, seed=0))
    rows = report.rows
    assert (rows.ppu_p_no + rows.ppu_p_yes).to_numpy() == pytest.approx(1)
    assert ((rows.ppu_p_yes > 0.5) == (rows.ppu_prediction == "yes")).all()
    assert ((rows.ppu_reason == "") == (rows.ppu_decision == "accept")).all()
    assert rows.ppu_novelty.quantile([0.1, 0.9]).to_numpy() == pytest.approx([10, 90], abs=1)


def test_on_new_rows_the_risk_is_calibrated_and_the_rate_kept(report, new):
    scored = report.score(new)
    rows = scored.rows
    wrong, accepted = rows.ppu_prediction != rows.y, rows.ppu_decision == "accept"
    for _, part in rows.groupby(pd.qcut(rows.ppu_error_risk, 3)):
        assert part.ppu_error_risk.mean() == pytest.approx(wrong[part.index].mean(), abs=0.04)
    assert accepted.mean() > 0.5
    assert scored.new_performance.accepted_error == pytest.approx(wrong[accepted].mean())
    assert wrong[accepted].mean() < 0.05
    assert scored.shift is None


def test_the_seed_and_the_cells_alone_decide_the_result(table, report):
    as_text = read_table(table.to_csv(index=False, sep=";", decimal=",").encode("utf-16"))
    again = score_table(as_text, "Y", methods="bregman").rows.filter(like="ppu_")
    expected = report.rows.filter(like="ppu_").astype({"ppu_prediction": TEXT})
    pd.testing.assert_frame_equal(again, expected)


def test_a_rows_score_does_not_depend_on_its_chunk(report, new, monkeypatch):
    whole = report.score(new[:300]).rows
    monkeypatch.setitem(vars(report.fitted.model.ensembles), "rows_per_chunk", 80)
    pd.testing.assert_frame_equal(report.score(new[:300]).rows, whole, atol=1e-4)
    pd.testing.assert_frame_equal(
        report.score(new[7:8].iloc[:, ::-1]).rows[list(whole)], whole[7:8], atol=1e-4
    )


def test_rows_outside_the_calibration_sample_are_scored_too(table, report, monkeypatch):
    monkeypatch.setattr(ensembles, "_NUMBERS_PER_CHUNK", 10_000)
    assert (
        np.abs(score_table(table, "y").table.scores.risk - report.table.scores.risk).mean() < 0.05
    )


@pytest.mark.parametrize("relation", ["copies", "customers"])
def test_related_rows_cannot_vouch_for_each_other(relation):
    noise = simulated.plain(150, seed=2, signal=0)
    table = noise.loc[noise.index.repeat(6)]
    if relation == "customers":
        table = table.assign(customer_id=table.index, x4=np.random.default_rng(0).random(900))
    report = score_table(table, "y")
    assert accuracy(report) < 0.62
    assert report.fitted.evidence.outcomes.effective_size == 150
    assert not report.accepted.any()
    assert report.rows.ppu_novelty.median() == pytest.approx(50, abs=3)
    assert not set(report.neighbours(0).index) & {0}


def test_rows_that_merely_coincide_are_not_copies():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["a", "b"], (400, 2)), columns=["left", "right"])
    report = score_table(table.assign(y=table.left == table.right), "y")
    assert report.accepted.all()
    assert report.rows.ppu_prediction.dtype == bool


def test_far_rows_and_unseen_categories_go_to_review_with_their_column(report, new):
    sure = new.loc[report.score(new).rows.ppu_error_risk.nsmallest(3).index].reset_index(drop=True)
    sure.loc[1, "x4"], sure.loc[2, "region"] = 40, "Mars"
    assert report.score(sure).rows.ppu_reason.tolist()[1:] == [
        "unlike the training data in x4",
        "unlike the training data in region",
    ]


def test_an_unseen_category_is_ordinary_where_new_ones_keep_coming(table, new):
    towns = np.random.default_rng(0).zipf(1.5, len(table)).astype(str)
    report = score_table(table.assign(town="t" + towns), "y", new[:200].assign(town="t-new"))
    assert report.accepted.mean() > 0.4


def test_a_shifted_table_is_called_unlike(report, new):
    assert "'x3'" in report.score(new.assign(x3=new.x3 + 0.6)).shift


def test_another_rate_or_table_needs_no_fit_unless_a_column_goes_blank(table, new, fits):
    leaky = table[:400].assign(boat=np.where(table.y[:400] == "yes", "7", ""))
    report = score_table(leaky, "y")
    assert "'boat'" in report.cautions[0]
    assert report.at(0.3).score(leaky).job.max_error == 0.3
    assert len(fits) == 1
    blank = report.score(new[:100].assign(boat=""))
    assert "not known at prediction time: 'boat'" in " ".join(blank.cautions)
    assert 0.7 < accuracy(blank) < 0.97
    blank.score(new[:50])
    assert len(fits) == 2


@pytest.mark.parametrize("classifier", TABLE_CLASSIFIER.options)
def test_every_classifier_copes_with_gaps_a_lone_class_and_unlabelled_rows(classifier):
    table = simulated.plain(150, seed=3).sort_values("y")
    table["y"] = table.y.map({"no": 10, "yes": 30}).astype("Int64")
    table.iloc[0, 5], table.iloc[1:4, 5], table.iloc[::9, 1], table.iloc[5, 2] = (
        77,
        None,
        None,
        np.inf,
    )
    report = score_table(table, "y", classifier=classifier)
    assert np.isfinite(report.rows.filter(regex="ppu_p_|risk|novelty").to_numpy()).all()
    assert report.rows.ppu_prediction.dtype == "Int64"
    assert len(report.performance.outcomes) == 147
    assert report.performance.accuracy > 0.6
    assert "Unprotected, with under ten labelled rows: '77'" in " ".join(report.cautions)


def test_a_row_shows_the_members_behind_it(report, new):
    scored = report.score(new[:5])
    for each, count in ((report, 2), (scored, 12)):
        members = each.members(3)
        assert members.shape == (count, 2)
        assert flip(members[:, None])[0] == pytest.approx(each.rows.ppu_flip_risk[3], abs=1e-4)
        assert each.neighbours(3).ppu_distance.is_monotonic_increasing


def test_a_result_can_be_scored_again_and_keeps_its_earlier_cells(report):
    again = report.score(report.rows[:30]).rows
    assert again.ppu_decision_earlier.equals(report.rows.ppu_decision[:30])
    assert again.columns.is_unique


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "x0"}, "continuous"),
        ({"max_error": 5}, "max_error"),
        ({"classifier": "magic"}, "one of auto"),
        ({"methods": ["tracin"]}, "one of bregman"),
        ({"new": pd.DataFrame({"x0": [1]})}, "lacks the columns 'x1'"),
        ({"time": "region"}, "no dates"),
    ],
)
def test_mistakes_are_named_before_any_fit(table, options, message, fits):
    with pytest.raises(InputError, match=message):
        score_table(table, **{"target": "y"} | options)
    assert not fits


def test_safe_rows_of_a_tiny_table_are_not_blamed_on_overlap():
    table = pd.DataFrame({"x": np.r_[-5:-4:15j, 4:5:15j], "y": ["a"] * 15 + ["b"] * 15})
    rows = score_table(table, "y", max_error=0.05).rows
    low = rows[rows.ppu_error_risk < 0.05]
    assert low.ppu_reason.str.contains("cannot prove").any()
    assert not low.ppu_reason.str.contains("overlap").any()


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables_give_the_same_result(table, convert):
    frame = table[:200].astype({"region": "category"})
    frame["ref"] = pd.array([None, *range(2**62, 2**62 + 199)], "Int64")
    expected = score_table(frame, "y", frame[:30], classifier="logistic").rows
    found = score_table(convert(frame), "y", classifier="logistic").score(convert(frame[:30])).rows
    text = dict.fromkeys(("region", "y", "ppu_prediction"), TEXT)
    pd.testing.assert_frame_equal(found, expected.astype(text))

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from ppu_core import InputError, read_table, score_table
from ppu_core.models.stacked.base_models import BASE_MODELS, BaseModels
from ppu_core.scoring.explanations import explainer, occlusion
from ppu_core.scoring.job import TABLE_CLASSIFIER
from tests.support import deciding, simulated

WHY = ["ppu_why_1", "ppu_why_2", "ppu_why_3"]


def explained(report, **settings):
    return replace(report, job=replace(report.job, explain=True, **settings))


@pytest.mark.slow
@pytest.mark.parametrize("simulate", [deciding.by_segment, deciding.by_spike])
def test_the_deciding_column_is_named_first_in_new_and_in_labelled_rows(simulate):
    table, truth = simulate(1500, 0)
    table.loc[1200:, "y"] = None
    right = deciding.named_first(score_table(table, "y", explain=True).rows) == truth
    assert min(right[:1200].mean(), right[1200:].mean()) > 0.8


@pytest.mark.parametrize("labelled", [True, False])
def test_a_linear_models_pushes_are_its_terms(labelled):
    table = deciding.by_spike(500, 0)[0]
    report = score_table(table, "y", None if labelled else table[:50], classifier="logistic")
    centred = table.drop(columns="y") - table.drop(columns="y").mean()
    probed = report.score(table, warn=False).rows
    slopes = np.linalg.lstsq(centred.assign(one=1), logit(probed.ppu_p_yes))[0]
    terms = centred * slopes[:-1]
    for row in range(15):
        explanation = report.explain(row)
        first = explanation.columns.iloc[0]
        term = terms[first.column][row]
        assert first.column == terms.loc[row].abs().idxmax()
        assert first.toward == ("yes" if term > 0 else "no")
        assert abs(first.push) == pytest.approx(abs(term), rel=0.35)
        assert (first.push > 0) == (first.toward == report.rows.ppu_prediction[row])


def test_a_labelled_row_is_explained_by_members_that_never_saw_it(report, monkeypatch):
    report.explain(0)
    ensemble, asked = report.fitted.model.ensembles.main, []
    occluded = occlusion.ExplainedMembers.occluded
    monkeypatch.setattr(
        occlusion.ExplainedMembers, "occluded", lambda *a: asked.append(a[1]) or occluded(*a)
    )
    report.explain(7)
    features, row = report.training.features, np.array([7])
    expected = ensemble.held_out_base_proba(features, row)
    assert ensemble.base_proba(features, row)[:, asked] == pytest.approx(expected, abs=1e-5)


def test_a_rows_explanation_does_not_depend_on_the_other_rows(report, new, monkeypatch):
    whole = explained(report.score(new[:100]))
    alone = explained(report.score(new[7:8].iloc[:, ::-1].rename(columns=str.upper)))
    assert alone.rows[WHY].equals(whole.rows[WHY][7:8])
    pd.testing.assert_frame_equal(alone.explain(-1).columns, whole.explain(7).columns, atol=1e-4)
    first = whole.explain(7).columns.iloc[0]
    assert whole.rows.ppu_why_1[7] == f"{first.column} = {first.value} (toward {first.toward})"
    assert float(first.value) == pytest.approx(new[first.column][7], rel=1e-5)
    monkeypatch.setattr(occlusion, "_NUMBERS_PER_CHUNK", 5000)
    assert whole.some_rows(np.arange(100)[::-1])[WHY].equals(whole.rows[WHY][::-1])
    assert whole.some_rows(np.arange(0)).empty


def test_a_withheld_column_is_never_named(report, new):
    scored = report.score(new[:30].assign(x0=[50, *new.x0[1:30]]))
    assert scored.rows.ppu_reason[0] == "unlike the training data in x0"
    assert scored.explain(0).columns.column[0] == "x0"
    hidden = explained(scored, withhold="X0")
    assert hidden.rows.ppu_reason[0] == "unlike the training data"
    assert not hidden.rows[WHY].stack().str.contains("x0").any()
    assert "x0" not in hidden.explain(0).summary()
    assert "A withheld column may weigh more." in hidden.explain(0).summary()
    everything = explained(scored, withhold=list(new))
    assert (everything.rows[WHY] == "").all(axis=None)
    assert everything.explain(0).summary().startswith("No other single column")


def test_an_unknown_column_or_row_is_refused(table, report, fits):
    with pytest.raises(InputError, match=r"to withhold\. Did you mean 'region'"):
        score_table(table, "y", withhold="regoin")
    assert not fits
    for row in (1200, "first", 1.5):
        with pytest.raises(InputError, match="from 0 to 1,199"):
            report.explain(row)


def test_values_are_shown_as_the_file_writes_them():
    lines = [f"{n}00,5 €;{'high' if n > 5 else 'low'}" for n in range(1, 11)] + [";none"]
    table = read_table("\n".join(["price;y", *lines * 12]).encode())
    report = score_table(
        table, "y", table[9:11], classifier="decision_tree", group=False, warn=False
    )
    assert explained(report).rows[WHY].to_numpy().tolist() == [
        ["price = 1000,5 € (toward high)", "", ""],
        ["price = blank (toward none)", "", ""],
    ]


def test_a_wide_table_is_screened_and_a_columns_features_count_together(monkeypatch):
    monkeypatch.setattr(explainer, "_MAX_PROFILED", 10)
    monkeypatch.setattr(explainer, "MAX_COLUMNS", 6)
    table, truth = deciding.by_spike(600, 0, width=40)
    report = score_table(table, "y", classifier="logistic", explain=True)
    assert np.mean(deciding.named_first(report.rows) == truth) > 0.9

    pair = report.training.features.only(["x1", "x10"])
    pair = replace(pair, columns=tuple(replace(column, derived_from="both") for column in pair))
    columns = occlusion.Replacements.of_each_column(pair)
    [drawn] = [column.at(np.array([0.5])) for column in columns]
    assert ((table.x1 == drawn["x1"].values[0]) & (table.x10 == drawn["x10"].values[0])).any()


@pytest.mark.slow
def test_with_a_timeline_every_row_is_explained():
    table = simulated.drifting(900, 0)
    report = score_table(table, "y", time="day", classifier="logistic", explain=True, warn=False)
    first = deciding.named_first(report.rows)
    assert np.mean(first[:200] == "x0") > 0.5
    assert np.isin(first[-200:], ["x0", "x1"]).mean() > 0.7
    assert "like the latest labelled ones" in report.sets.summary()


@pytest.mark.slow
@pytest.mark.parametrize("classifier", TABLE_CLASSIFIER.options)
def test_any_classifier_is_explained(classifier):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)), columns=list("abc"))
    table["y"] = np.digitize(table.b, [-0.6, 0.6])
    rows = score_table(table, "y", classifier=classifier, explain=True, warn=False).rows
    assert np.mean(deciding.named_first(rows) == "b") > 0.8


def test_a_base_model_without_weight_is_not_run_and_changes_no_push(monkeypatch):
    report = score_table(simulated.plain(300, 0), "y")
    stacker, features = report.fitted.model.calibration.stacker, report.training.features
    no_forest = replace(stacker, weights=stacker.weights * (np.array(BASE_MODELS) != "forest"))
    members = occlusion.ExplainedMembers(report.fitted.model.ensembles.main, no_forest)
    columns, quantiles = occlusion.Replacements.of_each_column(features), np.array([0.2, 0.8])
    with monkeypatch.context() as patch:
        patch.setattr(type(stacker), "used", np.ones(len(BASE_MODELS), bool))
        expected = members.occluded(0, features, columns, quantiles)
    monkeypatch.setattr(BaseModels, "_forest_by_class", None)
    assert members.occluded(0, features, columns, quantiles) == pytest.approx(expected, abs=1e-5)

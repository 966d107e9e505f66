"""The Score page gives what the library gives, and fits as seldom as it can."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import ppu_core as ppu
from ppu_core.models.stacked.cross_validation import CrossValidatedEnsemble
from ppu_core.scoring.explanations import rows as explanations
from ppu_core.scoring.output import summary
from ppu_core.scoring.saved.saving import model_file
from ppu_core.ui.text import plain
from tests.app.test_uploads import leave_and_return, named, upload, visitor, words
from tests.support import simulated

pytestmark = pytest.mark.slow

TABLE = ppu.read_table(simulated.plain(400, 0).to_csv(index=False).encode())
LATER = ppu.read_table(simulated.plain(150, 1).to_csv(index=False).encode())
NEW = LATER.drop(columns="y")
JOB = ppu.Job("y", max_error=0.2, classifier="naive_bayes")
TABS = ("Rows", "Promise", "Evidence", "Costs", "Queue", "Suspect labels", "Where it fails")


@pytest.fixture
def files(monkeypatch):
    """What each download button would give, by its label."""
    makers = {}
    monkeypatch.setattr(st, "download_button", lambda label, f, *_, **__: makers.update({label: f}))
    return makers


@pytest.fixture(scope="module")
def fitted():
    return ppu.score_table(TABLE, settings=JOB, warn=False)


def doing(task):
    return visitor("score", state={"score:task": task})


def scoring(job=JOB, table=TABLE):
    """Both files arrive at once, so that only their job is fitted."""
    app = doing("Fit")
    settings = "s.json", job.to_json().encode(), "application/json"
    named(app.file_uploader, "Settings file").set_value(settings)
    return upload(app, "Labelled table", table)


def with_model(content):
    app = doing("Saved model")
    named(app.file_uploader, "Model file").set_value(("m.ppu", content, "application/zip")).run()
    assert not app.exception
    return app


def tab(app, name):
    app.session_state["score:tab"] = name
    assert not app.run().exception
    assert not app.error
    return app


def rows_in(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False)


def decisions(rows):
    return rows[["ppu_prediction", "ppu_decision", "ppu_set"]].to_numpy().tolist()


def test_the_promise_and_the_costs_change_with_no_new_members(files, monkeypatch):
    options = {"confidence": 0.5, "max_missed": {"*": 1, "yes": 0.03}, "costs": {"yes": 4}}
    expected = ppu.score_table(TABLE, settings=replace(JOB, **options), review_cost=0.3, warn=False)
    app = scoring()
    before = decisions(rows_in(files["Scored rows (CSV)"]()))
    monkeypatch.delattr(CrossValidatedEnsemble, "fit")
    named(app.selectbox, "Confidence").set_value(0.5)
    named(app.selectbox, "Limit on missing").set_value("No limit")
    named(app.multiselect, "Classes with their own").set_value(["yes"]).run()
    named(app.number_input, "Limit for yes").set_value(3)
    named(tab(app, "Costs").number_input, "Cost of missing yes").set_value(4)
    named(app.number_input, "Cost of a review").set_value(0.3)
    leave_and_return(tab(tab(app, "Costs"), "Rows"))
    assert decisions(rows_in(files["Scored rows (CSV)"]())) == decisions(expected.rows) != before
    assert ppu.Job.from_json(files["Save these settings"]()) == expected.job
    assert app.metric[0].value == f"{expected.accepted.mean():.0%}"
    assert "On average" in words(app)

    cheapest = expected.expected_costs().sort_values("total", kind="stable").max_error.iloc[0]
    named(tab(app, "Costs").button, "Use ").click()
    assert tab(app, "Costs").number_input(key="score:rate").value == 100 * cheapest


@pytest.mark.parametrize("limits", [False, 0.07, {"yes": 0.02}, {"*": 0.3, "no": None}])
def test_settings_come_back_as_they_went_in(files, limits):
    job = replace(JOB, confidence=0.85, max_missed=limits, costs={"yes": 10, "no": 1})
    job = replace(job, review_cost=2, explain=True, withhold=("x0",), focus="no", budget=7)
    app = scoring(job)
    assert ppu.Job.from_json(files["Save these settings"]()) == job
    tab(tab(app, "Costs"), "Queue")
    assert ppu.Job.from_json(files["Save these settings"]()) == job


@pytest.mark.parametrize("option", ["costs", "max_missed"])
def test_settings_that_name_another_class_are_refused(option):
    assert "maybe" in scoring(replace(JOB, **{option: {"maybe": 0.5}})).error[0].value


def test_explanations_are_worked_out_only_for_the_file(files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(explanations, "_name_columns")
        app = scoring()
        assert "ppu_why_1" not in rows_in(files["Scored rows (CSV)"]())
        assert not named(app.toggle, "Explanations").set_value(True).run().exception
    assert rows_in(files["Scored rows (CSV)"]()).ppu_why_1.str.startswith("x0").any()
    named(app.multiselect, "Withhold").set_value(["x0"]).run()
    assert not rows_in(files["Scored rows (CSV)"]()).ppu_why_1.str.startswith("x0").any()


def test_sets_suspects_advice_and_the_report_are_the_librarys(files, fitted):
    app = scoring(replace(JOB, max_error=0.01))
    strict = fitted.at(0.01)
    assert "holds acceptance back" in summary.advice(strict)
    assert plain(summary.advice(strict)) in words(app)
    assert plain(strict.sets.summary()) in words(app)
    assert "ppu_set" in list(app.dataframe[0].value)[:3]
    assert summary.headline(strict) in files["Report for a reviewer (HTML)"]()
    tab(app, "Suspect labels")
    doubts = rows_in(files["Suspect labels (CSV)"]()).ppu_label_doubt
    assert len(doubts)
    assert doubts.to_numpy() == pytest.approx(strict.suspect_labels(400).rows.ppu_label_doubt)


def test_a_downloaded_model_scores_for_another_visitor(files, fitted):
    assert "400 labelled rows for its shift checks" in words(scoring())
    app = with_model(files.pop("Fitted model")())
    assert "Now upload the table" in words(app)
    upload(app, "New table", NEW)
    leave_and_return(app)
    assert decisions(rows_in(files["Scored rows (CSV)"]())) == decisions(fitted.score(NEW).rows)
    assert not {"Column to predict", "Classifier"} & {box.label for box in app.selectbox}
    assert "<html" in files["Report for a reviewer (HTML)"]()
    for name in ("What was read", *TABS):
        tab(app, name)
    assert "no labelled table to break down" in words(app)
    assert named(tab(upload(app, "New table", LATER), TABS[-1]).selectbox, "By column")
    assert app.metric[2].label == "Error measured"
    assert "x0" in upload(app, "New table", NEW.assign(x0="")).error[0].value
    assert "Upload a model file" in words(doing("Saved model"))


def test_a_damaged_model_gets_its_message(fitted):
    message = with_model(model_file(fitted.fitted, JOB)[:-200]).error[0].value
    assert message.startswith(plain("m.ppu:"))


def test_many_classes_get_boxes_only_when_picked(files):
    codes = np.arange(600) % 40
    table = pd.DataFrame({"x": codes + np.linspace(0, 0.5, 600), "y": [f"*c{c}*" for c in codes]})
    app = tab(scoring(table=table), "Costs")
    assert not [box for box in app.number_input if box.label.startswith("Cost of missing")]
    named(app.multiselect, "Classes whose miss").set_value(["*c7*"])
    named(tab(app, "Costs").number_input, r"Cost of missing \*c7\*").set_value(9)
    tab(app, "Costs")
    assert json.loads(files["Save these settings"]())["costs"] == {"*c7*": 9}


def test_the_audit_joins_later_labels_and_fits_nothing(monkeypatch):
    monkeypatch.delattr(CrossValidatedEnsemble, "fit")
    scored = pd.DataFrame({"id": range(1000), "ppu_prediction": ["a", "b"] * 500})
    scored = scored.assign(ppu_decision="accept", feature="a")
    labels = pd.DataFrame({"id": range(1000), "y": ["b", "a"] * 15 + ["a", "b"] * 485})
    app = upload(doing("Audit"), "Scored rows", scored)
    assert "Choose the column of true labels" in words(app)
    leave_and_return(upload(app, "Later labels", labels[::-1]))
    assert [figure.value for figure in app.metric] == ["held", "3.0%", "1,000"]
    for rate, verdict in ((3, "inconclusive"), (1, "broken")):
        assert app.number_input(key="audit:rate").set_value(rate).run().metric[0].value == verdict
    named(app.multiselect, "Also judge by").set_value(["ppu_prediction"]).run()
    assert app.dataframe[2].value.wrong.tolist() == [15, 15]
    upload(app, "Settings file", ppu.Job("y", 0.1, max_missed={"b": 0.005}).to_json())
    assert "too much of" in app.error[0].value
    assert plain("ppu_decision") in upload(app, "Scored rows", labels).error[0].value

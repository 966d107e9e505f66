"""Another model: its inputs, and whether its predictions can be believed."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ppu_core import InputError, Job, ScoringWarning, read_table, score_table
from ppu_core.scoring.external.model import ExternalModel
from ppu_core.tables.parse.table import parse_table
from tests.support import mistakes, simulated

TABLE, OTHERS = simulated.churn(800, 0), simulated.churn(800, 1)
CSV = TABLE.to_csv(index=False)


def with_forest(training):
    forest = mistakes.pipeline(RandomForestClassifier(30, random_state=0))
    forest.fit(training.drop(columns="y"), training.y)
    return TABLE.assign(p=forest.predict_proba(TABLE)[:, 1], guess=forest.predict(TABLE))


@pytest.mark.parametrize("options", [{"probabilities": {"yes": "p"}}, {"prediction": "guess"}])
def test_predictions_on_training_rows_come_back_and_go_to_review(options):
    unused = "p" if "prediction" in options else "guess"
    table = with_forest(TABLE).drop(columns=unused)
    with pytest.warns(ScoringWarning, match="probably trained on them"):
        report = score_table(table, "y", **options)
    rows = report.at(0.3).rows
    assert (rows.ppu_prediction == rows.y).mean() > 0.99
    assert set(rows.ppu_reason) == {"your model does implausibly well on the labelled rows"}
    assert rows.ppu_error_risk.mean() > 0.1
    assert score_table(table, "y", held_out=True, **options).accepted.mean() > 0.9


def test_an_honest_model_is_not_held_back():
    table = with_forest(OTHERS)
    report = score_table(table, "y", max_error=0.1, probabilities={"yes": "p"}, prediction="guess")
    assert report.accepted.mean() > 0.3
    assert report.cautions[-1].endswith("Mild leakage cannot be detected.")
    differ = report.table.scores.proba.argmax(axis=1) != report.table.scores.predicted
    assert not report.rows.ppu_reason[differ].str.contains("overlap").any()


def test_a_probability_under_the_wrong_class_is_refused():
    with pytest.raises(InputError, match=r"'p' is given as .* 'no', but .* label is 'yes'"):
        score_table(with_forest(OTHERS), "y", probabilities={"no": "p"}, ignore="guess")


def test_a_model_fitted_on_an_array_gets_its_columns_by_name():
    names = ["months", "usage", "charges"]
    model = LogisticRegression().fit(OTHERS[names].to_numpy(), OTHERS.y)
    new = OTHERS[:100].rename(columns={"usage": "Usage"}).iloc[:, ::-1]
    rows = score_table(TABLE[[*names, "y"]][:200], "Y", new, model=model).rows
    expected = model.predict_proba(OTHERS[names][:100].to_numpy())[:, 1]
    assert rows.ppu_p_yes.to_numpy() == pytest.approx(expected)


def encoding(columns, *before):
    encoder = make_pipeline(*before, OneHotEncoder(handle_unknown="ignore"))
    steps = make_column_transformer((encoder, columns), (StandardScaler(), ["months"]))
    return make_pipeline(steps, LogisticRegression())


@pytest.mark.parametrize("types", [None, {"postcode": str}, {"postcode": str, "paperless": str}])
@pytest.mark.parametrize(
    "model",
    [
        encoding(["paperless", "postcode"]),
        encoding([5, 6, 4], SimpleImputer(strategy="most_frequent")),
        encoding(slice("paperless", "gender")),
        GridSearchCV(encoding(["paperless", "postcode"]), {}, cv=2),
    ],
)
def test_a_pipeline_gets_the_types_that_it_was_fitted_on(model, types):
    X = pd.read_csv(io.StringIO(CSV), dtype=types).drop(columns="y")
    expected = model.fit(X, TABLE.y).predict_proba(X)
    shouting = read_table(CSV.replace("True", "TRUE").replace("False", "FALSE").encode())
    for frame in (read_table(CSV.encode()), shouting, TABLE):
        assert ExternalModel.of(model, list(frame), Job("y")).predict(parse_table(frame))[
            1
        ] == pytest.approx(expected)


def test_truth_values_reach_a_model_without_an_encoder():
    X, text = TABLE[["paperless", "months"]], read_table(CSV.encode())
    model = LogisticRegression().fit(X, TABLE.y)
    found = ExternalModel.of(model, list(text), Job("y")).predict(parse_table(text))[1]
    assert found == pytest.approx(model.predict_proba(X))


def test_a_type_that_cannot_be_known_and_matters_is_refused():
    eastern = FunctionTransformer(lambda X: (X.astype(str) < "1").to_numpy(float))
    model = make_pipeline(eastern, LogisticRegression()).fit(TABLE[["postcode"]], TABLE.y)
    with pytest.raises(InputError, match="whether 'postcode' is text"):
        score_table(read_table(CSV.encode()), "y", model=model)


def test_a_model_is_judged_without_a_column_that_the_new_rows_lack():
    trial = mistakes.filled_in_later(0.0, seed=0)
    names, training = ["months", "refund"], trial.table[1500:]
    model = RandomForestClassifier(20, random_state=0).fit(training[names], training.y)
    new = trial.new[:1000]
    report = score_table(trial.table[:800], "y", new.drop(columns="y"), model=model, held_out=True)
    wrong = (report.rows.ppu_prediction != new.y).to_numpy()
    assert report.performance.accuracy == pytest.approx(1 - wrong.mean(), abs=0.05)
    assert np.sum(wrong & report.accepted) <= 0.05 * report.accepted.sum()


def test_words_that_pandas_reads_as_blank_reach_the_model_as_it_saw_them():
    text = CSV.replace("yearly", "None")
    for keep_default_na in (True, False):
        X = pd.read_csv(io.StringIO(text), keep_default_na=keep_default_na).drop(columns="y")
        model, frame = encoding(["contract"]).fit(X, TABLE.y), read_table(text.encode())
        external, row = ExternalModel.of(model, list(frame), Job("y")), [TABLE.contract.argmax()]
        assert external.predict(parse_table(frame))[1] == pytest.approx(model.predict_proba(X))
        assert external.predict(parse_table(frame.iloc[row]))[1] == pytest.approx(
            model.predict_proba(X)[row]
        )


@pytest.mark.parametrize("supplied", ["model", "probabilities", "labels", "new labels"])
def test_a_model_may_know_a_class_that_the_labelled_rows_lack(supplied):
    names, three = ["months", "usage"], OTHERS.y.mask(OTHERS.months > 66, "paused")
    model = LogisticRegression(max_iter=1000).fit(OTHERS[names], three)
    old, new, options = TABLE[:300], TABLE[300:].drop(columns="y"), {"model": model}
    if supplied == "probabilities":
        options = {"probabilities": {name: name for name in model.classes_}}
        old, new = (
            t.join(pd.DataFrame(model.predict_proba(t[names]), t.index, model.classes_))
            for t in (old, new)
        )
    elif supplied != "model":
        options = {"prediction": "guess"}
        old, new = (t.assign(guess=model.predict(t[names])) for t in (old, new))
        old = old[(old.guess != "paused") | (supplied == "labels")]
    report = score_table(old, "y", new, 0.2, **options)
    paused = (report.rows.ppu_prediction == "paused").to_numpy()
    assert report.rows.ppu_prediction.tolist() == model.predict(new[names]).tolist()
    assert paused.any()
    assert not report.accepted[paused].any()
    assert "knows 'paused', which no labelled row has" in " ".join(report.cautions)


def test_a_probability_may_be_off_by_rounding():
    table = with_forest(OTHERS)[:200]
    table.loc[0, "p"], table.loc[1, "p"] = 1.0000000000000002, -1e-17
    rows = score_table(table, "y", probabilities={"yes": "p"}, ignore="guess").rows
    assert rows.ppu_p_yes[:2].tolist() == [1, 0]

"""Free text as features: accuracy, honest evidence, and what users read."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

import ppu_core as ppu
from ppu_core.scoring.job import Job
from ppu_core.scoring.model import text_features
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.schema.new_tables import Schema
from ppu_core.tables.schema.preparing import prepare_labelled, profile_columns
from ppu_core.tables.text.hashing import HashedTexts, TfIdf
from ppu_core.tables.text.model import _PENALTY, TextScorer, _ridge

WORDS = np.array(
    ["".join(w) for w in np.random.default_rng(0).choice(list("abcdefghiklmnoprstu"), (600, 6))]
)


def reviews(n, seed, n_classes=2, signal=0.15):
    """Twelve words each, of which a share `signal` come from twenty that belong to the class."""
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n)
    own = 20 * y[:, None] + rng.integers(20, size=(n, 12))
    words = np.where(rng.random((n, 12)) < signal, own, rng.integers(len(WORDS), size=(n, 12)))
    return pd.DataFrame({"review": [" ".join(row) for row in WORDS[words]], "y": y})


def prepared(table, **options):
    return prepare_training_data(parse_table(table), Job("y", **options))


def text_accuracy(training, rows=slice(None)):
    return ((training.features["review"].values > 0) == training.y)[rows].mean()


def roles(columns):
    return {column.name: (column.kind, column.role) for column in columns}


@pytest.mark.parametrize("n_classes", [2, 5])
def test_a_review_and_a_label_are_enough_to_match_tf_idf(n_classes):
    table, new = reviews(800, 1, n_classes), reviews(2000, 2, n_classes)
    report = ppu.score_table(table, "y", new[["review"]])
    theirs = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(table.review, table.y)
    assert (report.rows.ppu_prediction == new.y).mean() > theirs.score(new.review, new.y) - 0.01
    assert roles(report.columns)["review"] == ("text", "feature")
    assert not report.table.batch.adjustment.is_shifted


def test_the_scorer_is_ridge_regression():
    table = reviews(60, 0)
    texts, targets = HashedTexts.of(table.review.tolist()), table[["y"]].to_numpy() - 0.5
    scorer = TextScorer.fit(texts, np.arange(60), targets)
    X = TfIdf(texts, scorer.buckets, scorer.idf).transposed_times(np.eye(60)).T
    relevance = np.random.default_rng(0).uniform(0.5, 3, (len(scorer.buckets), 1))
    found = X @ _ridge(TfIdf(texts, scorer.buckets, scorer.idf), targets, relevance)
    X *= np.sqrt(relevance.T)
    expected = Ridge(_PENALTY, fit_intercept=False).fit(X, targets[:, 0]).predict(X)
    np.testing.assert_allclose(found[:, 0], expected, atol=0.003)


@pytest.mark.parametrize("copies", ["none", "exact", "near", "author"])
def test_labels_that_the_text_cannot_know_do_not_reach_its_scores(copies):
    table = reviews(300, 3, signal=0)
    if copies != "none":
        table = pd.concat([table] * 3, ignore_index=True)
    if copies == "near":
        table["review"] += [f" ref {at}" for at in table.index]
    if copies == "author":
        table["author"] = table.index % 300
        table["review"] = table.review.str[:27] + " " + reviews(900, 4, signal=0).review
    assert text_accuracy(prepared(table)) < 0.6


@pytest.mark.parametrize("limit", [10**9, 30_000])
def test_the_latest_rows_are_scored_from_earlier_ones_alone(limit, monkeypatch):
    monkeypatch.setattr(text_features, "_MAX_FITTED_CHARACTERS", limit)
    table = pd.concat([reviews(700, 5, signal=0), reviews(300, 6, signal=0.6)], ignore_index=True)
    table["day"] = pd.date_range("2020-01-01", periods=1000)
    assert text_accuracy(prepared(table, time="day", keep=("review",)), slice(700, None)) < 0.75
    assert text_accuracy(prepared(table, time=False), slice(700, None)) > 0.9


def test_a_useless_text_changes_nothing():
    table = reviews(300, 7, signal=0)
    table["x"] = table.y + np.random.default_rng(0).normal(size=300)
    report, without = ppu.score_table(table, "y"), ppu.score_table(table[["x", "y"]], "y")
    assert roles(report.columns)["review"] == ("text", "left out")
    assert report.rows.ppu_error_risk.equals(without.rows.ppu_error_risk)
    assert "review" in prepared(table, keep=("review",)).features.names


def test_a_row_has_the_same_features_in_any_table_and_no_text_is_kept():
    table, new = reviews(200, 8, 3), reviews(50, 9, 3)
    new.loc[:3, "review"] = [None, "!", "東京の天気", "word " * 5000]
    training = prepared(pd.concat([table, new.assign(y=None)], ignore_index=True))
    schema = Schema.of(training.table)
    for rows in (np.arange(50), np.array([0]), np.array([1]), np.array([30, 3, 2])):
        parsed = schema.parse(new.iloc[rows].rename(columns={"review": "Review"})).features
        for column, expected in zip(parsed, training.features.take(200 + rows), strict=True):
            np.testing.assert_array_equal(column.values, expected.values)
    assert not any(len(column.levels) for column in (*schema.features, *training.features))


def test_words_of_a_single_row_get_no_weight():
    table = reviews(100, 10)
    table.loc[0, "review"] += " zzyzxq"
    (model,) = prepared(table).table.texts
    secret = np.flatnonzero(HashedTexts.of(["zzyzxq"]).frequencies())
    assert np.isin(secret, model.scorer.buckets).mean() < 0.2  # Buckets may collide.


def test_another_language_goes_to_review_under_the_columns_own_name():
    new = reviews(200, 12, 3)[["review"]].map(lambda text: text[::-1])
    report = ppu.score_table(reviews(500, 11, 3, 0.3), "y", new, 0.2, warn=False)
    assert set(report.rows.ppu_decision) == {"review"}
    assert report.rows.ppu_reason.mode()[0] == "unlike the training data in review"
    assert any("in 'review' (" in caution for caution in report.cautions)


def test_text_that_gives_the_label_away_is_pointed_out_and_may_be_unfilled():
    table = reviews(300, 13, signal=0).assign(x=np.random.default_rng(0).normal(size=300))
    table["review"] += np.where(table.y, " account closed", " account renewed")
    report = ppu.score_table(table, "y", warn=False)
    assert any("The text of 'review' gives the target away" in c for c in report.cautions)
    report = ppu.score_table(table, "y", table[:30].assign(review=None), warn=False)
    assert report.training.unfilled == ("review",)
    assert report.training.features.names == ["x"]


def test_text_that_only_unlabelled_rows_have_is_left_out():
    table = reviews(100, 14).assign(x=np.random.default_rng(0).normal(size=100))
    table.loc[:49, "review"], table.loc[50:, "y"] = None, None
    assert prepared(table).features.names == ["x"]


@pytest.mark.parametrize(
    ("name", "pattern", "is_text"),
    [
        ("a", "the {a} was {b} and {c}", True),
        ("Title", "{A} {B} {C}", True),
        ("product_name", "{A} {B} {C}", True),
        ("a", "この商品は{n}とても良いです", True),
        ("a", "{A} {B} {C}", False),
        ("a", "{A}, Mrs. {B} ({C} {A})", False),
        ("full_name", "{a} {b} {c}", False),
        ("review_author", "{A} {B} {C}", False),
        ("a", "{a}.{b}@{c}.com", False),
        ("a", "{a} {b} <{a}@{c}.com>", False),
        ("a", "{n} {a} street, {b} {c}, apartment {n}", False),
        ("a", "{a} {b}weg {n}, 10115 {c}", False),
        ("a", "https://{a}.com/{b}/{c}", False),
    ],
)
def test_names_and_addresses_are_no_text(name, pattern, is_text):
    cells = [
        pattern.format(a=a, b=b, c=c, A=a.title(), B=b.title(), C=c.title(), n=n)
        for n, (a, b, c) in enumerate(WORDS.reshape(-1, 3))
    ]
    (column,) = profile_columns(parse_table(pd.DataFrame({name: cells})))
    assert (column.kind, column.role) == (
        ("text", "feature") if is_text else ("category", "left out")
    )


def test_a_caller_without_a_text_model_gets_no_text():
    table = parse_table(reviews(100, 15).assign(x=np.arange(100) % 7))
    assert prepare_labelled(table, "y", use_text=False).features.names == ["x"]


def test_a_few_long_answers_are_categories():
    table = pd.DataFrame({"answer": np.resize(reviews(12, 0).review, 600)})
    assert roles(profile_columns(parse_table(table))) == {"answer": ("category", "feature")}

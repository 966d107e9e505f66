"""`sample_weight`, options as parameters, and sources of members as declarations."""

from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from ppu_core import Ensemble, InputError, Toy
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.models.resamples import member_seeds, resample
from ppu_core.models.samplings import SAMPLINGS, Sampling

X, y = Toy("blobs").sample(200, random_state=0)
POINTS, _ = Toy("blobs").sample(300, random_state=1)
WEIGHTS = np.random.default_rng(0).uniform(0.05, 3, len(y))


@pytest.mark.parametrize(
    ("classifier", "options", "usual"),
    [
        ("logistic", None, LogisticRegression(tol=1e-8)),
        ("naive_bayes", None, GaussianNB()),
        ("decision_tree", {"max_depth": 2}, DecisionTreeClassifier(max_depth=2)),
        ("xgboost", None, XGBClassifier(n_estimators=10)),
        (LogisticRegression(), None, LogisticRegression()),
    ],
)
def test_without_a_bootstrap_the_weights_reach_the_classifier(classifier, options, usual):
    ours = Ensemble(classifier, 2, sampling="seed", options=options).fit(X, y, WEIGHTS)
    theirs = usual.fit(X, y, sample_weight=WEIGHTS)
    assert ours.predict_proba(POINTS) == pytest.approx(theirs.predict_proba(POINTS), abs=2e-3)


@pytest.mark.parametrize(
    ("name", "sampling"),
    [(name, "bootstrap") for name in CLASSIFIERS]
    + [(name, "seed") for name, declared in CLASSIFIERS.items() if declared.takes_weights],
)
def test_a_heavier_class_gets_more_probability(name, sampling):
    noise = np.random.default_rng(1).normal(size=X.shape)
    options = {"max_depth": 1} if name in ("decision_tree", "random_forest", "xgboost") else None
    ensemble = Ensemble(name, 4, sampling=sampling, options=options, random_state=0)
    weights = np.where(y, 4.0, 1.0)
    share = ensemble.fit(noise, y, weights).predict_proba(POINTS)[:, 1].mean()
    assert share == pytest.approx(np.average(y, weights=weights), abs=0.12)


def test_a_bootstrap_draws_rows_in_proportion_to_their_weights():
    weights = np.array([1.0, 2.0, 5.0, 0.5])
    drawn = resample(
        X[:4], y[:4], np.arange(2), member_seeds(0, 3000), bootstrap=True, weights=weights
    )
    assert np.bincount(drawn.rows.ravel()) / 12_000 == pytest.approx(weights / 8.5, abs=0.015)


def test_equal_weights_change_nothing_and_a_weight_of_zero_drops_its_row():
    ensemble, kept = Ensemble("knn", 3, random_state=0), np.arange(len(y)) % 3 > 0
    expected = ensemble.fit(X[kept], y[kept]).member_proba(POINTS)
    assert np.array_equal(ensemble.fit(X, y, 7.0 * kept).member_proba(POINTS), expected)


def test_a_warm_start_trains_afresh_under_other_weights():
    ensemble = Ensemble("logistic", 3, warm_start=True, random_state=0).fit(X, y)
    expected = clone(ensemble).fit(X, y, WEIGHTS).member_proba(POINTS)
    assert np.array_equal(ensemble.fit(X, y, WEIGHTS).member_proba(POINTS), expected)


@pytest.mark.parametrize(
    ("classifier", "weights", "message"),
    [
        ("logistic", WEIGHTS[:5], "shape"),
        ("logistic", -WEIGHTS, "not negative"),
        ("logistic", WEIGHTS * np.nan, "finite"),
        ("knn", WEIGHTS, "bootstrap"),
        ("auto", WEIGHTS, "bootstrap"),
        (KNeighborsClassifier(), WEIGHTS, "bootstrap"),
    ],
)
def test_weights_that_cannot_be_used_are_refused(classifier, weights, message):
    with pytest.raises(InputError, match=message):
        Ensemble(classifier, 2, sampling="seed").fit(X, y, weights)


def test_a_grid_search_varies_a_named_classifiers_options():
    options = {"n_trees": 3}
    ensemble = Ensemble("random_forest", 3, options=options, random_state=0)
    search = GridSearchCV(ensemble, {"options__max_depth": [1, 8]}).fit(X, y)
    by_hand = [
        cross_val_score(
            Ensemble("random_forest", 3, options=options | {"max_depth": depth}, random_state=0),
            X,
            y,
        ).mean()
        for depth in (1, 8)
    ]
    assert search.cv_results_["mean_test_score"].tolist() == by_hand
    assert by_hand[0] != by_hand[1]
    assert options == {"n_trees": 3}
    assert ensemble.get_params()["options__max_depth"] == "auto"
    with pytest.raises(InputError, match="options__max_depth"):
        ensemble.set_params(classifier__max_depth=2)


@dataclass
class Constants:
    shares: np.ndarray

    def proba(self, points):
        return np.repeat(self.shares[:, None], len(points), axis=1)


def test_a_declared_source_can_make_members_without_retraining(monkeypatch):
    def class_shares(resamples, progress):
        counts = np.bincount(resamples.y)
        return Constants(
            np.array([np.random.default_rng(s).dirichlet(counts) for s in resamples.seeds])
        )

    source = Sampling(name="shares", label="", explanation="", fits={"naive_bayes": class_shares})
    monkeypatch.setitem(SAMPLINGS, "shares", source)
    proba = (
        Ensemble("naive_bayes", 500, sampling="shares", random_state=0)
        .fit(X, y)
        .member_proba(X[:1])
    )
    assert proba[:, 0, 1].mean() == pytest.approx(y.mean(), abs=0.01)
    assert proba[:, 0, 1].std() == pytest.approx(y.std() / np.sqrt(len(y)), rel=0.15)
    with pytest.raises(InputError, match="needs the classifier naive_bayes"):
        Ensemble("knn", sampling="shares").fit(X, y)

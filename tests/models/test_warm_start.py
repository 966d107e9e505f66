import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from ppu_core import Ensemble, Toy

TOY = Toy("moons")
X, y = TOY.sample(60, random_state=0)
WORDS = np.where(X > 0.4, "high", "low").astype(object)


def warm(classifier="logistic", seed=0):
    return Ensemble(classifier, 3, warm_start=True, random_state=seed)


def trains(fit, *arguments):
    """Whether a member was trained, which is all that reports progress."""
    reports = []
    fit(*arguments, progress=lambda share, task: reports.append(task))
    return bool(reports)


@pytest.mark.parametrize(
    ("settings", "data"),
    [
        ({}, {"X": -X}),
        ({}, {"y": 1 - y}),
        ({}, {"X": X[:40], "y": y[:40]}),
        ({}, {"classes": [-1, 0, 1]}),
        ({"classifier": "knn"}, {}),
        ({"options": {"C": 0.01}}, {}),
        ({"sampling": "seed"}, {}),
        ({"random_state": 1}, {}),
    ],
)
@pytest.mark.parametrize("n_members", [2, 3, 5])
def test_any_change_trains_afresh(settings, data, n_members):
    ensemble = warm().fit(X, y).set_params(n_members=n_members, **settings)
    data = {"X": X, "y": y} | data
    expected = clone(ensemble).fit(**data).member_proba(X)
    assert np.array_equal(ensemble.fit(**data).member_proba(X), expected)


@pytest.mark.parametrize(("toy", "n_samples"), [(Toy("blobs"), 60), (TOY, 50)])
def test_other_fresh_samples_train_afresh(toy, n_samples):
    found = warm().fit_fresh(TOY, 60).fit_fresh(toy, n_samples).member_proba(X)
    assert np.array_equal(found, warm().fit_fresh(toy, n_samples).member_proba(X))


def test_fresh_members_do_not_stand_in_for_a_bootstrap():
    found = warm().fit_fresh(TOY, 60).fit(X, y).member_proba(X)
    assert np.array_equal(found, warm().fit(X, y).member_proba(X))


@pytest.mark.parametrize(
    ("form", "rows"),
    [
        (np.array, X),
        (sparse.csr_array, X),
        (sparse.coo_matrix, X),
        (np.array, WORDS),
        (pd.DataFrame, WORDS),
        (lambda rows: pd.DataFrame(rows).astype("category"), WORDS),
        (lambda rows: pd.DataFrame(rows, columns=["a", "b"]), X),
    ],
)
def test_members_are_kept_for_equal_data_only(form, rows):
    steps = [OneHotEncoder(handle_unknown="ignore")] if rows is WORDS else []
    ensemble = warm(make_pipeline(*steps, LogisticRegression())).fit(form(rows), y)
    ensemble = pickle.loads(pickle.dumps(ensemble))
    assert not trains(ensemble.fit, form(np.asfortranarray(copy.deepcopy(rows))), list(y))
    changed = rows.copy()
    changed[30, 0] = "other" if rows is WORDS else 7
    assert trains(ensemble.fit, form(changed), y)


def test_columns_under_other_names_are_other_data():
    only_a = make_pipeline(make_column_transformer(("passthrough", ["a"])), LogisticRegression())
    ensemble = warm(only_a).fit(pd.DataFrame(X, columns=["a", "b"]), y)
    assert trains(ensemble.fit, pd.DataFrame(X, columns=["b", "a"]), y)


def test_changes_in_place_are_seen():
    rows = X.copy()
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows), LogisticRegression())
    ensemble = warm(pipeline).fit(rows, y)
    for change in (
        lambda: rows.sort(axis=0),
        lambda: pipeline[1].set_params(C=0.1),
        lambda: pipeline[0].set_params(func=lambda rows: -rows),
    ):
        assert not trains(ensemble.fit, rows, y)
        change()
        assert trains(ensemble.fit, rows, y)


@pytest.mark.parametrize("seed", [None, np.random.RandomState(0)])
def test_members_without_a_fixed_seed_are_kept_with_their_classes(seed):
    ensemble = warm(seed=seed).set_params(n_members=30).fit(X[:4], list("aabc"))
    before = ensemble.member_proba(X)
    ensemble.set_params(n_members=32).fit(X[:4], list("aabc"))
    assert np.array_equal(ensemble.member_proba(X)[:30], before)


def test_fresh_members_without_a_seed_are_kept():
    ensemble = warm(seed=None).fit_fresh(TOY, 60)
    before = ensemble.member_proba(X)
    assert np.array_equal(ensemble.fit_fresh(TOY, 60).member_proba(X), before)

import numpy as np
import pytest
from mapie.classification import SplitConformalClassifier
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

import ppu_core as ppu


class Given(ClassifierMixin, BaseEstimator):
    """Its rows are its probabilities, so that MAPIE sees the same scores."""

    def fit(self, X, y):
        self.classes_, self.n_features_in_ = np.arange(X.shape[1]), X.shape[1]
        return self

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return X.argmax(axis=1)


def rows(rng, n_rows):
    """From a miscalibrated model that neglects class 2."""
    logits = 1.5 * rng.normal(size=(n_rows, 3))
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return softmax(1.5 * logits - [0, 0, 2], axis=1), y


def mapie_sets(held_out, y, new, coverage):
    theirs = SplitConformalClassifier(Given().fit(held_out, y), coverage, "lac", prefit=True)
    return theirs.conformalize(held_out, y).predict_set(new)[1][:, :, 0]


@pytest.mark.filterwarnings("ignore:.*has less labels")
@pytest.mark.parametrize("coverage", [0.6, 0.8, 0.9, 0.95])
@pytest.mark.parametrize("n_rows", [99, 200, 333])
def test_the_sets_are_those_of_mapie(coverage, n_rows):
    rng = np.random.default_rng(n_rows)
    (held_out, y), (new, _) = rows(rng, n_rows), rows(rng, 1000)
    found = ppu.conformal_sets(held_out, y, new, coverage)
    np.testing.assert_array_equal(found, mapie_sets(held_out, y, new, coverage))
    by_class = ppu.conformal_sets(held_out, y, new, coverage, per_class=True)
    for c in range(3):
        theirs = mapie_sets(held_out[y == c], y[y == c], new, coverage)
        np.testing.assert_array_equal(by_class[:, c], theirs[:, c])


def coverage_over_seeds(coverage, n_rows, per_class):
    """Overall, and then for each class."""
    found = []
    for seed in range(400):
        rng = np.random.default_rng(seed)
        held_out, (new, y) = rows(rng, n_rows), rows(rng, 300)
        sets = ppu.conformal_sets(*held_out, new, coverage, per_class=per_class)
        found.append([sets[np.arange(300), y].mean(), *(sets[y == c, c].mean() for c in range(3))])
    return np.mean(found, axis=0)


@pytest.mark.parametrize("coverage", [0.7, 0.9])
def test_coverage_is_the_stated_rate_over_seeds(coverage):
    # With 19 rows the rate is exact, and a cut-off that is one rank off misses it by 0.05.
    assert coverage_over_seeds(coverage, 19, False)[0] == pytest.approx(coverage, abs=0.015)


def test_only_sets_per_class_cover_a_neglected_class():
    assert coverage_over_seeds(0.9, 300, False)[3] < 0.85
    np.testing.assert_allclose(coverage_over_seeds(0.9, 300, True), 0.905, atol=0.008)


def test_sets_grow_with_coverage_and_list_a_class_that_has_too_few_rows():
    held_out, y = rows(np.random.default_rng(0), 100)
    nested = [ppu.conformal_sets(held_out, y, held_out, rate) for rate in (0, 0.5, 0.9, 1)]
    assert (np.diff(np.array(nested, dtype=int), axis=0) >= 0).all()
    assert nested[-1].all()
    sets = ppu.conformal_sets(held_out[y < 2], y[y < 2], held_out, per_class=True)
    assert sets.all(axis=0).tolist() == [False, False, True]


def test_ties_are_listed():
    sets = ppu.conformal_sets([[1, 0]] * 50, ["a"] * 50, [[1, 0]], classes=["a", "b"])
    assert sets.tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"coverage": 90}, "coverage"),
        ({"per_class": "yes"}, "per_class"),
        ({"proba": [[0.2, 0.3, 0.5]]}, "same model"),
        ({"calibration_y": [2]}, "calibration_y holds 2"),
    ],
)
def test_bad_input_is_named(changes, message):
    good = {"calibration_proba": [[0.5, 0.5]], "calibration_y": [0], "proba": [[0.5, 0.5]]}
    with pytest.raises(ppu.InputError, match=message):
        ppu.conformal_sets(**good | changes)

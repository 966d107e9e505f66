import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from ppu_core import data_gap, percentile
from ppu_core.measures.evaluation.ranks import auroc


@pytest.mark.parametrize("n_features", [2, 40])
def test_data_gap_matches_brute_force(n_features):
    rng = np.random.default_rng(0)
    distinct = rng.normal(size=(60, n_features)) * rng.uniform(1, 100, n_features)
    X = np.vstack([distinct, distinct[:20]])
    points = np.vstack([rng.normal(size=(10, n_features)), distinct[:10]])
    distances = cdist(points / X.std(axis=0), distinct / X.std(axis=0))
    distances[distances == 0] = np.inf
    assert data_gap(X, points) == pytest.approx(np.sort(distances)[:, :5].mean(axis=1))


def test_data_gap_copes_with_one_distinct_row():
    assert data_gap([[1, 2], [1, 2]], [[1, 2], [4, 6]]) == pytest.approx([0, 5])


@pytest.mark.parametrize("levels", [3, 30, 10**6])
def test_at_most_five_percent_of_in_distribution_rows_rank_above_95(levels):
    draws = np.random.default_rng(0).integers(levels, size=(400, 2, 50))
    assert np.mean([percentile(*pair) > 95 for pair in draws]) <= 0.05


def test_auroc_matches_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    scores, positive = rng.integers(6, size=200).astype(float), rng.random(200) < 0.3
    found = auroc(scores[positive], scores[~positive])
    assert found == pytest.approx(roc_auc_score(positive, scores))

"""The decomposition page's numbers, against the library's functions on the one sample."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.studies.decomposition import (
    BiasAgreement,
    DecompositionRequest,
    run_estimate,
    run_tracking,
)
from ppu_core.ui.pages.decomposition import bias_sentence

SETTINGS = ppu.Settings(
    {"problem": "moons", "classifier": "logistic", "sampling": "fresh", "seed": 3}
    | {"n_samples": 100, "n_members": 8, "resolution": 20}
)
TOY = ppu.Toy("moons")
X, y = TOY.sample(100, 3)
ROWS = held_out(TOY, 3, 1000)[0]


def by_hand(points, loss):
    """The exact and the estimated terms, each with its members' mean."""
    fresh = ppu.Ensemble("logistic", 8, random_state=3).fit_fresh(TOY, 100).member_proba(points)
    own = ppu.Ensemble("logistic", 8, random_state=3).fit(X, y).member_proba(points)
    return (
        (ppu.decompose(fresh, TOY.posterior(points), loss), fresh.mean(axis=0)),
        (ppu.estimate_decomposition(own, X, y, points, loss, random_state=3), own.mean(axis=0)),
    )


@pytest.mark.parametrize("loss", ["log", "brier"])
def test_the_estimate_is_what_the_one_sample_gives_without_the_truth(loss):
    request = DecompositionRequest(SETTINGS, loss)
    result = run_estimate(request, StageCache())
    on_map, on_rows = by_hand(request.grid.points, loss), by_hand(ROWS, loss)
    for maps, (terms, proba) in zip((result.exact, result.estimated), on_map, strict=True):
        assert_allclose(list(maps.terms.terms().values()), list(terms.terms().values()))
        assert_allclose(maps.proba, proba)
    for found, both in ((result.on_map, on_map), (result.on_rows, on_rows)):
        exact, estimated = (terms.bias for terms, _ in both)
        assert (found.exact, found.estimated, found.correlation) == pytest.approx(
            (exact.mean(), estimated.mean(), stats.pearsonr(exact, estimated).statistic)
        )


def test_the_table_ranks_the_estimated_bias_against_each_exact_term():
    table = run_tracking(DecompositionRequest(SETTINGS, "log"), StageCache()).correlations
    (exact, _), (estimated, _) = by_hand(ROWS, "log")
    expected = {n: stats.spearmanr(estimated.bias, t).statistic for n, t in exact.terms().items()}
    assert table.loc["bias"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("exact", "estimated", "ending"),
    [
        (
            [0.1, 0.2, 0.3],
            [0.3, 0.1, 0.2],
            "**0.200**; point by point, they correlate at **-0.50**.",
        ),
        ([0.0, 0.01, 0.02], [0.0, 0.1, 0.2], "**0.100**; there is too little bias to track."),
        ([0.1, 0.2, 0.3], [0.0, 0.0, 0.0], "**0.000**."),
    ],
)
def test_the_sentence_gives_a_correlation_only_where_there_is_one(exact, estimated, ending):
    sentence = bias_sentence("Here", BiasAgreement.of(np.array(exact), np.array(estimated)), "log")
    assert sentence == (
        f"Here, the mean exact bias is **{np.mean(exact):.3f}** nats and the estimate {ending}"
    )

"""Sweeps, edits, fine-tuning, trust maps and the rest, against direct calculations."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out, setting_aside, table_dataset, toy_dataset
from ppu_core.experiments.engine.grids import data_grid, toy_grid
from ppu_core.experiments.engine.landscapes import landscape
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.decomposition import trend
from ppu_core.experiments.studies.evidential import expected_outer_loss
from ppu_core.experiments.studies.explore.edits import EDITS, Edit, edited
from ppu_core.experiments.studies.explore.recipes import recipe
from ppu_core.experiments.studies.sensitivity import Sweep, run_sweep, sweepable, values_of
from ppu_core.experiments.studies.tracin import thresholded, trace_fine_tuning
from ppu_core.figures.second_order import placed, proba_near
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.tables.parse.columns import Column

SMALL = Settings({"n_members": 6, "n_samples": 100, "resolution": 20})
CACHE = StageCache()


def test_a_sweeps_summaries_match_scikit_learn_on_held_out_rows():
    runs = run_sweep(
        Sweep(SMALL | {"classifier": "logistic", "problem": "moons"}, {"n_samples": (50, 200)}, 2),
        CACHE,
    )
    assert runs[["n_samples", "seed"]].values.tolist() == [
        ["50", "0"],
        ["200", "0"],
        ["50", "1"],
        ["200", "1"],
    ]
    toy = ppu.Toy("moons")
    X, y = held_out(toy, 1, 1000)
    before, proba = (
        ppu.Ensemble("logistic", 6, random_state=1).fit(*toy.sample(n, 1)).member_proba(X)
        for n in (50, 200)
    )
    scores, mean = ppu.bregman(proba), proba.mean(axis=0)
    assert runs.iloc[3, -5:].tolist() == pytest.approx(
        [
            scores.mean(),
            accuracy_score(y, mean.argmax(1)),
            log_loss(y, mean),
            roc_auc_score(mean.argmax(1) != y, scores),
            stats.spearmanr(scores, ppu.bregman(before)).statistic,
        ]
    )


@pytest.mark.parametrize(
    "choice", [{"classifier": n} for n in CLASSIFIERS] + [{"method": n} for n in METHODS], ids=str
)
def test_every_parameter_suggests_values_that_its_link_reads_back(choice):
    for key in sweepable(Settings(choice)):
        values = values_of(key, Settings(choice))
        assert len(values.default) > 1
        assert values.parse(values.spell(values.default)) == values.default


def test_betas_floor_is_its_score_when_all_agree():
    unanimous = np.tile([1.0, 0, 0], (7, 1, 1))
    assert METHODS["dirichlet"].floor(7, 3, alpha=0.5) == pytest.approx(ppu.dirichlet(unanimous)[0])


def test_more_rows_lower_the_variance_and_leave_the_noise():
    means = trend(SMALL | {"sampling": "fresh"}, "n_samples", (30, 1000), "brier", CACHE)
    assert means.noise.nunique() == 1
    assert means.variance.iloc[1] < means.variance.iloc[0] / 5


def test_edits_survive_the_link_and_do_what_they_say():
    data = toy_dataset(SMALL)
    edits = Edit("erase", 0, 0, 0.5), Edit("0", 1.5, -1.5, 0.2), Edit("true", 0, 0, 0.1)
    assert EDITS.parse(EDITS.spell(edits)) == edits
    after = edited(data, edits)
    outside = np.hypot(*data.X.T) > 0.5
    assert np.array_equal(after.X[:-40], data.X[outside])
    assert np.hypot(*(after.X[-40:-20] - (1.5, -1.5)).T).max() <= 0.2
    assert not after.y[-40:].any()
    assert after.toy is None
    assert np.array_equal(edited(data, edits[:2]).X, after.X[:-20])


@pytest.mark.parametrize("text", ["1_2", "add_0_0_1", "0_nan_0_1", "0_0_0_-1", "0_0_0_1~" * 101])
def test_a_mangled_edit_is_refused(text):
    with pytest.raises(ppu.InputError):
        EDITS.parse(text)


@pytest.mark.parametrize("method", ["bregman", "bias", "tracin"])
def test_a_tables_columns_stand_in_whatever_their_units(method):
    settings, (X, y) = (
        SMALL | {"classifier": "knn", "method": method, "percentile": True},
        ppu.Toy("moons").sample(200, 0),
    )

    def run(stretch):
        columns = (
            Column(name, "number", values)
            for name, values in zip("ab", (X * stretch).T, strict=True)
        )
        data = setting_aside(table_dataset(*columns, pd.Series(y, name="y")), 0)
        return landscape(Pipeline(settings, data, StageCache()), data_grid(data, settings))

    shown, names = run([1024, 1]), {}
    assert shown.scores == pytest.approx(run([1, 1]).scores)
    exec(recipe(shown, "bootstrap"), names)
    assert names["scores"] == pytest.approx(shown.scores)


def test_a_watched_points_loss_drops_by_its_tracin_score():
    pipeline, grid = Pipeline.on_toy(SMALL | {"method": "tracin"}, CACHE), toy_grid(SMALL)
    trace = trace_fine_tuning(pipeline, grid, tuple(grid.points[33]), 0)
    losses, score = trace.point_losses, pipeline.scores(grid.points, label=0)[33]
    assert losses[0] - losses[3] == pytest.approx(score, rel=1e-3)
    assert np.log(trace.after[33, 0] / trace.before[33, 0]) == pytest.approx(score, rel=1e-3)
    trained = log_loss(pipeline.data.y, pipeline.predictive(pipeline.data.X))
    assert trace.losses["the training set"][0] == pytest.approx(trained, rel=1e-4)
    found = thresholded(pipeline, grid)
    assert 1 <= (found.training > found.threshold).sum() < 20


def test_automatic_tracin_is_tracin_at_what_it_chose():
    pipeline = Pipeline.on_toy(SMALL | {"method": "tracin", "tracin.automatic": True}, CACHE)
    inputs = pipeline.network(), pipeline.X, pipeline.data.y
    chosen = ppu.choose_follow_up(*inputs)
    assert chosen.items() <= pipeline.method_options().items()
    automatic = ppu.tracin(*inputs, pipeline.X[:5], automatic=True)
    assert np.array_equal(automatic, ppu.tracin(*inputs, pipeline.X[:5], **chosen))


def test_the_expected_outer_loss_matches_a_simulation():
    rng = np.random.default_rng(0)
    heads, reported = rng.random(400_000) < rng.beta(7, 3, 400_000), rng.beta(14, 6, 400_000)
    simulated = -np.log(np.where(heads, reported, 1 - reported)).mean()
    assert expected_outer_loss(0.7, np.array(20.0), 0) == pytest.approx(simulated, abs=0.003)


@pytest.mark.parametrize("proba", [(0.3, 0.7), (0.2, 0.5, 0.3), (0, 0, 1)])
def test_a_click_in_the_sandbox_is_the_member_drawn_there(proba):
    assert proba_near(placed(np.array(proba)) + 0.01, len(proba)) == pytest.approx(proba)

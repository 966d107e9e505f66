import numpy as np
import pytest
from scipy.stats import entropy, ks_2samp
from sklearn.metrics import roc_auc_score, roc_curve

from ppu_core import Ensemble
from ppu_core.base.progress import silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.benchmark import BenchmarkRequest
from ppu_core.experiments.studies.scoreboard.data import (
    held_out_class,
    load_source,
    masked_group,
    shifted_rows,
    table_source,
)
from ppu_core.experiments.studies.scoreboard.methods import (
    BENCHMARK_METHODS,
    by_method,
    by_sampling,
)
from ppu_core.experiments.studies.scoreboard.notes import fairness_notes
from ppu_core.experiments.studies.scoreboard.tasks import TASKS, run_task, task_work
from ppu_core.measures.evaluation.ranks import false_positive_rate
from ppu_core.models.samplings import SAMPLINGS
from ppu_core.tables.parse.table import parse_table
from tests.support import simulated

SETTINGS = Settings({"n_members": 4, "classifier": "logistic"})


def run(task, name, *methods):
    return run_task(
        TASKS[task], load_source(name), by_method(methods, SETTINGS), SETTINGS, StageCache(), silent
    )


@pytest.mark.parametrize("count", [20, 37, 200])
def test_false_positives_match_scikit_learns_curve(count):
    rng = np.random.default_rng(count)
    positive, negative = rng.normal(1, 1, count).round(1), rng.normal(size=150).round(1)
    false, true, _ = roc_curve(
        np.arange(count + 150) < count, np.r_[positive, negative], drop_intermediate=False
    )
    assert false_positive_rate(positive, negative) == pytest.approx(false[true >= 0.95][0])


def test_the_rejection_area_by_hand():
    source = load_source("moons")
    train, test = source.halves(0)
    scaled = (source.X - source.X[train].mean(0)) / source.X[train].std(0)
    proba = (
        Ensemble("logistic", 4, random_state=0)
        .fit(scaled[train], source.y[train])
        .predict_proba(scaled[test])
    )
    right = (proba.argmax(1) == source.y[test])[np.argsort(-proba.max(1))]
    [found] = run("rejection", "moons", "top_probability").values()
    assert found.figures["area"] == pytest.approx(
        np.mean([right[:k].mean() for k in range(1, 501)])
    )
    assert found.curve[1][[0, 10]] == pytest.approx([right.mean(), right[:250].mean()])


@pytest.mark.parametrize("make_split", [masked_group, held_out_class, shifted_rows])
def test_out_of_distribution_and_test_rows_are_never_trained_on(make_split):
    split = make_split(load_source("wine"), 1)
    groups = [
        {tuple(row) for row in rows}
        for rows in (split.data.X, split.in_distribution, split.out_of_distribution)
    ]
    assert len(set.union(*groups)) == sum(map(len, groups))
    assert split.data.n_classes == (2 if make_split is held_out_class else 3)


def test_distance_notices_shifted_rows_and_chance_does_not():
    found = run("shifted", "breast_cancer", "data_gap", "random")
    assert found["data_gap"].figures["auroc"] > 0.9
    assert found["random"].figures["auroc"] == pytest.approx(0.5, abs=0.07)


def test_active_learners_start_alike_and_query_no_row_twice():
    doubt, chance = run("active", "blobs", "top_probability", "random").values()
    assert np.array_equal(doubt.queried[:6], chance.queried[:6])
    assert doubt.curve[0].tolist() == [6, 12, 18, 24, 30, 36]
    assert len(set(doubt.queried)) == 36
    from_boundary = np.abs(load_source("blobs").X @ [1, -1])
    assert from_boundary[doubt.queried].mean() < from_boundary[chance.queried].mean()


def test_an_uploads_customers_stay_on_one_side():
    source = table_source(parse_table(simulated.customers(600, 0)), "y")
    train, test = source.halves(0)
    assert not set(source.groups[train]) & set(source.groups[test])


@pytest.mark.parametrize(
    ("sampling", "classifier"),
    [("bootstrap", "logistic"), ("laplace", "neural_net"), ("posterior", "gaussian_process")],
)
def test_a_sources_total_and_epistemic_auroc_by_hand(sampling, classifier):
    source = load_source("wine")
    split = shifted_rows(source, 0)
    scaled, n_moved = split.data.scaling, len(split.out_of_distribution)
    ensemble = Ensemble(classifier, 4, sampling=sampling, random_state=0)
    proba = ensemble.fit(scaled(split.data.X), split.data.y).member_proba(
        scaled(np.vstack([split.out_of_distribution, split.in_distribution]))
    )
    total = entropy(proba.mean(axis=0), axis=1)
    expected = {"predictive_entropy": total, "second_order": total - entropy(proba, axis=2).mean(0)}
    for measure, scores in expected.items():
        rows = by_sampling([sampling], measure)
        found = run_task(TASKS["shifted"], source, rows, SETTINGS, StageCache(), silent)
        assert found[sampling].figures["auroc"] == pytest.approx(
            roc_auc_score(np.arange(len(scores)) < n_moved, scores), abs=1e-3
        )


@pytest.mark.parametrize("make_split", [masked_group, held_out_class, shifted_rows])
def test_fresh_samples_are_like_the_training_rows_and_repeat_no_test_row(make_split):
    split = make_split(load_source("ring_blobs_3"), 0)
    data = split.data
    X, y = data.toy.sample(2000, random_state=0)
    assert X.shape == (2000, 2)
    assert set(y) == set(data.y)
    for label in set(y):
        known = data.scaling(data.X)[data.y == label]
        assert ks_2samp(X[y == label], known).pvalue.min() > 1e-3
    assert not np.isin(X, data.scaling(split.in_distribution)).any()


def test_methods_share_their_members_when_the_source_is_automatic():
    settings = Settings({"classifier": "gaussian_process"})
    rows = by_method(["bregman", "second_order", "top_probability"], settings).values()
    assert {(settings | row.changes).sampling.name for row in rows} == {"posterior"}


def test_every_part_of_a_split_is_labelled_as_what_it_scores():
    for row in BENCHMARK_METHODS.values():
        settings = Settings(row.changes)
        if settings.method.splits:
            part = settings.options(settings.method)["part"]
            assert row.label.endswith(f"({part.replace('upper', 'total')})")


def test_random_is_not_timed():
    assert list(run("time", "iris", "data_gap", "random")) == ["data_gap"]


def test_members_that_methods_share_are_budgeted_once():
    settings = Settings({"classifier": "auto"})

    def seconds(task, *names):
        rows = by_method(names, settings)
        return check_budget(task_work(TASKS[task], load_source("iris"), rows, settings))

    assert seconds("masked", "bregman", "flip") < 1.1 * seconds("masked", "bregman")
    assert seconds("time", "bregman", "flip") == pytest.approx(2 * seconds("time", "bregman"))


@pytest.mark.parametrize(
    ("classifier", "task", "data", "other", "left_out"),
    [
        ("neural_net", "masked", "moons", "“Gaussian process posterior” uses", None),
        ("neural_net", "active", "moons", "“Gaussian process posterior” uses", "queried rows"),
        (
            "gaussian_process",
            "masked",
            "iris",
            "“MC dropout” and “Last-layer Laplace” use",
            "no generator",
        ),
    ],
)
def test_the_notes_name_other_classifiers_and_missing_rows(classifier, task, data, other, left_out):
    settings, rows = Settings({"classifier": classifier}), by_sampling(SAMPLINGS, "flip")
    notes = fairness_notes(BenchmarkRequest(settings, task, load_source(data), rows, 2, "flip"))
    [warning] = [note for note in notes if "another classifier" in note]
    assert warning.startswith(f"**{other} another")
    assert [left_out in note for note in notes if "left out" in note] == [True] * bool(left_out)

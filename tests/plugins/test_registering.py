import pickle
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import ppu_core as ppu
from ppu_core.base.registry import plugins, set_plugins
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.scoreboard.data import load_source
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS

X, Y = ppu.Toy("ring_blobs", n_classes=3).sample(60, random_state=0)
POINTS = X[:9] + 0.5
SMALL = {"classifier": "logistic", "n_members": 4, "n_samples": 50}


def spread(p):
    return p.std(axis=0).max(axis=1)


def xor(n, rng):
    X = rng.uniform(-1, 1, (n, 2))
    return X, X[:, 0] * X[:, 1] > 0


class Plain:
    """Not a scikit-learn estimator."""

    def __init__(self, n_neighbors=5):
        self.n_neighbors = n_neighbors

    def fit(self, X, y):
        self.model = KNeighborsClassifier(self.n_neighbors).fit(X, y)

    def predict_proba(self, points):
        return self.model.predict_proba(points)


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(),
        KNeighborsClassifier,
        Plain(),
        Plain,
        lambda n_neighbors: KNeighborsClassifier(n_neighbors),
        lambda X, y, n_neighbors: KNeighborsClassifier(n_neighbors).fit(X, y),
        lambda rows, y, n_neighbors: KNeighborsClassifier(n_neighbors).fit(rows, y).predict_proba,
        lambda X, y, at, n_neighbors: KNeighborsClassifier(n_neighbors).fit(X, y).predict_proba(at),
    ],
)
@pytest.mark.parametrize("n_rows", [60, 5])  # With five, some members lack a class.
def test_every_form_of_classifier_gives_the_members_of_its_estimator(model, n_rows):
    ppu.register_classifier("mine", model, parameters={"n_neighbors": (1, 9)})
    rows = X[:n_rows], np.array(["c", "a", "b"])[Y[:n_rows]]
    mine = ppu.Ensemble("mine", 6, options={"n_neighbors": 3}, random_state=1).fit(*rows)
    theirs = ppu.Ensemble(KNeighborsClassifier(3), 6, random_state=1).fit(*rows)
    np.testing.assert_allclose(mine.member_proba(POINTS), theirs.member_proba(POINTS))
    assert CLASSIFIERS["mine"].is_plugin
    assert not CLASSIFIERS["knn"].is_plugin


def test_a_classifier_without_probabilities_votes():
    ppu.register_classifier("ridge", RidgeClassifier)
    proba = ppu.Ensemble("ridge", 2, sampling="seed").fit(X, Y).predict_proba(POINTS)
    np.testing.assert_array_equal(proba, np.eye(3)[RidgeClassifier().fit(X, Y).predict(POINTS)])


def test_a_method_gets_what_it_names_and_cannot_spoil_the_cache():
    @ppu.register_method(parameters={"size": (0.0, 4.0)})
    def far(proba, X, y, points, size=2.0):
        """Far from the first class."""
        proba[:] = 0
        return size * np.linalg.norm(points - X[y == 0].mean(axis=0), axis=1)

    run = Pipeline.on_toy(ppu.Settings(SMALL | {"method": "far"}), StageCache())
    distance = np.hypot(*(POINTS - run.X[run.data.y == 0].mean(axis=0)).T)
    np.testing.assert_allclose(run.scores(POINTS), 2 * distance)
    proba = run.proba(POINTS)
    np.testing.assert_allclose(proba.sum(axis=2), 1)
    direct = ppu.uncertainty("far", proba, X=run.X, y=run.data.y, points=POINTS, size=3)
    np.testing.assert_allclose(direct, 3 * distance)
    assert METHODS["far"].explanation == "Far from the first class."
    with pytest.raises(ppu.InputError, match="needs X, y and points"):
        ppu.uncertainty("far", proba)


def _sorted_halves(n):
    X = np.random.normal(size=(n // 2 * 2, 2))  # noqa: NPY002
    return X, np.repeat(["no", "yes"], n // 2)


@pytest.mark.parametrize("sample", [xor, make_moons, _sorted_halves])
def test_any_sampler_gives_exactly_n_shuffled_rows_that_follow_the_seed(sample):
    ppu.register_problem("mine", sample)
    toy = ppu.Toy("mine")
    for seed, n in enumerate([1, 2, 21, 401]):
        rows, labels = toy.sample(n, random_state=seed)
        assert (rows.shape, labels.shape) == ((n, 2), (n,))
        np.testing.assert_array_equal(rows, toy.sample(n, random_state=seed)[0])
        assert not np.array_equal(rows, toy.sample(n, random_state=seed + 1)[0])
    assert 0.3 < labels[:100].mean() < 0.7
    low, high = toy.bounds()
    assert ((low <= rows) & (rows <= high)).mean() > 0.98
    with pytest.raises(ppu.InputError, match="needs the true probabilities"):
        toy.posterior(rows)


def test_the_truth_gets_the_parameters_that_it_names():
    def coin(n, rng, bias=0.25, width=1):
        return rng.normal(0, width, (n, 2)), rng.random(n) < bias

    sliders = {"bias": (0, 1), "width": [1, 2]}
    ppu.register_problem("coin", coin, lambda at, bias: np.full(len(at), bias), parameters=sliders)
    toy = ppu.Settings({"problem": "coin", "coin.bias": 0.8}).toy()
    np.testing.assert_allclose(toy.posterior([[0, 0]]), [[0.2, 0.8]])
    assert toy.sample(2000, 0)[1].mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    ("spec", "default", "other"),
    [
        ((1, 9), 5, "9"),
        ((6, 9), 6, "7"),
        ((-1.0, 1.0, 0.5, 0.25), 0.5, "-0.75"),
        ([1, 5, 25], 5, "25"),
        (range(2, 4), 2, "3"),
        (["a", "b"], "a", "b"),
        (True, True, "false"),
    ],
)
def test_a_parameter_starts_at_its_default_and_travels_in_a_link(spec, default, other):
    ppu.register_method("mine", lambda proba, k=5: spread(proba), parameters={"k": spec})
    assert ppu.Settings()["mine.k"] == default
    assert ppu.Settings({"mine.k": PARAMETERS["mine.k"].parse(other)}).link() == {"mine.k": other}


@pytest.mark.parametrize(
    ("register", "message"),
    [
        *(
            (lambda name=name: ppu.register_method(name, spread), "built-in name")
            for name in (
                "bregman",
                "knn",
                "moons",
                "random",
                "iris",
                "dropout",
                "error_risk",
                "rank",
            )
        ),
        (lambda: ppu.register_method("a.b", spread), "Start with a letter"),
        (lambda: ppu.register_method("a", spread, label="Flip risk"), "has the label"),
        (lambda: ppu.register_method("a", spread, label="<b>"), "markup"),
        (lambda: ppu.register_method("a", None), "Give a function"),
        (lambda: ppu.register_method("a", lambda X, y: 0), "proba or points"),
        (lambda: ppu.register_method("a", lambda p, k: 0), "argument 'k'"),
        (lambda: ppu.register_method("a", spread, parameters={"k": (1, 2)}), "no such argument"),
        (lambda: ppu.register_method("a", spread, parameters={"k": (2, 1)}), "low, high"),
        (lambda: ppu.register_classifier("a", LinearRegression()), "regressor"),
        (lambda: ppu.register_classifier("a", "knn"), "Give a scikit-learn"),
        (lambda: ppu.register_problem("a", lambda n: (np.ones((n, 3)), [0] * n)), r"\(rows, 2\)"),
        (lambda: ppu.register_problem("a", lambda n: xor(n, np.random.default_rng())), "same seed"),
        (lambda: ppu.register_problem("a", xor, lambda at: at[:, 0]), "outside 0 to 1"),
    ],
)
def test_a_mistake_is_refused_and_registers_nothing(register, message):
    with pytest.raises(ppu.InputError, match=message):
        register()
    assert not plugins()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda p: 1 / 0, "ZeroDivisionError"),
        (lambda p: p.mean(axis=0), r"shape \(9, 3\).*\(9,\)"),
        (lambda p: p[0, :, 0] * np.nan, "NaN or infinity in 9 of 9"),
        (lambda p: None, "returned nothing"),
    ],
)
def test_a_method_that_fails_is_named_with_its_line(function, message):
    ppu.register_method("bad", function)
    place = f"“bad” failed at test_registering.py, line {function.__code__.co_firstlineno}"
    with pytest.raises(ppu.InputError, match=f"{place}.*{message}"):
        ppu.uncertainty("bad", np.full((2, 9, 3), 1 / 3))


@pytest.mark.parametrize(
    "model",
    [
        LDA(solver="none"),
        lambda X, y, points: np.ones((len(points), 3)),
        lambda X, y, points: np.full((len(points), 3), np.nan),
        lambda X, y, points: np.ones((len(points), 1)) / 3,
        lambda X, y: None,
    ],
)
def test_a_classifier_that_fails_is_named(model):
    ppu.register_classifier("bad", model)
    with pytest.raises(ppu.InputError, match=r"“bad” failed at test_registering.py, line \d+"):
        ppu.Ensemble("bad", 2, random_state=0).fit(X, Y).predict(POINTS)


def test_stopping_the_work_is_not_blamed_on_the_plugin():
    def stop(share, task):
        raise TimeoutError

    ppu.register_classifier("lda", LDA())
    with pytest.raises(TimeoutError):
        ppu.Ensemble("lda", 3).fit(X, Y, progress=stop)


def test_registering_again_serves_nothing_stale():
    cache, warm = StageCache(), ppu.Ensemble("mine", 2, warm_start=True, random_state=0)
    for value in (0.25, 0.75):
        ppu.register_classifier("mine", lambda X, y, points, p=value: np.full(len(points), p))
        ppu.register_method("first", lambda proba, p=value: proba[0, :, 1] + p)
        ppu.register_problem("box", lambda n, rng, p=value: (p * xor(n, rng)[0], np.arange(n) % 2))
        settings = ppu.Settings(SMALL | {"classifier": "mine", "method": "first"})
        np.testing.assert_allclose(Pipeline.on_toy(settings, cache).scores(POINTS), 2 * value)
        np.testing.assert_allclose(warm.fit(X, Y > 0).predict_proba(POINTS)[:, 1], value)
        assert load_source("box").X.max() == pytest.approx(value, abs=0.01)
    with pytest.raises(ppu.InputError, match="name of your method"):
        ppu.register_classifier("first", LDA())


def test_a_pickle_brings_its_plugins_but_does_not_undo_a_newer_one():
    ppu.register_method("mine", lambda proba: proba[0, :, 0])
    stored = pickle.dumps(ppu.Sweep(ppu.Settings(), {"method": ["flip", "mine"]}))
    set_plugins({})
    pickle.loads(stored)
    assert ppu.uncertainty("mine", [[[0.25, 0.75]]]) == 0.25
    ppu.register_method("mine", lambda proba: proba[0, :, 1])
    pickle.loads(stored)
    assert ppu.uncertainty("mine", [[[0.25, 0.75]]]) == 0.75


def test_what_cannot_be_pickled_works_here_and_says_why_it_cannot_travel():
    lock = threading.Lock()

    class Locked(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.lock_, self.classes_ = lock, np.unique(y)
            return self

        def predict(self, points):
            return np.ones(len(points), int)

    ppu.register_classifier("locked", Locked)
    settings = ppu.Settings(SMALL | {"classifier": "locked"})
    assert Pipeline.on_toy(settings, StageCache()).proba(POINTS)[..., 1].all()
    with pytest.raises(ppu.InputError, match="locked cannot be pickled"):
        pickle.dumps(settings)


@pytest.mark.slow
def test_worker_processes_give_the_same_numbers_and_follow_a_replacement():
    ppu.register_problem("xor", lambda n, rng: (rng.normal(size=(n, 2)), np.arange(n) % 2))
    ppu.register_method("spread", lambda proba: proba.std(axis=0)[:, 0])
    settings = SMALL | {"problem": "xor", "classifier": "mine", "method": "spread"}
    for k in (1, 7):
        ppu.register_classifier("mine", lambda k=k: KNeighborsClassifier(k))
        sweep = ppu.Sweep(ppu.Settings(settings), {"n_samples": [30]}, n_seeds=2)
        model = ppu.Ensemble("mine", 2, random_state=0)
        with joblib.parallel_config("loky", n_jobs=2):
            runs, scores = ppu.run_sweep(sweep), cross_val_score(model, X, Y, cv=2, n_jobs=2)
        pd.testing.assert_frame_equal(runs, ppu.run_sweep(sweep))
        np.testing.assert_array_equal(scores, cross_val_score(model, X, Y, cv=2))

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from ppu_core import Ensemble, InputError, NeuralNet, Toy, gradnorm, tracin
from ppu_core.models.classifiers import CLASSIFIERS

TOY = Toy("moons")
X, y = TOY.sample(120, random_state=0)
POINTS, _ = TOY.sample(40, random_state=1)


@pytest.mark.slow
@parametrize_with_checks(
    [
        NeuralNet(random_state=0),
        Ensemble(LogisticRegression(), 2, random_state=0),
        *(Ensemble(name, 3, random_state=0) for name in CLASSIFIERS),
    ],
    expected_failed_checks=lambda estimator: {
        f"check_sample_weight_equivalence_on_{kind}_data": "A seeded bootstrap follows row order."
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def fitted(name, n_members, sampling, seed=0):
    ensemble = Ensemble(name, n_members, sampling=sampling, random_state=seed)
    return ensemble.fit_fresh(TOY, 120) if sampling == "fresh" else ensemble.fit(X, y)


@pytest.mark.parametrize("sampling", ["bootstrap", "fresh"])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_seed_fixes_each_member_however_many_follow(name, sampling):
    three = fitted(name, 3, sampling).member_proba(POINTS)
    assert three.sum(axis=2) == pytest.approx(1)
    assert np.array_equal(three, fitted(name, 3, sampling).member_proba(POINTS))
    assert fitted(name, 5, sampling).member_proba(POINTS)[:3] == pytest.approx(three, abs=1e-3)
    assert not np.allclose(three[0], three[1])
    assert not np.allclose(three, fitted(name, 3, sampling, seed=1).member_proba(POINTS))


def test_seed_only_members_share_their_rows():
    same = fitted("knn", 3, "seed").member_proba(POINTS)
    assert np.array_equal(same[0], same[2])
    for seeded in ("neural_net", make_pipeline(StandardScaler(), ExtraTreesClassifier(3))):
        differing = fitted(seeded, 2, "seed").member_proba(POINTS)
        assert not np.allclose(*differing)


def test_the_first_fresh_member_trains_on_the_seeds_own_sample():
    fresh, whole = fitted("knn", 2, "fresh"), fitted("knn", 1, "seed")
    assert np.array_equal(fresh.member_proba(POINTS)[0], whole.member_proba(POINTS)[0])


@pytest.mark.parametrize("labels", [list("aaab"), list("aabc")])
@pytest.mark.parametrize("name", [*CLASSIFIERS, LogisticRegression()])
def test_a_class_that_a_resample_lacks_gets_zero(name, labels):
    ensemble = Ensemble(name, 40, random_state=0).fit(X[:4], labels)
    proba = ensemble.member_proba(POINTS * 50).transpose(0, 2, 1)
    assert (ensemble.has_class_.sum(axis=1) == 1).any()
    assert (proba[~ensemble.has_class_] == 0).all()
    assert proba.sum(axis=1) == pytest.approx(1)


def test_a_pipeline_gets_its_data_frame_and_labels():
    frame = pd.DataFrame({"size": X[:, 0], "kind": np.where(y, "round", "flat")})
    labels = np.where(y, "yes", "no")
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    pipeline = make_pipeline(columns, LogisticRegression(class_weight={"yes": 2, "no": 1}))
    ensemble = Ensemble(pipeline, 3, random_state=0).fit(frame.set_axis(frame.index[::-1]), labels)
    assert (ensemble.predict(frame) == labels).all()
    assert not hasattr(pipeline[-1], "coef_")


def test_a_classifier_without_probabilities_votes():
    assert set(np.unique(fitted(LinearSVC(), 3, "bootstrap").member_proba(POINTS))) == {0, 1}


class Splitter(ClassifierMixin, BaseEstimator):
    def __init__(self, early_stopping=True):
        self.early_stopping = early_stopping

    def fit(self, X, y, sample_weight=None):
        self.rows_, self.weights_, self.classes_ = X, sample_weight, np.unique(y)
        return self


def test_an_estimator_with_an_inner_split_sees_each_row_once_with_its_weight():
    for member in fitted(
        make_pipeline(StandardScaler(), Splitter()), 3, "bootstrap"
    ).members_.fitted:
        assert len(np.unique(member[-1].rows_, axis=0)) == len(member[-1].rows_) < len(X)
        assert member[-1].weights_.sum() == len(X)


@pytest.mark.parametrize("name", sorted(set(CLASSIFIERS) - {"knn"}))
def test_a_raising_callback_stops_the_fit(name):
    def stop(share, task):
        raise KeyboardInterrupt

    ensemble = Ensemble(name, 4)
    with pytest.raises(KeyboardInterrupt):
        ensemble.fit(X, y, progress=stop)
    assert not hasattr(ensemble, "members_")


@pytest.mark.parametrize(
    ("ensemble", "labels", "message"),
    [
        (Ensemble("perceptron"), y, "one of knn"),
        (Ensemble(LinearRegression()), y, "scikit-learn classifier"),
        (Ensemble("knn", 0), y, "n_members"),
        (Ensemble("knn", True), y, "n_members"),
        (Ensemble("knn", options={"k": 3}), y, "n_neighbors"),
        (Ensemble(options={"hidden": (0,)}), y, "hidden"),
        (Ensemble(sampling="fresh"), y, "fit_fresh"),
        (Ensemble(), 0 * y, "one class"),
        (Ensemble(), y[:5], "inconsistent"),
    ],
)
def test_mistakes_are_named(ensemble, labels, message):
    with pytest.raises(InputError, match=message):
        ensemble.fit(X, labels)


@pytest.mark.parametrize("sampling", ["bootstrap", "fresh"])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_warm_start_keeps_its_members_and_matches_a_direct_fit(name, sampling):
    ensemble = fitted(name, 3, sampling)
    first, before = ensemble.members_, ensemble.member_proba(POINTS)
    for count in (6, 2):
        ensemble.set_params(n_members=count, warm_start=True)
        ensemble.fit_fresh(TOY, 120) if sampling == "fresh" else ensemble.fit(X, y)
        proba = ensemble.member_proba(POINTS)
        assert np.array_equal(proba[:3], before[:count])
        assert proba == pytest.approx(fitted(name, count, sampling).member_proba(POINTS), abs=1e-4)
    assert ensemble.members_.members.groups[0] is first


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(InputError, match="'cuda:99' cannot be used"):
        Ensemble(device="cuda:99").fit(X, y)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_agrees_with_the_cpu():
    def results(device):
        network = NeuralNet(device=device, random_state=0).fit(X, y)
        members = Ensemble(n_members=4, device=device, random_state=0).fit(X, y)
        return (
            members.member_proba(POINTS),
            gradnorm(network, POINTS),
            tracin(network, X, y, POINTS),
        )

    for on_gpu, on_cpu in zip(results("cuda"), results("cpu"), strict=True):
        assert on_gpu == pytest.approx(on_cpu, rel=0.02, abs=0.02)


def test_true_is_no_seed():
    with pytest.raises(InputError, match="random_state must be a whole number"):
        Ensemble("knn", 2, random_state=True).fit([[0.0], [1.0]], [0, 1])

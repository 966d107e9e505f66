import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from scipy import sparse
from scipy.spatial.distance import cdist
from torch import nn

import ppu_core as ppu

X, y = ppu.Toy("moons").sample(60, random_state=0)
X = np.c_[X, X.prod(axis=1)] * [1, 100, 10]
POINTS = X[:4] * 1.5
NAMES = ["a", "b", "c"]
PLAIN = ppu.NeuralNet((6,), random_state=0).fit(X, y)
NAMED = ppu.NeuralNet((6,), random_state=0).fit(pd.DataFrame(X, columns=NAMES), y)
PROBA = np.random.default_rng(0).dirichlet([1, 1, 1], (5, 4))


@pytest.fixture(params=["pandas", "arrow", "polars"])
def frame(request):
    build = pa.table if request.param == "arrow" else pytest.importorskip(request.param).DataFrame
    return lambda rows, order: build({name: rows[:, "abcz".index(name) % 3] for name in order})


def test_columns_are_matched_by_name(frame):
    rows, points = frame(X, "abc"), frame(POINTS, "cab")
    assert ppu.data_gap(rows, points) == pytest.approx(ppu.data_gap(X, POINTS))
    gains = pytest.approx(ppu.tracin(PLAIN, X, y, POINTS), abs=1e-4)
    for network in (PLAIN, PLAIN.to_module()):
        assert ppu.tracin(network, rows, y, points) == gains
    for network in (NAMED, NAMED.to_module()):
        assert ppu.tracin(network, frame(X, "bca"), y, points) == gains
        assert ppu.gradnorm(network, points) == pytest.approx(ppu.gradnorm(PLAIN, POINTS), rel=1e-4)


def test_the_automatic_choice_matches_columns_by_name(frame):
    assert ppu.choose_follow_up(NAMED, frame(X, "bca"), y) == ppu.choose_follow_up(PLAIN, X, y)


@pytest.mark.parametrize(
    ("order", "message"),
    [("ab", "missing: 'c'"), ("abcz", "unexpected: 'z'"), ("zbc", "missing: 'a'; unexpected: 'z'")],
)
def test_other_columns_are_named(frame, order, message):
    rows, wrong = frame(X, "abc"), frame(X, order)
    for call in (
        lambda: ppu.data_gap(rows, wrong),
        lambda: ppu.gradnorm(NAMED, wrong),
        lambda: ppu.tracin(PLAIN, rows, y, wrong),
        lambda: ppu.tracin(NAMED, wrong, y, POINTS),
        lambda: ppu.choose_follow_up(NAMED, wrong, y),
    ):
        with pytest.raises(ppu.InputError, match=message):
            call()


def test_columns_without_names_go_by_position():
    named, numbered = pd.DataFrame(X, columns=NAMES), pd.DataFrame(POINTS)
    expected = pytest.approx(ppu.data_gap(X, POINTS))
    assert ppu.data_gap(named, POINTS) == expected
    assert ppu.data_gap(named, numbered) == expected
    assert ppu.data_gap(pd.DataFrame(X), numbered[[2, 0, 1]]) == expected


def test_a_repeated_name_cannot_be_matched():
    with pytest.raises(ppu.InputError, match="repeats the columns 'a'"):
        ppu.data_gap(pd.DataFrame(X, columns=list("aab")), pd.DataFrame(X, columns=list("aba")))


@pytest.mark.parametrize(
    "model", [ppu.NeuralNet(), ppu.EvidentialNet(), ppu.Ensemble("logistic", 2)], ids=repr
)
def test_classifiers_refuse_columns_in_another_order(frame, model):
    with pytest.raises(ppu.InputError, match="same order"):
        model.fit(frame(X, "abc"), y).predict_proba(frame(POINTS, "cab"))


def tracked(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


CALLS = {
    "data_gap": lambda form: ppu.data_gap(form(X), form(POINTS)),
    "gradnorm": lambda form: ppu.gradnorm(PLAIN, form(POINTS)),
    "tracin": lambda form: ppu.tracin(PLAIN.to_module(), form(X), form(y), form(POINTS)),
    "bregman": lambda form: ppu.bregman(form(PROBA)),
    "credal": lambda form: ppu.credal(form(PROBA)).upper,
    "decompose": lambda form: ppu.decompose(PROBA, form(PROBA[0])).total,
    "percentile": lambda form: ppu.percentile(form(POINTS[:, 0]), form(X[:, 0])),
    "posterior": lambda form: ppu.Toy().posterior(form(POINTS[:, :2])),
    "network": lambda form: (
        ppu.NeuralNet(random_state=0).fit(form(X), form(y)).predict_proba(form(POINTS))
    ),
    "ensemble": lambda form: (
        ppu.Ensemble("knn", 2, random_state=0).fit(form(X), form(y)).member_proba(form(POINTS))
    ),
}


@pytest.mark.parametrize("form", [tracked, lambda values: list(tracked(values))])
@pytest.mark.parametrize("name", CALLS)
def test_tensors_that_require_gradients_are_read_as_arrays(name, form):
    assert np.array_equal(CALLS[name](form), CALLS[name](np.asarray))


@pytest.mark.parametrize("tensor", [torch.eye(2).bfloat16(), torch.eye(2).to_sparse()])
def test_tensors_that_numpy_lacks_are_read(tensor):
    assert ppu.percentile(tensor, [0.5]).tolist() == [[50, 0], [0, 50]]


@pytest.mark.parametrize("name", CALLS)
def test_a_sparse_matrix_is_named(name):
    pytest.importorskip("scipy", minversion="1.15")  # For sparse arrays with three axes.
    with pytest.raises(ppu.InputError, match="sparse"):
        CALLS[name](sparse.coo_array)


@pytest.mark.parametrize(
    ("value", "word"),
    [
        (nn.LSTM(3, 2), "LSTM"),
        (torch.jit.script(nn.Linear(3, 2)), "TorchScript"),
        ([sparse.csr_matrix(member) for member in PROBA], "sparse"),
    ],
)
def test_what_is_no_array_is_named(value, word):
    for call in (ppu.flip, lambda given: ppu.data_gap(X, given)):
        with pytest.raises(ppu.InputError, match=word):
            call(value)


def test_a_probability_may_be_off_by_rounding():
    above = np.nextafter(1, 2)
    parts = ppu.second_order([[[above, 1 - above]], [[0, 1]]])
    assert parts.epistemic == pytest.approx([np.log(2)], abs=1e-5)


def test_data_gap_takes_images():
    images, points = np.split(np.random.default_rng(0).normal(size=(25, 2, 3, 4)), [20])
    flat = [(rows / images.std(axis=0)).reshape(-1, 24) for rows in (points, images)]
    assert ppu.data_gap(images, points) == pytest.approx(np.sort(cdist(*flat))[:, :5].mean(axis=1))
    with pytest.raises(ppu.InputError, match=r"\(rows, 2, 3, 4\)"):
        ppu.data_gap(images, points.transpose(0, 2, 3, 1))

import numpy as np
import pyarrow as pa
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ppu_core as ppu

X, y = ppu.Toy("blobs").sample(60, 0)


@pytest.fixture(params=["pandas", "arrow", "polars"])
def table(request):
    return pa.table if request.param == "arrow" else pytest.importorskip(request.param).DataFrame


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_pipeline_that_names_its_columns_gets_them(library):
    frame = pytest.importorskip(library).DataFrame({"a": X[:, 0], "b": X[:, 1]})
    only_a = make_pipeline(make_column_transformer(("passthrough", ["a"])), LogisticRegression())
    ensemble = ppu.Ensemble(only_a, 2, random_state=0).fit(frame, y)
    z = ppu.draw_map(ensemble.predict_proba, frame, y, resolution=20).data[0].z
    assert (z == z[0]).all()
    assert z[0, 0] < 0.5 < z[0, -1]


def test_a_tensor_is_drawn_if_it_holds_probabilities():
    model = torch.nn.Linear(2, 2).double()
    drawn = ppu.draw_map(lambda points: model(torch.tensor(points)).softmax(1), X, y)
    assert drawn.data[0].z.shape == (100, 100)
    with pytest.raises(ppu.InputError, match="softmax"):
        ppu.draw_map(lambda points: model(torch.tensor(points)), X, y)


def test_a_model_can_refuse_columns_in_another_order(table):
    model = ppu.Ensemble("logistic", 2).fit(table({"a": X[:, 0], "b": X[:, 1]}), y)
    with pytest.raises(ppu.InputError, match="same order"):
        ppu.draw_map(model.predict_proba, table({"b": X[:, 1], "a": X[:, 0]}), y)


def test_tracked_rows_and_a_probability_rounded_past_one_are_drawn():
    above = np.nextafter(1, 2)
    rows, labels = (torch.tensor(values).double().requires_grad_() for values in (X, y))
    drawn = ppu.draw_map(lambda points: [[1 - above, above]] * len(points), rows, labels)
    assert (drawn.data[0].z == 1).all()


def slanted(points):
    return points @ [1, 10]


@pytest.mark.parametrize(("resolution", "zoom"), [(10, 1), (20, 0.05), (10, 0.05), (2, 50)])
def test_resolution_and_zoom_are_not_bound_by_the_sliders(resolution, zoom, pixels):
    heat = ppu.draw_map(slanted, X, y, resolution=resolution, zoom=zoom).data[0]
    across, up = pixels(heat)
    assert heat.z.shape == (resolution, resolution)
    assert_allclose([np.ptp(across), np.ptp(up)], 1.2 * np.ptp(X, axis=0) / zoom)
    assert_allclose(heat.z, across + 10 * up, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "value"), [("resolution", True), ("resolution", 1), ("resolution", 9.5), ("zoom", 0)]
)
def test_a_meaningless_resolution_or_zoom_is_refused(name, value):
    with pytest.raises(ppu.InputError, match=f"{name} must be"):
        ppu.draw_map(slanted, X, y, **{name: value})


def test_a_logistic_regression_is_drawn_with_its_straight_boundary(traces, pixels):
    labels = np.array(["stay", "leave"])[y]
    model = LogisticRegression().fit(X, labels)
    figure = ppu.draw_map(model.predict_proba, X, labels, resolution=60)
    heat, line = figure.data[0], traces(figure, mode="lines", showlegend=False)[0]
    (a, b), c = model.coef_[0], model.intercept_[0]
    across, up = pixels(heat)
    assert traces(figure, marker_colorbar_title_text="probability of stay")
    assert_allclose(heat.z, expit(a * across + b * up + c), atol=1e-6)
    assert np.nanmax(np.abs(a * line.x + b * line.y + c)) < 0.01

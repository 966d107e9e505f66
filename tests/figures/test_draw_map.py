import numpy as np
import pyarrow as pa
import pytest
import torch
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

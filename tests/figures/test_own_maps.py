import pandas as pd
import pytest
import torch
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ppu_core as ppu

X, y = ppu.Toy("blobs").sample(60, 0)


def test_a_pipeline_that_names_its_columns_gets_them():
    frame = pd.DataFrame(X, columns=["a", "b"])
    only_a = make_pipeline(make_column_transformer(("passthrough", ["a"])), LogisticRegression())
    z = ppu.draw_map(only_a.fit(frame, y).predict_proba, frame, y, resolution=20).data[0].z
    assert (z == z[0]).all()
    assert z[0, 0] < 0.5 < z[0, -1]


def test_a_tensor_is_drawn_if_it_holds_probabilities():
    model = torch.nn.Linear(2, 2).double()
    drawn = ppu.draw_map(lambda points: model(torch.tensor(points)).softmax(1), X, y)
    assert drawn.data[0].z.shape == (100, 100)
    with pytest.raises(ppu.InputError, match="softmax"):
        ppu.draw_map(lambda points: model(torch.tensor(points)), X, y)

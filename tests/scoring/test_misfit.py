import numpy as np
import pandas as pd
import pytest

import ppu_core as ppu
from ppu_core.scoring.output import summary

MISFIT, OVERLAP = "the model does not fit here; try a more flexible one", "the classes overlap here"


def rows_of(toy, n_rows, seed):
    X, y = toy.sample(n_rows, seed)
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y})
    return table, toy.posterior(X).max(axis=1)


@pytest.mark.parametrize("with_new_rows", [False, True])
def test_a_linear_model_on_a_ring_is_told_that_it_does_not_fit(with_new_rows):
    (table, clarity), new = rows_of(ppu.Toy("circular"), 1000, 0), None
    if with_new_rows:
        new, clarity = rows_of(ppu.Toy("circular"), 600, 1)
    reasons = ppu.score_table(table, "y", new, classifier="logistic", warn=False).rows.ppu_reason
    assert (reasons[clarity > 0.95] == MISFIT).mean() > 0.85
    assert (reasons[clarity > 0.95] == OVERLAP).mean() < 0.02
    assert (reasons[clarity < 0.65] == OVERLAP).mean() > 0.5


def test_a_linear_model_on_overlapping_blobs_is_not():
    table, _ = rows_of(ppu.Toy("blobs"), 1000, 0)
    reasons = ppu.score_table(table, "y", classifier="logistic", warn=False).rows.ppu_reason
    assert (reasons == MISFIT).mean() < 0.02
    assert (reasons == OVERLAP).any()


@pytest.mark.parametrize("as_labels", [False, True])
def test_another_models_misfit_is_named_too(as_labels):
    table, clarity = rows_of(ppu.Toy("circular"), 1000, 0)
    table["theirs"] = 1 if as_labels else np.random.default_rng(0).uniform(0.55, 0.6, len(table))
    given = {"prediction": "theirs"} if as_labels else {"probabilities": {1: "theirs"}}
    reasons = ppu.score_table(table, "y", warn=False, **given).rows.ppu_reason
    assert (reasons[(clarity > 0.95) & (table.y == 0)] == MISFIT).mean() > 0.85


@pytest.mark.parametrize(
    ("toy", "advice"),
    [
        (ppu.Toy("circular"), "so try a more flexible one."),
        (ppu.Toy("blobs", noise=1.5), "or add better columns."),
    ],
)
def test_when_nothing_is_accepted_the_advice_follows_the_rows_reasons(toy, advice):
    table, _ = rows_of(toy, 400, 0)
    report = ppu.score_table(table, "y", classifier="logistic", warn=False)
    assert summary.advice(report).endswith(advice)

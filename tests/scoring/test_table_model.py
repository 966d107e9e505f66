"""The fitted model on its own: its calibration, and what it keeps."""

import gc
import inspect
import pickle
import weakref
from dataclasses import fields

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logit

from ppu_core import Job, read_table, score_table
from ppu_core.base.progress import silent
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.calibration import RIDGE, Calibration, CrossFittedCalibration
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.output.export import to_csv
from ppu_core.scoring.output.sheet import to_xlsx
from ppu_core.tables.parse import parsing
from ppu_core.tables.parse.table import parse_table
from tests.support import simulated


def both(chance):
    return np.column_stack([1 - chance, chance])


def labelled_rows(n_rows, seed):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(0, 2, n_rows)
    return log_odds, (rng.random(n_rows) < expit(log_odds)).astype(int)


def test_the_correction_is_a_ridge_regression_of_the_errors():
    log_odds, y = labelled_rows(500, 0)
    base_proba = both(expit(log_odds + np.sin(5 * log_odds)))[None]
    proba, predicted, risk = Calibration.fit(base_proba, y, None, np.ones(2)).predict(
        base_proba, None
    )
    stated, wrong = logit(proba.min(axis=1)), predicted != y

    def corrected(w):
        return stated + 2 * w[0] + stated * w[1]

    def loss(w):
        return (np.logaddexp(0, corrected(w)) - wrong * corrected(w)).sum() + RIDGE * w @ w / 2

    assert risk == pytest.approx(expit(corrected(minimize(loss, [0, 0]).x)), abs=1e-3)


def test_an_external_models_risk_uses_what_only_that_model_knows():
    log_odds, y = labelled_rows(20_000, 1)
    ignorant, overconfident = both(np.full(len(y), 0.5))[None], both(expit(1.3 * log_odds))
    external = ExternalPredictions(overconfident.argmax(axis=1), overconfident)
    _, predicted, risk = Calibration.fit(ignorant, y, external, np.ones(2)).predict(
        ignorant, external
    )
    assert np.array_equal(predicted, external.predicted)
    assert risk == pytest.approx(expit(-np.abs(log_odds)), abs=0.02)


def test_a_folds_calibration_does_not_depend_on_its_labels():
    log_odds, y = labelled_rows(300, 2)
    rows, base_proba = np.arange(300), both(expit(log_odds))[None]
    first, second = (
        CrossFittedCalibration.fit(base_proba, labels, None, np.ones(2), rows, rows % 5, silent)
        for labels in (y, np.where(rows % 5 == 3, 1 - y, y))
    )
    same = [
        np.array_equal(a.predict(base_proba, None)[2], b.predict(base_proba, None)[2])
        for a, b in zip(first.without_fold, second.without_fold, strict=True)
    ]
    assert same == [False, False, False, True, False]


def test_the_model_keeps_no_reference_to_the_table_and_predicts_without_it(new):
    table = simulated.plain(400, 0).assign(customer=[f"secret-{n}" for n in range(400)])
    training = prepare_training_data(parse_table(table), Job("y"))
    model, expected = TableModel.fit(training), score_table(table, "y", new[:40]).rows
    parts = [table, training, training.source.frame, *(c.values for c in training.features)]
    references = list(map(weakref.ref, parts))
    del table, training, parts
    gc.collect()
    assert [reference() for reference in references] == [None] * len(references)
    stored = pickle.dumps(model)
    assert b"secret-" not in stored
    copy = pickle.loads(stored)
    scores = copy.predict(copy.schema.parse(new[:40]).features)
    assert scores.risk == pytest.approx(expected.ppu_error_risk.to_numpy())


def test_each_column_of_each_table_is_parsed_once(monkeypatch):
    whole = simulated.with_overconfident_model(simulated.drifting(600, 0)).assign(note="a")
    old, new = (
        read_table(part.to_csv(index=False).encode()) for part in (whole[:400], whole[400:])
    )
    parsed, parse = [], parsing._parse
    monkeypatch.setattr(
        parsing, "_parse", lambda name, *more: parsed.append(name) or parse(name, *more)
    )
    report = score_table(old, "y", new, time="day", probabilities={"yes": "p_yes"})
    report.by_column("note"), report.weak_groups
    to_csv(report.rows, like=report.table.source), to_xlsx(report.rows, like=report.table.source)
    assert parsed == 2 * list(whole)


def test_every_setting_is_in_score_tables_signature_and_overrides_a_saved_one(table):
    assert {field.name for field in fields(Job)} <= set(inspect.signature(score_table).parameters)
    saved = Job("y", group="region", classifier="naive_bayes", budget=7)
    assert score_table(table, settings=saved, group=None).job == Job(
        "y", classifier="naive_bayes", budget=7
    )

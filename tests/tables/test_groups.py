import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from ppu_core.tables.schema import near_copies
from ppu_core.tables.schema.groups import training_groups
from tests.support import simulated
from tests.support.inputs import labelled_table

NUMBERS = ["months", "usage", "charges", "parcel", "logins"]
VARIATIONS = {
    "timestamp": lambda t, rng: simulated.with_days(t, 0, 365, 0),
    "reading and shift": lambda t, rng: t.assign(
        reading=rng.normal(size=len(t)).round(1), shift=rng.choice(list("abc"), len(t))
    ),
    "every number a little": lambda t, rng: t.assign(
        **t[NUMBERS] * rng.normal(1, 0.003, (len(t), len(NUMBERS)))
    ),
    "all but a number": lambda t, rng: simulated.churn(len(t), 9).assign(
        y=t.y.to_numpy(), k=t.index * 37 % 20_011
    ),
}


def units_of(table):
    return training_groups(labelled_table(table, "y"))


@pytest.mark.parametrize("varied", VARIATIONS)
@pytest.mark.parametrize("seed", range(2))
def test_the_units_are_the_records(varied, seed):
    copies = simulated.repeated(simulated.churn(500, seed), seed)
    groups, _ = units_of(VARIATIONS[varied](copies, np.random.default_rng(seed)))
    assert pd.Series(groups).groupby(copies.index).nunique().max() == 1
    assert len(set(groups)) >= 490


def test_copies_are_found_if_few_records_have_them_or_the_table_is_long(monkeypatch):
    table = simulated.churn(2000, 0)
    partly = simulated.with_days(pd.concat([table, table[:400], table[:400]]), 0, 365, 0)
    assert len(set(units_of(partly)[0])) == 2000
    monkeypatch.setattr(near_copies, "_MAX_SEARCHED_ROWS", 1600)
    assert (
        len(set(units_of(simulated.with_days(simulated.repeated(table, 0), 0, 365, 0))[0])) == 2000
    )


def lookup_table():
    cells = pd.DataFrame(np.random.default_rng(0).choice(list("abcdef"), (2000, 3)))
    rule = cells.map(ord).sum(axis=1) % 2
    return cells.assign(y=rule, noise=np.random.default_rng(1).normal(size=2000))


@pytest.mark.parametrize(
    "table",
    [
        simulated.churn(3000, 0),
        simulated.plain(3000, 0, signal=100)[["x0", "x1", "y"]].round(2),
        datasets.load_digits(as_frame=True).frame.rename(columns={"target": "y"}),
        lookup_table(),
    ],
    ids=["independent rows", "rounded", "digits", "a rule on few values"],
)
def test_rows_that_are_merely_alike_are_not_linked(table):
    assert units_of(table)[1] is None

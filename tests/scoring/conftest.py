import pytest

from ppu_core import score_table
from ppu_core.scoring.model.table_model import TableModel
from tests.support import simulated


@pytest.fixture(scope="session")
def table():
    return simulated.plain(1200, seed=0)


@pytest.fixture(scope="session")
def new():
    return simulated.plain(3000, seed=1)


@pytest.fixture(scope="session")
def report(table):
    return score_table(table, "y", methods=["bregman"])


@pytest.fixture(scope="session")
def subscribers():
    """A fit on 2,500 rows, of which `gender` and `logins` play no part."""
    return score_table(simulated.with_days(simulated.churn(2500, seed=0), 0, 365, 0), "y")


@pytest.fixture(scope="session")
def next_week():
    return simulated.with_days(simulated.churn(5000, seed=1), 365, 372, 1)


@pytest.fixture
def fits(monkeypatch):
    """Grows by one with each fit."""
    counted, fit = [], TableModel.fit
    monkeypatch.setattr(TableModel, "fit", lambda *arguments: counted.append(1) or fit(*arguments))
    return counted

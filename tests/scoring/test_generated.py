"""Generated tables end in a whole, finite result or in an `InputError`."""

import os

import numpy as np
import pandas as pd
import pytest

from ppu_core import InputError, read_table, score_table
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import to_csv, to_xlsx

pytestmark = pytest.mark.slow

KINDS = [
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-30, 300),
    lambda rng, n: rng.choice([np.inf, -np.inf, np.nan, 0, 1e308], n),
    lambda rng, n: rng.choice(["a", "B ", "", "None", "=1", "é"], n),
    lambda rng, n: rng.random(n) < rng.random(),
    lambda rng, n: np.where(np.arange(n) == 3, "1", ""),
    lambda rng, n: rng.integers(rng.integers(1, 40), size=n),
    lambda rng, n: (pd.Timestamp("2020") + pd.to_timedelta(rng.integers(900, size=n), "D")).astype(
        str
    ),
    lambda rng, n: np.arange(n) // 2,
]


# More tables: PPU_WALKS=10 pytest tests/scoring/test_generated.py
N_TABLES = 12 * int(os.environ.get("PPU_WALKS", "1"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_at_least_half_of_the_generated_tables_are_scored():
    assert sum(map(is_scored, range(N_TABLES))) >= N_TABLES / 2


def is_scored(seed):
    rng = np.random.default_rng(seed)
    n_rows, names = int(rng.choice([20, 25, 90])), ["a[0]", "customer_id", "<b>", "day"]
    table = pd.DataFrame(
        {name: rng.choice(KINDS)(rng, n_rows) for name in names[: rng.integers(1, 5)]}
    )
    table["y"] = rng.choice(["yes", "no", "rare", ""], n_rows, p=[0.6, 0.33, 0.04, 0.03])
    read = read_table(table.to_csv(index=False).encode())
    options = [{}, {}, {"time": names[0]}, {"group": names[0]}, {"classifier": "naive_bayes"}]
    try:
        report = score_table(read, "y", read[:3] if seed % 2 else None, 0.3, **rng.choice(options))
    except InputError as error:
        if not str(error).endswith((".", "?")):
            raise
        return False
    rows = report.rows
    assert all(text.endswith(".") for _, text in summary.statements(report))
    assert rows[list(read)].equals(read[: len(rows)])
    numbers = rows.select_dtypes("number").fillna({"ppu_label_doubt": 0})  # Blank with no label.
    assert np.isfinite(numbers).all(axis=None)
    assert len(read_table(to_csv(rows))) == len(read_table(to_xlsx(rows))) == len(rows)
    assert len(report.neighbours(0))
    assert len(report.queue("yes", 2).rows) == 2
    assert report.by_column(names[0]).rows.sum() == len(
        (report.new_performance or report.performance).outcomes
    )
    return True

"""Tables saved in random dialects and encodings are scored, and every cell comes back."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from ppu_core import read_table, score_table
from ppu_core.scoring.output.export import guard_note, to_csv, to_xlsx
from ppu_core.tables.parse.table import parse_table

pytestmark = pytest.mark.slow

N_TABLES, N_ROWS = 24, 40
WORDS = {
    "utf-8": ["Łódź", "東京", "café"],
    "utf-8-sig": ["да", "naïve", "😀"],
    "utf-16": ["Ελλάδα", "北京", "ok"],
    "cp1252": ["Köln", "año", "£ sign"],
    "cp1250": ["Łódź", "Plzeň", "Győr"],
    "cp1251": ["Москва", "Київ", "нет"],
    "cp932": ["東京", "ソフト", "はい"],
}
NEEDS_NAMING = {"cp1250", "cp1251", "cp932"}
CELLS = [
    ["1.1", "1.10", "2.3"],
    ["007", "12", ""],
    [str(7 * 10**18 + n) for n in range(3)],
    ["+1-555-0000", "+49 (30) 1234", "-5"],
    ['say "hi"', "a, b; c", "two\nlines", " padded "],
    ["10:45", "05:58:30", "23:00"],
    ["2024-01-31", "2024-02-01 10:30:00", "2024-02-02 00:00:00"],
    ["2024-01-31", "1899-12-31", "NA"],
    ["2024-01-31T10:00:00+01:00", "31/01/2024"],
    ["TRUE", "False", "True"],
    ["8.90%", "12%"],
    ["1,2", "1", "2,3"],
    ["0.30000000000000004", "1e5", "2.50", "1,200"],
    ["None", "NA", "null"],
]


def saved_table(rng):
    encoding, separator = rng.choice(list(WORDS)), rng.choice(list(",;\t|"))
    words = WORDS[encoding]
    kinds = [CELLS[at] for at in rng.choice(len(CELLS), 5, replace=False)]
    table = pd.DataFrame({f"c{at}": rng.choice(cells, N_ROWS) for at, cells in enumerate(kinds)})
    table[words[2]] = (rng.integers(1, 999, N_ROWS) / 8).astype(str)
    table[words[2]] = table[words[2]].str.removesuffix(".0")
    table["y"] = rng.choice(words[:2], N_ROWS)
    file = io.StringIO()
    quoting, ending = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    writer = csv.writer(file, delimiter=separator, quoting=int(quoting), lineterminator=ending)
    writer.writerows([[], ["Weekly export"]] * rng.integers(2) + [list(table), *table.to_numpy()])
    data = file.getvalue().encode(encoding)
    options = {"encoding": encoding} if encoding in NEEDS_NAMING else {}
    return table, gzip.compress(data) if rng.random() < 0.2 else data, options


def comes_back(seed):
    table, data, options = saved_table(np.random.default_rng(seed))
    read = read_table(data, **options)
    rows = score_table(read, "y", classifier="naive_bayes").rows
    assert guard_note(rows, parse_table(read)) is None
    assert set(rows.ppu_prediction) <= set(table.y)
    separator = ";" if read.attrs["separator"] == ";" else ","
    text = io.BytesIO(to_csv(rows, like=parse_table(read)))
    downloads = (
        pd.read_csv(text, sep=separator, dtype=str, keep_default_na=False),
        read_table(to_xlsx(rows, like=parse_table(read))),
    )
    return all(back[list(table)].astype(object).equals(table.astype(object)) for back in downloads)


def test_every_table_is_scored_and_comes_back_cell_for_cell():
    assert [seed for seed in range(N_TABLES) if comes_back(seed)] == list(range(N_TABLES))

"""A file that is read in small blocks gives what `read_table` gives at once."""

import gzip

import numpy as np
import pandas as pd
import pytest

from ppu_core import InputError, read_table
from ppu_core.tables.read import chunked
from ppu_core.tables.read.chunked import ChunkedTable

N_ROWS = 900
HEADER = "name,amount,size,town"
AMOUNTS = np.random.default_rng(0).integers(1, 500, N_ROWS)
ROWS = [f"n{i},{amount},{i % 7}.5,{'AB'[i % 2]}" for i, amount in enumerate(AMOUNTS)]


def text(*, top=(), inserted=None, bottom=(), end="\n"):
    rows = [line for i, row in enumerate(ROWS) for line in (*(inserted or {}).get(i, ()), row)]
    return end.join([*top, HEADER, *rows, *bottom, ""])


FILES = {
    "titles and a footer": text(top=["Sales", ""], bottom=["Total,1,,", "Source: us"]).encode(),
    "an unnamed sum": text(bottom=[f",{AMOUNTS.sum()},,"]).encode(),
    "a large last value": text(bottom=[",99999,,"]).encode(),
    "a row called total": text(inserted={3: ["total,1,1.5,A"]}, bottom=["total,2,1.5,A"]).encode(),
    "empty rows under a footer": text(bottom=["Total,1,,", *[",,,"] * 3000]).encode(),
    "pages": text(inserted={i: ["Page two,,,", HEADER] for i in range(200, 900, 3)}).encode(),
    "remarks": text(inserted={500: ["# checked by Ann"], 700: [",,,"]}, end="\r\n").encode(),
    "ragged late": text(inserted={600: ["x,1"], 800: ["y,2,1.5,A,extra"]}).encode(),
    "quotes": text(
        inserted={i: ['"one\n""two"", 3",1,1.5,A', '5" disk,1,1.5,B'] for i in range(0, 900, 9)}
    ).encode(),
    "a late accent": text(inserted={850: ["Zoë Müller,1,1.5,A"]}).encode("cp1252"),
    "late UTF-8": text(inserted={850: ["Łódź,1,1.5,A"]}).encode(),
    "UTF-16": text(inserted={850: ["Łódź,1,1.5,A"]}).replace(",", "\t").encode("utf-16"),
    "spaces": text().replace(",", "  ").encode(),
    "gzip": gzip.compress(text().encode()),
}
REFUSED = {
    "open quote": text(inserted={700: ['"x,1,1.5,A']}).encode(),
    "mixed": text(inserted={5: ["Łódź,1,1,A"] * 9, 800: ["?,1,1,A"]})
    .encode()
    .replace(b"?", b"Z\xfcrich"),
    "cut short": gzip.compress(text().encode())[:-40],
    "empty": b"",
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(chunked, "_BLOCK_BYTES", 3001)
    monkeypatch.setattr(chunked, "_HEAD_BYTES", 3001)


@pytest.mark.parametrize("name", FILES)
def test_chunks_add_up_to_the_table(name, tmp_path):
    (path := tmp_path / "table").write_bytes(FILES[name])
    whole, table = read_table(path), ChunkedTable(path, chunk_rows=150)
    assert max(len(chunk.frame) for chunk in table) <= 150
    pd.testing.assert_frame_equal(pd.concat(c.frame for c in table).rename_axis(None), whole)
    assert table.attrs == whole.attrs
    rows = np.array([0, 449, 450, len(whole) - 1])
    assert table.take(rows).to_numpy().tolist() == whole.iloc[rows].to_numpy().tolist()


@pytest.mark.parametrize("name", REFUSED)
def test_a_late_fault_is_refused_in_the_same_words(name, tmp_path):
    (path := tmp_path / "table").write_bytes(REFUSED[name])
    with pytest.raises(InputError) as whole:
        read_table(path)
    with pytest.raises(InputError) as streamed:
        list(ChunkedTable(path))
    assert str(streamed.value) == str(whole.value)

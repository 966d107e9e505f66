import html
import io
import re

import numpy as np
import pandas as pd
import pytest

import ppu_core as ppu
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.provenance import table_digest
from tests.support import simulated

MARKUP = "</script><b>$x$ {{ 7*7 }}"


@pytest.fixture(scope="module")
def report():
    table = simulated.plain(700, 0).assign(id=[f"person-{row}" for row in range(700)])
    table["y"] = table.y.replace("yes", MARKUP)
    table[f"<i>{MARKUP}"] = np.where(np.arange(700) % 2, MARKUP, "a & b")
    return ppu.score_table(table[:400], "y", table[400:], 0.2, classifier="logistic")


@pytest.fixture(scope="module")
def page(report):
    return report.to_html(by="id")


def test_the_page_has_every_statement_and_no_row(report, page):
    text = html.unescape(page)
    assert all(sentence in text for _, sentence in summary.statements(report))
    assert table_digest(report.training.source.frame) in page
    assert table_digest(report.table.source.frame) in page
    assert ppu.__version__ in page
    assert "person-" not in page
    assert "</script><b>" not in page


def test_the_confusion_matrix_counts_the_rows(report, page):
    found = re.search(r"labelled rows: accepted</h3>.*?</table>", page, re.S)[0]
    accepted = report.rows[report.accepted]
    expected = pd.crosstab(accepted.y, accepted.ppu_prediction).to_numpy().ravel().tolist()
    assert list(map(int, re.findall(r"<td>(\d+)</td>", found))) == expected


def test_many_classes_get_their_commonest_errors():
    x = np.random.default_rng(0).normal(np.arange(360) % 12, 0.5)
    table = pd.DataFrame({"x": x, "y": np.arange(360) % 12})
    assert "commonest errors" in ppu.score_table(table, "y", classifier="knn").to_html()


def test_a_digest_follows_the_cells_and_not_the_file():
    frame = pd.DataFrame({"a": ["ab", "c"], "b": ["1", ""]})
    file = io.BytesIO()
    frame.to_parquet(file)
    assert table_digest(ppu.read_table(file.getvalue())) == table_digest(frame)
    others = [frame.assign(a=["a", "bc"]), frame[::-1], frame.rename(columns={"b": "c"}), frame[1:]]
    assert len({table_digest(table) for table in [frame, *others]}) == 5

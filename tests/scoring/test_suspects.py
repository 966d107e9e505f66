import numpy as np
import pytest

from ppu_core import InputError, score_table
from tests.support import simulated


def test_flipped_labels_lead_the_list_with_their_true_label_suggested():
    clean = simulated.plain(600, seed=0, signal=30)
    table, flipped = clean.copy(), clean.index % 20 == 0
    table.loc[flipped, "y"] = clean.y[flipped].map({"yes": "no", "no": "yes"})
    table.loc[[1, 2], "y"] = None
    report = score_table(table, "y", warn=False)
    rows, suspects = report.rows, report.suspect_labels(15)
    assert flipped[suspects.places].mean() > 0.8
    assert (suspects.rows.ppu_suggested_label != suspects.rows.y).all()
    assert suspects.rows.ppu_label_doubt.tolist() == rows.ppu_label_doubt.nlargest(15).tolist()
    others = rows.ppu_p_no.where(rows.y == "yes", rows.ppu_p_yes).where(rows.y.notna())
    assert rows.ppu_label_doubt.tolist() == pytest.approx(others.tolist(), nan_ok=True)
    assert suspects.summary().startswith(f"In {(others >= 0.75).sum()} of 598 labelled rows")
    assert "The list has the 15 most doubted." in suspects.summary()


def test_a_new_table_has_doubts_where_it_has_labels(report, new):
    some = new[:20].assign(y=[None, "yse", *new.y[2:20]])
    scored = report.score(some, warn=False)
    doubt = scored.rows.ppu_label_doubt
    assert np.isnan(doubt[0])
    assert doubt[1] == 1
    assert doubt[2:].between(0, 1, "neither").all()
    assert scored.suspect_labels().places[0] == 1
    assert "'yse'" in scored.suspect_labels().summary()
    assert report.score(some.assign(y=None)).rows.ppu_label_doubt.isna().all()

    unlabelled = report.score(some.drop(columns="y"))
    assert "ppu_label_doubt" not in unlabelled.rows
    assert unlabelled.suspect_labels().rows.empty
    assert unlabelled.suspect_labels().summary() == "This table has no labels to check."


def test_a_budget_must_be_a_count(report):
    with pytest.raises(InputError, match="budget"):
        report.suspect_labels(0)

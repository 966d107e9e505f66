import numpy as np
import pandas as pd
import pytest

from ppu_core.base.errors import InputError
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.read.reading import read_table
from ppu_core.tables.schema.new_tables import Schema
from ppu_core.tables.schema.preparing import unfilled_features
from tests.support.inputs import labelled_table

N = 600
ROW = np.arange(N)


def draws(low, high):
    return np.random.default_rng(high).integers(low, high, N)


def table(**columns):
    return pd.DataFrame({"size": draws(0, 999) / 8, "y": ROW % 2, **columns})


def entry(frame, name, **roles):
    return next(item for item in labelled_table(frame, "y", **roles).profile if item.name == name)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("n", ROW[::-1], "left out"),
        ("OrderID", draws(0, 10**7), "left out"),
        ("ref", [f"K{n}x" for n in ROW], "left out"),
        ("remark", [f"called them {n} times" for n in ROW], "feature"),
        ("same", "x", "left out"),
        ("nothing", "", "left out"),
        ("ppu_error_risk", draws(0, 9), "left out"),
        ("customer", ROW // 6, "group"),
        ("customer_id", draws(1000, 1100), "group"),
        ("Kundennummer", draws(1000, 1100), "group"),
        ("Patienten-Nr.", draws(1000, 1100), "group"),
        ("id_cliente", draws(1000, 1100), "group"),
        ("Kunden", draws(1000, 1100), "feature"),
        ("who", [f"C{n:04}" for n in draws(0, 100)], "group"),
        ("zip code", [f"0{n}" for n in 1000 + ROW // 6], "feature"),
        ("age", draws(18, 90), "feature"),
        ("balance", np.where(ROW % 3, draws(1, 10**6), 0), "feature"),
        ("account", np.where(ROW % 3, draws(1, 10**6), 0), "feature"),
        ("dose", ROW // 3, "feature"),
        ("k", 5000 + ROW // 3, "group"),
        ("start", [f"{n // 60}:{n % 60:02}" for n in ROW], "feature"),
        ("fnlwgt", draws(10**4, 10**6), "feature"),
        ("price", ROW // 6 + 0.99, "feature"),
        ("region_id", draws(0, 5), "feature"),
        ("town", [f"town {chr(97 + n)}" for n in draws(0, 26)], "feature"),
        ("ticked", np.where(ROW % 7, "", "x"), "feature"),
    ],
)
def test_default_roles(name, cells, role):
    found = entry(table(**{name: cells}), name)
    assert found.role == role
    assert found.reason or role == "feature"


def test_roles_can_be_changed():
    frame = table(customer=ROW // 6, shop=ROW % 5, serial=ROW)
    assert labelled_table(frame, "y").column_groups.tolist() == (ROW // 6).tolist()
    assert labelled_table(frame, "y", group=False).column_groups is None
    chosen = labelled_table(frame, " Y", ignore="SIZE", keep=["serial"], group="shop")
    assert chosen.features.names == ["serial"]
    assert chosen.column_groups.tolist() == (ROW % 5).tolist()


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"ignore": ["sise"]}, "Did you mean 'size'"),
        ({"ignore": ["size"], "keep": ["size"]}, "one role"),
        ({"ignore": ["size"]}, "No column is left"),
        ({"keep": ["ppu_p_1"]}, "earlier scoring"),
    ],
)
def test_impossible_roles_are_explained(roles, cause):
    with pytest.raises(InputError, match=cause):
        labelled_table(table(ppu_p_1=ROW / N), "y", **roles)


def test_giveaways_are_pointed_out_and_kept():
    frame = table(
        boat=np.where(ROW % 2, draws(1, 9), np.nan),
        body=np.where(ROW % 10, np.nan, ROW / 10),
        echo=ROW % 2 + draws(0, 500) / 1000,
    )
    training = labelled_table(frame, "y")
    assert {item.name for item in training.profile if item.warning} == {"boat", "body", "echo"}
    assert len(training.features.names) == 4


@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_a_typed_frame_and_its_text_give_the_same_matrix(dialect):
    frame = table(
        count=pd.array(np.where(ROW % 9, draws(0, 7), None), dtype="Int64"),
        ok=ROW % 3 == 0,
        kind=pd.Categorical(np.where(ROW % 5, "b", "a")),
        when=pd.Timestamp("2024-01-01") + pd.to_timedelta(draws(0, 9000), unit="h"),
    ).rename(columns={"ok": 7})
    frame.index = ["same"] * N
    before = frame.copy()
    typed = labelled_table(frame, "y").features
    text = labelled_table(read_table(frame.to_csv(index=False, **dialect).encode()), "y").features
    assert [column.kind for column in typed] == ["number", "number", "boolean", "category", "date"]
    np.testing.assert_array_equal(Encoder.fit(typed).dense(typed), Encoder.fit(text).dense(text))
    pd.testing.assert_frame_equal(frame, before)


def test_a_new_table_may_be_one_reordered_row_in_another_dialect():
    training = labelled_table(table(home_town=np.where(ROW % 3, "Bonn", "Köln")), "y")
    new = Schema.of(training).parse(read_table("extra;Home Town;Y;SIZE\n0,5;KÖLN;1;1.250".encode()))
    assert Encoder.fit(training.features).trees(new.features).tolist() == [[1250, 1]]
    assert new.labels.tolist() == [1]


def test_a_missing_feature_is_named():
    with pytest.raises(InputError, match=r"lacks the column 'size'\. Did you mean 'sizes'"):
        Schema.of(labelled_table(table(), "y")).parse(pd.DataFrame({"sizes": [1]}))


@pytest.mark.parametrize(
    ("cells", "now", "n_rows", "unfilled"),
    [
        (np.where(ROW % 3, "A", "B"), np.nan, 3, False),
        (np.where(ROW % 3, "A", "B"), np.nan, 50, True),
        (np.where(ROW % 3, "A", "B"), "A", 50, False),
        (np.where(ROW % 2, "A", ""), np.nan, 1, True),
        (np.where(ROW % 2, "A", ""), np.where(ROW % 10, "", "A"), 100, True),
        (np.where(ROW % 2, "A", ""), np.where(ROW % 2, "", "A"), 100, False),
        (np.where(ROW % 2, "A", "none"), "none", 50, True),
        (np.where(ROW % 3, draws(1, 99) / 4, 0), 0, 50, True),
        (np.where(ROW % 50, 0, draws(1, 99) / 4), 0, 50, False),
    ],
)
def test_features_that_the_rows_to_score_do_not_have_yet(cells, now, n_rows, unfilled):
    training = labelled_table(table(boat=cells), "y")
    new = Schema.of(training).parse(table(boat=now)[:n_rows])
    assert (
        unfilled_features(training.features, new.features, training.profile) == ["boat"] * unfilled
    )


@pytest.mark.parametrize(
    "cells", [("$5", "¥700"), ("5 NOK", "7 USD"), ("$5 CAD", "$7 USD"), ("45%", "0.45")]
)
def test_mixed_units_are_refused_unless_the_column_is_ignored(cells):
    frame = table(cost=np.where(ROW % 3, *cells))
    with pytest.raises(InputError, match="'cost' has both") as refusal:
        labelled_table(frame, "y")
    assert all(cell.lower() in str(refusal.value) for cell in cells)
    assert labelled_table(frame, "y", ignore="cost").features.names == ["size"]


@pytest.mark.parametrize("cells", [("$5", "7"), ("45%", "0"), ("45%", "30"), ("€5", "7 EUR")])
def test_a_unit_that_is_left_out_is_no_other_unit(cells):
    assert entry(table(cost=np.where(ROW % 3, *cells)), "cost").kind == "number"

import numpy as np
import pandas as pd

from ppu_core.tables import encoding
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.parse.parsing import parse_columns


def features(**cells):
    frame = pd.DataFrame(cells)
    return Features(tuple(parse_columns(dict(frame.items()))[0].values()), len(frame))


def test_the_two_matrices():
    table = features(x=[1, 3, None, 1, 3], c=["b", "b", "", "rare", "b"])
    encoder = Encoder.fit(table)
    nan = np.nan
    np.testing.assert_array_equal(
        encoder.trees(table), [[1, 0], [3, 0], [nan, nan], [1, 1], [3, 0]]
    )
    assert encoder.categorical.tolist() == [False, True]
    assert encoder.dense_sources == ["x", "x", "c", "c", "c"]
    assert encoder.dense(table, np.array([0, 3])).tolist() == [[-1, 0, 1, 0, 0], [-1, 0, 0, 1, 0]]
    assert encoder.dense(table, slice(2, 3))[0, 1:].tolist() == [1, 0, 0, 1]


def test_rows_outside_the_fit_have_no_influence():
    fitted = slice(0, 4)
    one = features(x=[1, 2, 3, 4, 5, 6], c=list("bbccbb"))
    other = features(x=[1, 2, 3, 4, None, 1e9], c=list("bbccaa"))
    encoder = Encoder.fit(other, fitted)
    np.testing.assert_array_equal(
        Encoder.fit(one, fitted).dense(one, fitted), encoder.dense(other, fitted)
    )


def test_huge_values_stay_finite():
    table = features(x=[1, 2, 1e300, -np.inf, np.inf], blank=[None, None, None, None, 1.0])
    for encoder in Encoder.fit(table), Encoder.fit(table, slice(0, 2)):
        assert np.isfinite(encoder.dense(table)).all()
        assert not np.isinf(encoder.trees(table)).any()


def test_many_levels_give_a_bounded_matrix():
    table = features(c=[f"level {n % 300}" for n in range(3000)])
    encoder = Encoder.fit(table)
    assert encoder.trees(table).max() == encoding.MAX_TREE_LEVELS
    assert encoder.dense(table).shape == (3000, encoding.MAX_DENSE_LEVELS + 1)


def test_dates_a_week_apart_share_their_weekday_columns():
    table = features(day=pd.date_range("2024-01-01", periods=30))
    dense = Encoder.fit(table).dense(table)
    assert dense.shape == (30, 3)
    np.testing.assert_allclose(dense[:7, 1:], dense[7:14, 1:], atol=1e-5)


def test_duplicate_rows_share_an_id():
    table = features(x=[1, 1, None, None, 1], c=["a", "A ", "a", "a", "b"])
    assert table.duplicate_ids().tolist() == [0, 0, 1, 1, 2]

import pandas as pd
import pytest

from ppu_core.base.errors import InputError
from ppu_core.tables.schema.labels import NO_LABEL, UNSEEN_LABEL, parse_labels


def labels_of(cells, dtype=None):
    return parse_labels(pd.Series(cells * 10, dtype=dtype), "y")


@pytest.mark.parametrize(
    ("cells", "classes", "codes"),
    [
        (["None", "NA", "mild", ""], ["mild", "NA", "None"], [2, 1, 0, -1]),
        (["Yes", "yes. ", " Yes", "no"], ["no", "Yes"], [1, 1, 1, 0]),
        (["10", "1", "1.0", "2", "NA"], ["1", "2", "10"], [2, 0, 0, 1, -1]),
        (["1.10", "1.1", "1.2", "1.1"], ["1.1", "1.10", "1.2"], [1, 0, 2, 0]),
        (["0.5", "0.50", "1"], ["0.5", "1"], [0, 0, 1]),
        ([7.0, None, 3.0], [3.0, 7.0], [1, -1, 0]),
        ([True, False, None], [False, True], [1, 0, -1]),
    ],
)
def test_classes_have_one_order_and_their_commonest_spelling(cells, classes, codes):
    labels = labels_of(cells)
    assert list(labels.classes) == list(labels_of(cells[::-1]).classes) == classes
    assert labels.codes[: len(cells)].tolist() == codes


@pytest.mark.parametrize("dtype", ["int8", "Int64", "float32", "bool", "category", "str", "object"])
def test_predictions_keep_the_targets_type(dtype):
    column = pd.Series([1, 0] * 10).astype(dtype)
    labels = parse_labels(column, "y")
    pd.testing.assert_series_equal(pd.Series(labels.spell(labels.codes)), column)


def test_a_class_may_have_one_row():
    assert parse_labels(pd.Series(["a"] * 30 + ["b"]), "y").counts.tolist() == [30, 1]


def test_new_labels_match_in_any_spelling():
    new = pd.Series(["YES ", "false", "1.0", "", "perhaps"])
    assert labels_of(["no", "yes"]).match(new).tolist() == [1, 0, 1, NO_LABEL, UNSEEN_LABEL]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([n / 7 for n in range(50)], "continuous"),
        (list(range(6000)), "continuous"),
        (["a", "A"] * 20, "single class"),
        ([f"class {n}" for n in range(101)] * 3, "101 classes"),
        (["a", "b", ""] * 3, "too few rows"),
    ],
)
def test_an_unusable_target_gets_its_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        parse_labels(pd.Series(cells), "y")

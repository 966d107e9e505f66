import numpy as np
import pandas as pd
import pytest

from ppu_core.base.errors import InputError
from ppu_core.tables.parse.parsing import parse_columns

NAN, INF = np.nan, np.inf


def parse(cells, *, beside=None, separator=None, trained_on=None):
    columns = {"x": pd.Series(cells), **({"other": pd.Series(beside)} if beside else {})}
    like = {"x": parse(trained_on)[0]} if trained_on else None
    parsed, notes = parse_columns(columns, separator, like)
    return parsed["x"], " ".join(notes["x"])


def days(*stamps):
    return [(pd.Timestamp(stamp) - pd.Timestamp(0)) / pd.Timedelta(days=1) for stamp in stamps]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ([" 1.5 ", "", "?", "NA", "#DIV/0!", "+2E3"], [1.5, NAN, NAN, NAN, NAN, 2000]),
        (["1,5", "1.234,5", "1.234"], [1.5, 1234.5, 1234]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1\xa0234,5", "1'000"], [1234.5, 1000]),
        (["8.90%", "-3 %"], [8.9, -3]),
        (["$1,200.50", "-€3", "4 £", "5 EUR"], [1200.5, -3, 4, 5]),
        (["(2.5)", "3-", "−4", "５"], [-2.5, -3, -4, 5]),
        (["2.5 kg", "3kg"], [2.5, 3]),
        (["inf", "-Infinity", "1e999"], [INF, -INF, INF]),
        ([1, "2.5", None], [1, 2.5, NAN]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    column, notes = parse(cells)
    np.testing.assert_array_equal(column.values, numbers)
    assert not notes


@pytest.mark.parametrize("cells", [["2 kg", "3 lb"], ["0", "1", "3+", "3+"], ["1-5", "6-10"]])
def test_ranges_and_mixed_units_are_categories(cells):
    assert parse(cells)[0].kind == "category"


def test_a_slip_among_numbers_is_missing_and_reported():
    column, notes = parse(["1", "2", "about 3", "4", "5"])
    assert np.isnan(column.values[2])
    assert "'about 3' in row 3" in notes


def test_an_ambiguous_number_follows_its_table_and_then_training():
    assert parse(["1.234"], beside=["2,5"], trained_on=["0.5"])[0].values == [1234]
    assert parse(["1.234"], separator=";", trained_on=["0,5"])[0].values == [1234]
    assert parse(["1.234"], separator=",", trained_on=["0,5"])[0].values == [1.234]
    column, notes = parse(["1,234"], separator=",")
    assert column.values == [1234]
    assert "ambiguous" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024/02/01"],
        ["31/01/2024", "1/2/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "01.02.2024"],
        ["31 Jan 2024", "February 1st, 2024"],
        ["31-Jan-24", "2024-02-01T00:00:00Z"],
        pd.to_datetime(["2024-01-31", "2024-02-01"]),
    ],
)
def test_dates_as_people_write_them(cells):
    column, notes = parse(cells)
    assert column.values.tolist() == days("2024-01-31", "2024-02-01")
    assert not notes


def test_the_time_of_day_counts():
    column, _ = parse(["1/31/2024 6:00 PM", "1/31/2024 12:00 AM"])
    assert column.values.tolist() == days("2024-01-31 18:00", "2024-01-31")


def test_an_ambiguous_date_follows_its_table_and_then_training():
    one = ["01/02/2024"]
    assert parse(one, trained_on=["31/01/2024"])[0].values == days("2024-02-01")
    assert parse(one, beside=["1/31/2024"], trained_on=["31/01/2024"])[0].values == days(
        "2024-01-02"
    )
    assert "ambiguous" in parse(one)[1]


def test_a_date_column_takes_a_spreadsheets_day_count():
    column, _ = parse(["45322", "20240131"], trained_on=["2024-01-01"])
    assert column.values.tolist() == days("2024-01-31") * 2


def test_categories_fold_case_and_spaces():
    column, _ = parse(["New  York", "new\xa0york ", "None", "", "none."])
    assert column.values.tolist() == [0, 0, 1, -1, 1]


def test_booleans_match_across_spellings():
    assert parse(["TRUE", "no", "1", "maybe"], trained_on=[True, False])[0].values.tolist() == [
        1,
        0,
        1,
        2,
    ]
    assert parse([True, False], trained_on=[0, 1])[0].values.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("before", "now"),
    [("9%", "0.09"), ("0.09", "9%"), ("900 g", "0.9 kg"), ("5 kg", "5 lb"), ("$5", "5 EUR")],
)
def test_another_written_unit_is_refused(before, now):
    with pytest.raises(InputError, match=r"'x' has .*unit"):
        parse([now], trained_on=[before])


@pytest.mark.parametrize(
    ("before", "now", "noted"),
    [("9%", "8", True), ("$9", "8 USD", False), ("1 day", "8 days", False)],
)
def test_the_same_unit_may_be_spelled_otherwise_or_left_out(before, now, noted):
    column, notes = parse([now], trained_on=[before])
    assert column.values == [8]
    assert ("same scale" in notes) == noted


def test_text_where_training_had_numbers_is_refused():
    with pytest.raises(InputError, match="'x' holds numbers"):
        parse(["low"] * 5, trained_on=[1, 2])


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["10:45", "05:30", "12:00 AM", "1:30 pm"], [10.75, 5.5, 0, 13.5]),
        (["125:30:00", "0:00:36", "-1:30:00", "1 day, 2:00:00"], [125.5, 0.01, -1.5, 26]),
        (["1h 30m", "45 min", "PT2H", "2 days"], [1.5, 0.75, 2, 48]),
        (pd.to_timedelta([1.5, 50], "h"), [1.5, 50]),
    ],
)
def test_times_and_durations_are_hours(cells, hours):
    column, notes = parse(cells)
    assert column.values == pytest.approx(hours)
    assert not notes


def test_minutes_beside_hours_are_named_and_carry_over():
    column, notes = parse(["45:00", "1:30:00"])
    assert column.values == pytest.approx([0.75, 1.5])
    assert "In 'x', '45:00' is ambiguous, and was read as minutes and seconds" in notes
    assert parse(["15:00"], trained_on=["45:00", "1:30:00"])[0].values == pytest.approx([0.25])


def test_one_instant_is_one_value_in_any_zone():
    zoned = ["T12:00:00Z", "T21:00+09:00", " 04:00:00-0800", " 7:00 AM EST", " 17:30 UTC+5:30"]
    column, _ = parse([f"2024-01-31{time}" for time in zoned])
    assert column.values == pytest.approx(days("2024-01-31 12:00") * 5, abs=1e-6)


@pytest.mark.parametrize(
    "cells",
    [
        [str(7 * 10**18 + n) for n in range(4)],
        [7 * 10**18 + n for n in range(4)],
        ["1.1", "1.10", "1.2", "2"],
        ["1", "2", "1,2", "1,3"],
        ["1", "2", "2,1", "1,2"],
        ["1,2,3", "2", "1,2", "10,11"],
    ],
)
def test_codes_that_look_like_numbers_stay_apart(cells):
    column, _ = parse(cells * 3)
    assert (column.kind, len(column.levels)) == ("category", 4)


@pytest.mark.parametrize(
    "cells",
    [
        ["1,5", "2", "2,5"],
        ["1,2", "3,3", "4"],
        ["1.10", "1.25"],
        ["1.1", "1.10", "2.95"],
        ["1,59", "1,60", "1,72"],
        ["1,2", "1,4", "1,6", "2"],
        ["1.10", "2.5", "3.20"],
    ],
)
def test_measurements_are_not_taken_for_codes(cells):
    assert parse(cells * 3)[0].kind == "number"


@pytest.mark.parametrize("separator", [",", ";", None])
@pytest.mark.parametrize("cells", [["950", "1.200"], ["950", "1,200"], ["40", "1.200"]])
def test_thousands_beside_hundreds_are_thousands(cells, separator):
    column, notes = parse(cells, separator=separator)
    assert column.values[1] == 1200
    assert f"In 'x', '{cells[1]}' is ambiguous" in notes


def test_three_decimals_beside_small_whole_numbers_are_decimals():
    assert parse(["2", "1.234", "0"], separator=",")[0].values.tolist() == [2, 1.234, 0]
    assert parse(["-999", "1.723", "2.410"], separator=",")[0].values[1] == 1.723
    assert parse(["950", "1.234"], separator="")[0].values[1] == 1.234


@pytest.mark.parametrize("cells", [["1D", "3M", "6M"], ["1980s", "1990s"], ["12D", "14H"]])
def test_a_number_with_a_letter_is_no_duration(cells):
    assert parse(cells * 3)[0].kind == "category"


@pytest.mark.parametrize(("beside", "kind"), [("0.25", "category"), ("0,25", "number")])
def test_the_rest_of_the_table_tells_ticks_from_decimals(beside, kind):
    column, notes = parse(["1", "1,2", "2,3"] * 2, beside=[beside] * 6)
    assert column.kind == kind
    assert ("In 'x', '1,2' is ambiguous" in notes) == (kind == "category")

import codecs
import io
from datetime import datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from ppu_core.base.errors import InputError
from ppu_core.scoring.output import export, sheet
from ppu_core.scoring.output.export import check_destination, to_csv, write_rows
from ppu_core.scoring.output.sheet import to_xlsx
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.read.reading import read_table

FORMULAS = ["=1+1", " =A1", "+A1", "-2+A3", "@SUM(A1)", "\tx"]
HARMLESS = [
    "-1.5",
    "-1,5",
    "-3%",
    "-1e-5",
    "-",
    "+1-555-0000",
    "+49 (30) 12",
    "-2+3",
    "a;-1",
    "007",
    "12345678901234567890",
    'a,"b"\nc',
    "é",
]


def sheet_columns(rows):
    return list(
        openpyxl.load_workbook(io.BytesIO(to_xlsx(rows, like=parse_table(rows)))).active.columns
    )


def test_only_formulas_change_in_a_csv():
    data = to_csv(pd.DataFrame({"=name": FORMULAS + HARMLESS}))
    assert data.startswith(codecs.BOM_UTF8)
    cells = pd.read_csv(io.BytesIO(data), dtype=str)["'=name"].tolist()
    assert cells == [f"'{cell}" for cell in FORMULAS] + HARMLESS


@pytest.mark.parametrize(
    ("separator", "cell", "guarded"),
    [
        (",", "x;=1+1", "x;'=1+1"),
        (",", "x;-1\t*A1", "x;'-1\t*A1"),
        (",", "x,=1+1", "x,=1+1"),
        (";", "x,=1+1", "x,'=1+1"),
        (",", '=a\n@b\t"=c', "'=a\n'@b\t'\"=c"),
        (",", "-\n=A1", "'-\n'=A1"),
    ],
)
def test_what_another_separator_would_set_free_is_guarded_and_counted(separator, cell, guarded):
    rows, like = pd.DataFrame({"a": [cell, "ok"], "b": 1}), pd.DataFrame({"a": [1]})
    like.attrs["separator"] = separator
    assert (
        pd.read_csv(io.BytesIO(to_csv(rows, like=parse_table(like))), sep=separator).a[0] == guarded
    )
    assert ("1 cell " in (export.guard_note(rows, parse_table(like)) or "")) == (cell != guarded)


def test_a_workbooks_cells_come_back_in_their_types():
    columns = [
        ["code", "1.10", "1.1"],
        ["flag", True, False],
        ["at", datetime(2024, 1, 31, 10, 30), datetime(2024, 2, 1)],
        ["day", datetime(2024, 1, 31), datetime(2024, 2, 1)],
        ["clock", time(10, 45), time(0, 0, 5)],
        ["took", timedelta(hours=26), timedelta(minutes=5)],
        ["mixed", 1.5, "007"],
        ["digits", "12", "13"],
        ["word", "True", "False"],
    ]
    rows = [list(row) for row in zip(*columns, strict=True)]
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    table = read_table(file.getvalue())
    back = openpyxl.load_workbook(io.BytesIO(to_xlsx(table, like=parse_table(table)))).active
    assert [list(row) for row in back.values] == rows


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private.csv"
    path.touch(0o600)
    write_rows(pd.DataFrame({"x": [1]}), path)
    assert (path.stat().st_mode & 0o777, len(read_table(path))) == (0o600, 1)


def test_typed_rows_come_back_in_order_across_chunks(monkeypatch):
    monkeypatch.setattr(export, "_CHUNK_CELLS", 8)
    monkeypatch.setattr(export, "_MIN_CHUNK_ROWS", 1)
    rows = pd.DataFrame(
        {"n": [-1, 2, 3], "x": [-0.5, None, 1e-9], "ok": [True, False, True], "c": ["a", None, "b"]}
    )
    back = pd.read_csv(io.BytesIO(to_csv(rows.astype({"c": "category"}))))
    pd.testing.assert_frame_equal(back, rows)


def test_a_csv_can_follow_a_semicolon_source():
    source = read_table(b"x;y\n-1,5;a\n2,25;b\n")
    back = read_table(to_csv(source.assign(risk=0.25), like=parse_table(source)))
    assert back.attrs["separator"] == ";"
    assert back.iloc[0].tolist() == ["-1,5", "a", "0,25"]


def test_a_workbook_has_numbers_as_numbers_and_codes_as_text():
    rows = pd.DataFrame(
        {
            "=a": ["=1+1", "http://example.org"],
            "zip": ["01234", "56789"],
            "card": [1234567890123456789, 1],
            "comma": ["-1,5", "2"],
            "risk": [0.25, None],
        }
    )
    columns = sheet_columns(rows)
    assert [[cell.value for cell in column] for column in columns] == [
        ["=a", "=1+1", "http://example.org"],
        ["zip", "01234", "56789"],
        ["card", "1234567890123456789", "1"],
        ["comma", -1.5, 2],
        ["risk", 0.25, None],
    ]
    assert {cell.data_type for cell in columns[0]} == {"s"}


@pytest.mark.parametrize("cells", [range(sheet.MAX_SHEET_ROWS + 1), ["x" * 40_000]])
def test_what_a_workbook_cannot_hold_is_refused(cells):
    with pytest.raises(InputError, match="as CSV"):
        to_xlsx(pd.DataFrame({"x": cells}))


@pytest.mark.parametrize("name", ["out.csv", "out.XLSX"])
def test_a_file_is_written_whole_or_not_at_all(tmp_path, name):
    def interrupt(share, task):
        raise KeyboardInterrupt

    path = tmp_path / name
    write_rows(pd.DataFrame({"id": ["007"]}), path)
    with pytest.raises(KeyboardInterrupt):
        write_rows(pd.DataFrame({"id": ["008"]}), path, progress=interrupt)
    assert list(tmp_path.iterdir()) == [path]
    assert read_table(path)["id"].tolist() == ["007"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("in.csv", "overwritten"), ("out.pdf", ".xlsx"), ("no/out.csv", "no folder")],
)
def test_a_bad_destination_is_refused(tmp_path, name, cause):
    source = tmp_path / "in.csv"
    source.write_text("kept")
    with pytest.raises(InputError, match=cause):
        check_destination(tmp_path / name, [source])
    assert source.read_text() == "kept"


def test_a_workbook_has_real_dates_and_readable_scores():
    days = ["2024-01-31", "2024-02-31", "1900-01-05", "31/01/2024"]
    rows = pd.DataFrame({"day": days, "ppu_error_risk": 8.4e-8})
    dates, risks = sheet_columns(rows)
    assert [cell.value for cell in dates[1:]] == [datetime(2024, 1, 31), *days[1:]]
    assert (risks[1].value, risks[1].number_format) == (8.4e-8, "0.000")
    assert read_table(to_xlsx(rows))["day"].tolist() == days

import contextlib
import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from ppu_core.base.errors import InputError
from ppu_core.tables import limits
from ppu_core.tables.cells import TEXT
from ppu_core.tables.names import require_name
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.read import archives, isolated, reading
from ppu_core.tables.read.formats.declaration import Format, Grid
from ppu_core.tables.read.reading import read_table, reading_choices
from ppu_core.tables.schema.preparing import profile_columns

HEADER = "id,heat °C,town,label"
ROWS = [
    f"00{n},{20 + n}.5,{'Köln' if n % 2 else 'Bonn'},{'None' if n % 3 else 'NA'}" for n in range(9)
]
CLEAN = "\n".join([HEADER, *ROWS, ""])
EXPECTED = pd.DataFrame([row.split(",") for row in ROWS], columns=HEADER.split(","), dtype=TEXT)


def lines(*rows):
    return "\n".join(rows).encode()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


SAVED = {
    **{name: CLEAN.encode(name) for name in ["utf-8", "utf-8-sig", "utf-16", "cp1252"]},
    **{f"separator {sep!r}": CLEAN.replace(",", sep).encode() for sep in ";\t|"},
    **{f"line end {end!r}": CLEAN.replace("\n", end).encode() for end in ["\r", "\r\n", ",\n"]},
    "declared separator": b"sep=;\n" + CLEAN.replace(",", ";").encode(),
    "separators after rows only": lines(HEADER, *(row + "," for row in ROWS)),
    "spaces before quotes": lines(
        *('"' + row.replace(",", '", "') + '"' for row in [HEADER, *ROWS])
    ),
    "spaces": lines(
        *(
            "  ".join(f'"{c}"' if " " in c else c for c in row.split(",")) + " "
            for row in [HEADER, *ROWS]
        )
    ),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(
        {"__MACOSX/._t.csv": b"\0", "README.txt": b"hello", "data/t.csv": CLEAN.encode()}
    ),
    "parquet": EXPECTED.to_parquet(),
    "code fence": lines("```csv", HEADER, *ROWS, "```"),
    "workbook": workbook([row.split(",") for row in [HEADER, *ROWS]]),
}
NOTED = {
    "above the table": lines("Weather; spring", "", "Exported by,Ann", HEADER, *ROWS),
    "lower one": lines("who,what,what,what", HEADER, *ROWS),
    "upper one": lines(HEADER, ",(deg),,", *ROWS),
    "2 empty rows": lines(HEADER, *ROWS[:3], ",,,", "  ", *ROWS[3:]),
    "repeated header and 1 title": lines(HEADER, *ROWS[:4], "South,,,", HEADER, *ROWS[4:]),
    "'Total'": lines(HEADER, *ROWS, "Total,220.5,,"),
    "4 rows under the table": lines(
        HEADER,
        *ROWS,
        "Mean,24.5,,",
        "",
        "Source: the station, 2024, all towns",
        "* provisional",
        "Printed by the office",
    ),
    "'Std', 'Max', 'Acme'": lines(HEADER, *ROWS, "Std,2.7,,", "Max,28.5,,", "Acme"),
    "'Toplam'": lines(HEADER, *ROWS, *ROWS, "Toplam,441,,"),
    "3 empty rows": lines(HEADER, ";;;,,,", *ROWS[:3], ",;,;,;", *ROWS[3:8], ";;;;;;", ROWS[8]),
    "200 comment lines": lines(
        *["# a; b; c; d; e"] * 200, "# made by, us, in, spring", HEADER, *ROWS
    ),
    "1 comment among": lines(HEADER, *ROWS[:3], "# restarted, at noon", *ROWS[3:]),
    "3 rows. The middle": lines("Q1,Q2,Q3,Q4", HEADER, "{a},{b},{c},{d}", *ROWS),
    "3 rows. The lower": lines("all,all,all,all", "who,what,what,what", HEADER, *ROWS),
    "sheet 'Sheet1'": workbook([["About"], ["us"]], [row.split(",") for row in [HEADER, *ROWS]]),
}


@pytest.mark.parametrize("kind", SAVED)
def test_every_way_of_saving_gives_the_same_cells(kind):
    pd.testing.assert_frame_equal(read_table(SAVED[kind]), EXPECTED)


@pytest.mark.parametrize("note", NOTED)
def test_what_is_not_data_is_skipped_and_noted(note):
    table = read_table(NOTED[note])
    pd.testing.assert_frame_equal(table[:9], EXPECTED)
    assert len(table) == (18 if "Toplam" in note else 9)
    assert note in " ".join(table.attrs["notes"])
    assert "short row" not in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("header", "row", "last"),
    [
        ("review,label", "it was fine number {},good", "Total waste of money,"),
        ("review,label", "it was fine number {},good", "Note: never again,good"),
        ("name,age,rating", "Ann Lee{},3{},Average", "Bo Ek,,Average"),
        ("name,age,label", "Ann Lee{},3{},a", "Bo Ek,,"),
        ("town,age,label", "Bonn,3{},a", "New York,41,b"),
        ("label,age", "a,3{}", "very rare,41"),
        ("name,plan,region", "Ann{},basic,N", "Mary Ann,team,W"),
        ("id,outcome,label", "{},repair,a", "77,Total loss,a"),
        ("age,rating", "3{},Good", "52,Average"),
        ("name,age,label", "Ann{},3{},a", "Count Basie,44,"),
        ("text,town", "#fail phone is {} days old,Town{}", "#fail once more,Town77"),
        ("#channel,count,label", "#general,{},a", "#random,,"),
        ("#,age,label", "#{},3{},a", "#77,,"),
    ],
)
def test_a_last_row_of_data_is_kept(header, row, last):
    table = read_table(lines(header, *(row.format(n, n) for n in range(30)), last))
    assert list(table) == header.split(",")
    assert len(table) == 31


@pytest.mark.parametrize(
    ("lower", "names"),
    [
        (",Response,Response", ["Who", "Size?", "Again?"]),
        (",8,Response", ["Who", "Size? › 8", "Again?"]),
        ('Person,Which size?,Again?\n"{1}","{2}","{3}"', ["Who", "Size?", "Again?"]),
    ],
)
def test_a_surveys_lower_rows_are_no_data_even_without_numbers(lower, names):
    table = read_table(lines("Who,Size?,Again?", lower, *(f"R_{n},big,yes" for n in range(20))))
    assert (list(table), len(table)) == (names, 20)


def test_a_blank_name_does_not_make_a_survey():
    rows = [f"N{n},{'ab'[n % 2]},hi,{'yn'[n % 2]}," for n in range(20)]
    table = read_table(lines("name,plan,comment,y,", "N,b,,y,check", *rows))
    assert (list(table)[:4], len(table)) == (["name", "plan", "comment", "y"], 21)


def test_aligned_text_may_have_spaces_in_its_names_but_no_gaps():
    rows = [f"{n:>10}  {n:>3}  yes" for n in range(30)]
    assert list(read_table(lines("unit price  qty  y", *rows))) == ["unit price", "qty", "y"]
    with pytest.raises(InputError, match="row 32 has too few"):
        read_table(lines("price  qty  y", *rows, "   5       yes", *rows))


def test_a_stray_quote_is_found_among_names_and_free_text():
    rows = [f"u{n}\ttext {n}" for n in range(30)]
    rows[3], rows[20] = 'u3\t"Great value', 'u20\tfits my 15"'
    with pytest.raises(InputError, match="Row 5 has a quote"):
        read_table(lines("id\ttext", *rows))


def test_a_comment_can_be_the_header():
    assert read_table(lines("# by NumPy", "# a,b", "1,2", "3,4", "5,6")).shape == (3, 2)


@pytest.mark.parametrize("tick", ["{}", "1"])
def test_a_surveys_questions_are_joined_to_their_options(tick):
    rows = [
        f"{n},{tick.format('Tea') * (n % 2)},{tick.format('Milk') * (n % 3 > 0)},{'yn'[n % 2]}"
        for n in range(20)
    ]
    table = read_table(lines("Who,Which drinks?,,Again?", ",Tea,Milk,Response", *rows))
    assert list(table) == ["Who", "Which drinks? › Tea", "Which drinks? › Milk", "Again?"]
    assert len(table) == 20
    assert require_name("milk", list(table), "") == "Which drinks? › Milk"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("place", "closing"), [(0, 6), (1, 6), (1, 25), (2, 25)])
def test_a_stray_quote_is_refused_with_its_row(separator, place, closing):
    rows = [["a", "b", "c"], *(["red", "big", f"{n}.5"] for n in range(30))]
    rows[5][place], rows[closing][place] = '"large', 'size 5"'
    with pytest.raises(InputError, match=f"Row 6 has a quote .* swallow {closing - 5} row"):
        read_table(lines(*map(separator.join, rows)))


@pytest.mark.parametrize(
    "cell", ["Hello, you\nand you, too\nbye", "x, " * 4_000_000], ids=["lines", "long"]
)
def test_a_cell_may_be_long_and_have_lines(cell):
    table = read_table(lines("text,label", f'"{cell}",a', "b,a", "c,b"))
    assert table.text.tolist() == [cell, "b", "c"]


def test_a_workbook_is_known_by_its_content(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(workbook([["n", "x", "ok"], [1, 0.1 + 0.2, True], [2, None, False]]))
    assert read_table(path).to_numpy().tolist() == [["1", "0.3", "True"], ["2", "", "False"]]


def test_without_a_header_no_row_is_lost():
    table = read_table(lines(*ROWS))
    assert table.shape == (9, 4)
    assert table.columns[3] == "column 4"


@pytest.mark.parametrize("header", ["0,1,2", "2021,2022,2023", "a,b,2024"])
def test_numbers_can_name_columns(header):
    assert list(read_table(lines(header, "5,7,1", "8,2,0", "3,3,1"))) == header.split(",")


def test_a_rising_scale_can_name_columns():
    table = read_table(lines("400.5,410,425,kind", *["5,7,1,a", "8,2,0,b"] * 4))
    assert list(table) == ["400.5", "410", "425", "kind"]


def test_a_table_of_words_keeps_its_header_and_first_row():
    table = read_table(lines("colour,size", "pink,huge", *["red,big", "blue,small"] * 6))
    assert list(table) == ["colour", "size"]
    assert len(table) == 13


def test_decimal_commas_are_not_taken_for_separators():
    assert read_table(lines("1,5;2,5", "3,5;4,25", "7,5;1,0")).iloc[0].tolist() == ["1,5", "2,5"]


def test_short_and_long_rows_stay_in_place():
    table = read_table(lines("a,b,c", '1,"x\ny",3', "4,z", "", "5,w,6,extra", "7,v,8", "9,u,0"))
    assert table["a"].tolist() == ["1", "4", "5", "7", "9"]
    assert table["c"].tolist() == ["3", "", "6", "8", "0"]
    assert table["column 4"][2] == "extra"
    assert "1 short row" in table.attrs["notes"][0]


def test_names_are_unique_and_keep_their_signs():
    table = read_table(lines(',a,a, b[0]<1 ,"say ""hi"""', "0,5,6,7,8", "1,4,3,2,1"))
    assert list(table) == ["column 1", "a", "a (2)", "b[0]<1", 'say "hi"']


def test_row_names_without_a_header_cell_do_not_shift_the_columns():
    assert read_table(lines("x,y", "1,5.5,a", "2,6.5,b"))["y"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b'a,b\n1,"x\n2,y\n3,z\n', "never closed"),
        (b"PK\x03\x04 cut short", "damaged"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
        (EXPECTED.to_parquet()[:-20], "Parquet file cannot be read"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "2 files"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text"),
        (b"a," * 2000 + b"a\n" + b"1," * 2000 + b"1\n", "2,001 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_a_usable_table_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "big.csv"
    with pytest.raises(InputError, match="Check the path"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="200 MB"):
        read_table(path)


def test_a_workbook_that_unpacks_to_far_more_is_refused():
    file = io.BytesIO(workbook([["a"], [1]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**25)
    with pytest.raises(InputError, match="unpacks"):
        read_table(file.getvalue())


def test_a_workbook_with_a_far_stray_cell_is_refused():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ100000"] = "x"
    book.save(file)
    with pytest.raises(InputError, match="stray cells"):
        read_table(file.getvalue())


def old_workbook(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet1")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(file)
    return file.getvalue()


def test_the_old_workbook_format_gives_the_same_cells():
    data = old_workbook([row.split(",") for row in [HEADER, *ROWS]])
    pd.testing.assert_frame_equal(read_table(data), EXPECTED)
    with pytest.raises(InputError, match="damaged"):
        read_table(data[:600])


def test_one_long_text_shared_by_many_cells_is_refused_before_it_fills_the_memory():
    with pytest.raises(InputError, match="far more than its size"):
        read_table(old_workbook([["x" * 32_000]] * 60_000))


def test_a_stray_cell_to_the_right_adds_one_column():
    rows = [row.split(",") for row in [HEADER, *ROWS]]
    rows[3] += [None] * 3000 + ["check this"]
    table = read_table(workbook(rows))
    assert table.shape == (len(ROWS), 5)
    assert "3,000 empty columns" in table.attrs["notes"][0]


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text('ab01.,;"\t\n\r -%/é', max_size=60))
def test_any_text_gives_a_table_or_a_message(text):
    with contextlib.suppress(InputError):
        table = read_table(text.encode())
        assert [entry.name for entry in profile_columns(parse_table(table))] == list(table)


def test_a_sheet_can_be_picked():
    data = workbook([["a", "b"], [1, 2]], [["c", "d"], [3, 4]])
    assert reading_choices(data).sheets == ["Sheet", "Sheet1"]
    assert list(read_table(zipped({"book.xlsx": data}), sheet="sheet1")) == ["c", "d"]
    with pytest.raises(InputError, match=r"no sheet 'Data'\. It has 'Sheet', 'Sheet1'"):
        read_table(data, sheet="Data")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"t.csv": data})])
def test_the_limit_holds_once_unpacked(pack, monkeypatch):
    for module in (archives, limits):
        monkeypatch.setattr(module, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="Unpacked, the file is over the limit"):
        read_table(pack(CLEAN.encode() * 10_000))


def test_a_small_parquet_file_of_much_text_is_refused():
    table = pd.DataFrame({"text": pd.Categorical(["x" * 1000] * 300_000)})
    with pytest.raises(InputError, match=r"over the limit|far more than"):
        read_table(table.to_parquet())


def test_parquets_types_become_their_usual_text():
    table = pd.DataFrame(
        {
            "id": pd.array([2**62 + 1, None], "Int64"),
            "ok": [True, False],
            "at": pd.to_datetime(["2024-01-31 10:30", None]).tz_localize("Europe/Berlin"),
            "tags": [[1, 2], []],
        }
    )
    cells = read_table(table.to_parquet()).iloc[0].tolist()
    assert cells == [str(2**62 + 1), "True", "2024-01-31 10:30:00+0100", "[1, 2]"]


def test_a_crash_of_the_reader_is_not_blamed_on_memory(monkeypatch):
    monkeypatch.setattr(isolated.worker, "__name__", "no_such_module")
    with pytest.raises(InputError, match="stopped with code 1"):
        read_table(SAVED["workbook"])


@pytest.mark.parametrize("kind", ["utf-8", "parquet"])
def test_only_a_workbook_has_sheets(kind):
    assert reading_choices(SAVED[kind]) == reading.Choices([], {})
    with pytest.raises(InputError, match="has no sheet"):
        read_table(SAVED[kind], sheet="Data")


@pytest.mark.parametrize("kind", ["workbook", "parquet"])
def test_a_binary_format_is_read_under_the_memory_limit(kind, monkeypatch):
    monkeypatch.setattr(isolated, "reader_memory", lambda n_bytes: 2**20)
    with pytest.raises(InputError, match="would take over 1 MB"):
        read_table(SAVED[kind])


def test_the_child_process_starts_without_heavy_packages():
    modules = [isolated.worker.__name__]
    modules += [declared.read.__module__ for declared in reading.FORMATS if declared.isolated]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "torch", "clevercsv", "chardet"} & set(loaded)


def test_a_new_format_needs_only_a_declaration(monkeypatch):
    def read(data):
        return Grid(pa.Table.from_pylist(list(map(json.loads, data.splitlines()))), has_names=True)

    json_lines = Format(
        recognises=lambda data: data.startswith(b"{"), read=read, suffixes=(".jsonl",), is_text=True
    )
    monkeypatch.setattr(reading, "FORMATS", (json_lines, *reading.FORMATS))
    data = EXPECTED.to_json(orient="records", lines=True, force_ascii=False).encode("cp1252")
    table = read_table(zipped({"README.txt": b"hello", "rows.jsonl": data}))
    pd.testing.assert_frame_equal(table, EXPECTED)
    assert "Windows-1252 was assumed" in table.attrs["notes"][0]

import signal
import subprocess
import sys

import pandas as pd
import pytest
from pyarrow import parquet

from ppu_core import Job, read_table, score_table
from ppu_core.cli import main
from ppu_core.cli.arguments import class_column
from ppu_core.scoring.output import sheet
from tests.support import simulated


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = simulated.plain(200, 0).assign(id=[f"{row:05d}" for row in range(200)])
    table.to_csv("train.csv", index=False)
    fresh = table[:30].drop(columns="y").assign(note="=1+1\x1b[2J")
    fresh.iloc[:, ::-1].to_csv("new.csv", index=False, sep="\t")


def test_the_command_writes_what_the_library_gives(capsys):
    assert (
        main(
            [
                "score",
                "train.csv",
                "--target",
                "y",
                "--new",
                "new.csv",
                "--max-error",
                "20%",
                "--ignore",
                "x3",
            ]
        )
        == 0
    )
    written = read_table("new_scored.csv")
    report = score_table(read_table("train.csv"), "y", read_table("new.csv"), 0.2, ignore=["x3"])
    assert written.id.tolist() == report.rows.id.tolist()
    assert written.note[0].startswith("'=")
    assert written.ppu_error_risk.astype(float).tolist() == report.rows.ppu_error_risk.tolist()
    printed = capsys.readouterr().out
    assert f"accept {report.accepted.sum()} of 30 rows" in printed
    assert "left out: you chose to ignore it" in printed
    assert "30 cells that a spreadsheet would run" in printed


def test_saved_settings_give_the_same_files_and_no_result_is_overwritten(tmp_path, capsys):
    options = "--classifier knn --method flip --seed 3 --focus yes --budget 7 --by region"
    assert main(f"score train.csv --target y {options} --save-settings s.json".split()) == 0
    assert "Held-out rows by 'region'" in capsys.readouterr().out
    assert main(["score", "train.csv", "--settings", "s.json"]) == 0
    for ending in (".csv", "_queue.csv"):
        first, second = (tmp_path / f"train_scored{mark}{ending}" for mark in ("", "_2"))
        assert first.read_bytes() == second.read_bytes()
    assert len(pd.read_csv("train_scored_queue.csv")) == 7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train.csv", "--target"),
        ("absent.csv --target y", "Cannot read"),
        ("train.csv --target y --out ./train.csv", "overwritten"),
        ("train.csv --target y --save-settings new.csv", ".json"),
        ("train.csv --target y --settings new.csv", "not JSON"),
        ("train.csv --target y --probability x0", "CLASS=COLUMN"),
        ("train.csv --target y --focus maybe", "not a class"),
        ("train.csv --target y --by colour", "no column 'colour'"),
        ("train.csv --target y --out absent/out.csv", "no folder"),
        ("train.csv --target y --out new.csv/out.csv", "no folder"),
        ("train.csv --target y --out big.xlsx", "too many for a workbook"),
        ("train.csv --target y --encoding klingon", "no encoding 'klingon'"),
        ("train.csv --target y --sheet Data", "no workbook"),
        ("train.csv --target y --report r.pdf", ".html"),
        ("train.csv --target y --max-missed maybe=2%", "not a class"),
        ("train.csv --target y --cost maybe=2", "not a class"),
        ("train.csv --target y --cost yes=2 --cost yes=3", "twice"),
        ("train.csv --target y --confidence 90", "confidence"),
        ("new.csv --target note", "single class"),
    ],
)
def test_a_mistake_gets_one_line_before_the_fit(
    tmp_path, capsys, monkeypatch, fits, arguments, message
):
    monkeypatch.setattr(sheet, "MAX_SHEET_CELLS", 200 * 16 - 1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["score", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert not fits


def test_an_earlier_queue_is_replaced_only_if_it_is_named(tmp_path):
    options = "--target y --classifier logistic --focus yes --out o.csv"
    command = ["score", "train.csv", *options.split()]
    (tmp_path / "o_queue.csv").write_text("my notes")
    assert main(command) == 0
    assert (tmp_path / "o_queue.csv").read_text() == "my notes"
    assert main([*command, "--queue-out", "o_queue.csv"]) == 0
    assert (tmp_path / "o_queue.csv").read_bytes() == (tmp_path / "o_queue_2.csv").read_bytes()


def test_being_terminated_leaves_no_partial_file(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "ppu_core.scoring.output.export.CsvStyle.cells",
        lambda *_: signal.raise_signal(signal.SIGTERM),
    )
    with pytest.raises(SystemExit, match="143"):
        main(["score", "train.csv", "--target", "y", "--classifier", "logistic"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "train.csv"]


@pytest.mark.slow
def test_a_closed_pipe_gives_no_traceback(tmp_path):
    program = "import sys; from ppu_core.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "score", "train.csv", "--target", "y"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert b"Error" not in child.stderr.read()
    assert (tmp_path / "train_scored.csv").exists()


def test_the_promise_and_the_costs_reach_the_job_and_the_report(tmp_path):
    options = (
        "--classifier logistic --confidence average --max-missed none --max-missed yes=2% "
        "--cost yes=10 --review-cost 0.5 --explain --withhold x0 --report r.html"
    )
    assert main(f"score train.csv --target y {options} --save-settings s.json".split()) == 0
    job = Job.from_json((tmp_path / "s.json").read_text())
    assert (job.confidence, job.max_missed) == (0.5, {"*": 1, "yes": 0.02})
    assert (job.costs, job.review_cost, job.explain) == ({"yes": 10}, 0.5, True)
    assert job.withhold == ("x0",)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<td>none</td>" in page
    assert "<td>2%</td>" in page


@pytest.mark.parametrize(
    ("no", "yes", "kind"), [(0, 1, "int64"), (False, True, "bool"), ("01", "02", "large_string")]
)
def test_parquet_keeps_its_types_and_predictions_take_the_targets(no, yes, kind):
    table = simulated.plain(120, 0).astype({"x0": "float32"})
    table["y"] = table.y.map({"no": no, "yes": yes})
    table.to_parquet("train.parquet")
    fresh = table[:30].drop(columns="y").reindex(range(31))  # Its last row is blank.
    fresh.to_parquet("new.parquet")
    options = f"--target y --new new.parquet --classifier logistic --focus {yes} --budget 5"
    assert main(["score", "train.parquet", *options.split(), "--out", "s.parquet"]) == 0
    rows, queue = pd.read_parquet("s.parquet"), pd.read_parquet("s_queue.parquet")
    pd.testing.assert_frame_equal(rows[list(fresh)], fresh)
    assert str(parquet.read_schema("s.parquet").field("ppu_prediction").type) == kind
    assert (rows.ppu_prediction == yes).equals(rows[f"ppu_p_{yes}"] > 0.5)
    likeliest = rows.nlargest(5, f"ppu_p_{yes}").reset_index(drop=True)
    pd.testing.assert_frame_equal(queue[list(rows)], likeliest)


def test_a_text_files_predictions_stay_text_beside_its_labels():
    table = simulated.plain(120, 0)
    table.assign(y=(table.y == "yes").astype(int)).to_csv("coded.csv", index=False)
    assert (
        main(
            [
                "score",
                "coded.csv",
                "--target",
                "y",
                "--classifier",
                "logistic",
                "--out",
                "s.parquet",
            ]
        )
        == 0
    )
    rows = pd.read_parquet("s.parquet")
    assert set(rows.ppu_prediction) == set(rows.y) == {"0", "1"}


@pytest.mark.parametrize(
    "pair", [("Yes", "p"), ("<=50K", "ppu_p_<=50K"), ("1", "p(y=1)"), (">=65", "old"), ("<", "p")]
)
def test_a_class_or_a_column_may_hold_an_equals_sign(pair):
    assert class_column("=".join(pair)) == pair

import pandas as pd
import pytest

from benchmarks import simulated
from ppu_core import read_table, score_table
from ppu_core.cli import main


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
        ("new.csv --target note", "single class"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(tmp_path, capsys, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["score", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

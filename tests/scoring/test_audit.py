import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

import ppu_core as ppu
from ppu_core.cli import main
from ppu_core.scoring.diagnostics.breaches import Decided
from ppu_core.scoring.output.export import write_rows
from tests.support.batches import decided_batch


def rows_of(*kinds):
    """From (count, label, prediction, decision)."""
    rows = [kind[1:] for kind in kinds for _ in range(kind[0])]
    return pd.DataFrame(rows, columns=["y", "ppu_prediction", "ppu_decision"])


def with_errors(wrong, size=1000, names=("No", "Yes")):
    no, yes = names
    first, second = wrong // 2, wrong - wrong // 2
    return rows_of(
        (first, no, yes, "accept"),
        (second, yes, no, "accept"),
        (size // 2 - first, no, no, "accept"),
        (size // 2 - second, yes, yes, "accept"),
    )


def test_the_bounds_are_the_exact_binomial_ones():
    found = ppu.audit(with_errors(40), "y").overall.iloc[0]
    assert found.low == pytest.approx(binomtest(40, 1000, 0.5, "greater").proportion_ci(0.98).low)
    assert found.high == pytest.approx(binomtest(40, 1000, 0.5, "less").proportion_ci(0.9).high)


def test_it_catches_ten_percent_and_passes_three():
    verdicts = {wrong: ppu.audit(with_errors(wrong), "y").verdict for wrong in range(30, 80, 2)}
    last_held = max(wrong for wrong, verdict in verdicts.items() if verdict == "held")
    first_broken = min(wrong for wrong, verdict in verdicts.items() if verdict == "broken")
    assert binom.cdf(last_held, 1000, 0.03) > 0.95
    assert binom.cdf(last_held, 1000, 0.05) <= 0.1
    assert binom.sf(first_broken - 1, 1000, 0.1) > 0.99
    assert verdicts[50] == "inconclusive"


@pytest.mark.parametrize(
    ("n_classes", "n_reviewed", "labelled"),
    [(2, 0, (1, 1)), (6, 0, (1, 1)), (2, 1000, (0.3, 1)), (3, 1000, (1, 0.01))],
)
def test_a_batch_at_all_its_limits_is_seldom_broken(n_classes, n_reviewed, labelled):
    rng, size, alarms = np.random.default_rng(0), 1000 + n_reviewed, 0
    accepted, limits = np.arange(size) < 1000, np.full(n_classes, 50 / size)
    for _ in range(1000):
        truth = rng.integers(n_classes, size=size)
        predicted = (truth + (rng.random(size) < 0.05)) % n_classes
        truth[rng.random(size) > np.where(accepted, *labelled)] = -1
        rows = Decided(truth, predicted, accepted)
        alarms += rows.breach(0.05, limits, "abcdef"[:n_classes]) is not None
    assert 0 < alarms <= 50


def test_a_class_breaks_the_promise_unless_its_limit_is_lifted():
    rows = rows_of(
        (900, "No", "No", "accept"), (20, "Yes", "No", "accept"), (80, "Yes", "No", "review")
    )
    result = ppu.audit(rows, "y")
    assert (result.verdict, result.overall.verdict[0]) == ("broken", "held")
    assert "20.0% of 'Yes' is accepted under a wrong label" in str(result)
    for lifted in (False, {"yes": None}, {"*": 0.5, "No": 0.02}):
        assert ppu.audit(rows, "y", max_missed=lifted).verdict == "held"
    assert ppu.audit(rows, "y", max_missed={"Yes": 0.16}).verdict == "inconclusive"


def test_a_broken_group_is_named_and_leaves_the_verdict():
    rows = with_errors(30).assign(shop=["a"] * 100 + ["b"] * 900, price=np.arange(1000) % 50)
    result = ppu.audit(rows, "y", by=["Shop", "price"])
    assert result.verdict == "held"
    assert result.groups.query("verdict == 'broken'").group.tolist() == ["a"]
    assert "Where 'shop' is 'a', 30.0% of 100" in result.findings[-1]
    assert "0 to 9" in result.groups.group.tolist()


def test_copies_of_a_row_are_one_piece_of_evidence():
    once = with_errors(8, 100).assign(id=range(100))
    copies = pd.concat([once] * 10)
    assert ppu.audit(copies, "y").verdict == "broken"
    for options in ({"group": "id"}, {"labels": once, "key": "id"}):
        low = ppu.audit(copies, "y", **options).overall.low[0]
        assert low == pytest.approx(ppu.audit(once, "y").overall.low[0])


def test_labels_on_reviewed_rows_alone_prove_nothing():
    result = ppu.audit(decided_batch(np.random.default_rng(0), 0.3, 500, 500, 2, (0, 1)), "y")
    assert result.verdict == "inconclusive"
    assert result.cautions[0].startswith("Only reviewed rows were labelled")
    assert result.classes.missed.isna().all()


@pytest.mark.parametrize("labelled", [(0.2, 1), (1, 0.2), (1, 0)])
def test_the_missed_share_stands_for_unlabelled_rows_too(labelled):
    rows = decided_batch(np.random.default_rng(1), 0.2, 10_000, 10_000, 2, labelled)
    classes = ppu.audit(rows, "y").classes
    assert (classes.low < 0.1).all()
    assert (classes.verdict == "broken").all()
    expected = [0.1 if labelled[1] else np.nan] * 2
    assert classes.missed.tolist() == pytest.approx(expected, abs=0.015, nan_ok=True)


def test_labels_that_were_sought_for_risky_rows_do_not_break_an_honest_batch():
    rows = with_errors(30).assign(ppu_error_risk=np.linspace(0.1, 0, 1000))
    rows.loc[150:, "y"] = ""
    result = ppu.audit(rows, "y")
    assert (result.verdict, result.overall.error[0]) == ("inconclusive", 0.2)
    assert "no random sample" in result.cautions[0]


@pytest.mark.parametrize(
    ("predicted", "arrived"),
    [(("No", "Yes"), (" no", "YES")), ((0, 1), ("0.0", "1,0")), (("No", "Yes"), (False, True))],
)
def test_spellings_of_a_label_are_one_class(predicted, arrived):
    rows = with_errors(30, names=predicted).assign(y=with_errors(30, names=arrived).y)
    assert ppu.audit(rows, "y").classes.wrong.tolist() == [15, 15]


@pytest.mark.parametrize(("count", "verdict"), [(3, "held"), (10, "broken")])
def test_a_new_class_is_wrong_and_gets_a_limit_once_it_is_no_typo(count, verdict):
    rows = pd.concat([with_errors(10), rows_of((count, "Maybe", "No", "accept"))])
    result = ppu.audit(rows.assign(ppu_p_No=0.5, ppu_p_Yes=0.5), "y")
    assert (result.verdict, result.overall.wrong[0]) == (verdict, 10 + count)
    assert "does not know 'Maybe'" in result.cautions[0]


def test_keys_match_without_their_zeros_unless_zeros_tell_them_apart():
    rows = with_errors(30).assign(id=[f"{n:05d}" for n in range(1000)])
    arrived = pd.DataFrame({"ID": np.arange(1001.0), "y": [*rows.y, "Other"]})
    arrived = pd.concat([arrived, arrived[:5]]).sample(frac=1, random_state=0)
    result = ppu.audit(rows.drop(columns="y"), "y", labels=arrived, key="id")
    assert result.classes.equals(ppu.audit(rows, "y").classes)
    assert "Left out 1 row" in result.notes[1]
    two = with_errors(0, 2).assign(id=["07", "7"])
    found = ppu.audit(two, "y", labels=two[1:], key="id").overall
    assert (found.labelled[0], found.wrong[0]) == (1, 0)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"ppu_decision": "ok"}, {}, "not accept or review"),
        ({"ppu_prediction": None}, {}, "not a class"),
        ({"y": "left"}, {}, "spell them like"),
        ({}, {"max_error": 5}, "max_error"),
        ({}, {"max_missed": {"Yse": 0.1}}, "not a class"),
        ({}, {"by": "shop"}, "no column 'shop'"),
        ({}, {"key": "id"}, "both"),
        ({"id": 1}, {"key": "id", "labels": with_errors(0, 2).assign(id=1)}, "disagree"),
        ({"id": ""}, {"key": "id", "labels": with_errors(0, 2).assign(id="")}, "in both"),
    ],
)
def test_a_mistake_is_refused(changes, options, message):
    with pytest.raises(ppu.InputError, match=message):
        ppu.audit(with_errors(2, 10).assign(**changes), "y", **options)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["s.csv", "s.xlsx", "s.parquet"])
def test_the_command_reads_what_scoring_writes(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    rows = with_errors(30, names=("-low", "=a;=b")).assign(id=[f"@{n}" for n in range(1000)])
    rows[["id", "y"]].to_csv("labels.csv", index=False)
    stored = rows.drop(columns="y").assign(**{"ppu_p_-low": 0.5, "ppu_p_=a;=b": 0.5})
    stored.to_parquet(name) if name == "s.parquet" else write_rows(stored, name)
    command = ["check", name, "--target", "y", "--labels", "labels.csv", "--key", "id"]
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["verdict"], printed["overall"]["wrong"]) == ("held", 30)
    assert [entry["class"] for entry in printed["classes"]] == ["-low", "=a;=b"]
    assert main([*command, "--max-missed", "none", "--max-missed", "=a;=b=1%"]) == 1
    assert capsys.readouterr().out.startswith("Broken: too much of '=a;=b'")
    assert main(command[:4]) == 2


def test_the_command_takes_its_limits_from_saved_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_errors(30).to_csv("s.csv", index=False)
    (tmp_path / "job.json").write_text(ppu.Job("y", max_error=0.01).to_json())
    assert main(["check", "s.csv", "--settings", "job.json"]) == 1
    assert main(["check", "s.csv", "--settings", "job.json", "--max-error", "5%"]) == 0


def test_the_command_says_when_it_assumes_the_rate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with_errors(30).to_csv("s.csv", index=False)
    for more, said in (([], True), (["--max-error", "5%"], False)):
        main(["check", "s.csv", "--target", "y", *more])
        assert ("5% was assumed" in capsys.readouterr().out) == said


def test_the_command_loads_no_model(tmp_path):
    with_errors(30).to_csv(tmp_path / "s.csv", index=False)
    code = (
        "import sys, ppu_core.cli; ppu_core.cli.main(['check', 's.csv', '--target', 'y'])\n"
        "print({'torch', 'sklearn'} & set(sys.modules))"
    ).replace("'s.csv'", repr(str(tmp_path / "s.csv")))
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert output.startswith("Held")
    assert output.endswith("set()\n")


def test_an_audit_agrees_with_the_report_on_the_same_labels(report, new):
    scored = report.score(new)
    found = ppu.audit(scored.rows, "y")
    assert found.overall.error[0] == pytest.approx(scored.new_performance.accepted_error)
    assert found.classes.missed.tolist() == scored.new_performance.classes().missed.tolist()

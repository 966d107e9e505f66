import io
import json
import pickle
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import ppu_core as ppu
from ppu_core.cli import main
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.scoring.model import training_data
from ppu_core.scoring.output import summary
from ppu_core.scoring.saved import archive
from ppu_core.scoring.saved.saving import model_file
from ppu_core.scoring.saved.stored_types import stored_types
from tests.support import mistakes, simulated

PINNED = Path(__file__).parent / "pinned"


def reloaded(report):
    return ppu.load_model(io.BytesIO(model_file(report.fitted, report.job)))


def assert_same(saved, live, new):
    ours, theirs = saved.score(new), live.score(new)
    pd.testing.assert_frame_equal(ours.rows, theirs.rows, check_exact=True)
    assert (ours.cautions, summary.promise(ours)) == (theirs.cautions, summary.promise(theirs))
    return ours


def entries(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return buffer


@pytest.fixture(scope="module")
def saved(subscribers):
    return reloaded(subscribers)


@pytest.fixture(scope="module")
def small():
    report = ppu.score_table(simulated.churn(150, 0), "y")
    return model_file(report.fitted, report.job)


@pytest.mark.parametrize(
    "change",
    [
        lambda new: new,
        lambda new: new.drop(columns="y").assign(logins=new.logins * 1000),
        lambda new: mistakes.leavers(0.6)(new, 0).drop(columns="y"),
        lambda new: new.assign(months=new.months * 30),
    ],
    ids=["with labels", "a column set aside", "another class mix", "another unit"],
)
def test_a_loaded_model_decides_as_its_fit_did_and_never_refits(
    saved, subscribers, next_week, change, fits
):
    assert_same(saved, subscribers, change(next_week[:1500]))
    assert not fits


@pytest.mark.slow
@pytest.mark.parametrize("name", list(CLASSIFIERS))
def test_every_classifier_can_be_saved(name):
    table = simulated.churn(400, 0)
    if name != "xgboost":
        table.loc[table.months > table.months.quantile(0.7), "y"] = "loyal"
    report = ppu.score_table(table[:150], "y", classifier=name, methods=["bregman"], max_error=0.3)
    assert_same(reloaded(report), report, table[150:])


@pytest.mark.slow
def test_a_drifting_table_is_saved_for_both_later_and_earlier_rows():
    whole = simulated.drifting(2400, 0)
    whole = whole.assign(day=pd.to_datetime(whole.day))
    report = ppu.score_table(whole[:2000:2], "y", max_error=0.2)
    model = reloaded(report)
    later = assert_same(model, report, whole[2000:])
    earlier = assert_same(later, report, whole[1:1000:2])
    assert (later.training.time, earlier.training.time) == ("day", None)
    assert_same(reloaded(earlier), report, whole[2000:])


@pytest.mark.slow
def test_settings_costs_groups_explanations_and_another_models_columns_are_kept():
    table = simulated.with_overconfident_model(simulated.plain(900, 0))
    table["account"] = np.arange(900) // 3
    for options in ({"costs": {"yes": 4}, "ignore": "p_yes"}, {"probabilities": {"yes": "p_yes"}}):
        report = ppu.score_table(table[:600], "y", group="account", explain=True, **options)
        report = report.at(0.2, confidence=0.8, max_missed={"yes": 0.1})
        scored = assert_same(reloaded(report), report, table[600:].drop(columns="y"))
        assert scored.accepted.any()
        assert report.training.facts.digest in scored.to_html()


@pytest.mark.parametrize(
    "spell",
    [
        lambda y: y,
        lambda y: y.astype("Int64"),
        lambda y: y / 2,
        lambda y: pd.Categorical(y.map({True: "b", False: "a"}), ["b", "a", "c"], ordered=True),
        lambda y: pd.to_datetime(y.map({True: "2020-01-01", False: "2021-01-01"})),
    ],
)
@pytest.mark.slow
def test_predictions_keep_the_targets_type(spell):
    table = pd.DataFrame({"x": np.random.default_rng(0).uniform(0, 60, 60)})
    report = ppu.score_table(table.assign(y=spell(table.x > 30)), "y")
    assert_same(reloaded(report), report, table[::7])


@pytest.mark.slow
def test_the_file_holds_only_the_sample_and_no_ignored_column_or_text(monkeypatch, tmp_path):
    monkeypatch.setattr(training_data, "MAX_ROWS", 300)
    table = simulated.plain(1000, 0)
    words = np.where(table.y == "yes", "zebrafinch", "aardwolf")
    table["note"] = [f"the {word} was seen near gate {n} today" for n, word in enumerate(words)]
    table["secret"], table["salary"] = "hushhush", 123456.789 + np.arange(1000)
    report = ppu.score_table(table[:800], "y", ignore=["secret", "salary"])
    with pytest.warns(ppu.ScoringWarning, match="300 labelled rows.*can be recovered"):
        report.save(tmp_path / "model.ppu")
    model, files = (
        ppu.load_model(tmp_path / "model.ppu"),
        entries((tmp_path / "model.ppu").read_bytes()),
    )
    assert "note" in model.fitted.model.schema.feature_names
    assert model.fitted.training.table.features.n_rows == 300
    assert not any(w in b"".join(files.values()) for w in (b"zebrafinch", b"hushhush", b"123456."))
    assert not np.isin(table.salary, np.load(io.BytesIO(files["float64.npy"]))).any()
    assert_same(model, report, table[800:].assign(x7=lambda new: new.x0 * 0 + 9e3))


def test_a_blank_column_is_refused_by_name(saved, next_week):
    with pytest.raises(ppu.InputError, match="needs 'months'"):
        saved.score(next_week.assign(months=np.nan))


def test_what_needs_the_labelled_table_says_so(saved, next_week):
    report = saved.score(next_week[:100].drop(columns="y"))
    for ask in (lambda: report.neighbours(0), lambda: report.by_column("months")):
        with pytest.raises(ppu.InputError, match="a saved model does not hold"):
            ask()


def test_a_fit_with_the_users_model_is_not_saved(table, tmp_path):
    X = table.select_dtypes("number")
    model = LogisticRegression().fit(X[:600], table.y[:600])
    report = ppu.score_table(table[600:800], "y", model=model)
    with pytest.raises(ppu.InputError, match="model= cannot be saved"):
        report.save(tmp_path / "model.ppu")
    assert not list(tmp_path.iterdir())


def test_a_fit_with_a_plug_in_is_not_saved(table, tmp_path):
    ppu.register_classifier("mine", LogisticRegression())
    report = ppu.score_table(table[:100], "y", classifier="mine")
    with pytest.raises(ppu.InputError, match="plug-in 'mine' cannot be saved"):
        report.save(tmp_path / "model.ppu")


def test_a_file_of_version_1_scores_as_it_did_when_it_was_written():
    expected = ppu.read_table(PINNED / "scored_by_version_1.csv")
    new = expected[[name for name in expected if not name.startswith("ppu_")]]
    for name in ("auto", "svm"):
        rows = ppu.load_model(PINNED / f"version_1_{name}.ppu").score(new).rows
        stored = expected.filter(like=f"ppu_{name}_").rename(columns=lambda c: c.split("_", 2)[2])
        for column in ("prediction", "decision", "reason", "set"):
            assert rows[f"ppu_{column}"].tolist() == stored[column].fillna("").tolist()
        assert rows.ppu_error_risk.to_numpy() == pytest.approx(stored.risk.astype(float), abs=1e-3)


def test_the_stored_fields_are_those_of_version_1():
    """A change here needs a new version, and a migration of older files."""
    now = {
        name: [field.name for field in fields(stored.kind) if field.init]
        for name, stored in stored_types().items()
        if is_dataclass(stored.kind) and name not in ("job", "tree")
    }
    pinned = json.loads((PINNED / "version_1_fields.json").read_text())
    assert {name: now[name] for name in pinned} == pinned


def test_other_files_are_refused_and_nothing_is_unpickled(small, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(trap := io.BytesIO(), np.array([Trap()], object))
    files = entries(small)
    later = json.dumps(json.loads(files["model.json"]) | {"version": 2})
    cases = {
        "not a saved model": [pickle.dumps(Trap()), b"", small[:-200], zipped({"a": "b"})],
        "damaged": [
            zipped(files | {"float32.npy": trap.getvalue()}),
            zipped(files | {"float32.npy": files["float32.npy"][:-400]}),
            zipped(files | {"model.json": files["model.json"].replace(b'"stacker"', b'"os"')}),
            small[:5000] + bytes(50) + small[5050:],
        ],
        "version 2.*Upgrade": [zipped(files | {"model.json": later})],
    }
    for words, contents in cases.items():
        for content in contents:
            with pytest.raises(ppu.InputError, match=words):
                ppu.load_model(io.BytesIO(content) if isinstance(content, bytes) else content)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(ppu.InputError, match="Check the path"):
        ppu.load_model(tmp_path / "absent.ppu")


@pytest.mark.parametrize("name", ["int8.npy", "int16.npy", "float32.npy"])
def test_wrong_numbers_under_a_right_checksum_are_refused(small, name):
    files = entries(small)
    numbers = np.load(io.BytesIO(files[name]))
    np.save(changed := io.BytesIO(), np.random.default_rng(0).permutation(numbers))
    with pytest.raises(ppu.InputError, match="damaged"):
        ppu.load_model(zipped(files | {name: changed.getvalue()}))


def test_an_oversized_file_is_refused_before_it_is_unpacked(small, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(ppu.InputError, match="too large"):
        ppu.load_model(io.BytesIO(small))


@pytest.mark.slow
def test_the_commands_save_and_apply_a_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    simulated.churn(600, 0).to_csv("old.csv", index=False)
    simulated.churn(300, 1).drop(columns="y").to_csv("new.csv", index=False)
    fit = "score old.csv --target y --max-error 15% --new new.csv --out live.csv"
    assert main([*fit.split(), "--save-model", "churn.ppu"]) == 0
    assert "can be recovered" in capsys.readouterr().out
    assert main(["apply", "churn.ppu", "new.csv", "--out", "saved.csv", "--json"]) == 0
    assert Path("saved.csv").read_bytes() == Path("live.csv").read_bytes()
    accepted = (pd.read_csv("saved.csv").ppu_decision == "accept").sum()
    assert 0 < json.loads(capsys.readouterr().out)["accepted"] == accepted
    assert main(["apply", "new.csv", "new.csv"]) == 2

"""Each notebook runs in a real kernel, in an empty folder, and what its text says is true."""

import ast
import os
import re
from textwrap import dedent

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

import ppu_core as ppu
from ppu_core.base.paths import APP_ROOT

EXAMPLES = APP_ROOT / "examples"

# The text's claims in the order that it makes them, to be run after the notebook's own cells.
CLAIMS = {
    "lab": """
        assert parts.aleatoric.argmax() == 1 and parts.epistemic.argmax() == 2
        assert ppu.second_order(ensemble.member_proba([[4, -1.5]])).epistemic[0] < 0.02
        assert bands.epistemic[100] > 3 * bands.epistemic[50] and np.ptp(bands.aleatoric) < 1e-9
        assert abs(held["total"] - 0.95) < 0.02 and held["epistemic"] < 0.6
        for measure in (ppu.calibration_error, ppu.log_loss):
            assert measure(softened, y_test) < measure(test, y_test)
        assert ppu.calibration_error(softened, y_test) > 0.02
        assert (softened.argmax(axis=1) == test.argmax(axis=1)).all()
        assert abs(covered["as before"] - 0.9) < 0.02 and covered["moved"] < 0.82
    """,
    "own_models": """
        _, between, near_boundary, one_side = (row for _, row in retrained.iterrows())
        assert between.aleatoric > 3 * between.epistemic
        assert near_boundary.epistemic > 3 * near_boundary.aleatoric
        assert abs(between["flip risk"] - near_boundary["flip risk"]) < 0.1
        assert one_side["flip risk"] < 0.01
        assert probed.idxmax().tolist() == [places[2], places[2], places[3], places[3]]
        row = np.c_[np.linspace(-2, 5, 71), np.full(71, 3.0)]
        boundary = module.eval()(torch.tensor(row).float()).diff().abs().argmin().item()
        for title in ("GradNorm", "TracIn"):
            along = maps[title](row)
            assert along[boundary] < min(along[0], along[-1]) / 2
        assert maps["Data gap"](row)[boundary] > 2
        assert losses.bias["logistic"] > 2 * losses.bias["qda"]
        assert 0.8 < losses.spread["logistic"] / losses.spread["qda"] < 1.25
        assert (report.rows.ppu_prediction == forest.predict(new)).all()
        assert wrong[report.accepted].mean() < 0.05 < wrong.mean()
    """,
    "weekly_scoring": """
        assert report.cautions == [] and report.columns[0].reason == "an identifier"
        by_rate = report.expected_costs().set_index("max_error")
        assert by_rate.accepted[0.02] < by_rate.accepted[0.05] == by_rate.accepted[0.3]
        assert report.at(0.3, max_missed=False).accepted.mean() > by_rate.accepted[0.3]
        assert by_rate.lowest[0.05]
        assert 0.2 < listed.mistyped.mean() < 1
        assert usual.shift is None and "sizes_ordered" in shifted.shift
        assert shifted.accepted < 0.6 * usual.accepted.sum()
        assert unseen.shift is None and abs(unseen.accepted.mean() - usual.accepted.mean()) < 0.05
        assert [audit.verdict for audit in audits.values()] == ["held", "held", "broken"]
        assert audits["Week 2"].overall.error.item() < 0.025
        assert "more labelled rows would lift it" in report.at(0.02).to_html()
    """,
}

# What a student might return, and a part of the hint that it should get.
WRONG_ANSWERS = [
    ("minority_share", "np.mean(p > 0.5)", "majority's share"),
    ("minority_share", "1 - p.mean()", "into a vote"),
    ("minority_share", "0.25", "share of members"),
    ("entropy", "-np.sum(p * np.log2(p))", "in bits"),
    ("entropy", "np.sum(p * np.log(p))", "minus sign"),
    ("entropy", "-np.sum(p * np.log(p))", "p = 0"),
    ("entropy", "misspelt", "NameError"),
    ("split", "np.array(SPLITS[0])[[0, 2, 1]]", "The order is"),
    ("split", "1, [2, 3]", "other order"),
    ("split", "None", "returns nothing"),
    ("total_sd", "aleatoric + epistemic", "Variances add"),
    ("total_sd", "aleatoric**2 + epistemic**2", "is the variance"),
    ("coverage", "np.mean(y - mean <= 1.96 * sd)", "below the band"),
    ("coverage", "np.sum(abs(y - mean) <= 1.96 * sd)", "not a count"),
    ("coverage", "np.mean(abs(y - mean) <= sd)", "1.96"),
    ("overconfidence", "np.mean(proba.argmax(1) == y) - proba.max(1).mean()", "the reverse"),
    ("overconfidence", "abs(np.mean(proba.argmax(1) == y) - proba.max(1).mean())", "argmax"),
    ("with_temperature", "proba ** (1 / T)", "add up to 1"),
    ("with_temperature", "proba**T / (proba**T).sum(1, keepdims=True)", "1 / T"),
    ("cut_off", "np.sort(own)[int((len(own) + 1) * alpha)]", "counts from 0"),
    ("cut_off", "np.sort(own)[int(len(own) * alpha) - 1]", "n + 1"),
    ("cut_off", "'0.3 or so'", "Sort"),
]


def read(name):
    return nbformat.read(EXAMPLES / f"{name}.ipynb", as_version=4)


def code_of(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def run(sources, tmp_path_factory):
    """What each cell printed. An error, a warning or a file that is left behind fails."""
    folder, settings = tmp_path_factory.mktemp("notebook"), tmp_path_factory.mktemp("ipython")
    # Only the notebook's own temporary files are to land in the folder, and not torch's cache.
    places = {"TMPDIR": folder, "IPYTHONDIR": settings, "TORCHINDUCTOR_CACHE_DIR": settings}
    places["PYTHONPATH"] = APP_ROOT
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    local = Config({"KernelManager": {"ip": "127.0.0.1"}})
    client = NotebookClient(notebook, kernel_name="python3", timeout=300, config=local)
    client.execute(cwd=folder, env=os.environ | {key: str(path) for key, path in places.items()})

    assert list(folder.iterdir()) == []
    assert [
        out for cell in notebook.cells for out in cell.outputs if out.get("name") == "stderr"
    ] == []
    return ["".join(out.get("text", "") for out in cell.outputs) for cell in notebook.cells]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One kernel runs the blank lab, and then its exercises again with each kind of answer."""
    notebook = read("lab")
    blanks = {
        re.match(r"def (\w+)", cell.source)[1]: cell.source
        for cell in notebook.cells
        if "exercise" in cell.metadata.get("tags", [])
    }
    solutions = re.findall(r"```python\n(def (\w+).*?)```", notebook.cells[-1].source, re.S)
    rounds = {
        "blank": code_of(notebook),
        "claims": [dedent(CLAIMS["lab"])],
        "solved": [*(f"{code}\ncheck({name})" for code, name in solutions), "show_score()"],
        "wrong": [
            *(blanks[name].replace("...", answer) for name, answer, _ in WRONG_ANSWERS),
            "show_score()",
        ],
    }
    printed = iter(run([cell for cells in rounds.values() for cell in cells], tmp_path_factory))
    return list(blanks), {name: [next(printed) for _ in cells] for name, cells in rounds.items()}


@pytest.mark.slow
def test_the_lab_runs_blank_and_tells_right_answers_from_wrong_ones(lab):
    exercises, printed = lab
    unanswered = [text for text in printed["blank"] if "not answered" in text]
    assert unanswered == [f"{name}: not answered yet.\n" for name in exercises]
    assert printed["blank"][-1] == printed["wrong"][-1] == "0 of 8 are right.\n"
    assert printed["solved"] == [
        *(f"{name}: right!\n" for name in exercises),
        "8 of 8 are right.\n",
    ]

    assert {name for name, _, _ in WRONG_ANSWERS} == set(exercises)
    for (name, _, hint), text in zip(WRONG_ANSWERS, printed["wrong"][:-1], strict=True):
        assert text.startswith(f"{name}: not yet.")
        assert hint in text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["own_models", "weekly_scoring"])
def test_a_notebook_runs_and_its_claims_hold(name, tmp_path_factory):
    run([*code_of(read(name)), dedent(CLAIMS[name])], tmp_path_factory)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_listed_has_no_outputs_and_uses_only_public_names(path):
    notebook = read(path.stem)
    nbformat.validate(notebook)
    assert path.stem in CLAIMS
    assert f"({path.name})" in (EXAMPLES / "README.md").read_text("utf-8")
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)

    code = ast.unparse(ast.parse("\n".join(code_of(notebook))))  # Without the comments.
    assert re.findall(r".*ppu_core.*", code) == ["import ppu_core as ppu"]
    assert set(re.findall(r"\bppu\.(\w+)", code)) <= set(ppu.__all__)

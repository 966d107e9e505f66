import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import ppu_core as ppu
from ppu_core.base.paths import APP_ROOT
from ppu_core.base.registry import plugins, set_plugins
from ppu_core.cli import main
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_maps
from ppu_core.experiments.studies.explore.recipes import recipe
from ppu_core.experiments.studies.lessons import add_lessons, load_lessons
from ppu_core.ui.lessons.course import Course

EXAMPLE = str(APP_ROOT / "examples" / "plugin.py")
START = "import ppu_core as ppu\nppu.register_method('spread', lambda p: p[0, :, 0])\n"
LESSON = 'title = "Mine"\n[[step]]\nask = "?"\nlink = "{}"\ncontrol = "seed"\nexplain = "So."'


@pytest.fixture(autouse=True)
def served(monkeypatch, tmp_path):
    """Holds an entry once the server would have started."""
    calls = []
    monkeypatch.setattr("ppu_core.ui.server.serve", lambda *flags: calls.append(flags))
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.ADDED_FOLDERS", [])
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    return calls


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("def f(:\n", "mine.py, line 3. SyntaxError"),
        ("import not_installed\n", "mine.py, line 3. ModuleNotFoundError"),
        ("raise SystemExit(1)\n", "mine.py, line 3. SystemExit"),
        ("\nppu.register_method('flip', len)\n", "mine.py, line 4. 'flip' is a built-in name"),
        ("@ppu.register_problem\ndef a(n, rng):\n    rng.normal(0, -1)\n", "line 5. ValueError"),
    ],
)
def test_a_broken_file_stops_the_command_with_its_line(rest, message, tmp_path, capsys, served):
    (tmp_path / "mine.py").write_text(START + rest)
    assert main(["app", "--plugin", "mine.py"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not served
    assert not plugins()


def test_a_missing_an_empty_and_a_clashing_file_are_named(tmp_path, capsys, served):
    (tmp_path / "empty.py").write_text("")
    (tmp_path / "mine.py").write_text(START)
    for file, message in [("no.py", "no plug-in"), ("empty.py", "nothing"), ("mine.py", "both")]:
        assert main(["--plugin", EXAMPLE, "--plugin", file]) == 2
        error = capsys.readouterr().err
        assert file in error
        assert message in error
    assert not served


def test_added_lessons_follow_the_others_and_may_name_plugins(tmp_path, capsys, served):
    (tmp_path / "1-mine.toml").write_text(LESSON.format("/?classifier=lda"))
    assert main(["app", "--lessons", "."]) == 2
    assert "--plugin" in capsys.readouterr().err
    before = list(load_lessons()[0])
    assert main(["app", "--lessons", ".", "--plugin", EXAMPLE, "--plugin", EXAMPLE]) == 0
    assert list(load_lessons()[0]) == [*before, "mine"]
    assert served


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("2-mine", LESSON.format("/"), "that of 1-mine.toml"),
        ("figures", LESSON.format("/"), "index of figures"),
        ("bad", 'title = "Open\n', "line 1"),
        ("bad", 'title = "No steps"\nstep = []', "'step' is missing"),
        ("bad", LESSON.format("/nowhere"), "not a page"),
    ],
)
def test_a_broken_or_clashing_lesson_is_named(name, text, message, tmp_path, capsys, served):
    (tmp_path / "1-mine.toml").write_text(LESSON.format("/"))
    (tmp_path / f"{name}.toml").write_text(text)
    assert main(["app", "--lessons", "."]) == 2
    error = capsys.readouterr().err
    assert f"{name}.toml" in error
    assert message in error
    assert not served


@pytest.mark.parametrize("method", ["spread", "near"])
def test_the_downloaded_script_loads_the_plugin_and_gives_the_maps_scores(method, tmp_path):
    near = "ppu.register_method('near', lambda X, points: abs(points - X[0]).sum(axis=1))\n"
    (tmp_path / "mine.py").write_text((APP_ROOT / EXAMPLE).read_text() + near)
    ppu.load_plugin(tmp_path / "mine.py")
    chosen = {"problem": "rings", "classifier": "lda", "method": method, "percentile": True}
    settings = ppu.Settings(chosen | {"n_members": 4, "resolution": 10})
    shown = run_maps(ExploreRequest(settings), StageCache()).landscape
    script, names = recipe(shown, "bootstrap"), {}
    assert str(tmp_path) not in script
    set_plugins({})
    exec(script, names)
    np.testing.assert_allclose(names["scores"], shown.scores)


def test_the_score_command_uses_a_plugin_and_a_settings_file_cannot_load_one(capsys):
    X, y = ppu.Toy("blobs").sample(200, random_state=0)
    pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y}).to_csv("t.csv", index=False)
    own = ["--classifier", "lda", "--method", "spread", "--plugin", EXAMPLE]
    assert main(["score", "t.csv", "--target", "y", *own, "--save-settings", "s.json"]) == 0
    scored = pd.read_csv("t_scored.csv")
    assert (scored.ppu_prediction == y).mean() > 0.85
    assert scored.ppu_spread.max() > 0
    set_plugins({})
    assert main(["score", "t.csv", "--settings", "s.json", "--out", "again.csv"]) == 2
    assert "spread" in capsys.readouterr().err


def test_an_added_lesson_leaves_the_courses_minutes_alone(tmp_path):
    def timing(name):
        link = Mock(peek=lambda what: name if what.name == "lesson" else 1)
        return Course(link, load_lessons()[0]).timing

    before = timing("active")
    (tmp_path / "mine.toml").write_text("minutes = 5\n" + LESSON.format("/"))
    add_lessons(tmp_path)
    assert (timing("active"), timing("mine")) == (before, "5 minutes")

"""What release 0.2.0 told its users to write, or wrote for them, still works.

`links.txt` has the links in its docs, and then whole addresses as its pages wrote them. Its own
code wrote the settings files. `test_course.py` has its lessons.
"""

import json
import re
import shlex
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import streamlit as st

from ppu_core import Job, read_table
from ppu_core.base.paths import APP_ROOT, ASSETS
from ppu_core.cli import main
from ppu_core.experiments.studies import lessons
from ppu_core.ui.controls.link import Link
from tests.support import simulated

RELEASED = Path(__file__).parents[1] / "support" / "release_0.2.0"
LINKS = (RELEASED / "links.txt").read_text("utf-8").split()


def examples(language):
    text = (RELEASED / "examples.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link[:60])
def test_a_link_keeps_every_setting_without_a_complaint(open_page, monkeypatch, link):
    publish = Link.publish
    monkeypatch.setattr(Link, "publish", lambda controls: publish(controls) or st.stop())
    preset = lessons.Preset(link)
    app = open_page(preset.page, urlsplit(link).query)
    assert not app.error
    assert not app.warning
    assert {key: app.query_params.get(key) for key in preset.query} == preset.query


@pytest.mark.slow
@pytest.mark.parametrize("code", examples("python"), ids=range(5))
def test_a_program_runs(code, monkeypatch):
    monkeypatch.chdir(APP_ROOT)
    exec(code, {})


def test_the_lesson_file_shows_its_control(open_page, tmp_path, monkeypatch):
    (tmp_path / "neighbours.toml").write_text(examples("toml")[0])
    monkeypatch.setattr(lessons, "LESSONS", tmp_path)
    app = open_page("lessons", "lesson=neighbours&neighbours.1=15")
    assert not app.error
    assert not app.warning
    assert [slider.value for slider in (*app.main.slider, *app.main.select_slider)] == [15]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.stem)
def test_a_settings_file_opens_whole_and_scores(path, tmp_path, monkeypatch):
    stored = json.loads(path.read_text("utf-8"))
    assert stored.items() <= json.loads(Job.from_json(path.read_bytes()).to_json()).items()

    monkeypatch.chdir(tmp_path)
    table = simulated.with_days(simulated.plain(200, 0), 0, 365, 0)
    table = table.assign(customer=[f"C{row // 2:03d}" for row in range(200)])
    if stored["probabilities"]:
        table = simulated.with_overconfident_model(table)
        table["guess"] = (table.p_yes > 0.5).map({True: "yes", False: "no"})
    table.to_csv("t.csv", index=False)
    assert main(["score", "t.csv", "--settings", str(path)]) == 0
    assert {f"ppu_{name}" for name in stored["methods"]} <= set(read_table("t_scored.csv"))
    assert len(read_table("t_scored_queue.csv")) == stored["budget"]


@pytest.mark.slow
def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders = read_table(ASSETS / "sample_orders.csv")
    orders[:300].to_csv("orders.csv", index=False)
    orders[300:360].drop(columns="returned").to_csv("this_week.csv", index=False)
    for command in (
        "orders.csv --target returned --new this_week.csv --max-error 5% --out scored.xlsx",
        "orders.csv --target returned --ignore price --keep category --no-group --seed 1 "
        "--classifier knn --method flip --percentiles --by payment --focus yes --budget 5 "
        "--save-settings s.json",
    ):
        assert main(["score", *shlex.split(command)]) == 0
    assert len(read_table("scored.xlsx").ppu_decision) == 60
    assert len(read_table("orders_scored.csv").ppu_flip) == 300

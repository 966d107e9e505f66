import pytest

import ppu_core as ppu

QUICK = "classifier=logistic&n_members=4&resolution=20"
VALUES = "sensitivity:values.n_samples"


def notice(app):
    return app.warning[0].value.replace("\\", "").replace("\u2060", "")


def test_it_opens_on_sample_size_with_the_librarys_numbers(open_page):
    app = open_page("sensitivity", QUICK)
    settings = ppu.Settings({"classifier": "logistic", "n_members": 4})
    runs = ppu.run_sweep(ppu.Sweep(settings, {"n_samples": [20, 1000]}))
    few, many = (runs.mean_score[runs.n_samples == size].mean() for size in ("20", "1000"))
    said = f"**falls from {few:.2g} to {many:.2g}** as sample size goes from 20 to 1000."
    assert app.query_params["sweep"] == "n_samples"
    assert any(said in text.value for text in app.markdown)


@pytest.mark.parametrize(
    ("query", "swept"),
    [
        ("n_samples=50", "circular.separation"),
        ("against=n_samples&values.n_samples=20,30", "circular.separation"),
        ("problem=moons&values.moons.separation=1,2", "moons.separation"),
        ("sweep=circular.noise", "circular.noise"),
        ("circular.separation=2", "n_samples"),
    ],
)
def test_no_part_of_a_link_is_lost_to_the_default_sweep(open_page, query, swept):
    app = open_page("sensitivity", f"{QUICK}&n_seeds=1&{query}").run()
    assert not app.warning
    assert app.query_params["sweep"] == swept
    for key, text in (part.split("=") for part in query.split("&")):
        assert app.query_params[key] == text


@pytest.mark.parametrize("control", ["n_samples", "values.circular.separation", "values.n_samples"])
def test_a_lesson_that_names_no_sweep_has_its_control(open_page, tmp_path, monkeypatch, control):
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", tmp_path)
    step = f'ask = "?"\nlink = "/sensitivity?{QUICK}"\ncontrol = "{control}"\nexplain = "So."'
    (tmp_path / "1-mine.toml").write_text(f'title = "Mine"\n[[step]]\n{step}')
    app = open_page("lessons")
    assert f"lessons:mine:1:{control}" in [getattr(one, "key", None) for one in app.main]


@pytest.mark.parametrize(
    ("typed", "kept", "said"),
    [
        ("30, 4o, 50", "30, 50", "“4o” is left out"),
        ("5, 30", "30", "from 20 to 10000"),
        ("20 21 22 23 24 25 26 27 28", "20, 21, 22, 23, 24, 25, 26, 27", "“28” is left out"),
        ("a b c d e 30", "30", "2 other items"),
        ("![x]", "25, 35", "“![x]” is left out"),
        ("", "25, 35", "back at 25, 35"),
    ],
)
def test_a_bad_typed_value_is_named_and_the_good_ones_stay(open_page, typed, kept, said):
    app = open_page("sensitivity", f"{QUICK}&n_seeds=1&values.n_samples=25,35")
    app.text_input(key=VALUES).set_value(typed).run()
    assert said in notice(app)
    assert "![" not in app.warning[0].value
    assert app.text_input(key=VALUES).value == kept
    assert app.query_params["values.n_samples"] == kept.replace(" ", "")
    assert not app.run().warning


def test_a_links_list_loses_only_its_bad_value(open_page):
    app = open_page("sensitivity", f"{QUICK}&n_seeds=1&values.n_samples=30,many,50")
    assert notice(app).count("“many”") == 1
    assert app.query_params["values.n_samples"] == "30,50"


@pytest.mark.parametrize(
    ("noises", "has_maps"), [("0.1,0.2,0.3", True), ("0.1,0.2,0.3,0.4", False)]
)
def test_a_two_way_sweep_speaks_of_maps_only_if_it_has_them(open_page, noises, has_maps):
    axes = f"values.n_samples=20,30&against=circular.noise&values.circular.noise={noises}"
    app = open_page("sensitivity", f"{QUICK}&n_seeds=2&{axes}")
    caption = app.main.caption[-1].value
    assert ("The maps are the first seed's" in caption) == has_maps
    assert ("at most 3 values" in caption) != has_maps
    assert ("sensitivity:shared" in [toggle.key for toggle in app.toggle]) == has_maps

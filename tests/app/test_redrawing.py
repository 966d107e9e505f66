"""The script that a chart offers draws the figure that the chart saves."""

import runpy

import pytest

import ppu_core as ppu
from ppu_core.base.paths import APP_ROOT
from ppu_core.base.registry import plugins, set_plugins
from ppu_core.scoring.job import Job
from ppu_core.ui import downloads
from ppu_core.ui.saving.sources import job_source
from tests.support.painted import messages

KNN = "classifier=knn&n_members=4"
SMALL = "resolution=20&n_samples=50&seed=3"
slow = pytest.mark.slow


def offers(app):
    return [view.offer for view in app.session_state["live"][1].values()]


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("explore", f"{KNN}&{SMALL}&point=0.5,0.5&edits=1_0_0_0.3"),
        ("compare", f"{SMALL}&n_members=4&classifiers=knn"),
        ("decomposition", "view=jensen&truth=1"),
        ("second_order", "view=sandbox&classes=3"),
        ("evidential", "view=honesty"),
        ("titanic", KNN),
        pytest.param("second_order", f"{KNN}&{SMALL}&point=0,0", marks=slow),
        pytest.param(
            "sensitivity", f"{KNN}&resolution=20&n_seeds=2&values.n_samples=20,50", marks=slow
        ),
        pytest.param("lessons", "", marks=slow),
        pytest.param("tracin", f"{SMALL}&view=point", marks=slow),
        pytest.param("scoreboard", f"{KNN}&n_seeds=2&methods=bregman,flip", marks=slow),
    ],
)
def test_every_chart_is_redrawn_by_its_script(open_page, page, query):
    app = open_page(page, query)
    n_charts = len(app.get("plotly_chart")) + len({message["name"] for message in messages(app)})
    assert len(offers(app)) == n_charts > 0
    for offer in offers(app):
        frame, names = len(offer.frames) - 1, {}
        exec(offer.file("py", frame)["text"], names)
        assert names["figure"].to_json() == offer.figure(offer.widths(frame)[-1], frame).to_json()


@slow
@pytest.mark.parametrize(
    ("page", "query"),
    [("regression", "seed=3"), ("calibration", SMALL), ("calibration", f"{SMALL}&view=sets")],
)
def test_a_pages_own_script_also_writes_its_figure(open_page, page, query, monkeypatch, tmp_path):
    files = {}
    monkeypatch.setattr(
        downloads, "download", lambda label, make, name: files.update({label: make})
    )
    [offer] = offers(open_page(page, query))
    monkeypatch.chdir(tmp_path)
    (script := tmp_path / "script.py").write_text(files["Code (Python)"]())
    figure = runpy.run_path(str(script), run_name="__main__")["figure"]
    assert figure.to_json() == offer.figure(2).to_json()
    [written] = tmp_path.glob("*.html")
    assert "Seed 3." in written.read_text()


def test_a_script_loads_the_plugin_that_its_figure_needs(open_page, monkeypatch):
    monkeypatch.chdir(APP_ROOT / "examples")
    before, names = plugins(), {}
    ppu.load_plugin("plugin.py")
    [offer] = offers(open_page("compare", f"{SMALL}&n_members=4&classifiers=lda,knn"))
    script = offer.file("py", 0)["text"]
    set_plugins(before)
    exec(script, names)
    assert names["figure"].to_json() == offer.figure(2).to_json()


def test_a_caption_names_the_source_that_automatic_stands_for(open_page):
    [offer] = offers(open_page("explore", f"{KNN}&{SMALL}"))
    assert "Source of members: Bootstrap of one sample" in offer.source.settings


def test_a_caption_names_the_classifier_that_a_method_has_decided(open_page):
    [offer] = offers(open_page("explore", f"{KNN}&{SMALL}&method=gradnorm"))
    assert "Classifier: Neural network" in offer.source.settings


def test_a_tables_caption_has_its_main_options_and_those_that_were_changed():
    source = job_source(Job("Churn", costs={"Yes": 10}, random_state=4))
    assert {"target: Churn", "max_error: 0.05"} <= set(source.settings)
    assert [phrase.split(":")[0] for phrase in source.settings][4:] == ["costs"]
    assert source.caption.endswith(f"Seed 4. PPU Explorer {ppu.__version__}.")
    assert not source.link


@pytest.mark.parametrize(
    ("link", "options", "message"),
    [
        ("/score", {}, "one of these pages"),
        ("/?table=0123456789-0-1-2", {}, "uploaded table"),
        ("/evidential?view=honesty&sureness=much", {}, "sureness cannot be"),
        ("/evidential?view=honesty&surenes=5", {}, "does not use surenes"),
        ("/evidential?view=honesty", {"name": "coin"}, "It has 'honesty'"),
        ("/evidential?view=honesty", {"frame": 1}, "from 0 to 0"),
    ],
)
def test_what_cannot_be_drawn_is_refused(link, options, message):
    with pytest.raises(ppu.InputError, match=message):
        ppu.page_figure(link, **options)

import pytest

from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.lessons import load_lessons
from ppu_core.ui.pages.claims import run_claims
from tests.support.painted import drawings

LESSON = """
title = "Curves"

[[step]]
ask = "Where is the model unsure?"
link = "/regression?seed={seed}"
control = "n_samples"
explain = "In the gap."

[[step.claim]]
text = "The epistemic band is {{gap}} in the gap and {{among}} among the data."
gap = {{ of = "epistemic", where = "in_gap > 0.5" }}
among = {{ of = "epistemic", where = "in_gap < 0.5" }}
holds = "gap > 2 * among"

[[step.claim]]
text = "More rows take it from {{few}} to {{many}}, and the noise from {{noise}} to {{still}}."
few = {{ of = "epistemic", where = "in_gap < 0.5" }}
many = {{ of = "epistemic", where = "in_gap < 0.5", at = 2000 }}
noise = {{ of = "aleatoric" }}
still = {{ of = "aleatoric", at = 2000 }}
holds = ["many < 0.4 * few", "0.7 * noise < still < 1.4 * noise"]

[[step.claim]]
text = "A line's band holds {{held%}} of the curve."
held = {{ of = "epistemic_coverage", at = {{ model = "linear" }} }}
holds = "held < 0.3"
"""


@pytest.fixture
def write_lesson(tmp_path, monkeypatch):
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", tmp_path)
    return lambda seed: (tmp_path / "1-curves.toml").write_text(LESSON.format(seed=seed))


@pytest.mark.parametrize("seed", range(5))
def test_a_lesson_can_state_the_pages_claims(write_lesson, seed):
    write_lesson(seed)
    findings = run_claims(load_lessons()[0]["curves"].steps[0], StageCache())
    assert [finding.broken for finding in findings] == [()] * 3


def test_a_lesson_shows_the_picture_with_one_control(open_page, write_lesson):
    write_lesson(0)
    app = open_page("lessons")
    assert drawings(app)
    assert not app.warning
    assert not app.slider
    assert [slider.label for slider in app.select_slider] == ["Sample size"]


def test_only_the_chosen_models_options_are_offered_and_linked(open_page):
    app = open_page("regression", "model=linear&degree=3&units=8&gap=0")
    assert drawings(app)
    assert "degree" in app.query_params
    assert not {"units", "length_scale"} & set(app.query_params)
    assert not any("In the gap" in text.value for text in app.markdown)


def test_erasing_everything_can_be_undone(open_page):
    app = open_page("regression", "edits=erase_0_0_99")
    assert "erased" in app.error[0].value
    next(button for button in app.button if button.label == "Undo").click().run()
    assert drawings(app)
    assert not app.error

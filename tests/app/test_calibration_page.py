from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.statements import Claim
from ppu_core.experiments.studies.lessons import load_lessons
from ppu_core.ui.pages.claims import run_claims


def _step(preset, only):
    import streamlit as st

    from ppu_core.ui.controls.preset import PresetControls
    from ppu_core.ui.pages.calibration import PAGE

    def publish(changes):
        st.session_state["changes"] = changes

    look = {"only": only, "area": st.container(), "changed": {}, "on_publish": publish}
    PAGE.picture(PresetControls("step", PAGE.defaults, preset, **look))


def step(only, **preset):
    app = AppTest.from_function(_step, args=(preset, only), default_timeout=60).run()
    assert not app.exception
    return app


def test_a_lesson_offers_the_fitted_temperature_only_beside_its_slider():
    app = step("temperature")
    app.button[0].click().run()
    fitted = app.select_slider[0].value
    assert f"**{fitted:g}**" in app.markdown[0].value
    assert app.session_state["changes"] == {"temperature": f"{fitted:g}"}
    assert not step("shift", temperature="5").button


def test_a_lesson_shows_the_sets_with_one_control():
    app = step("coverage", view="sets", per_class="true")
    assert (len(app.slider), len(app.select_slider), len(app.toggle)) == (1, 0, 0)
    app.slider[0].set_value(0.8).run()
    assert "**80%** is promised" in app.markdown[0].value


def test_a_fit_beyond_the_slider_is_not_offered_as_the_fit(open_page):
    app = open_page("calibration", "circular.noise=0.01")
    assert [button.label for button in app.button] == ["Use the slider's nearest"]


@pytest.mark.parametrize("query", ["temperature=0", "view=sets&coverage=1&n_calibration=4000"])
def test_a_broken_link_falls_back(open_page, query):
    assert "back at its default" in open_page("calibration", query).warning[0].value


@pytest.mark.parametrize(
    ("link", "control", "numbers", "holds"),
    [
        (
            "/calibration",
            "temperature",
            {"raw": {"of": "log_loss"}, "warm": {"of": "log_loss", "at": 6.0}}
            | {"best": {"of": "best_log_loss"}},
            "best < warm < raw",
        ),
        (
            "/calibration?view=sets",
            "per_class",
            {"marginal": {"of": "class_coverage", "take": "min"}}
            | {"each": {"of": "class_coverage", "take": "min", "at": True}},
            "marginal < 0.895 < each",
        ),
    ],
)
def test_a_lesson_can_make_claims(link, control, numbers, holds):
    claim = Claim.parse({"text": "It holds.", "holds": holds} | numbers, control)
    asking = replace(next(iter(load_lessons()[0].values())).steps[0], link=link, control=control)
    (finding,) = run_claims(replace(asking, claims=(claim,)), StageCache())
    assert not finding.broken, finding.values


@pytest.mark.parametrize(("coverage", "is_full"), [(0.95, False), (0.96, True)])
def test_full_sets_are_put_down_to_too_few_rows(open_page, coverage, is_full):
    """Twenty rows can promise 20/21 at most."""
    app = open_page("calibration", f"view=sets&n_calibration=20&coverage={coverage}&resolution=20")
    assert any("every set lists every class" in text.value for text in app.markdown) == is_full

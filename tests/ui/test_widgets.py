"""A film has a frame per position of the thumb, so its values must be the slider's own."""

from decimal import Decimal

import pytest
from streamlit.testing.v1 import AppTest

from ppu_core.base.declarations import AUTO, Number
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.ui.controls.base import Slider
from ppu_core.ui.widgets import slider_values

CASES = {key: (parameter, parameter.default) for key, parameter in PARAMETERS.items()} | {
    "between stops": (Number.at("k", "K", 2, 1, 2, 8), 5),
    "automatic": (Number.at("k", "K", AUTO, 0.1, 1.0), 0.5),
    "between steps": (Number("k", "K", 0.2, 0.1, 0.7, step=0.1), 0.25),
    "uneven end": (Number("k", "K", 1, 1, 10, step=4), 5),
    "above": (Number("k", "K", 1, 1, 10), 12),
    "below": (Number("k", "K", 0.2, 0.1, 0.7, step=0.1), 0.03),
}


def draw_all(cases):
    import streamlit as st

    from ppu_core.ui.widgets import draw_widget, widget_state

    for key, (parameter, value) in cases.items():
        st.session_state[key] = widget_state(parameter, value)
        draw_widget(parameter, value, False, {"key": key})


def test_every_sliders_values_are_those_that_streamlit_offers():
    app = AppTest.from_function(draw_all, args=(CASES,), default_timeout=60).run()
    assert not app.exception
    values = {key: found for key, case in CASES.items() if (found := slider_values(*case))}
    assert values.keys() == {slider.key for slider in (*app.slider, *app.select_slider)}
    for slider in app.slider:
        low, high, step = (Decimal(str(end)) for end in (slider.min, slider.max, slider.step))
        offered = [float(low + at * step) for at in range(int((high - low) / step) + 1)]
        assert values[slider.key] == offered, slider.key
    for slider in app.select_slider:
        assert list(map(CASES[slider.key][0].show, values[slider.key])) == slider.options


@pytest.mark.parametrize(
    ("case", "position"), [("between stops", 2), ("automatic", 2), ("between steps", 1.5)]
)
def test_a_links_value_has_its_place_among_the_sliders(case, position):
    parameter, value = CASES[case]
    slider = Slider.at("k", parameter, "k", slider_values(parameter, value), value)
    assert slider.position == pytest.approx(position)

"""The widget for a declared parameter."""

from typing import Any

import streamlit as st

from ppu_core.base.declarations import Choice, Flag, Number, Parameter, Several, Steps, Values

_LONGEST_SLIDER = 1000  # Steps.


def widget_state(parameter: Parameter, value: Any) -> Any:
    """A value as its widget holds it."""
    if isinstance(parameter, Values):
        return parameter.show(value)
    return list(value) if isinstance(parameter, Several) else value


def slider_values(parameter: Parameter, value: Any) -> list[Any]:
    """The values along a parameter's slider, or none if it has another kind of widget."""
    if isinstance(parameter, Steps):
        return list(parameter.options)
    if isinstance(parameter, Number) and not _is_typed(parameter):
        return parameter.slider_values(value)
    return []


def _is_typed(number: Number) -> bool:
    return not number.stops and (number.high - number.low) / number.step > _LONGEST_SLIDER


def draw_widget(parameter: Parameter, value: Any, segmented: bool, look: dict[str, Any]) -> None:
    label = look.pop("label", parameter.label)
    if isinstance(parameter, Flag):
        st.toggle(label, **look)
    elif isinstance(parameter, Choice):
        look = {"options": list(parameter.options), "format_func": parameter.options.get, **look}
        if isinstance(parameter, Several):
            st.pills(label, selection_mode="multi", wrap=True, **look)
        elif isinstance(parameter, Steps):
            st.select_slider(label, **look)
        elif segmented:
            st.segmented_control(label, required=True, **look)
        else:
            st.selectbox(label, **look)
    elif not isinstance(parameter, Number):
        st.text_input(label, **look)
    elif parameter.stops:
        st.select_slider(label, parameter.slider_values(value), format_func=parameter.spell, **look)
    elif _is_typed(parameter):
        st.number_input(label, parameter.low, parameter.high, step=parameter.step, **look)
    else:
        step = parameter.step if parameter.whole else float(parameter.step)
        # A settings file may hold what the library takes and the app does not offer.
        st.slider(
            label,
            min(parameter.low, value),
            max(parameter.high, value),
            step=step,
            format="%g",
            **look,
        )

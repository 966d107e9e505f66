"""Words on the page."""

import re

import streamlit as st

# Streamlit turns these into links, icons, emoji and arrows even when they are escaped.
_STILL_ACTIVE = re.compile(r":(?=\S)|@|(?<=www)\.|-(?=[->])|[<>](?=[-=])", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Text that Markdown shows as typed."""
    one_line = " ".join(str(text).split())
    parted = _STILL_ACTIVE.sub(lambda found: _WORD_JOINER + found[0] + _WORD_JOINER, one_line)
    return _PUNCTUATION.sub(r"\\\g<0>", parted)


def heading(title: str, summary: str = "") -> None:
    """The page's one line of title, which leaves the room to the charts."""
    st.markdown(
        f"#### {title} &nbsp; :small[:gray[{summary}]]" if summary else f"#### {title}",
        anchors=False,
        width="stretch",
    )


def reading_note(sentence: str, formula: str = "", legend: str = "") -> None:
    """How to read the chart above, with its formula a click away."""
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        st.caption(sentence, width="stretch")
        if formula:
            with st.popover("Formula", type="tertiary"):
                st.latex(formula)
                if legend:
                    st.caption(legend)

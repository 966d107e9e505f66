"""Widgets whose values live in the URL.

Streamlit's built-in binding drops a broken value silently, omits defaults and stores labels.
"""

from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

from ppu_core.ui.controls.base import Controls


class Link(Controls):
    """The controls of a full page."""

    def folded_area(self, label: str) -> AbstractContextManager[Any]:
        return st.sidebar.expander(label)

    def group_label(self, label: str, explanation: str) -> None:
        st.markdown(f"**{label}**", help=explanation)

    def locked_choice(self, label: str, shown: str) -> None:
        st.selectbox(label, [shown], disabled=True)

    def note(self, sentence: str) -> None:
        st.caption(sentence)

    def _read_query(self) -> None:
        incoming = st.query_params.to_dict()
        if _arrivals().get(frozenset(incoming.items()), self._page) != self._page:
            return
        # During quick moves the browser's URL lags behind, so a moved control wins over it.
        if incoming and incoming != self._memory.published and not self._control_moved():
            self._memory.adopt(incoming)
            self._memory.published = incoming

    def _write_query(self) -> None:
        query = {key: text for key, text in self._used.items() if text}
        self._memory.published = query
        if not st.query_params or st.session_state.get("link:page") != self._page:
            st.session_state["link:page"] = _arrivals()[frozenset(query.items())] = self._page
        if st.query_params.to_dict() != query:
            st.query_params.from_dict(query)

    def _control_moved(self) -> bool:
        drawn = self._memory.drawn.items()
        moved = any(st.session_state.get(self._widget_key(key), v) != v for key, v in drawn)
        return moved or self._memory.touches > self._memory.touches_published


def _arrivals() -> dict[frozenset[tuple[str, str]], str]:
    """The query that each visit to a page began with, and that page.

    Streamlit sometimes writes such a query under the path of the page that is being left. Back
    then leads there, and taking it for a link would reset every choice on that page.
    """
    arrivals: dict[frozenset[tuple[str, str]], str] = st.session_state.setdefault(
        "link:arrivals", {}
    )
    return arrivals

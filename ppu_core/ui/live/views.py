"""What the server remembers about each chart or set of maps on a page, and its gestures."""

import math
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import streamlit as st

if TYPE_CHECKING:  # These import torch, and the server starts without it.
    from ppu_core.ui.live.films import Film
    from ppu_core.ui.saving.offers import Offer

Gesture = dict[str, Any]

_MAX_GESTURES = 500
_by_token: WeakValueDictionary[str, "View"] = WeakValueDictionary()


@dataclass(eq=False)
class View:
    """Only its visitor is told the `token`, without which nobody can ask for its `films`
    or for the `offer` of its Save menu.

    The colour `limits` are held for as long as the page's `choices` stay the same. The browser
    sends a gesture again and again until it hears that it was `taken`, so none is lost when a
    redraw is cut short.
    """

    key: str
    token: str = field(default_factory=secrets.token_urlsafe)
    films: dict[str, "Film"] = field(default_factory=dict)
    limits: dict[str, tuple[float, float]] = field(default_factory=dict)
    offer: "Offer | None" = None
    choices: object = None
    on_gesture: Callable[[Gesture], object] = lambda gesture: None
    taken: float = 0
    messages_sent: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


def view_of(page: str, name: str) -> View:
    """The views of any other page are let go, with all that their films refer to."""
    kept_page, views = st.session_state.get("live", (None, {}))
    if kept_page != page:
        st.session_state["live"] = page, (views := {})
    if name not in views:
        views[name] = view = View(f"live:{page}:{name}".replace("_", "-"))
        _by_token[view.token] = view
    return views[name]


def find_film(token: str, name: str) -> "Film | None":
    view = _by_token.get(token)
    return view.films.get(name) if view else None


def find_offer(token: str) -> "Offer | None":
    view = _by_token.get(token)
    return view.offer if view else None


def take_gestures() -> None:
    """Act on each new gesture once, in order. Call it before any control is read."""
    for view in st.session_state.get("live", ("", {}))[1].values():
        sent = (st.session_state.get(view.key) or {}).get("gestures")
        with view.lock:  # A run that is being replaced may still be here.
            for gesture in sent[:_MAX_GESTURES] if isinstance(sent, list) else ():
                if _is_new(gesture, view):
                    view.on_gesture(gesture)
                    view.taken = gesture["id"]


def _is_new(gesture: Any, view: View) -> bool:
    if not (isinstance(gesture, dict) and gesture.get("token") == view.token):
        return False
    return are_numbers(gesture, "id") and gesture["id"] > view.taken


def are_numbers(gesture: Gesture, *names: str) -> bool:
    values = [gesture.get(name) for name in names]
    return all(isinstance(value, int | float) and abs(value) < math.inf for value in values)

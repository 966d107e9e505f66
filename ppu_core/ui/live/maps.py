"""Putting maps on a page.

The component is mounted twice. The visible one comes first, before any work, and stays in place
with the old picture and the gestures. A hidden one then delivers each new picture to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.base.progress import portion
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import FARTHEST
from ppu_core.experiments.engine.requests import Point
from ppu_core.figures.common.painting import Json, painting
from ppu_core.figures.common.scenes import Scene
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.live.films import (
    Film,
    Maps,
    Request,
    Result,
    fingerprint,
    has_film,
)
from ppu_core.ui.live.views import Gesture, are_numbers, view_of
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.saving.offers import offer

_PREVIEW_SHARE = 0.1  # Of the progress bar.

# The address that was first loaded is the one from which Streamlit finds its own files.
_LOADER = """
export default async (component) => {
  const base = performance.getEntriesByType("navigation")[0].name;
  return (await import(new URL("ppu/live/index.js", base))).default(component);
};
"""


@dataclass(frozen=True)
class Pointer:
    """What pointing at a map does. `on_panel` hears which map it was, counted from 0.

    With a `brush`, which is a radius as a share of the map's width, a drag leaves a row of points.
    """

    on_point: Callable[[Point], object]
    on_panel: Callable[[int], object] | None = None
    brush: float = 0


def live_maps(
    controls: Controls,
    maps: Maps[Request, Result],
    request: Request,
    pointer: Pointer | None = None,
    cache: StageCache = SHARED_CACHE,
) -> Result:
    """Compute and show a request's maps, which then follow the sliders that `controls` drew."""

    def films(limits: dict[str, Any]) -> list[Film]:
        sliders = (slider for slider in controls.sliders.values() if has_film(slider, request))
        return [Film(maps, request, slider, cache, dict(limits)) for slider in sliders]

    screen = _Screen(controls, maps.name, fingerprint(request), pointer, films)
    try:
        with progress_bar(f"ppu-progress-{maps.name}") as progress:
            if maps.is_worth_a_preview(request, cache):
                small = maps.small(request, False)
                # With the exact picture's stages, whose ensemble then starts from these members.
                rough = maps.preview(small, cache, cache, portion(progress, 0, _PREVIEW_SHARE))
                screen.show_preview(rough, maps.note(small, ""))
                progress = portion(progress, _PREVIEW_SHARE, 1)
            result = maps.exact(request, cache, progress)
    except InputError:
        screen.show_exact([])
        raise
    screen.show_exact([maps.scene(result)])
    return result


def still_maps(
    controls: Controls,
    name: str,
    scenes: Sequence[Scene],
    pointer: Pointer | None = None,
    *,
    concludes: bool = False,
) -> None:
    """Show maps that are computed already. Several scenes get a control that plays through them.

    With `concludes`, the last scene is the result. It shows first, unless a lesson withholds it.
    """
    _Screen(controls, name, "", pointer, lambda limits: []).show_exact(scenes, concludes)


class _Screen:
    """One run's messages to one set of maps. `subject` names what the exact picture will show."""

    def __init__(
        self,
        controls: Controls,
        name: str,
        subject: str,
        pointer: Pointer | None,
        films: Callable[[dict[str, Any]], list[Film]],
    ) -> None:
        self._controls, self._pointer, self._films = controls, pointer, films
        self._view = view = view_of(controls.page, name)
        self._common: Json = {"name": name, "subject": subject, "token": view.token}
        self._common |= {"clickable": bool(pointer), "brush": pointer.brush if pointer else 0}
        if view.choices != controls.choices:
            view.choices, view.limits = controls.choices, {}
        view.on_gesture = self._on_gesture
        self._component = st.components.v2.component("ppu_maps", js=_LOADER, isolate_styles=False)
        with st.container(gap=None):
            self._send({"mount": True}, key=view.key, on_gestures_change=lambda: None)
            self._deliveries = st.container(key=f"ppu-deliveries-{name}")

    def show_preview(self, scene: Scene, note: str) -> None:
        picture = painting(scene.with_limits(self._view.limits), readouts=False)
        with self._deliveries:
            self._send({"preview": {"picture": picture, "note": note}})

    def show_exact(self, scenes: Sequence[Scene], concludes: bool = False) -> None:
        offer(self._view, self._common["name"], scenes, len(scenes) - 1 if concludes else 0)
        fitted = {key: ends for scene in scenes for key, ends in scene.fitted_limits.items()}
        self._view.limits = held = fitted | self._view.limits
        pictures = [painting(scene.with_limits(held)) for scene in scenes]
        ending = {"concludes": concludes, "withheld": self._controls.withholds_result}
        with self._deliveries:
            self._send({"exact": pictures, "refittable": held != held | fitted} | ending)

    def _send(self, message: Json, **mounting: Any) -> None:
        view = self._view
        films = self._films(view.limits)
        view.films = {film.name: film for film in films}
        view.messages_sent += 1
        sliders = [
            {"key": slider.key, "widget": slider.widget, "position": slider.position}
            | {"count": len(slider.values), "film": film.name}
            for film in films
            for slider in [film.slider]
        ]
        numbered = {"serial": view.messages_sent, "taken": view.taken, "sliders": sliders}
        self._component(data=self._common | numbered | message, **mounting)

    def _on_gesture(self, gesture: Gesture) -> None:
        """A gesture comes from the browser, so one that makes no sense is ignored."""
        kind, pointer = gesture.get("kind"), self._pointer
        if kind == "refit":
            self._view.limits = {}
        elif kind == "rest" and are_numbers(gesture, "position"):
            slider = self._controls.sliders.get(str(gesture.get("key")))
            if slider and 0 <= gesture["position"] < len(slider.values):
                self._controls.rest_on(slider, slider.values[int(gesture["position"])])
        elif kind == "point" and pointer and are_numbers(gesture, "x", "y", "panel"):
            if max(abs(gesture["x"]), abs(gesture["y"])) < FARTHEST / 2:
                pointer.on_point((float(gesture["x"]), float(gesture["y"])))
            if pointer.on_panel and gesture["panel"] >= 0:
                pointer.on_panel(int(gesture["panel"]))

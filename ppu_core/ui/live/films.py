"""Films: a preview of a page's maps at each value of one slider."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, Protocol, Self, TypeVar

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.budget import Work, check_budget, toy_work
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.previews import preview_settings
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.figures.common.painting import Json, painting
from ppu_core.figures.common.scenes import Limits, Scene
from ppu_core.ui.controls.base import Slider
from ppu_core.ui.idle import while_idle

_WORTH_A_PREVIEW_SECONDS = 0.45
_MAX_PREVIEW_SHARE = 0.6  # Of the exact picture's time, which the preview delays.
_FRAMES_PER_ANSWER = 12


class HasSettings(Protocol):
    """A frozen dataclass."""

    @property
    def settings(self) -> Settings: ...

    def with_settings(self, settings: Settings) -> Self: ...


Request = TypeVar("Request", bound=HasSettings)
Result = TypeVar("Result")


def small_request(request: Request, keep_members: bool = False) -> Request:
    return request.with_settings(preview_settings(request.settings, keep_members))


def preview_note(small: HasSettings, where: str = "") -> str:
    settings = small.settings
    members = f", {settings['n_members']} members" * ("proba" in settings.method.needs)
    return f"Preview{where}{members}"


@dataclass(frozen=True)
class Maps(Generic[Request, Result]):
    """A page's maps: `run` computes a result from a request, and `scene` says what it looks like.

    `work` lists the jobs behind a request, from which it is judged slow or not. `small` gives a
    preview's request, and `note` its badge.
    """

    name: str
    run: Callable[[Request, StageCache, Progress], Result]
    scene: Callable[[Result], Scene]
    work: Callable[[Request], Iterable[Work]] = lambda request: [toy_work(request.settings)]
    small: Callable[[Request, bool], Request] = small_request
    note: Callable[[Request, str], str] = preview_note

    def exact(self, request: Request, cache: StageCache, progress: Progress) -> Result:
        result = self.run(request, cache, progress)
        cache.get(self._key("finished", request), lambda: True)
        return result

    def is_worth_a_preview(self, request: Request, cache: StageCache) -> bool:
        """Whether the exact picture is slow but within the budget, and a preview much quicker."""
        if cache.peek(self._key("finished", request)):
            return False
        try:
            seconds = check_budget(self.work(request))
        except InputError:
            return False
        if seconds <= _WORTH_A_PREVIEW_SECONDS:
            return False
        return check_budget(self.work(self.small(request, False))) <= _MAX_PREVIEW_SHARE * seconds

    def preview(
        self, small: Request, cache: StageCache, stages: StageCache, progress: Progress
    ) -> Scene:
        """The scene is kept in `cache`, and the stages that led to it in `stages`."""
        key = self._key("preview", small)
        return cache.get(key, lambda: self.scene(self.run(small, stages, progress)), progress)

    def cached_preview(self, small: Request, cache: StageCache) -> Scene | None:
        return cache.peek(self._key("preview", small))

    def _key(self, kind: str, request: Any) -> Hashable:
        """With a copy, which lacks the rows and the grid that a used request has cached."""
        return kind, self.name, replace(request)


def fingerprint(*parts: object) -> str:
    """Their text counts too, since -1 and -2 have the same hash."""
    return f"{hash((parts, repr(parts))):x}"


def has_film(slider: Slider, request: HasSettings) -> bool:
    """A slider sets one of the settings, or a field of the request. A preview has its own grid."""
    return slider.key != "resolution" and (slider.key in PARAMETERS or hasattr(request, slider.key))


@dataclass(frozen=True)
class Film:
    """The request at each of a slider's values, on the colour scales that the visitor sees."""

    maps: Maps[Any, Any]
    request: Any
    slider: Slider
    cache: StageCache
    limits: dict[str, Limits]

    @cached_property
    def name(self) -> str:
        """The same for as long as the frames are, wherever this slider stands."""
        first = self._at(self.slider.values[0])
        return fingerprint(first, self.slider.key, self.slider.values, *sorted(self.limits.items()))

    def frames(self, near: int, known: Collection[int]) -> dict[int, Json | None]:
        """The frames nearest to a position that are not `known`. May raise `ServerBusy`.

        It computes at most one, so that the next answer can follow the hand. A frame is None if
        its value is refused.
        """
        wanted = sorted(
            set(range(len(self.slider.values))) - set(known), key=lambda at: abs(at - near)
        )
        found: dict[int, Json | None] = {}
        for at in wanted[:_FRAMES_PER_ANSWER]:
            try:
                request = self._at(self.slider.values[at])
                check_budget(self.maps.work(request))  # No preview promises what would be refused.
                small = self.maps.small(request, self.slider.key == "n_members")
                if ready := self.maps.cached_preview(small, self.cache):
                    found[at] = self._frame(at, small, ready)
                    continue
                if not found:
                    found[at] = self._frame(at, small, while_idle(partial(self._compute, small)))
            except InputError:
                found[at] = None
            break
        return found

    def _compute(self, small: Any, progress: Progress) -> Scene:
        return self.maps.preview(small, self.cache, self.cache.scratch, progress)

    def _frame(self, at: int, small: Any, scene: Scene) -> Json:
        value = self.slider.parameter.show(self.slider.values[at])
        picture = painting(scene.with_limits(self.limits), readouts=False)
        return {"picture": picture, "note": self.maps.note(small, f" at {value}")}

    def _at(self, value: Any) -> Any:
        key, request = self.slider.key, self.request
        if key in PARAMETERS:
            return request.with_settings(request.settings | {key: value})
        return replace(request, **{key: value})

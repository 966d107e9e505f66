"""A step's film: its page's exact picture at each value of its control."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from uuid import uuid4

from ppu_core.base.declarations import Parameter
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.studies.claims.statements import Changes
from ppu_core.experiments.studies.explore.edits import EDITS
from ppu_core.experiments.studies.lessons import Step
from ppu_core.ui.export.controls import Control, RecordingControls
from ppu_core.ui.export.frames import Frame
from ppu_core.ui.export.session import Session
from ppu_core.ui.live.views import Gesture, view_of
from ppu_core.ui.pages.catalogue import PAGES

CLICKS_ACROSS = 6

_CLICKING = {"mode", "add"}  # These controls only say what a click will do.


@dataclass
class Film:
    """`frames` are in the order of the control's values. With no control, there is one.

    A slider's frames keep the opening colour scales. Where a frame's own would differ, it is in
    `refitted` with those, under its place.

    `others` are the labelled pictures of the answer that the control cannot reach. Where
    the step is to click, `clicks` has the picture after one click in each square of a grid over
    the map, row by row from the top.
    """

    control: Control | None
    frames: list[Frame]
    refitted: dict[int, Frame] = field(default_factory=dict)
    others: list[tuple[str, Frame]] = field(default_factory=list)
    clicks: list[Frame] = field(default_factory=list)

    @property
    def has_charts(self) -> bool:
        others = (frame for _, frame in self.others)
        return any(frame.charts for frame in (*self.frames, *others, *self.clicks))


def record_film(session: Session, step: Step, progress: Progress = silent) -> Film:
    """Raises `InputError` if the step's opening picture cannot be shown."""
    if step.page not in PAGES:
        raise InputError(f"A lesson cannot show the page of the link {step.link}.")
    recorder = _Recorder(session, step)
    # First, since a slider's frames keep its colour scales, as they do in the app.
    film = Film(None, [recorder.frame({})])
    widget, named = recorder.controls.widget, _named_pictures(step)
    if step.control in _CLICKING:
        film.clicks = recorder.clicks(film.frames[0], progress)
    elif widget:
        values = [changes[step.control] for changes in named if step.control in changes]
        film = recorder.film(widget.control(values), film.frames[0], portion(progress, 0, 0.9))
    elif step.control:
        raise InputError(step.missing_control)
    for changes in named:
        if changes.keys() - ({step.control} if film.control else set()):
            # Clicks keep the colour scales too.
            frame = recorder.frame(changes, "" if film.clicks else repr(changes))
            film.others.append((_described(changes, recorder.controls.parameters), frame))
    if step.query.get(EDITS.name):  # In the app, a button takes the link's edits away.
        film.others.append(("Reset the edits", recorder.frame({EDITS.name: ""}, "reset")))
    return film


def _named_pictures(step: Step) -> list[Changes]:
    """The changes to the link at which the step's claims take their numbers."""
    numbers = [number for claim in step.claims for number in claim.numbers.values()]
    named = [changes for one in numbers for changes in (one.at, one.against) if changes]
    return [changes for at, changes in enumerate(named) if changes not in named[:at]]


def _described(changes: Changes, parameters: Mapping[str, Parameter]) -> str:
    """`parameters` are those that the page read. The claim itself refuses any other key."""
    parts = [
        f"{one.label}: {one.show(one.parse(text))}"
        for key, text in changes.items()
        if (one := parameters.get(key)) and one is not EDITS
    ]
    return "; ".join(["With the answer's clicks"] * (EDITS.name in changes) + parts)


class _Recorder:
    """Runs one step's page. `controls` are those of its last run."""

    controls: RecordingControls

    def __init__(self, session: Session, step: Step) -> None:
        self._session, self._step, self._name = session, step, uuid4().hex

    def frame(self, changes: Changes, scales: str = "", gesture: Gesture | None = None) -> Frame:
        """The colour scales are fitted anew whenever `scales` differs from the last frame's."""
        step = self._step

        def draw() -> RecordingControls:
            controls = RecordingControls(f"export:{self._name}:{scales}", step, changes)
            if gesture:
                view_of(controls.page, gesture["maps"]).on_gesture(gesture)
            PAGES[step.page].picture(controls)
            return controls

        self.controls = self._session.run(draw)
        return Frame.of(self._session.drawn)

    def film(self, control: Control, opening: Frame, progress: Progress) -> Film:
        """A slider skips a value that the app refuses. Any other control shows the reason."""
        frames, slides = {}, control.kind == "slider"
        for at, (text, label) in enumerate(zip(control.values, control.labels, strict=True)):
            progress(at / len(control.values), label)
            try:
                frames[text] = (
                    opening
                    if at == control.opening
                    else self.frame({self._step.control: text}, "" if slides else text)
                )
            except InputError as error:
                if not slides:
                    frames[text] = Frame.refusal(error)
        refitted = {
            at: self.frame({self._step.control: text}, text)
            for at, (text, frame) in enumerate(frames.items())
            if frame.is_refittable
        }
        return Film(control.keeping(frames), list(frames.values()), refitted)

    def clicks(self, opening: Frame, progress: Progress) -> list[Frame]:
        if not (opening.maps and opening.maps[0]["clickable"]):
            return []
        (left, right), (bottom, top) = opening.maps[0]["pictures"][0]["cells"][0]["ranges"]
        shares = [(at + 0.5) / CLICKS_ACROSS for at in range(CLICKS_ACROSS)]
        frames: list[Frame] = []
        for down, across in product(shares, shares):
            progress(len(frames) / CLICKS_ACROSS**2, "clicks")
            point = {"x": left + across * (right - left), "y": top + down * (bottom - top)}
            click = {"kind": "point", "maps": opening.maps[0]["name"], "panel": 0} | point
            frames.append(self.frame({}, gesture=click))
        return frames

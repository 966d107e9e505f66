"""The exported file: the lessons' text, their packed films, and the code that shows them."""

import base64
import gzip
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from posixpath import dirname, join, normpath

import plotly.io
from plotly.offline import get_plotlyjs

from ppu_core import __version__
from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.base.progress import Progress, nth_of, portion, silent
from ppu_core.experiments.studies.course.terms import new_terms
from ppu_core.experiments.studies.lessons import Lesson, Step
from ppu_core.figures.common.templates import templates_in
from ppu_core.ui.export.films import Film, record_film
from ppu_core.ui.export.markup import markdown
from ppu_core.ui.export.session import Session
from ppu_core.ui.lessons.parts import stated_claims

_ARRAY = re.compile(r'(?<=[:,\[])"[A-Za-z0-9+/]{200,}=*"')
_IMPORT = re.compile(r'(?<= from ")(\.\.?/[\w/]+\.js)(?=";)')


@dataclass(frozen=True)
class RecordedStep:
    """`numbers` are the step's claims as sentences in Markdown."""

    step: Step
    film: Film
    numbers: str


def course_html(lessons: Mapping[str, Lesson], progress: Progress = silent) -> str:
    """One page with these lessons, which needs no server and no network."""
    session = Session()
    places = [(name, at) for name, lesson in lessons.items() for at in range(len(lesson.steps))]
    recorded: dict[str, list[RecordedStep]] = {name: [] for name in lessons}
    for index, (name, at) in enumerate(places):
        where = f"{name}, step {at + 1}"
        report = partial(_report, nth_of(progress, index, len(places)), where)
        try:
            recorded[name].append(_record(session, lessons[name].steps[at], report))
        except InputError as error:
            raise InputError(f"Lesson {where} cannot be exported. {error}") from None
    films = [one.film for steps in recorded.values() for one in steps]
    return (
        templates_in(ASSETS, markdown=markdown, packed=_packed)
        .get_template("export/course.html")
        .render(
            lessons=lessons,
            recorded=recorded,
            terms=new_terms(lessons),
            opening=_opening(recorded),
            plotly=_plotly() if any(film.has_charts for film in films) else None,
            modules=_modules("export/course.js"),
            version=__version__,
        )
    )


def _report(progress: Progress, where: str, share: float, task: str) -> None:
    progress(share, f"{where}: {task}")


def _record(session: Session, step: Step, progress: Progress) -> RecordedStep:
    film = record_film(session, step, portion(progress, 0, 0.9))
    progress(0.9, "the answer")
    return RecordedStep(step, film, session.run(partial(stated_claims, step)))


def _opening(recorded: Mapping[str, list[RecordedStep]]) -> str:
    """The fragment of the first step with a slider, or else none."""
    for name, steps in recorded.items():
        for number, one in enumerate(steps, 1):
            if one.film.control and one.film.control.kind == "slider":
                return f"{name}-{number}"
    return ""


def _plotly() -> dict[str, object]:
    themes = {"light": "plotly_white", "dark": "plotly_dark"}
    templates = {
        theme: plotly.io.templates[name].to_plotly_json() for theme, name in themes.items()
    }
    return {"code": get_plotlyjs(), "templates": templates}


def _modules(first: str) -> dict[str, str]:
    """An import map that holds a module of `assets/` and all that it imports.

    A module in a data URL has no folder, so its imports name their files from `assets/`.
    """
    found, waiting = {}, [first]
    while waiting:
        if (name := waiting.pop()) not in found:
            parts = _IMPORT.split((ASSETS / name).read_text(encoding="utf-8"))
            parts[1::2] = [normpath(join(dirname(name), path)) for path in parts[1::2]]
            waiting += parts[1::2]
            code = base64.b64encode("".join(parts).encode()).decode()
            found[name] = f"data:text/javascript;base64,{code}"
    return found


def _packed(value: Film | dict[str, object]) -> str:
    """Gzipped lines of JSON in base64, which `assets/export/packed.js` reads.

    Frames share many arrays, too far apart for gzip to notice. So each array gets one line, and
    the value in the first line refers to it by number.
    """
    arrays: dict[str, int] = {}
    text = _ARRAY.sub(
        lambda found: f'{{"$line":{arrays.setdefault(found[0], len(arrays) + 1)}}}',
        json.dumps(value, default=vars, separators=(",", ":")),
    )
    lines = "\n".join([text, *arrays]).encode()
    return base64.b64encode(gzip.compress(lines, mtime=0)).decode()

"""The thesis's figures and the lessons: text and links, read from `assets/` and added folders."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from ppu_core.base.errors import InputError
from ppu_core.base.paths import APP_ROOT, ASSETS
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.claims.statements import Claim
from ppu_core.experiments.studies.course.glossary import Term, term_named

LESSONS = ASSETS / "lessons"
INDEX = "figures"  # Stands among the lessons' names for the index of the thesis's figures.

ADDED_FOLDERS: list[Path] = []


@dataclass(frozen=True)
class Preset:
    """`link` is an address in the app, with or without the server's name."""

    link: str

    @property
    def page(self) -> str:
        """The name of the page that the link opens, such as "second_order"."""
        return urlsplit(self.link).path.rpartition("/")[2].replace("-", "_") or "explore"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.link).query))

    def address_with(self, changes: dict[str, str]) -> str:
        """Without the server's name. An empty value takes its key out."""
        path = urlsplit(self.link).path.rpartition("/")[2]
        query = {key: text for key, text in (self.query | changes).items() if text}
        return f"/{path}?{urlencode(query)}"


@dataclass(frozen=True)
class Figure(Preset):
    """`caption` says what the link shows, and where that differs from the thesis's figure."""

    number: str
    title: str
    caption: str


@dataclass(frozen=True)
class Step(Preset):
    """`control` is the name, as in the link, of the one setting that the class may move.

    `terms` are explained beside the question, such as those that only the picture uses.
    """

    ask: str
    control: str
    explain: str
    claims: tuple[Claim, ...] = ()
    terms: tuple[Term, ...] = ()

    @property
    def missing_control(self) -> str:
        """What to say if its picture turns out not to read the control."""
        return f"Its control is {self.control!r}, but its picture has no such setting."


@dataclass(frozen=True)
class Lesson:
    """`minutes` is its time in class, or 0 if it states none. The `appendix` follows the course.

    A lesson that a user `added` does not count towards the course's minutes.
    """

    title: str
    steps: tuple[Step, ...]
    minutes: int = 0
    appendix: bool = False
    added: bool = False


def thesis_figures() -> list[Figure]:
    return [Figure(**entry) for entry in _read(ASSETS / "figures.toml")["figure"]]


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by name, in the order of their files, and what is wrong with any that fail."""
    lessons, faults = _load([LESSONS, *ADDED_FOLDERS])
    return lessons, [f"The lesson {path.name} is left out. {why}" for path, why in faults.items()]


def add_lessons(folder: Path) -> None:
    """Offer a folder's lessons after the others, or raise `InputError` naming each broken file."""
    place = folder.expanduser().resolve()
    if not any(place.glob("*.toml")):
        raise InputError(f"{folder} is not a folder with lesson files, whose names end in .toml.")
    if place in (LESSONS.resolve(), *ADDED_FOLDERS):
        return
    _, faults = _load([LESSONS, *ADDED_FOLDERS, place])
    if broken := [
        f"The lesson {folder / path.name} cannot be used. {why}"
        for path, why in faults.items()
        if path.parent == place
    ]:
        raise InputError(" ".join(broken))
    ADDED_FOLDERS.append(place)


def _load(folders: list[Path]) -> tuple[dict[str, Lesson], dict[Path, str]]:
    lessons, faults, owners = {}, {}, {INDEX: "the index of figures"}
    for folder in folders:
        for path in sorted(folder.glob("*.toml")):
            name = path.stem.lstrip("0123456789-") or path.stem
            try:
                if name in owners:
                    raise InputError(f"Its name, {name}, is that of {owners[name]}. Rename it.")
                lesson = _lesson(path)
                if folder != LESSONS:
                    _check_links(lesson)
                lessons[name], owners[name] = lesson, path.name
            except InputError as error:
                faults[path] = str(error)
    return lessons, faults


def _lesson(path: Path) -> Lesson:
    try:
        stored = _read(path)
        if not (steps := tuple(map(_step, stored["step"]))):
            raise KeyError("step")
        minutes, appendix = stored.get("minutes", 0), stored.get("appendix", False)
        if type(minutes) is not int or minutes < 0 or not isinstance(appendix, bool):
            raise ValueError("minutes must be a whole number, and appendix true or false")
        return Lesson(str(stored["title"]), steps, minutes, appendix, path.parent != LESSONS)
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}).") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"It has a fault ({what}). It needs a title, and each [[step]] needs ask, link, "
            "control and explain. Any [[step.claim]] needs text, holds and its numbers."
        ) from None


def _check_links(lesson: Lesson) -> None:
    """A page would fall back to its default, and the step's words would not fit the picture."""
    for number, step in enumerate(lesson.steps, 1):
        if step.page not in {path.stem for path in (APP_ROOT / "pages").glob("*.py")}:
            raise InputError(f"Step {number} links to {step.link}, which is not a page.")
        for key in ("problem", "classifier", "method"):
            try:
                PARAMETERS[key].check(step.query.get(key, PARAMETERS[key].default))
            except InputError as error:
                hint = "If that is a plug-in, load it with --plugin."
                raise InputError(f"In step {number}, {error} {hint}") from None


def _step(stored: dict[str, Any]) -> Step:
    texts = {key: str(value) for key, value in stored.items() if key not in ("claim", "terms")}
    claims = tuple(Claim.parse(claim, texts["control"]) for claim in stored.get("claim", ()))
    urlsplit(texts["link"])  # Raises here for what is not an address, and not on the page.
    listed = stored.get("terms", [])
    terms = tuple(map(term_named, listed if isinstance(listed, list) else [listed]))
    return Step(**texts, claims=claims, terms=terms)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))

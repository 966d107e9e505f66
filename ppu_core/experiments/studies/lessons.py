"""The thesis's figures and the lessons: text and links, read from `assets/`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.experiments.studies.claims.statements import Claim
from ppu_core.experiments.studies.course.glossary import Term, term_named

LESSONS = ASSETS / "lessons"
INDEX = "figures"  # Stands among the lessons' names for the index of the thesis's figures.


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


@dataclass(frozen=True)
class Lesson:
    """`minutes` is its time in class, or 0 if it states none. The `appendix` follows the course."""

    title: str
    steps: tuple[Step, ...]
    minutes: int = 0
    appendix: bool = False


def thesis_figures() -> list[Figure]:
    return [Figure(**entry) for entry in _read(ASSETS / "figures.toml")["figure"]]


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by name, in the order of their files, and what is wrong with any that fail."""
    lessons, faults = {}, []
    for path in sorted(LESSONS.glob("*.toml")):
        try:
            lessons[path.stem.lstrip("0123456789-") or path.stem] = _lesson(_read(path))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            faults.append(
                f"The lesson {path.name} is left out ({error}). It needs a title, and each "
                "[[step]] needs ask, link, control and explain. Any [[step.claim]] needs text, "
                "holds and its numbers."
            )
    return lessons, faults


def _lesson(stored: dict[str, Any]) -> Lesson:
    minutes, appendix = stored.get("minutes", 0), stored.get("appendix", False)
    if type(minutes) is not int or minutes < 0 or not isinstance(appendix, bool):
        raise InputError("minutes must be a whole number, and appendix true or false")
    if not (steps := tuple(map(_step, stored["step"]))):
        raise InputError("it has no step")
    return Lesson(str(stored["title"]), steps, minutes, appendix)


def _step(stored: dict[str, Any]) -> Step:
    texts = {key: str(value) for key, value in stored.items() if key not in ("claim", "terms")}
    claims = tuple(Claim.parse(claim, texts["control"]) for claim in stored.get("claim", ()))
    listed = stored.get("terms", [])
    terms = tuple(map(term_named, listed if isinstance(listed, list) else [listed]))
    return Step(**texts, claims=claims, terms=terms)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))

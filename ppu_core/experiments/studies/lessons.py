"""The thesis's figures and the lessons: text and links, read from `assets/`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from ppu_core.base.paths import ASSETS
from ppu_core.experiments.studies.claims.statements import Claim

LESSONS = ASSETS / "lessons"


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
    """`control` is the name, as in the link, of the one setting that the class may move."""

    ask: str
    control: str
    explain: str
    claims: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def thesis_figures() -> list[Figure]:
    return [Figure(**entry) for entry in _read(ASSETS / "figures.toml")["figure"]]


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by name, in the order of their files, and what is wrong with any that fail."""
    lessons, faults = {}, []
    for path in sorted(LESSONS.glob("*.toml")):
        try:
            stored = _read(path)
            steps = tuple(map(_step, stored["step"]))
            lessons[path.stem.lstrip("0123456789-") or path.stem] = Lesson(
                str(stored["title"]), steps
            )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            faults.append(
                f"The lesson {path.name} is left out ({error}). It needs a title, and each "
                "[[step]] needs ask, link, control and explain. Any [[step.claim]] needs text, "
                "holds and its numbers."
            )
    return lessons, faults


def _step(stored: dict[str, Any]) -> Step:
    texts = {key: str(value) for key, value in stored.items() if key != "claim"}
    claims = tuple(Claim.parse(claim, texts["control"]) for claim in stored.get("claim", ()))
    return Step(**texts, claims=claims)


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))

"""Where the chart that is being drawn comes from: its caption, and the link that redraws it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import urlencode

import ppu_core
from ppu_core.base.declarations import Declaration, Flag, Parameter
from ppu_core.base.registry import Parcel
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.scoring.job import Job
from ppu_core.ui.controls.base import Controls

_OPENING_PAGE = "explore"
_NOT_SETTINGS = {"mode", "add", "table", "seed"}  # Tools, and what the caption says in its own way.
_PLACES = {"point", "marks"}  # On a map of an upload, they may be somebody's row.
_COUNTED = {"edits"}
_MAIN_OPTIONS = {"target", "max_error", "confidence", "classifier"}


@dataclass(frozen=True)
class Source:
    """`settings` are phrases for a caption. A chart of an upload has no `link` that redraws it.

    The link needs the `plugins`, and `owner` names the page for which the server keeps the chart.
    """

    settings: tuple[str, ...] = ()
    seed: int | None = None
    link: str = ""
    plugins: tuple[Declaration, ...] = ()
    owner: str = ""

    @property
    def caption(self) -> str:
        settings = f"{'; '.join(self.settings)}.\n" if self.settings else ""
        seed = "" if self.seed is None else f"Seed {self.seed}. "
        return f"{settings}{seed}PPU Explorer {ppu_core.__version__}."


_current: ContextVar[Callable[[], Source]] = ContextVar("source", default=Source)


@contextmanager
def drawn_from(source: Callable[[], Source]) -> Iterator[None]:
    """Charts that are shown within this block get their caption and link from `source`."""
    token = _current.set(source)
    try:
        yield
    finally:
        _current.reset(token)


def current_source() -> Source:
    return _current.get()()


def with_source(page: str, show: Callable[[Controls], None]) -> Callable[[Controls], None]:
    """A page's `show`, whose charts are described by the controls that it has read."""

    def shown(controls: Controls) -> None:
        with drawn_from(lambda: _page_source(page, controls.used, controls.page)):
            show(controls)

    return shown


def job_source(job: Job) -> Source:
    """A table's options: the main ones, and any that were changed. They hold none of its rows."""
    usual = Job(job.target)
    phrases = [
        f"{one.name}: {_spelled(value)}"
        for one in fields(job)
        for value in [getattr(job, one.name)]
        if one.name in _MAIN_OPTIONS
        or (value != getattr(usual, one.name) and one.name != "random_state")
    ]
    return Source(tuple(phrases), job.random_state)


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {_spelled(item)}".strip() for key, item in value.items())
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def page_path(page: str) -> str:
    return "/" + page.replace("_", "-") * (page != _OPENING_PAGE)


def _page_source(page: str, used: Mapping[str, tuple[Parameter, Any]], owner: str) -> Source:
    query = {key: text for key, (one, value) in used.items() if (text := one.spell(value))}
    values = {key: value for key, (_, value) in used.items()}
    is_upload = "table" in query or "upload" in query.values()
    if "classifier" in values:  # A method or a source of members may overrule the menu.
        settings = Settings({key: values[key] for key in values.keys() & PARAMETERS.keys()})
        values["classifier"] = settings.classifier.name
        if "method" in values:  # Otherwise "Automatic" may mean another source in each panel.
            values["sampling"] = settings.sampling.name
    hidden = _NOT_SETTINGS | (_PLACES if is_upload else set())
    said = {key: used[key][0] for key in query if key not in hidden and values[key] is not False}
    labels = Counter(parameter.label for parameter in said.values())
    phrases = ["Data: an uploaded table"] * ("table" in query) + [
        _phrase(key, one, values[key], labels[one.label] > 1) for key, one in said.items()
    ]
    link = "" if is_upload else f"{page_path(page)}?{urlencode(query, safe=',~')}"
    plugins = Parcel.of(",".join([*query, *query.values()]).split(",")).declared
    return Source(tuple(phrases), values.get("seed"), link, plugins, owner)


def _phrase(key: str, parameter: Parameter, value: Any, is_ambiguous: bool) -> str:
    label = parameter.label + f" ({key})" * is_ambiguous
    if label.isascii():  # A symbol, such as λ, keeps its case.
        label = label[:1].upper() + label[1:]
    if isinstance(parameter, Flag):
        return label
    return f"{label}: {len(value) if key in _COUNTED else parameter.show(value)}"

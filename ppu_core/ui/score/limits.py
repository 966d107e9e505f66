"""The controls of a promise: the error rate, the confidence and the classes' limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from ppu_core.base.wording import percent
from ppu_core.scoring.job import CONFIDENCE, ON_AVERAGE, Job
from ppu_core.scoring.limits import MAX_ERROR, MAX_MISSED, NO_LIMIT, OTHER_CLASSES
from ppu_core.tables.schema.labels import Labels
from ppu_core.ui.score.choices import Choices, ClassNumbers
from ppu_core.ui.uploads import LASTING, remember

_SAME, _ANOTHER, _UNLIMITED = _KINDS = ("The error rate", "Another rate", "No limit")
_LAST_RATE, _LAST_LIMITS = "score:last rate", "score:last limits"
_LIMIT_BOX: dict[str, Any] = {
    "min_value": 1e-4,
    "max_value": 100.0,
    "step": 1.0,
    "help": "100 sets no limit.",
}


@dataclass(frozen=True)
class Tolerance:
    """The rate and the confidence. They are no facts about a table, so a new one keeps them."""

    name: str

    def start_from(self, job: Job, file_id: str | None) -> None:
        """Take the job's values at first, and once for each file that a job came from."""

        def take() -> None:
            self.set_rate(job.max_error)
            st.session_state[f"{self.name}:confidence"] = job.confidence

        if f"{self.name}:rate" not in st.session_state:
            take()
        if file_id:
            remember(f"{self.name}:started", file_id, take)

    def set_rate(self, rate: float) -> None:
        st.session_state[f"{self.name}:rate"] = _as_percent(rate)

    def draw_rate(self, label: str = MAX_ERROR.label) -> float:
        look: dict[str, Any] = {"step": 1.0, "format": "%g", "key": f"{self.name}:rate"}
        rate = _as_rate(st.number_input(f"{label} (%)", 1e-4, 99.9, **look, **LASTING))
        st.session_state[_LAST_RATE] = rate
        return rate

    def draw_confidence(self, saved: float) -> float:
        key = f"{self.name}:confidence"
        options = sorted({*CONFIDENCE.stops, saved, st.session_state[key]})
        confidence: float = st.selectbox(
            CONFIDENCE.label,
            options,
            format_func=lambda level: "On average" if level == ON_AVERAGE else percent(level),
            help=CONFIDENCE.help,
            key=key,
            **LASTING,
        )
        return confidence


def last_limits(labels: Labels) -> Job:
    """The limits that the visitor last worked at in any task, as far as they fit these classes."""
    limits = st.session_state.get(_LAST_LIMITS)
    if isinstance(limits, Mapping):
        known = labels.match(pd.Series(list(limits))) >= 0
        named = zip(limits.items(), known, strict=True)
        limits = {name: limit for (name, limit), fits in named if fits or name == OTHER_CLASSES}
    return Job("", st.session_state.get(_LAST_RATE, MAX_ERROR.default), max_missed=limits)


def draw_class_limits(choices: Choices, labels: Labels, rate: float) -> Any:
    """Gives `max_missed`."""
    st.session_state[_LAST_LIMITS] = limits = _class_limits(choices, labels, rate)
    return limits


def _class_limits(choices: Choices, labels: Labels, rate: float) -> Any:
    saved, is_a_class = choices.start.max_missed, OTHER_CLASSES in labels.keys
    named = dict(saved) if isinstance(saved, Mapping) else {}
    if isinstance(saved, Mapping):
        saved = None if is_a_class else named.pop(OTHER_CLASSES, None)
    kind = choices.pick(
        "Limit on missing each class",
        "limit",
        _KINDS,
        _SAME if saved is None else _UNLIMITED if saved == NO_LIMIT else _ANOTHER,
        help="A row is missed if it is accepted under a wrong label.",
    )
    usual = NO_LIMIT if kind == _UNLIMITED else None
    if kind == _ANOTHER:
        first = _as_percent(rate if saved is None or saved == NO_LIMIT else saved)
        look = {"value": first, "format": "%g", **_LIMIT_BOX, **choices.widget("usual limit")}
        usual = _as_rate(st.number_input(f"{MAX_MISSED.label} (%)", **look))
    percents = {name: _as_percent(limit) for name, limit in named.items()}
    boxes = ClassNumbers(choices, "own limits", labels, percents, _as_percent(rate))
    boxes.draw("Classes with their own limit", "Limit for {} (%)", **_LIMIT_BOX)
    own = {name: _as_rate(limit) for name, limit in boxes.values().items()}
    if not own or usual is None:
        return own or usual
    return dict.fromkeys(map(str, labels.classes) if is_a_class else [OTHER_CLASSES], usual) | own


def _as_percent(rate: float) -> float:
    return round(100.0 * rate, 6)


def _as_rate(percentage: float) -> float:
    return round(percentage / 100, 9)

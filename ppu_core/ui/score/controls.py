"""The sidebar that describes a job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.scoring.external.reading import class_codes
from ppu_core.scoring.job import (
    HELD_OUT,
    MAX_ERROR,
    MEMBER_METHODS,
    PERCENTILES,
    SEED,
    TABLE_CLASSIFIER,
    Job,
)
from ppu_core.tables.names import require_name
from ppu_core.tables.schema.labels import Labels, parse_labels
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import LASTING, Upload, remember
from ppu_core.ui.widgets import draw_widget

_FIND_GROUP, _IF_DRIFTING, _NONE = "(find one)", "(a date, if the rows drift)", "(none)"
_SOURCES = ("Ours, fitted here", "Yours, as probabilities", "Yours, as labels")
_RATE = "score:rate"


class JobControls:
    """Widgets start from `saved` settings, and start again with each new table or settings file.

    The rate is the visitor's tolerance and no fact about a table, so a new table leaves it alone.
    After `draw`, `missing` says what must still be chosen before the job can run, if anything.
    """

    def __init__(self, table: Upload, saved: Any) -> None:
        self._table, self._names = table, list(table.frame.columns)
        self._prefix = f"score:{table.key}:{saved.file_id if saved else ''}"
        self.missing: str | None = None
        if saved:
            self.start = self._with_table_names(Job.from_json(saved.getvalue()))
        else:
            self.start = Job(remember("target", table.key, lambda: guess_target(table.parsed)))
        if _RATE not in st.session_state:
            self.set_rate(self.start.max_error)
        if saved:  # Once for each file.
            remember("saved rate", saved.file_id, lambda: self.set_rate(self.start.max_error))

    def key(self, name: str) -> str:
        return f"{self._prefix}:{name}"

    def widget(self, name: str) -> dict[str, Any]:
        """The keywords of a widget that lasts as long as the table and the settings file do."""
        return {"key": self.key(name), **LASTING}

    def set_rate(self, rate: float) -> None:
        st.session_state[_RATE] = round(100 * rate, 6)

    def draw(self) -> Job:
        target = self._pick("Column to predict", "target", self._names, self.start.target)
        rate = st.number_input(
            f"{MAX_ERROR.label} (%)", 1e-4, 99.9, step=1.0, format="%g", key=_RATE, **LASTING
        )
        others = [name for name in self._names if name != target]
        with st.expander("Column roles"):
            roles = self._roles(others)
        with st.expander("Model"):
            model = self._model(target, others)
        return replace(self.start, target=target, max_error=round(rate / 100, 9), **roles, **model)

    def _roles(self, others: list[str]) -> dict[str, Any]:
        start = self.start
        grouping = _NONE if start.group is False else start.group or _FIND_GROUP
        ignore = self._pick_several("Leave out", "ignore", others, start.ignore)
        keep = self._pick_several("Use even if left out", "keep", others, start.keep)
        group = self._pick(
            "Group",
            "group",
            [_FIND_GROUP, _NONE, *others],
            grouping,
            help="Rows that share its value, such as one customer's, are held out together.",
        )
        time = self._pick(
            "Time",
            "time",
            [_IF_DRIFTING, _NONE, *others],
            _NONE if start.time is False else start.time or _IF_DRIFTING,
            help="The evidence then comes from the latest rows, scored by members trained on "
            "earlier ones.",
        )
        time = {_IF_DRIFTING: None, _NONE: False}.get(time, time)
        group = {_FIND_GROUP: None, _NONE: False}.get(group, group)
        return {"ignore": ignore, "keep": keep, "group": group, "time": time}

    def _model(self, target: str, others: list[str]) -> dict[str, Any]:
        start = self.start
        first = 1 if start.probabilities else 2 if start.prediction else 0
        source = _SOURCES.index(st.radio("Predictions", _SOURCES, first, **self.widget("source")))
        chosen: dict[str, Any] = {"probabilities": {}, "prediction": None, "methods": {}}
        chosen["held_out"] = False
        if source:
            st.caption("The labelled rows must be ones that your model did not train on.")
        if source == 1:
            chosen["probabilities"] = self._probabilities(target, others)
        if source:
            label = "Predicted label" + " (optional)" * (source == 1)
            chosen["prediction"] = self._pick_or_none(label, "label", others, start.prediction)
            chosen["held_out"] = st.toggle(
                HELD_OUT.label, start.held_out, help=HELD_OUT.help, **self.widget("held_out")
            )
        if source == 2 and not chosen["prediction"]:
            self.missing = "Under Model, choose the column that holds your model's labels."
        chosen["classifier"] = self._pick(
            "Second opinion" if source else TABLE_CLASSIFIER.label,
            "classifier",
            list(TABLE_CLASSIFIER.options),
            start.classifier,
            format_func=TABLE_CLASSIFIER.show,
        )
        if not source:
            chosen["methods"] = self._methods()
            if chosen["methods"]:
                chosen["percentiles"] = st.toggle(
                    PERCENTILES.label,
                    start.percentiles,
                    help=PERCENTILES.help,
                    **self.widget("percentiles"),
                )
        chosen["random_state"] = st.number_input(
            SEED.label, 0, int(SEED.maximum), start.random_state, **self.widget("seed")
        )
        return chosen

    def _probabilities(self, target: str, others: list[str]) -> dict[str, str]:
        labels: Labels = parse_labels(self._table.frame[target], target)
        saved: dict[int, str] = {}
        if target == self.start.target and self.start.probabilities:
            codes = class_codes(list(self.start.probabilities), labels, "The settings file")
            saved = dict(zip(codes.tolist(), self.start.probabilities.values(), strict=True))
        picked = {
            str(name): self._pick_or_none(
                f"Probability of {plain(name)}", f"p:{target}:{code}", others, saved.get(code)
            )
            for code, name in enumerate(labels.classes)
        }
        columns = {name: column for name, column in picked.items() if column}
        if len(columns) < len(picked) - 1:
            self.missing = "Under Model, choose a probability column for all classes but one."
            return {}
        return columns

    def _methods(self) -> dict[str, dict[str, Any]]:
        names = self._pick_several(
            "Add scores as columns",
            "methods",
            list(MEMBER_METHODS),
            list(self.start.methods),
            format_func=lambda name: MEMBER_METHODS[name].label,
        )
        chosen = {}
        for name in names:
            method = MEMBER_METHODS[name]
            options = chosen[name] = method.options(self.start.methods.get(name))
            for parameter in method.parameters:
                key = self.key(f"{name}.{parameter.name}")
                st.session_state.setdefault(key, options[parameter.name])
                if parameter.applies(options | {"n_classes": 2}):
                    look = {"key": key, "label": f"{method.label}: {parameter.label}", **LASTING}
                    draw_widget(parameter, st.session_state[key], False, look)
                    options[parameter.name] = st.session_state[key]
        return chosen

    def _pick(self, label: str, name: str, options: Sequence[Any], first: Any, **look: Any) -> Any:
        index = options.index(first) if first in options else 0
        return st.selectbox(label, options, index, **self.widget(name), **look)

    def _pick_or_none(
        self, label: str, name: str, options: Sequence[str], first: str | None, **look: Any
    ) -> str | None:
        picked = self._pick(label, name, [_NONE, *options], first, **look)
        return None if picked == _NONE else picked

    def _pick_several(
        self, label: str, name: str, options: Sequence[str], first: Sequence[str], **look: Any
    ) -> list[str]:
        known = [option for option in first if option in options]
        return st.multiselect(label, options, known, **self.widget(name), **look)

    def _with_table_names(self, job: Job) -> Job:
        """The saved names as this table spells them."""

        def spelled(name: Any) -> Any:
            if not isinstance(name, str):
                return name
            try:
                return require_name(name, self._names, "in this table")
            except InputError as error:
                raise InputError(f"The settings file does not fit. {error}") from None

        single = {
            key: spelled(getattr(job, key)) for key in ("target", "group", "time", "prediction")
        }
        probabilities = {label: spelled(name) for label, name in job.probabilities.items()}
        ignore, keep = tuple(map(spelled, job.ignore)), tuple(map(spelled, job.keep))
        return replace(job, **single, ignore=ignore, keep=keep, probabilities=probabilities)

"""The sidebar that describes a job."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from ppu_core.base.errors import InputError
from ppu_core.scoring.external.reading import class_codes
from ppu_core.scoring.job import (
    HELD_OUT,
    MEMBER_METHODS,
    PERCENTILES,
    SEED,
    TABLE_CLASSIFIER,
    Job,
)
from ppu_core.scoring.saved.loading import SavedModel
from ppu_core.tables.names import match_names, require_name
from ppu_core.tables.schema.labels import Labels, parse_labels
from ppu_core.tables.schema.preparing import guess_target
from ppu_core.ui.score.choices import NONE, Choices
from ppu_core.ui.score.costs import CostControls
from ppu_core.ui.score.limits import Tolerance, draw_class_limits
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import LASTING, Upload, remember
from ppu_core.ui.widgets import draw_widget

_FIND_GROUP, _IF_DRIFTING = "(find one)", "(a date, if the rows drift)"
_SOURCES = ("Ours, fitted here", "Yours, as probabilities", "Yours, as labels")


class Controls:
    """The settings that need no new fit. `costs` is there once they are drawn."""

    costs: CostControls

    def __init__(self, choices: Choices, tolerance: Tolerance, file_id: str | None) -> None:
        self.choices, self.start, self.tolerance = choices, choices.start, tolerance
        tolerance.start_from(self.start, file_id)

    def _promise(self, target: str, labels: Labels | None) -> dict[str, Any]:
        rate, limits = self.tolerance.draw_rate(), None
        with st.expander("Confidence and class limits"):
            confidence = self.tolerance.draw_confidence(self.start.confidence)
            if labels:
                limits = draw_class_limits(self.choices.about(target), labels, rate)
        return {"max_error": rate, "confidence": confidence, "max_missed": limits}

    def _withhold(self, names: list[str]) -> list[str]:
        return self.choices.pick_several(
            "Withhold from explanations",
            "withhold",
            names,
            list(match_names(self.start.withhold, names).values()),
            help="The model still uses these columns, and they stay in the rows.",
        )

    def _from_the_tabs(self, target: str, labels: Labels | None) -> dict[str, Any]:
        """The classes' costs can change only if `labels` are given."""
        choices, about = self.choices, self.choices.about(target)
        self.costs = CostControls(choices, target, labels)
        return self.costs.settings() | {
            "focus": about.value("focus", about.start.focus),
            "budget": choices.value("budget", self.start.budget),
            "explain": choices.value("explain", self.start.explain),
        }


class ModelControls(Controls):
    """Widgets start from the settings that the model was saved with."""

    def __init__(self, model: SavedModel, file_id: str) -> None:
        super().__init__(Choices(f"score:{file_id}", model.job), Tolerance("model"), file_id)
        self._schema = model.fitted.model.schema

    def draw(self) -> Job:
        target, profile = self.start.target, self._schema.profile
        promise = self._promise(target, self._schema.labels)
        with st.expander("Column roles"):
            withhold = self._withhold([entry.name for entry in profile if entry.name != target])
        return Job.of(self.start, withhold=withhold, **promise, **self._from_the_tabs(target, None))


class JobControls(Controls):
    """Widgets start from `saved` settings, and start again with each new table or settings file.

    After `draw`, `missing` says what must still be chosen before the job can run, if anything.
    """

    def __init__(self, table: Upload, saved: UploadedFile | None) -> None:
        self._table, self._names = table, list(table.frame.columns)
        self.missing: str | None = None
        if saved:
            start = self._with_table_names(Job.from_json(saved.getvalue()))
        else:
            start = Job(remember("target", table.key, lambda: guess_target(table.parsed)))
        file_id = saved.file_id if saved else None
        choices = Choices(f"score:{table.key}:{file_id or ''}", start)
        super().__init__(choices, Tolerance("score"), file_id)

    def draw(self) -> Job:
        target = self.choices.pick("Column to predict", "target", self._names, self.start.target)
        labels = remember("labels", (self._table.key, target), lambda: self._labels(target))
        chosen = self._promise(target, labels) | self._from_the_tabs(target, labels)
        others = [name for name in self._names if name != target]
        with st.expander("Column roles"):
            chosen |= self._roles(others) | {"withhold": self._withhold(others)}
        with st.expander("Model"):
            chosen |= self._model(target, others)
        return replace(self.start, target=target, **chosen)

    def _labels(self, target: str) -> Labels | None:
        """None if the column cannot be a target, which the fit will say."""
        try:
            return parse_labels(self._table.parsed.cells[target], target)
        except InputError:
            return None

    def _roles(self, others: list[str]) -> dict[str, Any]:
        start = self.start
        grouping = NONE if start.group is False else start.group or _FIND_GROUP
        ignore = self.choices.pick_several("Leave out", "ignore", others, start.ignore)
        keep = self.choices.pick_several("Use even if left out", "keep", others, start.keep)
        group = self.choices.pick(
            "Group",
            "group",
            [_FIND_GROUP, NONE, *others],
            grouping,
            help="Rows that share its value, such as one customer's, are held out together.",
        )
        time = self.choices.pick(
            "Time",
            "time",
            [_IF_DRIFTING, NONE, *others],
            NONE if start.time is False else start.time or _IF_DRIFTING,
            help="The evidence then comes from the latest rows, scored by members trained on "
            "earlier ones.",
        )
        time = {_IF_DRIFTING: None, NONE: False}.get(time, time)
        group = {_FIND_GROUP: None, NONE: False}.get(group, group)
        return {"ignore": ignore, "keep": keep, "group": group, "time": time}

    def _model(self, target: str, others: list[str]) -> dict[str, Any]:
        start = self.start
        first = 1 if start.probabilities else 2 if start.prediction else 0
        source = _SOURCES.index(
            st.radio("Predictions", _SOURCES, first, **self.choices.widget("source"))
        )
        chosen: dict[str, Any] = {"probabilities": {}, "prediction": None, "methods": {}}
        chosen["held_out"] = False
        if source:
            st.caption("The labelled rows must be ones that your model did not train on.")
        if source == 1:
            chosen["probabilities"] = self._probabilities(target, others)
        if source:
            label = "Predicted label" + " (optional)" * (source == 1)
            chosen["prediction"] = self.choices.pick_or_none(
                label, "label", others, start.prediction
            )
            chosen["held_out"] = st.toggle(
                HELD_OUT.label,
                start.held_out,
                help=HELD_OUT.help,
                **self.choices.widget("held_out"),
            )
        if source == 2 and not chosen["prediction"]:
            self.missing = "Under Model, choose the column that holds your model's labels."
        chosen["classifier"] = self.choices.pick(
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
                    **self.choices.widget("percentiles"),
                )
        chosen["random_state"] = st.number_input(
            SEED.label, 0, int(SEED.maximum), start.random_state, **self.choices.widget("seed")
        )
        return chosen

    def _probabilities(self, target: str, others: list[str]) -> dict[str, str]:
        labels: Labels = parse_labels(self._table.frame[target], target)
        saved: dict[int, str] = {}
        if target == self.start.target and self.start.probabilities:
            codes = class_codes(list(self.start.probabilities), labels, "The settings file")
            saved = dict(zip(codes.tolist(), self.start.probabilities.values(), strict=True))
        picked = {
            str(name): self.choices.pick_or_none(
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
        names = self.choices.pick_several(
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
                key = self.choices.key(f"{name}.{parameter.name}")
                st.session_state.setdefault(key, options[parameter.name])
                if parameter.applies(options | {"n_classes": 2}):
                    look = {"key": key, "label": f"{method.label}: {parameter.label}", **LASTING}
                    draw_widget(parameter, st.session_state[key], False, look)
                    options[parameter.name] = st.session_state[key]
        return chosen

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
        several: dict[str, Any] = {
            key: tuple(map(spelled, getattr(job, key))) for key in ("ignore", "keep", "withhold")
        }
        return replace(job, **single, **several, probabilities=probabilities)

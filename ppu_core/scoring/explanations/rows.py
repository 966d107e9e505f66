"""The columns that weigh most in a scored table's rows, with their values, and in words."""

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.base.wording import joined, quoted
from ppu_core.scoring.explanations.explainer import SAMPLE_ROWS, Explainer
from ppu_core.scoring.explanations.occlusion import ExplainedMembers
from ppu_core.scoring.fitted_job import FittedJob
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.tables.cells import TEXT, as_text
from ppu_core.tables.names import match_names, require_name
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.schema.roles import ColumnProfile

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

N_NAMED = 3
MIN_PUSH = 0.01

_MAX_CHARACTERS = 40
_BLANK = "blank"
_NONE = -1
_EXPLAINERS: WeakKeyDictionary[TableModel, Explainer] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What pushes one row toward its prediction or its rival. `Report.explain` makes one.

    Attributes
    ----------
    prediction, rival : str
        The predicted class, and the likeliest of the others.
    columns : DataFrame
        Up to three rows, the strongest first: the `column`, its `value` as text, the class that
        it pushes `toward`, and the `push` in log odds, which is positive toward the prediction.
    is_second_opinion : bool
        Whether another model made the prediction. The pushes are always those of our models.
    withholds : bool
        Whether the model uses a column that must not be named.
    """

    prediction: str
    rival: str
    columns: pd.DataFrame
    is_second_opinion: bool
    withholds: bool

    def __repr__(self) -> str:
        return f"<Explanation: {self.summary()}>"

    def summary(self) -> str:
        """The explanation in a few sentences."""
        sentences = []
        for label, role in ((self.prediction, "the prediction"), (self.rival, "its rival")):
            named = self.columns[self.columns.toward == label]
            if cells := [f"{c} = {v}" for c, v in zip(named.column, named.value, strict=True)]:
                sentences.append(f"Toward {role}, {quoted(label)}: {joined(cells)}.")
        if not sentences:
            other = " other" * self.withholds
            sentences.append(
                f"No{other} single column moves this row between {quoted(self.prediction)} and "
                f"{quoted(self.rival)}."
            )
        if self.withholds:
            sentences.append("A withheld column may weigh more.")
        if self.is_second_opinion:
            sentences.append("This explains our second opinion, not your model.")
        return " ".join(sentences)


@dataclass(frozen=True, eq=False)
class _Named:
    """For some rows, the classes at stake, and arrays of (rows, `N_NAMED`), the strongest first.

    Where fewer columns matter, the push is 0.
    """

    predicted: Ints
    rival: Ints
    columns: np.ndarray
    values: np.ndarray
    pushes: Floats

    @property
    def toward(self) -> Ints:
        return np.where(self.pushes > 0, self.predicted[:, None], self.rival[:, None])


def withheld_columns(job: Job, profile: tuple[ColumnProfile, ...]) -> frozenset[str]:
    """The labelled table's columns that the job withholds. An unknown one is refused."""
    names = [entry.name for entry in profile]
    return frozenset(require_name(name, names, "to withhold") for name in job.withhold)


def explain_row(report: "Report", row: int) -> Explanation:
    """For the row at that position, which counts from the end if it is negative."""
    count = len(report.table.scores.risk)
    if not isinstance(row, Integral) or not -count <= row < count:
        raise InputError(f"There is no row {row!r}. Give a position from 0 to {count - 1:,}.")
    named, classes = _name_columns(report, np.array([row % count]), silent), report.class_names
    columns = pd.DataFrame(
        {
            "column": named.columns[0],
            "value": named.values[0],
            "toward": [classes[code] for code in named.toward[0]],
            "push": named.pushes[0].astype(float),
        }
    )
    used = {feature.source for feature in report.fitted.model.schema.features}
    return Explanation(
        classes[named.predicted[0]],
        classes[named.rival[0]],
        columns[columns.push != 0],
        report.table.external is not None,
        bool(used & report.withheld),
    )


def explanation_columns(report: "Report", rows: Ints, progress: Progress = silent) -> np.ndarray:
    """Text of (rows, `N_NAMED`), such as "age = 4 (toward yes)"."""
    named = _name_columns(report, rows, progress)
    whose = ", in our second opinion" if report.table.external else ""
    endings = np.array([f" (toward {name}{whose})" for name in report.class_names], object)
    return np.where(
        named.pushes != 0, named.columns + " = " + named.values + endings[named.toward], ""
    )


def _name_columns(report: "Report", rows: Ints, progress: Progress) -> _Named:
    scores, explainer = report.table.scores, _explainer(report.fitted)
    predicted, others = scores.predicted[rows], scores.proba[rows]
    others[np.arange(len(rows)), predicted] = -1
    rival, names = others.argmax(axis=1), [column.name for column in explainer.columns]
    pushes = _pushes(report, rows, (predicted, rival), progress)
    pushes[:, [name in report.withheld for name in names]] = 0
    pushes[np.abs(pushes) < MIN_PUSH] = 0
    pushes = np.pad(pushes, [(0, 0), (0, max(0, N_NAMED - len(names)))])
    places = np.argsort(-np.abs(pushes), axis=1, kind="stable")[:, :N_NAMED]
    pushes = np.take_along_axis(pushes, places, axis=1)
    places[pushes == 0] = _NONE

    source, values = report.table.source, np.full(places.shape, "", object)
    taken = {entry.name for entry in report.fitted.model.schema.profile} - set(names)
    there = match_names(names, [name for name in source.names if name not in taken])
    for place in np.unique(places[places != _NONE]):
        cells = source.cells[there[names[place]]]
        values[places == place] = _as_shown(cells.iloc[rows[(places == place).any(axis=1)]])
    return _Named(predicted, rival, np.array([*names, ""], object)[places], values, pushes)


def _explainer(fitted: FittedJob) -> Explainer:
    """Fitted when it is first needed, and kept for as long as its model is."""
    if (model := fitted.model) not in _EXPLAINERS:
        reference = fitted.evidence.reference
        sample = fitted.training.sampled(reference.outcomes.rows[:SAMPLE_ROWS])
        members = ExplainedMembers(model.ensembles.main, model.calibration.stacker)
        _EXPLAINERS[model] = Explainer.fit(members, sample, reference.proba[:SAMPLE_ROWS])
    return _EXPLAINERS[model]


def _pushes(report: "Report", rows: Ints, contest: tuple[Ints, Ints], progress: Progress) -> Floats:
    """Each row is explained by the members that scored it."""
    table, fitted = report.table, report.fitted
    explainer, ensembles = _explainer(fitted), fitted.model.ensembles
    pushes = np.zeros((len(rows), len(explainer.columns)), np.float32)
    given = table.new.features if table.new else fitted.training.features

    def fill(which: Bools, members: ExplainedMembers, seen: Features, asked: Ints | None) -> None:
        classes = contest[0][which], contest[1][which]
        pushes[which] = explainer.pushes(members, seen, classes, asked, progress)

    main = ExplainedMembers(ensembles.main, fitted.model.calibration.stacker)
    in_batch = np.isin(rows, table.batch_rows)
    if table.batch and in_batch.any():
        seen = table.batch.features.take(np.searchsorted(table.batch_rows, rows[in_batch]))
        fill(in_batch, main, seen, None)
        pushes[in_batch] *= _were_seen(explainer, given.take(rows[in_batch]), seen)
    if (held_out := ~in_batch).any() and ensembles.backtest:
        latest = np.isin(rows, fitted.training.evaluation_rows)
        backtest = ExplainedMembers(ensembles.backtest, main.stacker)
        fill(latest, backtest, given.take(rows[latest]), None)
        main = ExplainedMembers(ensembles.main, fitted.for_earlier_rows.model.calibration.stacker)
        held_out &= ~latest
    if held_out.any():
        fill(held_out, main, given.take(rows[held_out]), main.that_held_out(rows[held_out]))
    return pushes


def _were_seen(explainer: Explainer, given: Features, seen: Features) -> Bools:
    """(rows, columns). A value that was set aside after a shift had no part in the prediction."""

    def same(name: str) -> Bools:
        ours, theirs = given[name], seen[name]
        return (ours.values == theirs.values) | (ours.missing() & theirs.missing())

    each = (np.all([same(name) for name in c.features.names], axis=0) for c in explainer.columns)
    return np.column_stack(list(each))


def _as_shown(cells: pd.Series) -> np.ndarray:
    """As the table writes them, on one short line."""
    if pd.api.types.is_float_dtype(cells):
        cells = cells.map(_number, na_action="ignore").astype(TEXT)
    text = as_text(cells).to_pandas().fillna("").str.replace(r"\s+", " ", regex=True).str.strip()
    text = text.mask(text.str.len() > _MAX_CHARACTERS, text.str[:_MAX_CHARACTERS] + "…")
    return text.mask(text == "", _BLANK).to_numpy(object)


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".") if 1e3 <= abs(value) < 1e15 else f"{value:.6g}"

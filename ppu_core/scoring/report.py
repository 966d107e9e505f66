"""What the user gets back: a scored table, decided at an error rate, with the evidence for it."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.errors import ScoringWarning
from ppu_core.base.progress import Progress, silent
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.scoring.decisions.promise import Promise, class_costs
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.decisions.threshold import OFFERED_RATES
from ppu_core.scoring.decisions.weighted_risk import Threshold
from ppu_core.scoring.diagnostics.cautions import Caution, find_cautions, shift_text
from ppu_core.scoring.diagnostics.costs import expected_costs
from ppu_core.scoring.diagnostics.coverage import Sets
from ppu_core.scoring.diagnostics.performance import Performance
from ppu_core.scoring.diagnostics.queue import Queue, build_queue
from ppu_core.scoring.diagnostics.slices import Breakdown
from ppu_core.scoring.diagnostics.suspects import Suspects, find_suspects
from ppu_core.scoring.explanations.rows import Explanation, explain_row, withheld_columns
from ppu_core.scoring.external.reading import class_codes
from ppu_core.scoring.fitted_job import FittedJob, score_labelled_table, score_new_table
from ppu_core.scoring.job import BUDGET, Job
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import FilePath, check_destination, write_file
from ppu_core.scoring.output.results import with_results
from ppu_core.scoring.saved.saving import model_file, privacy_notice
from ppu_core.scoring.scored_table import ScoredTable
from ppu_core.tables.read.frames import as_frame
from ppu_core.tables.schema.roles import ColumnProfile


@dataclass(frozen=True, eq=False)
class Report:
    """A table's predictions, each accepted or sent to review. `score_table` makes one.

    Start from `rows`, and read `summary()` before you rely on them.

    Attributes
    ----------
    fitted : FittedJob
        The model, its training data, the evidence about it and the decision rule.
    table : ScoredTable
        The scored rows, before any decision.
    job : Job
        The settings, with the error rate that this report is decided at.

    Examples
    --------
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("blobs", separation=2).sample(400, random_state=0)
    >>> table = pd.DataFrame(X, columns=["a", "b"]).assign(y=y)
    >>> report = ppu.score_table(table[:300], "y")
    >>> next_week = report.score(table[300:]).at(0.1)
    >>> len(next_week.rows), bool(next_week.accepted.mean() > 0.9)
    (100, True)
    >>> next_week.queue(1, budget=3).rows.ppu_prediction.tolist()
    [1, 1, 1]
    """

    fitted: FittedJob
    table: ScoredTable
    job: Job

    def __repr__(self) -> str:
        counts = f"{self.accepted.sum():,} of {len(self.accepted):,} rows accepted"
        return f"<Report: {counts}>" + "".join(f"\nCaution: {text}" for text in self.cautions)

    def summary(self) -> str:
        """The result, the promise, any advice, the evidence and the cautions, a line for each."""
        return "\n".join(f"{kind}: {text}" for kind, text in summary.statements(self))

    def score(
        self, new: pd.DataFrame, *, progress: Progress = silent, warn: bool = True
    ) -> "Report":
        """Score another table, with no new fit unless it has not filled in one of the features.

        Parameters
        ----------
        new : DataFrame
            A pandas, polars or Arrow table with the features' columns, in any order.
        progress : callable, optional
            Called with the share that is done and what is being done.
        warn : bool, default=True
            Whether each grave caution is also raised as a `ScoringWarning`.

        Returns
        -------
        Report
            For the rows of `new`, at this report's error rate.
        """
        scored = score_new_table(self.training, as_frame(new), progress, self.fitted)
        report = Report(*scored, self.job)
        if warn:
            report.warn()
        return report

    def at(self, max_error: float | None = None, **settings: Any) -> "Report":
        """Decide the same scores again, with no new fit.

        Parameters
        ----------
        max_error : float, optional
            Another error rate, such as 0.1.
        **settings
            Any of `confidence`, `max_missed`, `review_cost`, `explain`, `withhold`, `focus` and
            `budget`, as `score_table` takes them.

        Returns
        -------
        Report
            A new one. This report is unchanged.
        """
        return replace(self, job=self.job.deciding(max_error, **settings))

    @cached_property
    def promise(self) -> Promise:
        """The `max_error`, `max_missed` and `confidence` that this report is decided at."""
        return Promise.of(self.job, self.fitted.model.schema.labels)

    @property
    def offered_rates(self) -> list[float]:
        """A few usual error rates, and this report's."""
        return sorted({*OFFERED_RATES, self.job.max_error})

    def other_rates(self) -> dict[float, float]:
        """For each of a few error rates, the share of these rows that it would accept."""
        return {rate: float(self.at(rate).accepted.mean()) for rate in self.offered_rates}

    def expected_costs(self) -> pd.DataFrame:
        """Work out what errors and reviews would cost at each of a few error rates.

        An accepted row costs its chance of being of each other class, times the cost of missing
        that class. A reviewed row costs `review_cost`, and is taken to be decided rightly.

        Returns
        -------
        DataFrame
            A row per `max_error`, with the share `accepted`, the expected cost of `errors` and of
            `reviews`, and their `total` over the scored rows. `lowest` marks the cheapest.
        """
        return expected_costs(self)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row and cell of the scored table, in order, with the `ppu_` columns added."""
        return self.some_rows(slice(None))

    def some_rows(self, places: Ints | slice, progress: Progress = silent) -> pd.DataFrame:
        """The same as `rows.iloc[places]`, without building all the rows."""
        return with_results(self, places, progress)

    @property
    def accepted(self) -> Bools:
        """Whether each row is accepted, as an array of shape (rows,)."""
        return self.reasons == Reason.ACCEPTED

    @cached_property
    def reasons(self) -> Ints:
        """Each row's `Reason` for review, as codes of shape (rows,). `ppu_reason` has the words."""
        reasons = self.fitted.decide(self.table, self.promise)
        if self.new_performance and self.new_performance.breach:
            # The labelled rows keep their decisions, as the record of what went wrong.
            unchecked = reasons == Reason.ACCEPTED
            unchecked[self.table.newly_labelled] = False
            reasons[unchecked] = Reason.BROKEN_RATE
        return reasons

    @cached_property
    def threshold(self) -> Threshold:
        """The highest weighted risk that is accepted, after any shift. It is false if none is."""
        return self.fitted.rule.threshold(self.promise, self.table.batch)

    @property
    def cautions(self) -> list[str]:
        """Sentences on what could make the result mislead and what was done, the grave first."""
        return [caution.text for caution in self._cautions]

    @property
    def notes(self) -> list[str]:
        """Sentences on what was skipped or assumed while reading the tables."""
        return summary.notes(self)

    @cached_property
    def shift(self) -> str | None:
        """How the rows to score differ from the labelled ones, in words, or None."""
        return shift_text(self)

    def warn(self) -> None:
        """Raise each grave caution as a `ScoringWarning`."""
        for caution in self._cautions:
            if caution.grave:
                warnings.warn(caution.text, ScoringWarning, stacklevel=3)

    @property
    def training(self) -> TrainingData:
        """The labelled table, as it was prepared for the fit."""
        return self.fitted.training

    @property
    def columns(self) -> tuple[ColumnProfile, ...]:
        """Each column of the labelled table, with its `name`, `kind`, `role` and `reason`."""
        return self.training.table.profile

    @property
    def class_names(self) -> list[str]:
        """The classes as text, in the order of the probabilities."""
        return [str(label) for label in self.training.table.labels.classes]

    @property
    def stacking_weights(self) -> dict[str, float]:
        """The weight of each base model in the probabilities."""
        names = CLASSIFIERS[self.job.classifier].base_models or [self.job.classifier]
        return dict(zip(names, self.fitted.model.calibration.stacker.weights.tolist(), strict=True))

    @cached_property
    def performance(self) -> Performance:
        """How the decisions fare on labelled rows that the models never saw, before any shift.

        It has their `accuracy`, `share_accepted` and `accepted_error`, and a table of `classes`.
        """
        outcomes, threshold = (
            self.fitted.evidence.outcomes,
            self.fitted.rule.threshold(self.promise),
        )
        return Performance(outcomes, threshold, self.promise, self.class_names)

    @cached_property
    def new_performance(self) -> Performance | None:
        """How the decisions fared on the new table, or None if it has no labels."""
        if (outcomes := self.table.new_outcomes()) is None:
            return None
        return replace(self.performance, outcomes=outcomes, threshold=self.threshold)

    def members(self, row: int) -> Floats:
        """The members' probabilities, (members, classes), for the row at position `row`."""
        return self.fitted.member_proba(self.table, range(len(self.reasons))[row])

    def neighbours(self, row: int) -> pd.DataFrame:
        """The labelled rows nearest to the row at position `row`, with their `ppu_distance`."""
        distances, places = self.fitted.neighbours(self.table, range(len(self.reasons))[row])
        return self.training.source.frame.iloc[places].assign(ppu_distance=distances)

    def queue(self, focus: Hashable = None, budget: int | None = None) -> Queue:
        """List the rows that are likeliest to be of one class.

        Parameters
        ----------
        focus : label, optional
            The class that matters. The default is the job's.
        budget : int, optional
            How many rows to list. The default is the job's, which is 100 unless it was set.

        Returns
        -------
        Queue
            Its `rows`, their expected `precision` and `recall`, and a `summary()` in words.
        """
        chosen = {"focus": focus, "budget": budget}
        changes: dict[str, Any] = {key: value for key, value in chosen.items() if value is not None}
        return build_queue(self, replace(self.job, **changes))

    @cached_property
    def sets(self) -> Sets:
        """The conformal sets in `ppu_set`, with their `mean_size`, `by_class()` and `summary()`."""
        return Sets.of(self)

    def suspect_labels(self, budget: int = BUDGET.default) -> Suspects:
        """List the labelled rows that are likeliest to be mislabelled.

        A row is suspect if another class is at least three times as likely as its label.

        Parameters
        ----------
        budget : int, default=100
            How many rows to list at most.

        Returns
        -------
        Suspects
            Its `rows`, by falling `ppu_label_doubt` and with a `ppu_suggested_label`, and a
            `summary()` in words.

        Examples
        --------
        >>> import pandas as pd
        >>> import ppu_core as ppu
        >>> table = pd.DataFrame({"age": [*range(60)] * 2, "adult": "no"})
        >>> table.loc[(table.age >= 18) & (table.index != 50), "adult"] = "yes"
        >>> suspects = ppu.score_table(table, "adult", warn=False).suspect_labels(1)
        >>> suspects.rows[["age", "adult", "ppu_suggested_label"]]
            age adult ppu_suggested_label
        50   50    no                 yes
        """
        return find_suspects(self, budget)

    def explain(self, row: int) -> Explanation:
        """Name the three columns that most push a row toward its prediction or its rival.

        Parameters
        ----------
        row : int
            The row's position in the scored table.

        Returns
        -------
        Explanation
            Its `columns`, with their values and pushes, and a `summary()` in words.

        Examples
        --------
        >>> import pandas as pd
        >>> import ppu_core as ppu
        >>> table = pd.DataFrame({"age": [*range(60)] * 2}).eval("adult = age >= 18")
        >>> ppu.score_table(table, "adult", warn=False).explain(4).summary()
        "Toward the prediction, 'False': age = 4."
        """
        return explain_row(self, row)

    @cached_property
    def withheld(self) -> frozenset[str]:
        """The columns that explanations and reasons do not name."""
        return withheld_columns(self.job, self.fitted.model.schema.profile)

    def by_column(self, name: Hashable) -> pd.DataFrame:
        """Break the error and the share accepted down by the values or ranges of a column.

        The figures are for the new table's labelled rows if it has any, else for held-out rows.

        Parameters
        ----------
        name : str
            Any column of that table, whether or not it is a feature.

        Returns
        -------
        DataFrame
            A row per `group`, with its `rows`, `error`, `accepted` and `accepted_error`. Each
            share has a 90% interval in `_low` and `_high`. `breaks` marks a group whose accepted
            rows exceed the error rate by more than chance explains.
        """
        return self._breakdown.by_column(name)

    def save(self, path: FilePath, *, warn: bool = True) -> None:
        """Write the fitted model and its settings to one file, which `load_model` reads.

        The file holds the feature values of up to 20,000 labelled rows, for the shift checks, so
        guard it as you do the table. It holds no ignored column's values and no free text.

        Parameters
        ----------
        path : str or path-like
            Such as "churn.ppu". The file is written whole or not at all.
        warn : bool, default=True
            Whether a `ScoringWarning` says what the file holds.

        Raises
        ------
        InputError
            If the fit judges a `model=` or uses a plug-in, which a file without code cannot hold.
        """
        content = model_file(self.fitted, self.job)
        write_file(check_destination(path, endings=()), lambda file: file.write(content))
        if warn:
            warnings.warn(privacy_notice(self.fitted), ScoringWarning, stacklevel=2)

    def to_html(self, by: Hashable | Iterable[Hashable] = ()) -> str:
        """Write this report as one HTML page for a reviewer. It needs no network.

        Parameters
        ----------
        by : str or list of str, optional
            Columns to break the evidence down by, before any whose groups break the rate.

        Returns
        -------
        str
            The page, to be saved as UTF-8. It holds no row of either table.
        """
        from ppu_core.figures.report_page import report_html  # The charts need this class.

        return report_html(self, by)

    @cached_property
    def weak_groups(self) -> pd.DataFrame:
        """The rows of `by_column` that break the rate, in any column but the target or a text.

        Without new labels, a saved model looks in the numbers and categories that it holds.
        """
        texts = [column.name for column in self.columns if column.kind == "text"]
        skipped = [self.training.table.target, *self.training.unfilled, *texts]
        if not self.can_break_down:
            return Breakdown.of_saved(self.performance, self.training).weak_groups(skipped)
        return self._breakdown.weak_groups(skipped)

    @property
    def can_break_down(self) -> bool:
        """Whether `by_column` has labelled rows. With a saved model, they must be new ones."""
        return bool(self.new_performance) or not self.training.is_saved

    @cached_property
    def _breakdown(self) -> Breakdown:
        if self.new_performance:
            return Breakdown(self.new_performance, self.table.source)
        return Breakdown(self.performance, self.training.source)

    @cached_property
    def _cautions(self) -> list[Caution]:
        return find_cautions(self)


def make_report(
    training: TrainingData, new: pd.DataFrame | None = None, progress: Progress = silent
) -> Report:
    """Fit a model, and score `new` or else the labelled table itself."""
    check_names(training)
    if new is None:
        return Report(*score_labelled_table(training, progress), training.job)
    return Report(*score_new_table(training, new, progress), training.job)


def check_names(training: TrainingData) -> None:
    """Refuse a class or a column that the job misnames, without waiting for the fit."""
    job, table = training.job, training.table
    Promise.of(job, table.labels)
    class_costs(job, table.labels)
    withheld_columns(job, table.profile)
    if job.focus:
        class_codes([job.focus], table.labels, "The focus")

"""The library's way in to scoring a table."""

from collections.abc import Hashable, Iterable, Mapping
from enum import Enum
from typing import Any

import pandas as pd

from ppu_core.base.progress import Progress, silent
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.scoring.report import Report, make_report
from ppu_core.tables.parse.table import parse_table
from ppu_core.tables.read.frames import as_frame
from ppu_core.tables.schema.roles import Names


class _Unset(Enum):
    """An option that was not given. None cannot say so, since `group=None` is a choice."""

    UNSET = 0

    def __repr__(self) -> str:
        return "<default>"


_UNSET = _Unset.UNSET


def score_table(
    table: pd.DataFrame,
    target: Hashable = None,
    new: pd.DataFrame | None = None,
    max_error: float | None = None,
    *,
    confidence: float | str | _Unset = _UNSET,
    max_missed: float | Mapping[Any, float | None] | _Unset | None = _UNSET,
    costs: Mapping[Any, float] | _Unset = _UNSET,
    review_cost: float | _Unset | None = _UNSET,
    explain: bool | _Unset = _UNSET,
    withhold: Names = _UNSET,
    ignore: Names = _UNSET,
    keep: Names = _UNSET,
    group: Hashable = _UNSET,
    time: Hashable = _UNSET,
    classifier: str | _Unset = _UNSET,
    methods: Iterable[str] | Mapping[str, Mapping[str, Any]] | _Unset = _UNSET,
    percentiles: bool | _Unset = _UNSET,
    probabilities: Mapping[Any, Hashable] | _Unset = _UNSET,
    prediction: Hashable = _UNSET,
    model: Any = None,
    held_out: bool | _Unset = _UNSET,
    focus: Hashable = _UNSET,
    budget: int | _Unset = _UNSET,
    random_state: int | _Unset = _UNSET,
    settings: Job | None = None,
    progress: Progress = silent,
    warn: bool = True,
) -> Report:
    """Fit on a table's labelled rows, and decide which predictions can be accepted.

    With the chosen confidence, the error among accepted rows stays under `max_error`, and so does
    the share of each class that is accepted under a wrong label. That holds for rows like the
    labelled ones. Neither the tables nor `model` are changed.

    Parameters
    ----------
    table : DataFrame
        A pandas, polars or Arrow table, typed or as `read_table` gives it. Rows whose target is
        blank are scored, but not trained on.
    target : str
        The column to predict. It may be left out if `settings` names it.
    new : DataFrame, optional
        Rows to score instead of those of `table`. Its columns are found by name.
    max_error : float, default=0.05
        The highest error rate to accept.
    confidence : float, default=0.9
        How sure it must be that the limits hold. The lowest, 0.5 or "average", holds them on
        average.
    max_missed : float, dict, False or None, default=None
        The highest share of a class to accept under a wrong label: for every class, or for those
        that a dict names, such as `{"Yes": 0.02}`. None uses `max_error`, and False sets no limit.
    costs : dict, optional
        The cost of missing a row of each class, such as `{"Yes": 10, "No": 1}`. Other classes
        cost 1. Each row is then predicted to be of the class with the lowest expected cost.
    review_cost : float, optional
        The cost of reviewing a row, in the same unit, for `Report.expected_costs`.
    explain : bool, default=False
        Whether the rows get the three columns that weigh most in each prediction.
    withhold : str or list of str, optional
        Columns that explanations must not name.
    ignore : str or list of str, optional
        Columns to leave out.
    keep : str or list of str, optional
        Columns to use although they would be left out, as identifiers are.
    group : str, False or None, default=None
        Rows that share this column's value are held out together. None looks for such a column
        and for near copies of a row, and False does neither.
    time : str, False or None, default=None
        Only the latest rows along this column count as evidence. None uses a date column if the
        labelled rows drift along it, and False never does.
    classifier : str, default="auto"
        The name of any classifier that `Ensemble` knows.
    methods : list of str or dict, optional
        Methods to add as `ppu_<method>` columns. A dict gives each one's options.
    percentiles : bool, default=False
        Whether those columns hold ranks among the labelled rows, from 0 to 100.
    probabilities : dict, optional
        To judge another model: the column with its probability of each class, or of all but one.
    prediction : str, optional
        To judge another model: the column with its predicted labels.
    model : scikit-learn classifier, optional
        To judge another model: the model itself, fitted on other rows.
    held_out : bool, default=False
        Whether to trust another model's predictions even if they are implausibly good.
    focus : label, optional
        The class whose likeliest rows `Report.queue` lists.
    budget : int, default=100
        The length of that queue.
    random_state : int, default=0
        The seed of the folds and the models.
    settings : Job, optional
        Saved settings, which take the place of the defaults above. An option given here wins.
    progress : callable, optional
        Called with the share that is done and what is being done. It may raise to stop.
    warn : bool, default=True
        Whether each grave caution is also raised as a `ScoringWarning`.

    Returns
    -------
    Report
        Its `rows` are a pandas frame of the scored rows, with the `ppu_` columns added.

    Raises
    ------
    InputError
        If a table or an option cannot be used. The message names the cause and the fix.

    Examples
    --------
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("blobs", separation=2).sample(300, random_state=0)
    >>> table = pd.DataFrame(X, columns=["a", "b"]).assign(y=y)
    >>> new = pd.DataFrame({"a": [1.0], "b": [-1.0]})
    >>> ppu.score_table(table, "y", new).rows[["ppu_prediction", "ppu_decision"]]
       ppu_prediction ppu_decision
    0               1       accept
    """
    options = {
        "target": _UNSET if target is None else target,
        "max_error": _UNSET if max_error is None else max_error,
        "confidence": confidence,
        "max_missed": max_missed,
        "costs": costs,
        "review_cost": review_cost,
        "explain": explain,
        "withhold": withhold,
        "ignore": ignore,
        "keep": keep,
        "group": group,
        "time": time,
        "classifier": classifier,
        "methods": methods,
        "percentiles": percentiles,
        "probabilities": probabilities,
        "prediction": prediction,
        "held_out": held_out,
        "focus": focus,
        "budget": budget,
        "random_state": random_state,
    }
    job = Job.of(settings, **{name: v for name, v in options.items() if v is not _UNSET})
    progress(0, "Reading the columns")
    new = None if new is None else as_frame(new)
    report = make_report(
        prepare_training_data(parse_table(as_frame(table)), job, model), new, progress
    )
    if warn:
        report.warn()
    return report

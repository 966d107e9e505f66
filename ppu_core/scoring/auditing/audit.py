"""The library's way in to checking stored decisions."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.base.groups import effective_size, join_groups, set_apart
from ppu_core.base.wording import counted, listed, quoted
from ppu_core.scoring.auditing.joining import Join
from ppu_core.scoring.auditing.sampling import labels_depend_on, sampling_cautions
from ppu_core.scoring.auditing.stored import Decisions, StoredTable
from ppu_core.scoring.auditing.verdict import group_text, judge
from ppu_core.scoring.diagnostics.breaches import GROUP_ALARM, Decided, Measured, Verdict
from ppu_core.scoring.diagnostics.grouping import grouping
from ppu_core.scoring.limits import MAX_ERROR, NO_LIMIT, check_max_missed, limits_by_class
from ppu_core.scoring.model.small_classes import MIN_PROTECTED
from ppu_core.tables.parse.parsing import parse_columns
from ppu_core.tables.schema.labels import NO_LABEL, Labels
from ppu_core.tables.schema.roles import Names, as_names


@dataclass(frozen=True, eq=False)
class Audit:
    """Whether stored decisions kept their promise. `audit` makes one.

    Each table has the number of `labelled` rows, how many of them were accepted and `wrong`, the
    rate, its bounds `low` and `high`, its `limit` and its own `verdict`. That is "broken" if `low`
    is above the limit, and "held" if `high` is not.

    Attributes
    ----------
    verdict : {"held", "broken", "inconclusive"}
        "broken" if the error or a class is. "held" if the error held and no class is in doubt.
    overall : DataFrame
        One row, for the `error` among accepted rows.
    classes : DataFrame
        A row per true `class`. `missed` is the share of it that is accepted under a wrong label.
    groups : DataFrame
        The `error` among accepted rows in each `group` of each `column` in `by`.
    findings : list of str
        The verdict and the reasons for it, in sentences.
    cautions : list of str
        Sentences on what could make the verdict mislead.
    notes : list of str
        Sentences on what was skipped or assumed while reading and matching the tables.

    Examples
    --------
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> rows = pd.DataFrame({"y": ["a"] * 30, "ppu_prediction": "a", "ppu_decision": "accept"})
    >>> ppu.audit(rows, "y").findings[0]
    'Inconclusive: these labels show the error neither under its limit nor above it.'
    """

    verdict: Verdict
    overall: pd.DataFrame
    classes: pd.DataFrame
    groups: pd.DataFrame
    findings: list[str]
    cautions: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        cautions = (f"Caution: {text}" for text in self.cautions)
        return "\n".join([*self.findings, *cautions, *(f"Note: {text}" for text in self.notes)])

    def to_json(self) -> str:
        """Every attribute as JSON text, with null for a rate that is unknown or a missing limit."""
        stored = {
            name: json.loads(v.to_json(orient="records")) if isinstance(v, pd.DataFrame) else v
            for name, v in vars(self).items()
        }
        return json.dumps(stored | {"overall": stored["overall"][0]}, indent=2)


def audit(
    scored_rows: pd.DataFrame,
    target: Hashable,
    max_error: float = MAX_ERROR.default,
    *,
    max_missed: float | Mapping[Any, float | None] | None = None,
    labels: pd.DataFrame | None = None,
    key: Hashable = None,
    by: Names = (),
    group: Hashable = None,
) -> Audit:
    """Check stored decisions against the labels that arrived later.

    A batch whose long-run rates are within the limits is called broken at most once in twenty.

    Parameters
    ----------
    scored_rows : DataFrame
        A pandas, polars or Arrow table with `ppu_prediction` and `ppu_decision`, such as
        `Report.rows` or a scored file from `read_table`.
    target : str
        The column of true labels. It is blank where a label has not arrived.
    max_error : float, default=0.05
        The limit on the error among accepted rows.
    max_missed : float, dict, False or None, default=None
        The limit on the share of a class that is accepted under a wrong label: for every class,
        or for those that a dict names. None uses `max_error`, and False sets no limit.
    labels : DataFrame, optional
        Another table to take `target` from.
    key : str, optional
        With `labels`, the column that identifies a row in both tables.
    by : str or list of str, optional
        Columns whose groups are each judged too. The promise is about the average, so a group
        does not change the verdict.
    group : str, optional
        Rows that share this column's value, such as one customer's, are not independent.

    Returns
    -------
    Audit
        Its `verdict` is "held", "broken" or "inconclusive". Print it for the reasons.

    Raises
    ------
    InputError
        If a table or an option cannot be used. The message names the cause and the fix.

    Examples
    --------
    >>> import pandas as pd
    >>> import ppu_core as ppu
    >>> rows = pd.DataFrame({"ppu_prediction": ["Yes", "No"] * 500, "ppu_decision": "accept"})
    >>> rows["Churn"] = ["No", "Yes"] * 15 + ["Yes", "No"] * 485
    >>> ppu.audit(rows, "Churn", max_error=0.05).verdict
    'held'
    >>> ppu.audit(rows, "Churn", max_error=0.01).verdict
    'broken'
    """
    max_error, checked = MAX_ERROR.check(max_error), check_max_missed(max_missed)
    table = StoredTable.of(scored_rows, "the scored rows")
    stored, notes = Decisions.of(table), list(table.attrs.get("notes", ()))
    classes, truth, related = _true_labels(table, stored, target, labels, key, notes)
    if group is not None and group is not False:
        related = _with_group(table, group, related, notes)
    depends_on = labels_depend_on(stored.predicted, stored.risk, stored.accepted, truth != NO_LABEL)
    rows = Decided(truth, stored.predicted, stored.accepted, related, not depends_on)
    cautions = sampling_cautions(rows, depends_on, stored.risk)

    limits = np.array([limit or max_error for limit in limits_by_class(checked, classes)])
    if stored.all_classes:
        cautions += _allow_for_new_classes(classes, len(stored.classes.keys), truth, limits)
    error = rows.error(max_error)
    missed = dict(zip(classes.classes, rows.missed(limits), strict=True))
    groups = _by_group(table, as_names(by), rows, max_error)
    verdict, findings = judge(rows, error, missed)
    findings += [group_text(*names, m) for names, m in groups.items() if m.verdict == "broken"]
    return Audit(
        verdict,
        _table({(len(truth), int(rows.accepted.sum())): error}, ["rows", "accepted"], "error"),
        _table({(name,): measured for name, measured in missed.items()}, ["class"], "missed"),
        _table(groups, ["column", "group"], "error"),
        findings,
        cautions,
        notes,
    )


def _true_labels(
    table: StoredTable,
    stored: Decisions,
    target: Hashable,
    labels: pd.DataFrame | None,
    key: Hashable,
    notes: list[str],
) -> tuple[Labels, Ints, Ints | None]:
    """The classes, each scored row's label, and ids that rows with one key share."""
    if (labels is None) != (key is None):
        raise InputError("Give both the table of labels and the key that joins it, or neither.")
    source = table if labels is None else StoredTable.of(labels, "the labels")
    column = source.text(source.require(target, "to take the true labels from"))
    if labels is None:
        return *stored.with_labels(column), None
    join = Join.of(*(side.text(side.require(key, "to join by")) for side in (table, source)))
    notes += [*(f"Labels: {note}" for note in source.attrs.get("notes", ())), *join.notes]
    classes, codes = stored.with_labels(column.iloc[join.used])
    return classes, join.to_scored(codes, NO_LABEL), set_apart(join.scored, join.scored < 0)


def _with_group(table: StoredTable, name: Hashable, related: Ints | None, notes: list[str]) -> Ints:
    cells = table.text(table.require(name, "to group by"))
    ids = set_apart(pd.factorize(cells)[0], (cells == "").to_numpy())
    ids = ids if related is None else join_groups(related, ids)
    notes.append(
        f"Rows with the same {quoted(cells.name)} are not independent, so "
        f"{counted(len(ids), 'row')} count as {effective_size(ids):,.0f}."
    )
    return ids


def _allow_for_new_classes(classes: Labels, n_known: int, truth: Ints, limits: Floats) -> list[str]:
    """Lifts the limit of a rare new class, so that two mistyped labels do not break a batch."""
    counts = np.bincount(truth[truth >= 0], minlength=len(limits))[n_known:]
    if not len(counts):
        return []
    limits[n_known:][counts < MIN_PROTECTED] = NO_LIMIT
    return [
        f"The model does not know {listed(classes.classes[n_known:].tolist())}, the label of "
        f"{counted(int(counts.sum()), 'row')}. Such a row counts as wrong if it was accepted, and "
        f"a new class has a limit of its own from {MIN_PROTECTED} rows. Correct the spelling, or "
        "fit again with the new class."
    ]


def _by_group(
    table: StoredTable, by: Sequence[Hashable], rows: Decided, limit: float
) -> dict[tuple[str, str], Measured]:
    cells = {name: table.text(name) for name in (table.require(n, "to judge by") for n in by)}
    columns = parse_columns(cells, table.attrs.get("separator"), None)[0] if cells else {}
    members: dict[tuple[str, str], Bools] = {}
    for name, column in columns.items():
        ids, name_of = grouping(column, cells[name], np.arange(len(rows.truth)))
        members |= {(name, name_of(group)): ids == group for group in np.unique(ids)}
    return {names: rows.error(limit, GROUP_ALARM / len(members), m) for names, m in members.items()}


def _table(measured: Mapping[Any, Measured], leading: list[str], rate: str) -> pd.DataFrame:
    rows = [(*names, *astuple(m), m.verdict) for names, m in measured.items()]
    columns = [*leading, "labelled", "wrong", rate, "low", "high", "limit", "verdict"]
    table = pd.DataFrame(rows, columns=columns)
    limited = table.limit < NO_LIMIT
    return table.assign(
        limit=table.limit.where(limited), verdict=table.verdict.where(limited, "no limit")
    )

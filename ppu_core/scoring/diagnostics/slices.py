"""Where the predictions fail: the evidence by the groups or ranges of a column."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.measures.evaluation.risk_coverage import clopper_pearson_upper
from ppu_core.scoring.diagnostics.breaches import bounds
from ppu_core.scoring.diagnostics.grouping import grouping, has_ranges
from ppu_core.scoring.diagnostics.performance import Estimate, Performance
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.names import match_names, require_name
from ppu_core.tables.parse.table import ParsedTable, parse_table

_FALSE_ALARM = 0.1


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The performance on rows of `table`, by any of its columns."""

    performance: Performance
    table: ParsedTable

    @classmethod
    def of_saved(cls, performance: Performance, training: TrainingData) -> "Breakdown":
        """On the rows that a saved model holds, by the features that are table columns."""
        held = performance.outcomes[np.isin(performance.outcomes.rows, training.sample)]
        cells = {training.table.target: training.y[held.rows]} | {
            one.name: pd.Categorical.from_codes(one.values, one.levels)
            if one.is_categorical
            else one.values
            for one in training.sampled(held.rows)
            if one.name == one.source and one.kind not in ("date", "text")
        }
        numbered = replace(held, rows=np.arange(len(held)))
        return cls(replace(performance, outcomes=numbered), parse_table(pd.DataFrame(cells)))

    def by_column(self, name: Hashable) -> pd.DataFrame:
        name = require_name(name, self.table.names, "to break the evidence down by")
        return slice_table(self.performance, *self._grouping(name), len(self.table.names))

    def weak_groups(self, without: Sequence[str]) -> pd.DataFrame:
        """The groups whose accepted rows break the rate, `without` some columns.

        A measurement's range near the boundary always holds the riskiest accepted rows, so a
        range is listed only if it does worse than its risks said.
        """
        columns = self.table.columns
        found: dict[str, pd.DataFrame] = {}
        skipped = match_names(without, list(columns)).values()
        for name, column in columns.items():
            if name in skipped:
                continue
            groups, name_of = self._grouping(name)
            # The first column is kept, to give an empty result its shape.
            if not found or may_break(self.performance, groups, len(columns)):
                table = slice_table(self.performance, groups, name_of, len(columns))
                found[name] = table[table.surprising if has_ranges(column) else table.breaks]
        if not found:
            return pd.DataFrame(columns=["column", "group", "accepted_error"])
        weak = pd.concat(found, names=["column", None]).reset_index(level=0)
        return weak.sort_values("accepted_error_low", ascending=False)

    def _grouping(self, name: str) -> tuple[Ints, Callable[[int], str]]:
        rows = self.performance.outcomes.rows
        return grouping(self.table.columns[name], self.table.cells[name], rows)


def may_break(performance: Performance, groups: Ints, n_columns: int) -> bool:
    """A quick screen: would any group break the rate if all its rows were independent?"""
    accepted = performance.accepted
    counts = np.bincount(groups[accepted]).astype(np.float64)
    right = np.bincount(groups[accepted], ~performance.outcomes.wrong[accepted]) / counts.clip(1)
    return bool(
        (
            1 - clopper_pearson_upper(right, counts, _FALSE_ALARM / n_columns)
            > performance.max_error
        ).any()
    )


def slice_table(
    performance: Performance, groups: Ints, name_of: Callable[[int], str], n_columns: int
) -> pd.DataFrame:
    """A row per group, with 90% intervals.

    `breaks` marks a group whose accepted rows are wrong more often than the chosen rate, beyond
    what chance explains when every group of all `n_columns` is looked at. `surprising` marks
    one where they are also wrong more often than their risks said.
    """
    present, is_accepted, rows = np.unique(groups), performance.accepted, []
    for group in present:
        in_group = performance.outcomes[groups == group]
        flags = is_accepted[groups == group]
        accepted = in_group[flags]
        row = {"group": name_of(group), "rows": len(in_group)}
        for name, estimate in (
            ("error", Estimate.of(in_group, in_group.wrong)),
            ("accepted", Estimate.of(in_group, flags)),
            ("accepted_error", Estimate.of(accepted, accepted.wrong)),
        ):
            row |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        counts = accepted.wrong.sum(), len(accepted), accepted.groups
        lowest = bounds(*counts, _FALSE_ALARM / n_columns / len(present))[0]
        breaks = lowest > performance.max_error
        likely = bounds(*counts, _FALSE_ALARM / n_columns)[0]
        surprising = breaks and likely > accepted.risk.mean()
        rows.append(row | {"breaks": breaks, "surprising": surprising})
    return pd.DataFrame(rows)

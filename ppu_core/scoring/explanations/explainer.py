"""How far each column pushes a row's log odds, measured by giving the column other values.

That difference counts an interaction in full for every column in it, so a column that only
selects which other one decides would seem as strong as the one that does. Interactions are
therefore shared out by how much each column means on its own, as in a weighted Shapley value.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.models.parallel import map_members
from ppu_core.scoring.explanations.occlusion import (
    ExplainedMembers,
    Replacements,
    even_quantiles,
)
from ppu_core.tables.parse.columns import Features

MAX_COLUMNS = 40
MIN_REPLACEMENTS = 12
SAMPLE_ROWS = 2000

_MAX_PROFILED, _PROFILE_VALUES = 120, 6
_PROFILE_ROWS, _PROFILE_NUMBERS = (24, 240), 2**23
_N_BINS = 8
_MIN_STRENGTH = 0.05  # So that columns which mean nothing on their own share equally.


@dataclass(frozen=True, eq=False)
class Explainer:
    """The `columns` that can be named, and the share of its effect that each one `keeps`.

    Both are settled on labelled rows, so one row's pushes do not depend on the others.
    """

    columns: list[Replacements]
    keeps: Floats

    @classmethod
    def fit(cls, members: ExplainedMembers, sample: Features, proba: Floats) -> "Explainer":
        """From labelled rows in random order, and the model's probabilities for them."""
        columns = Replacements.of_each_column(sample)
        if len(columns) > _MAX_PROFILED:
            columns = [columns[at] for at in _top(_associations(sample, proba), _MAX_PROFILED)]
        total, alone = _profile(members, sample, columns)
        chosen = _top(total, MAX_COLUMNS)
        return cls([columns[at] for at in chosen], _kept_shares(total[chosen], alone[chosen]))

    def pushes(
        self,
        members: ExplainedMembers,
        features: Features,
        contest: tuple[Ints, Ints],
        asked: Ints | None = None,
        progress: Progress = silent,
    ) -> Floats:
        """(rows, columns), toward the first class of each row's `contest` and against the second.

        `asked`, (members, rows), says which members speak for each row. The default is all.
        """
        n_asked = len(members) if asked is None else len(asked)
        # Each member tries other values, so that a column costs about one prediction in all.
        quantiles = even_quantiles(n_asked * -(-MIN_REPLACEMENTS // n_asked)).reshape(-1, n_asked).T
        size = members.rows_per_chunk(features, 1 + len(self.columns) * quantiles.shape[1])

        def by_member(part: slice, member: int) -> tuple[Ints, Floats]:
            turn, rows = member * n_asked // len(members), np.arange(part.start, part.stop)
            rows = rows if asked is None else rows[asked[turn, part] == member]
            if not len(rows):
                return rows, np.empty((0, len(self.columns)))
            change = members.occluded(member, features.take(rows), self.columns, quantiles[turn])
            first, second = (change[:, :, np.arange(len(rows)), of[rows]] for of in contest)
            return rows, (second - first).sum(axis=1).T

        pushes = np.zeros((features.n_rows, len(self.columns)), np.float32)
        for part in chunks(features.n_rows, size, progress, "Explaining the rows"):
            for rows, push in map_members(partial(by_member, part), range(len(members))):
                pushes[rows] += push
        return pushes * (self.keeps / quantiles.size).astype(np.float32)


def _top(values: Floats, count: int) -> Ints:
    return np.argsort(-values, kind="stable")[:count]


def _associations(sample: Features, proba: Floats) -> Floats:
    """For each table column, how much the model's mean probabilities differ between its ranges."""
    outputs = np.column_stack([proba, proba.max(axis=1)])  # Interactions show in the confidence.
    outputs = outputs - outputs.mean(axis=0)
    found: dict[str, float] = {}
    for feature in sample:
        ranks = np.searchsorted(np.sort(feature.values), feature.values, side="right")
        bins = np.unique((ranks - 1) * _N_BINS // sample.n_rows, return_inverse=True)[1]
        if feature.is_categorical or not bins.any():  # A rare value needs a range of its own.
            bins = np.unique(feature.values, return_inverse=True)[1]
        sums = np.array([np.bincount(bins, output) for output in outputs.T])
        between = (sums**2 / np.bincount(bins)).sum() - bins.max() * outputs.var(axis=0).sum()
        name = feature.source
        found[name] = max(found.get(name, -np.inf), between)
    return np.array(list(found.values()))


def _profile(
    members: ExplainedMembers, sample: Features, columns: list[Replacements]
) -> tuple[Floats, Floats]:
    """The variance of each column's effect, and the share of it that is the same in all rows."""
    per_row = len(columns) * _PROFILE_VALUES * len(sample.columns)
    n_rows = min(sample.n_rows, int(np.clip(_PROFILE_NUMBERS // per_row, *_PROFILE_ROWS)))
    parts = np.array_split(np.arange(n_rows), min(n_rows, len(members)))
    quantiles = even_quantiles(_PROFILE_VALUES)
    each = [members.occluded(m, sample.take(r), columns, quantiles) for m, r in enumerate(parts)]
    changes = np.concatenate(each, axis=2)
    changes -= changes.mean(axis=3, keepdims=True)
    # Before centring, so that a rare value counts where a row has it.
    total = (changes**2).mean(axis=(1, 2, 3))
    changes -= changes.mean(axis=1, keepdims=True)
    common, spread = (
        (changes.mean(axis=2) ** 2).mean(axis=(1, 2)),
        (changes**2).mean(axis=(1, 2, 3)),
    )
    alone = np.divide(common, spread, out=np.ones_like(common), where=spread > 1e-9)
    return total, ((n_rows * alone - 1) / (n_rows - 1)).clip(0, 1)  # Less what chance gives.


def _kept_shares(total: Floats, alone: Floats) -> Floats:
    """A column keeps what it does alone, and splits the rest with the others that interact."""
    strength, interacting = np.sqrt(alone) + _MIN_STRENGTH, total * (1 - alone)
    others = (1 - np.eye(len(total))) * interacting
    partner = others @ strength / others.sum(axis=1).clip(1e-12)
    return alone + (1 - alone) * strength / (strength + partner)

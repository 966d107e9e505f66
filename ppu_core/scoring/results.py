"""The `ppu_` columns."""

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.measures.trust import NOISY, SAFE, STATES, UNFAMILIAR
from ppu_core.scoring.given import Given
from ppu_core.scoring.problem import Problem
from ppu_core.scoring.scorer import Scores


def with_results(
    frame: pd.DataFrame,
    places: Ints | slice,
    scores: Scores,
    states: Ints,
    given: Given | None,
    problem: Problem,
    unproven_below: float,
) -> pd.DataFrame:
    """The rows at `places`, with the results after their own columns.

    A column of an earlier scoring that has a result's name is kept, as `<name>_earlier`.
    A risk under `unproven_below` is not the row's fault: the evidence is too thin for the rate.
    """
    labels, states = problem.table.labels, states[places]
    added = {"prediction": labels.spell(scores.predicted[places])}
    proba = scores.proba if given is None else given.proba
    if proba is not None:
        added |= {f"p_{name}": proba[places, code] for code, name in enumerate(labels.classes)}
    added["error_risk"] = scores.risk[places]
    if given is None:
        added["flip_risk"] = scores.flip[places]
    added["novelty"] = scores.novelty[places]
    added |= {name: values[places] for name, values in scores.methods.items()}
    added["decision"] = _text(["review", "accept"], (states == SAFE).astype(int))
    reasons = [state.reason for state in STATES]
    reasons += [f"{reasons[UNFAMILIAR]} in {name}" for name in problem.table.features.names]
    named = np.where(states == UNFAMILIAR, len(STATES) + scores.odd_column[places], states)
    named[(states == NOISY) & (scores.risk[places] < unproven_below)] = len(reasons)
    reasons.append("the labelled rows cannot prove your error rate")
    added["reason"] = _text(reasons, named)

    rows = frame.iloc[places]
    results = pd.DataFrame({f"ppu_{name}": v for name, v in added.items()}, rows.index, copy=False)
    taken, renamed = {*rows.columns, *results.columns}, {}
    for name in results.columns.intersection(rows.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] += "_earlier"
    return pd.concat([rows.rename(columns=renamed), results], axis=1)


def _text(options: list[str], codes: Ints) -> pd.api.extensions.ExtensionArray:
    return pd.array(options, dtype="str").take(codes)

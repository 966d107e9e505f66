"""The `ppu_` columns."""

import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.scoring.decisions.reasons import Reason, in_words
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.scored_table import ScoredTable
from ppu_core.tables.schema.new_tables import Schema


def with_results(
    table: ScoredTable, places: Ints | slice, reasons: Ints, schema: Schema
) -> pd.DataFrame:
    """The rows at `places`, with the results after their columns.

    A column of an earlier scoring that has a result's name is kept, as `<name>_earlier`.
    """
    scores, external, labels, reasons = table.scores, table.external, schema.labels, reasons[places]
    added = {"prediction": labels.spell(scores.predicted[places])}
    proba = scores.proba if external is None else external.proba
    if proba is not None:
        added |= {f"p_{name}": proba[places, code] for code, name in enumerate(labels.classes)}
    added["error_risk"] = scores.risk[places]
    if external is None:
        added["flip_risk"] = scores.flip[places]
    added["novelty"] = scores.novelty[places]
    added |= {name: values[places] for name, values in scores.methods.items()}
    added["decision"] = _text(["review", "accept"], (reasons == Reason.ACCEPTED).astype(int))
    added["reason"] = _text(*in_words(reasons, scores.unusual_column[places], schema.feature_names))

    rows = table.source.frame.iloc[places]
    results = pd.DataFrame({f"ppu_{name}": v for name, v in added.items()}, rows.index, copy=False)
    taken, renamed = {*rows.columns, *results.columns}, {}
    for name in results.columns.intersection(rows.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] += "_earlier"
    return pd.concat([rows.rename(columns=renamed), results], axis=1)


def n_result_columns(training: TrainingData) -> int:
    """How many columns `with_results` adds, which is known before the fit."""
    external, always = (
        training.external,
        ("prediction", "error_risk", "novelty", "decision", "reason"),
    )
    per_class = training.n_classes * (external is None or external.proba is not None)
    return len(always) + per_class + (external is None) + len(training.job.methods)


def _text(options: list[str], codes: Ints) -> pd.api.extensions.ExtensionArray:
    return pd.array(options, dtype="str").take(codes)

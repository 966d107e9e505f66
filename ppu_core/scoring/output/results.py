"""The `ppu_` columns."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.progress import Progress, silent
from ppu_core.scoring.decisions.reasons import Reason, in_words
from ppu_core.scoring.decisions.sets import spell_sets
from ppu_core.scoring.diagnostics.suspects import given_labels, label_doubt
from ppu_core.scoring.explanations.rows import N_NAMED, explanation_columns
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.cells import TEXT

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report


def with_results(
    report: "Report", places: Ints | slice, progress: Progress = silent
) -> pd.DataFrame:
    """The rows at `places`, with the results after their columns.

    A column of an earlier scoring that has a result's name is kept, as `<name>_earlier`.
    """
    table, schema, reasons = report.table, report.fitted.model.schema, report.reasons[places]
    scores, external, labels = table.scores, table.external, schema.labels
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
    columns, unusual = schema.feature_names, scores.unusual_column[places]
    added["reason"] = _text(*in_words(reasons, unusual, columns, report.withheld))
    added["set"] = _text(*spell_sets(report.sets.listed[places], report.class_names))
    if (given := given_labels(report)) is not None:
        added["label_doubt"] = label_doubt(scores.proba[places], given[places])
    if report.job.explain:
        why = explanation_columns(report, np.arange(len(scores.risk))[places], progress)
        added |= {f"why_{n}": pd.array(text, dtype=TEXT) for n, text in enumerate(why.T, 1)}

    rows = table.source.frame.iloc[places]
    results = pd.DataFrame({f"ppu_{name}": v for name, v in added.items()}, rows.index, copy=False)
    taken, renamed = {*rows.columns, *results.columns}, {}
    for name in results.columns.intersection(rows.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] += "_earlier"
    return pd.concat([rows.rename(columns=renamed), results], axis=1)


def n_result_columns(training: TrainingData) -> int:
    """How many columns `with_results` adds at most, which is known before the fit."""
    external, always = (
        training.external,
        ("prediction", "error_risk", "novelty", "decision", "reason", "set", "label_doubt"),
    )
    per_class = training.n_classes * (external is None or external.proba is not None)
    asked_for = len(training.job.methods) + N_NAMED * training.job.explain
    return len(always) + per_class + (external is None) + asked_for


def _text(options: list[str], codes: Ints) -> pd.api.extensions.ExtensionArray:
    return pd.array(options, dtype=TEXT).take(codes)

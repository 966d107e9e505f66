"""The `ppu_` columns."""

import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.scoring.decisions.reasons import Reason, in_words
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.training_data import TrainingData


def with_results(
    frame: pd.DataFrame,
    places: Ints | slice,
    scores: Scores,
    reasons: Ints,
    given: ExternalPredictions | None,
    training: TrainingData,
) -> pd.DataFrame:
    """The rows at `places`, with the results after their own columns.

    A column of an earlier scoring that has a result's name is kept, as `<name>_earlier`.
    """
    labels, reasons = training.table.labels, reasons[places]
    added = {"prediction": labels.spell(scores.predicted[places])}
    proba = scores.proba if given is None else given.proba
    if proba is not None:
        added |= {f"p_{name}": proba[places, code] for code, name in enumerate(labels.classes)}
    added["error_risk"] = scores.risk[places]
    if given is None:
        added["flip_risk"] = scores.flip[places]
    added["novelty"] = scores.novelty[places]
    added |= {name: values[places] for name, values in scores.methods.items()}
    added["decision"] = _text(["review", "accept"], (reasons == Reason.ACCEPTED).astype(int))
    added["reason"] = _text(
        *in_words(reasons, scores.odd_column[places], training.table.features.names)
    )

    rows = frame.iloc[places]
    results = pd.DataFrame({f"ppu_{name}": v for name, v in added.items()}, rows.index, copy=False)
    taken, renamed = {*rows.columns, *results.columns}, {}
    for name in results.columns.intersection(rows.columns):
        renamed[name] = name
        while renamed[name] in taken:
            renamed[name] += "_earlier"
    return pd.concat([rows.rename(columns=renamed), results], axis=1)


def n_result_columns(training: TrainingData) -> int:
    """How many columns `with_results` adds, which is known before the fit."""
    given, always = training.given, ("prediction", "error_risk", "novelty", "decision", "reason")
    per_class = training.n_classes * (given is None or given.proba is not None)
    return len(always) + per_class + (given is None) + len(training.job.methods)


def _text(options: list[str], codes: Ints) -> pd.api.extensions.ExtensionArray:
    return pd.array(options, dtype="str").take(codes)

"""The sentences under a sweep's charts."""

import numpy as np
import pandas as pd

from ppu_core.experiments.engine.datasets import EVALUATION_ROWS
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.sensitivity import MAX_MAP_ROWS, Sweep, SweepSummaries
from ppu_core.figures.sensitivity import name_in_a_sentence

_ROWS = f"{EVALUATION_ROWS:,} held-out rows"


def mean_score_finding(sweep: Sweep, runs: pd.DataFrame) -> str:
    """What the one swept key does to the mean score, averaged over the seeds."""
    [(key, values)], [line] = sweep.axes.items(), sweep.lines()
    name, parameter = name_in_a_sentence(key), PARAMETERS[key]
    if len(units := {run.unit for run in line}) > 1:
        return "These scores are in different units, so their means cannot be compared."
    numeric = all(type(value) in (int, float) for value in values)
    values = sorted(values) if numeric else values
    by_value = runs.groupby(key)["mean_score"].mean()
    # Rounded first, so that the words agree with the numbers that are shown.
    means = np.array([float(f"{by_value[parameter.spell(value)]:.2g}") for value in values])
    labels, subject = list(map(parameter.show, values)), f"The mean score ({units.pop()})"
    if np.ptp(means) == 0:
        return f"{subject} is about {means[0]:g}{' at every value' * (len(means) > 1)}."
    steps = np.diff(means)
    if numeric and (steps.max() <= 0 or steps.min() >= 0):
        verb = "falls" if means[-1] < means[0] else "rises"
        return (
            f"{subject} **{verb} from {means[0]:g} to {means[-1]:g}** as {name} goes from "
            f"{labels[0]} to {labels[-1]}."
        )
    high, low = means.argmax(), means.argmin()
    return (
        f"{subject} ranges from **{means[low]:g}**, where {name} is {labels[low]}, to "
        f"**{means[high]:g}**, where it is {labels[high]}."
    )


def curves_note(sweep: Sweep) -> str:
    """How to read the curves of one swept key."""
    band = f", and the band spans {sweep.n_seeds} seeds" * (sweep.n_seeds > 1)
    return (
        f"Summaries are over {_ROWS}{band}. Error AUROC is how well the score finds wrong "
        "predictions, and under 0.5 it ranks them as the safest. "
        "Agreement is its rank correlation with the previous value's."
    )


def table_note(result: SweepSummaries) -> str:
    """How to read the table of two swept keys, and the maps only if there are any."""
    sweep = result.request.sweep
    across, down = map(name_in_a_sentence, sweep.axes)
    several = sweep.n_seeds > 1
    averaged = f", averaged over {sweep.n_seeds} seeds" * several
    sentences = [f"Each cell of the table is over {_ROWS}{averaged}."]
    if result.request.summary == "agreement":
        sentences.append("It compares the scores with those of the cell to its left.")
    if result.panels:
        sentences.append(f"A map is headed by its {across}, then its {down}.")
        sentences += ["The maps are the first seed's."] * several
    else:
        sentences.append(f"To see maps too, give {down} at most {MAX_MAP_ROWS} values.")
    return " ".join(sentences)

"""The sentences under a chart of scores."""

from ppu_core.experiments.engine.datasets import reference_rows
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.ui.text import reading_note

_SYMBOLS = "M members and C classes; p is a probability, z a logit and G a loss's entropy."


def score_note(pipeline: Pipeline, extra: str = "") -> None:
    """What the method means, with its formula and whatever these settings call for."""
    method = pipeline.settings.method
    sentences = [
        method.explanation,
        extra,
        _caveat(pipeline),
        tuning_note(pipeline),
        scale_note(pipeline),
    ]
    reading_note(" ".join(filter(None, sentences)), method.formula, _SYMBOLS)


def scale_note(pipeline: Pipeline) -> str:
    if not pipeline.settings["percentile"]:
        return ""
    reference = reference_rows(pipeline.data, pipeline.settings["seed"])
    if 100 * len(reference) / (len(reference) + 1) <= UNUSUAL_PERCENTILE:
        return f"**{len(reference)} ordinary rows are too few for any score to rank above 95.**"
    if pipeline.scores(reference).max() <= UNUSUAL_PERCENTILE - 0.5:
        return "**Over 5% of ordinary rows tie at the highest score, so it cannot rank above 95.**"
    return f"Above 95 (the red line on a map) is unusual among {len(reference):,} reference rows."


def tuning_note(pipeline: Pipeline) -> str:
    settings = pipeline.settings
    if not settings.options(settings.method).get("automatic"):
        return ""
    chosen = pipeline.method_options()
    return (
        f"It chose {chosen['iterations']} iterations, rate {chosen['learning_rate']:g} and a batch "
        f"of {chosen['batch_fraction']:.0%}."
    )


def _caveat(pipeline: Pipeline) -> str:
    settings = pipeline.settings
    if "network" in settings.method.needs:
        return "It examines one network, trained on the sample."
    if (
        pipeline.sampling == "seed"
        and not settings.classifier.seeded
        and "proba" in settings.method.needs
    ):
        return "**Seeds barely change this classifier, so its members are all but identical.**"
    return ""

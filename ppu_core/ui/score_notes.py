"""The sentences under a chart of scores."""

from ppu_core.experiments.datasets import ordinary_rows
from ppu_core.experiments.learner import Learner
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.ui.text import reading_note

_SYMBOLS = "M members and C classes; p is a probability, z a logit and G a loss's entropy."


def score_note(learner: Learner, extra: str = "") -> None:
    """What the method means, with its formula and whatever these settings call for."""
    method = learner.settings.method
    sentences = [
        method.explanation,
        extra,
        _caveat(learner),
        tuning_note(learner),
        scale_note(learner),
    ]
    reading_note(" ".join(filter(None, sentences)), method.formula, _SYMBOLS)


def scale_note(learner: Learner) -> str:
    if not learner.settings["percentile"]:
        return ""
    ordinary = ordinary_rows(learner.data, learner.settings["seed"])
    if 100 * len(ordinary) / (len(ordinary) + 1) <= UNUSUAL_PERCENTILE:
        return f"**{len(ordinary)} ordinary rows are too few for any score to rank above 95.**"
    if learner.scores(ordinary).max() <= UNUSUAL_PERCENTILE - 0.5:
        return "**Over 5% of ordinary rows tie at the highest score, so it cannot rank above 95.**"
    return (
        f"Above 95 (the red line on a map) is unusual among {len(ordinary):,} unseen ordinary rows."
    )


def tuning_note(learner: Learner) -> str:
    settings = learner.settings
    if not settings.options(settings.method).get("automatic"):
        return ""
    chosen = learner.method_options()
    return (
        f"It chose {chosen['iterations']} iterations, rate {chosen['learning_rate']:g} and a batch "
        f"of {chosen['batch_fraction']:.0%}."
    )


def _caveat(learner: Learner) -> str:
    settings = learner.settings
    if "network" in settings.method.needs:
        return "It examines one network, trained on the sample."
    if (
        learner.sampling == "seed"
        and not settings.classifier.seeded
        and "proba" in settings.method.needs
    ):
        return "**Seeds barely change this classifier, so its members are all but identical.**"
    return ""

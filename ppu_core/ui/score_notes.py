"""The sentences under a chart of scores."""

from ppu_core.experiments.engine.score_context import ScoreContext
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.ui.text import reading_note

_SYMBOLS = "M members and C classes; p is a probability, z a logit and G a loss's entropy."
_TIE_MARGIN = 0.5  # A reference row's percentile among the reference rows is a little low.


def score_note(context: ScoreContext, extra: str = "") -> None:
    """What the method means, with its formula and whatever these settings call for."""
    method = context.settings.method
    sentences = [
        method.explanation,
        extra,
        _caveat(context),
        tuning_note(context),
        scale_note(context),
    ]
    reading_note(" ".join(filter(None, sentences)), method.formula, _SYMBOLS)


def scale_note(context: ScoreContext) -> str:
    if context.reference is None:
        return ""
    n_rows, line = context.reference.n_rows, UNUSUAL_PERCENTILE
    if 100 * n_rows / (n_rows + 1) <= line:
        return f"**{n_rows} reference rows are too few for any score to rank above {line:g}.**"
    if context.reference.highest <= line - _TIE_MARGIN:
        return (
            f"**Over {100 - line:g}% of reference rows tie at the highest score, so it cannot "
            f"rank above {line:g}.**"
        )
    return f"Above {line:g} (the red line on a map) is unusual among {n_rows:,} reference rows."


def tuning_note(context: ScoreContext) -> str:
    if context.tuned is None:
        return ""
    chosen = context.tuned.options(context.tuned.method)
    return (
        f"It chose {chosen['iterations']} iterations, rate {chosen['learning_rate']:g} and a batch "
        f"of {chosen['batch_fraction']:.0%}."
    )


def _caveat(context: ScoreContext) -> str:
    method, classifier = context.settings.method, context.settings.classifier
    if "network" in method.needs:
        return "It examines one network, trained on the sample."
    if context.sampling == "seed" and not classifier.seeded and "proba" in method.needs:
        return "**Seeds barely change this classifier, so its members are all but identical.**"
    return ""

"""The sentences under a chart of scores."""

from collections.abc import Sequence

from ppu_core.experiments.engine.score_context import MILD_FLOOR, FloorEffect, ScoreContext
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.models.samplings import SAMPLINGS
from ppu_core.ui.text import reading_note

_SYMBOLS = "M members and C classes; p is a probability, z a logit and G a loss's entropy."
_TIE_MARGIN = 0.5  # A reference row's percentile among the reference rows is a little low.
_MIN_FLOOR_SHARE = 1 / 3  # Of the highest scores, for the floor to be said to set them.
_MAX_PANELS_NAMED = 4


def score_note(context: ScoreContext, extra: str = "") -> None:
    """What the method means, with its formula and whatever these settings call for."""
    method, caveat = context.settings.method, _caveat(context)
    sentences = [
        method.explanation,
        extra,
        "" if caveat in extra else caveat,
        floor_note(context),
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


def floor_note(context: ScoreContext) -> str:
    """Says so if the floor under the logarithm, and not the members, sets the highest scores."""
    panels = context.floor_effects
    floored = [at for at, panel in enumerate(panels) if panel.share >= _MIN_FLOOR_SHARE]
    if not floored:
        return ""
    where, names = "", _panel_names(panels)
    if len(floored) < len(panels):
        named = len(floored) <= _MAX_PANELS_NAMED and len(set(names)) == len(names)
        listed = "; ".join(names[at] for at in floored)
        where = f" ({listed if named else f'in {len(floored)} of {len(panels)} panels'})"
    shares = [panels[at].share for at in floored]
    lower = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))))
    return (
        f"**The e⁻¹⁶ floor sets the highest scores{where}:** some members all but rule a class "
        f"out, so its probability is raised to e⁻¹⁶. If they gave it {MILD_FLOOR:g}, "
        f"those raw scores would be {lower} lower."
    )


def _panel_names(panels: Sequence[FloorEffect]) -> list[str]:
    """Each panel by what tells it from the others."""
    traits = [
        (s.classifier.label, s.sampling.label, s.problem.label, s.score_title(panel.n_classes))
        for panel in panels
        for s in [panel.settings]
    ]
    telling = [at for at, values in enumerate(zip(*traits, strict=True)) if len(set(values)) > 1]
    return [", ".join(labels[at] for at in telling) for labels in traits]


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
    source = SAMPLINGS.get(context.sampling)  # None where the panels differ in their model.
    if source and source.fits and "proba" in method.needs:
        return source.explanation
    return ""

"""What a reader must know to compare the rows of a scoreboard fairly."""

from ppu_core.base.wording import joined
from ppu_core.experiments.studies.scoreboard.benchmark import BenchmarkRequest
from ppu_core.experiments.studies.scoreboard.methods import MEASURES
from ppu_core.experiments.studies.scoreboard.tasks import TASKS

_IDENTICAL = "Seeds barely change this classifier, so {} are all but identical."


def fairness_notes(request: BenchmarkRequest) -> list[str]:
    """Sentences on what the rows were computed from, and on any that were left out."""
    task = TASKS[request.task]
    obstacles = {
        name: task.obstacle(request.source, method) for name, method in request.methods.items()
    }
    ranked = [name for name, why in obstacles.items() if not why]
    notes = _on_sources(request, ranked) if request.measure else _on_methods(request, ranked)
    return notes + [
        f"“{request.methods[name].label}” is left out: {why}."
        for name, why in obstacles.items()
        if why
    ]


def _on_methods(request: BenchmarkRequest, ranked: list[str]) -> list[str]:
    methods, notes = [request.methods[name] for name in ranked], []
    if readers := [method for method in methods if "proba" in method.needs]:
        shared = request.settings | readers[0].changes
        notes.append(f"Members: {shared.classifier.label}, {shared.sampling.label}.")
        if shared.sampling.name == "seed" and not shared.classifier.seeded:
            notes.append(_IDENTICAL.format("its members"))
    if any((request.settings | method.changes).method.splits for method in methods):
        notes.append("A total counts class overlap as well; an epistemic part, only disagreement.")
    if alone := [method.label for method in methods if "network" in method.needs]:
        verb = "examines" if len(alone) == 1 else "examine"
        notes.append(f"{joined(alone)} {verb} one network, not the members.")
    return notes


def _on_sources(request: BenchmarkRequest, ranked: list[str]) -> list[str]:
    chosen = request.settings.classifier
    notes = [f"Every row is scored by {MEASURES[request.measure].label}."] if ranked else []
    others: dict[str, list[str]] = {}
    for name in ranked:
        settings = request.settings | request.methods[name].changes
        if settings.classifier is not chosen:
            others.setdefault(settings.classifier.label, []).append(f"“{settings.sampling.label}”")
        if settings.sampling.needs_generator:
            notes.append(f"“{settings.sampling.label}” sees more rows in all than one sample has.")
        if name == "seed" and not chosen.seeded:
            notes.append(_IDENTICAL.format("the deep ensemble's members"))
    notes += [
        f"**{joined(rows)} {'uses' if len(rows) == 1 else 'use'} another classifier** "
        f"({label}, not {chosen.label}), so a gap may come from the classifier."
        for label, rows in others.items()
    ]
    return notes

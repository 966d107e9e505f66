"""Which step of a run of lessons explains which term."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ppu_core.experiments.studies.course.glossary import Term, terms_in
from ppu_core.experiments.studies.lessons import Lesson, Step


@dataclass(frozen=True)
class NewTerms:
    """The terms to explain beside a step's question, and those that wait for its answer."""

    question: tuple[Term, ...]
    answer: tuple[Term, ...]


def new_terms(lessons: Mapping[str, Lesson]) -> dict[tuple[str, int], NewTerms]:
    """What each step explains to someone who takes just these lessons, in this order.

    The keys are a lesson's name and a step's number, from 1. A step explains the terms that no
    step before it did, and always those that it lists under `terms`.
    """
    known: set[Term] = set()
    found = {}
    for name, lesson in lessons.items():
        for number, step in enumerate(lesson.steps, 1):
            known -= set(step.terms)
            question = _explain([*step.terms, *terms_in(step.ask)], known)
            found[name, number] = NewTerms(question, _explain(_in_answer(step), known))
    return found


def all_terms(step: Step) -> NewTerms:
    """What the step must explain to someone who starts at it."""
    return new_terms({"": Lesson("", (step,))})["", 1]


def _in_answer(step: Step) -> list[Term]:
    """A claim's braces hold the names of its numbers, which nobody sees."""
    claims = (re.sub(r"\{.*?\}", "", claim.text) for claim in step.claims)
    return terms_in(" ".join([step.explain, *claims]))


def _explain(terms: Iterable[Term], known: set[Term]) -> tuple[Term, ...]:
    """The unknown terms, each after those that its meaning uses. They are added to `known`."""
    new: list[Term] = []
    for term in terms:
        if term not in known:
            known.add(term)
            new += [*_explain(terms_in(term.meaning), known), term]
    return tuple(new)

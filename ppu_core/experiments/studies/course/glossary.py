"""The one glossary, read from `assets/glossary.toml`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache

from ppu_core.base.errors import InputError
from ppu_core.base.paths import APP_ROOT, ASSETS


@dataclass(frozen=True)
class Term:
    """`meaning` is plain text. `forms` are the term's other spellings, apart from its plural.

    A term that is not `automatic` is never found in a text, so a step must list it.
    """

    name: str
    meaning: str
    forms: tuple[str, ...] = ()
    automatic: bool = True

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


@cache
def glossary() -> tuple[Term, ...]:
    stored = tomllib.loads((ASSETS / "glossary.toml").read_text(encoding="utf-8"))
    return tuple(
        Term(
            name,
            " ".join(entry["meaning"].split()),
            tuple(entry.get("forms", ())),
            entry.get("automatic", True),
        )
        for name, entry in stored.items()
    )


@cache
def _by_spelling() -> dict[str, Term]:
    return {form.lower(): term for term in glossary() for form in (term.name, *term.forms)}


def term_named(name: object) -> Term:
    """Raises `InputError` for a name that the glossary lacks."""
    spelled, known = str(name).lower(), _by_spelling()
    if term := known.get(spelled) or known.get(spelled.removesuffix("s")):
        return term
    raise InputError(f"the glossary has no term {name!r}")


def terms_in(text: str) -> list[Term]:
    """The terms that the text uses, in the order of their first use."""
    # The longest spelling wins, so that "deep ensemble" is not also "ensemble".
    sought = [spelling for spelling, term in _by_spelling().items() if term.automatic]
    spellings = "|".join(map(re.escape, sorted(sought, key=len, reverse=True)))
    used = re.findall(rf"\b({spellings})s?\b", " ".join(text.lower().split()))
    return list(dict.fromkeys(map(term_named, used)))


def glossary_page() -> str:
    """The text of `docs/glossary.md`."""
    terms = sorted(glossary(), key=lambda term: term.name.lower())
    return "\n".join(
        [
            "# Glossary",
            "",
            "These are the terms of the manual and the lessons. A lesson explains each where it",
            "first appears. Those with a † are mainly for scoring tables and for research, and",
            "[a lesson explains them only on request](lessons.md#explaining-terms).",
            "",
            "| term | meaning |",
            "| --- | --- |",
            *(f"| {term.title}{' †' * (not term.automatic)} | {term.meaning} |" for term in terms),
            "",
            "To change a term, edit `assets/glossary.toml`, and write this page again with",
            "`python -m ppu_core.experiments.studies.course.glossary`.",
        ]
    )


if __name__ == "__main__":
    (APP_ROOT / "docs" / "glossary.md").write_text(glossary_page() + "\n", "utf-8", newline="\n")

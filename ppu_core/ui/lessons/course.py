"""Where a visitor is in the lessons, which the link holds."""

from collections.abc import Mapping
from functools import cached_property

from ppu_core.base.declarations import Choice, Flag
from ppu_core.base.wording import counted
from ppu_core.experiments.studies.course.terms import NewTerms, new_terms
from ppu_core.experiments.studies.lessons import INDEX, Lesson, Step
from ppu_core.ui.controls.link import Link

LECTURE = Flag("lecture", "Lecture view", False)

Place = tuple[str, int]
"""A lesson's name, and a step's number from 1."""


class Course:
    """Reads the link afresh each time, so that a callback acts on where the visitor is by then."""

    def __init__(self, link: Link, lessons: Mapping[str, Lesson]) -> None:
        self.link, self.lessons = link, lessons
        self._places = [
            (name, n + 1) for name, lesson in lessons.items() for n in range(len(lesson.steps))
        ]
        titles = {name: "Appendix: " * one.appendix + one.title for name, one in lessons.items()}
        titles[INDEX] = "Index of the thesis's figures"
        # A link that names a step and no lesson means that step's lesson, whichever comes first.
        named = (
            name
            for name, number in self._places
            if link.is_given(f"{name}.step") or link.is_given(f"{name}.{number}")
        )
        self.menu = Choice("lesson", "Lesson", next(named, next(iter(titles))), titles)

    def steps_of(self, name: str) -> Choice:
        numbers = {number: str(number) for lesson, number in self._places if lesson == name}
        return Choice(f"{name}.step", "Step", 1, numbers)

    @property
    def place(self) -> Place:
        name = self.link.peek(self.menu)
        return name, self.link.peek(self.steps_of(name))

    @property
    def step(self) -> Step:
        name, number = self.place
        return self.lessons[name].steps[number - 1]

    @cached_property
    def terms(self) -> NewTerms:
        return new_terms(self.lessons)[self.place]

    @property
    def onward_label(self) -> str:
        name, number = self.place
        return "Next lesson" if number == len(self.lessons[name].steps) else "Next"

    @property
    def timing(self) -> str:
        """How long the lesson takes, and when it falls in the course."""
        name, _ = self.place
        timed = {
            n: one.minutes for n, one in self.lessons.items() if not (one.appendix or one.added)
        }
        if not (minutes := self.lessons[name].minutes) or name not in timed:
            return counted(minutes, "minute") if minutes else ""
        start = sum(list(timed.values())[: list(timed).index(name)])
        return f"Minutes {start} to {start + minutes} of {sum(timed.values())}"

    def can_move(self, steps: int) -> bool:
        return 0 <= self._places.index(self.place) + steps < len(self._places)

    def move(self, steps: int) -> None:
        """Across lessons too. Past either end, it does nothing."""
        if self.can_move(steps):
            name, number = self._places[self._places.index(self.place) + steps]
            self.link.keep(self.menu, name)
            self.link.keep(self.steps_of(name), number)

"""The parts of a step that both layouts show: its picture, its terms and its numbers."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Parameter
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.claims.findings import Finding
from ppu_core.experiments.studies.course.glossary import Term
from ppu_core.experiments.studies.lessons import Step
from ppu_core.ui.controls.preset import PresetControls
from ppu_core.ui.lessons.course import Course
from ppu_core.ui.pages.catalogue import PAGES
from ppu_core.ui.pages.claims import run_claims
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.text import plain


class _Text(Parameter):
    """Checked by the page that the step shows."""

    def check(self, value: Any) -> str:
        return str(value)


def step_key(course: Course) -> str:
    return "lessons:{}:{}".format(*course.place)


def explained(terms: Iterable[Term]) -> str:
    """As Markdown, with a paragraph for each."""
    return "\n\n".join(f"**{plain(term.title)}.** {plain(term.meaning)}" for term in terms)


def stated_claims(step: Step) -> str:
    """The step's claims as Markdown. They need other pictures than the one that is shown."""
    with progress_bar("ppu-progress-claims") as progress:
        return "\n\n".join(map(_stated, run_claims(step, SHARED_CACHE, progress)))


def numbers(step: Step) -> str:
    """The same for a class that is under way, which should keep the rest of a faulty step."""
    try:
        return stated_claims(step)
    except InputError as error:
        return f"This step's numbers cannot be computed. {plain(error)}"


def _stated(finding: Finding) -> str:
    if not finding.broken:
        return finding.sentence
    expected = plain(" and ".join(finding.broken))
    return f"{finding.sentence} **That does not bear out the lesson**, which expects {expected}."


def picture(
    course: Course,
    area: DeltaGenerator,
    is_revealed: bool,
    on_address: Callable[[str], object] = lambda address: None,
) -> None:
    """The step's page with its one control in `area`. `on_address` hears the full page's address.

    The lesson's link keeps that control, and beside it all that clicks changed.
    """
    link, step, prefix = course.link, course.step, "{}.{}".format(*course.place)
    if step.page not in PAGES:
        link.publish()
        raise InputError(f"A lesson cannot show the page of the link {step.link}.")
    moved = _Text(prefix, "the control's value", "")
    clicked = _Text(f"{prefix}.state", "what was done to the picture", "")

    def publish(changes: dict[str, str]) -> None:
        link.keep(moved, changes.get(step.control, ""))
        link.keep(clicked, urlencode(_not_fixed(changes, step), safe=","))
        link.publish()
        on_address(step.address_with(changes))
        if step.control and step.control not in changes:
            area.warning(plain(f"This step has a fault. {step.missing_control}"))

    changed = _not_fixed(dict(parse_qsl(link.value(clicked), keep_blank_values=True)), step)
    if value := link.value(moved):
        changed[step.control] = value
    page = PAGES[step.page]
    controls = PresetControls(
        step_key(course),
        page.defaults,
        step.query,
        only=step.control,
        area=area,
        changed=changed,
        on_publish=publish,
    )
    controls.withholds_result = not is_revealed
    page.picture(controls)


def _not_fixed(values: Mapping[str, str], step: Step) -> dict[str, str]:
    """Without the control, and without the experiment's settings, which are the lesson's to fix."""
    return {k: v for k, v in values.items() if k != step.control and k not in PARAMETERS}

"""The lessons as a course: its order, its glossary, its old links and its lecture view."""

import re
import tomllib
from pathlib import Path

import pytest

from ppu_core.base.paths import APP_ROOT
from ppu_core.experiments.studies.course.glossary import glossary, glossary_page, terms_in
from ppu_core.experiments.studies.course.terms import new_terms
from ppu_core.experiments.studies.lessons import Preset, load_lessons
from tests.support.painted import cells

LESSONS, FAULTS = load_lessons()
RELEASED = Path(__file__).parents[1] / "support" / "lessons_0.2.0"
STEP = '[[step]]\nask = "{}"\nlink = "/regression"\ncontrol = "seed"\nexplain = "{}"\n{}\n'


@pytest.fixture
def no_pictures(monkeypatch):
    """For tests of everything around the picture."""
    for layout in ("reading", "lecture"):
        module = f"ppu_core.ui.lessons.{layout}"
        monkeypatch.setattr(f"{module}.picture", lambda course, *rest: course.link.publish())
        monkeypatch.setattr(f"{module}.numbers", lambda step: "The numbers.")


@pytest.fixture
def load_own(tmp_path, monkeypatch):
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", tmp_path)

    def load(text):
        (tmp_path / "mine.toml").write_text(f'title = "Mine"\n{text}')
        return load_lessons()

    return load


def _text(app):
    return " ".join(one.value for one in (*app.main.markdown, *app.main.caption))


def test_the_course_takes_ninety_minutes_and_the_appendix_follows_it():
    assert not FAULTS
    assert all(lesson.minutes for lesson in LESSONS.values())
    assert sum(lesson.minutes for lesson in LESSONS.values() if not lesson.appendix) == 90
    in_appendix = [lesson.appendix for lesson in LESSONS.values()]
    assert in_appendix == sorted(in_appendix)
    assert list(LESSONS)[:2] == ["retraining", "regression"]


def test_the_course_opens_on_a_slider_with_its_first_terms(open_page):
    app = open_page("lessons")
    assert [slider.label for slider in app.main.select_slider] == ["Sample size"]
    assert any("**Member.** One of several" in one.value for one in app.sidebar.caption)


def test_no_term_is_used_before_it_is_explained():
    """By a plain search of the text, in the order in which a student meets it."""
    automatic = {term for term in glossary() if term.automatic}
    pending, found = set(automatic), new_terms(LESSONS)

    def assert_explained(text):
        for term in automatic - pending:  # "Estimated bias" is not a use of "bias".
            text = (
                re.sub(rf"\b{re.escape(term.name)}\b", "", text, flags=re.I)
                if " " in term.name
                else text
            )
        for term in pending:
            for form in (term.name, *term.forms):
                assert not re.search(rf"\b{re.escape(form)}s?\b", text, re.I), (form, text)

    for name, lesson in LESSONS.items():
        for number, step in enumerate(lesson.steps, 1):
            answer = " ".join([step.explain, *(claim.text for claim in step.claims)])
            new = found[name, number]
            for terms, text in ((new.question, step.ask), (new.answer, answer)):
                for term in terms:
                    pending.remove(term)  # Raises if the course explains a term twice.
                    assert_explained(term.meaning)
                assert_explained(" ".join(re.sub(r"\{.*?\}", "", text).split()))
    assert not pending, "a term that no lesson uses needs automatic = false"


def test_the_glossary_page_is_the_glossary():
    page = (APP_ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    assert page == glossary_page() + "\n"


def test_terms_are_found_as_whole_words_and_the_longest_wins():
    found = terms_in("Remember: the MEMBERS' calibration\nerror is unbiased, in nats.")
    assert [term.name for term in found] == ["member", "calibration error", "nats"]


def test_a_teachers_lesson_draws_on_the_glossary(load_own):
    lessons, _ = load_own(
        STEP.format("What is entropy?", "Ask a member.", "")
        + STEP.format("Entropy again?", "I promise.", 'terms = ["Members", "target"]')
    )
    names = [
        [[term.name for term in terms] for terms in (new.question, new.answer)]
        for new in new_terms(lessons).values()
    ]
    assert names == [[["nats", "entropy"], ["member"]], [["member", "target"], []]]


@pytest.mark.parametrize(
    ("top", "in_step", "said"),
    [
        ("", 'terms = ["membre"]', "no term 'membre'"),
        ('minutes = "ten"', "", "minutes must be"),
        ('appendix = "no"', "", "appendix true or false"),
    ],
)
def test_a_wrong_term_or_time_is_named(load_own, top, in_step, said):
    lessons, (fault,) = load_own(f"{top}\n{STEP.format('Why?', 'So.', in_step)}")
    assert not lessons
    assert said in fault


def test_the_lesson_files_of_release_0_2_0_still_load(monkeypatch):
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", RELEASED)
    lessons, faults = load_lessons()
    assert (len(lessons), len(new_terms(lessons)), faults) == (10, 31, [])


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.toml")), ids=lambda path: path.stem)
def test_the_links_of_release_0_2_0_open_the_same_steps(open_page, no_pictures, path):
    name, old = path.stem[3:], tomllib.loads(path.read_text(encoding="utf-8"))
    for number, was in enumerate(old["step"], 1):
        app = open_page("lessons", f"lesson={name}&{name}.step={number}")
        step = LESSONS[app.selectbox[0].value].steps[number - 1]
        assert LESSONS[app.selectbox[0].value].title == old["title"]
        assert step.ask in _text(app)
        assert step.page == Preset(was["link"]).page
        # That step asked about classifiers, until the ring turned out to come from the training.
        assert step.control == was["control"] or (name, number) == ("ring", 3)


def test_an_old_link_that_names_no_lesson_keeps_its_step_and_its_value(open_page):
    app = open_page("lessons", "noise.1=100")
    assert app.selectbox[0].value == "noise"
    assert app.main.select_slider[0].value == 100


def test_a_lecture_reveals_and_steps_across_lessons_and_back(open_page, no_pictures):
    app = open_page("lessons", "lecture=true&lesson=retraining&retraining.step=3")
    last, first = LESSONS["retraining"].steps[2], LESSONS["regression"].steps[0]
    presses = [("next", last, True), ("next", first, False), ("next", first, True)]
    presses += [("back", first, False), ("back", last, True), ("back", last, False)]
    assert last.explain.strip() not in _text(app)
    for key, step, is_revealed in presses:
        text = _text(app.button(key).click().run())
        assert step.ask in text
        assert (step.explain.strip() in text, "The numbers." in text) == (is_revealed, is_revealed)
        assert app.query_params["lecture"] == "true"


def test_a_lecture_is_entered_and_left_at_the_same_step_and_has_two_ends(open_page, no_pictures):
    app = open_page("lessons", "lesson=open&open.step=4")
    for label, extra in (("Lecture view", {"lecture": "true"}), ("Exit", {})):
        next(button for button in app.button if button.label == label).click().run()
        assert app.query_params == {"lesson": "open", "open.step": "4"} | extra
    assert open_page("lessons", "lecture=true").button("back").disabled
    end = open_page("lessons", "lecture=true&open.step=4")
    assert end.button("next").click().run().button("next").disabled


def test_a_step_shows_the_panels_that_it_names_and_the_full_page_all(open_page):
    app = open_page("lessons", "lesson=conformal&conformal.step=2")
    headings = [cell["heading"] for cell in cells(app)]
    assert headings == ["The set at each point", "Exact coverage at each point"]
    assert len(cells(open_page("calibration", "view=sets&panels=sets"))) == 3


def test_a_control_that_the_picture_lacks_is_named(open_page, load_own):
    load_own(STEP.format("Why?", "Because.", "").replace('"seed"', '"sead"'))
    assert "sead" in open_page("lessons").warning[0].value

import re
from urllib.parse import urlencode

import pytest

from ppu_core.base.paths import APP_ROOT
from ppu_core.experiments.studies.course.glossary import terms_in
from ppu_core.experiments.studies.course.terms import new_terms
from ppu_core.experiments.studies.lessons import load_lessons, thesis_figures
from ppu_core.experiments.studies.scoreboard.tasks import TASKS
from ppu_core.experiments.studies.second_order.families import MEASURE_FAMILIES
from ppu_core.ui.pages.catalogue import PAGES
from tests.support.painted import drawings, send_gestures

SMALL = "n_members=4&resolution=20&n_samples=50"
LESSONS, FAULTS = load_lessons()


def assert_draws(app):
    assert not app.error
    assert not app.warning
    assert drawings(app)


def test_every_figure_of_the_thesis_has_a_link_in_the_index(open_page):
    numbers = ["1.2", "1.3", *(f"4.{n}" for n in range(1, 10)), *(f"5.{n}" for n in range(1, 16))]
    assert [figure.number for figure in thesis_figures()] == numbers
    index = " ".join(text.value for text in open_page("lessons", "lesson=figures").markdown)
    assert index.count("](./") == len(numbers)


@pytest.mark.parametrize(
    ("name", "number"),
    [(name, n) for name, lesson in LESSONS.items() for n in range(1, len(lesson.steps) + 1)],
)
def test_every_lesson_step_opens_with_its_one_control(open_page, name, number):
    app = open_page("lessons", f"lesson={name}&{name}.step={number}")
    assert_draws(app)
    prefix = f"lessons:{name}:{number}:"
    keys = [getattr(element, "key", None) or "" for element in app.main]
    controls = [key for key in keys if key.startswith(prefix)]
    assert controls == [prefix + LESSONS[name].steps[number - 1].control]
    assert set(app.query_params) == {"lesson", f"{name}.step", f"{name}.{number}"}
    # Nor does the page, with its picture's headings and keys, use a term that is still to come.
    known = set()
    for place, terms in new_terms(LESSONS).items():
        known |= set(terms.question)
        if place == (name, number):
            break
        known |= set(terms.answer)
    shown = " ".join([*_unfolded_text(app.main), *map(str, drawings(app))])
    assert not [term.name for term in terms_in(shown) if term not in known]


def _unfolded_text(block):
    for child in block.children.values():
        if child.type in ("markdown", "caption", "info", "table"):
            yield str(child.value)
        elif child.type not in ("popover", "expander", "expandable") and hasattr(child, "children"):
            yield from _unfolded_text(child)


def test_a_teachers_lesson_is_found_and_a_broken_one_named(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", tmp_path)
    step = (
        f'ask = "Why?"\nlink = "http://localhost:8501/?{SMALL}"\ncontrol = "seed"\nexplain = "So."'
    )
    (tmp_path / "1-mine.toml").write_text(f'title = "Mine"\n[[step]]\n{step}')
    (tmp_path / "2-broken.toml").write_text('title = "No steps"')
    app = open_page("lessons")
    assert not FAULTS
    assert drawings(app)
    assert "broken" in app.warning[0].value


@pytest.mark.parametrize(
    ("page", "query"),
    [
        *(
            ("second_order", f"family={name}&point=0,0&percentile=true")
            for name in MEASURE_FAMILIES
        ),
        ("second_order", "problem=ring_blobs&ring_blobs.n_classes=3&point=3,2&classifier=knn"),
        ("second_order", "view=sandbox&classes=3&start=opposed&placed=0.2_0.3_0.5"),
        ("second_order", "view=sandbox&classes=3&start=point"),
        ("second_order", "view=sandbox&start=empty"),
        ("evidential", "view=toy&loss=inner&size=10&problem=ring_blobs&ring_blobs.n_classes=3"),
        ("decomposition", "classifier=naive_bayes&circular.separation=0"),
        ("decomposition", "loss=brier&circular.noise=0.01&circular.dead_zone=0.5"),
        ("decomposition", "problem=ring_blobs&ring_blobs.n_classes=3&classifier=decision_tree"),
        *(
            (page, f"{choice}&{more}")
            for page, more in (("titanic", "add_back=0"), ("sensitivity", "n_seeds=1"))
            for choice in (
                "method=bias&classifier=logistic&percentile=true",
                *(f"sampling={name}" for name in ("dropout", "laplace", "posterior")),
            )
        ),
        ("sensitivity", "sampling=dropout&sweep=dropout.dropout_rate&n_seeds=1"),
        *(("decomposition", f"view=jensen&family={name}") for name in ("normal", "poisson")),
        ("tracin", "point=0,0&tracin.batch_fraction=0&percentile=true&view=threshold"),
        ("tracin", "problem=ring_blobs&ring_blobs.n_classes=3&point=1,1&label=2&percentile=true"),
        ("compare", "across=sampling&down=method&methods=flip,credal&percentile=true"),
        ("sensitivity", "method=dirichlet&sweep=n_members&values.n_members=2,4"),
        ("sensitivity", "sweep=neural_net.hidden&against=circular.dead_zone&n_seeds=1"),
        ("sensitivity", "sweep=circular.dead_zone&values.circular.dead_zone=0,0.3&percentile=true"),
        ("explore", "trust=true&method=gradnorm&edits=erase_0_0_0.4~1_0_0_0.2&mode=erase"),
        ("explore", "percentile=true&edits=true_0_0_0.3&sampling=fresh&point=0,0"),
        *(("scoreboard", f"task={name}&data=ring_blobs_3&n_seeds=2") for name in TASKS),
        *(
            ("scoreboard", f"rank=sources&task={name}&data=ring_blobs_3&n_seeds=2")
            for name in TASKS
        ),
        ("scoreboard", "rank=sources&measure=bias&data=iris&sources=seed,fresh&n_seeds=2"),
        ("scoreboard", "classifier=auto&methods=bias,random&data=iris&n_seeds=2"),
        ("score", ""),
    ],
)
def test_other_views_draw(open_page, page, query):
    assert_draws(open_page(page, f"{SMALL}&{query}"))


@pytest.mark.parametrize(
    ("page", "query", "message"),
    [
        (
            "sensitivity",
            "against=n_samples&n_seeds=10&values.n_samples=20,21,22,23,24,25,26",
            "300",
        ),
        ("sensitivity", "n_samples=10000&classifier=svm", "limit is 120"),
        ("compare", "method=tracin", "needs the network"),
        ("explore", "edits=erase_0_0_99", "Undo"),
        ("scoreboard", "task=new_class&data=moons", "three or more"),
    ],
)
def test_impossible_work_is_refused_with_the_fix(open_page, page, query, message):
    app = open_page(page, query)
    assert message in app.error[0].value
    assert not drawings(app)


def test_edited_data_hides_what_needs_the_generator(open_page):
    app = open_page("explore", f"{SMALL}&edits=0_1_1_0.2&mode=add&classifier=knn")
    assert "best possible" not in " ".join(text.value for text in app.markdown)
    sources = app.selectbox(key="explore:sampling").options
    assert "Bootstrap of one sample" in sources
    assert "A fresh sample each" not in sources
    assert "more data does not remove it" in app.info[0].value


def test_ties_that_prevent_any_flag_are_mentioned(open_page):
    app = open_page("explore", f"{SMALL}&classifier=decision_tree&method=credal&percentile=true")
    assert any("tie at the highest" in caption.value for caption in app.caption)


@pytest.mark.parametrize(
    ("classifier", "own"),
    [("knn", []), ("gaussian_process", ["posterior"]), ("neural_net", ["dropout", "laplace"])],
)
def test_a_sweep_over_sources_runs_those_of_the_classifier(open_page, classifier, own):
    app = open_page("sensitivity", f"{SMALL}&n_seeds=1&sweep=sampling&classifier={classifier}")
    assert_draws(app)
    assert app.query_params["values.sampling"].split(",") == ["bootstrap", "fresh", "seed", *own]


def test_a_typed_value_out_of_range_is_explained(open_page):
    app = open_page("sensitivity", f"{SMALL}&n_seeds=1")
    app.text_input[0].set_value("1, 99").run()
    assert "from 0 to 3" in app.warning[0].value
    app.selectbox(key="sensitivity:problem").set_value("moons").run()
    assert_draws(app)


def test_the_noise_lessons_click_lowers_epistemic_uncertainty(open_page):
    for point in ("2, 2", "1.7, 1.7", "-2, -2"):
        app = open_page("lessons", "noise.step=3")
        app.text_input("entry").set_value(point).run()
        before, after = map(float, re.search(r"([\d.]+) → ([\d.]+)", app.info[0].value).groups())
        assert after < before / 2


def _numbers_under_why(app):
    return app.sidebar.expander[0].markdown[1].value


def test_a_steps_numbers_wait_for_why_and_are_those_of_its_picture(open_page):
    app = open_page("lessons", "noise.step=3")
    assert len(app.sidebar.expander[0].markdown) == 1
    app.text_input("entry").set_value("1.7, 1.7").run()
    on_the_page = [float(n) for n in re.findall(r"\d\.\d{3}", app.main.info[0].value)]
    app.session_state["why:0:lessons:noise:3"] = True
    app.run()
    claimed = [float(n) for n in re.findall(r"\*\*([\d.]+)\*\*", _numbers_under_why(app))]
    assert len(claimed) == 4
    assert claimed == pytest.approx(on_the_page, abs=0.0011)


@pytest.mark.parametrize(
    ("number", "holds", "said"),
    [
        ('{ of = "score" }', "a < 0", "does not bear out"),
        ('{ of = "luck" }', "a < 0", "has no luck"),
        ('{ of = "score", where = "truth > 2" }', "a < 0", "has no score where"),
        ('{ of = "score", at = "many" }', "a > 0", "seed cannot be"),
        ('{ of = "score", at = { sede = 1 } }', "a > 0", "does not use sede"),
    ],
)
def test_a_teachers_false_or_broken_claim_is_named(open_step, number, holds, said):
    claim = f'[[step.claim]]\ntext = "It is {{a}}."\na = {number}\nholds = "{holds}"'
    app = open_step(f"/?{SMALL}", claim)
    app.session_state["why:0:lessons:mine:1"] = True
    assert_draws(app.run())
    assert said in _numbers_under_why(app)


@pytest.mark.parametrize(
    ("link", "typed"),
    [
        (f"/?{SMALL}", "0.5, 0.5"),
        (f"/?{SMALL}&mode=add", "0.5, 0.5"),
        (f"/tracin?{SMALL}", "0.5, 0.5"),
        ("/second-order?view=sandbox", "0.33, 0.67"),
    ],
)
def test_what_a_visitor_does_to_a_steps_picture_travels_in_its_link(
    open_page, open_step, link, typed
):
    app = open_step(link)
    untouched = drawings(app)
    app.text_input("entry").set_value(typed).run()
    reopened = drawings(open_page("lessons", urlencode(app.query_params)))
    # A new visitor's colours are fitted to the picture, where this one's have been held.
    assert reopened == drawings(send_gestures(app, {"kind": "refit"})) != untouched


def test_a_steps_link_keeps_an_undone_edit_but_cannot_change_fixed_settings(open_page, open_step):
    app = open_step(f"/?{SMALL}&edits=0_1_1_0.3")
    next(button for button in app.button if button.label == "Reset").click().run()
    assert app.query_params["mine.1.state"] == "edits="
    again = open_page("lessons", urlencode({"mine.1.state": "edits=&classifier=knn"}))
    assert any(text.value.startswith("Neural network: held-out") for text in again.markdown)


def test_a_member_can_be_typed_into_the_sandbox(open_page):
    app = open_page("second_order", "view=sandbox&start=empty")
    for text in ("0.3, 0.7", "0.5, 0.9", "0.2, 0.3, 0.5"):
        app.text_input("entry").set_value(text).run()
    assert app.query_params["placed"] == "0.3_0.7"


def test_a_rounded_member_is_rescaled_and_the_page_says_so(open_page):
    app = open_page("second_order", "view=sandbox&start=empty&classes=3")
    app.text_input("entry").set_value("0.33, 0.33, 0.33").run()
    assert app.table[0].value.iloc[0].tolist() == ["1.099", "1.099", "0.000"]
    assert any("sums to 0.99" in caption.value for caption in app.caption)


@pytest.mark.parametrize(
    "query", ["task=time&methods=random", "rank=sources&sources=fresh&task=active&data=moons"]
)
def test_a_scoreboard_with_no_result_says_why(open_page, query):
    assert "is left out" in open_page("scoreboard", query).info[0].value


@pytest.fixture
def open_step(open_page, tmp_path, monkeypatch):
    """Open a lesson whose one step shows a link."""
    monkeypatch.setattr("ppu_core.experiments.studies.lessons.LESSONS", tmp_path)

    def run(link, claim=""):
        step = f'ask = "Why?"\nlink = "{link}"\ncontrol = "seed"\nexplain = "So."'
        (tmp_path / "mine.toml").write_text(f'title = "Mine"\n[[step]]\n{step}\n{claim}')
        return open_page("lessons")

    return run


def test_every_page_but_two_is_in_the_catalogue():
    scripts = {path.stem for path in (APP_ROOT / "pages").glob("*.py")}
    assert set(PAGES) == scripts - {"lessons", "score"}


@pytest.mark.parametrize("name", PAGES)
def test_a_lesson_shows_a_page_without_its_heading_or_sidebar(open_step, name):
    app = open_step(f"/{name}?{SMALL}&n_seeds=2&add_back=0&methods=bregman,random")
    assert_draws(app)
    assert not [text for text in app.markdown if text.value.startswith("#### ")]
    assert [menu.label for menu in app.selectbox] == ["Lesson"]
    assert not app.get("file_uploader")


@pytest.mark.parametrize("link", ["/score", "/lessons", "/nowhere"])
def test_a_lesson_refuses_a_page_that_it_cannot_show(open_step, link):
    assert "cannot show" in open_step(link).error[0].value


@pytest.mark.parametrize(
    ("page", "query", "times"),
    [
        ("explore", "", 1),
        ("second_order", "", 1),
        ("second_order", "view=priors", 1),
        ("compare", "across=sampling&samplings=laplace,bootstrap", 0),
    ],
)
def test_a_caption_explains_a_source_once_and_only_if_it_is_the_pages(
    open_page, page, query, times
):
    app = open_page(page, f"sampling=laplace&n_members=4&resolution=20&n_samples=50&{query}")
    captions = " ".join(caption.value for caption in app.main.caption)
    assert captions.count("each member draws its last layer") == times

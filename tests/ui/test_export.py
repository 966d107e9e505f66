import base64
import gzip
import json
import re
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from ppu_core.base.declarations import Number
from ppu_core.base.errors import InputError
from ppu_core.cli import main
from ppu_core.experiments.studies.claims.statements import Claim
from ppu_core.experiments.studies.lessons import Lesson, Step, load_lessons
from ppu_core.measures.methods import METHODS
from ppu_core.ui.export.controls import MAX_EVEN_STOPS, Widget
from ppu_core.ui.export.films import CLICKS_ACROSS, record_film
from ppu_core.ui.export.markup import formula, markdown
from ppu_core.ui.export.page import course_html
from ppu_core.ui.export.session import Session
from ppu_core.ui.text import plain
from tests.support import painted
from tests.support.driving import APP

QUICK = "/?problem=blobs&classifier=logistic&n_samples=30&n_members=4&resolution=25"


def step_of(link, control, *changes):
    numbers = {f"n{at}": {"of": "score", "at": one} for at, one in enumerate(changes)}
    claims = [Claim.parse({"text": "{n0}", "holds": "n0 > -1"} | numbers, control) for _ in changes]
    return Step(link, "Why?", control, "Because.", tuple(claims[:1]))


def live_page(link):
    def script():
        from ppu_core.ui.pages.explore import PAGE

        PAGE.open()

    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(Step(link, "", "", "").query)
    return app.run()


def layers(picture):
    return [cell["layers"] for cell in picture["cells"]]


@pytest.fixture(scope="module")
def session():
    return Session()


@pytest.mark.slow
def test_a_frame_is_the_apps_own_picture_with_its_own_numbers(session):
    film = record_film(session, step_of(QUICK, "n_samples", 37))
    assert film.control.values[film.control.opening] == "30"
    at, app = film.control.values.index("37"), live_page(f"{QUICK}&n_samples=37")
    assert layers(film.refitted[at].maps[0]["pictures"][0]) == layers(painted.pictures(app)[0])
    accuracy = next(one.value for one in app.markdown if "accuracy" in one.value)
    assert markdown(accuracy) in film.frames[at].html
    assert markdown(accuracy) not in film.frames[0].html
    bars = {
        json.dumps(frame.maps[0]["pictures"][0]["cells"][1]["keys"]["bars"][0]["ticks"])
        for frame in film.frames
    }
    assert len(bars) == 1
    assert not re.search("Download|Click either", film.frames[at].html)


def test_a_claims_picture_beyond_the_control_gets_a_frame(session):
    film = record_film(session, step_of(QUICK, "boundaries", {"n_members": 6}))
    [(label, frame)] = film.others
    assert (film.control.kind, len(film.frames), label) == ("switch", 2, "Members: 6")
    assert "6 members" in frame.html


def test_a_links_edits_can_be_reset(session):
    film = record_film(session, step_of(f"{QUICK}&edits=erase_0_0_1", "boundaries"))
    [(_, reset)], unedited = film.others, painted.pictures(live_page(QUICK))[0]
    assert layers(reset.maps[0]["pictures"][0]) == layers(unedited)
    assert layers(film.frames[0].maps[0]["pictures"][0]) != layers(unedited)


@pytest.mark.slow
def test_a_folder_of_lessons_is_exported_with_its_plug_in(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import ppu_core as ppu\nfrom sklearn.discriminant_analysis import "
        "LinearDiscriminantAnalysis as Model\nppu.register_classifier('fisher', Model())\n"
    )
    link = QUICK.replace("logistic", "fisher")
    (tmp_path / "01-mine.toml").write_text(
        f'title = "Mine"\n[[step]]\nask = "Which member?"\nlink = "{link}"\n'
        'control = "boundaries"\nexplain = "This."\n'
    )
    options = ["mine", "--plugin", "mine.py", "--lessons", ".", "--out", "a.html"]
    subprocess.run([APP[0], "export", *options], cwd=tmp_path, check=True)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    [film] = re.findall(r'class="film">([^<]+)<', page)
    assert b"fisher" in gzip.decompress(base64.b64decode(film)).lower()
    assert "<dt>Member.</dt>" in page


@pytest.mark.slow
def test_each_click_adds_points_in_its_own_square(session):
    film = record_film(session, step_of(f"{QUICK}&mode=add", "mode"))

    def dots(frame):
        drawn = layers(frame.maps[0]["pictures"][0])[0]
        places = [painted.unpack(one["places"], "<f4") for one in drawn if one["kind"] == "dots"]
        return set(map(tuple, np.concatenate(places).reshape(-1, 2)))

    assert len(film.clicks) == CLICKS_ACROSS**2
    for at, frame in enumerate(film.clicks):
        across, down = np.mean(list(dots(frame) - dots(film.frames[0])), axis=0) * CLICKS_ACROSS
        assert (int(down), int(across)) == divmod(at, CLICKS_ACROSS)


@pytest.mark.parametrize("seed", range(5))
def test_a_slider_keeps_its_ends_its_opening_and_all_named_values_in_order(seed):
    opening, *named = np.random.default_rng(seed).uniform(0, 5, 4).round(3).tolist()
    control = Widget(Number("x", "X", 1.0, 0.0, 5.0, step=0.1), opening, {}).control(
        map(str, named)
    )
    values = list(map(float, control.values))
    assert values == sorted(set(values))
    assert {0, 5, *named} <= set(values)
    assert values[control.opening] == opening
    assert len(values) <= MAX_EVEN_STOPS + 4


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")


def test_text_stays_text():
    typed = "<script>a</script> *b* :red[c] $d$ ![e](f.png)"
    assert (Tags(markdown(plain(typed))).names, Tags(markdown(plain(typed))).text) == (
        {"p"},
        typed + "\n",
    )
    assert Tags(markdown(typed)).names == {"p", "em", "span", "math", "mrow", "mi"}
    assert Tags(markdown(":small[:gray[so]]", inline=True)).text == "so"
    assert "img" not in Tags(formula(r"\text{<img src=x>} < 1")).names
    assert Tags(formula(r"\left( <b>")).names == {"code"}


def test_every_methods_formula_is_understood():
    for method in METHODS.values():
        shown = Tags(formula(method.formula))
        assert "math" in shown.names
        assert not re.search(r"[\\&]", shown.text), method.name


def test_plotly_is_packed_once_and_only_for_charts():
    chart = step_of("/evidential?view=honesty", "sureness")
    maps = Lesson("Maps", (step_of(QUICK, "boundaries"),))
    assert 'id="plotly"' not in course_html({"maps": maps})
    page = course_html({"maps": maps, "charts": Lesson("Charts", (chart, chart))})
    [packed] = re.findall(r'id="plotly">([^<]+)<', page)
    assert b"plotly.js v" in gzip.decompress(base64.b64decode(packed))
    assert 'data-opening="charts-1"' in page


def test_a_step_that_cannot_be_shown_is_named():
    with pytest.raises(InputError, match=r"mine, step 1 .* /score"):
        course_html({"mine": Lesson("Mine", (step_of("/score", "x"),))})


def test_a_misspelt_control_or_quantity_stops_the_export():
    with pytest.raises(InputError, match=r"mine, step 1 .* 'n_member'"):
        course_html({"mine": Lesson("Mine", (step_of(QUICK, "n_member"),))})
    claim = Claim.parse({"text": "{a}", "a": {"of": "scor"}, "holds": "a > 0"}, "boundaries")
    step = replace(step_of(QUICK, "boundaries"), claims=(claim,))
    with pytest.raises(InputError, match=r"mine, step 1 .*scor"):
        course_html({"mine": Lesson("Mine", (step,))})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nois", "--out", "a.html"], ", ".join(load_lessons()[0])),
        (["--out", "a.csv"], ".html"),
        (["--out", "missing/a.html"], "no folder"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["export", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

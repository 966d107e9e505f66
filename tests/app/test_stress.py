"""Whatever a visitor does, a page ends in a picture or a message, never in an exception."""

import os
import random
from urllib.parse import urlencode

import pytest

from ppu_core.base.declarations import Choice
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.ui.controls.link import Link
from tests.support.painted import drawings

PAGES = [
    "explore",
    "compare",
    "sensitivity",
    "regression",
    "decomposition",
    "tracin",
    "second_order",
    "calibration",
    "titanic",
    "scoreboard",
]
SMALL = "n_members=4&resolution=20&n_samples=30&n_seeds=2&neural_net.epochs=2&add_back=0"
SLOW = ("n_members", "resolution", "n_samples", "n_seeds", "epochs", "iterations", "automatic")
JUNK = ["", "-1", "nan", "1e999", "0", "١", "a,b", ",", "<b>", "\x00", "~_~", "9" * 5000, "True"]
# More walks: PPU_WALKS=10 pytest tests/app/test_stress.py
WALKS = range(int(os.environ.get("PPU_WALKS", "1")))


def assert_answers(app, context):
    assert not app.exception, context
    assert drawings(app) or app.error or app.info, context


@pytest.fixture
def parameters(monkeypatch):
    """The parameter behind each widget that has been drawn, by the widget's last name."""
    seen, control = {}, Link.control

    def noting(link, what, **look):
        parameter = PARAMETERS[what] if isinstance(what, str) else what
        seen[what if isinstance(what, str) else what.name] = parameter, look.get("options")
        return control(link, what, **look)

    monkeypatch.setattr(Link, "control", noting)
    return seen


@pytest.mark.parametrize("seed", WALKS)
@pytest.mark.parametrize("page", PAGES)
def test_a_random_walk_over_the_widgets(open_page, parameters, page, seed):
    rng, app, trail = random.Random(f"{page}{seed}"), open_page(page, SMALL), []
    for _ in range(10):
        kinds = ("selectbox", "slider", "select_slider", "toggle", "button_group")
        widgets = [w for kind in kinds for w in app.get(kind) if w.key and not w.key.endswith(SLOW)]
        widget = rng.choice(widgets)
        parameter, offered = parameters[widget.key.partition(":")[2]]
        if isinstance(widget.value, list):
            value = rng.sample(list(parameter.options), 2)
        elif isinstance(parameter, Choice):
            value = rng.choice(offered or list(parameter.options))
        elif isinstance(widget.value, bool):
            value = not widget.value
        else:
            value = rng.choice([parameter.low, parameter.high])
        trail.append((widget.key, value))
        assert_answers(widget.set_value(value).run(), trail)


@pytest.mark.parametrize("seed", WALKS)
@pytest.mark.parametrize("page", [*PAGES, "evidential", "lessons"])
def test_a_mangled_link(open_page, page, seed):
    rng = random.Random(f"{page}{seed}")
    query = dict(open_page(page, SMALL).query_params)
    mangled = [key for key in [*query, "point", "edits", "placed"] if not key.endswith(SLOW)]
    query |= {key: rng.choice(JUNK) for key in mangled}
    assert_answers(open_page(page, urlencode(query)), query)

import numpy as np
import pytest

import ppu_core as ppu
from ppu_core.base.paths import APP_ROOT
from ppu_core.ui.pages.catalogue import PAGES  # Imported before any plug-in, as in a notebook.

OWN = "problem=rings&classifier=lda&method=spread&n_members=4&n_samples=50&resolution=20&n_seeds=2"


@pytest.fixture(autouse=True)
def _example(monkeypatch):
    monkeypatch.syspath_prepend(APP_ROOT / "examples")
    ppu.load_plugin(APP_ROOT / "examples" / "plugin.py")


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("explore", "point=0,0&rings.n_classes=5"),
        ("compare", "classifiers=lda,knn&down=method&methods=spread,flip"),
        ("compare", "across=problem&problems=rings,moons&maps=data"),
        ("sensitivity", "sweep=rings.n_classes&values.rings.n_classes=2,3"),
        ("second_order", "point=0,0&rings.n_classes=4"),
        ("scoreboard", "data=rings&methods=spread&task=active"),
        ("scoreboard", "data=rings&rank=sources&sources=bootstrap,fresh&measure=spread"),
        ("active_learning", "data=rings&strategy=spread"),
    ],
)
def test_a_link_opens_plugins_on_each_page(open_page, page, query):
    assert page in PAGES
    app = open_page(page, f"{OWN}&{query}")
    assert not [message.value for message in (*app.error, *app.warning)]
    assert app.query_params.keys() >= {pair.partition("=")[0] for pair in query.split("&")}


@pytest.mark.parametrize("page", ["decomposition", "calibration"])
def test_a_page_that_needs_the_truth_says_so(open_page, page):
    assert "needs the true probabilities" in open_page(page, OWN).error[0].value


def test_a_failure_on_a_page_names_the_line_and_keeps_the_menus(open_page):
    ppu.register_method("spread", lambda proba: proba[0])
    app = open_page("explore", OWN)
    assert "test_plugin_pages.py, line" in app.error[0].value.replace("\\", "")
    assert "Method" in [menu.label for menu in app.selectbox]


def test_a_classifier_that_fails_is_told_with_the_rows_that_it_got(open_page):
    seen = []

    def fussy(X, y):
        seen.append(min(np.bincount(y)))
        raise ValueError("Too few")

    ppu.register_classifier("lda", fussy)
    message = open_page("explore", OWN).error[0].value.replace("\\", "")
    assert any(f"few. It was given 50 rows to train on, with {n} in the" in message for n in seen)

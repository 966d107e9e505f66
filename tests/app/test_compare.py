import numpy as np
import pytest

from ppu_core.measures.methods import METHODS
from tests.support import painted

SMALL = "n_members=4&resolution=20&n_samples=50"
SOURCES = "bootstrap,fresh,seed,dropout,laplace,posterior"


def chart(app):
    assert not app.error
    assert not app.warning
    return painted.pictures(app)[0]


def captions(app):
    return " ".join(caption.value for caption in app.caption)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_six_sources_wrap_onto_two_rows_with_every_method(open_page, method):
    drawn = chart(open_page("compare", f"{SMALL}&across=sampling&method={method}"))
    assert (len(drawn["cells"]), drawn["columns"]) == (6, 3)
    n_maps = sum(len(painted.levels(cell)) for cell in drawn["cells"])
    assert n_maps == (3 if method in ("gradnorm", "tracin") else 6)


def test_four_methods_have_a_scale_each_and_only_a_model_that_is_used_is_named(open_page):
    app = open_page("compare", f"{SMALL}&across=method&sampling=posterior")
    cells = chart(app)["cells"]
    assert [cell["heading"] for cell in cells[:4]] == ["Probability"] * 4
    assert [
        (c["heading"], c["subheading"], c["footer"].split(maxsplit=3)[3]) for c in cells[4:]
    ] == [
        ("Bregman information", "Gaussian process", "nats"),
        ("Beta", "Gaussian process", "probability"),
        ("GradNorm", "One network", "gradient norm"),
        ("Data gap", "", "standard deviations"),
    ]
    assert "in 4 units" in captions(app)
    assert "share" not in captions(app)


@pytest.mark.parametrize(
    ("query", "said", "n_scales"),
    [
        ("methods=bregman,bias", "All maps of scores share one scale", 1),
        ("methods=bregman,bias,data_gap", "The 2 in “nats” share a scale", 2),
        ("methods=bregman,bias&shared=false", "has its own scale", 2),
        ("methods=bregman,data_gap&percentile=true", "All maps of scores share one scale", 1),
    ],
)
def test_the_caption_says_what_is_shared(open_page, query, said, n_scales):
    app = open_page("compare", f"{SMALL}&across=method&classifier=knn&maps=uncertainty&{query}")
    drawn = chart(app)
    footers = {cell["footer"] for cell in drawn["cells"]} - {""}
    assert len(footers) + len(drawn["keys"]["bars"]) == n_scales
    assert said in captions(app)


def test_a_probability_map_is_never_said_to_use_no_model(open_page):
    query = "across=method&methods=data_gap&down=classifier&classifiers=knn&with_data=true"
    cells = chart(open_page("compare", f"{SMALL}&{query}"))["cells"]
    assert [cell["subheading"] for cell in cells] == ["", "", "Uses no model"]


def test_the_picture_and_the_numbers_can_be_downloaded(open_page):
    app = open_page("compare", f"{SMALL}&classifiers=knn")
    labels = [button.proto.label for button in app.get("download_button")]
    assert labels == ["Picture (HTML)", "Grids (CSV)"]


@pytest.mark.parametrize(
    ("query", "sources"),
    [
        ("down=sampling&classifiers=knn", "bootstrap,fresh"),
        ("across=sampling&down=classifier&classifiers=knn", "bootstrap,fresh"),
        ("across=sampling&samplings=fresh,seed&classifier=knn", "fresh,seed"),
    ],
)
def test_older_links_keep_their_sources(open_page, query, sources):
    app = open_page("compare", f"{SMALL}&{query}")
    assert chart(app)
    assert app.query_params["samplings"] == sources


def test_across_classifiers_the_menu_has_only_sources_that_retrain(open_page):
    app = open_page("compare", f"{SMALL}&classifiers=knn,logistic&sampling=dropout")
    offered = app.selectbox(key="compare:sampling").options
    assert [label.split()[0] for label in offered] == ["Automatic", "Bootstrap", "A", "Deep"]
    assert chart(app)


def test_a_default_follows_the_columns_but_a_choice_stays(open_page):
    for given, kinds in (("", "uncertainty"), ("&maps=data", "data")):
        app = open_page("compare", f"{SMALL}&classifiers=knn{given}")
        app.selectbox(key="compare:across").set_value("sampling").run()
        assert (app.query_params["samplings"], app.query_params["maps"]) == (SOURCES, kinds)


def test_a_marks_label_stays_text_on_the_map_and_in_the_note(open_page):
    marks = "<b>1,000</b> $x$: y:0,1;**far**:90,0"
    app = open_page("explore", f"{SMALL}&classifier=knn&marks={marks}")
    cell = chart(app)["cells"][0]
    [label] = [layer for layer in cell["layers"] if layer["kind"] == "label"]
    (left, right), (bottom, top) = cell["ranges"]
    assert np.allclose(label["place"], [-left / (right - left), (top - 1) / (top - bottom)])
    assert label["text"] == "<b>1,000</b> $x$: y"  # A canvas has no markup.
    assert any(r"marked \*\*far\*\*." in caption.value for caption in app.caption)
    assert app.query_params["marks"] == marks
    app.text_input(key="explore:marks").set_value("").run()
    assert "marks" not in app.query_params


@pytest.mark.parametrize("typed", ["A", "0, 1", "A: 1", "A: nan, 1", "A" * 31 + ": 0, 0"])
def test_a_broken_mark_is_explained(open_page, typed):
    app = open_page("explore", f"{SMALL}&classifier=knn")
    app.text_input(key="explore:marks").set_value(f"B: 1, 2; {typed}").run()
    assert not app.exception
    assert "is left out of Marked points" in app.warning[0].value
    assert app.query_params["marks"] == "B:1,2"

import json

import pytest

from ppu_core.measures.methods import METHODS

SMALL = "n_members=4&resolution=20&n_samples=50"
SOURCES = "bootstrap,fresh,seed,dropout,laplace,posterior"


def chart(app):
    assert not app.error
    assert not app.warning
    return json.loads(app.get("plotly_chart")[0].proto.spec)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_six_sources_wrap_onto_two_rows_with_every_method(open_page, method):
    drawn = chart(open_page("compare", f"{SMALL}&across=sampling&method={method}"))
    axes = [axis for name, axis in drawn["layout"].items() if name.startswith("yaxis")]
    assert (len(axes), len({tuple(axis["domain"]) for axis in axes})) == (6, 2)
    n_maps = sum(trace["type"] == "heatmap" for trace in drawn["data"])
    assert n_maps == (3 if method in ("gradnorm", "tracin") else 6)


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
    [label] = chart(app)["layout"]["annotations"]
    assert (label["x"], label["y"]) == (0, 1)
    assert label["text"] == "&lt;b&gt;1,000&lt;/b&gt; &#36;x&#36;: y"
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

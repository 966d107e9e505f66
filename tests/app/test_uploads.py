"""An upload lasts until it is removed, and a link says that it needs one."""

import gc
import gzip
import io
import weakref
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from ppu_core import Job, Settings
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_maps
from ppu_core.tables.read import archives
from ppu_core.ui.explore.uploaded_table import grid_csv
from tests.support import simulated

SMALL = "n_members=4&resolution=20&classifier=naive_bayes"
TABLE = simulated.plain(123, 0).rename(columns={"x3": "salary"})


def _script():
    import runpy
    from types import SimpleNamespace

    import streamlit as st

    from ppu_core.base.paths import APP_ROOT
    from ppu_core.ui.frame import run_page

    if name := st.session_state["page"]:
        path = str(APP_ROOT / "pages" / f"{name}.py")
        run_page(SimpleNamespace(title="", run=lambda: runpy.run_path(path, run_name="__main__")))


def visitor(page, query="", state=None):
    app = AppTest.from_function(_script, default_timeout=120)
    for key, value in {"page": page, **(state or {})}.items():
        app.session_state[key] = value
    app.query_params.update(parse_qsl(query))
    return app.run()


def leave_and_return(app):
    page = app.session_state["page"]
    for name in ("", "", page):
        app.session_state["page"] = name
        app.run()
    assert not app.exception


def named(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def upload(app, label, content):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    named(app.file_uploader, label).set_value(("mine.csv", text.encode(), "text/csv")).run()
    assert not app.exception
    return app


def exploring(table=TABLE, query=SMALL):
    return upload(visitor("explore", query), "Two numeric", table)


def words(app):
    return " ".join(one.value for one in (*app.markdown, *app.caption, *app.info))


def dataset(app):
    return app.session_state["kept:explore:data"][1]


def edited_link():
    app = exploring(query=f"{SMALL}&mode=add")
    named(app.selectbox, "Up").set_value("salary").run()
    app.text_input(key="entry").set_value("0, 0").run()
    assert "on 143 points" in words(app)
    return app, urlencode(app.query_params)


def test_explore_keeps_the_upload_its_columns_and_its_edits():
    app, link = edited_link()
    leave_and_return(app)
    assert "on 143 points" in words(app)
    assert named(app.selectbox, "Up").value == "salary"
    assert urlencode(app.query_params) == link


def test_back_to_an_address_with_the_other_pages_query_resets_nothing():
    app, link = edited_link()
    app.session_state["page"] = "second_order"
    app.query_params.clear()
    app.query_params.update(parse_qsl(SMALL))
    app.run().session_state["page"] = "explore"
    assert urlencode(app.query_params) != link
    assert urlencode(app.run().query_params) == link


def test_the_dataset_is_one_object_until_a_column_changes():
    app = exploring()
    first = dataset(app)
    app.select_slider(key="explore:n_members").set_value(8).run()
    assert dataset(app) is first
    named(app.selectbox, "Up").set_value("salary").run()
    assert dataset(app).axis_names == ("x0", "salary")


def test_edits_stay_with_their_columns():
    app, _ = edited_link()
    named(app.selectbox, "Up").set_value("x2").run()
    assert "on 123 points" in words(app)
    named(app.selectbox, "Up").set_value("salary").run()
    assert "on 143 points" in words(app)


def test_remove_frees_the_table_and_brings_back_the_toy_as_it_was():
    app = exploring(query=f"{SMALL}&point=1,1")
    assert "point" not in app.query_params
    held = app.session_state["held:explore:upload"].file, dataset(app)
    held = [weakref.ref(one) for one in (*held, app.session_state["kept:explore:upload"][1])]
    named(app.button, "Remove").click().run()
    assert "table" not in app.query_params
    assert app.query_params["point"] == "1,1"
    app.run()
    gc.collect()
    assert [one() for one in held] == [None] * 3


def test_a_link_asks_for_its_table_and_then_opens_as_it_was():
    _, link = edited_link()
    assert "salary" not in link
    assert "mine" not in link
    other = visitor("explore", link)
    assert "needs the table" in other.info[0].value
    assert "points" not in words(other)
    upload(other, "Two numeric", TABLE)
    leave_and_return(other)
    assert "on 143 points" in words(other)
    assert urlencode(other.query_params) == link


def test_a_links_edits_reach_neither_another_table_nor_a_toy():
    _, link = edited_link()
    other = exploring(TABLE[:100], link)
    assert "on 100 points" in words(other)
    assert "not the table that the link was made with" in words(other)
    other = visitor("explore", link)
    named(other.button, "Open a toy").click().run()
    assert "held-out accuracy" in words(other)
    assert not {"edits", "table"} & set(other.query_params)


@pytest.mark.parametrize("damage", ["x", "-1", "99"])
def test_a_damaged_reference_still_takes_an_upload(damage):
    reference = exploring().query_params["table"] + damage
    assert "on 123 points" in words(exploring(query=f"{SMALL}&table={reference}"))


def test_a_sampled_table_says_so():
    assert "random sample" not in words(exploring())
    table = simulated.plain(10_050, 0)
    table.loc[:6, "x0"] = None
    said = words(exploring(table))
    assert "sample of 10,000 of the table's 10,043 complete rows" in said
    assert "leaves out 7 rows" in said


def test_the_grid_has_the_tables_names_as_text():
    table = TABLE[["x0", "x1", "y"]].replace({"yes": "a,b"})
    data = dataset(exploring(table.set_axis(["=1+1", "bregman", "y"], axis=1)))
    settings = Settings({"classifier": "naive_bayes", "n_members": 4, "resolution": 5})
    shown = run_maps(ExploreRequest(settings, table=data), StageCache()).landscape
    grid = pd.read_csv(io.BytesIO(grid_csv(shown)))
    assert list(grid) == ["'=1+1", "bregman", "p_a,b", "p_no", "bregman_"]
    assert grid["p_no"].to_numpy() == pytest.approx(shown.proba[:, data.class_names.index("no")])
    assert grid["bregman_"].to_numpy() == pytest.approx(shown.scores)


@pytest.mark.slow
def test_score_keeps_its_tables_and_choices_and_a_new_table_keeps_the_rate():
    app = upload(visitor("score"), "Labelled table", TABLE)
    upload(app, "New table", simulated.plain(77, 1).rename(columns={"x3": "salary"}))
    named(app.selectbox, "Classifier").set_value("naive_bayes")
    named(app.multiselect, "Leave out").set_value(["salary"])
    app.number_input(key="score:rate").set_value(17).run()
    leave_and_return(app)
    assert "of 77 rows" in app.metric[0].proto.delta_description
    assert named(app.selectbox, "Classifier").value == "naive_bayes"
    assert named(app.multiselect, "Leave out").value == ["salary"]
    assert app.number_input(key="score:rate").value == 17
    upload(app, "Labelled table", TABLE[:100])
    assert app.number_input(key="score:rate").value == 17

    upload(app, "Settings file", Job("y", max_error=0.3, classifier="naive_bayes").to_json())
    assert app.number_input(key="score:rate").value == 30
    app.number_input(key="score:rate").set_value(12).run()
    upload(app, "Labelled table", TABLE)
    assert app.number_input(key="score:rate").value == 12


@pytest.mark.slow
def test_the_scoreboard_keeps_its_table_and_says_that_it_is_sampled():
    app = visitor("scoreboard", f"{SMALL}&data=upload&n_seeds=2&methods=bregman")
    upload(app, "A labelled table", simulated.plain(5100, 0))
    named(app.multiselect, "Leave out").set_value(["x3"]).run()
    leave_and_return(app)
    assert named(app.multiselect, "Leave out").value == ["x3"]
    assert "sample of 5,000 of the table's 5,100 labelled rows" in words(app)


def test_a_compressed_upload_is_unpacked_once(monkeypatch):
    packed, opened = gzip.compress(TABLE.to_csv(index=False).encode()), []
    monkeypatch.setitem(
        archives._STREAMS,
        rb"\x1f\x8b",
        lambda file: opened.append(file) or gzip.GzipFile(fileobj=file),
    )
    app = visitor("explore", SMALL)
    named(app.file_uploader, "Two numeric").set_value(("mine.gz", packed, "text/csv")).run()
    assert "on 123 points" in words(app.run())
    assert len(opened) == 1

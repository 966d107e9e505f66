import json

import pytest
from sklearn.metrics import roc_auc_score

from ppu_core import Settings
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.titanic import TitanicRequest, run_maskings

QUICK = "n_members=4"


def histograms(app):
    [chart] = app.get("plotly_chart")
    return [trace["name"] for trace in json.loads(chart.proto.spec)["data"]]


def finding(app):
    [sentence] = [text.value for text in app.markdown if "where 0.5 is chance" in text.value]
    return sentence


@pytest.mark.parametrize("method", ["bregman", "gradnorm"])
def test_it_opens_on_a_pair_and_says_what_changed(open_page, method):
    app = open_page("titanic", f"{QUICK}&method={method}")
    request = TitanicRequest(Settings({"n_members": 4, "method": method}), add_back=(0, 100))
    aurocs = []
    for panel in run_maskings(request, StageCache()).panels:
        unseen = panel.table().query("group != 'training'")
        aurocs.append(roc_auc_score(unseen.group == "masked", unseen.score))
    before, after = aurocs
    change = "falls" if after < before else "rises"
    assert histograms(app) == ["held out", "masked"] * 2
    assert f"134 masked passengers against held-out ones is **{before:.2f}**" in finding(app)
    assert f"{change} to **{after:.2f}** for the 34 still masked" in finding(app)


def test_the_rest_is_a_click_away(open_page):
    app = open_page("titanic", QUICK)
    [folded] = app.main.expander
    assert folded.table
    assert folded.dataframe
    app.toggle(key="titanic:with_training").set_value(True).run()
    assert histograms(app) == ["training", "held out", "masked"] * 2


@pytest.mark.parametrize("counts", ["0", "1,5,10,100", "0,1,5,10,100"])
def test_a_link_that_chooses_its_panels_shows_every_group(open_page, counts):
    app = open_page("titanic", f"{QUICK}&add_back={counts}")
    assert histograms(app) == ["training", "held out", "masked"] * len(counts.split(","))


def test_a_small_group_still_gets_a_pair(open_page):
    app = open_page("titanic", f"{QUICK}&mask=port&port=Q")
    assert len(histograms(app)) == 4
    assert "seen 10 of the group" in finding(app)
    assert "40 still masked. Adding back 100 would leave nobody masked." in finding(app)

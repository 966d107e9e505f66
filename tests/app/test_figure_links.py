"""Each link of the figure index against its caption. Most pages stop before they fit anything."""

import re

import numpy as np
import pytest
import streamlit as st
from scipy.spatial.distance import cdist

import ppu_core as ppu
from ppu_core.experiments.engine import budget
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.explore.marks import MARKS
from ppu_core.experiments.studies.lessons import thesis_figures
from ppu_core.experiments.studies.titanic import TitanicRequest, run_maskings
from ppu_core.measures.tracin import FineTuning
from ppu_core.ui.live.films import Maps
from ppu_core.ui.running import SHARED_CACHE
from tests.support.painted import drawings

FIGURES = {figure.number: figure for figure in thesis_figures()}
MAX_SECONDS = budget.MAX_SECONDS / 3
FINE_TUNED_POINTS = 100

# A caption's words for a setting, with its values in the first group.
_NUMBERS = r"((?:[\d.,]*\d(?:, | and )?)+)"
STATED = {
    rf"{_NUMBERS} members": "n_members",
    rf"{_NUMBERS} rows": "n_samples",
    rf"{_NUMBERS} steps?": "tracin.iterations",
    rf"iterations of {_NUMBERS}": "tracin.iterations",
    rf"rates of {_NUMBERS}": "tracin.learning_rate",
    rf"batch fractions? of {_NUMBERS}": "tracin.batch_fraction",
    rf"weight of {_NUMBERS}": "tracin.weight",
    rf"separations of {_NUMBERS}": "{problem}.separation",
    rf"noise levels of {_NUMBERS}": "{problem}.noise",
}
NAMED = {
    "problem": {
        "blobs": "(?<!ring of )blobs",
        "moons": "moons",
        "circular": "circular",
        "ring_blobs": "ring of blobs",
    },
    "sampling": {"bootstrap": "bootstrap", "fresh": "fresh samples"},
    "method": {
        "bregman": "bregman",
        "dirichlet": "beta|dirichlet",
        "gradnorm": "gradnorm",
        "tracin": "tracin",
    },
}


@pytest.fixture
def plan(open_page, monkeypatch):
    """Open a figure's link as far as its budget. Gives the page and the work that it asked for."""
    jobs = []

    def stop_at_the_budget(work, also_lower=""):
        jobs[:] = work
        seconds = budget.check_budget(jobs)
        assert seconds < MAX_SECONDS
        if "seeds" in also_lower:  # A sweep's first check is for its heading.
            return seconds
        return st.stop()

    monkeypatch.setattr(Maps, "is_worth_a_preview", lambda *_: False)
    for study in ("compare", "sensitivity", "explore.maps", "titanic", "tracin"):
        monkeypatch.setattr(
            f"ppu_core.experiments.studies.{study}.check_budget", stop_at_the_budget
        )

    def run(number):
        figure = FIGURES[number]
        app = open_page(figure.page, figure.link.partition("?")[2])
        return app, [job.settings for job in jobs]

    return run


@pytest.mark.parametrize("number", FIGURES)
def test_a_link_opens_without_complaint_and_has_the_settings_of_its_caption(plan, number):
    figure = FIGURES[number]
    app, runs = plan(number)
    assert not app.error
    assert not app.warning
    assert {key: app.query_params.get(key) for key in figure.query} == figure.query

    for run in runs:
        if run.classifier.name == "neural_net":
            assert run["neural_net.training"] == "thesis"
            assert run["neural_net.hidden"] == (30, 100, 50)
    if not runs:  # Maps of the data alone fit nothing.
        size = {"n_samples": int(app.query_params["n_samples"])}
        runs = [
            ppu.Settings(size | {"problem": p}) for p in app.query_params["problems"].split(",")
        ]
    words = f"{figure.title}. {figure.caption}".lower()
    for pattern, key in STATED.items():
        for stated in re.findall(pattern, words):
            values = {float(text.replace(",", "")) for text in re.split(", | and ", stated) if text}
            assert values == {run[key.format(problem=run["problem"])] for run in runs}, key
    for kind, names in NAMED.items():
        if named := {name for name, pattern in names.items() if re.search(pattern, words)}:
            assert named == {getattr(run, kind).name for run in runs}


def test_the_bootstrap_is_evaluated_on_the_four_classifiers_of_the_thesis(plan):
    _, runs = plan("4.2")
    four = ["knn", "gaussian_process", "xgboost", "neural_net"]
    assert [run.classifier.name for run in runs] == four * 2
    assert [run.sampling.name for run in runs] == ["bootstrap"] * 4 + ["fresh"] * 4


def test_the_marked_points_are_what_the_first_caption_says(plan):
    _, [run] = plan("1.2")
    marks = MARKS.parse(FIGURES["1.2"].query["marks"])
    points, toy = [mark.point for mark in marks], run.toy()
    ensemble = ppu.Ensemble(run.classifier.name, 3, sampling="fresh", random_state=run["seed"])
    votes = ensemble.fit_fresh(toy, run["n_samples"]).member_proba(points).argmax(axis=2)
    gaps = cdist(points, toy.sample(run["n_samples"], run["seed"])[0]).min(axis=1)
    assert [mark.label for mark in marks] == list("ABCD")
    assert np.ptp(votes, axis=0).tolist() == [1, 1, 0, 0]
    assert max(gaps[[0, 2]]) < toy.noise < min(gaps[[1, 3]]) / 2


# The slow tests use the app's own cache, so that each figure's members are trained only once.
@pytest.mark.slow
def test_at_ten_thousand_rows_the_boundary_is_dimmer_than_both_its_flanks(plan):
    _, [run] = plan("4.5")
    pipeline, angles = Pipeline.on_toy(run, SHARED_CACHE), np.linspace(0, 2 * np.pi, 90)
    circles = [r * np.column_stack([np.cos(angles), np.sin(angles)]) for r in (0.5, 0.63, 0.75)]
    inside, boundary, outside = (pipeline.scores(points).mean() for points in circles)
    assert run.toy().posterior(circles[1]) == pytest.approx(0.5, abs=0.02)
    assert boundary < min(inside, outside)


@pytest.mark.slow
def test_bregman_finds_the_masked_passengers_better_than_dirichlet(plan):
    requests = [TitanicRequest(plan(number)[1][0], add_back=(0,)) for number in ("4.6", "4.9")]
    bregman, dirichlet = (
        run_maskings(one, SHARED_CACHE).panels[0].training_auroc for one in requests
    )
    assert dirichlet < 0.75 < bregman


@pytest.fixture
def sparse_tracin(monkeypatch):
    """Fine-tune on some of the points, which lend their scores to the next ones in line.

    Each point costs the same work over again. The scores stay out of the other tests' cache.
    """
    gains = FineTuning.gains

    def of_some(plan, inputs, *options):
        stride = -(-len(inputs) // FINE_TUNED_POINTS)
        return gains(plan, inputs[::stride], *options).repeat(stride, axis=1)[:, : len(inputs)]

    key = Pipeline._score_key
    monkeypatch.setattr(FineTuning, "gains", of_some)
    monkeypatch.setattr(Pipeline, "_score_key", lambda *given: ("sparse", key(*given)))


@pytest.mark.slow
@pytest.mark.parametrize("number", FIGURES)
def test_every_figure_opens_with_all_its_settings(open_page, request, number):
    figure = FIGURES[number]
    if figure.query.get("view") == "threshold":
        request.getfixturevalue("sparse_tracin")
    app = open_page(figure.page, figure.link.partition("?")[2])
    assert not app.error
    assert not app.warning
    assert drawings(app)
    assert {key: app.query_params.get(key) for key in figure.query} == figure.query

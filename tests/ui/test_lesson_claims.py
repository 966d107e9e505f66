"""Every shipped step's claim, on its own picture and on four other seeds."""

import re
import tomllib
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

import ppu_core as ppu
from ppu_core.base.paths import ASSETS
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.conditions import Expression
from ppu_core.experiments.studies.claims.statements import Claim
from ppu_core.experiments.studies.course.active_learning import N_RUNS
from ppu_core.experiments.studies.lessons import Step, load_lessons
from ppu_core.ui.pages.claims import request_at, run_claims

LESSONS, FAULTS = load_lessons()
STEPS = {
    f"{name}.{number}": step
    for name, lesson in LESSONS.items()
    for number, step in enumerate(lesson.steps, 1)
}
OTHER_SEEDS = 4


@pytest.fixture(scope="module")
def cache():
    """Shared, since the steps of a lesson often show the same members."""
    return StageCache()


def test_every_shipped_step_has_a_claim_that_shows_its_numbers():
    assert not FAULTS
    for name, step in STEPS.items():
        assert step.claims, name
        assert all("{" in claim.text for claim in step.claims), name


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_steps_claims_hold_on_its_picture_and_on_other_seeds(step, cache):
    assert "seed" not in step.query, "a shipped step does not pick its seed"
    # Automatic TracIn costs by the pixel, and its claim is about shares of the map's area.
    coarser = {"resolution": "20"} if step.control == "tracin.automatic" else {}
    # The loop's runs take a seed each, so only a seed past them all gives new runs.
    seeds = [N_RUNS] if step.page == "active_learning" else range(1, 1 + OTHER_SEEDS)
    others = [step.address_with({"seed": str(seed)} | coarser) for seed in seeds]
    for link in (step.link, *others):
        for finding in run_claims(replace(step, link=link), cache):
            assert not finding.broken, f"{link}: {finding.sentence}"


def test_a_link_becomes_the_pages_request_with_the_pages_defaults():
    request = request_at(STEPS["noise.1"], {"seed": "3", "n_samples": "50"})
    assert request.settings.pick(["seed", "n_samples", "classifier", "resolution"]) == (
        ("seed", 3),
        ("n_samples", 50),
        ("classifier", "naive_bayes"),
        ("resolution", 70),
    )


def test_the_guides_example_holds_and_matches_a_calculation_by_hand(cache):
    guide = (ASSETS.parent / "docs" / "lessons.md").read_text(encoding="utf-8")
    (stored,) = tomllib.loads("\n".join(re.findall(r"```toml\n(.*?)```", guide, re.S)))["step"]
    claims = tuple(Claim.parse(claim, stored["control"]) for claim in stored.pop("claim"))
    step = Step(**stored, claims=claims)
    (finding,) = run_claims(step, cache)
    assert not finding.broken

    X, y = ppu.Toy("moons").sample(500, random_state=0)
    points = request_at(step, {}).grid.points
    near = points[NearestNeighbors().fit(X).kneighbors(points, 1)[0][:, 0] < 0.2]
    for name, k in (("few", 5), ("many", 50)):
        members = ppu.Ensemble("knn", options={"n_neighbors": k}, random_state=0).fit(X, y)
        expected = ppu.bregman(members.member_proba(near)).mean()
        assert finding.values[name] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a < b", [True, False, False]),
        ("a > b", [False, False, True]),
        ("1 < a < 3", [False, True, False]),
        ("2.5 > a > 0.25 * b", [True, True, False]),
        ("-2*a", [-2, -4, -6]),
    ],
)
def test_comparisons_chain_over_maps_and_numbers(text, expected):
    values = {"a": np.array([1, 2, 3]), "b": 2}
    assert Expression.parse(text).evaluate(values.get).tolist() == expected


@pytest.mark.parametrize(
    "change",
    [
        {"holds": "a"},
        {"holds": []},
        {"holds": "a < b"},
        {"holds": "0 < a > 1"},
        {"holds": "a + 1 < 2"},
        {"text": "{b}"},
        {"a": {"of": "score", "were": "wrong"}},
        {"a": {"of": "score", "take": "rank_correlation"}},
    ],
)
def test_a_claim_that_is_malformed_or_bounds_nothing_is_refused(change):
    stored = {"text": "{a}", "a": {"of": "score"}, "holds": "a < 1"}
    Claim.parse(stored, "seed")
    with pytest.raises(ppu.InputError):
        Claim.parse(stored | change, "seed")


def test_a_sentence_shows_its_numbers_in_plain_digits():
    number = {"of": "score"}
    stored = {"text": "{a}, {b%}, {c}", "holds": "a < 1"} | dict.fromkeys("abc", number)
    sentence = Claim.parse(stored, "seed").sentence({"a": 0.000123, "b": 0.25, "c": 1e-30})
    assert sentence == "**0.00012**, **25%**, **0**"
    sentence = Claim.parse(stored, "seed").sentence({"a": 0.0502, "b": 0.25, "c": 6.8})
    assert sentence == "**0.050**, **25%**, **6.8**"


@pytest.mark.slow
def test_gradnorm_only_just_warns_on_the_sample_that_the_lesson_shows(cache):
    """The step says so of its own sample. It is not so on every seed, so no claim can bound it."""
    [finding] = run_claims(STEPS["far.3"], cache)
    assert 95 < finding.values["gradnorm"] < 98

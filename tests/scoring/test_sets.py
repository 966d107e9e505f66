from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from ppu_core import score_table
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.sets import SetRule, spell_sets
from ppu_core.scoring.output.results import n_result_columns
from tests.support import simulated


def holds_label(rows):
    pairs = zip(rows.y, rows.ppu_set.str.split("|"), strict=True)
    return pd.Series([label in names for label, names in pairs], rows.index)


def with_job(report, **settings):
    return replace(report, job=replace(report.job, **settings))


@pytest.fixture(scope="module")
def scored(report, new):
    return report.score(new)


@pytest.mark.parametrize("rate", [0.02, 0.05])
def test_sets_cover_each_class_of_new_rows_at_any_rate_with_no_refit(scored, rate, fits):
    rows, sets = scored.at(rate).rows, scored.at(rate).sets
    coverage = holds_label(rows).groupby(rows.y).mean()
    assert coverage.to_numpy() == pytest.approx(1 - rate, abs=0.02)
    assert sets.by_class().coverage.tolist() == pytest.approx(coverage.tolist())
    assert f"lists {rows.ppu_set.str.split('|').str.len().mean():.2f} of the 2" in sets.summary()
    assert f"at least {1 - rate:.0%} of each class's rows, if" in sets.summary()
    assert not fits


def test_a_class_follows_its_own_limit_or_else_the_error_rate(scored):
    strict = with_job(scored, max_missed={"yes": 0.01, "no": False})
    assert strict.sets.by_class().target.tolist() == [0.95, 0.99]
    assert holds_label(strict.rows)[strict.rows.y == "yes"].mean() > 0.98
    assert "95% of each class's rows (but 99% for 'yes')" in strict.sets.summary()


@pytest.mark.parametrize("copies", [1, 8])
def test_the_cutoff_misses_at_most_the_rate_on_average_even_if_rows_come_in_groups(copies):
    rng, misses = np.random.default_rng(0), []
    for _ in range(600):
        own = rng.random(14).repeat(copies)  # Uniform, so a cut-off is its own miscoverage.
        zeros, places = np.zeros(len(own), int), np.arange(len(own))
        held_out = Outcomes(
            places, zeros, zeros, np.c_[own, 1 - own], own, zeros > 0, places // copies
        )
        rule = SetRule.fit(held_out.proba, held_out, Promise(0.1, 0.9, (None, None)))
        misses.append(rule.cutoffs[0])
        assert rule.cutoffs[1] == 0
    assert 0.05 < np.mean(misses) < 0.1


def test_a_set_that_would_be_empty_gets_the_likeliest_class():
    rule = SetRule(np.full(3, 0.1), np.array([0.9, 0.9, 0.3]))
    proba = np.array([[0.2, 0.7, 0.1], [0.6, 0.1, 0.3]])
    assert rule(proba).tolist() == [[False, True, False], [False, False, True]]


def test_sets_are_spelled_in_class_order_and_a_separator_in_a_name_is_escaped():
    listed, names = (
        np.random.default_rng(0).random((300, 70)) < 0.02,
        [f"c\\{n}" for n in range(70)],
    )
    texts, codes = spell_sets(listed, names)
    assert [texts[code] for code in codes] == ["|".join(np.array(names)[row]) for row in listed]
    assert spell_sets(np.ones((1, 2), bool), ["a|b", "c\\"])[0] == [r"a\|b|c\\"]


def test_a_class_too_small_to_rule_out_is_in_every_set():
    table = simulated.plain(200, seed=0)
    table.loc[:4, "y"] = "rare"
    report = score_table(table, "y", classifier="logistic", explain=True, warn=False)
    assert report.rows.ppu_set.str.contains("rare").all()
    assert "Every set lists 'rare'," in report.sets.summary()
    assert "Rows labelled 'rare' may be here only" in report.suspect_labels().summary()
    assert report.rows.shape[1] - table.shape[1] == n_result_columns(report.training)


def test_nothing_is_promised_after_a_shift_or_against_the_tables_own_labels(report, new):
    def sentence(table):
        return report.score(table, warn=False).sets.summary()

    some = new[:600]
    assert "since the rows to score have shifted" in sentence(some.assign(x0=some.x0 + 1))
    wrong = some.assign(y=some.y.mask(some.index % 4 == 0, "yes"))
    assert "labels show too little for 'yes'." in sentence(wrong)
    assert "training never saw" in sentence(some.assign(y=some.y.mask(some.index < 5, "maybe")))


def test_another_models_probabilities_give_the_sets_unless_they_are_implausible():
    table, options = simulated.plain(400, seed=0), {"probabilities": {"yes": "p"}, "warn": False}
    honest = score_table(table.assign(p=expit(3 * table.x0)), "y", **options)
    cutoff = np.sort(honest.rows.p[table.y == "yes"])[
        int(0.05 * ((table.y == "yes").sum() + 1)) - 1
    ]
    assert honest.sets.rule.cutoffs[1] == pytest.approx(cutoff)
    assert "second opinion" not in honest.sets.summary()
    assert honest.explain(0).summary().endswith("our second opinion, not your model.")
    assert with_job(honest, explain=True).rows.ppu_why_1[0].endswith("in our second opinion)")

    leaked = score_table(table.assign(p=np.where(table.y == "yes", 0.99, 0.01)), "y", **options)
    assert "No coverage is promised" in leaked.sets.summary()
    assert "second opinion" in leaked.sets.summary()
    assert leaked.sets.mean_size > 1.1
    assert leaked.rows.ppu_label_doubt.max() > 0.9

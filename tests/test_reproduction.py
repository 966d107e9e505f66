"""The machinery behind docs/reproduction.md, on claims and profiles whose answers are known."""

import numpy as np
import pytest

from benchmarks.reproduction import ring, thesis, verdicts
from benchmarks.reproduction.claims import FIGURES, Claim
from ppu_core.base.paths import APP_ROOT


def test_each_column_is_measured_with_its_own_training():
    def measure(base):
        return base["seed"] + 10 * (base["neural_net.training"] == "thesis")

    both = Claim("Both.", "4.1", "", measure, lambda x: x > 2)
    once = Claim("Once.", "/", "", measure, lambda x: x > 3, depends_on_training=False)
    rows = [row.strip("| ").split(" | ")[-2:] for row in verdicts.table([both, once]).split("\n")]
    assert rows[2:] == [
        ["yes, 5 of 5: 12 (10 to 14)", "**mixed**, 2 of 5: 2 (0 to 4)"],
        ["**no**, 1 of 5: 2 (0 to 4)", "the same"],
        ["1 yes, 0 mixed, 1 no", "0 yes, 1 mixed, 1 no"],
    ]


def test_the_rings_depth_is_the_boundary_over_the_lower_flank():
    radius = np.hypot(*ring.POINTS.T)
    outer = 1 / (1 + np.exp(-20 * (radius - 0.6)))
    proba = np.stack([1 - outer, outer], axis=1)[None]
    scores = np.interp(radius, [0.35, 0.5, 0.6, 0.7, 0.9], [0, 4, 1, 8, 0])
    assert ring.boundary_over_flanks(scores, proba) == pytest.approx(1 / 4)


def test_every_claim_of_the_thesis_names_one_of_its_figures():
    assert {claim.where for claim in thesis.CLAIMS} <= set(FIGURES)


def test_the_page_links_to_the_figures_as_they_are_now():
    page = (APP_ROOT / "docs" / "reproduction.md").read_text("utf-8")
    is_current = verdicts.figure_links(thesis.CLAIMS) in page
    assert is_current, "Run python -m benchmarks.reproduction --only links"

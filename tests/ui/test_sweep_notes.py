import pandas as pd
import pytest

from ppu_core import Settings, Sweep
from ppu_core.ui.sweep_notes import curves_note, mean_score_finding


def finding(key, values, means, **settings):
    runs = pd.DataFrame(
        {key: str(value), "mean_score": mean + noise}
        for noise in (-0.05, 0.05)
        for value, mean in zip(values, means, strict=True)
    )
    return mean_score_finding(Sweep(Settings(settings), {key: values}), runs)


@pytest.mark.parametrize(
    ("means", "said"),
    [
        ([0.5, 0.1, 0.3], "**falls from 0.5 to 0.1** as sample size goes from 50 to 300."),
        ([0.1, 0.5, 0.3], "**rises from 0.1 to 0.5**"),
        ([0.3, 0.1, 0.5], "**0.1**, where sample size is 300, to **0.5**, where it is 100."),
        ([0.2, 0.2001, 0.2], "is about 0.2 at every value."),
    ],
)
def test_the_finding_follows_the_means_in_the_order_of_the_values(means, said):
    assert said in finding("n_samples", [50, 300, 100], means)


def test_choices_have_no_direction():
    assert "ranges from" in finding("sampling", ["bootstrap", "fresh"], [0.5, 0.1])


def test_scores_in_different_units_are_not_compared():
    said = finding("credal.loss", ["log", "brier"], [0.5, 0.1], method="credal")
    assert "different units" in said


def test_one_seed_has_no_band():
    notes = [curves_note(Sweep(Settings(), {"n_samples": [50]}, n_seeds)) for n_seeds in (1, 2)]
    assert ["band" in note for note in notes] == [False, True]

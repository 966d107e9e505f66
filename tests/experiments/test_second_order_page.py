import numpy as np
import pytest
from scipy.stats import entropy

from ppu_core import InputError, Settings
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.second_order.maps import PartsRequest, run_part_maps
from ppu_core.experiments.studies.second_order.sandbox import (
    PLACED,
    SandboxRequest,
    run_sandbox,
    typed_member,
)
from ppu_core.models.samplings import SAMPLINGS

SMALL = Settings({"problem": "moons", "n_samples": 100, "resolution": 8, "n_members": 16})


def sandbox(*members):
    return run_sandbox(SandboxRequest(len(members[0]), "empty", members))


def test_a_gaussian_process_is_epistemically_unsure_far_from_the_data():
    def far_away(**changes):
        settings = SMALL | {"classifier": "gaussian_process", "n_members": 64} | changes
        return run_part_maps(PartsRequest(settings, point=(9, 9)), StageCache()).at_point

    drawn, retrained = far_away(), far_away(sampling="bootstrap")
    assert drawn.parts[2] > 0.25 > 0.01 > retrained.parts[2]
    # The members that are drawn under the maps are the ones that the numbers come from.
    assert entropy(drawn.members, axis=1).mean() == pytest.approx(drawn.parts[1])


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_first_row_of_priors_is_linear_under_every_source(sampling):
    request = PartsRequest(SMALL | {"sampling": sampling}, beside_linear=True)
    linear, chosen = run_part_maps(request, StageCache()).rows
    assert linear.landscape.settings.classifier.name == "logistic"
    assert (linear.parts[2].scores.max() < 1e-9) == (sampling == "seed")
    assert chosen.landscape.settings.sampling.name == sampling
    total = entropy(chosen.landscape.proba, axis=1)
    assert chosen.parts[0].scores == pytest.approx(total, abs=1e-6)


def test_credal_aleatoric_uncertainty_is_an_interval():
    # Brier entropy is 2p(1 − p), and the divergence is 2(p − q)².
    row = sandbox((0.1, 0.9), (0.4, 0.6)).table().loc["Credal, by a loss: Brier"]
    assert row.tolist() == ["[0.360, 0.660]", "[0.180, 0.480]", "0.180"]
    assert sandbox((0.1, 0.9)).table().loc["Credal, by a loss: Brier", "Aleatoric"] == "0.180"


def test_only_the_distance_row_fails_to_add_up_and_the_note_gives_its_numbers():
    found = sandbox((0.1, 0.9), (0.4, 0.6))
    for ends in (found.lower, found.upper):
        off = ~np.isclose(ends.Total, ends.Aleatoric + ends.Epistemic)
        assert list(ends.index[off]) == ["Distance"]
    assert "does not add up (0.400 against a total of 0.250)" in " ".join(found.notes())
    assert "adds up here" in " ".join(sandbox((1, 0), (0, 1)).notes())


def test_notes_appear_only_when_they_apply():
    assert "infinite" in " ".join(sandbox((1, 0), (0.5, 0.5)).notes())
    assert "infinite" not in " ".join(sandbox((0.5, 0.5, 0), (0.2, 0.8, 0)).notes())
    assert not sandbox((0.1, 0.2, 0.7)).rescaling_note()
    assert "ignorance" in run_sandbox(SandboxRequest(2, "uniform")).ignorance_note()
    assert not run_sandbox(SandboxRequest(2, "opposed")).ignorance_note()


@pytest.mark.parametrize("places", [1, 2, 3])
def test_any_rounded_distribution_is_accepted_and_survives_its_link(places):
    for row in np.random.default_rng(places).dirichlet([1, 1, 1], 300):
        member = typed_member(", ".join(f"{p:.{places}f}" for p in row), 3)
        assert PLACED.parse(PLACED.spell([member])) == (member,)


@pytest.mark.parametrize(
    "text",
    ["0.5 0.6", "0.25 0.7", "0.30 0.30 0.30", "1 1", "0 0", "30 70", "-0.1 1.1", "nan 1", "a b"],
)
def test_what_rounding_cannot_explain_is_refused(text):
    with pytest.raises(InputError):
        typed_member(text, len(text.split()))

import copy
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from ppu_core import InputError, Settings, Sweep


def test_settings_with_the_same_values_are_one_cache_key():
    first = Settings({"seed": 3, "zoom": 2, "neural_net.hidden": [32, 32]})
    second = Settings({"neural_net.hidden": (32, 32), "zoom": 2.0, "n_samples": 500, "seed": 3})
    assert {first: "cached"}[second] == "cached"
    assert first != first | {"seed": 4}


def test_settings_cannot_be_changed():
    given = {"seed": 3}
    settings = Settings(given)
    given["seed"] = 4
    with pytest.raises(TypeError):
        settings.given["seed"] = 5
    with pytest.raises(FrozenInstanceError):
        settings.given = {}
    assert settings["seed"] == 3


@pytest.mark.parametrize("given", [{"sede": 1}, {"n_members": True}, "seed"])
def test_bad_settings_are_refused(given):
    with pytest.raises(InputError):
        Settings(given)


@pytest.mark.parametrize(
    "value", [Settings({"seed": 3}), Sweep(Settings({"seed": 3}), {"n_samples": [30, 50]}, 2)]
)
def test_copies_are_equal_and_hash_alike(value):
    assert {pickle.loads(pickle.dumps(value)), copy.deepcopy(value)} == {value}


def test_a_sweep_does_not_follow_its_callers_dictionary():
    axes = {"n_samples": [30, 50]}
    sweep = Sweep(Settings(), axes)
    axes["n_samples"].append(100)
    axes["n_members"] = [2, 4]
    with pytest.raises(TypeError):
        sweep.axes["n_members"] = (2,)
    assert sweep == Sweep(Settings(), {"n_samples": np.array([30, 50])})


def test_the_order_of_a_sweeps_axes_matters():
    rows, members = {"n_samples": [30]}, {"n_members": [4]}
    assert Sweep(Settings(), rows | members) != Sweep(Settings(), members | rows)


@pytest.mark.parametrize(
    ("axes", "n_seeds", "message"),
    [
        ({}, 1, "axes must map"),
        ({"n_sample": [30]}, 1, "no setting called 'n_sample'"),
        ({"n_samples": []}, 1, "one or more"),
        ({"n_samples": 30}, 1, "one or more"),
        ({"classifier": "knn"}, 1, "one or more"),
        ({"n_samples": [30, -1]}, 1, "n_samples must be"),
        *(({"n_samples": [30]}, n_seeds, "n_seeds must be") for n_seeds in (0, 1.5, True, "2")),
    ],
)
def test_a_bad_sweep_is_refused_when_it_is_made(axes, n_seeds, message):
    with pytest.raises(InputError, match=message):
        Sweep(Settings(), axes, n_seeds)

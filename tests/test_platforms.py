"""What another laptop may lack is refused before any fitting, and the metadata agree."""

import re
import sys
from pathlib import Path

import pytest
import torch
from packaging.requirements import Requirement
from torch.overrides import TorchFunctionMode

import ppu_core as ppu
from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.models.neural import devices

ROOT = Path(__file__).parents[1]
X, y = ppu.Toy("moons").sample(60, random_state=0)


class WithoutFloat64(TorchFunctionMode):
    """Fails as Apple's mps does."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if isinstance(result, torch.Tensor) and result.dtype == torch.float64:
            raise TypeError("Cannot convert a MPS Tensor to float64 dtype")
        return result


def no_training(share, task):
    assert share == 0, f"{task} came before the refusal."


def test_a_device_without_float64_is_refused_before_training():
    devices._rehearse.cache_clear()
    with WithoutFloat64(), pytest.raises(InputError, match=r"'cpu' cannot be used.*float64"):
        ppu.Ensemble("neural_net", device="cpu").fit(X, y, progress=no_training)


def test_a_device_that_holds_no_numbers_is_refused():
    with pytest.raises(InputError, match="'meta' cannot be used"):
        devices.find_device("meta")


@pytest.mark.parametrize("classifier", ["auto", "logistic"])
def test_scoring_without_xgboost_is_refused_before_training(monkeypatch, classifier):
    table = ppu.read_table(ASSETS / "titanic.csv")
    monkeypatch.setitem(sys.modules, "xgboost", None)
    monkeypatch.setattr(ppu.Ensemble, "_train", lambda *_: pytest.fail("Training began."))
    with pytest.raises(InputError, match="XGBoost could not be loaded"):
        ppu.score_table(table, "survived", classifier=classifier)


def test_an_ensemble_without_xgboost_is_refused_before_training(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(InputError, match="XGBoost could not be loaded"):
        ppu.Ensemble("auto").fit(X, y, progress=no_training)


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.14"])
def test_each_platform_gets_one_xgboost_and_no_cap(platform, python):
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    listed = [Requirement(text) for line in lines if (text := line.partition("#")[0].strip())]
    here = {"sys_platform": platform, "python_version": python}
    needed = [one for one in listed if not one.marker or one.marker.evaluate(here)]
    assert sum(one.name.startswith("xgboost") for one in needed) == 1
    assert {bound.operator for one in needed for bound in one.specifier} == {">="}


def test_the_citation_names_this_version():
    citation = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert re.findall(r"^version: (\S+)$", citation, re.MULTILINE) == [ppu.__version__]


def test_the_changelog_starts_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (\d[\d.]+)", changelog, re.MULTILINE)[0] == ppu.__version__

import pytest

from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.experiments.studies.explore.maps import ExploreRequest
from ppu_core.ui.controls.base import Slider
from ppu_core.ui.live.films import Film
from ppu_core.ui.pages.explore import MAPS

SETTINGS = Settings(
    {"problem": "moons", "classifier": "logistic", "sampling": "bootstrap", "n_samples": 60}
)


@pytest.fixture
def film_of():
    """A function that gives a film of Explore's maps, along some values of one setting."""

    def make(key, values, settings=None, cache=None, limits=None, **options):
        request = ExploreRequest(SETTINGS | (settings or {}), **options)
        slider = Slider(key, PARAMETERS[key], key, tuple(values), 0)
        return Film(MAPS, request, slider, cache or StageCache(), limits or {})

    return make

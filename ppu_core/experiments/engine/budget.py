"""Refusing, before it starts, work that would tie up the app for too long."""

from collections.abc import Iterable
from dataclasses import dataclass

from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.settings import Settings
from ppu_core.models.neural.batched import Architecture

MAX_SECONDS = 120
MAX_MEGABYTES = 160

_SECONDS_PER_PROBABILITY = 5e-8
_BYTES_PER_PROBABILITY = 8
_MEMBERS_AS_SLOW_AS_ONE_FIT = 16  # A lone fit gains nothing from batching.


@dataclass(frozen=True)
class Seconds:
    """Rough times on two cores: to get the members' probabilities, and to run the method."""

    training: float
    scoring: float

    @property
    def total(self) -> float:
        return self.training + self.scoring


@dataclass(frozen=True)
class Work:
    """Training on `n_rows` and scoring `n_points`."""

    settings: Settings
    n_rows: int
    n_points: int
    n_classes: int
    needs_members: bool = True
    n_features: int = 2

    @property
    def n_probabilities(self) -> int:
        return self.settings["n_members"] * self.n_points * self.n_classes

    def seconds(self) -> Seconds:
        settings, classifier, method = self.settings, self.settings.classifier, self.settings.method
        per_member = classifier.seconds(self.n_rows, **settings.options(classifier))
        size = Architecture((self.n_features, *settings["neural_net.hidden"], self.n_classes)).size
        copies = self.n_points * self.n_classes
        trained = settings["n_members"] if self.needs_members or "proba" in method.needs else 1
        if settings.sampling.fits:
            trained = min(trained, _MEMBERS_AS_SLOW_AS_ONE_FIT)
        return Seconds(
            training=trained * per_member + _SECONDS_PER_PROBABILITY * self.n_probabilities,
            scoring=method.seconds(copies, self.n_rows, size, **settings.options(method)),
        )


def toy_work(settings: Settings, needs_members: bool = True) -> Work:
    """One map of the settings' toy problem."""
    n_points = settings["resolution"] ** 2
    return Work(settings, settings["n_samples"], n_points, settings.n_classes, needs_members)


def check_budget(jobs: Iterable[Work], also_lower: str = "") -> float:
    """The jobs' estimated seconds. Raises `InputError`, naming what to lower, past a limit."""
    estimates = []
    for work in jobs:
        _check_memory(work)
        estimates.append(work.seconds())
    seconds = Seconds(sum(e.training for e in estimates), sum(e.scoring for e in estimates))
    if seconds.total > MAX_SECONDS:
        to_lower = (
            "the members, the sample size or the classifier's size"
            if seconds.training >= seconds.scoring
            else "the grid resolution, the sample size or the method's iterations and batch"
        )
        raise InputError(
            f"These settings would take about {seconds.total:,.0f} s, and the limit is "
            f"{MAX_SECONDS} s. Lower {also_lower}{to_lower}."
        )
    return seconds.total


def _check_memory(work: Work) -> None:
    megabytes = _BYTES_PER_PROBABILITY * work.n_probabilities / 2**20
    if megabytes > MAX_MEGABYTES:
        raise InputError(
            f"These settings need {megabytes:.0f} MB for one map, and the limit is "
            f"{MAX_MEGABYTES} MB. Lower the grid resolution or the number of members."
        )

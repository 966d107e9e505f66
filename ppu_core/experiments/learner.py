"""The cached stages from training rows to scores. Every page gets a method's inputs from here."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.cache import StageCache, digest
from ppu_core.experiments.datasets import Dataset
from ppu_core.experiments.settings import Settings, keys_of
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.ensemble import Ensemble
from ppu_core.models.neural_net import NeuralNet


@dataclass(frozen=True)
class Learner:
    """The settings' classifier and method on `data`. Each stage is keyed on its own settings."""

    settings: Settings
    data: Dataset
    cache: StageCache

    @property
    def sampling(self) -> str:
        """How members differ: fresh samples need a generator."""
        asked = self.settings["sampling"]
        return "bootstrap" if asked == "fresh" and self.data.toy is None else asked

    def ensemble(self, progress: Progress = silent) -> Ensemble:
        settings, data = self.settings, self.data

        def fit() -> Ensemble:
            ensemble = Ensemble(
                settings.classifier.name,
                settings["n_members"],
                sampling=self.sampling,
                options=settings.options(settings.classifier),
                random_state=settings["seed"],
            )
            if data.toy and self.sampling == "fresh":
                return ensemble.fit_fresh(data.toy, len(data.y), progress=progress)
            return ensemble.fit(data.X, data.y, classes=range(data.n_classes), progress=progress)

        return self.cache.get(self._key("proba"), fit, progress)

    def network(self, progress: Progress = silent) -> NeuralNet:
        """The one network that GradNorm and TracIn examine, trained on all the rows."""
        settings, data = self.settings, self.data

        def fit() -> NeuralNet:
            options = settings.options(CLASSIFIERS[NETWORK])
            network = NeuralNet(**options, random_state=settings["seed"])
            return network.fit(data.X, data.y, classes=range(data.n_classes), progress=progress)

        return self.cache.get(self._key("network"), fit, progress)

    def proba(self, points: Floats, progress: Progress = silent) -> Floats:
        """(members, points, classes)."""

        def ask() -> Floats:
            ensemble = self.ensemble(portion(progress, 0, 0.8))
            return ensemble.member_proba(points, progress=portion(progress, 0.8, 1))

        return self.cache.get((self._key("proba"), digest(points)), ask, progress)

    def raw_scores(self, points: Floats, progress: Progress = silent) -> Floats:
        """The method's result: (points,), or (points, classes) if it scores each label."""
        method, options = self.settings.method, self.settings.options(self.settings.method)
        supply: dict[str, Callable[[], Any]] = {
            "proba": lambda: self.proba(points, progress),
            "network": lambda: self.network(portion(progress, 0, 0.05)),
            "X": lambda: self.data.X,
            "y": lambda: self.data.y,
            "points": lambda: points,
            "progress": lambda: portion(progress, 0.05, 1),
        }

        def score() -> Floats:
            return method.score(**{need: supply[need]() for need in method.needs}, **options)

        inputs = tuple(self._key(need) for need in method.needs)
        key = method.name, tuple(options.items()), inputs, digest(points)
        return self.cache.get(key, score, progress)

    def scores(self, points: Floats, progress: Progress = silent) -> Floats:
        """One score per point."""
        raw = self.raw_scores(points, progress)
        return np.mean(raw, axis=1) if self.settings.method.per_label else raw

    def _key(self, need: str) -> Hashable:
        """All that one of a method's inputs depends on, but for the points."""
        settings, classifier = self.settings, self.settings.classifier
        if need == "proba":
            own = settings.pick(["n_members", "seed", *keys_of(classifier)])
            return need, self.data.key, classifier.name, self.sampling, own
        if need == "network":
            return need, self.data.key, settings.pick(["seed", *keys_of(CLASSIFIERS[NETWORK])])
        return need, self.data.key

"""The cached stages from training rows to scores. Every page gets a method's inputs from here."""

import copy
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ppu_core.base.arrays import Floats
from ppu_core.base.digests import digest
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset, reference_rows, toy_dataset
from ppu_core.experiments.engine.settings import Settings, keys_of
from ppu_core.measures.estimated_decomposition import EstimatedTruth
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.ensemble import N_MEMBERS, Ensemble
from ppu_core.models.neural.neural_net import NeuralNet
from ppu_core.models.reference import ReferenceModel
from ppu_core.models.samplings import BOOTSTRAP, Sampling


@dataclass(frozen=True)
class Pipeline:
    """The settings' classifier and method on `data`. A stage is cached by what it depends on."""

    settings: Settings
    data: Dataset
    cache: StageCache

    @classmethod
    def on_toy(cls, settings: Settings, cache: StageCache) -> "Pipeline":
        return cls(settings, toy_dataset(settings), cache)

    def but(self, changes: Mapping[str, Any]) -> "Pipeline":
        """On the same rows, with other settings of the models or the method."""
        return replace(self, settings=self.settings | changes)

    @property
    def X(self) -> Floats:
        """The training rows as the models see them."""
        return self.data.scaling(self.data.X)

    @property
    def sampling(self) -> Sampling:
        """The source of members. Fresh samples need a generator."""
        asked = self.settings.sampling
        return BOOTSTRAP if asked.needs_generator and not self.data.toy else asked

    def ensemble(self, progress: Progress = silent) -> Ensemble:
        settings, data = self.settings, self.data

        def fit() -> Ensemble:
            ensemble = self._trained_before() or Ensemble(
                settings.classifier.name,
                settings["n_members"],
                sampling=self.sampling.name,
                options=settings.ensemble_options,
                random_state=settings["seed"],
            )
            if data.toy and self.sampling.needs_generator:
                return ensemble.fit_fresh(data.toy, len(data.y), progress=progress)
            return ensemble.fit(self.X, data.y, classes=range(data.n_classes), progress=progress)

        return self.cache.get(self._key("proba"), fit, progress)

    def network(self, progress: Progress = silent) -> NeuralNet:
        """The one network that GradNorm and TracIn examine, trained on the sample itself."""
        settings, data = self.settings, self.data

        def fit() -> NeuralNet:
            options = settings.options(CLASSIFIERS[NETWORK])
            network = NeuralNet(**options, random_state=settings["seed"])
            return network.fit(self.X, data.y, classes=range(data.n_classes), progress=progress)

        return self.cache.get(self._key("network"), fit, progress)

    def proba(self, points: Floats, progress: Progress = silent) -> Floats:
        """(members, points, classes)."""

        def ask() -> Floats:
            ensemble = self.ensemble(portion(progress, 0, 0.8))
            return ensemble.member_proba(
                self.data.scaling(points), progress=portion(progress, 0.8, 1)
            )

        return self.cache.get((self._key("proba"), self._points_key(points)), ask, progress)

    def estimated_truth(self, points: Floats, progress: Progress = silent) -> EstimatedTruth:
        """What a flexible reference model, fitted on the same rows, takes for the truth."""
        data, key = self.data, self._key("estimated_truth")

        def fit() -> ReferenceModel:
            seed = self.settings["seed"]
            return ReferenceModel.fit(
                self.X, data.y, data.n_classes, seed, portion(progress, 0, 0.8)
            )

        def ask() -> EstimatedTruth:
            reference = self.cache.get(key, fit, progress)
            return EstimatedTruth.at(reference, data.scaling(points), portion(progress, 0.8, 1))

        return self.cache.get((key, self._points_key(points)), ask, progress)

    def predictive(self, points: Floats, progress: Progress = silent) -> Floats:
        """The probabilities that the method speaks of: its one network's, or the members' mean."""
        if "network" in self.settings.method.needs:
            return self.network(progress).predict_proba(self.data.scaling(points))
        return self.proba(points, progress).mean(axis=0)

    def method_options(self, progress: Progress = silent) -> dict[str, Any]:
        """The method's options, with any that it chooses for itself filled in."""
        method, options = self.settings.method, self.settings.options(self.settings.method)
        tune = method.tune
        if tune is None or not options.pop("automatic"):
            return options
        by_hand = self.settings.applicable(method, self.data.n_classes)
        rest = {name: v for name, v in options.items() if f"{method.name}.{name}" in by_hand}

        def choose() -> dict[str, Any]:
            return tune(self.network(progress), self.X, self.data.y, progress=progress, **rest)

        key = "tuning", method.name, tuple(rest.items()), self._key("network")
        return options | self.cache.get(key, choose, progress)

    def raw_scores(self, points: Floats, progress: Progress = silent) -> Floats:
        """The method's result: (points,), or (points, classes) if it scores each label."""
        method, options = self.settings.method, self.method_options(portion(progress, 0, 0.05))
        supply: dict[str, Callable[[], Any]] = {
            "proba": lambda: self.proba(points, progress),
            "estimated_truth": lambda: self.estimated_truth(points, progress),
            "network": lambda: self.network(portion(progress, 0, 0.05)),
            "X": lambda: self.X,
            "y": lambda: self.data.y,
            "points": lambda: self.data.scaling(points),
            "progress": lambda: portion(progress, 0.05, 1),
        }

        def score() -> Floats:
            return method.score(**{need: supply[need]() for need in method.needs}, **options)

        return self.cache.get(self._score_key(points), score, progress)

    def scores(
        self, points: Floats, progress: Progress = silent, label: int | None = None
    ) -> Floats:
        """One score per point, on the settings' scale; for one assumed `label`, or their mean."""

        def unscaled(rows: Floats, report: Progress) -> Floats:
            raw = self.raw_scores(rows, report)
            if not self.settings.method.per_label:
                return raw
            return raw.mean(axis=1) if label is None else raw[:, label]

        if not self.settings["percentile"]:
            return unscaled(points, progress)
        scores = unscaled(points, portion(progress, 0, 0.9))
        reference = reference_rows(self.data, self.settings["seed"])
        return percentile(scores, unscaled(reference, portion(progress, 0.9, 1)))

    def _points_key(self, points: Floats) -> bytes:
        """As the models see them, like the rows in the data's key."""
        return digest(self.data.scaling(points))

    def _score_key(self, points: Floats) -> Hashable:
        method = self.settings.method
        inputs = tuple(self._key(need) for need in method.needs)
        return method.name, self.settings.pick(keys_of(method)), inputs, self._points_key(points)

    def _trained_before(self) -> Ensemble | None:
        """A cached ensemble that differs only in size, set to keep its members."""
        wanted = self.settings["n_members"]
        for count in sorted(N_MEMBERS.stops, key=lambda count: abs(count - wanted)):
            if found := self.cache.peek(self.but({"n_members": count})._key("proba")):
                return copy.copy(found).set_params(n_members=wanted, warm_start=True)
        return None

    def _key(self, need: str) -> Hashable:
        """All that one of a method's inputs depends on, but for the points."""
        settings, classifier = self.settings, self.settings.classifier
        if need == "proba":
            options = settings.pick(
                ["n_members", "seed", *keys_of(classifier), *keys_of(self.sampling)]
            )
            return need, self.data.key, classifier.name, self.sampling.name, options
        if need == "estimated_truth":
            return need, self.data.key, settings["seed"]
        if need == "network":
            return need, self.data.key, settings.pick(["seed", *keys_of(CLASSIFIERS[NETWORK])])
        return need, self.data.key

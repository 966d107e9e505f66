"""One frozen object that describes an experiment. Spelled out, it is the page's link."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ppu_core.base.declarations import Declaration, Flag, Number, Parameter, menu
from ppu_core.base.errors import InputError
from ppu_core.base.streams import MAX_SEED
from ppu_core.data.toys import PROBLEMS, Problem, Toy
from ppu_core.measures.methods import METHODS, Method
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK, Classifier
from ppu_core.models.ensemble import N_MEMBERS
from ppu_core.models.samplings import SAMPLING

_SAMPLE_SIZES = (20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000)

_GENERAL = (
    menu("problem", "Generator", "circular", PROBLEMS),
    Number.at("n_samples", "Sample size", 500, *_SAMPLE_SIZES),
    menu("classifier", "Classifier", NETWORK, CLASSIFIERS),
    menu("method", "Method", "bregman", METHODS),
    N_MEMBERS,
    SAMPLING,
    Number(
        "seed",
        "Seed",
        0,
        0,
        999_999,
        minimum=0,
        maximum=MAX_SEED,
        help="The same seed gives the same picture.",
    ),
    Number("resolution", "Grid resolution", 100, 20, 200, step=10, minimum=2),
    Number.at("zoom", "Zoom", 1.0, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 4.0, minimum=1e-6),
    Flag(
        "percentile",
        "Scores as percentiles",
        False,
        help="One scale for all methods: a score's rank among ordinary rows that the models did "
        "not train on. About 5% of those lie above 95.",
    ),
)


def keys_of(declared: Declaration) -> list[str]:
    """The settings that belong to a problem, classifier or method, such as `knn.n_neighbors`."""
    return [f"{declared.name}.{parameter.name}" for parameter in declared.parameters]


PARAMETERS: dict[str, Parameter] = {parameter.name: parameter for parameter in _GENERAL} | {
    key: parameter
    for declared in (*PROBLEMS.values(), *CLASSIFIERS.values(), *METHODS.values())
    for key, parameter in zip(keys_of(declared), declared.parameters, strict=True)
}


@dataclass(frozen=True)
class Settings:
    """A value for every key of `PARAMETERS`; those not given have their defaults.

    >>> Settings({"classifier": "knn", "knn.n_neighbors": 9}).options(CLASSIFIERS["knn"])
    {'n_neighbors': 9}
    """

    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in self.given.keys() - PARAMETERS.keys():
            raise InputError(f"There is no setting called {key!r}.")
        checked = {key: PARAMETERS[key].check(value) for key, value in self.given.items()}
        changed = {key: v for key, v in checked.items() if v != PARAMETERS[key].default}
        object.__setattr__(self, "given", changed)

    def __getitem__(self, key: str) -> Any:
        return self.given.get(key, PARAMETERS[key].default)

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        return Settings({**self.given, **changes})

    @property
    def problem(self) -> Problem:
        return PROBLEMS[self["problem"]]

    @property
    def method(self) -> Method:
        return METHODS[self["method"]]

    @property
    def classifier(self) -> Classifier:
        """The chosen one, unless the method needs the network."""
        return CLASSIFIERS[NETWORK if "network" in self.method.needs else self["classifier"]]

    @property
    def unit(self) -> str:
        unit = "percentile" if self["percentile"] else self.method.unit
        return unit if isinstance(unit, str) else unit(**self.options(self.method))

    @property
    def n_classes(self) -> int:
        """The toy problem's."""
        return len(self.problem.shapes_at(self.options(self.problem)))

    def score_title(self, n_classes: int) -> str:
        """The method's name, and which of its parts is shown."""
        title, key = self.method.title(n_classes), f"{self.method.name}.part"
        return f"{title}: {PARAMETERS[key].show(self[key])}" if key in PARAMETERS else title

    def toy(self) -> Toy:
        return Toy(self.problem.name, **self.options(self.problem))

    def options(self, declared: Declaration) -> dict[str, Any]:
        """The keyword arguments of a problem, classifier or method."""
        return {PARAMETERS[key].name: self[key] for key in keys_of(declared)}

    def applicable(self, declared: Declaration, n_classes: int) -> list[str]:
        """Those of its keys that make a difference."""
        context = self.options(declared) | {"n_classes": n_classes}
        return [key for key in keys_of(declared) if PARAMETERS[key].applies(context)]

    def pick(self, keys: Iterable[str]) -> tuple[tuple[str, Any], ...]:
        """Some settings, hashable, to key a cache on."""
        return tuple((key, self[key]) for key in keys)

    def step_on_from(self, before: "Settings") -> "Settings | None":
        """If one slider has moved one step since `before`, the settings a further step on."""
        moved = [key for key in {*self.given, *before.given} if self[key] != before[key]]
        if len(moved) == 1 and isinstance(slider := PARAMETERS[key := moved[0]], Number):
            for direction in (-1, 1):
                if slider.beside(before[key], direction) == self[key]:
                    following = slider.beside(self[key], direction)
                    return None if following is None else self | {key: following}
        return None

    def link(self) -> dict[str, str]:
        """Query parameters that open these settings."""
        return {key: PARAMETERS[key].spell(value) for key, value in self.given.items()}

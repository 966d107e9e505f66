"""One frozen object that describes an experiment. Spelled out, it is the page's link."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from ppu_core.base.declarations import AUTO, Choice, Declaration, Flag, Number, Parameter, menu
from ppu_core.base.errors import InputError
from ppu_core.base.registry import Live, Parcel
from ppu_core.base.streams import MAX_SEED
from ppu_core.data.toys import PROBLEMS, Problem, Toy
from ppu_core.measures.methods import METHODS, Method
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK, Classifier
from ppu_core.models.ensemble import N_MEMBERS
from ppu_core.models.samplings import BOOTSTRAP, POSTERIOR, SAMPLINGS, Sampling

_SAMPLE_SIZES = (20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000, 10_000)

_GENERAL = (
    menu("problem", "Generator", "circular", PROBLEMS),
    Number.at("n_samples", "Sample size", 500, *_SAMPLE_SIZES),
    menu("classifier", "Classifier", NETWORK, CLASSIFIERS),
    menu("method", "Method", "bregman", METHODS),
    N_MEMBERS,
    Choice(
        "sampling",
        "Source of members",
        AUTO,
        {AUTO: "Automatic"} | {name: source.label for name, source in SAMPLINGS.items()},
        help="Automatic is the bootstrap, except that a Gaussian process draws from its posterior "
        "where uncertainty is split into aleatoric and epistemic.",
    ),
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
        help="One scale for all methods: a score's rank among reference rows that the models did "
        "not train on. About 5% of those lie above 95.",
    ),
)


def keys_of(declared: Declaration) -> list[str]:
    """The settings that belong to one declaration, such as `knn.n_neighbors`."""
    return [f"{declared.name}.{parameter.name}" for parameter in declared.parameters]


def _parameters() -> dict[str, Parameter]:
    return {parameter.name: parameter for parameter in _GENERAL} | {
        key: parameter
        for entries in (PROBLEMS, CLASSIFIERS, SAMPLINGS, METHODS)
        for declared in entries.values()
        for key, parameter in zip(keys_of(declared), declared.parameters, strict=True)
    }


PARAMETERS = Live(_parameters)


def parameter_of(key: str) -> Parameter:
    """The declaration of a setting that a user named. Raises `InputError` if there is none."""
    if key not in PARAMETERS:
        raise InputError(f"There is no setting called {key!r}.")
    return PARAMETERS[key]


@dataclass(frozen=True, repr=False)
class Settings:
    """Everything that describes one experiment: the problem, the classifier and the method.

    Settings cannot be changed. They are equal when all their values are, and can be pickled or
    used as dictionary keys. Read a value with `settings[key]`, and derive other settings with
    `settings | {key: value}`.

    Parameters
    ----------
    given : mapping of str to value, optional
        The values that differ from the defaults. The keys are those in the app's links:
        "problem", "n_samples", "classifier", "method", "n_members", "sampling", "seed",
        "resolution", "zoom" and "percentile". An option of one problem, classifier or method
        has that name in front, as in "moons.noise" or "knn.n_neighbors". The mapping is copied.

    Attributes
    ----------
    given : read-only mapping of str to value
        The checked values, without those that equal their default.

    Raises
    ------
    InputError
        If a key is unknown, or a value is not one that its setting takes.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> settings = ppu.Settings({"classifier": "knn", "knn.n_neighbors": 9})
    >>> settings["knn.n_neighbors"], settings["seed"]
    (9, 0)
    >>> settings | {"seed": 3}
    Settings({'classifier': 'knn', 'knn.n_neighbors': 9, 'seed': 3})
    >>> len({settings, settings | {"seed": 0}})
    1
    """

    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.given, Mapping):
            raise InputError(f"Settings takes a mapping such as {{'seed': 1}}, not {self.given!r}.")
        checked = {key: parameter_of(key).check(value) for key, value in self.given.items()}
        changed = {key: v for key, v in sorted(checked.items()) if v != PARAMETERS[key].default}
        object.__setattr__(self, "given", MappingProxyType(changed))

    def __hash__(self) -> int:
        return hash(tuple(self.given.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel.of([*self.given, *self.given.values()]).around(Settings, dict(self.given))

    def __repr__(self) -> str:
        return f"Settings({dict(self.given)!r})"

    def __getitem__(self, key: str) -> Any:
        return self.given.get(key, PARAMETERS[key].default)

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        return Settings({**self.given, **changes})

    @property
    def problem(self) -> Problem:
        """The declaration of the chosen toy problem."""
        return PROBLEMS[self["problem"]]

    @property
    def method(self) -> Method:
        """The declaration of the chosen uncertainty method."""
        return METHODS[self["method"]]

    @property
    def classifier(self) -> Classifier:
        """The declaration of the chosen classifier, unless the method or the source needs one."""
        if "network" in self.method.needs:
            return CLASSIFIERS[NETWORK]
        source = SAMPLINGS.get(self["sampling"], BOOTSTRAP)
        if source.fits and not source.works_with(self["classifier"]):
            return CLASSIFIERS[next(iter(source.fits))]
        return CLASSIFIERS[self["classifier"]]

    @property
    def sampling(self) -> Sampling:
        """The declaration of the source of members, with "auto" decided."""
        # Each retrained Gaussian process has averaged its posterior away, so far from the data
        # a bootstrap calls all of the uncertainty aleatoric.
        automatic = POSTERIOR if self.method.splits else BOOTSTRAP
        source = SAMPLINGS.get(self["sampling"], automatic)
        return source if source.works_with(self.classifier.name) else BOOTSTRAP

    @property
    def ensemble_options(self) -> dict[str, Any]:
        """The `options` of the `Ensemble`: those of the classifier and of the source."""
        return self.options(self.classifier) | self.options(self.sampling)

    @property
    def unit(self) -> str:
        """The unit of the scores, such as "nats" or "percentile"."""
        unit = "percentile" if self["percentile"] else self.method.unit
        return unit if isinstance(unit, str) else unit(**self.options(self.method))

    @property
    def n_classes(self) -> int:
        """The number of classes in the toy problem."""
        return self.problem.population(**self.options(self.problem)).n_classes

    def score_title(self, n_classes: int) -> str:
        """Name the score for a chart: the method and, if it has several parts, the one shown.

        Parameters
        ----------
        n_classes : int
            The number of classes, on which some methods' names depend.

        Returns
        -------
        str

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Settings({"method": "dirichlet"}).score_title(2)
        'Beta'
        """
        return self.method.score_title(n_classes, self.options(self.method))

    def toy(self) -> Toy:
        """Build the generator of the toy problem.

        Returns
        -------
        Toy
            Its `sample(n)` gives X of shape (n, 2) and y of shape (n,).

        Examples
        --------
        >>> import ppu_core as ppu
        >>> X, y = ppu.Settings({"problem": "moons"}).toy().sample(30, random_state=0)
        >>> X.shape, y.shape
        ((30, 2), (30,))
        """
        return Toy(self.problem.name, **self.options(self.problem))

    def options(self, declared: Declaration) -> dict[str, Any]:
        """Collect the keyword arguments of a problem, classifier or method.

        Parameters
        ----------
        declared : Declaration
            Usually `settings.problem`, `settings.classifier` or `settings.method`.

        Returns
        -------
        dict
            A new dictionary with the value of each of its options, by the option's short name.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> settings = ppu.Settings({"classifier": "knn", "knn.n_neighbors": 9})
        >>> settings.options(settings.classifier)
        {'n_neighbors': 9}
        """
        return {PARAMETERS[key].name: self[key] for key in keys_of(declared)}

    def applicable(self, declared: Declaration, n_classes: int) -> list[str]:
        """List the keys of a problem, classifier or method that have an effect here.

        Parameters
        ----------
        declared : Declaration
            Usually `settings.problem`, `settings.classifier` or `settings.method`.
        n_classes : int
            The number of classes. A vote threshold, for one, applies only to two.

        Returns
        -------
        list of str

        Examples
        --------
        >>> import ppu_core as ppu
        >>> settings = ppu.Settings({"method": "dirichlet"})
        >>> "dirichlet.threshold" in settings.applicable(settings.method, n_classes=3)
        False
        """
        context = self.options(declared) | {"n_classes": n_classes}
        return [key for key in keys_of(declared) if PARAMETERS[key].applies(context)]

    def pick(self, keys: Iterable[str]) -> tuple[tuple[str, Any], ...]:
        """Select some settings, as the cache key of a step that depends on no others.

        Parameters
        ----------
        keys : iterable of str
            The settings to select.

        Returns
        -------
        tuple of (key, value) pairs

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Settings({"seed": 3}).pick(["seed", "n_samples"])
        (('seed', 3), ('n_samples', 500))
        """
        return tuple((key, self[key]) for key in keys)

    def link(self) -> dict[str, str]:
        """Spell the settings as the query parameters of a link into the app.

        Returns
        -------
        dict of str to str
            The values that differ from the defaults.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Settings({"problem": "moons", "percentile": True}).link()
        {'percentile': 'true', 'problem': 'moons'}
        """
        return {key: PARAMETERS[key].spell(value) for key, value in self.given.items()}

"""Two-dimensional problems whose true class probabilities are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ppu_core.base.arrays import Floats, Ints, as_generator, as_points
from ppu_core.base.declarations import Choice, Declaration, Number, Parameter, by_name, look_up
from ppu_core.base.errors import InputError
from ppu_core.base.registry import Parcel, plugins_of
from ppu_core.data.shapes import Centres, Circle, HalfCircle, Shape, on_circle

_MIN_SURVIVAL = 0.01
_SURVIVAL_DRAWS, _SURVIVAL_SEED = 20_000, 0
_MIN_NOISE = 1e-6  # With less, rounding would spoil the densities.
_MAX_LENGTH = 1e12  # Keeps squared distances, in units of the noise, finite.
_OUTLINE_POINTS, _MARGIN_IN_SIGMAS = 120, 3
_SAMPLE_SIZE = Number("n_samples", "Sample size", 500, 1, 10_000)


class Population(Protocol):
    """A problem at some options. `check` raises `InputError` if nothing can be drawn from it."""

    @property
    def n_classes(self) -> int: ...

    def check(self) -> None: ...

    def sample(self, n_samples: int, rng: np.random.Generator) -> tuple[Floats, Ints]: ...

    def posterior(self, points: Floats) -> Floats: ...

    def bounds(self) -> tuple[Floats, Floats]: ...


@dataclass(frozen=True, kw_only=True)
class Problem(Declaration):
    """`population` takes the options. Its `posterior` may be asked only if it `has_truth`."""

    population: Callable[..., Population]
    has_truth: bool = True


class _NoisyShapes:
    """`shapes` gives one clean shape per class, from every option but noise and dead zone."""

    def __init__(
        self, shapes: Callable[..., Sequence[Shape]], noise: float, dead_zone: float, **options: Any
    ) -> None:
        self._shapes, self.noise, self.dead_zone = shapes(**options), noise, dead_zone
        self.n_classes, self._survival = len(self._shapes), 1.0

    def check(self) -> None:
        if self.dead_zone:
            self._survival = self._measure_survival()

    def sample(self, n_samples: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        streams = np.random.default_rng(rng.integers(2**63)).spawn(2)
        X, y = np.empty((0, 2)), np.empty(0, dtype=np.int64)
        while len(y) < n_samples:
            more_X, more_y = self._draw(int((n_samples - len(y)) / self._survival) + 1, *streams)
            X, y = np.concatenate([X, more_X]), np.concatenate([y, more_y])
        return X[:n_samples], y[:n_samples]

    def posterior(self, points: Floats) -> Floats:
        log_density = [shape.log_density(points, self.noise) for shape in self._shapes]
        return np.ascontiguousarray(softmax(log_density, axis=0).T)

    def bounds(self) -> tuple[Floats, Floats]:
        positions = np.linspace(0, 1, _OUTLINE_POINTS, endpoint=False)
        outline = np.concatenate([shape.place(positions) for shape in self._shapes])
        margin = _MARGIN_IN_SIGMAS * self.noise
        return outline.min(axis=0) - margin, outline.max(axis=0) + margin

    def _draw(
        self, count: int, placing: np.random.Generator, jitter: np.random.Generator
    ) -> tuple[Floats, Ints]:
        """Those of `count` draws that fall outside the dead zone."""
        position, whole = np.modf(placing.random(count) * self.n_classes)
        y = whole.astype(np.int64)
        X = jitter.normal(scale=self.noise, size=(count, 2))
        for label, shape in enumerate(self._shapes):
            X[y == label] += shape.place(position[y == label])
        outside = np.abs(X).max(axis=1) >= self.dead_zone
        return X[outside], y[outside]

    def _measure_survival(self) -> float:
        _, survivors = self._draw(_SURVIVAL_DRAWS, *np.random.default_rng(_SURVIVAL_SEED).spawn(2))
        if len(survivors) < _MIN_SURVIVAL * _SURVIVAL_DRAWS:
            raise InputError(
                f"A dead zone of {self.dead_zone:g} swallows over {1 - _MIN_SURVIVAL:.0%} of the "
                "points. Lower it, or raise the separation or the noise."
            )
        return len(survivors) / _SURVIVAL_DRAWS


def _blobs(separation: float) -> list[Shape]:
    return [Centres(side * separation / 2 * np.array([[1.0, -1.0]])) for side in (-1, 1)]


def _moons(separation: float) -> list[Shape]:
    return [HalfCircle((0, separation), 1), HalfCircle((1, 0.5), -1)]


def _circular(separation: float) -> list[Shape]:
    return [Centres(np.zeros((1, 2))), Circle(separation)]


def _ring_blobs(separation: float, n_classes: int) -> list[Shape]:
    centres = separation * on_circle(np.arange(6) * np.pi / 3)
    return [Centres(centres[label::n_classes]) for label in range(n_classes)]


def _geometry(
    separation: float, max_separation: float, noise: float, max_noise: float, max_dead_zone: float
) -> tuple[Parameter, ...]:
    """The options that all problems share, from their defaults and their sliders' ends."""
    return (
        Number(
            "separation",
            "Separation",
            separation,
            0.0,
            max_separation,
            step=0.1,
            maximum=_MAX_LENGTH,
            help="How far apart the classes' clean shapes lie.",
        ),
        Number(
            "noise",
            "Class variance (σ)",
            noise,
            0.01,
            max_noise,
            step=0.01,
            minimum=_MIN_NOISE,
            maximum=_MAX_LENGTH,
            help="How widely each class scatters. The number is σ, the standard deviation of the "
            "Gaussian noise around each shape, and not its square.",
        ),
        Number(
            "dead_zone",
            "Dead zone",
            0.0,
            0.0,
            max_dead_zone,
            step=0.05,
            help="The half-width of a square around the origin in which no point is ever drawn.",
        ),
    )


_BUILT_IN = by_name(
    Problem(
        name="blobs",
        label="Gaussian blobs",
        explanation="Two round clouds. The best boundary is a straight line.",
        parameters=_geometry(1.0, 6.0, 0.5, 2.0, 1.0),
        population=partial(_NoisyShapes, _blobs),
    ),
    Problem(
        name="moons",
        label="Moons",
        explanation="Two interlocking half-circles. Separation lifts the upper one.",
        parameters=_geometry(0.0, 8.0, 0.25, 1.0, 1.0),
        population=partial(_NoisyShapes, _moons),
    ),
    Problem(
        name="circular",
        label="Circular",
        explanation="A cloud inside a ring. No straight line tells them apart.",
        parameters=_geometry(1.0, 3.0, 0.25, 1.0, 1.0),
        population=partial(_NoisyShapes, _circular),
    ),
    Problem(
        name="ring_blobs",
        label="Ring of blobs",
        explanation="Six clouds on a circle, whose classes take turns.",
        parameters=(
            *_geometry(5.6, 15.0, 1.4, 4.0, 5.0),
            Choice("n_classes", "Classes", 2, {2: "2", 3: "3"}),
        ),
        population=partial(_NoisyShapes, _ring_blobs),
    ),
)
PROBLEMS = _BUILT_IN | plugins_of(Problem)


class Toy:
    """A two-dimensional classification problem whose true class probabilities are known.

    Each class is a clean shape plus Gaussian noise, and the classes are equally likely (Zhang,
    2025, section 1.3.1).

    Parameters
    ----------
    name : {"blobs", "moons", "circular", "ring_blobs"}, default="circular"
        The shapes: two centres, two half-circles, a centre inside a circle, or six centres on a
        circle whose classes take turns. A name from `register_problem` will do too, and takes only
        the options that it declares.
    separation : float, optional
        How far apart the shapes lie. The four problems' defaults are 1, 0, 1 and 5.6.
    noise : float, optional
        The noise's standard deviation, at least 1e-6. The defaults are 0.5, 0.25, 0.25 and 1.4.
    dead_zone : float, default=0.0
        The half-width of a square around the origin in which no point is drawn. At least 1% of
        the draws must fall outside it.
    **options
        "ring_blobs" takes `n_classes`, which is 2 (the default) or 3.

    Attributes
    ----------
    name : str
        The problem's name.
    separation, noise, dead_zone : float
        The values in use, with defaults filled in. They are 0 for a problem that lacks them.
    has_truth : bool
        Whether `posterior` can be called. A registered problem may come without it.
    n_classes : int
        The number of classes.
    options : dict
        The value of every option, by name.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.Toy("moons", noise=0.1)
    Toy('moons', separation=0.0, noise=0.1, dead_zone=0.0)
    """

    def __init__(
        self,
        name: str = "circular",
        separation: float | None = None,
        noise: float | None = None,
        dead_zone: float | None = None,
        **options: Any,
    ) -> None:
        problem = look_up("problem", name, PROBLEMS)
        given = {"separation": separation, "noise": noise, "dead_zone": dead_zone, **options}
        self.name = problem.name
        self.options = problem.options({k: v for k, v in given.items() if v is not None})
        self.separation: float = self.options.get("separation", 0.0)
        self.noise: float = self.options.get("noise", 0.0)
        # Maps outline the built-in square, whatever a plug-in means by this name.
        self.dead_zone: float = 0.0 if problem.is_plugin else self.options["dead_zone"]
        self.has_truth, self._label = problem.has_truth, problem.label
        self._population = problem.population(**self.options)
        self._population.check()
        self.n_classes = self._population.n_classes

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel.of([self.name]).around(partial(Toy, self.name, **self.options))

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"Toy({self.name!r}{options})"

    def sample(self, n_samples: int, random_state: Any = None) -> tuple[Floats, Ints]:
        """Draw labelled points.

        Parameters
        ----------
        n_samples : int
            How many points to return, all of them outside the dead zone.
        random_state : int, numpy.random.Generator or None, default=None
            The seed. With the same seed, a larger sample starts with the smaller one.

        Returns
        -------
        X : ndarray of shape (n_samples, 2)
            The points.
        y : ndarray of shape (n_samples,)
            Their labels, from 0 to n_classes − 1.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
        >>> X.shape, y.shape
        ((100, 2), (100,))
        """
        n_samples = _SAMPLE_SIZE.check(n_samples)
        return self._population.sample(n_samples, as_generator(random_state))

    def posterior(self, points: ArrayLike) -> Floats:
        """Compute the true class probabilities. A dead zone does not change them.

        Parameters
        ----------
        points : array-like of shape (n_points, 2)
            Any points in the plane.

        Returns
        -------
        ndarray of shape (n_points, n_classes)
            The probability of each class at each point.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Toy("blobs").posterior([[0, 0]])
        array([[0.5, 0.5]])
        """
        if not self.has_truth:
            raise InputError(
                f"This needs the true probabilities, and “{self._label}” was registered without "
                "them. Choose another problem, or give register_problem a posterior."
            )
        return self._population.posterior(as_points(points, 2))

    def bounds(self) -> tuple[Floats, Floats]:
        """Return a box that holds the shapes with a margin of three times the noise.

        Returns
        -------
        low, high : ndarray of shape (2,)
            The box's lower left and upper right corners.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.Toy("blobs").bounds()
        (array([-2., -2.]), array([2., 2.]))
        """
        return self._population.bounds()

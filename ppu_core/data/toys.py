"""Two-dimensional problems whose true class probabilities are known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ppu_core.base.arrays import Floats, Ints, as_points
from ppu_core.base.declarations import Choice, Declaration, Number, Parameter, by_name, look_up
from ppu_core.base.errors import InputError
from ppu_core.data.shapes import Centres, Circle, HalfCircle, Shape, on_circle

_MIN_SURVIVAL = 0.01
_SURVIVAL_DRAWS = 20_000
_SAMPLE_SIZE = Number("n_samples", "Sample size", 500, 1, 10_000)


@dataclass(frozen=True, kw_only=True)
class Problem(Declaration):
    """`shapes` gives one clean shape per class, from every option but noise and dead zone."""

    shapes: Callable[..., Sequence[Shape]]

    def shapes_at(self, options: Mapping[str, Any]) -> Sequence[Shape]:
        return self.shapes(**{k: v for k, v in options.items() if k not in ("noise", "dead_zone")})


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
    separation: float, widest: float, noise: float, noisiest: float, largest_zone: float
) -> tuple[Parameter, ...]:
    return (
        Number(
            "separation",
            "Separation",
            separation,
            0.0,
            widest,
            step=0.1,
            help="How far apart the classes' clean shapes lie.",
        ),
        Number(
            "noise",
            "Variance (noise σ)",
            noise,
            0.01,
            noisiest,
            step=0.01,
            minimum=1e-6,
            help="The standard deviation of the Gaussian noise around each shape.",
        ),
        Number(
            "dead_zone",
            "Dead zone",
            0.0,
            0.0,
            largest_zone,
            step=0.05,
            help="The half-width of a square around the origin in which no point is ever drawn.",
        ),
    )


PROBLEMS = by_name(
    Problem(
        name="blobs",
        label="Gaussian blobs",
        explanation="Two round clouds. The best boundary is a straight line.",
        parameters=_geometry(1.0, 6.0, 0.5, 2.0, 1.0),
        shapes=_blobs,
    ),
    Problem(
        name="moons",
        label="Moons",
        explanation="Two interlocking half-circles. Separation lifts the upper one.",
        parameters=_geometry(0.0, 8.0, 0.25, 1.0, 1.0),
        shapes=_moons,
    ),
    Problem(
        name="circular",
        label="Circular",
        explanation="A cloud inside a ring. No straight line tells them apart.",
        parameters=_geometry(1.0, 3.0, 0.25, 1.0, 1.0),
        shapes=_circular,
    ),
    Problem(
        name="ring_blobs",
        label="Ring of blobs",
        explanation="Six clouds on a circle, whose classes take turns.",
        parameters=(
            *_geometry(5.6, 15.0, 1.4, 4.0, 5.0),
            Choice("n_classes", "Classes", 2, {2: "2", 3: "3"}),
        ),
        shapes=_ring_blobs,
    ),
)


class Toy:
    """A clean shape per class plus Gaussian noise; the classes are equally likely.

    Options are `separation`, `noise` (a standard deviation), `dead_zone` and, for `ring_blobs`,
    `n_classes`. Those left out take the problem's defaults.

    >>> Toy("blobs").posterior([[0, 0]])
    array([[0.5, 0.5]])
    """

    def __init__(
        self,
        name: str = "circular",
        separation: float | None = None,
        noise: float | None = None,
        dead_zone: float = 0.0,
        **options: Any,
    ) -> None:
        problem = look_up("problem", name, PROBLEMS)
        given = {"separation": separation, "noise": noise, "dead_zone": dead_zone, **options}
        self.name = name
        self.options = problem.options({k: v for k, v in given.items() if v is not None})
        geometry = dict(self.options)
        self.separation: float = geometry["separation"]
        self.noise: float = geometry["noise"]
        self.dead_zone: float = geometry["dead_zone"]
        self._shapes = problem.shapes_at(geometry)
        self.n_classes = len(self._shapes)
        self._survival = self._measure_survival() if self.dead_zone else 1.0

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"Toy({self.name!r}, {options})"

    def sample(self, n_samples: int, random_state: Any = None) -> tuple[Floats, Ints]:
        """Points (n_samples, 2) and their labels. A larger sample extends a smaller one."""
        n_samples = _SAMPLE_SIZE.check(n_samples)
        streams = np.random.default_rng(np.random.default_rng(random_state).integers(2**63)).spawn(
            2
        )
        X, y = np.empty((0, 2)), np.empty(0, dtype=np.int64)
        while len(y) < n_samples:
            more_X, more_y = self._draw(int((n_samples - len(y)) / self._survival) + 1, *streams)
            X, y = np.concatenate([X, more_X]), np.concatenate([y, more_y])
        return X[:n_samples], y[:n_samples]

    def posterior(self, points: ArrayLike) -> Floats:
        """The true class probabilities, (points, classes). A dead zone does not change them."""
        points = as_points(points, 2)
        log_density = [shape.log_density(points, self.noise) for shape in self._shapes]
        return np.ascontiguousarray(softmax(log_density, axis=0).T)

    def bounds(self) -> tuple[Floats, Floats]:
        """Two opposite corners of a box that holds nearly every draw."""
        positions = np.linspace(0, 1, 120, endpoint=False)
        outline = np.concatenate([shape.place(positions) for shape in self._shapes])
        return outline.min(axis=0) - 3 * self.noise, outline.max(axis=0) + 3 * self.noise

    def _draw(
        self, count: int, placing: np.random.Generator, jitter: np.random.Generator
    ) -> tuple[Floats, Ints]:
        """Those of `count` draws that fall outside the dead zone."""
        position, whole = np.modf(placing.random(count) * self.n_classes)
        y = whole.astype(np.int64)
        X = jitter.normal(scale=self.noise, size=(count, 2))
        for label, shape in enumerate(self._shapes):
            X[y == label] += shape.place(position[y == label])
        alive = np.abs(X).max(axis=1) >= self.dead_zone
        return X[alive], y[alive]

    def _measure_survival(self) -> float:
        _, survivors = self._draw(_SURVIVAL_DRAWS, *np.random.default_rng(0).spawn(2))
        if len(survivors) < _MIN_SURVIVAL * _SURVIVAL_DRAWS:
            raise InputError(
                f"A dead zone of {self.dead_zone:g} swallows over 99% of the points. "
                "Lower it, or raise the separation or the noise."
            )
        return len(survivors) / _SURVIVAL_DRAWS

"""The rows that an experiment trains on."""

from dataclasses import dataclass
from functools import cached_property

from ppu_core.base.arrays import Floats, Ints
from ppu_core.data.toys import Toy
from ppu_core.experiments.cache import digest
from ppu_core.experiments.settings import Settings

HELD_OUT_ROWS = 2000


@dataclass(frozen=True)
class Dataset:
    """Rows with labels 0, 1, ... and, if they are an untouched sample of it, their generator."""

    X: Floats
    y: Ints
    class_names: tuple[str, ...]
    toy: Toy | None = None
    axis_names: tuple[str, str] = ("x₁", "x₂")

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def key(self) -> tuple[bytes, int, str]:
        return digest(self.X, self.y), self.n_classes, repr(self.toy)


def toy_dataset(settings: Settings) -> Dataset:
    toy = settings.toy()
    X, y = toy.sample(settings["n_samples"], random_state=settings["seed"])
    return Dataset(X, y, tuple(f"class {label}" for label in range(toy.n_classes)), toy)


def held_out(toy: Toy, seed: int, n_rows: int = HELD_OUT_ROWS) -> tuple[Floats, Ints]:
    """Rows from a stream that no member trains on."""
    return toy.sample(n_rows, random_state=[seed, 2])

"""Masking: hiding a group of rows from training, to see whether a method notices them."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Ints
from ppu_core.base.declarations import Choice, Number
from ppu_core.data.titanic import PORTS, load_titanic

MASK_VALUES = {
    "age": Number("age", "Masked up to age", 16, 1, 60),
    "sex": Choice("sex", "Masked sex", "female", {"female": "Female", "male": "Male"}),
    "port": Choice("port", "Masked port", "C", PORTS),
}


@dataclass(frozen=True)
class MaskedSplit:
    """Row numbers: those to train on, unseen ones like them, and the masked group."""

    training: Ints
    held_out: Ints
    masked: Ints

    def groups(self) -> dict[str, Ints]:
        """The three groups, by the names that charts and tables show."""
        return {"training": self.training, "held out": self.held_out, "masked": self.masked}

    def adding_back(self, count: int) -> "MaskedSplit":
        training = np.concatenate([self.training, self.masked[:count]])
        return MaskedSplit(training, self.held_out, self.masked[count:])


def passenger_group(mask: str = "age", value: int | str | None = None) -> Bools:
    """Which Titanic passengers are up to an age, of a sex or from a port. By default, children."""
    value = MASK_VALUES[mask].check(MASK_VALUES[mask].default if value is None else value)
    column = load_titanic().passengers["embarked" if mask == "port" else mask]
    return (column <= value if mask == "age" else column == value).to_numpy()

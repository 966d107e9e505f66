"""The Titanic passenger list, prepared as in the thesis: predict the ticket class."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.paths import ASSETS

PORTS = {"C": "Cherbourg", "Q": "Queenstown", "S": "Southampton"}
TICKET_CLASSES = ("First", "Second", "Third")


@dataclass(frozen=True)
class Titanic:
    """The passengers whose age and port are known, out of `n_listed`."""

    passengers: pd.DataFrame
    X: Floats
    y: Ints
    n_listed: int


@cache
def load_titanic() -> Titanic:
    listed = pd.read_csv(ASSETS / "titanic.csv")
    known = listed.dropna(subset=["age", "embarked"]).reset_index(drop=True)
    features = [known.survived, known.sex == "female", known.age, known.sibsp, known.parch]
    features += [known.embarked == port for port in PORTS]
    X = np.column_stack(features).astype(np.float64)
    return Titanic(known, X, known.pclass.to_numpy() - 1, len(listed))

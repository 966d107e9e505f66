"""What a picture offers to claims."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

Quantities = Mapping[str, Callable[[], Any]]
"""By name, a function that gives a number or an array."""


def computed(values: Mapping[str, Any]) -> dict[str, Callable[[], Any]]:
    """Values that are at hand already, as `Quantities`."""
    return {name: partial(np.asarray, value) for name, value in values.items()}

"""A function as a declared method."""

from functools import partial
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats, as_array, as_points
from ppu_core.base.errors import InputError
from ppu_core.measures.methods import Method, Need
from ppu_core.measures.probabilities import as_members, checked
from ppu_core.plugins.code import Blame, Call, check_taken, defaults_of
from ppu_core.plugins.results import as_result
from ppu_core.plugins.sliders import parameters_from

_NEEDS: tuple[Need, ...] = "proba", "X", "y", "points"


def declare_method(function: Any, parameters: Any, blame: Blame, **words: Any) -> Method:
    declared = parameters_from(parameters, defaults_of(function))
    names = [parameter.name for parameter in declared]
    call = Call.of(function, {need: need for need in _NEEDS}, ["proba"], names)
    check_taken(names, call.options)
    if not call.inputs & {"proba", "points"}:
        raise InputError("A method needs the argument proba or points, to know what to score.")
    needs = tuple(need for need in _NEEDS if need in call.inputs)
    return Method(**words, parameters=declared, needs=needs, score=partial(_score, call, blame))


def _score(call: Call, blame: Blame, proba: Any = None, **given: Any) -> Floats:
    """The function gets copies, since the arrays that it may change in place are cached."""
    inputs: dict[str, np.ndarray] = {
        name: (as_array(given[name], name) if name == "y" else as_points(given[name], None, name))
        for name in call.inputs - {"proba"}
    }
    inputs = {name: values.copy() for name, values in inputs.items()}
    if "proba" in call.inputs:
        inputs["proba"] = checked(as_members(proba))
    n_points = inputs["proba"].shape[1] if "proba" in inputs else len(inputs["points"])
    with blame():
        return as_result(call(inputs, given), (n_points,), "one score for each point").copy()

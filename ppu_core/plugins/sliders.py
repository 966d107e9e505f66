"""A plug-in's parameters, from the short forms in which users write them."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from ppu_core.base.declarations import Choice, Flag, Number, Parameter
from ppu_core.base.errors import InputError

_TAKEN = ("name", "method", "proba", "X", "y", "points", "random_state", "seed", "rng")
_MIN_STEPS = 20
_FORMS = (
    "Write (low, high), (low, high, default), (low, high, default, step), a list of two or more "
    "numbers or words, or True or False."
)


def as_label(name: str) -> str:
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def parameters_from(specs: Any, defaults: Mapping[str, Any]) -> tuple[Parameter, ...]:
    """`defaults` are the code's own values, at which a control starts if it offers them."""
    if specs is None:
        return ()
    if not isinstance(specs, Mapping):
        raise InputError("parameters maps names to sliders, such as {'k': (1, 50)}.")
    return tuple(_parameter(name, spec, defaults.get(name)) for name, spec in specs.items())


def _parameter(name: Any, spec: Any, own: Any) -> Parameter:
    if not isinstance(name, str) or not name.isidentifier() or name in _TAKEN:
        raise InputError(f"A parameter cannot be called {name!r}. Choose another name.")
    label = as_label(name.replace("__", " "))
    if isinstance(spec, bool):
        return Flag(name, label, spec)
    items: list[Any] = list(spec) if isinstance(spec, tuple | list | range) else []
    if len(items) >= 2 and all(
        isinstance(item, str) and item and "," not in item for item in items
    ):
        default = own if isinstance(own, str) and own in items else items[0]
        return Choice(name, label, default, {item: item for item in items})
    if len(items) < 2 or not all(map(_is_number, items)):
        raise InputError(f"The parameter {name} cannot be {spec!r}. {_FORMS}")
    # A range such as (0, 1) around a default of 0.5 is not meant to be whole.
    fraction = _is_number(own) and not isinstance(own, Integral)
    whole = all(isinstance(item, Integral) for item in items) and not fraction
    numbers = [int(item) if whole else float(item) for item in items]
    if isinstance(spec, tuple):
        return _slider(name, label, numbers, own)
    stops = sorted(set(numbers))
    if len(stops) < 2:
        raise InputError(f"The parameter {name} cannot be {spec!r}. {_FORMS}")
    default = stops[stops.index(own)] if _is_number(own) and own in stops else numbers[0]
    return Number.at(name, label, default, *stops, minimum=stops[0], maximum=stops[-1])


def _slider(name: str, label: str, numbers: list[Any], own: Any) -> Number:
    low, high, *rest = numbers
    wrong = InputError(f"The parameter {name} cannot be {tuple(numbers)}. {_FORMS}")
    if low >= high or len(rest) > 2:
        raise wrong
    kind = type(low)
    usual = kind(own) if _is_number(own) and low <= own <= high else low
    fine = 1 if kind is int else 10.0 ** math.floor(math.log10((high - low) / _MIN_STEPS))
    default, step = rest + [usual, fine][len(rest) :]
    if not low <= default <= high or not 0 < step <= high - low:
        raise wrong
    return Number(name, label, default, low, high, step=step, minimum=low, maximum=high)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)

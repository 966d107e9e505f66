"""Declarations: the one description of each problem, classifier, method and parameter.

Sidebars, links, sweeps, validation and the command line all read these.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, TypeVar

from ppu_core.base.errors import InputError
from ppu_core.base.registry import Live

AUTO = "auto"


def split_numbers(text: str) -> list[str]:
    """The items of a list that someone typed, such as `(0.5, −1)` or `1; 2 3`."""
    return re.findall(r"[^\s,;()]+", text.replace("−", "-"))


@dataclass(frozen=True)
class Parameter:
    """A named setting. `applies` is given the sibling options and `n_classes`."""

    name: str
    label: str
    default: Any
    _: KW_ONLY
    help: str = ""
    applies: Callable[[Mapping[str, Any]], bool] = lambda context: True

    def check(self, value: Any) -> Any:
        """The value in its usual type, if the library can work with it."""
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that `text` spells, if the app offers it."""
        return self.check(text)

    def spell(self, value: Any) -> str:
        """The text for a link, which `parse` reads back."""
        return str(value)

    def show(self, value: Any) -> str:
        """The text for a person."""
        return self.spell(value)


@dataclass(frozen=True)
class Number(Parameter):
    """A number, whole if `low` is an int. A default of `AUTO` is a value too.

    The slider offers `low` to `high`, by `step` or at uneven `stops`. That range does not bind
    the library, which takes `minimum` to `maximum`: by default, any count from 1 or any amount
    from 0.
    """

    low: float
    high: float
    _: KW_ONLY
    step: float = 1
    stops: tuple[float, ...] = ()
    minimum: float | None = None
    maximum: float = math.inf

    @classmethod
    def at(cls, name: str, label: str, default: Any, *stops: float, **more: Any) -> "Number":
        """A number whose slider has uneven stops."""
        return cls(name, label, default, stops[0], stops[-1], stops=stops, **more)

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def check(self, value: Any) -> Any:
        minimum = int(self.whole) if self.minimum is None else self.minimum
        return self._within(value, minimum, self.maximum)

    def parse(self, text: str) -> Any:
        try:
            value: Any = float(text)
        except ValueError:
            value = text
        return self._within(value, self.low, self.high)

    def spell(self, value: Any) -> str:
        return value if value == AUTO else f"{value:.12g}"

    def slider_values(self, current: Any) -> list[Any]:
        """What its slider offers, in order. A link or a file may hold a `current` beyond those."""
        if self.stops:
            automatic = [AUTO] if self.default == AUTO else []
            return automatic + sorted({*self.stops, current} - {AUTO})
        low, high = min(self.low, current), max(self.high, current)
        count = math.floor((high - low) / self.step + 1e-9) + 1
        return [self.check(float(self.spell(low + at * self.step))) for at in range(count)]

    def _within(self, value: Any, low: float, high: float) -> Any:
        if isinstance(value, str) and value == AUTO == self.default:
            return value
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        number = float(value) if is_number else math.nan
        if math.isfinite(number) and low <= number <= high:
            if not self.whole:
                return number
            if number.is_integer():
                return int(number)
        kind = "a whole number" if self.whole else "a number"
        span = f"of at least {low:g}" if high == math.inf else f"from {low:.12g} to {high:.12g}"
        raise InputError(f"{self.name} must be {kind} {span}, not {value!r}.")


@dataclass(frozen=True)
class Choice(Parameter):
    """One of `options`, which maps each value to its label."""

    options: Mapping[Any, str]

    def check(self, value: Any) -> Any:
        for option in self.options:
            if self.spell(option) == self.spell(value):
                return option
        known = ", ".join(map(self.spell, self.options))
        raise InputError(f"{self.name} must be one of {known}, not {value!r}.")

    def spell(self, value: Any) -> str:
        return "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)

    def show(self, value: Any) -> str:
        return self.options[value]


class Steps(Choice):
    """A choice whose options are in order, and so sit on a slider."""


@dataclass(frozen=True)
class Several(Choice):
    """A tuple of one or more of `options`, in their declared order."""

    def check(self, value: Any) -> Any:
        one = Choice(self.name, self.label, None, self.options)
        chosen = {one.check(item) for item in value}
        if not chosen:
            raise InputError(f"Choose at least one value for {self.name}.")
        return tuple(option for option in self.options if option in chosen)

    def parse(self, text: str) -> Any:
        return self.check(text.split(","))

    def spell(self, value: Any) -> str:
        return ",".join(Choice.spell(self, item) for item in value)

    def show(self, value: Any) -> str:
        return ", ".join(self.options[item] for item in value)


@dataclass(frozen=True)
class Values(Parameter):
    """A typed list of up to `max_count` values of another parameter.

    It may be empty only if its default is.
    """

    of: Parameter
    max_count: int

    def parse(self, text: str) -> Any:
        values, rejected = self.parse_each(text)
        if rejected:
            raise InputError(next(iter(rejected.values())))
        if not values and self.default:
            raise InputError(f"Give 1 to {self.max_count} values, with commas between them.")
        return values

    def parse_each(self, text: str) -> tuple[tuple[Any, ...], dict[str, str]]:
        """The distinct values that can be used, and each other item with the reason why not."""
        values: list[Any] = []
        rejected = {}
        for item in self._split(text):
            try:
                value = self._parse_item(item)
            except InputError as error:
                rejected[item] = str(error)
                continue
            if value in values:
                continue
            if len(values) < self.max_count:
                values.append(value)
            else:
                rejected[item] = f"The list can hold at most {self.max_count}."
        return tuple(values), rejected

    def spell(self, value: Any) -> str:
        return ",".join(map(self.of.spell, value))

    def show(self, value: Any) -> str:
        return ", ".join(map(self.of.spell, value))

    def _split(self, text: str) -> list[str]:
        return split_numbers(text)

    def _parse_item(self, item: str) -> Any:
        return self.of.parse(item)


@dataclass(frozen=True)
class Flag(Parameter):
    """On or off."""

    def check(self, value: Any) -> Any:
        if self.spell(value) not in ("true", "false"):
            raise InputError(f"{self.name} must be true or false, not {value!r}.")
        return self.spell(value) == "true"

    def spell(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Plugin:
    """Where a user registered a declaration, and when, in nanoseconds."""

    file: str
    line: int
    registered: int


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A problem, classifier or method. `formula` is LaTeX."""

    name: str
    label: str
    explanation: str
    formula: str = ""
    parameters: tuple[Parameter, ...] = ()
    plugin: Plugin | None = None

    @property
    def is_plugin(self) -> bool:
        """Whether it is a user's own code, which another installation lacks."""
        return self.plugin is not None

    def options(self, chosen: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Every parameter's checked value: the given one, or its default."""
        return check_options(self.name, self.parameters, chosen or {})


def check_options(
    owner: str, parameters: tuple[Parameter, ...], chosen: Mapping[str, Any]
) -> dict[str, Any]:
    names = [parameter.name for parameter in parameters]
    for name in chosen:
        if name not in names:
            known = f"Its options are {', '.join(names)}." if names else "It has none."
            raise InputError(f"{owner} has no option {name!r}. {known}")
    return {p.name: p.check(chosen.get(p.name, p.default)) for p in parameters}


Declared = TypeVar("Declared", bound=Declaration)


def by_name(*declarations: Declared) -> dict[str, Declared]:
    return {declaration.name: declaration for declaration in declarations}


def menu(name: str, label: str, default: str, entries: Mapping[str, Declaration]) -> Choice:
    """The choice between declared entries, with any that are registered later."""
    labels = Live(lambda: {key: entry.label for key, entry in entries.items()})
    return Choice(name, label, default, labels)


def look_up(kind: str, name: str, entries: Mapping[str, Declared]) -> Declared:
    if isinstance(name, str) and name in entries:
        return entries[name]
    return entries[menu(kind, kind, "", entries).check(name)]

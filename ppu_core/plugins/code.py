"""Calling a user's code, so that any failure becomes a message with its file and line."""

import inspect
import sysconfig
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ppu_core.base.declarations import Plugin
from ppu_core.base.errors import InputError, PluginError

SEEDS = {"random_state": "seed", "seed": "seed", "rng": "rng"}
"""Names under which any plug-in's function may ask for a whole number or a NumPy generator."""

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]),
    "<frozen",
    "<string>",
)
_BY_NAME = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY


def _is_own(file: str) -> bool:
    """Compiled libraries name their sources by a relative path, such as `numpy/random/x.pyx`."""
    return not file.startswith(_LIBRARIES) and not file.endswith((".pyx", ".pxd", ".pxi"))


def fault(who: str, error: BaseException, file: str, line: int | None = None) -> PluginError:
    """Blames the deepest line of the user's own code, or else the given one."""
    what = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == file or _is_own(frame.filename)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        file, line, what = error.filename, error.lineno, f"{type(error).__name__}: {error.msg}"
    elif own:
        file, line = own[-1].filename, own[-1].lineno
    # Without its folder, which the visitors of a page need not know.
    place = Path(file).name + (f", line {line}" if line else "")
    return PluginError(f"{who} failed at {place}. {' '.join(what.split()).rstrip(':')}")


@dataclass(frozen=True)
class Blame:
    """Whom to name for a failure, and the line for one that has none, such as a wrong shape."""

    who: str
    file: str
    line: int

    @classmethod
    def of(cls, kind: str, name: str, plugin: Plugin, function: Any) -> "Blame":
        code = getattr(function, "__code__", None)
        own = code is not None and _is_own(code.co_filename)
        place = (code.co_filename, code.co_firstlineno) if code and own else None
        return cls(f"The {kind} “{name}”", *(place or (plugin.file, plugin.line)))

    @contextmanager
    def __call__(self, given: Callable[[], str] | None = None) -> Iterator[None]:
        """`given` makes a sentence about the input, which may be the cause and not the line."""
        try:
            yield
        except PluginError:
            raise
        except (Exception, SystemExit) as error:
            found = fault(self.who, error, self.file, self.line)
            raise (
                PluginError(f"{str(found).rstrip('.')}. {given()}") if given else found
            ) from error


def arguments_of(function: Any) -> Mapping[str, inspect.Parameter]:
    if not callable(function):
        raise InputError(f"Give a function, not {function!r}.")
    try:
        return inspect.signature(function).parameters
    except ValueError:
        raise InputError(f"{function!r} does not name its arguments. Wrap it in a def.") from None


def defaults_of(function: Any) -> dict[str, Any]:
    return {name: p.default for name, p in arguments_of(function).items()}


def takes(function: Any, option: str) -> bool:
    arguments = arguments_of(function).values()
    return any(
        p.kind is p.VAR_KEYWORD or (p.name == option and p.kind in _BY_NAME) for p in arguments
    )


@dataclass(frozen=True)
class Call:
    """A function with the input that each of its arguments stands for, and the options it takes."""

    function: Callable[..., Any]
    positional: tuple[str, ...]
    named: Mapping[str, str]
    options: tuple[str, ...]

    @classmethod
    def of(
        cls,
        function: Any,
        known: Mapping[str, str],
        order: Collection[str],
        options: Collection[str],
    ) -> "Call":
        """`known` maps names to inputs. Other arguments that need a value take those in `order`."""
        arguments = [p for p in arguments_of(function).values() if p.name not in options]
        asked = {known.get(p.name) for p in arguments}
        left = [role for role in order if role not in asked]
        positional, named = [], {}
        for p in arguments:
            if p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
                continue
            if p.name not in known and p.default is not p.empty:
                continue
            if p.name not in known and not left:
                raise InputError(
                    f"Nothing can be passed for the argument {p.name!r}. Give it a default, list "
                    f"it in parameters, or call it one of {', '.join(known)}."
                )
            role = known.get(p.name) or left.pop(0)
            if p.kind is p.POSITIONAL_ONLY:
                positional.append(role)
            else:
                named[p.name] = role
        taken = tuple(option for option in options if takes(function, option))
        return cls(function, tuple(positional), named, taken)

    @property
    def inputs(self) -> set[str]:
        return {*self.positional, *self.named.values()}

    def __call__(self, inputs: Mapping[str, Any], options: Mapping[str, Any]) -> Any:
        return self.function(
            *(inputs[role] for role in self.positional),
            **{name: inputs[role] for name, role in self.named.items()},
            **{name: options[name] for name in self.options},
        )


def check_taken(options: Collection[str], taken: Collection[str]) -> None:
    for name in options:
        if name not in taken:
            raise InputError(f"parameters names {name!r}, but the plug-in has no such argument.")

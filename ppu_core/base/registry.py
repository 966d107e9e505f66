"""The plug-ins of this process, and views of the declarations that follow them."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, TypeVar

from ppu_core.base.errors import InputError

Value = TypeVar("Value")

_plugins: Mapping[str, Any] = MappingProxyType({})
_revision = 0


def plugins() -> Mapping[str, Any]:
    """Every plug-in's declaration. Kinds share their names, since a name prefixes its settings."""
    return _plugins


def set_plugins(declared: Mapping[str, Any]) -> None:
    """Make these the only plug-ins. Given an earlier `plugins()`, it undoes what came since."""
    global _plugins, _revision
    _plugins = MappingProxyType(dict(declared))
    _revision += 1


def revision() -> int:
    """It changes with the plug-ins, so whatever is kept under a name must be kept under it too."""
    return _revision


class Live(Mapping[str, Value]):
    """A mapping that is built again whenever the plug-ins change.

    A module that derives a constant from the declarations uses this, or it would miss those that
    are registered after its import.
    """

    def __init__(self, build: Callable[[], Mapping[str, Value]]) -> None:
        self._build = build
        self._built: tuple[int, Mapping[str, Value]] = -1, {}

    def __getitem__(self, key: str) -> Value:
        return self._now()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        return len(self._now())

    def __or__(self, other: Mapping[str, Value]) -> "Live[Value]":
        return Live(lambda: {**self, **other})

    def __ror__(self, other: Mapping[str, Value]) -> "Live[Value]":
        return Live(lambda: {**other, **self})

    def _now(self) -> Mapping[str, Value]:
        if self._built[0] != _revision:
            self._built = _revision, self._build()
        return self._built[1]


def plugins_of(kind: type[Value]) -> Live[Value]:
    return Live(lambda: {name: one for name, one in _plugins.items() if isinstance(one, kind)})


@dataclass(frozen=True)
class Parcel:
    """Plug-ins inside a pickle. Unpickling registers them, so that a worker knows their names."""

    declared: tuple[Any, ...]

    @classmethod
    def of(cls, names: Iterable[Any]) -> "Parcel":
        """Those among `names`, which may be any values, or keys such as `name.option`."""
        wanted = {name.partition(".")[0] for name in names if isinstance(name, str)}
        return cls(tuple(one for name, one in _plugins.items() if name in wanted))

    def around(self, build: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
        """What `__reduce__` returns for an object that can be built only after the plug-ins."""
        return (_build_after, (self, build, arguments)) if self.declared else (build, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, tuple(map(_packed, self.declared))


def _packed(declared: Any) -> bytes:
    """By value, since another process cannot import a notebook's cell or a plug-in's file."""
    from joblib import wrap_non_picklable_objects  # Late, so that `ppu --help` stays quick.

    try:
        return pickle.dumps(wrap_non_picklable_objects(declared, keep_wrapper=False))
    except Exception as error:
        raise InputError(
            f"The plug-in {declared.name} cannot be pickled ({error}), so it cannot go to a file "
            "or another process. Use joblib's threading backend."
        ) from error


def _unpack(*packed: bytes) -> Parcel:
    arrived = tuple(map(pickle.loads, packed))
    for declared in arrived:
        known = _plugins.get(declared.name)
        # A worker that is reused must take up a new version, and an old pickle must not undo one.
        if known is None or known.plugin.registered < declared.plugin.registered:
            set_plugins({**_plugins, declared.name: declared})
    return Parcel(arrived)


def _build_after(parcel: Parcel, build: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return build(*arguments)

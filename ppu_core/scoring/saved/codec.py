"""Objects as JSON and arrays, and back. Only the types that are listed can be built from a file."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ppu_core.scoring.saved.archive import ArrayReader, ArrayWriter


@dataclass(frozen=True)
class StoredType:
    """`parts` takes an object of the class `kind` apart, and `build` takes those as keywords."""

    kind: type
    parts: Callable[[Any], Mapping[str, Any]]
    build: Callable[..., Any]

    @classmethod
    def of(cls, kind: Any, **left_out: Any) -> "StoredType":
        """A dataclass, by its fields. Those that are `left_out` come back with these values."""
        names = [field.name for field in fields(kind) if field.init and field.name not in left_out]
        return cls(
            kind,
            lambda value: {name: getattr(value, name) for name in names},
            lambda **parts: kind(**parts, **left_out),
        )


def encode(root: Any, types: Mapping[str, StoredType], arrays: ArrayWriter) -> dict[str, Any]:
    """A list of `objects`, which refer to earlier ones by number, and the `root` among them.

    An array is an object too. One that is used twice is stored once.
    """
    objects: list[Any] = []
    seen: dict[int, tuple[int, Any]] = {}  # The value is kept, so that its id stays its own.

    def described(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray | np.generic):
            return {"type": "array"} | arrays.add(np.asarray(value))
        for name, stored in types.items():
            if isinstance(value, stored.kind):
                return {
                    "type": name,
                    "parts": {k: plain(v) for k, v in stored.parts(value).items()},
                }
        raise TypeError(f"A {type(value).__name__} cannot be stored.")

    def plain(value: Any) -> Any:
        if value is None or isinstance(value, str) or type(value) in (bool, int):
            return value
        if type(value) is float:
            return value if math.isfinite(value) else {"float": str(value)}
        if type(value) is list:
            return list(map(plain, value))
        if type(value) in (tuple, dict):
            items = value.items() if isinstance(value, dict) else value
            return {type(value).__name__: list(map(plain, items))}
        if id(value) not in seen:
            objects.append(described(value))
            seen[id(value)] = len(objects) - 1, value
        return {"object": seen[id(value)][0]}

    return {"root": plain(root), "objects": objects}


def decode(
    document: Mapping[str, Any], types: Mapping[str, StoredType], arrays: ArrayReader
) -> Any:
    """The root of what `encode` gave."""
    objects: list[Any] = []
    readers: dict[str, Callable[[Any], Any]] = {
        "float": float,
        "tuple": lambda items: tuple(map(value_of, items)),
        "dict": lambda items: dict(map(value_of, items)),
        "object": objects.__getitem__,
    }

    def value_of(plain: Any) -> Any:
        if isinstance(plain, dict):
            [(kind, content)] = plain.items()
            return readers[kind](content)
        return list(map(value_of, plain)) if isinstance(plain, list) else plain

    for entry in document["objects"]:
        if entry["type"] == "array":
            objects.append(arrays.take(entry)[()])
        else:
            parts = {name: value_of(part) for name, part in entry["parts"].items()}
            objects.append(types[entry["type"]].build(**parts))
    return value_of(document["root"])

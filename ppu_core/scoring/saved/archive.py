"""The container: a zip file of one JSON document and one flat `.npy` array per type of number."""

import io
import json
import math
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from ppu_core.base.errors import InputError
from ppu_core.tables.limits import MAX_BYTES

FORMAT, VERSION = "ppu model", 1
MAX_UNPACKED_BYTES = 2**30
FIX = "Use a file that `report.save`, `ppu score --save-model` or the Score page wrote."

_DOCUMENT = "model.json"
_MAX_DOCUMENT_BYTES = 2**26
_TYPES = ("bool", "int8", "int16", "int32", "int64", "float16", "float32", "float64")


class ArrayWriter:
    """Collects arrays, each in the narrowest type that loses nothing."""

    def __init__(self) -> None:
        self._parts: dict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, array: np.ndarray) -> dict[str, Any]:
        """What `ArrayReader.take` needs to give the array back."""
        # The order in memory is kept, since it decides how a matrix product rounds.
        order: Any = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        flat = array.ravel(order)
        stored = _narrowest(flat)
        self._parts[stored].append(flat.astype(stored))
        return {"dtype": array.dtype.name, "in": stored, "shape": array.shape, "order": order}

    def joined(self) -> dict[str, np.ndarray]:
        return {name: np.concatenate(parts) for name, parts in self._parts.items()}


class ArrayReader:
    """Hands the arrays out in the order in which they were added, so each number is used once."""

    def __init__(self, joined: Mapping[str, np.ndarray]) -> None:
        self._left = dict(joined)

    def take(self, entry: Mapping[str, Any]) -> np.ndarray:
        dtype, size = np.dtype(entry["dtype"]), math.prod(entry["shape"])
        if dtype.kind not in "biuf" or min(entry["shape"], default=0) < 0:
            raise ValueError("an array that is not of numbers")
        flat, self._left[entry["in"]] = np.split(self._left[entry["in"]], [size])
        return flat.astype(dtype).reshape(entry["shape"], order=entry["order"])


def write_archive(file: IO[bytes], document: dict[str, Any], arrays: ArrayWriter) -> None:
    """The same model always gives the same bytes. One that could not be loaded is refused."""
    text = json.dumps({"format": FORMAT, "version": VERSION} | document, allow_nan=False).encode()
    joined = arrays.joined()
    _check_sizes(len(text), sum(array.nbytes for array in joined.values()))
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {_DOCUMENT: text, **_as_npy(joined)}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    _check_sizes(packed=file.tell())


def read_archive(file: IO[bytes]) -> tuple[dict[str, Any], ArrayReader]:
    """The sizes are checked before anything is unpacked, and the checksums as it is."""
    _check_sizes(packed=file.seek(0, io.SEEK_END))
    if not zipfile.is_zipfile(file):
        raise InputError(f"That is not a saved model, or it was cut short. {FIX}")
    with zipfile.ZipFile(file) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        _check_sizes(sizes.get(_DOCUMENT, 0), sum(sizes.values()) - sizes.get(_DOCUMENT, 0))

        def unpacked(name: str) -> bytes:
            with archive.open(name) as entry:
                return entry.read(sizes[name])  # No more, whatever the stream holds.

        document = json.loads(unpacked(_DOCUMENT)) if _DOCUMENT in sizes else {}
        if document.get("format") != FORMAT:
            raise InputError(f"That is not a saved model. {FIX}")
        if document["version"] != VERSION:
            raise InputError(
                f"The model file has version {document['version']!s:.20}, and this release reads "
                f"version {VERSION}. Upgrade PPU Explorer."
            )
        stored = (name for name in _TYPES if f"{name}.npy" in sizes)
        return document, ArrayReader({n: _from_npy(unpacked(f"{n}.npy"), n) for n in stored})


def _check_sizes(document: int = 0, arrays: int = 0, packed: int = 0) -> None:
    if packed > MAX_BYTES or document > _MAX_DOCUMENT_BYTES or arrays > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The model is too large. The limit is {MAX_BYTES >> 20} MB as a file and "
            f"{MAX_UNPACKED_BYTES >> 30} GB unpacked. Fit it on fewer columns."
        )


def _narrowest(flat: np.ndarray) -> str:
    with np.errstate(all="ignore"):
        for name in _TYPES:
            # The first few numbers rule most types out.
            parts = (flat[:64], flat)
            if all(np.array_equal(part.astype(name), part, equal_nan=True) for part in parts):
                return name
    raise TypeError(f"An array of {flat.dtype} cannot be stored.")


def _as_npy(arrays: Mapping[str, np.ndarray]) -> dict[str, bytes]:
    files = {}
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        files[f"{name}.npy"] = buffer.getvalue()
    return files


def _from_npy(content: bytes, name: str) -> np.ndarray:
    """Unlike `np.load`, this allocates nothing on the header's word."""
    buffer = io.BytesIO(content)
    np.lib.format.read_magic(buffer)
    _, _, dtype = np.lib.format.read_array_header_1_0(buffer)
    if dtype.name != name:
        raise ValueError(f"{name}.npy holds another type")
    return np.frombuffer(content, dtype, offset=buffer.tell())

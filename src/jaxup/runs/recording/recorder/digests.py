"""Reduce one array, number or string to a few numbers: dtype, shape, sample, summary and checksum."""

from __future__ import annotations

import math
import os
import sys
import weakref
import zlib
from functools import lru_cache

from .log import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Digest = tuple[str, Sequence[int], Sequence[Any], Sequence[float], int]

_SAMPLE_SIZE = 12
_MAX_ELEMENTS = 2**22
_MAX_LIST_ELEMENTS = 2**12
_MAX_TEXT = 200
_WEIGHT_COUNT = 4093
_known: dict[int, tuple[Any, Digest]] = {}

OPAQUE: Digest = "object", (), (), (), 0


def scalar_digest(value: Any) -> Digest:
    if isinstance(value, str):
        text = portable(str.__str__(value)[: _MAX_TEXT * 2])[:_MAX_TEXT]
        return "pystr", (), [text], (), _checksum(text)
    if value is None:
        return "pynone", (), (), (), 0
    if isinstance(value, complex):
        return numbers_digest([value.real, value.imag], (2,))
    if isinstance(value, float):
        return numbers_digest([float.__float__(value)], ())
    number = int.__index__(value)
    number = number if number.bit_length() <= 64 else number % 2**64
    return "pybool" if isinstance(value, bool) else "pyint", (), [number], (), _checksum([number])


def numbers_digest(numbers: Sequence[float], shape: Sequence[int]) -> Digest:
    numbers = numbers[:: _stride(len(numbers), _MAX_LIST_ELEMENTS)]
    dtype = "pyfloat" if any(type(number) is float for number in numbers) else "pyint"
    return (dtype, shape, *_of_list(list(numbers)))


def portable(text: str) -> str:
    """The text without the paths that differ between two runs of one project."""
    return text.replace(log.root, ".").replace(sys.prefix + os.sep, "")


def jax_array_digest(array: Any) -> Digest:
    """JAX's arrays never change, so each is read once."""
    key = id(array)
    if key not in _known:
        data = key_data(array)
        was_on_host = getattr(data, "_npy_value", None) is not None
        digest = array_digest(data)
        # JAX keeps the view that it gave to NumPy, and can't donate a buffer while one exists.
        if not was_on_host and getattr(data, "_npy_value", None) is not None:
            data._npy_value = None
        _known[key] = weakref.ref(array, lambda _, forget=_known.pop: forget(key, None)), digest  # type: ignore[misc]
    return _known[key][1]


def key_data(array: Any) -> Any:
    """The integers in a typed random key, so that it compares with an old-style one. Other arrays stay."""
    return sys.modules["jax"].random.key_data(array) if str(array.dtype).startswith("key<") else array


def array_digest(value: Any) -> Digest:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(value)
    dtype = dtype_name(array.dtype)
    if not is_numeric(dtype):
        return OPAQUE
    stride = _stride(array.size, _MAX_ELEMENTS)
    if stride > 1:
        log.note_gap("Of an array with over four million elements, only some were compared.")
    flat = array.reshape(-1) if stride == 1 else array.flat[::stride]
    if dtype.startswith("complex"):
        flat = numpy.stack([flat.real, flat.imag], axis=1).reshape(-1)
    is_float = "float" in dtype or "complex" in dtype
    with numpy.errstate(all="ignore"):
        if flat.size <= _SAMPLE_SIZE:
            return (dtype, array.shape, *_of_list(flat.astype("float64" if is_float else "int64").tolist()))
        checksum = zlib.crc32(
            numpy.ascontiguousarray(flat if is_float else flat.astype("int64")).view("uint8")
        )
        numbers = flat.astype("float64")
        sample = (numbers if is_float else flat)[_sample_positions(flat.size)].tolist()
        sizes = numpy.abs(numbers)
        not_finite = pattern = 0
        if not math.isfinite(sizes.max()):
            is_bad = ~numpy.isfinite(numbers)
            not_finite = int(is_bad.sum())
            kinds = numpy.nan_to_num(numbers[is_bad], nan=0, posinf=1, neginf=-1)
            pattern = zlib.crc32(kinds, zlib.crc32(is_bad))
            numbers[is_bad] = sizes[is_bad] = 0
        whole = flat.size - flat.size % _WEIGHT_COUNT
        weights = _weight_array()
        weighted = (numbers[whole:] * weights[: flat.size - whole]).sum()
        if whole:
            rows = numbers[:whole].reshape(-1, _WEIGHT_COUNT)
            weighted += numpy.einsum("ij,j,i->", rows, weights, weights[1 : len(rows) + 1])
        summary = [sizes.max(), sizes.sum() / flat.size, weighted / math.sqrt(flat.size)]
    return dtype, array.shape, sample, [*map(float, summary), not_finite, flat.size, pattern], checksum


@lru_cache(maxsize=None)
def dtype_name(dtype: Any) -> str:
    return str(dtype)


def is_numeric(dtype: str) -> bool:
    return dtype.startswith(("float", "bfloat", "int", "uint", "bool", "complex"))


def _of_list(numbers: list[Any]) -> tuple[Sequence[Any], Sequence[float], int]:
    size = len(numbers)
    if size <= _SAMPLE_SIZE:
        return numbers, (), _checksum(numbers)
    finite = [number if math.isfinite(number) else 0 for number in numbers]
    weighted = sum(number * _weight(index) for index, number in enumerate(finite)) / math.sqrt(size)
    not_finite = size - sum(map(math.isfinite, numbers))
    summary = [max(map(abs, finite)), sum(map(abs, finite)) / size, weighted, not_finite, size]
    return [numbers[index] for index in _sample_positions(size)], summary, _checksum(numbers)


def _checksum(value: object) -> int:
    return zlib.crc32(ascii(value).encode())


def _stride(size: int, limit: int) -> int:
    """Odd, so that it doesn't follow one column of an array whose sides are powers of two."""
    return 1 if size <= limit else size // limit + 1 | 1


def _sample_positions(size: int) -> list[int]:
    """The first three, which a report shows, and others spread by the golden ratio."""
    return [0, 1, 2, size - 1, *(int(n * 0.6180339887 % 1 * size) for n in range(1, _SAMPLE_SIZE - 3))]


def _weight(index: int) -> float:
    """A fixed number that looks random, of either sign and never near zero."""
    mixed = zlib.crc32(b"%d" % (index % _WEIGHT_COUNT * 7919)) * 2654435761 >> 16
    return (0.5 + mixed % 1024 / 1024) * (1 if mixed & 1024 else -1)


@lru_cache(maxsize=None)
def _weight_array() -> Any:
    return sys.modules["numpy"].array([_weight(index) for index in range(_WEIGHT_COUNT)])

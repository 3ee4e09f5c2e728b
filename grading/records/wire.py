"""Dataclasses and arrays as bytes, for the sandbox's answers and the cache.

MessagePack, unlike JSON, keeps the NaNs and infinities that damaged assets hold. Unlike pickle, decoding is
checked against a declared type and runs no code, so a subverted child cannot reach its parent this way.
"""

from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_pack_array)


def decode(data: bytes | memoryview, kind: type[T]) -> T:
    """Arrays come back read-only. Raises `msgspec.DecodeError` for anything but the declared type."""
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack_array, ext_hook=_as_view)


def _pack_array(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        data = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return value.dtype.str, value.shape, msgspec.msgpack.Ext(0, data)
    raise NotImplementedError(f"{type(value).__name__} is neither a dataclass nor an array")


def _unpack_array(_kind: type, packed: Any) -> object:
    dtype, shape, data = packed
    array = np.frombuffer(data, dtype).reshape(shape).copy()
    array.flags.writeable = False
    return array


def _as_view(_code: int, data: memoryview) -> memoryview:
    """An extension reaches its hook uncopied, and numpy's own copy is aligned and gets huge pages."""
    return data

"""A glTF document being filled, and its bytes as a GLB."""

import json
import struct
from typing import Any, TypeVar

import numpy as np
import pygltflib as gltf

from grading.records.errors import PackageError
from grading.scene.content import Content

T = TypeVar("T")

_COMPONENT_TYPES = {np.float32: gltf.FLOAT, np.uint32: gltf.UNSIGNED_INT, np.uint16: gltf.UNSIGNED_SHORT}
_ELEMENT_TYPES = {(): gltf.SCALAR, (2,): gltf.VEC2, (3,): gltf.VEC3, (4,): gltf.VEC4}
_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")


def append(items: list[T], item: T) -> int:
    """glTF objects refer to each other by index."""
    items.append(item)
    return len(items) - 1


class Document:
    def __init__(self, generator: str) -> None:
        self.root = gltf.GLTF2(asset=gltf.Asset(generator=generator))
        self._binary: list[bytes | memoryview] = []
        self._binary_length = 0
        self._accessors: dict[tuple[object, ...], int] = {}

    def add_view(self, data: bytes | memoryview, target: int | None = None) -> int:
        view = gltf.BufferView(buffer=0, byteOffset=self._binary_length, byteLength=len(data), target=target)
        padding = bytes(-len(data) % 4)
        self._binary += [data, padding]
        self._binary_length += len(data) + len(padding)
        return append(self.root.bufferViews, view)

    def add_accessor(self, array: np.ndarray, target: int | None = None, bounded: bool = False) -> int:
        """Equal arrays are stored once. Whole numbers in a vertex attribute are fractions of their range."""
        key = (Content(array), array.dtype, target, bounded)
        if (known := self._accessors.get(key)) is not None:
            return known
        accessor = gltf.Accessor(
            bufferView=self.add_view(np.ascontiguousarray(array).data.cast("B"), target),
            byteOffset=None,
            componentType=_COMPONENT_TYPES[array.dtype.type],
            normalized=(target == gltf.ARRAY_BUFFER and array.dtype.kind == "u") or None,
            count=len(array),
            type=_ELEMENT_TYPES[array.shape[1:]],
        )
        if bounded:
            columns = np.ascontiguousarray(array.reshape(len(array), -1).T)
            accessor.min, accessor.max = columns.min(axis=1).tolist(), columns.max(axis=1).tolist()
        return self._accessors.setdefault(key, append(self.root.accessors, accessor))

    def use_extension(self, name: str) -> None:
        if name not in self.root.extensionsUsed:
            self.root.extensionsUsed.append(name)

    def to_glb(self) -> bytes:
        """pygltflib's own save is seven times slower than `json.dumps` over the same objects."""
        self.root.buffers = [gltf.Buffer(byteLength=self._binary_length)] if self._binary else []
        text = json.dumps(self.root, default=_set_fields, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        chunks: list[bytes | memoryview] = [_CHUNK_HEADER.pack(len(text), b"JSON"), text]
        length = (
            _HEADER.size + len(text) + self._binary_length + _CHUNK_HEADER.size * (1 + bool(self._binary))
        )
        if length >= 2**32:
            raise PackageError(
                "The package's meshes and textures come to over 4 GB, the most that a GLB holds."
            )
        if self._binary:
            chunks += [_CHUNK_HEADER.pack(self._binary_length, b"BIN\0"), *self._binary]
        return b"".join([_HEADER.pack(b"glTF", 2, length), *chunks])


def _set_fields(item: object) -> dict[str, Any]:
    """glTF allows neither null nor an empty list."""
    return {name: value for name, value in vars(item).items() if value or value == 0}

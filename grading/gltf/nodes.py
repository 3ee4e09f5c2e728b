"""Nodes, placed by matrices and moved by one animation."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pygltflib as gltf

from grading.gltf.document import Document, append
from grading.gltf.transforms import decompose
from grading.scene.arrays import Floats, Matrix

_NO_ROTATION = [0.0, 0.0, 0.0, 1.0]
_NO_SCALE = [1.0, 1.0, 1.0]


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """What one named node shows."""

    extras: dict[str, str | None]
    parent_from_local: Matrix
    mesh: int | None = None
    times_s: Floats | None = None
    parent_from_local_over_time: Floats | None = None


def add_nodes(document: Document, *groups: list[Piece]) -> list[list[int]]:
    """For each group, its pieces' nodes. Where a piece is sheared, its mesh hangs on an unnamed child."""
    pieces = [piece for group in groups for piece in group]
    placements = decompose(np.array([piece.parent_from_local for piece in pieces], float).reshape(-1, 4, 4))
    rows = zip(
        pieces,
        placements.translations.tolist(),
        placements.rotations.round(9).tolist(),
        placements.scales.tolist(),
        placements.inner_rotations.tolist(),
        strict=True,
    )
    indices = []
    for piece, translation, rotation, scale, inner_rotation in rows:
        node = gltf.Node(
            name=piece.extras["path"],
            extras=piece.extras,
            mesh=piece.mesh,
            translation=translation if any(translation) else None,
            rotation=None if rotation == _NO_ROTATION else rotation,
            scale=None if math.dist(scale, _NO_SCALE) < 1e-9 else scale,
        )
        indices.append(append(document.root.nodes, node))
        if inner_rotation != _NO_ROTATION:
            document.root.nodes[_inner_node(document, node)].rotation = inner_rotation
        if piece.times_s is not None and piece.parent_from_local_over_time is not None:
            _animate(document, indices[-1], piece.times_s, piece.parent_from_local_over_time)
    remaining = iter(indices)
    return [list(islice(remaining, len(group))) for group in groups]


def _inner_node(document: Document, node: gltf.Node) -> int:
    if not node.children:
        node.children = [append(document.root.nodes, gltf.Node(mesh=node.mesh))]
        node.mesh = None
    index: int = node.children[0]
    return index


def _animate(document: Document, node: int, times_s: Floats, matrices: Floats) -> None:
    placements = decompose(matrices)
    tracks = [
        (node, gltf.TRANSLATION, placements.translations),
        (node, gltf.ROTATION, _by_the_shorter_way(placements.rotations)),
        (node, gltf.SCALE, placements.scales),
    ]
    interpolation = gltf.ANIM_LINEAR
    if placements.sheared.any():
        tracks.append(
            (_inner_node(document, document.root.nodes[node]), gltf.ROTATION, placements.inner_rotations)
        )
        interpolation = gltf.ANIM_STEP  # A shear's two rotations can jump between samples that are close.
    tracks = [track for track in tracks if not np.allclose(track[2], track[2][0], rtol=1e-7, atol=1e-12)]
    if not tracks:
        return
    if not document.root.animations:
        document.root.animations.append(gltf.Animation(name="stage"))
    animation = document.root.animations[0]
    times = document.add_accessor(times_s.astype(np.float32), bounded=True)
    for target, path, values in tracks:
        output = document.add_accessor(values.astype(np.float32))
        sampler = append(
            animation.samplers, gltf.AnimationSampler(input=times, output=output, interpolation=interpolation)
        )
        animation.channels.append(
            gltf.AnimationChannel(sampler=sampler, target=gltf.AnimationChannelTarget(node=target, path=path))
        )


def _by_the_shorter_way(quaternions: Floats) -> Floats:
    """A quaternion and its negative are one rotation. Choose the one nearer to the sample before."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1.0, 1.0)
    continuous: Floats = quaternions * np.cumprod([1.0, *flips])[:, None]
    return continuous

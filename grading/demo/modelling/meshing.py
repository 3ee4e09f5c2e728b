"""A form as one polygon mesh, with normals and texture coordinates."""

from dataclasses import dataclass

import numpy as np

from grading.demo.modelling.forms import Form, Piece
from grading.scene.arrays import Floats, transform_points


@dataclass(frozen=True)
class Polygons:
    points_mm: Floats
    normals: Floats
    faces: list[list[int]]
    uvs: Floats
    """One for each corner of each face."""


def polygons_of(form: Form, tile_mm: float | None) -> Polygons:
    points, normals, uvs = [], [], []
    faces: list[list[int]] = []
    first = 0
    for number, piece in enumerate(form.pieces):
        own_faces = piece.faces
        corners = np.concatenate(own_faces)
        areas = _area_vectors(piece, own_faces)
        # Weighting by area keeps a broad face flat, and leaves all the curvature to the bevel beside it.
        summed = np.zeros_like(piece.points)
        np.add.at(summed, corners, areas * np.sign(np.linalg.det(piece.placement)))
        normals.append(summed / np.linalg.norm(summed, axis=1, keepdims=True) @ piece.placement[:3, :3].T)
        points.append(transform_points(piece.placement, piece.points))
        # Each piece is cut from another place in the pattern.
        uvs.append(
            (_tiled(piece, corners, areas) / tile_mm + 0.37 * number) if tile_mm else _plan(piece)[corners]
        )
        faces += [[first + index for index in face] for face in own_faces]
        first += len(piece.points)
    return Polygons(np.vstack(points), np.vstack(normals), faces, np.vstack(uvs))


def _area_vectors(piece: Piece, faces: list[list[int]]) -> Floats:
    """Each face's, by Newell's method, repeated for each of its corners."""
    counts = [len(face) for face in faces]
    following = [index for face in faces for index in (*face[1:], face[0])]
    crossed = np.cross(piece.points[np.concatenate(faces)], piece.points[following])
    return np.repeat(np.add.reduceat(crossed, np.cumsum([0, *counts[:-1]])), counts, axis=0)


def _tiled(piece: Piece, corners: np.ndarray, areas: Floats) -> Floats:
    """Projected along the axis that each face looks down, with the grain running the longer way."""
    longest_first = np.argsort(-np.ptp(piece.points, axis=0).round(3), kind="stable")
    planes = np.array([longest_first[longest_first != axis] for axis in range(3)])
    facing = np.abs(areas).round(3).argmax(axis=1)
    return np.take_along_axis(piece.points[corners], planes[facing], axis=1)


def _plan(piece: Piece) -> Floats:
    plan = piece.points[:, :2]
    shares: Floats = (plan - plan.min(axis=0)) / np.ptp(plan, axis=0)
    return shares

"""Visuals as Mitsuba's meshes: those that move together and look alike become one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grading.render.confined.library import mi
from grading.render.confined.surfaces import Surfaces, is_see_through, reflectance
from grading.scene.arrays import Floats, Integers, Vector, transform_points
from grading.scene.bounds import Bounds
from grading.scene.geometry import Mesh, Visual
from grading.scene.materials import Material, drawn_material
from grading.scene.model import Scene


class Look(NamedTuple):
    material: Material
    smooth: bool
    mapped: bool
    coloured: bool
    double_sided: bool


@dataclass(frozen=True, eq=False)
class Assembly:
    """Meshes that move as one. Their points are measured from its centre, which spares float32's digits."""

    meshes: list[Any]
    bounds: Bounds
    see_through: bool


def assemble(scene: Scene, visuals: Sequence[Visual], bounds: Bounds, surfaces: Surfaces) -> Assembly:
    alike: dict[Look, list[Visual]] = defaultdict(list)
    for visual in visuals:
        alike[_look(scene, visual)].append(visual)
    meshes = [_merged(scene, group, look, bounds.centre, surfaces) for look, group in alike.items()]
    return Assembly(meshes, bounds, any(is_see_through(look.material) for look in alike))


def _look(scene: Scene, visual: Visual) -> Look:
    mesh = scene.meshes[visual.mesh]
    coloured = mesh.colours is not None
    material = drawn_material(None if visual.material is None else scene.materials[visual.material], coloured)
    mapped = mesh.uvs is not None and material.base_colour_texture is not None
    return Look(material, mesh.normals is not None, mapped, coloured, visual.double_sided)


def _merged(scene: Scene, visuals: list[Visual], look: Look, centre: Vector, surfaces: Surfaces) -> Any:
    sources = [scene.meshes[visual.mesh] for visual in visuals]
    placed = list(zip(sources, visuals, strict=True))
    points = np.vstack([transform_points(visual.world_from_local, mesh.points) for mesh, visual in placed])
    starts = np.cumsum([0, *(len(mesh.points) for mesh in sources[:-1])])
    triangles = np.vstack([_wound(*pair) + start for pair, start in zip(placed, starts, strict=True)])

    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict(
        surfaces.scattering(
            look.material, coloured=look.coloured, mapped=look.mapped, double_sided=look.double_sided
        )
    )
    merged = mi.Mesh("visuals", len(points), len(triangles), properties, look.smooth, look.mapped)
    buffers: dict[str, Floats] = {"vertex_positions": points - centre}
    if look.smooth:
        normals = np.vstack([_turned_normals(*pair) for pair in placed])
        buffers["vertex_normals"] = _facing_front(normals, points, triangles)
    if look.mapped and (texture := look.material.base_colour_texture):
        buffers["vertex_texcoords"] = texture.lookup(np.vstack([m.uvs for m in sources if m.uvs is not None]))
    if look.coloured:
        colours = np.vstack([mesh.colours for mesh in sources if mesh.colours is not None])
        merged.add_attribute("vertex_colour", 3, reflectance(look.material, colours).ravel().tolist())
    parameters = mi.traverse(merged)
    parameters["faces"] = triangles.astype(np.uint32).ravel()
    for name, values in buffers.items():
        parameters[name] = values.astype(np.float32).ravel()
    parameters.update()
    return merged


def _wound(mesh: Mesh, visual: Visual) -> Integers:
    """A mirror keeps the front in front."""
    return mesh.triangles[:, ::-1] if np.linalg.det(visual.world_from_local[:3, :3]) < 0 else mesh.triangles


def _turned_normals(mesh: Mesh, visual: Visual) -> Floats:
    assert mesh.normals is not None
    turned: Floats = mesh.normals @ np.linalg.pinv(visual.world_from_local[:3, :3])
    return turned


def _facing_front(normals: Floats, points: Floats, triangles: Integers) -> Floats:
    """Mitsuba tells front from back by the normals and USD by the winding, so make them agree."""
    first, second, third = points[triangles.T]
    faces = np.cross(second - first, third - first)
    corners = triangles.ravel()
    wound = np.column_stack([np.bincount(corners, axis.repeat(3), len(points)) for axis in faces.T])
    agreement = np.einsum("ij,ij->i", normals, wound)[:, None]
    agreed = np.where(agreement == 0, wound, normals * np.sign(agreement))
    unit: Floats = agreed / np.linalg.norm(agreed, axis=1, keepdims=True).clip(1e-30)
    return unit

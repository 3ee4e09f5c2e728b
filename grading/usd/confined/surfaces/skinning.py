"""Skinned meshes, posed by their skeleton and blend shapes at one time."""

from dataclasses import dataclass, replace

import numpy as np
from pxr import Usd, UsdSkel, Vt

from grading.scene.arrays import Floats
from grading.scene.geometry import is_drawable
from grading.usd.confined.surfaces.arrays import GeometryError
from grading.usd.confined.surfaces.polygons import Polygons
from grading.usd.confined.surfaces.primvars import Primvar


@dataclass(frozen=True, slots=True, eq=False)
class Skin:
    skeleton: UsdSkel.SkeletonQuery
    influences: UsdSkel.SkinningQuery
    time: Usd.TimeCode

    @property
    def frame(self) -> Usd.Prim:
        """The prim in whose space the posed points are."""
        return (self.skeleton if self.influences.HasJointInfluences() else self.influences).GetPrim()

    def pose(self, polygons: Polygons, normals: Primvar | None) -> tuple[Polygons, Primvar | None]:
        points = self._blended(polygons.points)
        posed = self._skinned(points)
        if normals is not None:
            # Skinning is affine at each point, so a step along each axis shows how it turns a normal there.
            step = np.ptp(points) or np.float32(1)
            turns = np.stack([self._skinned(points + step * axis) - posed for axis in np.eye(3)], axis=2)
            turned = np.einsum("nij,nj->ni", turns[polygons.indices] / step, _at_corners(normals, polygons))
            normals = Primvar(normals.name, "corner", turned)
        return replace(polygons, points=posed), normals

    def _skinned(self, points: Floats) -> Floats:
        if not self.influences.HasJointInfluences():
            return points
        posed = Vt.Vec3fArray.FromNumpy(points.astype(np.float32))
        transforms = self.skeleton.ComputeSkinningTransforms(self.time)
        fits = transforms and self.influences.ComputeSkinnedPoints(transforms, posed, self.time)
        if not fits or not is_drawable(np.asarray(posed)):
            message = "The skin does not fit its skeleton, so the mesh is drawn as modelled."
            raise GeometryError("primvars:skel:jointIndices", message)
        return np.asarray(posed)

    def _blended(self, points: Floats) -> Floats:
        animation = self.skeleton.GetAnimQuery()
        if not self.influences.HasBlendShapes() or not animation:
            return points
        by_name = dict(
            zip(
                animation.GetBlendShapeOrder(),
                animation.ComputeBlendShapeWeights(self.time) or (),
                strict=False,
            )
        )
        weights = Vt.FloatArray([by_name.get(name, 0.0) for name in self.influences.GetBlendShapeOrder()])
        shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(self.influences.GetPrim()))
        blended = Vt.Vec3fArray.FromNumpy(points)
        offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
        fits = shapes.ComputeDeformedPoints(*shapes.ComputeSubShapeWeights(weights), *offsets, blended)
        if not fits or not is_drawable(np.asarray(blended)):
            raise GeometryError(
                "skel:blendShapeTargets", "The blend shapes do not fit the mesh, so it is drawn as modelled."
            )
        return np.asarray(blended)


def find_skins(prim: Usd.Prim, time: Usd.TimeCode) -> dict[Usd.Prim, Skin]:
    """By skinned prim, for all that lie below a SkelRoot."""
    cache, root, everywhere = UsdSkel.Cache(), UsdSkel.Root(prim), Usd.TraverseInstanceProxies()
    cache.Populate(root, everywhere)
    return {
        influences.GetPrim(): Skin(skeleton, influences, time)
        for binding in cache.ComputeSkelBindings(root, everywhere)
        if (skeleton := cache.GetSkelQuery(binding.GetSkeleton()))
        for influences in binding.GetSkinningTargets()
    }


def _at_corners(primvar: Primvar, polygons: Polygons) -> Floats:
    elements = {
        "surface": np.zeros_like(polygons.indices),
        "face": polygons.corner_faces,
        "point": polygons.indices,
        "corner": np.arange(len(polygons.indices)),
    }
    return primvar.flattened.take(elements[primvar.element], axis=0)

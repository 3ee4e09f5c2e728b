"""The faces of a mesh that take a material of their own."""

import numpy as np
from pxr import Usd

from grading.scene.arrays import Integers
from grading.scene.model import ProblemKind
from grading.usd.confined.reading import Reading
from grading.usd.confined.surfaces.arrays import GeometryError, read_integers


def material_subsets(mesh: Usd.Prim) -> list[Usd.Prim]:
    """Exporters often leave out the family's name, so a subset that binds a material counts without it."""
    return [
        child
        for child in mesh.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive))
        if child.GetTypeName() == "GeomSubset"
        and child.GetAttribute("elementType").Get() == "face"
        and (
            child.GetAttribute("familyName").Get() == "materialBind"
            or child.HasRelationship("material:binding")
        )
    ]


def face_owners(reading: Reading, subsets: list[Usd.Prim], faces: int) -> Integers:
    """For each face, the position of its subset in the list, or the list's length if it has none."""
    owners = np.full(faces, len(subsets), np.int32)
    for position, subset in enumerate(subsets):
        path = subset.GetPath().pathString
        try:
            indices = read_integers(subset.GetAttribute("indices"), reading.time)
        except GeometryError as fault:
            reading.report(ProblemKind.GEOMETRY, path, fault.message, fault.attribute)
            continue
        valid = indices[(indices >= 0) & (indices < faces)]
        if len(valid) < len(indices):
            reading.report(
                ProblemKind.GEOMETRY, path, f"The subset names faces outside the mesh's {faces:,}.", "indices"
            )
        if (owners[valid] != len(subsets)).any():
            reading.report(
                ProblemKind.GEOMETRY, path, "The subset shares faces with an earlier one.", "indices"
            )
        owners[valid] = position
    return owners

"""Whether conversion's time and memory grow linearly, at ten times the triangles and ten times the prims.

Each size is converted by a fresh process, since peak memory never falls. The cost of a stage of one link is
taken off both sizes: fixed costs would otherwise hide faster growth.
"""

import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdPhysics, UsdShade, Vt

from benchmarks.measuring import cost_of, exit_with
from grading.gltf.glb import scene_to_glb
from grading.usd.scenes import read_path

ROUNDS = 3
# Ten times the work may cost this much more: a large mesh no longer fits the processor's caches.
LINEAR_GROWTH = 13.0
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Usage:
    cpu_s: float
    memory_mb: float
    """The peaks of the sandbox child and of the process that writes the GLB, added."""


def write_terrain(path: Path, triangles: int) -> None:
    """One mesh of quads with a normal at each corner, so that it must be triangulated and welded."""
    side = round((triangles / 2) ** 0.5)
    x, y = np.indices((side + 1, side + 1)).reshape(2, -1)
    points = np.column_stack([x, y, np.sin(x / 9) * np.cos(y / 7)]).astype(np.float32)
    normals = np.column_stack([np.cos(x / 9), np.sin(y / 7), np.full(len(x), 4)]).astype(np.float32)
    first = np.flatnonzero((x < side) & (y < side))
    indices = (first[:, None] + [0, side + 1, side + 2, 1]).ravel().astype(np.int32)
    stage = Usd.Stage.CreateNew(str(path))
    mesh = UsdGeom.Mesh.Define(stage, "/Terrain")
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(points))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(first), 4, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(indices))
    mesh.CreateSubdivisionSchemeAttr("none")
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(normals[indices]))
    mesh.SetNormalsInterpolation("faceVarying")
    stage.Save()


def write_chains(path: Path, prims: int) -> None:
    """Chains of ten links, each link four prims: a body, a mesh of its own, a collider and a hinge."""
    stage = Usd.Stage.CreateNew(str(path))
    material = UsdShade.Material.Define(stage, "/Paint")
    shader = UsdShade.Shader.Define(stage, "/Paint/Surface")
    shader.CreateIdAttr("UsdPreviewSurface")
    material.CreateSurfaceOutput().ConnectToSource(shader.CreateOutput("surface", Sdf.ValueTypeNames.Token))
    for link in range(max(1, prims // 4)):
        chain, place = divmod(link, 10)
        body = UsdGeom.Xform.Define(stage, f"/Chain{chain}/Link{place}")
        body.AddTranslateOp().Set((chain, place, 0))
        UsdPhysics.RigidBodyAPI.Apply(body.GetPrim())
        mesh = UsdGeom.Mesh.Define(stage, body.GetPath().AppendChild("Plate"))
        mesh.CreatePointsAttr([(0, 0, 0), (1, 0, 0), (1, 1, link / prims), (0, 1, 0)])
        mesh.CreateFaceVertexCountsAttr([4])
        mesh.CreateFaceVertexIndicesAttr([0, 1, 2, 3])
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)
        UsdPhysics.CollisionAPI.Apply(UsdGeom.Cube.Define(stage, body.GetPath().AppendChild("Box")).GetPrim())
        hinge = UsdPhysics.RevoluteJoint.Define(stage, body.GetPath().AppendChild("Hinge"))
        hinge.CreateBody0Rel().SetTargets([f"/Chain{chain}/Link{place - 1}"] if place else [])
        hinge.CreateBody1Rel().SetTargets([body.GetPath()])
        hinge.CreateLocalPos0Attr((0, 1, 0) if place else (chain, 0, 0))
    stage.Save()


def usage_here(layer: Path) -> Usage:
    costs = [cost_of(lambda: scene_to_glb(read_path(layer))) for _ in range(ROUNDS)]
    peaks = max(cost.child_peak_rss for cost in costs) + own_peak_rss()
    return Usage(min(cost.cpu_s for cost in costs), peaks * _RSS_BYTES / 1e6)


def own_peak_rss() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def usage_of(write: Callable[[Path, int], None], size: int) -> Usage:
    # Writing has a process too: a peak is inherited by the processes that are started after it.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as scratch, fresh:
        layer = Path(scratch) / "asset.usdc"
        fresh.submit(write, layer, size).result()
        return fresh.submit(usage_here, layer).result()


def main() -> None:
    fixed = usage_of(write_chains, 4)
    print(f"{'fixed cost':>22}{fixed.cpu_s:8.2f} s{fixed.memory_mb:8.0f} MB")
    targets = {}
    for unit, write, size in (("triangles", write_terrain, 500_000), ("prims", write_chains, 2_000)):
        small, large = usage_of(write, size), usage_of(write, 10 * size)
        for count, usage in ((size, small), (10 * size, large)):
            print(f"{f'{count:,} {unit}':>22}{usage.cpu_s:8.2f} s{usage.memory_mb:8.0f} MB")
        growths = {
            "CPU time": (large.cpu_s - fixed.cpu_s) / (small.cpu_s - fixed.cpu_s),
            "memory": (large.memory_mb - fixed.memory_mb) / (small.memory_mb - fixed.memory_mb),
        }
        for measure, growth in growths.items():
            claim = f"10 times the {unit} take at most {LINEAR_GROWTH:g} times the {measure}: {growth:.1f}"
            targets[claim] = growth <= LINEAR_GROWTH
    exit_with(targets)


if __name__ == "__main__":
    main()

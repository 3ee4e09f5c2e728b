"""Small stages as text, for tests of what is drawn."""

import io

import numpy as np
from PIL import Image

from grading.scene.arrays import transform_points
from grading.scene.model import ProblemKind
from grading.usd.scenes import read_path
from tests.stages import layer, write_files

SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
SQUARE_UVS = 'texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")'
BOUND = '(prepend apiSchemas = ["MaterialBindingAPI"])'


def write_stage(folder, text, metadata=""):
    write_files(folder, {"stage.usda": layer(text, metadata=f"metersPerUnit = 1\n{metadata}")})
    return folder / "stage.usda"


def read_stage(folder, text, metadata=""):
    return read_path(write_stage(folder, text, metadata))


def mesh(name="Mesh", points=SQUARE, faces=((0, 1, 2, 3),), more="", scheme="none", metadata=BOUND):
    return f"""def Mesh "{name}" {metadata} {{
        point3f[] points = {list(points)}
        int[] faceVertexCounts = {[len(face) for face in faces]}
        int[] faceVertexIndices = {[index for face in faces for index in face]}
        uniform token subdivisionScheme = "{scheme}"
        {more}
    }}
    """


def material(inputs, name="Look", **textures):
    """A UsdPreviewSurface. Each keyword is a UsdUVTexture of that name, with the given inputs."""
    readers = "\n".join(
        f"""def Shader "{texture}" {{
            uniform token info:id = "UsdUVTexture"
            {"" if "inputs:st" in given else f"float2 inputs:st.connect = </{name}/Uv.outputs:result>"}
            {given}
            float3 outputs:rgb
            float outputs:r
            float outputs:g
            float outputs:b
            float outputs:a
        }}"""
        for texture, given in textures.items()
    )
    return f"""def Material "{name}" {{
        token outputs:surface.connect = </{name}/Surface.outputs:surface>
        def Shader "Surface" {{
            uniform token info:id = "UsdPreviewSurface"
            {inputs}
            token outputs:surface
        }}
        def Shader "Uv" {{
            uniform token info:id = "UsdPrimvarReader_float2"
            string inputs:varname = "st"
            float2 outputs:result
        }}
        {readers}
    }}
    """


def world_triangles(scene):
    """Shape (m, 3, 3)."""
    placed = [(visual.world_from_local, scene.meshes[visual.mesh]) for visual in scene.visuals]
    return np.vstack([transform_points(matrix, one.points)[one.triangles] for matrix, one in placed])


def area_vectors(scene):
    first, second, third = world_triangles(scene).transpose(1, 0, 2)
    return np.cross(second - first, third - first) / 2


def faults(scene):
    return [
        (problem.kind, problem.path, problem.attribute)
        for problem in scene.problems
        if problem.kind != ProblemKind.APPROXIMATED
    ]


def approximations(scene):
    return [problem.message for problem in scene.problems if problem.kind == ProblemKind.APPROXIMATED]


def pixels(scene, texture):
    return np.asarray(Image.open(io.BytesIO(scene.images[texture.image].data)).convert("RGBA"))

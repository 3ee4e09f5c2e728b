"""Judges of our GLBs that share no code with the writer: a plain reader, and Khronos' validator."""

import io
import json
import os
import shutil
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

PROJECT = Path(__file__).parents[3]
COMPONENTS = {5123: np.uint16, 5125: np.uint32, 5126: np.float32}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}

needs_validator = pytest.mark.skipif(
    not (shutil.which("node") and (PROJECT / "node_modules/gltf-validator").is_dir())
    and "CI" not in os.environ,
    reason="Khronos' validator is not installed: run `npm ci`",
)


def validator_errors(glbs, folder):
    """{name: errors} for the GLBs that have any."""
    files = [folder / f"{index}.glb" for index in range(len(glbs))]
    for file, glb in zip(files, glbs.values(), strict=True):
        file.write_bytes(glb)
    script = Path(__file__).with_name("validate.mjs")
    reports = json.loads(subprocess.run(["node", script, *files], check=True, capture_output=True).stdout)
    return {name: errors for name, errors in zip(glbs, reports, strict=True) if errors}


@dataclass
class Drawn:
    path: str
    primitive: dict
    indices: np.ndarray
    triangles: np.ndarray
    """Shape (m, 3, 3), in world space."""

    @property
    def area_vectors(self):
        first, second, third = self.triangles.transpose(1, 0, 2)
        return np.cross(second - first, third - first) / 2


class Glb:
    def __init__(self, data):
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.binary[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def array(self, index):
        accessor = self.json["accessors"][index]
        values = np.frombuffer(self.view(accessor["bufferView"]), COMPONENTS[accessor["componentType"]])
        values = values.reshape(accessor["count"], WIDTHS[accessor["type"]])
        return values / np.iinfo(values.dtype).max if accessor.get("normalized") else values

    def drawn(self, scene=0):
        pending = [(index, np.eye(4), None) for index in self.json["scenes"][scene].get("nodes", [])]
        found = []
        while pending:
            index, parent, path = pending.pop(0)
            node = self.json["nodes"][index]
            world, path = parent @ matrix_of(node), node.get("name", path)
            pending += [(child, world, path) for child in node.get("children", [])]
            for primitive in self.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
                indices = self.array(primitive["indices"]).reshape(-1, 3)
                indices = indices[:, ::-1] if np.linalg.det(world) < 0 else indices
                points = self.array(primitive["attributes"]["POSITION"]) @ world[:3, :3].T + world[:3, 3]
                found.append(Drawn(path, primitive, indices, points[indices]))
        return found

    def bounds(self):
        points = np.vstack([drawn.triangles.reshape(-1, 3) for drawn in self.drawn()])
        return np.array([points.min(axis=0), points.max(axis=0)])

    def material(self, drawn):
        return self.json["materials"][drawn.primitive["material"]]

    def texture_uvs(self, drawn):
        """Where each corner falls on the base colour image, as KHR_texture_transform specifies."""
        use = self.material(drawn)["pbrMetallicRoughness"]["baseColorTexture"]
        transform = use.get("extensions", {}).get("KHR_texture_transform", {})
        u, v = (self.array(drawn.primitive["attributes"]["TEXCOORD_0"]) * transform.get("scale", 1)).T
        cosine, sine = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
        turned = np.column_stack([cosine * u + sine * v, cosine * v - sine * u])
        return (turned + transform.get("offset", 0))[drawn.indices]

    def colour_at_centre(self, drawn):
        use = self.material(drawn)["pbrMetallicRoughness"]["baseColorTexture"]
        source = self.json["images"][self.json["textures"][use["index"]]["source"]]
        image = Image.open(io.BytesIO(self.view(source["bufferView"]))).convert("RGB")
        column, row = (self.texture_uvs(drawn).mean(axis=(0, 1)) % 1 * image.size).astype(int).tolist()
        return [level / 255 for level in image.getpixel((column, row))]


def matrix_of(node):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix

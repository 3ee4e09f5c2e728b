"""An assembly as a USD package: one text layer in metres and kilograms, and its textures."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import ImageColor

from grading.demo.modelling.assembly import Body, Joint
from grading.demo.modelling.finishes import Finish
from grading.demo.modelling.forms import Form, Piece, shift
from grading.demo.modelling.meshing import polygons_of
from grading.records.package import Package
from grading.scene.arrays import Floats, Matrix

_METRES = 0.001
_GRIP = ["float physics:staticFriction = 0.7", "float physics:dynamicFriction = 0.6"]


def write_package(name: str, base: Body, folder: Path) -> Package:
    """`name` is the default prim's. The base is welded to the world."""
    root, bodies = f"/{name}", base.family()
    finishes = list(dict.fromkeys(finish for body in bodies for finish in body.drawn))
    materials = [_material(root, finish) for finish in finishes]
    contents = [
        *(_body(root, body) for body in bodies),
        _prim("Scope", "Joints", [joint for body in bodies for joint in _joints(root, body)]),
        _prim("Scope", "Looks", [*materials, _prim("Material", "Grip", _GRIP, ["PhysicsMaterialAPI"])]),
    ]
    stage = [f'defaultPrim = "{name}"', "kilogramsPerUnit = 1", "metersPerUnit = 1", 'upAxis = "Z"']
    asset = _prim("Xform", name, contents, ["PhysicsArticulationRootAPI"])
    (folder / "textures").mkdir(parents=True)
    (folder / f"{name}.usda").write_text(f"#usda 1.0\n(\n{_indented(stage)}\n)\n\n{asset}\n")
    for finish in finishes:
        if callable(finish.look):
            finish.look().save(folder / _texture_path(finish))
    return Package.in_folder(folder, f"{name}.usda")


def _body(root: str, body: Body) -> str:
    inward = np.negative(body.origin)
    colliders = [
        _collider(root, f"Collider{number}", piece)
        for number, piece in enumerate(body.colliding.at(*inward).pieces, start=1)
    ]
    meshes = [_mesh(root, finish, form.at(*inward)) for finish, form in body.drawn.items()]
    lines = [f"float physics:mass = {body.mass_kg:g}", *_placed(body.pose), *meshes, *colliders]
    return _prim("Xform", body.name, lines, ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])


def _mesh(root: str, finish: Finish, form: Form) -> str:
    mesh = polygons_of(form, finish.tile_mm)
    points = mesh.points_mm * _METRES
    lines = [
        f"float3[] extent = {_array(np.array([points.min(axis=0), points.max(axis=0)]), 5)}",
        f"int[] faceVertexCounts = {[len(face) for face in mesh.faces]}",
        f"int[] faceVertexIndices = {[index for face in mesh.faces for index in face]}",
        f"rel material:binding = <{root}/Looks/{finish.name}>",
        f'normal3f[] normals = {_array(mesh.normals, 2)} (interpolation = "vertex")',
        f"point3f[] points = {_array(points, 5)}",
        'uniform token subdivisionScheme = "none"',
    ]
    if callable(finish.look):
        uvs, indices = np.unique(mesh.uvs.round(3), axis=0, return_inverse=True)
        lines.append(f'texCoord2f[] primvars:st = {_array(uvs, 3)} (interpolation = "faceVarying")')
        lines.append(f"int[] primvars:st:indices = {indices.ravel().tolist()}")
    return _prim("Mesh", f"{finish.name}Mesh", lines, ["MaterialBindingAPI"])


def _collider(root: str, name: str, piece: Piece) -> str:
    lower, upper = piece.points.min(axis=0), piece.points.max(axis=0)
    size = (upper - lower) * _METRES
    frame = piece.placement @ shift((lower + upper) / 2)
    frame[:3, 0] *= np.sign(np.linalg.det(frame))  # A box or cylinder is its own reflection.
    lines = [f"rel material:binding:physics = <{root}/Looks/Grip>", 'uniform token purpose = "guide"']
    if piece.is_round:
        lines += [f"double height = {size[2]:.5g}", f"double radius = {size[0] / 2:.5g}", *_placed(frame)]
    else:
        lines += ["double size = 1", *_placed(frame, size)]
    return _prim(
        "Cylinder" if piece.is_round else "Cube", name, lines, ["PhysicsCollisionAPI", "MaterialBindingAPI"]
    )


def _joints(root: str, body: Body) -> list[str]:
    if body.parent is None or body.joint is None:
        return [_prim("PhysicsFixedJoint", "Mount", [f"rel physics:body1 = <{root}/{body.name}>"])]
    joints = [_joint(root, _joint_name(body), body.parent, body, body.joint)]
    if body.closes:
        other, joint = body.closes
        excluded = "uniform bool physics:excludeFromArticulation = 1"
        joints.append(_joint(root, f"{body.name}Pin", other, body, joint, excluded))
    return joints


def _joint(root: str, name: str, parent: Body, child: Body, joint: Joint, *extra: str) -> str:
    lines, schemas = [f'uniform token physics:axis = "{joint.axis}"', *extra], []
    for side, body in enumerate((parent, child)):
        anchor = np.subtract(joint.anchor, body.origin) * _METRES
        lines.append(f"rel physics:body{side} = <{root}/{body.name}>")
        lines.append(f"point3f physics:localPos{side} = {_tuple(anchor)}")
    unit, gain_unit, kind = (1, math.radians(1), "angular") if joint.turns else (_METRES, 1, "linear")
    if joint.limits:
        lines.append(f"float physics:lowerLimit = {joint.limits[0] * unit:g}")
        lines.append(f"float physics:upperLimit = {joint.limits[1] * unit:g}")
    if drive := joint.drive:
        settings = {
            "stiffness": drive.stiffness * gain_unit,
            "damping": drive.damping * gain_unit,
            "targetPosition": joint.stands * unit,
            "targetVelocity": drive.speed * unit,
        }
        schemas.append(f"PhysicsDriveAPI:{kind}")
        lines += [f"float drive:{kind}:physics:{key} = {value:.4g}" for key, value in settings.items()]
    if joint.follows:
        leader, ratio = joint.follows
        schemas.append("NewtonMimicAPI")
        lines.append(f"rel newton:mimicJoint = <{root}/Joints/{_joint_name(leader)}>")
        lines.append(f"float newton:mimicCoef1 = {ratio:g}")
    return _prim("PhysicsRevoluteJoint" if joint.turns else "PhysicsPrismaticJoint", name, lines, schemas)


def _joint_name(body: Body) -> str:
    return body.name + ("Hinge" if body.joint and body.joint.turns else "Slide")


def _material(root: str, finish: Finish) -> str:
    path = f"{root}/Looks/{finish.name}"
    if callable(finish.look):
        colour = f"color3f inputs:diffuseColor.connect = <{path}/Texture.outputs:rgb>"
        texture = [
            f"asset inputs:file = @./{_texture_path(finish)}@",
            'token inputs:sourceColorSpace = "sRGB"',
            f"float2 inputs:st.connect = <{path}/Coordinates.outputs:result>",
            'token inputs:wrapS = "repeat"',
            'token inputs:wrapT = "repeat"',
            "float3 outputs:rgb",
        ]
        coordinates = ['string inputs:varname = "st"', "float2 outputs:result"]
        sources = [
            _shader("Texture", "UsdUVTexture", texture),
            _shader("Coordinates", "UsdPrimvarReader_float2", coordinates),
        ]
    else:
        srgb = np.array(ImageColor.getrgb(finish.look)) / 255
        colour, sources = f"color3f inputs:diffuseColor = {_tuple(((srgb + 0.055) / 1.055) ** 2.4, 3)}", []
    inputs = [
        f"float inputs:metallic = {finish.metallic:g}",
        f"float inputs:roughness = {finish.roughness:g}",
    ]
    surface = _shader("Surface", "UsdPreviewSurface", [colour, *inputs, "token outputs:surface"])
    output = f"token outputs:surface.connect = <{path}/Surface.outputs:surface>"
    return _prim("Material", finish.name, [output, surface, *sources])


def _shader(name: str, identifier: str, lines: list[str]) -> str:
    return _prim("Shader", name, [f'uniform token info:id = "{identifier}"', *lines])


def _texture_path(finish: Finish) -> str:
    return f"textures/{finish.name.lower()}.png"


def _placed(frame_mm: Matrix, scale: Floats | None = None) -> list[str]:
    (xx, _, _), (yx, _, _), (zx, zy, zz) = frame_mm[:3, :3]
    if math.hypot(xx, yx) > 1e-6:
        angles = [math.atan2(zy, zz), math.atan2(-zx, math.hypot(xx, yx)), math.atan2(yx, xx)]
    else:
        angles = [math.atan2(-frame_mm[1, 2], frame_mm[1, 1]), math.copysign(math.pi / 2, -zx), 0]
    operations = {"translate": frame_mm[:3, 3] * _METRES, "rotateXYZ": np.degrees(angles)}
    if scale is not None:
        operations["scale"] = scale
    order = ", ".join(f'"xformOp:{name}"' for name in operations)
    lines = [f"double3 xformOp:{name} = {_tuple(value)}" for name, value in operations.items()]
    return [*lines, f"uniform token[] xformOpOrder = [{order}]"]


def _prim(type_name: str, name: str, lines: Iterable[str], schemas: Sequence[str] = ()) -> str:
    listed = ", ".join(f'"{schema}"' for schema in schemas)
    metadata = f" (prepend apiSchemas = [{listed}])" if schemas else ""
    return f'def {type_name} "{name}"{metadata}\n{{\n{_indented(lines)}\n}}'


def _indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def _tuple(values: Floats, decimals: int = 6) -> str:
    return str(tuple((values.round(decimals) + 0.0).tolist()))


def _array(rows: Floats, decimals: int) -> str:
    return str([tuple(row) for row in (rows.round(decimals) + 0.0).tolist()])

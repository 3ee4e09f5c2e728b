"""The repair brief. It is drafted from the reference alone, so it cannot give away where the damage is."""

import posixpath
import re
from collections import defaultdict

import numpy as np

from grading.authoring.anatomy import Anatomy, grip_of, is_double_sided
from grading.authoring.brief_joints import describe_joint, resistance_of
from grading.authoring.wording import Wording, code, number, numbers, percent, table
from grading.records.errors import BadInputError
from grading.records.objective import Tolerances
from grading.scene.bounds import bounds_of
from grading.scene.materials import UNBOUND, Material
from grading.scene.measurements.parts import Part
from grading.scene.measurements.pieces import Piece, bounds_around
from grading.scene.model import Scene
from grading.scene.physics import Body, Collider

_MOST_SHAPES_LISTED = 300
_MOST_PAIRS_LISTED = 100
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")

_TASK = """\
This OpenUSD simulation asset has been damaged in one or more ways. Repair it so that it matches the \
description below, which covers its healthy and its damaged parts alike. Change nothing that is already \
right, and add no part. Submit the whole package, textures included.

The asset is judged by what it is, not by how it is written: you may rename, regroup, flatten or layer it, \
or convert it to other units. A value counts only if it is what a simulator would load: a default value, in \
the selected variant, in a file of the package."""


def draft_brief(reference: Scene, tolerances: Tolerances) -> str:
    anatomy = Anatomy(reference)
    words = Wording(anatomy)
    sections = {
        "The stage": _stage(reference, words),
        "Parts": _parts(anatomy, words),
        "Joints": _joints(reference, words),
        "Shapes": _shapes(anatomy, words),
        "Materials": _materials(reference, words),
        "Collisions": _collisions(reference, words),
        "Tolerances": _tolerances(tolerances),
    }
    return "\n\n".join([_TASK, *(f"## {title}\n\n{text}" for title, text in sections.items() if text)]) + "\n"


def tidied_brief(brief: str) -> str:
    """A curator's own. A form and an editor end lines differently, which must not make another revision."""
    text = "\n".join(brief.splitlines()).strip()
    if not text:
        raise BadInputError("The brief is empty.")
    if control := _CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise BadInputError(
            f"Line {line} of the brief holds a control character. Save it as plain UTF-8 text."
        )
    return f"{text}\n"


def _stage(scene: Scene, words: Wording) -> str:
    sentences = [
        f"{scene.up_axis} is up, one unit of length is {scene.metres_per_unit:g} m, and one of mass is "
        f"{scene.kilograms_per_unit:g} kg."
    ]
    if scene.default_prim:
        sentences.append(f"The default prim is {code(scene.default_prim)}.")
    if bounds := bounds_of(scene, scene.visuals):
        sentences.append(f"All that is drawn measures {words.size(bounds)} m.")
    sentences.append(
        "Positions and sizes here are in metres, along the stage's X, Y and Z, in the pose that the asset is "
        "saved in. A centre and a size are those of an axis-aligned bounding box."
    )
    return " ".join(sentences)


def _parts(anatomy: Anatomy, words: Wording) -> str:
    lines = [f"- {_body(part.body, anatomy, words)}" for part in anatomy.parts.values() if part.body]
    return "\n".join(lines)


def _body(body: Body, anatomy: Anatomy, words: Wording) -> str:
    state = "dynamic" if body.dynamic else "kinematic" if body.enabled else "disabled"
    axes = [words.direction(body.world_from_body[:3, axis]) for axis in range(3)]
    turned = f", with its own axes along {', '.join(axes)}" * (axes != ["+X", "+Y", "+Z"])
    sentences = [
        f"{code(body.path)} is a {state} rigid body of {number(body.mass_kg)} kg.",
        f"Its origin is at {words.point(body.world_from_body[:3, 3])}{turned}.",
    ]
    if body.mass_kg > 0:
        turn = anatomy.scene.stage_from_world
        inertia = turn @ body.inertia_world_kg_m2 @ turn.T
        products = inertia[np.triu_indices(3, 1)]
        matters = np.abs(products) > inertia.diagonal().min() / 1000
        tilted = f", with the tensor's XY, XZ and YZ terms {numbers(products * matters)}" * bool(
            matters.any()
        )
        sentences.append(
            f"Its centre of mass is at {words.point(body.centre_world_m)}, and its moments of inertia about "
            f"X, Y and Z there are {numbers(inertia.diagonal())} kg·m²{tilted}."
        )
    return " ".join(sentences)


def _joints(scene: Scene, words: Wording) -> str:
    if not scene.joints:
        return "There are none."
    introduction = (
        "A joint's position is that of the part it holds against the one it holds it to, and a turn is "
        "positive by the right-hand rule. USD itself counts angles, and angular gains, in degrees."
    )
    if any(joint.mimic or any(map(resistance_of, joint.freedoms)) for joint in scene.joints):
        introduction += (
            " UsdPhysics has no attributes for resistance or mimics, so use Newton's, MuJoCo's or PhysX's. "
            "Newton's are `newton:damping` (per degree), `newton:friction` and `newton:armature`, and "
            "`NewtonMimicAPI` with `newton:mimicJoint`, `newton:mimicCoef0` and `newton:mimicCoef1`."
        )
    if not all(articulation.self_collision for articulation in scene.articulations):
        introduction += (
            " An articulation's bodies pass through one another if its root's `newton:selfCollisionEnabled` "
            "or `physxArticulation:enabledSelfCollisions` is false."
        )
    lines = [f"- {describe_joint(joint, words)}" for joint in scene.joints]
    for articulation in scene.articulations:
        collide = "collide with" if articulation.self_collision else "pass through"
        lines.append(
            f"- {code(articulation.path)} is the root of an articulation of {len(articulation.bodies)} "
            f"bodies, which {collide} one another."
        )
    return "\n\n".join([introduction, "\n".join(lines)])


def _shapes(anatomy: Anatomy, words: Wording) -> str:
    one_by_one = (
        len({piece.path for part in anatomy.parts.values() for piece in part.pieces}) <= _MOST_SHAPES_LISTED
    )
    rows = []
    for part in anatomy.parts.values():
        for name, pieces in _groups(part, words, one_by_one).items():
            bounds = bounds_around(pieces)
            looks = [_look(piece, words) for piece in pieces if piece.is_drawn]
            contacts = [_contact(piece) for piece in pieces if not piece.is_drawn]
            cells = ("; ".join(dict.fromkeys(texts)) or "no" for texts in (looks, contacts))
            rows.append([words.name(part.path), name, words.point(bounds.centre), words.size(bounds), *cells])
    introduction = "Nothing else is drawn or collides. The faces of every solid point outward."
    return "\n\n".join([introduction, table(["Part", "Shape", "Centre", "Size", "Drawn", "Collides"], rows)])


def _groups(part: Part, words: Wording, one_by_one: bool) -> dict[str, list[Piece]]:
    groups = defaultdict(list)
    for piece in part.pieces:
        together = "all that is drawn" if piece.is_drawn else "all that collides"
        groups[words.name(piece.path) if one_by_one else together].append(piece)
    return groups


def _look(piece: Piece, words: Wording) -> str:
    material = piece.material
    if material.path:
        look = f"in {words.name(material.path)}"
    elif piece.mesh.colours is not None:
        look = "in its own point colours"
    else:
        look = "with no material" if material is UNBOUND else f"in display colour {_colour(material)}"
    return look + ", double-sided" * is_double_sided(piece)


def _contact(piece: Piece) -> str:
    shape, grip = piece.mesh.shape, grip_of(piece)
    approximation = piece.source.approximation if isinstance(piece.source, Collider) else "none"
    form = f"as a {shape.kind}" if shape else f"as a mesh, approximation {approximation}"
    return form if set(grip) == {None} else f"{form}, grip {numbers(value or 0 for value in grip)}"


def _colour(material: Material) -> str:
    return numbers(material.base_colour) + f" at opacity {number(material.opacity)}" * (material.opacity < 1)


def _materials(scene: Scene, words: Wording) -> str:
    used = dict.fromkeys(scene.materials[one.material] for one in scene.visuals if one.material is not None)
    lines = [f"- {words.name(material.path)} {_finish(material)}" for material in used if material.path]
    return (
        "\n".join(["Colours are linear RGB, and multiply any texture.\n", *dict.fromkeys(lines)])
        if lines
        else ""
    )


def _finish(material: Material) -> str:
    finish = f"roughness {number(material.roughness)} and metallic {number(material.metallic)}"
    sentences = [f"has colour {_colour(material)}, {finish}."]
    if any(material.emissive):
        sentences.append(f"It emits {numbers(material.emissive)}.")
    plain = Material(material.path)
    for name, value, usual in (
        ("clear coat", material.clearcoat, plain.clearcoat),
        ("index of refraction", material.ior, plain.ior),
        ("opacity threshold", material.opacity_threshold, plain.opacity_threshold),
    ):
        if value != usual:
            sentences.append(f"Its {name} is {number(value)}.")
    maps = {
        "colour": material.base_colour_texture,
        "roughness or metallic": material.metallic_roughness_texture,
        "normal": material.normal_texture,
        "occlusion": material.occlusion_texture,
        "emission": material.emissive_texture,
    }
    for role, texture in maps.items():
        if texture:
            sentences.append(f"Its {role} texture is {code(posixpath.basename(texture.asset_path))}.")
    return " ".join(sentences)


def _collisions(scene: Scene, words: Wording) -> str:
    sentences = []
    if any(collider.static_friction is not None for collider in scene.colliders):
        sentences.append("A collider's grip is its static friction, dynamic friction and restitution.")
    pairs = [f"{words.name(first)} and {words.name(second)}" for first, second in scene.filtered_pairs]
    if len(pairs) > _MOST_PAIRS_LISTED:
        sentences.append(f"{len(pairs)} pairs are filtered, and pass through each other.")
    elif pairs:
        sentences.append(f"These are filtered, and pass through each other: {'; '.join(pairs)}.")
    elif scene.colliders:
        sentences.append("No pair of parts is filtered out of colliding.")
    return " ".join(sentences)


def _tolerances(allowed: Tolerances) -> str:
    rows = {
        "Placement, anchors and centres of mass": f"{percent(allowed.position_share)} of the part's size",
        "Surfaces, and the space that colliders fill": f"{percent(allowed.surface_share)} of the part's size",
        "A part's visible area": percent(allowed.area_share),
        "Joint axes, a hinge's limits and the up direction": f"{allowed.angle_deg:g}°",
        "A joint's limits, as a share of its travel": percent(allowed.travel_share),
        "The size of the whole": percent(allowed.scale_share),
        "Mass": percent(allowed.mass_share),
        "Moments of inertia": percent(allowed.inertia_share),
        "Drives, resistance, mimic ratios and breaking loads": percent(allowed.gain_share),
        "Friction and restitution": f"{allowed.friction:g}",
        "Each sRGB channel, opacity, roughness and metallic, from 0 to 1": f"{allowed.look:g}",
    }
    introduction = (
        "A part's size is the diagonal of the bounding box of what it draws, and a joint goes by the smaller "
        "of its two parts. Where two rows apply, both must hold. A small shape, such as a knob, must also lie "
        "within a fifth of its own size."
    )
    return "\n\n".join([introduction, table(["What", "Within"], rows.items())])

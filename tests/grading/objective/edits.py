"""Changes made straight to a Scene, honest and otherwise."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from grading.objective.verifier import compare, derive_requirements
from grading.scene.arrays import transform_points
from grading.scene.geometry import Mesh
from grading.scene.measurements.parts import is_under, moved_frame

CASE, DOOR, DRAWER = "/Cabinet/Case", "/Cabinet/Door", "/Cabinet/Drawer"
HINGE, SLIDE, MOUNT = "/Cabinet/Hinge", "/Cabinet/Slide", "/Cabinet/Mount"
KINDS = ("visuals", "colliders", "bodies", "joints")


def defects(reference, broken):
    """{(name, family): criteria}, having checked what must hold of every task."""
    requirements = derive_requirements(reference, broken)
    untouched = compare(requirements, reference, broken)
    assert untouched.regressions == ()
    assert untouched.score == (0 if requirements.defects else 1)
    assert compare(requirements, reference, reference).passed
    return {(one.path.rpartition("/")[2], one.family): set(one.criteria) for one in requirements.defects}


def verdict(reference, broken, candidate):
    return compare(derive_requirements(reference, broken), reference, candidate)


def motion(shift=(0, 0, 0), turn_deg=(0, 0, 0), scale=1):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(turn_deg, degrees=True).as_matrix() * scale
    matrix[:3, 3] = shift
    return matrix


def one(scene, kind, path):
    return next(item for item in getattr(scene, kind) if is_under(item.path, path))


def changed(scene, kind, under, **fields):
    items = (replace(item, **fields) if is_under(item.path, under) else item for item in getattr(scene, kind))
    return replace(scene, **{kind: tuple(items)})


def added(scene, kind, *items):
    return replace(scene, **{kind: (*getattr(scene, kind), *items)})


def without(scene, path, kinds=KINDS):
    kept = {kind: tuple(x for x in getattr(scene, kind) if not is_under(x.path, path)) for kind in kinds}
    bodies, scene = scene.bodies, replace(scene, **kept)
    left = {body.path for body in scene.bodies}
    gone = {body.path for body in bodies} - left
    return renamed(scene, lambda name: None if name in gone else name)


def with_freedom(scene, path, **fields):
    return changed(
        scene, "joints", path, freedoms=(replace(one(scene, "joints", path).freedoms[0], **fields),)
    )


def with_frames(scene, path, first, second):
    """Each frame is multiplied by a motion in its own axes."""
    joint = one(scene, "joints", path)
    frames = {"frame0_world": joint.frame0_world @ first, "frame1_world": joint.frame1_world @ second}
    return changed(scene, "joints", path, **frames)


def with_meshes(scene, kind, body, meshes, /, **fields):
    """The body's visuals or colliders give way to meshes in world space."""
    model = one(scene, kind, body)
    fresh = [
        replace(
            model, path=f"{body}/Mesh{n}", mesh=len(scene.meshes) + n, world_from_local=np.eye(4), **fields
        )
        for n in range(len(meshes))
    ]
    return added(added(without(scene, body, [kind]), "meshes", *meshes), kind, *fresh)


def baked(scene, kind, body):
    piece = one(scene, kind, body)
    mesh = scene.meshes[piece.mesh]
    return Mesh(transform_points(piece.world_from_local, mesh.points), mesh.triangles)


def subdivided(mesh, times=1):
    corners = mesh.points[mesh.triangles]
    for _ in range(times):
        a, b, c = corners.transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        corners = np.concatenate(
            [np.stack(t, 1) for t in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))]
        )
    return Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))


def moved(scene, matrix, under="/", world_too=False):
    """Bodies go with all that they carry, as if their prims had been transformed."""
    turn = moved_frame(matrix, np.eye(4))[:3, :3]

    def goes(body):
        return world_too if body is None else is_under(body, under)

    def piece(item):
        return replace(item, world_from_local=matrix @ item.world_from_local) if goes(item.body) else item

    def body(item):
        return replace(
            item,
            world_from_body=moved_frame(matrix, item.world_from_body),
            centre_world_m=transform_points(matrix, item.centre_world_m),
            inertia_world_kg_m2=turn @ item.inertia_world_kg_m2 @ turn.T,
        )

    def joint(item):
        sides = {"frame0_world": item.body0, "frame1_world": item.body1}
        return replace(item, **{k: moved_frame(matrix, getattr(item, k)) for k in sides if goes(sides[k])})

    return replace(
        scene,
        visuals=tuple(map(piece, scene.visuals)),
        colliders=tuple(map(piece, scene.colliders)),
        bodies=tuple(body(item) if goes(item.path) else item for item in scene.bodies),
        joints=tuple(map(joint, scene.joints)),
    )


def renamed(scene, rename=lambda path: path[::-1].replace("/", "_").join(["/New/", "x"])):
    def item(thing):
        names = [name for name in ("path", "body", "body0", "body1") if getattr(thing, name, None)]
        thing = replace(thing, **{name: rename(getattr(thing, name)) for name in names})
        if getattr(thing, "mimic", None):
            thing = replace(thing, mimic=replace(thing.mimic, leader=rename(thing.mimic.leader)))
        return thing

    roots = [
        replace(root, bodies=tuple(filter(None, map(rename, root.bodies)))) for root in scene.articulations
    ]
    items = {kind: tuple(map(item, getattr(scene, kind))) for kind in KINDS}
    pairs = tuple(tuple(map(rename, pair)) for pair in scene.filtered_pairs)
    return replace(scene, **items, articulations=tuple(roots), filtered_pairs=pairs)


def swapped(scene, path):
    joint = one(scene, "joints", path)
    return changed(
        negated(scene, path),
        "joints",
        path,
        body0=joint.body1,
        body1=joint.body0,
        frame0_world=joint.frame1_world,
        frame1_world=joint.frame0_world,
    )


def negated(scene, path):
    """Only the numbers, which is damage unless the frames are turned about to match."""
    freedom = one(scene, "joints", path).freedoms[0]
    drive = freedom.drive and replace(freedom.drive, target=-freedom.drive.target)
    return with_freedom(scene, path, lower=-freedom.upper, upper=-freedom.lower, drive=drive)


def with_copy(scene, body, name, source=None):
    """A copy of the body, with its joints, in the very same place."""
    copy = renamed(source or scene, lambda path: path.replace(body, name))
    for kind in KINDS[:3]:
        scene = added(scene, kind, *(item for item in getattr(copy, kind) if is_under(item.path, name)))
    joints = [replace(joint, path=f"{name}Joint") for joint in copy.joints if joint.body1 == name]
    return added(scene, "joints", *joints)

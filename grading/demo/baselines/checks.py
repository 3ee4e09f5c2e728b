"""Checks that hold the asset against its brief, and mend what differs.

None reshapes a collider or a mesh, or turns a joint's frame, so some damage is beyond every script.
"""

import math
import re

import numpy as np

from grading.demo.baselines.briefs import name_of
from grading.demo.baselines.workbench import Workbench, written

_NEAR_M = 0.002


def check_scale(bench: Workbench) -> None:
    found, wanted = bench.probed.metres_per_unit, bench.brief.metres_per_unit
    if found != wanted:
        why = f"One unit is {found:g} m, and the brief says {wanted:g} m."
        bench.replace(None, f"metersPerUnit = {found:g}", f"metersPerUnit = {wanted:g}", why)
        bench.measure("Measuring again, because every length has changed.")


def check_parts_are_active(bench: Workbench) -> None:
    for body in bench.brief.bodies:
        if bench.value(body.path, "active") == "false":
            why = f"The brief lists {name_of(body.path)}, which is deactivated."
            bench.replace(body.path, "active = false", "active = true", why)


def check_textures(bench: Workbench) -> None:
    for path in sorted(set(re.findall(r"@\./(\S+)@", bench.text)) - set(bench.files)):
        for file in (file for file in bench.files if name_of(file) == name_of(path)):
            bench.replace(None, path, file, f"There is no {path}, but there is {file}.")


def check_articulation(bench: Workbench) -> None:
    for path in bench.brief.articulation_roots:
        if "PhysicsArticulationRootAPI" not in bench.prims()[path].text:
            why = f"The brief makes {path} the root of an articulation."
            bench.apply_schema(path, "PhysicsArticulationRootAPI", why)


def check_placement(bench: Workbench) -> None:
    for body in bench.brief.bodies:
        if (gap_m := math.dist(bench.numbers(body.path, "xformOp:translate"), body.origin_m)) > _NEAR_M:
            why = f"{name_of(body.path)} is {gap_m:.3f} m from where the brief puts it."
            bench.set(body.path, "double3 xformOp:translate", written(body.origin_m.tolist()), why)


def check_masses(bench: Workbench) -> None:
    for body in bench.brief.bodies:
        name, (mass_kg,) = name_of(body.path), bench.numbers(body.path, "physics:mass")
        if not math.isclose(mass_kg, body.mass_kg, rel_tol=0.01):
            why = f"{name} weighs {mass_kg:.4g} kg, and the brief says {body.mass_kg:g} kg."
            bench.set(body.path, "float physics:mass", f"{body.mass_kg:g}", why)
        if body.is_dynamic and bench.value(body.path, "physics:kinematicEnabled") == "1":
            bench.set(body.path, "bool physics:kinematicEnabled", 0, f"{name} should be dynamic.")


def check_centres(bench: Workbench) -> None:
    for body in bench.brief.bodies:
        found, wanted = bench.numbers(body.path, "physics:centerOfMass"), body.local(body.centre_m)
        if found and (gap_m := math.dist(found, wanted)) > _NEAR_M:
            why = f"The centre of mass of {name_of(body.path)} is {gap_m:.3f} m from the brief's."
            bench.set(body.path, "point3f physics:centerOfMass", written(wanted.tolist()), why)


def switch_colliders_on(bench: Workbench) -> None:
    for path in (path for path, collider in bench.probed.colliders.items() if not collider.enabled):
        bench.set(path, "bool physics:collisionEnabled", 1, f"The probe finds {path} disabled.")


def switch_joints_on(bench: Workbench) -> None:
    for path in (path for path, joint in bench.probed.joints.items() if not joint.enabled):
        bench.set(path, "bool physics:jointEnabled", 1, f"The probe finds {name_of(path)} disabled.")


def check_axes(bench: Workbench) -> None:
    for joint in bench.brief.joints:
        wanted = "XYZ"[np.abs(joint.sides[0].axes @ joint.axis).argmax()]
        if bench.value(joint.path, "physics:axis") != f'"{wanted}"':
            why = f"By the brief, the axis of {name_of(joint.path)} is its parent's {wanted}."
            bench.set(joint.path, "uniform token physics:axis", f'"{wanted}"', why)


def check_limits(bench: Workbench) -> None:
    for joint in bench.brief.joints:
        for end, wanted in zip(("lower", "upper"), joint.limits, strict=False):
            if bench.numbers(joint.path, f"physics:{end}Limit") != [wanted]:
                why = f"The {end} stop of {name_of(joint.path)} should be {wanted:g}{'°' if joint.turns else ' m'}."
                bench.set(joint.path, f"float physics:{end}Limit", f"{wanted:g}", why)


def check_anchors(bench: Workbench) -> None:
    for joint in bench.brief.joints:
        # A slide's second anchor travels with its body, so the brief's one point says nothing of it.
        for side, body in enumerate(joint.sides if joint.turns else joint.sides[:1]):
            found, wanted = bench.numbers(joint.path, f"physics:localPos{side}"), body.local(joint.anchor_m)
            if (gap_m := math.dist(found, wanted)) > _NEAR_M:
                why = f"The anchor of {name_of(joint.path)} on {name_of(body.path)} is {gap_m:.3f} m out."
                bench.set(joint.path, f"point3f physics:localPos{side}", written(wanted.tolist()), why)


def check_drives(bench: Workbench) -> None:
    for joint in bench.brief.joints:
        kind, unit = ("angular", math.radians(1)) if joint.turns else ("linear", 1)
        for gain, wanted in zip(("stiffness", "damping"), joint.gains, strict=False):
            name = f"drive:{kind}:physics:{gain}"
            if not math.isclose(sum(bench.numbers(joint.path, name)), wanted * unit, rel_tol=0.02):
                why = f"The {gain} of the drive on {name_of(joint.path)} should be {wanted:g} in SI units."
                bench.set(joint.path, f"float {name}", f"{wanted * unit:.4g}", why)


def check_mimics(bench: Workbench) -> None:
    paths = {name_of(joint.path): joint.path for joint in bench.brief.joints}
    for joint in bench.brief.joints:
        if joint.mimic and not bench.value(joint.path, "newton:mimicJoint"):
            leader, ratio = joint.mimic
            bench.apply_schema(joint.path, "NewtonMimicAPI", f"{name_of(joint.path)} should be a mimic.")
            bench.set(joint.path, "rel newton:mimicJoint", f"<{paths[leader]}>", f"It follows {leader}.")
            bench.set(joint.path, "float newton:mimicCoef1", f"{ratio:g}", f"The ratio is {ratio:g}.")

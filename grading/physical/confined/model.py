"""A MuJoCo model of a Scene. What cannot be built as authored is refused with the cause, never mended.

Every MuJoCo body has the world's frame in the assembled pose. So shapes and joints are given in world
coordinates, and a body's pose during a trial is directly the motion of its part.
"""

from dataclasses import dataclass
from typing import Any

import mujoco

from grading.physical import settings
from grading.physical.confined.colliders import add_colliders, add_floor, add_probe
from grading.physical.confined.draft import WORLD, Draft, UnsimulableError
from grading.physical.confined.joints import (
    add_distance_joints,
    add_link,
    add_mimics,
    check_joint,
)
from grading.physical.confined.masses import add_masses, check_body
from grading.scene.kinematics import Coordinate, Link, Mechanism, build_mechanism
from grading.scene.model import Scene


@dataclass(frozen=True, eq=False)
class Model:
    scene: Scene
    mechanism: Mechanism
    engine: Any
    """The `MjModel`."""
    bodies: dict[str | None, int]
    geoms: dict[str | None, list[int]]
    """By the body that carries them."""
    links: dict[Link, int]
    """The MuJoCo body whose joints stand for each link."""
    coordinates: dict[Link, list[Coordinate]]
    drives: dict[Coordinate, int]
    equalities: dict[str, list[int]]
    """By the path of the joint that closes a loop or mimics another."""
    probe: int
    floor: int | None
    approximations: dict[str, list[str]]

    def rigid_group(self, body: str | None) -> int:
        """The same number for all bodies that are welded together, and 0 for those that cannot move."""
        return int(self.engine.body_weldid[self.bodies[body]])


def build_model(scene: Scene, floor_m: float | None = None) -> Model:
    for body in scene.bodies:
        check_body(body)
    for joint in scene.joints:
        check_joint(joint)
    mechanism = build_mechanism(scene, assembled=True)
    draft = Draft(_new_spec(), scene, mechanism)
    links = _add_bodies(draft)
    add_masses(draft, links)
    add_mimics(draft)
    add_distance_joints(draft)
    geoms = add_colliders(draft)
    floor = None if floor_m is None else add_floor(draft, floor_m)
    probe = add_probe(draft)
    engine = _compile(draft)
    drives = {coordinate: actuator.id for coordinate, actuator in draft.drives.items()}
    _scale_acceleration_drives(engine, drives)
    return Model(
        scene,
        mechanism,
        engine,
        bodies={path: body.id for path, body in draft.bodies.items()},
        geoms={path: [geom.id for geom in carried] for path, carried in geoms.items()},
        links={link: body.id for link, body in links.items()},
        coordinates=draft.coordinates,
        drives=drives,
        equalities={path: [equality.id for equality in added] for path, added in draft.equalities.items()},
        probe=probe.id,
        floor=None if floor is None else floor.id,
        approximations=dict(draft.approximations),
    )


def _new_spec() -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.usethread = False
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    option = spec.option
    option.timestep = settings.STEP_S
    option.gravity = (0, -settings.GRAVITY_M_S2, 0)
    option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    option.iterations = settings.SOLVER_ITERATIONS
    option.tolerance = settings.SOLVER_TOLERANCE
    option.enableflags = mujoco.mjtEnableBit.mjENBL_DIAGEXACT
    option.disableflags = mujoco.mjtDisableBit.mjDSBL_FILTERPARENT  # USD says that joint by joint.
    return spec


def _add_bodies(draft: Draft) -> dict[Link, Any]:
    carried = {link.child for link in draft.mechanism.links if not link.closes_loop}
    for body in draft.scene.bodies:
        if body.path not in carried:
            root = draft.bodies[body.path] = draft.bodies[WORLD].add_body(name=body.path)
            if body.dynamic:
                root.add_freejoint()
            elif body.kinematic:
                draft.approximate("A kinematic body holds still: its animation is not played.", body.path)
    return {link: add_link(draft, link) for link in draft.mechanism.links}


def _compile(draft: Draft) -> Any:
    try:
        return draft.spec.compile()
    except ValueError as error:
        raise UnsimulableError(f"MuJoCo refuses the model: {' '.join(str(error).split())}") from error


def _scale_acceleration_drives(engine: Any, drives: dict[Coordinate, int]) -> None:
    for coordinate, actuator in drives.items():
        if coordinate.freedom.drive and coordinate.freedom.drive.acceleration:
            freedom = engine.jnt_dofadr[engine.actuator_trnid[actuator, 0]]
            engine.actuator_biasprm[actuator] /= engine.dof_invweight0[freedom]

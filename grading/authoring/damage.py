"""Seeded damage: the table of kinds, and the broken package that some of them make of an asset."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from grading.authoring.anatomy import Anatomy
from grading.authoring.injuries import bodies, joints, stage, surfaces
from grading.authoring.injuries.injury import Injuries, Injury
from grading.authoring.listing import licence_files
from grading.dataset.cache import NO_CACHE, Cache
from grading.objective.verifier import derive_requirements
from grading.records.errors import BadInputError
from grading.records.objective import DefectFamily
from grading.records.package import Package
from grading.scene.measurements.parts import STATIC
from grading.scene.model import Scene
from grading.usd.edits import edit_package, with_files
from grading.usd.scenes import read_scene
from grading.usd.steps import Deactivate, Layout, Step, Sweep


class InapplicableDamageError(BadInputError):
    """The asset has nothing that a kind of damage could be done to."""


class UnseenDamageError(BadInputError):
    """The damage was done, and the verifier finds no defect."""


@dataclass(frozen=True)
class DamageKind:
    family: DefectFamily
    injuries: Callable[[Anatomy, Random], Injuries]
    summary: str
    needs: str
    """What an asset must have."""
    prepare: Callable[[Anatomy], list[Step]] = lambda _: []
    """Harmless steps that put every part in the form that the damage needs."""


_JOINTS, _MASS, _COLLIDERS = DefectFamily.JOINTS, DefectFamily.MASS, DefectFamily.COLLIDERS
_GEOMETRY, _MATERIALS, _UNITS = DefectFamily.GEOMETRY, DefectFamily.MATERIALS, DefectFamily.UNITS
_COMPOSITION, _ARTICULATION = DefectFamily.COMPOSITION, DefectFamily.ARTICULATION
_A_JOINT, _A_LIMIT, _A_MASS = "a hinge or slide", "a hinge or slide with limits", "a dynamic body with mass"
_A_SOLID, _A_SHAPE = (
    "a collider that is not its body's own prim",
    "a drawn shape that is not its body's own prim",
)
_APART = bodies.separate_colliders

# In the order in which they choose their places and are applied. Units come last, because the other kinds
# are measured in the right ones.
# fmt: off
_KINDS = (
    DamageKind(_COMPOSITION, stage.deactivated_part, "A part is deactivated.",
               "a drawn body among others"),
    DamageKind(_COMPOSITION, stage.broken_reference, "A shape is referenced from the wrong folder.",
               _A_SHAPE, _APART),
    DamageKind(_COMPOSITION, stage.no_default_prim, "The stage has no default prim.", "a default prim"),
    DamageKind(_JOINTS, joints.missing_joint, "A joint is deleted.", _A_JOINT),
    DamageKind(_JOINTS, joints.disabled_joint, "A joint is disabled.", _A_JOINT),
    DamageKind(_JOINTS, joints.welded_joint, "A joint is made a fixed one.", _A_JOINT),
    DamageKind(_JOINTS, joints.wrong_joint_type, "A hinge slides, or a slide turns.", _A_JOINT),
    DamageKind(_JOINTS, joints.wrong_parent, "A part is joined to a sibling instead of its parent.",
               "two moving parts on one parent"),
    DamageKind(_JOINTS, joints.wrong_axis, "A joint takes another of the three axes.", _A_JOINT),
    DamageKind(_JOINTS, joints.tilted_axis, "A joint's axis leans by 15° to 30°.", _A_JOINT),
    DamageKind(_JOINTS, joints.wrong_limits, "A joint keeps a quarter to a half of its range.", _A_LIMIT),
    DamageKind(_JOINTS, joints.radian_limits, "A hinge's limits are in radians.", "a hinge with limits"),
    DamageKind(_JOINTS, joints.reversed_limits, "A joint opens the wrong way.", "a joint that opens one way"),
    DamageKind(_JOINTS, joints.no_limits, "A joint has no stops.", _A_LIMIT),
    DamageKind(_JOINTS, joints.shifted_anchor, "One of a joint's two frames is shifted sideways.", _A_JOINT),
    DamageKind(_JOINTS, joints.misplaced_hinge, "Both of a hinge's frames are shifted sideways.", "a hinge"),
    DamageKind(_JOINTS, joints.weak_drive, "A drive has a hundredth of its gains.", "a drive with gains"),
    DamageKind(_JOINTS, joints.lost_mimic, "A joint no longer follows its leader.", "a mimic joint"),
    DamageKind(_MASS, bodies.heavy_mass, "A body is 1,000 times too heavy.", _A_MASS, bodies.state_masses),
    DamageKind(_MASS, bodies.light_mass, "A body is 1,000 times too light.", _A_MASS, bodies.state_masses),
    DamageKind(_MASS, bodies.shifted_centre, "A centre of mass is shifted.", _A_MASS, bodies.state_centres),
    DamageKind(_MASS, bodies.wrong_inertia, "An inertia is 100 times too large.", "an authored inertia"),
    DamageKind(_MASS, bodies.frozen_part, "A body is kinematic.", _A_MASS),
    DamageKind(_COLLIDERS, bodies.collision_off, "A part's colliders are disabled.", "a collider"),
    DamageKind(_COLLIDERS, bodies.shrunken_collider, "A part's colliders are too small.", _A_SOLID, _APART),
    DamageKind(_COLLIDERS, bodies.swollen_collider, "A part's colliders are too large.", _A_SOLID, _APART),
    DamageKind(_COLLIDERS, bodies.displaced_collider, "A part's colliders are shifted.", _A_SOLID, _APART),
    DamageKind(_COLLIDERS, bodies.coarse_collider, "A mesh collides as its bounding sphere.",
               "a large mesh collider"),
    DamageKind(_COLLIDERS, bodies.no_friction, "A physics material has no friction.", "a physics material"),
    DamageKind(_ARTICULATION, bodies.no_articulation, "The articulation root is gone.", "an articulation"),
    DamageKind(_GEOMETRY, surfaces.hidden_part, "A part is invisible.", _A_SHAPE),
    DamageKind(_GEOMETRY, surfaces.displaced_part, "A body is shifted off its joint.", "a drawn body"),
    DamageKind(_GEOMETRY, surfaces.rotated_part, "A body is askew on its joint.", "a drawn body on a joint"),
    DamageKind(_GEOMETRY, surfaces.displaced_mesh, "A part is drawn beside its body.", _A_SHAPE, _APART),
    DamageKind(_GEOMETRY, surfaces.scaled_mesh, "A part is drawn at the wrong size.", _A_SHAPE, _APART),
    DamageKind(_GEOMETRY, surfaces.flipped_faces, "A mesh is inside out.", "a large one-sided mesh", _APART),
    DamageKind(_MATERIALS, surfaces.missing_texture, "A texture is looked for in the wrong folder.",
               "a large textured surface"),
    DamageKind(_MATERIALS, surfaces.wrong_colour, "A surface is recoloured.", "a large untextured surface"),
    DamageKind(_MATERIALS, surfaces.unbound_material, "A surface has lost its material.",
               "a large surface whose material is not grey"),
    DamageKind(_UNITS, stage.wrong_mass_unit, "The stage counts mass in another unit.",
               "a mass authored on every body"),
    DamageKind(_UNITS, stage.wrong_up_axis, "The stage has the other up axis.", "a stage"),
    DamageKind(_UNITS, stage.wrong_scale, "The stage counts length in another unit.", "a stage"),
)
# fmt: on
DAMAGE_KINDS = {kind.injuries.__name__: kind for kind in _KINDS}


@dataclass(frozen=True)
class Damage:
    kinds: tuple[str, ...]
    """Their order makes no difference. A kind that is named twice is done in two places."""
    seed: int = 0

    def __post_init__(self) -> None:
        unknown = [repr(name) for name in self.kinds if name not in DAMAGE_KINDS]
        if unknown or not self.kinds:
            trouble = f"There is no damage kind {' or '.join(unknown)}" if unknown else "Name a damage kind"
            raise BadInputError(f"{trouble}. The choices are: {', '.join(sorted(DAMAGE_KINDS))}.")


def damage_package(source: Package, damage: Damage, into: Path, cache: Cache = NO_CACHE) -> Package:
    """The same arguments give the same bytes. `into` must be new or empty."""
    reference = read_scene(source, cache)
    names = sorted(damage.kinds, key=list(DAMAGE_KINDS).index)
    with _prepared(source, reference, names) as (intact, anatomy):
        injuries = _choose(anatomy, names, damage.seed)
        broken = with_files(_injured(intact, injuries, into, Layout.TEXT), source, licence_files(source))
        for name, injury in zip(names, injuries, strict=True):
            alone = read_scene(broken, cache) if len(names) == 1 else _scene_with_only(intact, injury)
            if not derive_requirements(reference, alone).defects:
                raise UnseenDamageError(
                    f"{name} at {injury.paths[0]} is within the verifier's tolerances, so it would not be a "
                    "defect. Try another seed or kind."
                )
    return broken


@contextmanager
def _prepared(source: Package, reference: Scene, names: list[str]) -> Iterator[tuple[Package, Anatomy]]:
    anatomy = Anatomy(reference)
    preparations = dict.fromkeys(DAMAGE_KINDS[name].prepare for name in names)
    steps = [step for prepare in preparations for step in prepare(anatomy)]
    with tempfile.TemporaryDirectory(prefix="simrepair-damage-") as scratch:
        prepared = edit_package(source, steps, Path(scratch)) if steps else None
        yield (prepared, Anatomy(read_scene(prepared))) if prepared else (source, anatomy)


def _choose(anatomy: Anatomy, names: list[str], seed: int) -> list[Injury]:
    """Spreads the damage: an untouched place is better than a touched one, and a body than the scenery."""
    chosen: list[Injury] = []
    for name in names:
        kind, random = DAMAGE_KINDS[name], Random(f"{seed} {name}")
        possible = list(kind.injuries(anatomy, random))
        if not possible:
            raise InapplicableDamageError(f"{name} does not apply to this asset: it needs {kind.needs}.")
        free = [injury for injury in possible if not any(map(injury.collides_with, chosen))]
        if not free:
            rivals = [
                other
                for other, injury in zip(names, chosen, strict=False)
                if injury.collides_with(possible[0])
            ]
            raise InapplicableDamageError(
                f"{name} has no place left on this asset where {' and '.join(rivals)} would not mask it."
            )
        touched = {path for injury in chosen for path in injury.paths}
        random.shuffle(free)
        chosen.append(min(free, key=lambda injury: (injury.paths[0] == STATIC, injury.paths[0] in touched)))
    return chosen


def _scene_with_only(intact: Package, injury: Injury) -> Scene:
    with tempfile.TemporaryDirectory(prefix="simrepair-damage-") as scratch:
        return read_scene(_injured(intact, [injury], Path(scratch), Layout.COMPACT))


def _injured(intact: Package, injuries: list[Injury], into: Path, layout: Layout) -> Package:
    steps = [*(step for injury in injuries for step in injury.steps), Sweep.COVER_TRACKS]
    # Nothing below an inactive prim can be edited, and it must look like the rest.
    steps.sort(key=lambda step: isinstance(step, Deactivate))
    broken = edit_package(intact, steps, into, layout)
    assert broken is not None, "covering the tracks always counts as a change"
    return broken

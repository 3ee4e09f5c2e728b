"""Which failures merely follow from others, and which passes would be hollow."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from grading.objective.assembly import UNITS
from grading.objective.comparison import Comparison
from grading.objective.findings import Finding, Key, Measurement
from grading.objective.joints import ends_of
from grading.objective.looks import outfit_of
from grading.records.objective import Criterion, DefectFamily
from grading.scene.arrays import transform_points
from grading.scene.measurements.parts import STATIC, Part, is_under

_GONE = {Criterion.PRESENT, Criterion.DYNAMIC}
_UNFILLED = {Criterion.COLLIDES, Criterion.FILLED_SPACE}
_UNLINKED = {Criterion.PRESENT, Criterion.JOINED_PARTS, Criterion.JOINT_ENABLED, Criterion.MEMBERS}
_UNLEADING = {Criterion.PRESENT, Criterion.JOINT_TYPE}
_LOSSES = {
    *(*_GONE, *_UNFILLED, Criterion.VISIBLE, Criterion.SURFACE, Criterion.AREA),
    *(Criterion.COLOUR, Criterion.FINISH, Criterion.TEXTURE, Criterion.FRICTION, Criterion.DEFAULT_PRIM),
}
"""How it shows when a layer, reference or payload does not load."""

Findings = dict[Key, Finding]


def trace_causes(comparison: Comparison, findings: Findings) -> None:
    failing = {key: finding for key, finding in findings.items() if finding.failures}
    if not failing:
        return
    _within_parts(comparison, findings, failing)
    _between_parts(comparison, failing)
    _of_joints(comparison, failing)
    _of_articulations(comparison, failing)
    _of_lost_bodies(comparison, failing)
    _of_composition(comparison, failing)
    _of_additions(comparison, findings, failing)
    # Units are known from the parts that are in place. Deleting the rest does not put the units right.
    unplaced = [key for key in failing if key.family in (DefectFamily.GEOMETRY, DefectFamily.COMPOSITION)]
    shaped = {path for path, part in comparison.parts.items() if part.pieces}
    if 2 * len(shaped & {key.path for key in unplaced}) > len(shaped):
        findings[UNITS].rests_on += unplaced


def _fails(failing: Findings, key: Key, criteria: Iterable[Criterion]) -> bool:
    return key in failing and not failing[key].failed.isdisjoint(criteria)


def _fails_only(failing: Findings, key: Key, criteria: set[Criterion]) -> bool:
    return key in failing and failing[key].failed <= criteria


def _follows(finding: Finding | None, cause: Key | None) -> None:
    if finding is not None and finding.cause is None and finding.key != cause:
        finding.cause = cause


def _within_parts(comparison: Comparison, findings: Findings, failing: Findings) -> None:
    for path, other in comparison.counterparts.items():
        part = comparison.parts[path]
        geometry, colliders, mass = (
            Key(path, family) for family in (DefectFamily.GEOMETRY, DefectFamily.COLLIDERS, DefectFamily.MASS)
        )
        if geometry in failing:
            for key in (Key(path, family) for family in DefectFamily):
                if key in findings and key not in (geometry, UNITS):
                    findings[key].rests_on.append(geometry)
        reshaped = _fails(failing, geometry, {Criterion.SURFACE, Criterion.VISIBLE, Criterion.WELL_FORMED})
        if reshaped and colliders in failing and _lost_with_visuals(part, other, failing[colliders]):
            _follows(failing[colliders], geometry)
        if mass in failing and failing[mass].failed <= _computed(part, other):
            refilled = _fails(failing, colliders, _UNFILLED | {Criterion.WELL_FORMED})
            _follows(failing[mass], colliders if refilled else None)
        if _fails(failing, geometry, {Criterion.SURFACE, Criterion.AREA}):
            # Where a surface has moved, what lies near it is some other piece, in that piece's colour.
            materials = failing.get(Key(path, DefectFamily.MATERIALS))
            if materials and _dressed_alike(part, other):
                _follows(materials, geometry)


def _lost_with_visuals(part: Part, other: Part, colliders: Finding) -> bool:
    """Whether the colliders at fault are prims that are drawn too, or went when all the rest did."""
    if not colliders.failed <= _UNFILLED | {Criterion.WELL_FORMED, Criterion.FRICTION}:
        return False
    drawn = {piece.path for piece in part.visuals + other.visuals}
    prims = {failure.prim for failure in colliders.failures if failure.criterion in _UNFILLED}
    if None in prims:
        return not other.pieces
    return bool(prims) and prims <= drawn


def _dressed_alike(part: Part, other: Part) -> bool:
    anywhere = [outfit_of(piece) for piece in part.visuals]
    by_path = defaultdict(list)
    for piece, outfit in zip(part.visuals, anywhere, strict=True):
        by_path[piece.path].append(outfit)
    return all(outfit_of(piece) in by_path.get(piece.path, anywhere) for piece in other.visuals)


def _computed(part: Part, other: Part) -> set[Criterion]:
    """What neither side authors, so that it comes from the colliders."""
    if part.body is None or other.body is None:
        return set()
    authored = {
        Criterion.MASS: part.body.mass_authored or other.body.mass_authored,
        Criterion.WELL_FORMED: part.body.mass_authored or other.body.mass_authored,
        Criterion.CENTRE_OF_MASS: part.body.centre_authored or other.body.centre_authored,
        Criterion.INERTIA: part.body.inertia_authored or other.body.inertia_authored,
    }
    return {criterion for criterion, is_authored in authored.items() if not is_authored}


def _between_parts(comparison: Comparison, failing: Findings) -> None:
    """Parts that moved as one, and parts that went with a prim above them."""
    leaders: list[str] = []
    for path, motion in comparison.displaced.items():
        finding, part = failing.get(Key(path, DefectFamily.GEOMETRY)), comparison.parts[path]
        if finding and finding.failed == {Criterion.PLACEMENT}:
            for leader in leaders:
                apart = transform_points(motion - comparison.displaced[leader], part.corners)
                if np.abs(apart).max() <= comparison.position_tolerance_m(part) / 4:
                    _follows(finding, Key(leader, DefectFamily.GEOMETRY))
                    break
            else:
                leaders.append(path)
    for family, criterion in (
        (DefectFamily.COMPOSITION, Criterion.PRESENT),
        (DefectFamily.GEOMETRY, Criterion.VISIBLE),
    ):
        lost = {key.path for key in failing if key.family is family and _fails(failing, key, {criterion})}
        for path in lost:
            above = path.rpartition("/")[0]
            while above and above not in lost:
                above = above.rpartition("/")[0]
            _follows(failing.get(Key(path, family)), Key(above, family) if above else None)


def _loss_of(comparison: Comparison, path: str) -> Key | None:
    """Why a reference body is no body in the candidate."""
    if path == STATIC or path in comparison.matching.bodies:
        return None
    return Key(path, DefectFamily.MASS if path in comparison.counterparts else DefectFamily.COMPOSITION)


def _of_joints(comparison: Comparison, failing: Findings) -> None:
    for joint in comparison.reference.joints:
        key, ends = Key(joint.path, DefectFamily.JOINTS), ends_of(joint)
        for path in ends[::-1]:
            _follows(failing.get(key), _loss_of(comparison, path))
            # A joint to a static collider lets its body pass through that collider.
            colliders = Key(path, DefectFamily.COLLIDERS)
            if STATIC in ends and key in failing and _fails_only(failing, colliders, {Criterion.FILTERS}):
                _follows(failing[colliders], key)
        if joint.mimic and _fails_only(failing, key, {Criterion.MIMIC, Criterion.WELL_FORMED}):
            leader = Key(joint.mimic.leader, DefectFamily.JOINTS)
            _follows(failing[key], leader if _fails(failing, leader, _UNLEADING) else None)


def _of_articulations(comparison: Comparison, failing: Findings) -> None:
    for articulation in comparison.reference.articulations:
        finding, members = (
            failing.get(Key(articulation.path, DefectFamily.ARTICULATION)),
            set(articulation.bodies),
        )
        if finding is None or Criterion.SELF_COLLISION in finding.failed:
            continue
        # A filter that is written on an articulation holds for whichever bodies are in it.
        for colliders in (Key(path, DefectFamily.COLLIDERS) for path in members):
            if _fails_only(failing, colliders, {Criterion.FILTERS}):
                _follows(failing[colliders], finding.key)
        losses = [loss for path in articulation.bodies if (loss := _loss_of(comparison, path))]
        if Criterion.PRESENT in finding.failed:
            carriers = [loss for loss in losses if is_under(articulation.path, loss.path)]
            _follows(finding, next(iter(losses if len(losses) == len(members) else carriers), None))
            continue
        joints = [joint for joint in comparison.reference.joints if not members.isdisjoint(ends_of(joint))]
        keys = [Key(joint.path, DefectFamily.JOINTS) for joint in joints]
        _follows(finding, next(iter(losses + [key for key in keys if _fails(failing, key, _UNLINKED)]), None))


def _of_lost_bodies(comparison: Comparison, failing: Findings) -> None:
    """Filters that name one go astray, and the body above it gains the weight of its colliders."""
    losses = [loss for path in comparison.parts if (loss := _loss_of(comparison, path))]
    for loss in losses:
        above = [path for path in comparison.matching.bodies if is_under(loss.path, path)]
        if above and loss.family is DefectFamily.MASS:
            heir = max(above, key=len)
            mass = Key(heir, DefectFamily.MASS)
            if _fails_only(failing, mass, _computed(comparison.parts[heir], comparison.counterparts[heir])):
                _follows(failing[mass], loss)
    for key, finding in failing.items():
        if losses and key.family is DefectFamily.COLLIDERS and all(map(_is_of_a_filter, finding.failures)):
            own = _loss_of(comparison, key.path) if key.path in comparison.parts else None
            _follows(finding, own or (losses[0] if Criterion.WELL_FORMED in finding.failed else None))


def _is_of_a_filter(failure: Measurement) -> bool:
    return failure.criterion is Criterion.FILTERS or failure.label == "physics:filteredPairs"


def _of_composition(comparison: Comparison, failing: Findings) -> None:
    """What was lost below a prim that did not compose, or anywhere if the trouble is a layer's."""
    for cause, found in failing.items():
        kinds = (DefectFamily.COMPOSITION,) if not cause.added else tuple(DefectFamily)
        sites = [
            failure.prim or "" for failure in found.failures if failure.criterion is Criterion.WELL_FORMED
        ]
        if cause.family not in kinds or not sites:
            continue
        for key, finding in failing.items():
            lost = not finding.failed.isdisjoint(_LOSSES) and not key.added
            if lost and (cause.family in (DefectFamily.COMPOSITION, key.family)):
                scope = _scope(comparison, key)
                anywhere = cause.family is DefectFamily.COLLIDERS and Criterion.FRICTION in finding.failed
                if anywhere or any(_reaches(site, scope) for site in sites):
                    _follows(finding, cause)


def _scope(comparison: Comparison, key: Key) -> set[str]:
    """The prims of the reference that a subject is made from."""
    pieces = comparison.parts[key.path].pieces if key.path in comparison.parts else ()
    return {key.path, *(piece.path for piece in pieces), *(piece.material.path for piece in pieces)} - {""}


def _reaches(site: str, scope: set[str]) -> bool:
    return not site.startswith("/") or any(is_under(path, site) for path in scope)


def _of_additions(comparison: Comparison, findings: Findings, failing: Findings) -> None:
    """A healthy copy beside the damaged original is no repair, whichever of the two was matched."""
    matching = comparison.matching
    known_as = {other: path for path, other in matching.bodies.items()} | {STATIC: STATIC}
    for added in matching.added_bodies:
        key, twin = Key(added, DefectFamily.COMPOSITION, added=True), matching.aligned_parts[added]
        if added in comparison.split_from:
            mass = failing.get(Key(comparison.split_from[added], DefectFamily.MASS))
            _follows(mass, key)
        for path, part in comparison.parts.items():
            if part.body and _is_copy(comparison, part, twin):
                known_as.setdefault(added, path)
                for subject in (Key(path, family) for family in DefectFamily):
                    if subject in findings:
                        findings[subject].rests_on.append(key)
    between: dict[frozenset[str | None], list[Key]] = {}
    for joint in comparison.candidate.joints:
        if (key := Key(joint.path, DefectFamily.JOINTS, added=True)) in failing:
            between.setdefault(frozenset(map(known_as.get, ends_of(joint))), []).append(key)
            for body in filter(None, (joint.body1, joint.body0)):
                carrier = Key(body, DefectFamily.COMPOSITION, added=True)
                _follows(failing[key], carrier if carrier in failing else None)
    for joint in comparison.reference.joints:
        if (key := Key(joint.path, DefectFamily.JOINTS)) in findings:
            findings[key].rests_on += between.get(frozenset(ends_of(joint)), [])


def _is_copy(comparison: Comparison, part: Part, added: Part) -> bool:
    if added.path == part.path:
        return True
    for ours, theirs in zip(part.shells, added.shells, strict=True):
        if ours and theirs and abs(theirs.amount / ours.amount - 1) <= comparison.tolerances.area_share:
            return True
    return False

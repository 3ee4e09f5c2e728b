"""One comparison of a candidate with the reference: a finding for each part or joint and family."""

from collections.abc import Iterator

import numpy as np

from grading.objective.assembly import judge_articulations, judge_default_prim, judge_units
from grading.objective.bodies import measure_body
from grading.objective.causes import trace_causes
from grading.objective.colliders import measure_colliders, measure_filters
from grading.objective.comparison import Comparison, compared
from grading.objective.findings import Finding, Key, Sketch, box_around, flag
from grading.objective.geometry import fit_part, measure_geometry
from grading.objective.joints import ends_of, kind_of, measure_joint, title_of
from grading.objective.looks import measure_looks
from grading.objective.mimics import measure_mimics
from grading.objective.problems import add_problems
from grading.records.objective import Criterion, DefectFamily, Tolerances
from grading.scene.arrays import transform_points
from grading.scene.measurements.alignment import IDENTITY
from grading.scene.measurements.parts import Part, plain_name
from grading.scene.model import Scene

_ASPECTS = {
    DefectFamily.GEOMETRY: "shape and place",
    DefectFamily.MATERIALS: "look",
    DefectFamily.COLLIDERS: "colliders",
    DefectFamily.MASS: "mass properties",
}


def survey(
    reference: Scene, candidate: Scene, tolerances: Tolerances
) -> tuple[Comparison, dict[Key, Finding]]:
    # Damage may hold any number at all. What comes of it is NaN, which fails.
    with np.errstate(all="ignore"):
        comparison = compared(reference, candidate, tolerances)
        found = [
            judge_units(comparison),
            *judge_default_prim(comparison),
            *_judge_parts(comparison),
            *_judge_joints(comparison),
            *judge_articulations(comparison),
            *_additions(comparison),
        ]
        findings = {finding.key: finding for finding in found}
        add_problems(comparison, findings)
        trace_causes(comparison, findings)
    return comparison, findings


def _judge_parts(comparison: Comparison) -> Iterator[Finding]:
    filters = measure_filters(comparison)
    for path, part in comparison.parts.items():
        if (other := comparison.counterparts.get(path)) is None:
            yield from _missing_part(part)
            continue
        fit = fit_part(comparison, part, other)
        if fit.motion is not IDENTITY:
            comparison.displaced[path] = fit.motion
        measured = {
            DefectFamily.GEOMETRY: list(measure_geometry(comparison, part, other, fit)),
            DefectFamily.MATERIALS: list(measure_looks(comparison, part, fit.sheets))
            if part.visuals and other.visuals
            else [],
            DefectFamily.COLLIDERS: measure_colliders(comparison, part, other),
            DefectFamily.MASS: list(measure_body(comparison, part, other)),
        }
        if path in filters:
            measured[DefectFamily.COLLIDERS].append(filters[path])
        for family, measurements in measured.items():
            if measurements:
                yield Finding(
                    Key(path, family), f"the {part.name}'s {_ASPECTS[family]}", other.path, measurements
                )


def _missing_part(part: Part) -> Iterator[Finding]:
    key, owner = Key(part.path, DefectFamily.COMPOSITION), f"the {part.name}"
    missing = flag(
        Criterion.PRESENT, "present", False, True, f"{owner} is missing", box_around("required", part.corners)
    )
    yield Finding(key, owner, None, [missing], counts_alone=True)
    for family, aspect in _ASPECTS.items():
        yield Finding(Key(part.path, family), f"{owner}'s {aspect}", None, [missing], cause=key)


def _judge_joints(comparison: Comparison) -> Iterator[Finding]:
    theirs = {joint.path: joint for joint in comparison.candidate.joints}
    findings, gauges = {}, {}
    for joint in comparison.reference.joints:
        key, title = Key(joint.path, DefectFamily.JOINTS), title_of(joint, comparison.parts)
        if (path := comparison.matching.joints.get(joint.path)) is not None:
            measured = measure_joint(comparison, joint, theirs[path])
            findings[joint.path] = Finding(key, title, path, measured.measurements)
            if measured.left_behind:  # Moving a door to meet its misplaced hinge mends nothing.
                moved = [end for end in ends_of(joint) if end in comparison.displaced]
                findings[joint.path].rests_on += [Key(end, DefectFamily.GEOMETRY) for end in moved]
            if measured.gauge is not None:
                gauges[joint.path] = measured.gauge
        elif joint.enabled:
            anchor = Sketch("required", "point", joint.anchor0_world_m)
            missing = flag(Criterion.PRESENT, "present", False, True, f"{title} is missing", anchor)
            findings[joint.path] = Finding(key, title, None, [missing])
    for path, measurement in measure_mimics(comparison, gauges):
        findings[path].measurements.append(measurement)
    yield from findings.values()


def _additions(comparison: Comparison) -> Iterator[Finding]:
    """What is switched off and cannot be seen is as good as deleted."""
    matching = comparison.matching
    for part in map(matching.aligned_parts.__getitem__, matching.added_bodies):
        if part.pieces or (part.body and part.body.enabled):
            complaint = f"a body has been added: “{part.name}”"
            added = flag(
                Criterion.ADDED, "present", True, False, complaint, box_around("measured", part.corners)
            )
            key = Key(part.path, DefectFamily.COMPOSITION, added=True)
            yield Finding(key, f"the added body “{part.name}”", part.path, [added], counts_alone=True)
    unmatched = set(matching.added_joints)
    for joint in comparison.candidate.joints:
        if joint.enabled and joint.path in unmatched:
            anchor = transform_points(np.linalg.inv(matching.other_from_reference), joint.anchor0_world_m)
            name, kind = f"“{plain_name(joint.path)}”", kind_of(joint)
            complaint = f"a {kind} has been added: {name}"
            added = flag(
                Criterion.ADDED, "present", True, False, complaint, Sketch("measured", "point", anchor)
            )
            key = Key(joint.path, DefectFamily.JOINTS, added=True)
            yield Finding(key, f"the added {kind} {name}", joint.path, [added], counts_alone=True)

"""What the reader found wrong with the candidate and not with the reference."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grading.objective.assembly import UNITS
from grading.objective.comparison import Comparison
from grading.objective.findings import Finding, Key, Measurement
from grading.records.objective import Criterion, DefectFamily
from grading.scene.measurements.parts import STATIC, parts_of
from grading.scene.model import Problem, ProblemKind, Scene

_FAMILIES = {
    ProblemKind.OUTSIDE_PATH: DefectFamily.COMPOSITION,
    ProblemKind.COMPOSITION: DefectFamily.COMPOSITION,
    ProblemKind.GEOMETRY: DefectFamily.GEOMETRY,
    ProblemKind.MATERIAL: DefectFamily.MATERIALS,
    ProblemKind.JOINT: DefectFamily.JOINTS,
    ProblemKind.BODY: DefectFamily.MASS,
    ProblemKind.COLLIDER: DefectFamily.COLLIDERS,
    ProblemKind.STAGE: DefectFamily.UNITS,
}

_Fault = tuple[Key | None, ProblemKind, str | None]
"""What a problem is, with no name in it that a rewrite could change."""


@dataclass(frozen=True)
class _Owners:
    """Finds the subjects that a problem is about, in one Scene's own paths."""

    parts: dict[str, set[str]]
    """From a body, a static piece or a material to the parts concerned."""
    joints: set[str]
    roots: set[str]

    @classmethod
    def of(cls, scene: Scene) -> "_Owners":
        parts = defaultdict(set)
        for path, part in parts_of(scene).items():
            for name in {path} if part.body else {piece.path for piece in part.pieces}:
                parts[name].add(path)
            for piece in part.visuals:
                parts[piece.material.path].add(path)
        return cls(
            dict(parts), {joint.path for joint in scene.joints}, {root.path for root in scene.articulations}
        )

    def keys(self, problem: Problem) -> list[Key]:
        family, path = _FAMILIES[problem.kind], problem.path
        if family is DefectFamily.UNITS:
            return [UNITS]
        if path in self.joints:
            return [Key(path, DefectFamily.JOINTS)]
        if path in self.roots and problem.kind is ProblemKind.BODY and problem.attribute is None:
            return [Key(path, DefectFamily.ARTICULATION)]
        while path and path not in self.parts:
            path = path.rpartition("/")[0]
        return [Key(owner, family) for owner in sorted(self.parts[path])] if path else []


def add_problems(comparison: Comparison, findings: dict[Key, Finding]) -> None:
    """Each goes with the part or joint that it is about, and stands alone if there is none."""
    if not any(problem.kind in _FAMILIES for problem in comparison.candidate.problems):
        return
    known_as = {Key(found.candidate_path or "", key.family): key for key, found in findings.items()}
    # An articulation goes by its own match, even where its root is a body.
    of_parts = [family for family in DefectFamily if family is not DefectFamily.ARTICULATION]
    for path, other in {**comparison.matching.bodies, STATIC: STATIC}.items():
        known_as |= {Key(other, family): Key(path, family) for family in of_parts}
    known = _faults(comparison.reference, None)
    for fault, problems in _faults(comparison.candidate, known_as).items():
        for problem in _new(problems, known.get(fault, []), owned=fault[0] is not None):
            key = fault[0] or Key(problem.path, _FAMILIES[problem.kind], added=True)
            finding = findings.setdefault(
                key, Finding(key, f"the {key.family} of {key.path}", problem.path, [])
            )
            where = f"{problem.path}{f' ({problem.attribute})' if problem.attribute else ''}"
            finding.measurements.append(
                Measurement(
                    *(
                        Criterion.WELL_FORMED,
                        problem.attribute or "well formed",
                        problem.message,
                        "no problem",
                    ),
                    complaint=f"at {where}: {problem.message}",
                    prim=problem.path,
                )
            )


def _faults(scene: Scene, known_as: Mapping[Key, Key] | None) -> dict[_Fault, list[Problem]]:
    owners = _Owners.of(scene)
    faults: dict[_Fault, list[Problem]] = defaultdict(list)
    for problem in scene.problems:
        if problem.kind in _FAMILIES:
            keys = [key if known_as is None else known_as.get(key) for key in owners.keys(problem)]
            for key in dict.fromkeys(keys or [None]):
                faults[key, problem.kind, problem.attribute].append(problem)
    return faults


def _new(problems: list[Problem], known: list[Problem], owned: bool) -> Iterator[Problem]:
    """Splitting a mesh multiplies its problems, but nothing excuses one more path that leads nowhere."""
    counted = not owned or _FAMILIES[problems[0].kind] is DefectFamily.COMPOSITION
    if not known or (counted and len(problems) > len(known)):
        yield from (problem for problem in problems if problem not in known)

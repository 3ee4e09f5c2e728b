"""Joints that follow others, judged by how the two move together, whichever is written as the leader."""

from collections.abc import Iterator

from grading.objective.comparison import Comparison
from grading.objective.findings import Measurement, proportion
from grading.objective.freedoms import Gauge
from grading.records.objective import Criterion
from grading.scene.measurements.parts import plain_name
from grading.scene.physics import Mimic


def measure_mimics(comparison: Comparison, gauges: dict[str, Gauge]) -> Iterator[tuple[str, Measurement]]:
    """With the reference joint that each is about. A joint with no gauge has failed in a graver way."""
    known_as = {other: path for path, other in comparison.matching.joints.items()}
    required = {joint.path: joint.mimic for joint in comparison.reference.joints if joint.mimic}
    measured = {
        known_as[joint.path]: Mimic(known_as.get(mimic.leader, mimic.leader), mimic.multiplier, mimic.offset)
        for joint in comparison.candidate.joints
        if (mimic := joint.mimic) and joint.path in known_as
    }
    for path, mimic in required.items():
        turned_about = measured.get(mimic.leader)
        if path not in measured and turned_about and turned_about.leader == path and turned_about.multiplier:
            ratio = 1 / measured.pop(mimic.leader).multiplier
            measured[path] = Mimic(mimic.leader, ratio, -turned_about.offset * ratio)
    for path, gauge in gauges.items():
        if path in required or path in measured:
            for measurement in _measure(gauge, measured.get(path), required.get(path), gauges):
                yield path, measurement


def _measure(
    follower: Gauge, measured: Mimic | None, required: Mimic | None, gauges: dict[str, Gauge]
) -> Iterator[Measurement]:
    leaders = [mimic.leader if mimic else "nothing" for mimic in (measured, required)]
    names = [f"the {plain_name(mimic.leader)}" if mimic else "nothing" for mimic in (measured, required)]
    complaint = f"{follower.owner} follows {names[0]} and should follow {names[1]}"
    if required and required.leader not in gauges:
        return
    yield Measurement(Criterion.MIMIC, "follows", leaders[0], leaders[1], complaint)
    if measured and required and measured.leader == required.leader:
        leader, comparison = gauges[required.leader], follower.comparison
        ratio = measured.multiplier * follower.theirs.sign * leader.theirs.sign
        ratio = comparison.in_right_units(ratio, required.multiplier, (1, -1), of_mass=False)
        share = comparison.tolerances.gain_share
        yield proportion(
            Criterion.MIMIC, follower.owner, "mimic ratio", ratio, required.multiplier, share, ""
        )
        offset = follower.theirs.from_rest(measured.offset + measured.multiplier * leader.theirs.rest)
        wanted = follower.ours.from_rest(required.offset + required.multiplier * leader.ours.rest)
        yield follower.position(Criterion.MIMIC, "mimic offset", offset, wanted)

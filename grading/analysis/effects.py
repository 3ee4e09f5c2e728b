"""What each kind of fault does to an asset in use."""

from grading.records.objective import Criterion, DefectFamily, Outcome

_OF_CRITERIA = {
    Criterion.ADDED: "A simulator will treat it as part of the asset.",
    Criterion.WELL_FORMED: "Tools will refuse this, or silently use something else in its place.",
    Criterion.DEFAULT_PRIM: "A scene that references the asset gets nothing.",
    Criterion.SCALE: "It is out of proportion with everything else in a scene.",
    Criterion.UP_AXIS: "Gravity pulls on it from the wrong side.",
    Criterion.MASS_UNIT: "Every part takes the wrong force to move.",
    Criterion.JOINED_PARTS: "The part travels with the wrong neighbour.",
    Criterion.JOINT_TYPE: "The part cannot make the motion that it is meant to.",
    Criterion.JOINT_ENABLED: "Whether the part is held at all is not as designed.",
    Criterion.AXIS: "The part moves in the wrong direction, and may pass through its neighbours.",
    Criterion.ANCHOR: "The part turns about the wrong point.",
    Criterion.FRAME_GAP: "The parts jump as soon as a simulation starts.",
    Criterion.FRAME_TWIST: "The parts are wrenched round as soon as a simulation starts.",
    Criterion.LOWER_LIMIT: "The part stops in the wrong place.",
    Criterion.UPPER_LIMIT: "The part stops in the wrong place.",
    Criterion.DRIVE: "The drive does not bring the part where it should, or not as firmly.",
    Criterion.RESISTANCE: "The part moves more stiffly or more loosely than it should.",
    Criterion.MIMIC: "Joints that should move together fall out of step.",
    Criterion.BREAKING: "The joint gives way under the wrong load.",
    Criterion.DYNAMIC: "The part does not answer to gravity and contact as it should.",
    Criterion.MASS: "The part takes the wrong force to lift or push.",
    Criterion.CENTRE_OF_MASS: "The part balances and swings wrongly.",
    Criterion.INERTIA: "The part takes the wrong torque to turn.",
    Criterion.COLLIDES: "Things pass through what should stop them, or strike what they should not.",
    Criterion.FILLED_SPACE: "Things sink into the part, or strike empty air.",
    Criterion.APPROXIMATION: "A simulator will refuse the collider, or fill in its hollows.",
    Criterion.FILTERS: "Parts pass through each other or jam where they should not.",
    Criterion.FRICTION: "Things grip, slip or bounce wrongly on the part.",
    Criterion.MEMBERS: "The joints are not solved together, so they stretch under load.",
    Criterion.SELF_COLLISION: "Parts pass through each other or jam where they should not.",
    Criterion.VISIBLE: "A camera does not see what is really there.",
    Criterion.PLACEMENT: "The part starts out of line with its neighbours.",
    Criterion.ORIENTATION: "The surface is lit wrongly, or vanishes where back faces are culled.",
}
_OF_FAMILIES = {
    DefectFamily.JOINTS: "Nothing holds the part, so it falls away.",
    DefectFamily.ARTICULATION: _OF_CRITERIA[Criterion.MEMBERS],
    DefectFamily.GEOMETRY: "A camera sees the wrong shape.",
    DefectFamily.MATERIALS: "The part looks wrong in a render. Its motion is not affected.",
}


def effect_of(outcome: Outcome) -> str:
    """By its first failed criterion, since a finding's measurements run from the gravest down."""
    criterion = next((check.criterion for check in outcome.checks if not check.passed), None)
    if criterion is None:
        return "What the damage did is not shown to be undone."
    return _OF_CRITERIA.get(criterion) or _OF_FAMILIES.get(outcome.family, "The asset is incomplete.")

"""The physical method: the same trials on the reference, the broken input and the candidate."""

from collections import defaultdict
from collections.abc import Mapping

from grading.dataset.submissions import Evidence, Submission
from grading.physical.engine import MUJOCO
from grading.physical.evidence import replay_of, traces_of
from grading.physical.plan import Plan
from grading.physical.runs import Entrant, Run
from grading.physical.settings import PHYSICAL_VERSION, simulation_enabled, simulator
from grading.physical.simulation import follow_plan, study_reference
from grading.physical.verdicts import judge_trials
from grading.records.errors import PackageError
from grading.records.objective import RepairRequirements
from grading.records.package import Package
from grading.records.physical import Approximation, PhysicalReport, Version
from grading.records.reports import ReportStatus
from grading.scene.model import Scene
from grading.usd.scenes import read_scene

ALWAYS_APPROXIMATE = (
    "Contacts and limits are stiff springs, which give slightly.",
    "A hinge or slide that stands past a limit starts each trial at that limit.",
    "Gravity is the Earth's, along the stage's down, whatever a physics scene says.",
    "A joint that lets its two bodies overlap does so for all that is welded to them.",
    "A fixed joint to the world holds its body where it was authored.",
)
FLOOR = "A floor is put under the lowest collider of the reference, since it has free parts."


def grader_name() -> str:
    if not simulation_enabled():
        return "simulation-off"
    return f"trials-v{PHYSICAL_VERSION}-mujoco-{simulator().version}"


def grade(submission: Submission, evidence: Evidence) -> PhysicalReport:
    requirements, cache = submission.verifier.requirements, submission.cache
    if not simulation_enabled():
        return _not_run(submission, "Simulation is switched off (SIMREPAIR_SIMULATION=off).")
    if submission.reference is None or not isinstance(requirements, RepairRequirements):
        return _not_run(submission, "A mechanism task has no reference to simulate.")
    MUJOCO.start()
    try:
        reference = read_scene(submission.reference, cache)
    except PackageError as error:
        return _not_run(submission, f"The reference cannot be read. {error}")
    study = study_reference(reference, requirements.tolerances, cache)
    if study.run.failure:
        return _not_run(submission, f"The reference cannot be simulated. {study.run.failure}")

    candidate = _enter(submission, submission.candidate, reference, study.plan, submission.unreadable)
    broken = _enter(submission, submission.broken, reference, study.plan)
    judged = judge_trials(study, candidate, broken, requirements.tolerances)
    trials = tuple(trial.result for trial in judged)
    traces = evidence.keep(traces_of(judged).to_gzip(), ".json.gz")
    replay = evidence.keep(replay_of(judged).to_gzip(), ".json.gz")
    runs = {Version.CANDIDATE: candidate.run, Version.REFERENCE: study.run, Version.BROKEN: broken.run}
    failure = candidate.run.failure
    return PhysicalReport(
        grader=grader_name(),
        **submission.binding,
        status=ReportStatus.SCORED,
        score=sum(trial.passed for trial in trials) / len(trials),
        passed=all(trial.passed for trial in trials),
        reason=failure and f"The candidate cannot be simulated. {failure}",
        broken_score=sum(trial.broken_passed for trial in trials) / len(trials),
        broken_reason=broken.run.failure,
        trials=trials,
        simulator=simulator(),
        approximations=_approximations(study.plan, runs),
        traces=traces,
        replay=replay,
        evidence=(traces, replay),
    )


def _not_run(submission: Submission, reason: str) -> PhysicalReport:
    return PhysicalReport(
        grader=grader_name(), **submission.binding, status=ReportStatus.NOT_RUN, reason=reason
    )


def _enter(
    submission: Submission, package: Package, reference: Scene, plan: Plan, unreadable: str | None = None
) -> Entrant:
    if unreadable is None:
        try:
            return follow_plan(read_scene(package, submission.cache), reference, plan, submission.cache)
        except PackageError as error:
            unreadable = str(error)
    return Entrant(Run(failure=unreadable), {})


def _approximations(plan: Plan, runs: Mapping[Version, Run]) -> tuple[Approximation, ...]:
    general = [*ALWAYS_APPROXIMATE, *([FLOOR] if plan.free_parts else [])]
    paths: dict[str, dict[Version, list[str]]] = defaultdict(dict)
    for version, run in runs.items():
        for message, prims in run.approximations.items():
            paths[message][version] = prims
    return (
        *(Approximation(message=message, versions=tuple(Version)) for message in general),
        *(
            Approximation(message=message, versions=tuple(found), paths=sorted(set().union(*found.values())))
            for message, found in sorted(paths.items())
        ),
    )

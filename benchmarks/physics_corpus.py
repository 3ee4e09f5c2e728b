"""The physical trials on every real asset: itself, its equivalent authorings, and each kind of damage.

Prints the tables of docs/physical.md. Name assets as arguments to try only those.
"""

import math
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.measuring import exit_with
from grading.authoring.damage import (
    DAMAGE_KINDS,
    Damage,
    InapplicableDamageError,
    UnseenDamageError,
    damage_package,
)
from grading.authoring.equivalents import EQUIVALENTS, rewrite_package
from grading.dataset.cache import Cache
from grading.physical.runs import Study
from grading.physical.simulation import follow_plan, study_reference
from grading.physical.verdicts import judge_trials
from grading.records.objective import DefectFamily, Tolerances
from grading.records.physical import TrialKind
from grading.scene.model import Scene
from grading.scene.physics import Body, Freedom
from grading.usd.packages import open_package
from grading.usd.scenes import read_scene
from tests.shared import corpus

SEED = 1
UNSIMULABLE = "cannot be simulated"

NEVER_PHYSICAL = {"hidden_part", "displaced_mesh", "scaled_mesh", "flipped_faces", "no_default_prim"} | {
    name for name, kind in DAMAGE_KINDS.items() if kind.family is DefectFamily.MATERIALS
}
ALWAYS_PHYSICAL = ("heavy_mass", "shrunken_collider", "collision_off", "shifted_anchor")
SOMETIMES_PHYSICAL = {"no_articulation", "broken_reference"}
"""The first matters only if it lets parts collide, and the second if colliders are among what is lost."""


@dataclass
class Findings:
    """For each package made of one asset, the kinds of trial that it fails."""

    asset: str
    trials: int = 0
    failure: str | None = None
    equivalents: dict[str, set[str]] = field(default_factory=dict)
    damage: dict[str, set[str]] = field(default_factory=dict)


def nearly_right(scene: Scene) -> Scene:
    """An honest repair: every mass, limit, gain and damping is off by nine tenths of its tolerance."""
    allowed, random = Tolerances(), Random(SEED)

    def error(tolerance: float) -> float:
        return random.choice((-0.9, 0.9)) * tolerance

    def body_of(body: Body) -> Body:
        factor = 1 + error(allowed.mass_share)
        return replace(
            body, mass_kg=body.mass_kg * factor, inertia_world_kg_m2=body.inertia_world_kg_m2 * factor
        )

    def freedom_of(freedom: Freedom) -> Freedom:
        span = min(freedom.upper - freedom.lower, math.tau)
        slack = min(
            allowed.travel_share * span, math.radians(allowed.angle_deg) if freedom.turns else math.inf
        )
        gain, loss = 1 + error(allowed.gain_share), 1 + error(allowed.gain_share)
        drive = freedom.drive
        return replace(
            freedom,
            lower=freedom.lower + error(slack),
            upper=freedom.upper + error(slack),
            damping=freedom.damping * loss,
            drive=drive and replace(drive, stiffness=drive.stiffness * gain, damping=drive.damping * loss),
        )

    joints = (replace(joint, freedoms=tuple(map(freedom_of, joint.freedoms))) for joint in scene.joints)
    return replace(scene, bodies=tuple(map(body_of, scene.bodies)), joints=tuple(joints))


def failed_kinds(scene: Scene, reference: Scene, study: Study, cache: Cache) -> set[str]:
    entrant = follow_plan(scene, reference, study.plan, cache)
    if entrant.run.failure:
        return {UNSIMULABLE}
    trials = judge_trials(study, entrant, entrant, Tolerances())
    return {trial.result.kind for trial in trials if not trial.result.passed}


def examine(asset: str, cache: Cache) -> Findings:
    with open_package(*corpus()[asset]) as source, tempfile.TemporaryDirectory() as scratch:
        reference = read_scene(source, cache)
        study = study_reference(reference, Tolerances(), cache)
        findings = Findings(asset.removeprefix("physics/"), len(study.plan.trials), study.run.failure)
        if findings.failure:
            return findings
        failed = partial(failed_kinds, reference=reference, study=study, cache=cache)
        findings.equivalents["itself"] = failed(reference)
        findings.equivalents["nearly-right"] = failed(nearly_right(reference))
        for name in EQUIVALENTS:
            if rewritten := rewrite_package(source, [name], Path(scratch, name), cache):
                findings.equivalents[name] = failed(read_scene(rewritten))
        for name in DAMAGE_KINDS:
            try:
                broken = damage_package(source, Damage((name,), SEED), Path(scratch, name), cache)
            except (InapplicableDamageError, UnseenDamageError):
                continue
            findings.damage[name] = failed(read_scene(broken))
    print(f"Tried {asset}", file=sys.stderr)
    return findings


def print_assets(assets: Sequence[Findings]) -> None:
    print("| Asset | Trials | Authorings that score 1 |\n|---|--:|---|")
    for found in assets:
        rejected = [name for name, failed in found.equivalents.items() if failed]
        accepted = f"{len(found.equivalents) - len(rejected)} of {len(found.equivalents)}"
        exceptions = f" (not {', '.join(rejected)})" if rejected else ""
        print(f"| {found.asset} | {found.trials} | {found.failure or accepted + exceptions} |")


def print_damage(assets: Sequence[Findings]) -> None:
    columns = [*TrialKind, UNSIMULABLE]
    print(f"\n| Damage | Assets | Fail a trial | {' | '.join(map(str.capitalize, columns))} |")
    print(f"|---|{'--:|' * (2 + len(columns))}")
    for name in DAMAGE_KINDS:
        outcomes = [found.damage[name] for found in assets if name in found.damage]
        counts = Counter(kind for failed in outcomes for kind in failed)
        cells = " | ".join(str(counts[column] or "") for column in columns)
        print(f"| `{name}` | {len(outcomes)} | {sum(map(bool, outcomes))} | {cells} |")


def main() -> None:
    names = [f"physics/{name}" for name in sys.argv[1:]] or list(corpus("physics"))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        assets = list(pool.map(partial(examine, cache=Cache(Path(scratch))), names))
    conclude(assets)


def conclude(assets: Sequence[Findings]) -> None:
    print_assets(assets)
    print_damage(assets)
    cases = [(name, found.asset, failed) for found in assets for name, failed in found.damage.items()]
    unseen = [
        f"{name} on {asset}"
        for name, asset, failed in cases
        if not failed and name not in NEVER_PHYSICAL | SOMETIMES_PHYSICAL
    ]
    seen = [f"{name} on {asset}" for name, asset, failed in cases if failed and name in NEVER_PHYSICAL]
    sound = sum(not (found.failure or any(found.equivalents.values())) for found in assets)
    print(f"\nPhysical damage that fails no trial: {', '.join(unseen) or 'none'}")
    print(f"Damage to looks that fails a trial: {', '.join(seen) or 'none'}")
    physical = {name for name, _, _ in cases} - NEVER_PHYSICAL - SOMETIMES_PHYSICAL
    caught = {name for name, _, failed in cases if failed}
    accepted = f"all but two assets at most simulate and pass every equivalent ({sound} of {len(assets)})"
    exit_with(
        {
            accepted: sound >= len(assets) - 2,
            "every kind of damage with a physical effect fails a trial": physical <= caught,
            f"{', '.join(ALWAYS_PHYSICAL)} do so on every asset": all(
                failed for name, _, failed in cases if name in ALWAYS_PHYSICAL
            ),
            "damage to looks alone fails none": not seen,
        }
    )


if __name__ == "__main__":
    main()

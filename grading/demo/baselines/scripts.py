"""The four baselines. They differ in which checks they know and how often they remember to make one."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from grading.actors.harness import script_config
from grading.actors.session import Session
from grading.demo.baselines import checks, guesses
from grading.demo.baselines.workbench import Workbench
from grading.records.configs import ModelConfig

Check = Callable[[Workbench], None]

_JOINT_CHECKS = (
    checks.switch_joints_on,
    checks.check_axes,
    checks.check_limits,
    checks.check_anchors,
    checks.check_drives,
    checks.check_mimics,
)
_OTHER_CHECKS = (
    checks.check_scale,
    checks.check_parts_are_active,
    checks.check_textures,
    checks.check_articulation,
    checks.check_placement,
    checks.check_masses,
    checks.check_centres,
    checks.switch_colliders_on,
)
_GUESSES = (
    guesses.guess_grams,
    guesses.guess_radians,
    guesses.guess_dynamic,
    checks.switch_colliders_on,
    checks.switch_joints_on,
    guesses.guess_stops,
)


@dataclass(frozen=True)
class Baseline:
    name: str
    checks: tuple[Check, ...]
    """With none it has nothing to hand in."""
    diligence: float = 1
    """The chance that it makes each check. This is all that tells its replicates apart."""
    max_steps: int = 60

    @property
    def config(self) -> ModelConfig:
        return script_config(self.name, max_steps=self.max_steps)

    def attempt(self, random: Random, session: Session) -> None:
        bench = Workbench(session)
        if not self.checks:
            session.call("render", say="Looking at it. This script changes nothing and submits nothing.")
            return
        given = bench.text
        for check in self.checks:
            if random.random() < self.diligence:
                check(bench)
        if bench.text == given:
            session.call("submit", say="No check found anything. Submitting the package as it came.")
        session.call("submit", final=False, say="Handing in this version before checking it.")
        session.call("probe", say="Measuring the edited copy.")
        session.call("submit", say="Submitting.")


BASELINES = (
    Baseline("checklist", (*_OTHER_CHECKS, *_JOINT_CHECKS), diligence=0.9),
    Baseline("joints-only", _JOINT_CHECKS, diligence=0.8),
    Baseline("rule-of-thumb", _GUESSES, diligence=0.7, max_steps=9),
    Baseline("onlooker", ()),
)

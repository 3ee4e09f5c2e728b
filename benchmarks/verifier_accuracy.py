"""False accepts and false rejects of the objective verifier, over every damage kind and every real asset.

    python -m benchmarks.verifier_accuracy [--assets NAME,…] [--kinds KIND,…] [--every-fixture]

Each asset first yields one task with several defects, qualified in full as `task create` does it. Then each
kind is done to it alone. That task is tried on the fixtures that are made from its broken input, and on the
next few of the others in turn, or with `--every-fixture` on them all.
"""

import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measuring import cost_of, exit_with
from grading.authoring.anatomy import Anatomy
from grading.authoring.case import Case, Recipe
from grading.authoring.damage import (
    DAMAGE_KINDS,
    Damage,
    InapplicableDamageError,
    UnseenDamageError,
    damage_package,
)
from grading.authoring.qualification import recipes_for, try_recipes
from grading.authoring.tasks import create_task
from grading.dataset import writer
from grading.dataset.cache import Cache
from grading.dataset.folder import Dataset
from grading.objective.verifier import derive_requirements
from grading.records.errors import PackageError
from grading.records.fixtures import FixtureKind, FixtureOutcome, Verdict
from grading.records.package import Package
from grading.usd.packages import open_package
from grading.usd.scenes import read_scene
from tests.shared import corpus

FROM_THE_INPUT = ("untouched", "decoy", "unselected-variant", "time-samples", "nan")
OTHERS_PER_TASK = 2
SEVERAL = ("wrong_axis", "heavy_mass", "collision_off")


@dataclass
class Tally:
    tasks: int = 0
    should_pass: int = 0
    should_fail: int = 0
    false_accepts: int = 0
    false_rejects: int = 0
    refusals: Counter[str] = field(default_factory=Counter)
    ungenerated: int = 0


@dataclass
class Ledger:
    by_asset: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_kind: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    whole: Tally = field(default_factory=Tally)
    qualified: dict[str, bool] = field(default_factory=dict)

    def tallies(self, asset: str, kind: str) -> tuple[Tally, ...]:
        return self.by_asset[asset], self.by_kind[kind], self.whole

    def enter(self, asset: str, kind: str, outcomes: Iterable[FixtureOutcome]) -> None:
        outcomes = list(outcomes)
        wrong = [outcome for outcome in outcomes if outcome.actual is not outcome.expected]
        for outcome in wrong:
            print(f"{asset} {kind}: {outcome.name} should {outcome.expected}. {outcome.finding}", flush=True)
        for tally in self.tallies(asset, kind):
            tally.tasks += 1
            tally.should_pass += sum(outcome.expected is Verdict.PASS for outcome in outcomes)
            tally.should_fail += sum(outcome.expected is Verdict.FAIL for outcome in outcomes)
            tally.false_accepts += sum(outcome.actual is Verdict.PASS for outcome in wrong)
            tally.false_rejects += sum(outcome.actual is Verdict.FAIL for outcome in wrong)


def qualify_one(ledger: Ledger, asset: str, source: Package, dataset: Dataset) -> None:
    kinds = SEVERAL if read_scene(source, dataset.cache).joints else SEVERAL[1:]
    # The picture is no part of what is measured, and costs more than all the rest.
    authored = create_task(dataset, asset, source, Damage(kinds, seed=1), picture=b"no picture")
    ledger.qualified[asset] = authored.qualification.qualified
    ledger.enter(asset, "(several)", authored.qualification.outcomes)
    if authored.qualification.reason:
        print(f"{asset}: not qualified. {authored.qualification.reason}", flush=True)


def try_kind(ledger: Ledger, asset: str, kind: str, source: Package, dataset: Dataset, every: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            broken = damage_package(source, Damage((kind,), seed=1), Path(scratch, "input"), dataset.cache)
        except InapplicableDamageError:
            for tally in ledger.tallies(asset, kind):
                tally.refusals[f"the asset lacks {DAMAGE_KINDS[kind].needs}"] += 1
            return
        except UnseenDamageError:
            # Every kind is sized to be out of tolerance, so this is the verifier accepting a broken asset.
            unseen = FixtureOutcome(name="untouched", expected=Verdict.FAIL, actual=Verdict.PASS, score=1)
            ledger.enter(asset, kind, [unseen])
            return
        reference, scene = read_scene(source, dataset.cache), read_scene(broken, dataset.cache)
        Path(scratch, "reference").symlink_to(source.folder)
        requirements = derive_requirements(reference, scene)
        if strays := {one.family for one in requirements.defects} - {DAMAGE_KINDS[kind].family}:
            print(f"{asset} {kind}: also counts as a defect of {', '.join(sorted(strays))}.", flush=True)
        case = Case(source, broken, Anatomy(reference), scene, requirements, f"../reference/{source.root}")
        recipes = recipes_for(case) if every else share_of(recipes_for(case), ledger.whole.tasks)
        outcomes = []
        for recipe, made in try_recipes(case, recipes, Path(scratch)):
            if isinstance(made, PackageError):
                print(f"{asset} {kind}: {recipe.name} could not be generated. {made}", flush=True)
                ledger.whole.ungenerated += 1
            else:
                outcomes.append(made[1])
        ledger.enter(asset, kind, outcomes)


def share_of(recipes: list[Recipe], turn: int) -> list[Recipe]:
    own = [one for one in recipes if one.name in FROM_THE_INPUT or one.kind is FixtureKind.PARTIAL]
    others = [one for one in recipes if one not in own]
    return own + [others[(turn * OTHERS_PER_TASK + step) % len(others)] for step in range(OTHERS_PER_TASK)]


def print_table(heading: str, tallies: dict[str, Tally]) -> None:
    print(f"\n| {heading} | Tasks | Should pass | False rejects | Should fail | False accepts | Refused |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, tally in tallies.items():
        counts = (tally.tasks, tally.should_pass, tally.false_rejects, tally.should_fail, tally.false_accepts)
        print(f"| {name} | {' | '.join(map(str, counts))} | {tally.refusals.total()} |")


def measure(ledger: Ledger, assets: list[str], kinds: list[str], every: bool) -> None:
    for asset in assets:
        print(f"{asset}…", file=sys.stderr, flush=True)
        folder, root = corpus()[f"physics/{asset}"]
        with tempfile.TemporaryDirectory() as scratch, open_package(folder, root) as source:
            dataset = writer.open_or_create(Path(scratch, "dataset"))
            dataset.cache = Cache(Path(scratch, "cache"))
            qualify_one(ledger, asset, source, dataset)
            for kind in kinds:
                try_kind(ledger, asset, kind, source, dataset, every)


def main() -> None:
    known = [name.removeprefix("physics/") for name in corpus("physics")]
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--assets", default=",".join(known))
    parser.add_argument("--kinds", default=",".join(DAMAGE_KINDS))
    parser.add_argument("--every-fixture", action="store_true")
    arguments = parser.parse_args()
    if not known:
        raise SystemExit("The real assets are not in ../shared. Set SIMREPAIR_TEST_DATA.")
    assets, kinds = (text.replace(",", " ").split() for text in (arguments.assets, arguments.kinds))
    ledger = Ledger()
    cost = cost_of(lambda: measure(ledger, assets, kinds, arguments.every_fixture))
    print_table("Asset", {**ledger.by_asset, "all": ledger.whole})
    print_table("Kind", ledger.by_kind)
    print("\n| Refused because | Times |\n|---|--:|")
    for reason, count in ledger.whole.refusals.most_common():
        print(f"| {reason} | {count} |")
    print(f"\n{cost.cpu_s:.0f} s of CPU, {cost.wall_s:.0f} s of wall clock.\n")
    exit_with(
        {
            "no false accept": ledger.whole.false_accepts == 0,
            "no false reject": ledger.whole.false_rejects == 0,
            "every fixture that applies was generated": ledger.whole.ungenerated == 0,
            "every asset yields a qualified task": all(ledger.qualified.values()),
        }
    )


if __name__ == "__main__":
    main()

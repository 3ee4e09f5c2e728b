"""Reading and grading a candidate, against usd-validation-nvidia checking it. Both are warm.

    python -m benchmarks.verifier_speed

Our time covers hashing the candidate, reading it in the sandbox, comparing it with the reference that the
grader keeps, and writing the report. Each real asset is tried with three defects left in, and
as a repair whose meshes are all cut anew, which no shortcut recognises.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measuring import cost_of, exit_with
from benchmarks.peers import peer_python
from grading.authoring.damage import Damage, damage_package
from grading.authoring.equivalents import rewrite_package
from grading.dataset.cache import Cache
from grading.objective.grader import kept_reference
from grading.objective.verifier import compare, derive_requirements
from grading.records.package import Package
from grading.usd.scenes import read_scene
from tests.cabinet import write_cabinet
from tests.shared import corpus

PEER = "usd-validation-nvidia[usd,numpy]==1.23.0"
SMALL = ("hinge_cabinet", "microwave", "faucet")
LARGE = ("xarm7_arm_gripper", "anymal_c")
DAMAGE = Damage(("wrong_axis", "heavy_mass", "shrunken_collider"), seed=1)
REPEATS = 7


def candidates(scratch: Path, cache: Cache) -> Iterator[tuple[str, str, Package, Package, Package]]:
    """The asset's name and the candidate's, then the reference, the broken input and the candidate."""
    sources = {"cabinet": (write_cabinet(scratch / "cabinet"), "cabinet.usda")}
    sources |= {name: place for name in (*SMALL, *LARGE) if (place := corpus().get(f"physics/{name}"))}
    for name, (folder, root) in sources.items():
        reference = Package.in_folder(folder, root)
        broken = damage_package(reference, DAMAGE, scratch / f"{name}-broken", cache)
        yield name, "damaged", reference, broken, broken
        recut = rewrite_package(reference, ["renamed", "retriangulated"], scratch / f"{name}-recut", cache)
        if recut is not None:
            yield name, "re-cut", reference, broken, recut


def race(
    peer: subprocess.Popen[str], reference: Package, broken: Package, candidate: Package, cache: Cache
) -> list[float]:
    """Median milliseconds: our CPU and wall time, then the peer's. The first round only warms up."""
    requirements = derive_requirements(read_scene(reference, cache), read_scene(broken, cache))

    def grade() -> None:
        scene = read_scene(Package.in_folder(candidate.folder, candidate.root))
        verdict = compare(requirements, kept_reference(reference, cache), scene)
        for outcome in (*verdict.defects, *verdict.regressions, *verdict.preserved):
            outcome.to_bytes()

    assert peer.stdin and peer.stdout
    rounds = []
    for _ in range(1 + REPEATS):
        ours = cost_of(grade)
        print(candidate.folder / str(candidate.root), file=peer.stdin, flush=True)
        rounds.append([ours.cpu_s, ours.wall_s, *json.loads(peer.stdout.readline())])
    return [1000 * median(column) for column in zip(*rounds[1:], strict=True)]


def main() -> None:
    command = [peer_python("usd-validation", PEER), Path(__file__).parent / "peer_scripts/usd_validation.py"]
    ratios = []
    print(f"{'':30}{'CPU ms':>24}{'wall ms':>24}\n{'':30}" + f"{'ours':>8}{'peer':>8}{'ratio':>8}" * 2)
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
    ):
        cache = Cache(Path(scratch, "cache"))
        for asset, kind, *packages in candidates(Path(scratch), cache):
            our_cpu, our_wall, peer_cpu, peer_wall = race(peer, packages[0], packages[1], packages[2], cache)
            pairs = ((our_cpu, peer_cpu), (our_wall, peer_wall))
            cells = "".join(f"{ours:8.0f}{theirs:8.0f}{theirs / ours:7.1f}×" for ours, theirs in pairs)
            print(f"{f'{asset}, {kind}':30}{cells}", flush=True)
            if asset not in LARGE:
                ratios.append((peer_cpu / our_cpu, peer_wall / our_wall))
    exit_with(
        {
            "every small candidate takes less CPU time than the peer": min(cpu for cpu, _ in ratios) > 1,
            "every small candidate takes less wall time than the peer": min(wall for _, wall in ratios) > 1,
        }
    )


if __name__ == "__main__":
    main()

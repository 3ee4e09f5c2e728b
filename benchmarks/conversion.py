"""USD to GLB beside Blender, over the physics set: CPU when warm, time from a cold command, and size.

Ours is the whole of `convert`, physics and sandbox included, with no cached Scene. Each side converts the set
once to warm up, then each asset's cost is the least of its timed rounds.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.measuring import cost_of, exit_with
from benchmarks.peers import peer_python
from grading.gltf.glb import scene_to_glb
from grading.usd.scenes import read_path
from tests.shared import SHARED, corpus

BLENDER = "bpy==5.3.1"
SCRIPT = Path(__file__).parent / "peer_scripts" / "blender_convert.py"
ROUNDS = 3
COLD_ASSET = "physics/microwave"
COLD_ROUNDS = 5


@dataclass(frozen=True)
class Result:
    cpu_s: float
    glb_bytes: int


def convert(folder: Path, root: str, target: Path) -> None:
    target.write_bytes(scene_to_glb(read_path(folder, root, thumbnails=False)))


def ours(assets: Sequence[tuple[Path, str]], output: Path) -> list[Result]:
    targets = [output / f"ours-{index}.glb" for index in range(len(assets))]
    jobs = [partial(convert, *asset, target) for asset, target in zip(assets, targets, strict=True)]
    rounds = [[cost_of(job).cpu_s for job in jobs] for _ in range(1 + ROUNDS)]
    return [
        Result(min(costs[1:]), target.stat().st_size)
        for costs, target in zip(zip(*rounds, strict=True), targets, strict=True)
    ]


def blenders(python: Path, assets: Sequence[tuple[Path, str]], output: Path) -> list[Result]:
    wall_s([python, SCRIPT, str(1 + ROUNDS), output, *(folder / root for folder, root in assets)])
    by_asset = json.loads((output / "costs.json").read_text())
    return [
        Result(min(costs[1:]), (output / f"{index}.glb").stat().st_size)
        for index, costs in enumerate(by_asset)
    ]


def wall_s(command: Sequence[str | Path]) -> float:
    before = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - before


def cold(python: Path, layer: Path, output: Path) -> tuple[float, float]:
    """Wall seconds of a whole command, ours and Blender's, in turns so that they meet the same load."""
    our_command: list[str | Path] = [
        sys.executable,
        "-m",
        "simrepair_site",
        "convert",
        layer,
        "-o",
        output / "cold.glb",
    ]
    turns = [(wall_s(our_command), wall_s([python, SCRIPT, "1", output, layer])) for _ in range(COLD_ROUNDS)]
    return min(our_s for our_s, _ in turns), min(their_s for _, their_s in turns)


def total(results: list[Result]) -> Result:
    return Result(sum(result.cpu_s for result in results), sum(result.glb_bytes for result in results))


def print_row(name: str, our: Result, their: Result) -> None:
    times = f"{our.cpu_s * 1e3:9.0f}{their.cpu_s * 1e3:12.0f}{their.cpu_s / our.cpu_s:7.1f}×"
    print(f"{name:28}{times}{our.glb_bytes / 1e3:10,.0f}{their.glb_bytes / 1e3:12,.0f}")


def main() -> None:
    assets = corpus("physics")  # type: ignore[no-untyped-call]
    if not assets:
        raise SystemExit(f"The corpus is not in {SHARED}. Set SIMREPAIR_TEST_DATA.")
    python = peer_python("blender", BLENDER, python="3.13")
    with tempfile.TemporaryDirectory() as scratch:
        our_results = ours(list(assets.values()), Path(scratch))
        their_results = blenders(python, list(assets.values()), Path(scratch))
        our_cold_s, their_cold_s = cold(python, Path(*assets[COLD_ASSET]), Path(scratch))

    print(f"{BLENDER:28}{'ours, ms':>9}{'Blender, ms':>12}{'ratio':>8}{'ours, kB':>10}{'Blender, kB':>12}")
    for name, our, their in zip(assets, our_results, their_results, strict=True):
        print_row(name, our, their)
    our, their = total(our_results), total(their_results)
    print_row("total", our, their)
    speedup, size_ratio = their.cpu_s / our.cpu_s, our.glb_bytes / their.glb_bytes
    least = min(theirs.cpu_s / mine.cpu_s for mine, theirs in zip(our_results, their_results, strict=True))
    print(f"The goal of 8 times less CPU is {'reached' if speedup >= 8 else 'not reached'}.")
    exit_with(
        {
            f"at least 4 times less CPU than Blender: {speedup:.1f}": speedup >= 4,
            f"no asset slower than Blender: the least ratio is {least:.1f}": least >= 1,
            f"no slower from a cold command: {our_cold_s:.2f} s against {their_cold_s:.2f} s": our_cold_s
            <= their_cold_s,
            f"at most half of Blender's size: {size_ratio:.2f}": size_ratio <= 0.5,
        }
    )


if __name__ == "__main__":
    main()

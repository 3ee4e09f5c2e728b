"""Indexing 10,000 episodes, with every digest checked, beside `sha256sum` over the same files.

    python -m benchmarks.indexing

The files are in the page cache for both. Times are wall-clock. The targets are for the index itself, which is
what a worker runs; the whole command, with Python's and Django's start, is printed beside it.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks import synthetic
from benchmarks.measuring import cost_of, exit_with
from gallery.commands.startup import start_django
from tests.site import command, environment


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Path(scratch, "dataset")
        os.environ.update(
            SIMREPAIR_STATE=f"{scratch}/state", DJANGO_SETTINGS_MODULE="simrepair_site.settings"
        )
        synthetic.write_dataset(dataset, synthetic.TEN_THOUSAND)
        os.sync()
        hashing = ["find", str(dataset), "-type", "f", "-exec", "sha256sum", "{}", "+"]
        sha256sum_s = min(_seconds(hashing) for _ in range(2))
        whole = [_seconds(command("index", dataset), environment(f"{scratch}/other")) for _ in range(2)]
        start_django(dataset)
        from gallery.indexing.update import update_index
        from gallery.models import Episode

        first_s, again_s = (cost_of(update_index).wall_s for _ in range(2))
        episodes = Episode.objects.count()
    print(f"{episodes:,} episodes; sha256sum {sha256sum_s:.2f} s")
    print(
        f"first index {first_s:.2f} s, {first_s / sha256sum_s:.1f}× sha256sum; the command {whole[0]:.2f} s"
    )
    print(f"unchanged {again_s:.3f} s, 1/{first_s / again_s:.0f} of the first; the command {whole[1]:.2f} s")
    exit_with(
        {
            "every episode indexed": episodes == 10_000,
            "at most 5 times sha256sum": first_s <= 5 * sha256sum_s,
            "unchanged, a tenth of the first": again_s <= first_s / 10,
        }
    )


def _seconds(arguments: list[str], variables: dict[str, str] | None = None) -> float:
    return cost_of(lambda: subprocess.run(arguments, env=variables, check=True, capture_output=True)).wall_s


if __name__ == "__main__":
    main()

"""What the fork server does once for all jobs: the imports, and first reads that fill USD's caches."""

import os
from pathlib import Path

os.environ["TF_ENV_SETTING_ALERTS_ENABLED"] = "0"  # Or USD prints a banner about our thread limit.

from grading.records import wire
from grading.usd.confined.assembly import read_scene

# Python rewrites a function's bytecode on its eighth call, and each page written after a fork is copied.
for _ in range(8):
    wire.encode(read_scene(Path(__file__).parent, ["warmup.usda"]))

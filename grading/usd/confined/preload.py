"""What the fork server does once for all jobs: the imports, and a first read that fills USD's caches."""

import os
from pathlib import Path

os.environ["TF_ENV_SETTING_ALERTS_ENABLED"] = "0"  # Or USD prints a banner about our thread limit.

from grading.records import wire
from grading.usd.confined.assembly import read_scene

wire.encode(read_scene(Path(__file__).parent, ["warmup.usda"]))

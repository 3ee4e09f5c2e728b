"""Checks each root layer named on stdin with usd-validation-nvidia's default rules, and prints the cost."""

import json
import sys
import time

from usd_validation_nvidia import ValidationEngine

engine = ValidationEngine()
for line in sys.stdin:
    cpu_before, wall_before = time.process_time(), time.perf_counter()
    engine.validate(line.rstrip("\n"))
    print(json.dumps([time.process_time() - cpu_before, time.perf_counter() - wall_before]), flush=True)

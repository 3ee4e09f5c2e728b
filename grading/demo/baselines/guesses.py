"""Rules of thumb, which act on the probe and never consult the brief. Some are right, and some do harm."""

import math
from statistics import median

from grading.demo.baselines.briefs import name_of
from grading.demo.baselines.workbench import Workbench


def guess_grams(bench: Workbench) -> None:
    usual_kg = median(body.mass_kg for body in bench.probed.bodies.values())
    for path, body in bench.probed.bodies.items():
        if not 0.01 < body.mass_kg / usual_kg < 100:
            mass_kg = body.mass_kg * (0.001 if body.mass_kg > usual_kg else 1000)
            why = (
                f"{name_of(path)} weighs {body.mass_kg:.4g} kg among parts of {usual_kg:.4g}: wrong by 1,000?"
            )
            bench.set(path, "float physics:mass", f"{mass_kg:.4g}", why)


def guess_radians(bench: Workbench) -> None:
    for path, joint in bench.probed.joints.items():
        lower, upper = joint.limits_rad or (None, None)
        if lower is not None and upper is not None and math.degrees(upper - lower) < 2 * math.pi:
            for end, limit in (("lower", lower), ("upper", upper)):
                if limit:
                    why = f"{name_of(path)} barely turns, so its {end} stop may be in radians."
                    bench.set(
                        path, f"float physics:{end}Limit", f"{math.degrees(math.degrees(limit)):.4g}", why
                    )


def guess_stops(bench: Workbench) -> None:
    endless = [path for path, joint in bench.probed.joints.items() if joint.limits_rad == (None, None)]
    for path in endless[:1]:
        why = f"{name_of(path)} turns without limit. Most hinges stop at a right angle."
        bench.set(path, "float physics:lowerLimit", -90, why)
        bench.set(path, "float physics:upperLimit", 90, "And likewise the other way.")


def guess_dynamic(bench: Workbench) -> None:
    for path in (path for path, body in bench.probed.bodies.items() if body.kinematic):
        bench.set(path, "bool physics:kinematicEnabled", 0, f"{name_of(path)} is kinematic, which is rare.")

"""How the engine is set up, and whether it runs at all."""

import os
from functools import cache
from importlib.metadata import version

from grading.records.errors import BadInputError
from grading.records.physical import Simulator

PHYSICAL_VERSION = 1
"""Raised by any change to model, trials or tolerances that moves a verdict."""

STEP_S = 0.002
STEPS_PER_SAMPLE = 10
SAMPLE_S = STEP_S * STEPS_PER_SAMPLE
GRAVITY_M_S2 = 9.81
SOLVER_ITERATIONS = 50
SOLVER_TOLERANCE = 1e-10

# As hard as the step can resolve. MuJoCo's defaults let a firmly pushed door sink degrees past its stop.
TIME_CONSTANT_S = 2 * STEP_S
CONTACT_IMPEDANCE = 0.99
JOINT_IMPEDANCE = 0.9999

CONTACT_SLOP_M = 2e-5
"""Overlap that is not yet contact. Without it, rounding decides whether two flush faces rub."""

DEFAULT_FRICTION = 0.5
"""PhysX's, for a collider with no physics material."""


def simulation_enabled() -> bool:
    choice = os.environ.get("SIMREPAIR_SIMULATION", "").strip().lower() or "on"
    if choice not in ("on", "off"):
        raise BadInputError(f"SIMREPAIR_SIMULATION must be on or off, not {choice!r}.")
    return choice == "on"


@cache
def simulator() -> Simulator:
    return Simulator(
        engine="MuJoCo",
        version=version("mujoco-core"),
        step_s=STEP_S,
        settings={
            # The only integrator that is stable with the drive gains that Isaac Sim assets carry.
            "integrator": "discrete",
            "solver": "Newton",
            "iterations": SOLVER_ITERATIONS,
            "tolerance": SOLVER_TOLERANCE,
            "friction cone": "elliptic",
            "constraint inertia": "exact diagonal",
            "constraint time constant (s)": TIME_CONSTANT_S,
            "contact impedance": CONTACT_IMPEDANCE,
            "contact slop (m)": CONTACT_SLOP_M,
            "limit and loop impedance": JOINT_IMPEDANCE,
            "gravity (m/s²)": GRAVITY_M_S2,
        },
    )

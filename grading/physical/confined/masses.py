"""Masses. Bodies that are welded together move as one solid, so it is that solid which has to be possible."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from grading.physical.confined.draft import Draft, UnsimulableError, is_breakable, quaternion
from grading.physical.confined.joints import copy_placement
from grading.scene.arrays import Matrix
from grading.scene.kinematics import IDENTITY, Link
from grading.scene.physics import Body
from grading.scene.solids import Solid, union

# Inertias are authored in single precision, and a flat plate's lies on the very edge of what is possible.
INERTIA_ROUNDING = 1e-4

_TOKEN = Solid(1.0, np.zeros(3), np.eye(3) / 100)


def check_body(body: Body) -> None:
    if not np.isfinite(body.world_from_body).all():
        raise UnsimulableError(f"The transform of {body.path} is not a number.")
    if not body.dynamic:
        return
    if not 0 <= body.mass_kg < np.inf:
        raise UnsimulableError(f"{body.path} has a mass of {body.mass_kg:g} kg.")
    if not (np.isfinite(body.centre_world_m).all() and np.isfinite(body.inertia_world_kg_m2).all()):
        raise UnsimulableError(f"The centre of mass or the inertia of {body.path} is not a number.")


def add_masses(draft: Draft, links: Mapping[Link, Any]) -> None:
    """A joint that closes a loop carries a copy of its child, which takes an equal share of the mass."""
    leaders = _leaders(draft)
    solids = _welded_solids(draft, leaders)
    closing = [link for link in links if link.closes_loop]
    copies = Counter(leaders.get(link.child) for link in closing)
    for leader, solid in solids.items():
        _set_mass(draft.bodies[leader], solid, IDENTITY, share=1 / (1 + copies[leader]))
    for link in closing:
        if (leader := leaders.get(link.child)) in solids:
            placement = copy_placement(draft, link) @ np.linalg.inv(draft.placement(link.child))
            _set_mass(links[link], solids[leader], placement, share=1 / (1 + copies[leader]))
        else:  # The copy is welded to something that cannot move, so its mass has no effect.
            _set_mass(links[link], _TOKEN, link.joint.frame0_world, share=1.0)


def _leaders(draft: Draft) -> dict[str | None, str | None]:
    """For each dynamic body, the one nearest the root that it is welded to. None if that cannot move."""
    leaders: dict[str | None, str | None] = {
        body.path: body.path for body in draft.scene.bodies if body.dynamic
    }
    for link, coordinates in draft.coordinates.items():
        # A weld that can break needs a mass on each side, or it would carry no load.
        if not (link.closes_loop or coordinates or is_breakable(link.joint)):
            leaders[link.child] = leaders.get(link.parent)
    return leaders


def _welded_solids(draft: Draft, leaders: dict[str | None, str | None]) -> dict[str | None, Solid]:
    """In the assembled pose, by leader."""
    members = defaultdict(list)
    for body in draft.scene.bodies:
        if leader := leaders.get(body.path):
            members[leader].append(body)
    solids: dict[str | None, Solid] = {}
    for leader, bodies in members.items():
        pieces = [_solid(body).moved(draft.placement(body.path)) for body in bodies if body.mass_kg > 0]
        if not pieces:
            raise UnsimulableError(f"{leader} can move, but has no mass.")
        solids[leader] = union(pieces)
        least, middle, greatest = np.linalg.eigvalsh(solids[leader].inertia)
        if least <= 0 or least + middle < greatest * (1 - INERTIA_ROUNDING):
            raise UnsimulableError(
                f"No real object has the inertia of {leader}: "
                f"its principal moments are {least:.3g}, {middle:.3g} and {greatest:.3g} kg·m²."
            )
    return solids


def _solid(body: Body) -> Solid:
    return Solid(body.mass_kg, body.centre_world_m, np.zeros((3, 3))).with_inertia(body.inertia_world_kg_m2)


def _set_mass(target: Any, solid: Solid, placement: Matrix, share: float) -> None:
    placed = solid.moved(placement)
    moments, axes = np.linalg.eigh(placed.inertia)
    axes[:, 2] *= np.sign(np.linalg.det(axes))
    moments[2] = min(moments[2], (moments[0] + moments[1]) * (1 - 1e-12))
    target.explicitinertial = True
    target.mass = share * placed.amount
    target.ipos = placed.centre
    target.iquat = quaternion(axes)
    target.inertia = share * moments

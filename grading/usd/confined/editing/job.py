"""The sandbox job that edits a package."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from grading.records.package import Package
from grading.usd import steps
from grading.usd.confined.editing import (
    colliders,
    conventions,
    looks,
    meshes,
    namespace,
    placement,
    properties,
    restoring,
    tracks,
)
from grading.usd.confined.editing.saving import save
from grading.usd.confined.editing.workpiece import Workpiece
from grading.usd.steps import Layout, Step, Sweep

# Each returns False if it found nothing to change.
_STEPS: dict[type, Callable[[Workpiece, Any], bool | None]] = {
    steps.SetValue: properties.set_value,
    steps.ScaleValues: properties.scale_values,
    steps.Remove: properties.remove,
    steps.SetStage: properties.set_stage,
    steps.Retype: properties.retype,
    steps.StateMass: properties.state_mass,
    steps.UseDensity: properties.use_density,
    steps.Delete: namespace.delete,
    steps.Deactivate: namespace.deactivate,
    steps.Move: placement.move,
    steps.MoveFrames: placement.move_frames,
    steps.Reconnect: placement.reconnect,
    steps.ReplaceCollider: colliders.replace_collider,
    steps.SetFriction: colliders.set_friction,
    steps.FlipFaces: meshes.flip_faces,
    steps.Paint: looks.paint,
    steps.Unbind: looks.unbind,
    steps.MislayTexture: looks.mislay_texture,
    steps.MislayShape: looks.mislay_shape,
    steps.Restore: restoring.restore,
    steps.RestoreInTimeSamples: restoring.restore_in_time_samples,
    steps.AddVariant: restoring.add_variant,
    steps.AddDecoy: restoring.add_decoy,
}
_SWEEPS: dict[Sweep, Callable[[Workpiece], bool | None]] = {
    Sweep.RENAME: namespace.rename,
    Sweep.REGROUP: namespace.regroup,
    Sweep.INSTANCE: namespace.instance,
    Sweep.CHANGE_LENGTH_UNIT: conventions.change_length_unit,
    Sweep.CHANGE_MASS_UNIT: conventions.change_mass_unit,
    Sweep.CHANGE_UP_AXIS: conventions.change_up_axis,
    Sweep.SWAP_BODIES: conventions.swap_bodies,
    Sweep.NEGATE_AXES: conventions.negate_axes,
    Sweep.REORDER_MESHES: meshes.reorder_meshes,
    Sweep.RETRIANGULATE: meshes.retriangulate,
    Sweep.SEPARATE_COLLIDERS: colliders.separate_colliders,
    Sweep.COVER_TRACKS: tracks.cover_tracks,
}


def edit(package: Package, plan: Sequence[Step], into: Path, layout: Layout) -> str:
    """Returns the new root layer's path, or nothing if no step found anything to change."""
    work = Workpiece(package)
    outcomes = [_take(work, step) for step in plan]
    if outcomes and all(outcome is False for outcome in outcomes):
        return ""
    return save(work, into, layout)


def _take(work: Workpiece, step: Step) -> bool | None:
    return _SWEEPS[step](work) if isinstance(step, Sweep) else _STEPS[type(step)](work, step)

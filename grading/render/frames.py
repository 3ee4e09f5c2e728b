"""Frames of a Scene. One that has been rendered before, for any package, is not rendered again."""

from collections.abc import Sequence
from dataclasses import replace

from grading.dataset.cache import Cache
from grading.dataset.turns import turn
from grading.render.engine import MITSUBA
from grading.render.fingerprints import Fingerprint
from grading.render.shots import Film, Shot
from grading.sandbox import jobs
from grading.scene.model import Scene


def render_frames(scene: Scene, shots: Sequence[Shot], film: Film, cache: Cache) -> list[bytes]:
    """A PNG for each shot. Raises `PackageError` if the scene crashes the renderer or is past a limit."""
    fingerprint = Fingerprint.of(scene)
    keys = [fingerprint.key(shot, film) for shot in shots]
    frames = _cached(cache, keys)
    with turn(cache, *(key for key in keys if key not in frames)):
        frames |= _cached(cache, [key for key in keys if key not in frames])
        if wanted := {key: shot for key, shot in zip(keys, shots, strict=True) if key not in frames}:
            for key, png in zip(wanted, _trace(scene, list(wanted.values()), film), strict=True):
                cache.put("frames", key, png)
                frames[key] = png
    return [frames[key] for key in keys]


def _cached(cache: Cache, keys: Sequence[str]) -> dict[str, bytes]:
    return {key: png for key in keys if (png := cache.get("frames", key, bytes))}


def _trace(scene: Scene, shots: list[Shot], film: Film) -> list[bytes]:
    drawn = replace(scene, bodies=(), colliders=(), joints=(), problems=())
    return jobs.run(MITSUBA, "grading.render.confined.tracing:trace", drawn, shots, film, returns=list[bytes])

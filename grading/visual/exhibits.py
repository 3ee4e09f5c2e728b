"""The evidence of a visual report: frames that we render of a repair, or that came with a mechanism."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from grading.dataset.cache import Cache
from grading.dataset.submissions import Evidence, Submission
from grading.records.base import Artifact
from grading.records.digests import canonical_hash
from grading.records.errors import PackageError
from grading.records.mechanisms import Rubric
from grading.records.objective import RepairRequirements
from grading.records.package import Package
from grading.records.visual import Filmstrip, Frame, Still
from grading.render.comparisons import differences, sheet
from grading.render.fingerprints import renderer_digest
from grading.render.footage import program_paths, sample_footage
from grading.render.frames import render_frames
from grading.render.quality import current_quality
from grading.render.shots import Film
from grading.scene.model import Scene
from grading.usd.scenes import read_scene
from grading.visual.rubrics import FRAME_COUNTS
from grading.visual.staging import SHARES, Cameras, place_cameras, shots_of

EVIDENCE_VERSION = 1
"""Raised by any change to cameras, light or sweep that a judge could notice."""


@dataclass
class Exhibits:
    reference_film: Filmstrip | None = None
    candidate_film: Filmstrip | None = None
    stills: list[Still] = field(default_factory=list)
    thumbnail: Artifact | None = None
    program: list[str] = field(default_factory=list)
    unreadable: str | None = None
    """Why there is no film of the candidate."""


def repair_exhibits(submission: Submission, evidence: Evidence) -> Exhibits:
    """A `PackageError` escapes only if the reference is at fault."""
    assert submission.reference is not None
    cache, quality = submission.cache, current_quality()
    reference = read_scene(submission.reference, cache)
    cameras = task_cameras(submission, reference)
    stills, sweep = slice(len(cameras.stills)), slice(len(cameras.stills), None)

    def frames_of(scene: Scene, wanted: slice) -> list[bytes]:
        shots = shots_of(scene, reference, cameras)[wanted]
        return render_frames(scene, shots, Film(quality.frame_size, quality.samples), cache)

    expected = frames_of(reference, slice(None))
    exhibits = Exhibits(_sweep_film(cameras, expected[sweep], evidence), unreadable=submission.unreadable)
    if exhibits.unreadable:
        return exhibits
    try:
        found = frames_of(read_scene(submission.candidate, cache), slice(None))
    except PackageError as error:
        return replace(exhibits, unreadable=str(error))
    damaged: list[bytes] = []
    with suppress(PackageError):  # The damage may be that it cannot be opened.
        damaged = frames_of(read_scene(submission.broken, cache), sweep)

    panels = _most_telling(damaged, found[sweep], expected[sweep], cache)
    return replace(
        exhibits,
        candidate_film=_sweep_film(cameras, found[sweep], evidence),
        stills=_stills(cameras, list(zip(expected[stills], found[stills], strict=True)), cache, evidence),
        thumbnail=evidence.keep(sheet(panels, len(panels), quality.frame_size * 2 // 3, cache), ".png"),
    )


def task_cameras(submission: Submission, reference: Scene) -> Cameras:
    requirements = submission.verifier.requirements
    assert isinstance(requirements, RepairRequirements)
    key = canonical_hash([EVIDENCE_VERSION, renderer_digest(), submission.task.task_revision])
    place = partial(place_cameras, reference, requirements.defects)
    return submission.cache.fetch("cameras", key, Cameras, place)


def mechanism_exhibits(submission: Submission, rubric: Rubric, evidence: Evidence) -> Exhibits:
    def film(package: Package) -> Filmstrip:
        longest_side = 2 * current_quality().frame_size
        footage = sample_footage(package, FRAME_COUNTS[rubric], longest_side, submission.cache)
        frames = _kept(footage.pngs, footage.captions, evidence)
        return Filmstrip(frames=frames, rendered_by_us=False, sampled_from=footage.total)

    exhibits = Exhibits(program=program_paths(submission.candidate), unreadable=submission.unreadable)
    if rubric is Rubric.MECHANISM:
        exhibits.reference_film = film(submission.broken)
    if not exhibits.unreadable:
        try:
            exhibits.candidate_film = film(submission.candidate)
        except PackageError as error:
            exhibits.unreadable = str(error)
    return exhibits


def _stills(
    cameras: Cameras, pairs: list[tuple[bytes, bytes]], cache: Cache, evidence: Evidence
) -> list[Still]:
    return [
        Still(
            view=view,
            reference=evidence.keep(expected, ".png"),
            candidate=evidence.keep(found, ".png"),
            silhouette_difference=difference.silhouette,
            colour_difference=difference.colour,
        )
        for view, (expected, found), difference in zip(
            cameras.stills, pairs, differences(pairs, cache), strict=True
        )
    ]


def _most_telling(
    damaged: list[bytes], found: list[bytes], expected: list[bytes], cache: Cache
) -> list[bytes | None]:
    """The three sweeps at the moment when the broken input looks least like the reference."""
    middle = len(SHARES) // 2
    if not damaged:
        return [None, found[middle], expected[middle]]
    gaps = [
        gap.silhouette + (gap.colour or 0)
        for gap in differences(list(zip(damaged, expected, strict=True)), cache)
    ]
    moment = gaps.index(max(gaps)) if any(gaps) else middle
    return [damaged[moment], found[moment], expected[moment]]


def _sweep_film(cameras: Cameras, pngs: Sequence[bytes], evidence: Evidence) -> Filmstrip:
    views = len(cameras.sweeps)
    prefixes = [f"{view.name}, " if views > 1 else "" for view in cameras.sweeps]
    captions = [f"{prefix}{share:.0%} of the range" for prefix in prefixes for share in SHARES]
    return Filmstrip(frames=_kept(pngs, captions, evidence), views=views, rendered_by_us=True)


def _kept(pngs: Sequence[bytes], captions: Sequence[str], evidence: Evidence) -> tuple[Frame, ...]:
    return tuple(
        Frame(image=evidence.keep(png, ".png"), caption=caption)
        for png, caption in zip(pngs, captions, strict=True)
    )

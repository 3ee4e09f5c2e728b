"""The evidence of a visual report: frames that we render of a repair, or that came with a mechanism."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from grading.dataset.submissions import Evidence, Submission
from grading.records.base import Artifact
from grading.records.digests import canonical_hash
from grading.records.errors import PackageError
from grading.records.mechanisms import Rubric
from grading.records.package import Package
from grading.records.visual import Filmstrip, Frame, Still
from grading.render.comparisons import differences, sheet
from grading.render.fingerprints import renderer_digest
from grading.render.footage import program_paths, sample_footage
from grading.render.frames import render_frames
from grading.render.quality import current_quality
from grading.render.shots import Film
from grading.usd.scenes import read_scene
from grading.visual.rubrics import FRAME_COUNTS
from grading.visual.staging import SHARES, THUMBNAIL_SHOT, Cameras, place_cameras, shots_of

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
    film = Film(quality.frame_size, quality.samples)
    reference = read_scene(submission.reference, cache)
    key = canonical_hash([EVIDENCE_VERSION, renderer_digest(), submission.reference.digest])
    cameras = cache.fetch("cameras", key, Cameras, lambda: place_cameras(reference))
    expected = render_frames(reference, shots_of(reference, reference, cameras), film, cache)
    exhibits = Exhibits(_sweep_film(expected, cameras, evidence), unreadable=submission.unreadable)
    if exhibits.unreadable:
        return exhibits
    try:
        candidate = read_scene(submission.candidate, cache)
        found = render_frames(candidate, shots_of(candidate, reference, cameras), film, cache)
    except PackageError as error:
        exhibits.unreadable = str(error)
        return exhibits

    exhibits.candidate_film = _sweep_film(found, cameras, evidence)
    pairs = list(zip(expected, found, strict=True))[: len(cameras.stills)]
    for view, pair, difference in zip(cameras.stills, pairs, differences(pairs, cache), strict=True):
        still = Still(
            view=view,
            reference=evidence.keep(pair[0], ".png"),
            candidate=evidence.keep(pair[1], ".png"),
            silhouette_difference=difference.silhouette,
            colour_difference=difference.colour,
        )
        exhibits.stills.append(still)
    damaged = None
    with suppress(PackageError):  # The damage may be that it cannot be opened.
        broken = read_scene(submission.broken, cache)
        shot = shots_of(broken, reference, cameras)[THUMBNAIL_SHOT]
        [damaged] = render_frames(broken, [shot], film, cache)
    thumbnail = sheet(
        [damaged, found[THUMBNAIL_SHOT], expected[THUMBNAIL_SHOT]], 3, film.size * 2 // 3, cache
    )
    exhibits.thumbnail = evidence.keep(thumbnail, ".png")
    return exhibits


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


def _sweep_film(pngs: Sequence[bytes], cameras: Cameras, evidence: Evidence) -> Filmstrip:
    views = len(cameras.sweeps)
    prefixes = [f"Camera {view + 1}, " if views > 1 else "" for view in range(views)]
    captions = [f"{prefix}{share:.0%} of the range" for prefix in prefixes for share in SHARES]
    frames = _kept(pngs[len(cameras.stills) :], captions, evidence)
    return Filmstrip(frames=frames, views=views, rendered_by_us=True)


def _kept(pngs: Sequence[bytes], captions: Sequence[str], evidence: Evidence) -> tuple[Frame, ...]:
    return tuple(
        Frame(image=evidence.keep(png, ".png"), caption=caption)
        for png, caption in zip(pngs, captions, strict=True)
    )

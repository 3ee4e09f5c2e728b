"""The trusted picture of a package: the gallery's poster, and what an actor is shown."""

from grading.dataset.cache import NO_CACHE, Cache
from grading.render.cameras import framing
from grading.render.frames import render_frames
from grading.render.quality import current_quality
from grading.render.shots import Film, Shot
from grading.render.survey import survey
from grading.render.viewpoints import front
from grading.scene.model import Scene


def render_picture(scene: Scene, cache: Cache = NO_CACHE, size: int = 512) -> bytes:
    """A square PNG with a transparent background, from the front, in the authored pose."""
    surfaces = survey(scene)
    moving = [joint.body1 for joint in scene.joints if joint.freedoms and joint.body1]
    camera = framing(surfaces.outline([{}]), front(surfaces, moving), fill=0.92)
    film = Film(size, current_quality().samples, transparent=True)
    return render_frames(scene, [Shot(camera)], film, cache)[0]

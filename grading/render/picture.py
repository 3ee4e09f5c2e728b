"""The trusted picture of a package: the gallery's poster, and what an actor is shown."""

from grading.dataset.cache import NO_CACHE, Cache
from grading.render.cameras import Direction, framing
from grading.render.frames import render_frames
from grading.render.quality import current_quality
from grading.render.shots import Film, Shot
from grading.render.survey import Survey, survey
from grading.render.viewpoints import front
from grading.scene.model import Scene


def render_picture(scene: Scene, cache: Cache = NO_CACHE, size: int = 512) -> bytes:
    """A square PNG with a transparent background, from the front, in the authored pose."""
    surfaces = survey(scene)
    camera = framing(surfaces.outline([{}]), picture_side(scene, surfaces), fill=0.92)
    film = Film(size, current_quality().samples, transparent=True)
    return render_frames(scene, [Shot(camera)], film, cache)[0]


def picture_side(scene: Scene, surfaces: Survey) -> Direction:
    """Where the picture's camera stands. The viewer opens on the same side."""
    return front(surfaces, [joint.body1 for joint in scene.joints if joint.freedoms and joint.body1])

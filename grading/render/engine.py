"""The sandbox's engines for this layer. The process that asks for a frame never loads Mitsuba."""

from grading.sandbox.engines import Engine

MITSUBA = Engine("grading.render.confined.tracing")
PILLOW = Engine("grading.render.confined.footage", "grading.render.confined.comparing")

"""What the fork server does once, so that no job has to."""

from pxr import Usd

import grading.usd.confined.assembly  # noqa: F401

Usd.SchemaRegistry()

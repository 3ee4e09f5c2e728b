"""The worker: `celery -A simrepair_site worker`. It also keeps the index up to date."""

import os

import django
from celery.signals import worker_ready

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "simrepair_site.settings")
django.setup()

from gallery.tasks import app  # noqa: E402
from gallery.watching import start_watching  # noqa: E402

__all__ = ["app"]

worker_ready.connect(start_watching)

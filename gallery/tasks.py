"""Celery's part: a message only wakes a worker, so one that is lost or doubled changes nothing."""

import logging

from celery import Celery
from django.db import close_old_connections
from kombu.exceptions import OperationalError

from gallery.jobs import CORES, run_ready_jobs

logger = logging.getLogger(__name__)

app = Celery("simrepair")
app.config_from_object("django.conf:settings", namespace="CELERY")
# A prefork child cannot be trusted with children of its own, and the heavy work happens in the sandbox anyway.
app.conf.update(worker_pool="threads", worker_concurrency=CORES + 1)


@app.task(name="simrepair.work")  # type: ignore[untyped-decorator]
def work() -> None:
    if not work.request.is_eager:
        close_old_connections()
    run_ready_jobs()


def wake_worker() -> None:
    try:
        work.apply_async(expires=60)
    except (OperationalError, OSError) as error:
        logger.warning("The broker is unreachable, so jobs wait for it: %s", error)

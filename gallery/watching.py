"""A worker's standing duty: pick up what is new in the folder, and wake workers for jobs that are ready."""

import logging
import threading
import time
from typing import NoReturn

from django.db import close_old_connections

from gallery.indexing.update import update_index
from gallery.jobs import CORES, queue_backlog
from gallery.models import Job
from gallery.tasks import wake_worker

logger = logging.getLogger(__name__)

SHORTEST_PAUSE_S = 1.0
LONGEST_PAUSE_S = 30.0


def start_watching(**_signal: object) -> None:
    threading.Thread(target=_watch, name="watcher", daemon=True).start()


def _watch() -> NoReturn:
    reported: set[str] = set()
    backlog_queued = False
    while True:
        started = time.thread_time()
        try:
            close_old_connections()
            problems = set(update_index().problems)
            for problem in sorted(problems - reported):
                logger.warning("Not indexed: %s", problem)
            reported = problems
            if not backlog_queued:
                queue_backlog()
                backlog_queued = True
            for _ in Job.objects.ready().values("pk")[:CORES]:
                wake_worker()
        except Exception:
            logger.exception("The index could not be updated. It will be tried again.")
        # Looking for changes takes a tenth of a core at most, however large the dataset.
        time.sleep(min(LONGEST_PAUSE_S, max(SHORTEST_PAUSE_S, 10 * (time.thread_time() - started))))

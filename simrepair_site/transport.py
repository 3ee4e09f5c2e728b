"""Celery's filesystem transport, made safe for a reader and a writer at once.

Kombu's own creates a file and then fills it. A worker that looks in between reads nothing, and dies.
"""

import time
import uuid
from pathlib import Path

from kombu.transport import filesystem
from kombu.utils.json import dumps

from grading.dataset.atomic import write_file


class Channel(filesystem.Channel):  # type: ignore[misc]
    supports_fanout = False  # Its tables of exchanges are written in the same way, and we broadcast nothing.

    def _put(self, queue: str, payload: object, **_options: object) -> None:
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        write_file(path, dumps(payload).encode(), durable=False)


class Transport(filesystem.Transport):  # type: ignore[misc]
    Channel = Channel

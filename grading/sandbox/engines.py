"""One fork server per engine, started on first use.

A fresh interpreter costs about half a second a job; a fork of one that has already imported the engine costs
milliseconds. `multiprocessing`'s fork server will not do: it keeps the parent's environment, keys included,
and unpickles what children send. This module imports little, so a command can start an engine first and
load the rest of itself meanwhile.
"""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

_ENVIRONMENT = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    # No thread may start before the fork.
    "PXR_WORK_THREAD_LIMIT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # A child's page faults cost as much as a small job. So use huge pages, and keep freed arrays for reuse.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4294967296",
}


def blocking_pair() -> tuple[socket.socket, socket.socket]:
    """Whatever the process's default timeout, which Celery sets at times. It would reach the child too."""
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(True)
    return pair


class Engine:
    """A set of modules to import once, and the process that has imported them."""

    _server: tuple[subprocess.Popen[bytes], socket.socket] | None

    def __init__(self, *preload: str) -> None:
        self._preload = preload
        self._forget()
        os.register_at_fork(after_in_child=self._forget)

    def start(self) -> socket.socket:
        """Start the server unless it is running, without waiting for it. Returns its control socket."""
        with self._lock:
            if self._server is None or self._server[0].poll() is not None:
                self._server = self._spawn()
            return self._server[1]

    def _spawn(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        ours, theirs = blocking_pair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "grading.sandbox.server", *self._preload],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=_ENVIRONMENT,
                cwd="/",
                start_new_session=True,  # Ctrl-C is the parent's to handle; the server ends with it.
            )
        return process, ours

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._server = None

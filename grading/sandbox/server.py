"""The fork server: forks a child for each pair of sockets that arrives on standard input.

The child reads its job from the first socket and answers on it. The server reports on the second how the
child ended, and kills the child if that socket closes early. It never reads a job, so none can harm it.
"""

import gc
import importlib
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import NoReturn

from grading.sandbox.child import ENDING, run_job
from grading.sandbox.confinement import rehearse


def serve(control: socket.socket) -> NoReturn:
    woken, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    children: dict[int, socket.socket] = {}
    reported_s = time.process_time()
    while True:
        ready, _, _ = select.select([control, woken, *children.values()], [], [])
        for pid, status in children.items():
            if status in ready:
                os.kill(pid, signal.SIGKILL)
        if woken in ready:
            woken.recv(4096)
            reported_s = _reap(children, reported_s)
        if control in ready:
            _, handles, _, _ = socket.recv_fds(control, 1, 2)
            if not handles:
                os.killpg(0, signal.SIGKILL)
            channel, status_handle = handles
            children[_fork(channel)] = socket.socket(fileno=status_handle)


def _fork(channel: int) -> int:
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        signal.set_wakeup_fd(-1)
        # Keep only the job's socket: the others lead to the server and to other jobs.
        os.dup2(channel, 0)
        os.dup2(1, 2)
        os.closerange(3, 4096)
        run_job(socket.socket(fileno=0))
    finally:
        os._exit(0)


def _reap(children: dict[int, socket.socket], reported_s: float) -> float:
    """A child's CPU time includes the server's own since the last report. Returns the total reported."""
    while children:
        pid, status, usage = os.wait4(-1, os.WNOHANG)
        if pid == 0:
            break
        own_s = time.process_time() - reported_s
        reported_s += own_s
        cpu_s = usage.ru_utime + usage.ru_stime + own_s
        ending = ENDING.pack(os.waitstatus_to_exitcode(status), cpu_s, usage.ru_maxrss)
        with children.pop(pid) as report, suppress(OSError):
            report.sendall(ending)
    return reported_s


if __name__ == "__main__":
    gc.disable()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    rehearse()
    gc.freeze()  # A collection in a child would otherwise copy every page that the imports filled.
    gc.enable()
    serve(socket.socket(fileno=0))

"""Run a function in a limited child, and turn however it ends into a result or a clear error."""

import pickle
import signal
import socket
import struct
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from grading.records import wire
from grading.records.errors import BadInputError, HostError, PackageError
from grading.records.limits import Limits, current_limits, setting_name
from grading.sandbox.child import ENDING, HEADING, Answer, Job
from grading.sandbox.confinement import Confinement
from grading.sandbox.engines import Engine, blocking_pair

T = TypeVar("T")

_ERRORS = {Answer.REFUSAL: BadInputError, Answer.PACKAGE_FAULT: PackageError, Answer.HOST_FAULT: HostError}


@dataclass
class Meter:
    """What children and their fork server used, which `os.times` does not count."""

    cpu_seconds: float = 0.0
    peak_rss: int = 0


_meters: dict[int, Meter] = {}


@contextmanager
def metered() -> Iterator[Meter]:
    meter = Meter()
    _meters[id(meter)] = meter
    try:
        yield meter
    finally:
        del _meters[id(meter)]


def run(
    engine: Engine,
    function: str,
    *arguments: object,
    returns: type[T],
    reads: Sequence[Path] = (),
    writes: Sequence[Path] = (),
    cpu_seconds: int | None = None,
) -> T:
    """Call `module:function` in a child that sees `reads`, `writes` and an empty working folder only.

    Raises `PackageError` when the input crashes the child or takes it past a limit, `HostError` when the
    machine is at fault, and any `BadInputError` that the function itself raises. Safe to call from threads.
    """
    limits = current_limits()
    limits = replace(limits, cpu_seconds=cpu_seconds or limits.cpu_seconds)
    try:
        with tempfile.TemporaryDirectory(prefix="simrepair-job-") as scratch:
            confinement = Confinement(
                reads=tuple(str(path.absolute()) for path in reads),
                writes=(scratch, *(str(path.absolute()) for path in writes)),
                limits=limits,
            )
            answer, exit_code, spent = _exchange(engine, Job(function, arguments, confinement, scratch))
    except OSError as error:
        raise HostError(f"The sandbox failed: {error.strerror}.") from error
    if exit_code != 0 or answer is None:
        raise _death(exit_code, spent, limits)
    return _result(*answer, returns, limits)


def _exchange(engine: Engine, job: Job) -> tuple[tuple[bytes, memoryview] | None, int, float]:
    channel, child_channel = blocking_pair()
    status, server_status = blocking_pair()
    with channel, status:
        with child_channel, server_status:
            socket.send_fds(engine.start(), [b"j"], [child_channel.fileno(), server_status.fileno()])
        answer = None
        # If the child hangs up, its ending says why.
        with channel, channel.makefile("rb") as stream, suppress(ConnectionError, struct.error):
            channel.sendall(pickle.dumps(job, protocol=pickle.HIGHEST_PROTOCOL))
            kind, length = HEADING.unpack(stream.read(HEADING.size))
            # numpy asks for huge pages, so receiving a large mesh takes few page faults.
            body = np.empty(min(length, job.confinement.limits.memory_bytes), np.uint8).data
            answer = (kind, body) if stream.readinto(body) == length else None
        ending = status.recv(ENDING.size, socket.MSG_WAITALL)
    if len(ending) != ENDING.size:
        raise HostError("The sandbox's fork server stopped.")
    exit_code, cpu_seconds, peak_rss = ENDING.unpack(ending)
    for meter in list(_meters.values()):
        meter.cpu_seconds += cpu_seconds
        meter.peak_rss = max(meter.peak_rss, peak_rss)
    return answer, exit_code, cpu_seconds


def _death(exit_code: int, cpu_seconds: float, limits: Limits) -> Exception:
    if exit_code == -signal.SIGXCPU or cpu_seconds >= limits.cpu_seconds:
        setting = setting_name("cpu_seconds")
        return PackageError(f"The package needs over {limits.cpu_seconds} s of CPU time ({setting}).")
    if exit_code == 0:
        return HostError("The job ended, but its answer did not arrive.")
    if exit_code == -signal.SIGALRM:
        return HostError(
            "The job ran out of wall-clock time before it used its CPU time: the host is stalled."
        )
    if exit_code in (-signal.SIGKILL, -signal.SIGTERM):
        return HostError("The job was killed from outside, perhaps for lack of memory.")
    cause = signal.Signals(-exit_code).name if exit_code < 0 else f"exit code {exit_code}"
    return PackageError(f"The package crashed the process that opened it, or exhausted its memory ({cause}).")


def _result(kind: bytes, body: memoryview, returns: type[T], limits: Limits) -> T:
    if kind == Answer.RESULT:
        try:
            return wire.decode(body, returns)
        except msgspec.DecodeError as error:
            raise PackageError(f"The package holds a value of the wrong kind: {error}.") from error
    if kind == Answer.OUT_OF_MEMORY:
        setting = setting_name("memory_bytes")
        raise PackageError(f"The package needs over {limits.memory_bytes:,} bytes of memory ({setting}).")
    message = bytes(body).decode(errors="replace")
    if kind in _ERRORS:
        raise _ERRORS[Answer(kind)](message)
    # The traceback names server paths, so it travels as a note: logs show it, reports do not.
    name, _, trace = message.partition("\n")
    failure = PackageError(f"The package could not be processed ({name}).")
    failure.add_note(trace)
    raise failure

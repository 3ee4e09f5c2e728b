"""A job's life inside its child process."""

import errno
import importlib
import os
import pickle
import socket
import struct
import traceback
from enum import Enum
from typing import NamedTuple

from grading.records import wire
from grading.records.errors import BadInputError, HostError, PackageError
from grading.sandbox.confinement import Confinement

ENDING = struct.Struct("=idq")
"""How a child ended: exit code or negated signal, CPU seconds, and peak memory as `ru_maxrss` counts it."""

HEADING = struct.Struct("=cQ")
"""What a child sends first: its kind of `Answer`, and the length of the result or message that follows."""

_HOST_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE}


class Answer(bytes, Enum):
    RESULT = b"r"
    REFUSAL = b"b"
    PACKAGE_FAULT = b"p"
    EXCEPTION = b"x"
    OUT_OF_MEMORY = b"m"
    HOST_FAULT = b"h"


class Job(NamedTuple):
    function: str
    arguments: tuple[object, ...]
    confinement: Confinement
    scratch: str


def run_job(channel: socket.socket) -> None:
    answer, body = _attempt(channel)
    channel.sendall(HEADING.pack(answer.value, len(body)))
    channel.sendall(body)


def _attempt(channel: socket.socket) -> tuple[Answer, bytes]:
    try:
        job: Job = pickle.load(channel.makefile("rb"))  # The parent is trusted; the answer is not pickled.
        os.chdir(job.scratch)
        os.environ.update(TMPDIR=job.scratch, HOME=job.scratch, **job.confinement.limits.as_settings())
        job.confinement.enter()
        module, _, name = job.function.partition(":")
        function = getattr(importlib.import_module(module), name)
    except Exception as error:
        return Answer.HOST_FAULT, _text(f"The sandbox could not start a job: {error!r}")
    try:
        return Answer.RESULT, wire.encode(function(*job.arguments))
    except PackageError as error:
        return Answer.PACKAGE_FAULT, _text(error)
    except BadInputError as error:
        return Answer.REFUSAL, _text(error)
    except MemoryError:
        return Answer.OUT_OF_MEMORY, b""
    except Exception as error:
        if isinstance(error, HostError) or (isinstance(error, OSError) and error.errno in _HOST_ERRNOS):
            return Answer.HOST_FAULT, _text(error)
        return Answer.EXCEPTION, _text(f"{type(error).__name__}\n{traceback.format_exc()}")


def _text(message: object) -> bytes:
    return str(message).encode(errors="replace")

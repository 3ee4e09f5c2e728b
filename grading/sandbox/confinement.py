"""What a child gives up before it looks at its input: resources everywhere, files and network on Linux."""

import ctypes
import os
import resource
import signal
import struct
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grading.records.limits import Limits

# A child that gets a tenth of a core still finishes. One that gets less is on a failing host.
WALL_SECONDS_PER_CPU_SECOND = 10

# From linux/landlock.h and linux/prctl.h. The system calls have the same numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PR_SET_NO_NEW_PRIVS = 38
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_REG, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
_READ = _READ_FILE | _READ_DIR
_WRITE = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _REFER | _TRUNCATE
_FILE_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}

_libc = ctypes.CDLL(None, use_errno=True)


@dataclass(frozen=True)
class Confinement:
    """Paths are strings: after a fork, each new piece of Python that runs costs a copy of its pages."""

    reads: tuple[str, ...]
    writes: tuple[str, ...]
    limits: Limits

    def enter(self) -> None:
        """Irreversible. Landlock binds only threads that start later, so call this before any does."""
        cpu_seconds = self.limits.cpu_seconds
        signal.alarm(cpu_seconds * WALL_SECONDS_PER_CPU_SECOND)
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.limits.unpacked_bytes,) * 2)
        if sys.platform == "linux":
            # The engines reserve over 1 GB of address space on import, so the limit is headroom above that.
            resource.setrlimit(resource.RLIMIT_AS, (reserved_bytes() + self.limits.memory_bytes,) * 2)
        if landlock_version():
            _restrict(reads=(*runtime_paths(), *self.reads), writes=self.writes)


def rehearse() -> None:
    """Work out in the fork server what all its children need."""
    if sys.platform == "linux":
        landlock_version()
        runtime_paths()
        reserved_bytes()


@cache
def reserved_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


@cache
def landlock_version() -> int:
    """The kernel's Landlock ABI, or 0 where it has none."""
    return max(0, int(_libc.syscall(_CREATE_RULESET, None, 0, 1))) if sys.platform == "linux" else 0


@cache
def runtime_paths() -> tuple[str, ...]:
    """Libraries that a child may still have to load. Not the checkout, which may hold a dataset."""
    python = {sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")}
    python |= {
        sysconfig.get_config_var("LIBDIR"),
        *(entry for entry in sys.path if entry.endswith("-packages")),
    }
    system = {"/lib", "/lib64", "/usr/lib", "/etc/ld.so.cache", "/dev/urandom", "/sys/devices/system/cpu"}
    paths = [Path(__file__).parent.parent, *(Path(name) for name in python | system if name)]
    return tuple({str(path.resolve()) for path in paths if path.exists()})


def _restrict(reads: Iterable[str], writes: Iterable[str]) -> None:
    version = landlock_version()
    handled = (1 << _FILE_RIGHTS_BY_ABI.get(version, 16)) - 1
    tcp = 0b11 if version >= 4 else 0
    signals_and_sockets = 0b11 if version >= 6 else 0
    attributes = struct.pack("=QQQ", handled, tcp, signals_and_sockets)
    ruleset = _checked(_libc.syscall(_CREATE_RULESET, attributes, len(attributes), 0))
    grants = [(path, _READ if os.path.isdir(path) else _READ_FILE) for path in reads]  # noqa: PTH112
    grants += [(path, _WRITE & handled) for path in writes]
    for path, rights in grants:
        handle = os.open(path, os.O_PATH)
        _checked(_libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    _checked(_libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "Landlock refused a rule")
    return result

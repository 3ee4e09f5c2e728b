"""Mitsuba, set up for a fork server: scalar code only, and no threads."""

import os

# Both are read on import. We compile no kernels, and without these Dr.Jit loads LLVM and warns about HOME.
os.environ.update(DRJIT_CACHE_DIR="/", DRJIT_LIBLLVM_PATH="")

import drjit
import mitsuba as mi

mi.set_variant("scalar_rgb")
mi.set_log_level(mi.LogLevel.Error)
drjit.set_thread_count(0)  # Threads would not survive the fork. Callers run whole jobs side by side instead.

__all__ = ["mi"]

"""Compile kernels with numba, and cache the machine code under a digest of all the sources that it depends on.

Numba invalidates a cached function only when the function's own file changes. A kernel also contains functions,
constants and NamedTuple layouts from other files. Numba names cache files after a function's qualified name, so that
name is given a digest of those files as a suffix. Numba's settings, and thus the cache's location, are unchanged.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from .progress import report_progress

log = logging.getLogger(__name__)

SOURCE_PACKAGES = ("kernels", "snapshot")
"""The packages that the digest covers, in a kernel's top-level package. Kernels may use definitions from these only."""

# `_nrt=False` turns off reference counting, which kernels do not need since they allocate nothing. Numba does not
# document the option, but uses it for its own string and sort routines. With reference counting, every call of a helper
# updates an atomic counter for each array in its arguments, and filtering and ranking take 2 to 15 times as long, even
# with `inline="always"`. Results are the same without the option.
_COMPILER_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


_DIGEST_PREFIX = "_semlbd_"


@cache
def _compute_name_suffix(package_directory: Path) -> str:
    """Return a suffix with a short digest of this module and of the `SOURCE_PACKAGES` in `package_directory`."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for package in SOURCE_PACKAGES:
        for path in sorted((package_directory / package).glob("[!.]*.py")):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return _DIGEST_PREFIX + digest.hexdigest()[:16]


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate a kernel: it is compiled or loaded from the cache on its first call, and runs without the GIL."""
    function.__qualname__ += _compute_name_suffix(Path(function.__code__.co_filename).parents[1])
    try:
        return numba.njit(cache=True, nogil=True, **_COMPILER_OPTIONS)(function)
    except RuntimeError:
        # None of NUMBA_CACHE_DIR, the package's directory and the user's cache directory is writable.
        return numba.njit(nogil=True, **_COMPILER_OPTIONS)(function)


def compile_inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate a helper that is inlined into the kernels that call it. Python callers get the uncompiled function."""
    decorate: Any = register_jitable(forceinline=True, **_COMPILER_OPTIONS)
    return decorate(function)


def _remove_stale_cache_files(cache_directory: Path, current_digest: str) -> None:
    """Delete the kernels in `cache_directory` that were compiled from other sources than those of `current_digest`."""
    for path in cache_directory.glob(f"*{_DIGEST_PREFIX}*.nb[ci]"):
        if current_digest not in path.name:
            with suppress(OSError):
                path.unlink()


class _CacheMissListener(event.Listener):
    """When the process first compiles a kernel, reports the delay and deletes stale cache files."""

    def __init__(self) -> None:
        self._has_compiled = False

    def on_start(self, event: Any) -> None:
        dispatcher = event.data["dispatcher"]
        _, _, digest = dispatcher.py_func.__qualname__.partition(_DIGEST_PREFIX)
        if self._has_compiled or not digest:
            return
        self._has_compiled = True
        report_progress(log, "Compiling the engine for this machine. Later commands will not need to")
        if dispatcher.stats.cache_path:
            _remove_stale_cache_files(Path(dispatcher.stats.cache_path), digest)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CacheMissListener())

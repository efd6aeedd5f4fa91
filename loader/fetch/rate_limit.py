"""Space requests evenly, across the threads and processes that share a cache directory."""

import struct
import threading
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from .settings import Settings

DEFAULT_RATE = 3
API_KEY_RATE = 10
# Requests do not arrive as evenly as they are sent, so each interval is this much longer than the limit requires.
_INTERVAL_MARGIN = 1.11
_TIMESTAMP = struct.Struct("<d")


class RateLimiter:
    """A minimum interval between requests. The time of the last one is in a file, so it outlasts a killed process.

    Attributes:
        interval: The interval, in seconds.
    """

    def __init__(self, path: Path, rate: float) -> None:
        """Create a limiter that stays under `rate` requests per second, with its timestamp in the file `path`."""
        self.interval = _INTERVAL_MARGIN / rate
        self._path = path
        self._file_lock = FileLock(path.with_suffix(".lock"), poll_interval=0.01)
        self._thread_lock = threading.Lock()
        self._paused_until = time.monotonic()

    def acquire(self, sleep: Callable[[float], None]) -> None:
        """Block, by calling `sleep` with a number of seconds, until the caller may send one request."""
        with self._thread_lock:
            while (remaining_pause := self._paused_until - time.monotonic()) > 0:
                sleep(remaining_pause)
            with self._file_lock:
                self._path.touch()
                # The file is overwritten without truncation, so that a kill cannot leave it empty.
                with self._path.open("r+b") as file:
                    (last_time,) = _TIMESTAMP.unpack(file.read(_TIMESTAMP.size).ljust(_TIMESTAMP.size, b"\0"))
                    # The upper bound applies if the system clock was set back.
                    sleep(max(0, min(self.interval, last_time + self.interval - time.time())))
                    file.seek(0)
                    file.write(_TIMESTAMP.pack(time.time()))

    def pause(self, seconds: float) -> None:
        """Make every thread's next `acquire` wait until `seconds` from now."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)


class RateLimiters:
    """The limiters of one client. Requests with the API key have their own budget, and all others share one."""

    def __init__(self, settings: Settings) -> None:
        """Create the limiters, for NCBI's hosts and for mirrors, with the rate and the cache of `settings`."""
        directory = settings.cache_directory / "rate-limits"
        directory.mkdir(parents=True, exist_ok=True)
        self._limiters: dict[tuple[bool, bool], RateLimiter] = {}
        for has_api_key, limit in [(False, DEFAULT_RATE), (True, API_KEY_RATE)]:
            rate = settings.request_rate or limit
            self._limiters[True, has_api_key] = RateLimiter(directory / f"ncbi-{limit}.time", min(rate, limit))
            self._limiters[False, has_api_key] = RateLimiter(directory / f"mirror-{limit}.time", rate)

    def get_limiter(self, host: str, has_api_key: bool = False) -> RateLimiter:
        """Return the limiter for a request to `host`."""
        is_ncbi_host = f".{host.lower().rstrip('.')}".endswith(".nih.gov")
        return self._limiters[is_ncbi_host, has_api_key]

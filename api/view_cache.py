"""A cache of results that were computed from a GraphView. Threads may share it."""

import threading
import weakref
from collections.abc import Callable, Hashable

from ..lbd.graph_view import GraphView


class ViewCache[T]:
    """The most recently used results. A result is released with its view, so it must not refer to the view."""

    def __init__(self, max_size: int) -> None:
        """Keep at most `max_size` results."""
        self._max_size = max_size
        self._entries: dict[Hashable, tuple[T, weakref.ref[GraphView]]] = {}
        self._entries_lock = threading.Lock()
        self._computation_lock = threading.Lock()

    def get_result(self, view: GraphView, key: Hashable, compute_result: Callable[[], T]) -> T:
        """Return the result for `view` and `key`. If it is absent, call `compute_result`, in one thread at a time."""
        entry_key = (id(view), key)
        if entry := self._find_entry(entry_key):
            return entry[0]
        with self._computation_lock:
            if entry := self._find_entry(entry_key):
                return entry[0]
            # Evict first, so that the peak memory is that of `max_size` results.
            with self._entries_lock:
                for old_key in list(self._entries)[::-1][self._max_size - 1 :]:
                    self._entries.pop(old_key, None)
            result = compute_result()
            self._entries[entry_key] = (result, weakref.ref(view, lambda _: self._entries.pop(entry_key, None)))
            return result

    def _find_entry(self, entry_key: Hashable) -> tuple[T, weakref.ref[GraphView]] | None:
        """Return the entry for `entry_key` after marking it as the most recently used, or None."""
        with self._entries_lock:
            if entry := self._entries.pop(entry_key, None):
                self._entries[entry_key] = entry
            return entry

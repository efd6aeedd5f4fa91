"""The snapshots in a workspace, each in a directory that is named after its revision's fingerprint."""

import threading

from ...corpus.workspace_directory import WorkspaceDirectory
lazy from .model import Snapshot
lazy from .serialization import is_read_from, read_snapshot, write_snapshot


class SnapshotStore:
    """Opens and saves snapshots. It caches the last one that was opened, and threads may share it."""

    def __init__(self, directory: WorkspaceDirectory) -> None:
        """Use the snapshots of the workspace `directory`."""
        self._directory = directory
        self._cached: Snapshot | None = None
        self._lock = threading.Lock()

    def open_snapshot(self, fingerprint: str) -> Snapshot | None:
        """Return the snapshot with `fingerprint`, or None if it is missing or damaged.

        The same object is returned for as long as its files are unchanged, so other caches may compare identities.
        """
        path = self._directory.snapshots / fingerprint
        with self._lock:
            if self._cached and is_read_from(self._cached, path):
                return self._cached
            snapshot = read_snapshot(path)
            self._cached = snapshot or self._cached
            return snapshot

    def save_snapshot(self, snapshot: Snapshot) -> Snapshot:
        """Save `snapshot`, delete all others, and return it memory-mapped. The caller holds the write lock."""
        fingerprint = snapshot.metadata.fingerprint
        path = self._directory.snapshots / fingerprint
        write_snapshot(snapshot, path)
        self._directory.remove_other_snapshots(path)
        return self.open_snapshot(fingerprint) or snapshot

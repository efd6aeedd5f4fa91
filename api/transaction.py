"""The write path: commit a revision, publish it unless that can be deferred, and build its snapshot.

The snapshot comes last. Until it exists, readers keep the previous snapshot, which matches the previous graph; and a
missing snapshot tells the next command that a write was interrupted.
"""

import logging
from collections.abc import Callable

from ..corpus.errors import DatabaseError
from ..corpus.manifest import Manifest
from ..corpus.messages import Message
from ..corpus.progress import report_progress
from ..corpus.workspace_directory import WorkspaceDirectory
from ..lbd.snapshot.store import SnapshotStore
from ..loader.publish.backend import Neo4jBackend
lazy from ..lbd.snapshot.builder import build_snapshot
lazy from ..lbd.snapshot.model import Snapshot

log = logging.getLogger(__name__)

_STILL_PENDING = "{cause}\nThe change is saved, and will be published when Neo4j is next needed."


class RevisionWriter:
    """Keeps the graph and the snapshot consistent with the corpus."""

    def __init__(self, directory: WorkspaceDirectory, backend: Neo4jBackend, snapshots: SnapshotStore) -> None:
        """Write to the workspace `directory`, its server `backend` and its `snapshots`."""
        self._directory = directory
        self._backend = backend
        self._snapshots = snapshots

    def write_revision(self, build_revision: Callable[[Manifest], Manifest]) -> Manifest:
        """Make the next revision current, under the workspace's write lock.

        Args:
            build_revision: Takes the current manifest, and returns the next one, or the same if nothing changes.

        Returns:
            The manifest that is now current.

        Raises:
            WorkspaceError: Another process is writing.
            DatabaseError: Publication was refused, and nothing changed; or it failed, and the message says that the
                change is saved.
        """
        with self._directory.acquire_write_lock() as current:
            self._backend.validate_write(current)
            manifest = build_revision(current)
            is_unchanged = manifest == current and self._snapshots.open_snapshot(current.fingerprint) is not None
            if is_unchanged and (self._backend.can_defer(current) or self._backend.is_current(current)):
                return current
            try:
                self._commit_and_publish(current, manifest)
            except DatabaseError as error:
                if self._directory.read_manifest().revision != manifest.revision:
                    raise
                self._write_snapshot(manifest)
                raise DatabaseError(_STILL_PENDING, cause=error.message) from error
            self._write_snapshot(manifest)
            return manifest

    def rebuild(self) -> None:
        """Publish the whole graph again, and write a new snapshot.

        Raises:
            WorkspaceError: Nothing is loaded, or another process is writing.
            DatabaseError: Publication was refused or failed.
        """
        self._directory.require_manifest()
        with self._directory.acquire_write_lock() as manifest:
            self._backend.publish(manifest, rebuild=True)
            self._write_snapshot(manifest)

    def recover_snapshot(self, manifest: Manifest) -> Snapshot:
        """Finish the write of `manifest`, whose snapshot is missing or damaged. The caller holds the write lock.

        The snapshot needs no server, so a failure to publish is only logged.
        """
        report_progress(log, "Finishing an interrupted change")
        try:
            if not (self._backend.can_defer(manifest) or self._backend.is_current(manifest)):
                self._backend.publish(manifest)
        except DatabaseError as error:
            log.warning(Message(_STILL_PENDING, cause=error.message))
        return self._write_snapshot(manifest)

    def _commit_and_publish(self, current: Manifest, manifest: Manifest) -> None:
        def commit() -> None:
            self._backend.initialize_record(current)
            self._directory.commit(manifest)

        if self._backend.can_defer(manifest):
            commit()
            # A server that was started just before the commit serves the old revision, so check again.
            if self._backend.can_defer(manifest):
                return
        self._backend.publish(manifest, commit=commit)

    def _write_snapshot(self, manifest: Manifest) -> Snapshot:
        return self._snapshots.save_snapshot(build_snapshot(self._directory, manifest))

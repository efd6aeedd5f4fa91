"""The workspace's directory: its layout, its write lock, and the switch from one revision to the next."""

import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from .errors import WorkspaceError
from .io.atomic_write import find_entries, remove_path, remove_temporary_files, reserve_temporary_path
from .io.checksummed_directory import remove_checksummed_directory, verify_checksums
from .manifest import DIGEST_PATTERN, MANIFEST_FILE, Manifest
from .messages import Operation, Parameter
from .progress import report_progress
from .publication_record import MANAGED_SERVER, PublicationRecord

log = logging.getLogger(__name__)

# A reader that has waited for one write holds the lock for a moment, which must not make the next write fail.
_LOCK_TIMEOUT_SECONDS = 1
_PATH_PARAMETER = Parameter("Workspace.path")


class WorkspaceLockedError(WorkspaceError):
    """Another process is writing to the workspace."""


class WorkspaceDirectory:
    """The files of one workspace. The directory may also hold files of the user's, which are never touched.

    Attributes:
        path: The absolute path of the directory.
        sources: The directory of the loaded files' tables.
        revisions: The directory of the derived tables, with a subdirectory for each revision number.
        snapshots: The directory of the graph's arrays.
        models: The directory of trained models.
        neo4j: The home of the managed server.
        spill: The directory for DuckDB's temporary files.
        fetched: The directory of downloaded responses, and of the files that are built from them.
        publications: The record of the revision that each server holds.
    """

    def __init__(self, path: Path) -> None:
        """Use the directory at `path`, which need not exist."""
        self.path = path.expanduser().resolve()
        self.sources = self.path / "sources"
        self.revisions = self.path / "revisions"
        self.snapshots = self.path / "snapshots"
        self.models = self.path / "models"
        self.neo4j = self.path / "neo4j"
        self.spill = self.path / "spill"
        self.fetched = self.path / "fetched"
        self.publications = PublicationRecord(self.revisions / "published.json")
        self._scratch = self.path / "scratch"
        self._pid_file = self.path / "writer.pid"
        self._lock = FileLock(self.path / "writer.lock")

    def exists(self) -> bool:
        """Return whether the directory has a manifest."""
        return (self.path / MANIFEST_FILE).exists()

    def read_manifest(self) -> Manifest:
        """Return the current manifest. Raises WorkspaceError if it is missing or damaged."""
        if self.exists():
            return Manifest.read(self.path)
        if any(self.revisions.glob(f"*/{MANIFEST_FILE}")):
            raise WorkspaceError(
                "{path} is missing. Copy it from the directory with the highest number in {revisions}.",
                path=self.path / MANIFEST_FILE,
                revisions=self.revisions,
            )
        raise WorkspaceError(
            "There is no workspace at {path}. Create one with {fetch} or {load}, or name another with {parameter}.",
            path=self.path,
            fetch=Operation("fetch"),
            load=Operation("load"),
            parameter=_PATH_PARAMETER,
        )

    def is_loaded(self) -> bool:
        """Return whether the workspace exists and has a revision."""
        return self.exists() and self.read_manifest().revision > 0

    def require_manifest(self) -> Manifest:
        """Return the current manifest. Raises WorkspaceError if nothing is loaded."""
        manifest = self.read_manifest()
        if not manifest.revision:
            raise WorkspaceError(
                "Nothing is loaded in {path}. Load predications with {load}.", path=self.path, load=Operation("load")
            )
        return manifest

    def get_revision_path(self, number: int) -> Path:
        """Return the directory of the revision `number`."""
        return self.revisions / str(number)

    def read_previous_manifest(self, manifest: Manifest) -> Manifest | None:
        """Return the manifest before `manifest`, or None if it is missing or damaged. No operation requires it."""
        with suppress(FileNotFoundError, WorkspaceError):
            return Manifest.read(self.get_revision_path(manifest.revision - 1))
        return None

    def read_intact_revision(self, number: int) -> Manifest | None:
        """Return the manifest of the revision `number`, or None if any of its files is missing or damaged."""
        with suppress(FileNotFoundError, WorkspaceError):
            verify_checksums(self.get_revision_path(number))
            return Manifest.read(self.get_revision_path(number))
        return None

    def validate_path(self) -> None:
        """Raise WorkspaceError unless the directory is an intact workspace, or can become one."""
        if self.exists():
            self.read_manifest()
        else:
            self._refuse_foreign_files()

    @contextmanager
    def acquire_write_lock(self, *, wait: bool = False, timeout: float = _LOCK_TIMEOUT_SECONDS) -> Iterator[Manifest]:
        """Hold the exclusive write lock. A missing workspace is created, and removed again if it stays empty.

        Args:
            wait: Whether to wait for another writer instead of raising WorkspaceLockedError.
            timeout: The seconds for which the lock is tried before that error.

        Yields:
            The current manifest.

        Raises:
            WorkspaceError: The manifest is damaged, or the directory holds other files under semlbd's names.
        """
        is_new_directory = not self.path.exists()
        is_new_workspace = not self.exists()
        self.validate_path()
        self._acquire_lock(wait, timeout)
        try:
            if not self.exists():
                Manifest(id=uuid.uuid4().hex).save(self.path)
            self._pid_file.write_text(str(os.getpid()))
            self._remove_stale_files()
            yield self.read_manifest()
        finally:
            self._remove_stale_files()
            subdirectories = self._list_subdirectories()
            is_unused = is_new_workspace and not any(path.exists() and any(path.iterdir()) for path in subdirectories)
            if is_unused:
                for path in [*subdirectories, self._pid_file, self.path / MANIFEST_FILE]:
                    remove_path(path)
            self._lock.release()
            if is_unused:
                remove_path(Path(self._lock.lock_file))
                if is_new_directory:
                    with suppress(OSError):
                        self.path.rmdir()

    def commit(self, manifest: Manifest) -> None:
        """Atomically make the finished revision `manifest` the current one."""
        manifest.save(self.path)

    @contextmanager
    def create_scratch_directory(self) -> Iterator[Path]:
        """Yield a temporary directory on the workspace's disk. The caller holds the write lock."""
        with reserve_temporary_path(self._scratch / "files") as directory:
            directory.mkdir(mode=0o700, parents=True)
            yield directory

    def remove_other_snapshots(self, current_path: Path) -> None:
        """Delete every snapshot except `current_path`. A process that has one open keeps its memory-mapped files."""
        for directory in find_entries(self.snapshots, DIGEST_PATTERN):
            if directory != current_path:
                remove_checksummed_directory(directory)

    def _acquire_lock(self, wait: bool, timeout: float) -> None:
        try:
            self._lock.acquire(timeout=timeout)
        except Timeout:
            writer = f"process {self._pid_file.read_text()}" if self._pid_file.exists() else "another process"
            if not wait:
                raise WorkspaceLockedError(
                    "{path} is being changed by {writer}. Try again when it has finished.",
                    path=self.path,
                    writer=writer,
                ) from None
            report_progress(log, "Waiting for the workspace's write lock", detail=f"held by {writer}")
            self._lock.acquire()

    def _list_subdirectories(self) -> list[Path]:
        return [self.sources, self.revisions, self.snapshots, self.models, self.neo4j, self.spill, self._scratch]

    def _refuse_foreign_files(self) -> None:
        if self.path.is_file():
            raise WorkspaceError(
                "{path} is a file. A workspace is a directory: name another with {parameter}.",
                path=self.path,
                parameter=_PATH_PARAMETER,
            )
        reserved_paths = [*self._list_subdirectories(), self._pid_file]
        conflicts = [path.name for path in reserved_paths if path.exists(follow_symlinks=False)]
        # Locking truncates a lock file, so one with content belongs to another program.
        lock_files = [self.path / f"{name}.lock" for name in ("writer", "hidden", "starred")]
        conflicts += [path.name for path in lock_files if path.exists() and path.stat().st_size]
        if conflicts and not self.exists():
            raise WorkspaceError(
                "{path} holds '{name}' and no {manifest}, so it is not a workspace. Name another with {parameter}.",
                path=self.path,
                name=conflicts[0],
                manifest=MANIFEST_FILE,
                parameter=_PATH_PARAMETER,
            )

    def _remove_stale_files(self) -> None:
        """Delete what failed writers left, and the revisions and sources that nothing needs any more."""
        if not self.exists():
            return
        stored_paths = {*find_entries(self.revisions, "[0-9]+"), *find_entries(self.sources, DIGEST_PATTERN)}
        for directory in stored_paths - self._list_retained_paths():
            remove_checksummed_directory(directory)
        for directory in (self.sources, self.revisions, self.snapshots, self._scratch):
            remove_temporary_files(directory)
        # Hidden items and stars are written here too, without the write lock.
        remove_temporary_files(self.path, MANIFEST_FILE)
        for path in find_entries(self.spill, "[0-9]{1,9}-[0-9a-f]{32}"):
            if not psutil.pid_exists(int(path.name.partition("-")[0])):
                remove_path(path)

    def _list_retained_paths(self) -> set[Path]:
        current = self.read_manifest()
        # A deferred publication compares the current revision's tables with those of the published one.
        paths = {self.get_revision_path(self.publications.read_revision(MANAGED_SERVER) or current.revision)}
        # Readers may still be using the previous revision.
        for manifest in filter(None, [current, self.read_previous_manifest(current)]):
            paths.add(self.get_revision_path(manifest.revision))
            for source in manifest.sources:
                paths.update(self.sources / name for name in (source.id, source.completed) if name)
        return paths

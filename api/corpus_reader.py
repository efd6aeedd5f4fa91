"""Share one database among the short queries on a corpus, since opening it takes longer than most of them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..corpus.manifest import Manifest
from ..corpus.workspace_directory import WorkspaceDirectory
lazy from ..corpus import sql, tables
lazy from ..corpus.io.checksummed_directory import FileStats
lazy from ..corpus.sql import DuckDbConnection


class CorpusReader:
    """The views of the revision that was read last, with the metadata of its files. Threads may share it."""

    def __init__(self, directory: WorkspaceDirectory) -> None:
        """Read the corpus of the workspace `directory`."""
        self._directory = directory
        self._lock = threading.Lock()
        self._cached: tuple[tuple[Manifest, list[FileStats]], DuckDbConnection] | None = None

    @contextmanager
    def open_corpus(self, manifest: Manifest) -> Iterator[DuckDbConnection]:
        """Yield a connection like that of `tables.open_corpus`, in which the caller may create nothing."""
        source_stats = tables.verify_sources(self._directory, manifest.sources)
        key = (manifest, [*source_stats, tables.verify_revision_tables(self._directory, manifest)])
        with tables.translate_errors(self._directory):
            with self._lock:
                if self._cached is None or self._cached[0] != key:
                    # The previous database is released with its last cursor.
                    self._cached = (key, self._open_database(manifest))
                cursor = sql.create_cursor(self._cached[1])
            with cursor, sql.interrupt_on_signal(cursor):
                yield cursor

    def _open_database(self, manifest: Manifest) -> DuckDbConnection:
        db = sql.connect_with_spill(self._directory.spill)
        # The operating system caches the files' data already.
        db.execute("SET GLOBAL parquet_metadata_cache = true; SET GLOBAL enable_external_file_cache = false")
        tables.create_revision_views(db, self._directory, manifest, "main")
        return db

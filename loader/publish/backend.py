"""The Neo4j server of a workspace: the managed one, or an external one that the user runs."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import override

from ...corpus.manifest import Manifest, compute_digest
from ...corpus.publication_record import MANAGED_SERVER
from ...corpus.workspace_directory import WorkspaceDirectory
from ...cypher.browser_kit import write_browser_assets
from ...cypher.metadata_node import read_graph_state
from ...database import installer
from ...database.address import Address
from ...database.connection import Connection
from ...database.managed_server import ManagedServer
lazy from .external_publisher import publish_to_external, validate_database
lazy from .managed_publisher import publish_to_managed


class Neo4jBackend(ABC):
    """Connects to one server, publishes revisions to it, and records which revision it holds.

    Attributes:
        defers_first_revision: Whether a server that can defer a publication also defers that of the first revision.
    """

    def __init__(self, directory: WorkspaceDirectory, server_key: str) -> None:
        """Serve the workspace in `directory`. `server_key` identifies the server in its publication record."""
        self._directory = directory
        self._server_key = server_key
        self.defers_first_revision = False

    @abstractmethod
    def connect(self) -> AbstractContextManager[Connection]:
        """Return a connection to the graph in whatever state it is."""

    @abstractmethod
    def validate_write(self, manifest: Manifest) -> None:
        """Raise DatabaseError if a successor of `manifest` could not be published."""

    def keep_alive(self) -> AbstractContextManager[None]:
        """Return a context in which a server that `connect` started keeps running between connections."""
        return nullcontext()

    def can_defer(self, manifest: Manifest) -> bool:
        """Return whether publishing `manifest` may wait until the graph is next needed."""
        return False

    def is_pending(self, manifest: Manifest) -> bool:
        """Return whether `manifest` has yet to be published, according to the workspace. It opens no connection."""
        return self._read_published_revision() not in (None, manifest.revision)

    def is_current(self, manifest: Manifest) -> bool:
        """Return whether the graph holds `manifest`, as far as that is known without starting a server."""
        return not self.is_pending(manifest)

    def needs_publication_first(self, manifest: Manifest) -> bool:
        """Return whether `connect` would start a server only to find that its graph does not hold `manifest`."""
        return False

    def initialize_record(self, manifest: Manifest) -> None:
        """Create the publication record if there is none, before a successor of `manifest` is committed."""
        if self._read_published_revision() is None:
            self._directory.publications.write_revision(self._server_key, manifest.revision)

    def publish(self, manifest: Manifest, *, rebuild: bool = False, commit: Callable[[], None] = lambda: None) -> None:
        """Bring the graph to `manifest`. The caller holds the workspace's write lock.

        Args:
            manifest: The revision to publish.
            rebuild: Whether to write the whole graph again, even if it seems current.
            commit: Called after every check, and before the first write.

        Raises:
            DatabaseError: A check or a write failed.
        """

        def begin_write() -> None:
            commit()
            if rebuild:
                self._directory.publications.write_revision(self._server_key, 0)

        base = None if rebuild else self._find_base(manifest)
        self._write_graph(base, manifest, rebuild=rebuild, commit=begin_write)
        self._directory.publications.write_revision(self._server_key, manifest.revision)

    @abstractmethod
    def _write_graph(
        self, base: Manifest | None, manifest: Manifest, *, rebuild: bool, commit: Callable[[], None]
    ) -> None: ...

    def _read_published_revision(self) -> int | None:
        return self._directory.publications.read_revision(self._server_key)

    def _find_base(self, manifest: Manifest) -> Manifest | None:
        """Return the earlier revision that the graph most likely holds, if its files are intact."""
        published_revision = self._read_published_revision() or manifest.revision
        return self._directory.read_intact_revision(min(published_revision, manifest.revision - 1))


class ManagedBackend(Neo4jBackend):
    """The server that semlbd starts and stops. While it is stopped, publication is deferred."""

    def __init__(self, directory: WorkspaceDirectory) -> None:
        """Use the server in the workspace `directory`."""
        super().__init__(directory, MANAGED_SERVER)
        self.server = ManagedServer(directory.neo4j, write_browser_assets)
        self._session: ExitStack | None = None
        self._has_lease = False
        self._session_lock = threading.Lock()

    @override
    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with self._session_lock:
            if self._session and not self._has_lease:
                self._session.enter_context(self.server.acquire_lease())
                self._has_lease = True
        with self.server.open_read_only() as address, Connection(address) as connection:
            yield connection

    @override
    @contextmanager
    def keep_alive(self) -> Iterator[None]:
        with ExitStack() as self._session:
            try:
                yield
            finally:
                with self._session_lock:
                    self._session = None
                    self._has_lease = False

    @override
    def validate_write(self, manifest: Manifest) -> None:
        self.server.check_home()

    @override
    def can_defer(self, manifest: Manifest) -> bool:
        # By default the first revision is published at once, so that a failed download of Neo4j shows early.
        return (manifest.revision > 1 or self.defers_first_revision) and not self.server.find_process()

    @override
    def is_pending(self, manifest: Manifest) -> bool:
        return manifest.revision > 0 and (super().is_pending(manifest) or not self.server.has_store())

    @override
    def needs_publication_first(self, manifest: Manifest) -> bool:
        return self.is_pending(manifest) and not (self.server.has_store() and self.server.find_process())

    @override
    def _write_graph(
        self, base: Manifest | None, manifest: Manifest, *, rebuild: bool, commit: Callable[[], None]
    ) -> None:
        self.server.check_home()
        installer.fetch_all()
        commit()
        publish_to_managed(self._directory, self.server, base, manifest, rebuild=rebuild)


class ExternalBackend(Neo4jBackend):
    """A server that the user runs. Others may be reading it, so every revision is published at once."""

    def __init__(self, directory: WorkspaceDirectory, address: Address) -> None:
        """Use the server at `address` for the workspace `directory`."""
        super().__init__(directory, compute_digest(address.uri, address.database))
        self.address = address

    @override
    def connect(self) -> Connection:
        return Connection(self.address)

    @override
    def validate_write(self, manifest: Manifest) -> None:
        with self.connect() as connection:
            validate_database(connection, manifest)

    @override
    def is_current(self, manifest: Manifest) -> bool:
        with self.connect() as connection:
            state = read_graph_state(connection)
        return state is not None and state.matches_revision(manifest) and super().is_current(manifest)

    @override
    def _write_graph(
        self, base: Manifest | None, manifest: Manifest, *, rebuild: bool, commit: Callable[[], None]
    ) -> None:
        with self.connect() as connection:
            publish_to_external(self._directory, connection, base, manifest, rebuild=rebuild, commit=commit)

    @override
    def _find_base(self, manifest: Manifest) -> Manifest | None:
        # Only the managed server's revision is retained, and one server may have several addresses.
        return self._directory.read_intact_revision(manifest.revision - 1)

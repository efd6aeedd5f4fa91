"""Provide the current revision, as a snapshot and as a Neo4j connection: from a corpus, or from a server alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import override

from ..corpus.errors import DatabaseError
from ..corpus.messages import Operation
from ..corpus.workspace_directory import WorkspaceDirectory, WorkspaceLockedError
from ..cypher.metadata_node import GraphState, read_graph_state
from ..database.connection import Connection
from ..lbd.snapshot.store import SnapshotStore
from ..loader.publish.backend import Neo4jBackend
from .transaction import RevisionWriter
lazy from ..lbd.snapshot.model import Snapshot
lazy from ..lbd.snapshot.neo4j_export import export_snapshot


class GraphChangedError(DatabaseError):
    """A writer published while a question was being answered."""


class RevisionProvider(ABC):
    """The read path of a workspace."""

    def __init__(self, directory: WorkspaceDirectory, backend: Neo4jBackend, snapshots: SnapshotStore) -> None:
        """Read from the workspace `directory`, its server `backend` and its `snapshots`."""
        self._directory = directory
        self._backend = backend
        self._snapshots = snapshots

    @abstractmethod
    def load_snapshot(self, *, wait: bool = False) -> Snapshot:
        """Return the current revision's snapshot, after building it if it is missing.

        Args:
            wait: Whether to wait for a running writer. If not, the previous revision's snapshot may be returned.

        Raises:
            WorkspaceError: Nothing is loaded.
            DatabaseError: There is no corpus, and the server has no complete graph.
        """

    @contextmanager
    def connect(self, snapshot: Snapshot | None = None) -> Iterator[Connection]:
        """Yield a connection to a complete graph, after publishing the current revision if that is pending.

        Args:
            snapshot: The snapshot whose revision the graph must hold, or None for the current revision.

        Raises:
            GraphChangedError: On exit, if the graph changed or held another revision than `snapshot`.
        """
        with ExitStack() as stack:
            connection, state = self._open_graph(stack, snapshot)
            yield connection
            is_other_revision = snapshot is not None and snapshot.metadata.fingerprint != state.fingerprint
            if is_other_revision or read_graph_state(connection) != state:
                raise GraphChangedError("The graph changed while it was being read. Try again.")

    @abstractmethod
    def _open_graph(self, stack: ExitStack, snapshot: Snapshot | None) -> tuple[Connection, GraphState]:
        """Return a connection to a complete graph, which `stack` will close, and the graph's state."""


class LocalProvider(RevisionProvider):
    """Derives the snapshot and the graph from the workspace's corpus."""

    def __init__(
        self, directory: WorkspaceDirectory, backend: Neo4jBackend, snapshots: SnapshotStore, writer: RevisionWriter
    ) -> None:
        """Read as the base class does, and finish interrupted writes with `writer`."""
        super().__init__(directory, backend, snapshots)
        self._writer = writer

    @override
    def load_snapshot(self, *, wait: bool = False) -> Snapshot:
        manifest = self._directory.require_manifest()
        if snapshot := self._snapshots.open_snapshot(manifest.fingerprint):
            return snapshot
        previous = None if wait else self._directory.read_previous_manifest(manifest)
        fallback = self._snapshots.open_snapshot(previous.fingerprint) if previous else None
        try:
            with self._directory.acquire_write_lock(wait=fallback is None, timeout=0) as manifest:
                return self._snapshots.open_snapshot(manifest.fingerprint) or self._writer.recover_snapshot(manifest)
        except WorkspaceLockedError:
            assert fallback is not None
            return fallback

    @override
    def _open_graph(self, stack: ExitStack, snapshot: Snapshot | None) -> tuple[Connection, GraphState]:
        if graph := self._open_if_current(stack, snapshot):
            return graph
        with self._directory.acquire_write_lock(wait=True) as manifest:
            # The writer that held the lock may have published.
            if graph := self._open_if_current(stack, None):
                return graph
            self._backend.publish(manifest)
            if graph := self._open_if_current(stack, None):
                return graph
        raise GraphChangedError("The graph changed directly after it was published. Try again.")

    def _open_if_current(self, stack: ExitStack, snapshot: Snapshot | None) -> tuple[Connection, GraphState] | None:
        if self._backend.needs_publication_first(self._directory.require_manifest()):
            return None
        with ExitStack() as attempt:
            connection = attempt.enter_context(self._backend.connect())
            state = read_graph_state(connection)
            # The manifest is read after the server has started, since a writer defers until it sees the server.
            fingerprints = [self._directory.require_manifest().fingerprint, snapshot and snapshot.metadata.fingerprint]
            if not (state and state.complete and state.fingerprint in fingerprints):
                return None
            stack.enter_context(attempt.pop_all())
            return connection, state


class RemoteProvider(RevisionProvider):
    """Serves a workspace that has no corpus, only the address of a server that another workspace published to."""

    @override
    def load_snapshot(self, *, wait: bool = False) -> Snapshot:
        with ExitStack() as stack:
            connection, state = self._open_graph(stack, None)
            if snapshot := self._snapshots.open_snapshot(state.fingerprint):
                return snapshot
            stack.enter_context(self._directory.acquire_write_lock(wait=True))
            snapshot = self._snapshots.open_snapshot(state.fingerprint)
            return snapshot or self._snapshots.save_snapshot(export_snapshot(connection))

    @override
    def _open_graph(self, stack: ExitStack, snapshot: Snapshot | None) -> tuple[Connection, GraphState]:
        connection = stack.enter_context(self._backend.connect())
        state = read_graph_state(connection)
        uri = connection.address.uri
        if state is None:
            raise DatabaseError("There is no graph at {uri}. Publish one with {load}.", uri=uri, load=Operation("load"))
        if not state.complete:
            raise DatabaseError("The graph at {uri} is still being published. Try again later.", uri=uri)
        return connection, state

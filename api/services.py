"""Create and connect the objects that the methods of one `Workspace` share."""

from ..corpus.workspace_directory import WorkspaceDirectory
from ..database.address import Address
from ..lbd.graph_view_cache import GraphViewCache
from ..lbd.snapshot.store import SnapshotStore
from ..loader.publish.backend import ExternalBackend, ManagedBackend
from .corpus_reader import CorpusReader
from .providers import LocalProvider, RemoteProvider, RevisionProvider
from .transaction import RevisionWriter


class WorkspaceServices:
    """The components of a workspace.

    Attributes:
        directory: Its files.
        backend: Its Neo4j server.
        writer: Its write path.
        corpus: Its database for short queries.
        views: Its cache of filtered graphs.
    """

    def __init__(self, directory: WorkspaceDirectory, external_address: Address | None) -> None:
        """Use the server at `external_address`, or the managed server in `directory` if that is None."""
        self.directory = directory
        self.backend = ExternalBackend(directory, external_address) if external_address else ManagedBackend(directory)
        snapshots = SnapshotStore(directory)
        self.writer = RevisionWriter(directory, self.backend, snapshots)
        self.corpus = CorpusReader(directory)
        self.views = GraphViewCache(directory.models / "rankers")
        self._local_provider = LocalProvider(directory, self.backend, snapshots, self.writer)
        self._remote_provider = RemoteProvider(directory, self.backend, snapshots)

    @property
    def uses_external_server(self) -> bool:
        """Whether the server is the user's, and so may hold data that semlbd did not write."""
        return isinstance(self.backend, ExternalBackend)

    @property
    def is_remote_only(self) -> bool:
        """Whether the workspace has no corpus, only the address of a server. The first load changes that."""
        return self.uses_external_server and not self.directory.is_loaded()

    @property
    def provider(self) -> RevisionProvider:
        """The workspace's read path."""
        return self._remote_provider if self.is_remote_only else self._local_provider

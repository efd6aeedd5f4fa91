"""Publish a revision to the managed server: as a patch over Bolt, or as a new store from the offline importer."""

from typing import NamedTuple

from ...corpus.manifest import Manifest
from ...corpus.revision_metadata import RevisionMetadata
from ...corpus.revisions import compute_metadata
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import open_corpus
from ...corpus.workspace_directory import WorkspaceDirectory
from ...cypher.metadata_node import mark_complete, read_graph_state
from ...cypher.renderer import render_query
from ...database.connection import Connection
from ...database.managed_server import ManagedServer
from . import bolt_writer, import_writer, revision_diff


class CostModel(NamedTuple):
    """The time that a way of publishing takes on two cores, in seconds.

    Attributes:
        fixed: The time to write nothing.
        per_record: The time for each node or relationship.
        per_entry: The time for each statement or known triple in the lists of those.
    """

    fixed: float
    per_record: float
    per_entry: float

    def estimate_seconds(self, record_count: int, entry_count: int) -> float:
        """Return the time to write `record_count` nodes and relationships whose lists have `entry_count` entries."""
        return self.fixed + self.per_record * record_count + self.per_entry * entry_count


BOLT_COST = CostModel(0, 400e-6, 5e-6)
IMPORTER_COST = CostModel(8, 10e-6, 2e-6)

# A change to most papers is compared statement by statement only in a corpus of at most this many statements.
_MAX_FULL_COMPARISON = 1_000_000


def publish_to_managed(
    directory: WorkspaceDirectory, server: ManagedServer, base: Manifest | None, manifest: Manifest, *, rebuild: bool
) -> None:
    """Bring the managed graph to `manifest`. The caller holds the workspace's write lock.

    Args:
        directory: The workspace.
        server: Its managed server.
        base: The revision that the graph is expected to hold, or None to import a new store.
        manifest: The revision to publish.
        rebuild: Whether a new store also gets a new password.

    Raises:
        DatabaseError: The importer or the server failed.
    """
    with open_corpus(directory, manifest) as db:
        metadata = compute_metadata(db, manifest)
        should_patch = base is not None and server.has_store() and _is_patch_faster(db, directory, base, manifest)
        if base and should_patch and _try_patch(db, server, base, manifest, metadata):
            return
    with directory.create_scratch_directory() as scratch_directory:
        store = import_writer.build_store(directory, manifest, scratch_directory)
        with server.open_writable(store, reset_login=rebuild) as address, Connection(address) as connection:
            connection.write(render_query("publish/constraint"))
            if manifest.counts.known_triples:
                connection.write(render_query("publish/known_constraint"))
            mark_complete(connection, manifest, metadata)


def _is_patch_faster(db: DuckDbConnection, directory: WorkspaceDirectory, base: Manifest, manifest: Manifest) -> bool:
    if base.fingerprint == manifest.fingerprint:
        return True
    is_incremental = revision_diff.find_changed_papers(db, directory, base, manifest)
    if not is_incremental and max(base.counts.statements, manifest.counts.statements) > _MAX_FULL_COMPARISON:
        return False
    triple_count, statement_count = revision_diff.find_changed_triples(
        db, base, manifest, is_incremental=is_incremental
    )
    known_node_count, known_entry_count = revision_diff.find_changed_known_nodes(db)
    record_count = triple_count + known_node_count + revision_diff.count_changed_concepts(db)
    patch_seconds = BOLT_COST.estimate_seconds(record_count, statement_count + known_entry_count)
    counts = manifest.counts
    entry_count = counts.statements + 2 * counts.known_triples
    return patch_seconds <= IMPORTER_COST.estimate_seconds(counts.triples + counts.concepts, entry_count)


def _try_patch(
    db: DuckDbConnection, server: ManagedServer, base: Manifest, manifest: Manifest, metadata: RevisionMetadata
) -> bool:
    """Write the changes that `_is_patch_faster` found. Return False if the graph turns out not to hold `base`."""
    with server.open_writable() as address, Connection(address) as connection:
        state = read_graph_state(connection)
        if state is None:
            return False
        if not state.matches_revision(manifest):
            if base.fingerprint == manifest.fingerprint or not state.can_patch(base, manifest):
                return False
            bolt_writer.write_changes(db, manifest, connection)
        mark_complete(connection, manifest, metadata)
        return True

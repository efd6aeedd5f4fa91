"""Publish a revision over Bolt to a server that the user runs, without touching data that semlbd did not write."""

from collections.abc import Callable
from functools import partial

from ...corpus.errors import DatabaseError
from ...corpus.manifest import Manifest
from ...corpus.messages import Message, Operation
from ...corpus.revisions import compute_metadata
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import open_corpus
from ...corpus.workspace_directory import WorkspaceDirectory
from ...cypher.metadata_node import GraphState, mark_complete, read_graph_state
from ...cypher.renderer import render_query
from ...database.connection import MIN_NEO4J_VERSION, Connection
from . import bolt_writer, conflicts, revision_diff

_USE_EMPTY_DATABASE = Message(
    "Name an empty database with NEO4J_URI or NEO4J_DATABASE, or unset NEO4J_URI to use the managed server."
)


def validate_database(connection: Connection, manifest: Manifest, *, rebuild: bool = False) -> GraphState | None:
    """Check that the workspace of `manifest` may write to the database behind `connection`.

    Args:
        connection: The connection to the user's server.
        manifest: A revision of the workspace.
        rebuild: Whether the graph may go back to an earlier revision.

    Returns:
        The graph's state, or None if semlbd has not written to the database.

    Raises:
        DatabaseError: The database holds other data or a later revision, is read-only, or is too old.
    """
    state = read_graph_state(connection)
    uri = connection.address.uri
    if state is None and connection.read(render_query("publish/has_concepts"))[0]["found"]:
        raise DatabaseError(
            "The database at {uri} holds Concept nodes that semlbd did not write. {remedy}",
            uri=uri,
            remedy=_USE_EMPTY_DATABASE,
        )
    if state and state.workspace != manifest.id:
        raise DatabaseError(
            "The database at {uri} holds another workspace's graph. {remedy}", uri=uri, remedy=_USE_EMPTY_DATABASE
        )
    if state and state.revision > manifest.revision and not rebuild:
        raise DatabaseError(
            "The database at {uri} has revision {graph_revision}, and this copy of the workspace has only "
            "{workspace_revision}. Use the newer copy, or run {rebuild} to go back to this one.",
            uri=uri,
            graph_revision=state.revision,
            workspace_revision=manifest.revision,
            rebuild=Operation("db.rebuild"),
        )
    _probe_write_access(connection)
    return state


def publish_to_external(
    directory: WorkspaceDirectory,
    connection: Connection,
    base: Manifest | None,
    manifest: Manifest,
    *,
    rebuild: bool,
    commit: Callable[[], None],
) -> None:
    """Bring the graph behind `connection` to `manifest`. The caller holds the workspace's write lock.

    Args:
        directory: The workspace.
        connection: The connection to the user's server.
        base: The revision that the graph is expected to hold, or None to write every triple.
        manifest: The revision to publish.
        rebuild: Whether to write every triple even if the graph is current.
        commit: Called after every check, and before the first write.

    Raises:
        DatabaseError: A write failed, or it would destroy data of the user's.
    """
    with open_corpus(directory, manifest) as db:
        state = validate_database(connection, manifest, rebuild=rebuild)
        write_graph = None
        if rebuild or not (state and state.matches_revision(manifest)):
            write_graph = _plan_write(db, directory, connection, state, base, manifest)
        commit()
        if state and state.format == 1:
            connection.write(render_query("publish/retire_unlabelled_concepts"))
        if write_graph:
            write_graph()
        mark_complete(connection, manifest, compute_metadata(db, manifest))


def _probe_write_access(connection: Connection) -> None:
    try:
        (probe,) = connection.write(render_query("publish/probe"))
    except DatabaseError as error:
        raise DatabaseError(
            "{cause}\nPublishing needs Neo4j {version} or later, and the right to write.",
            cause=error.message,
            version=MIN_NEO4J_VERSION,
        ) from error
    if not probe["sound"]:
        raise DatabaseError(
            "The database at {uri} has a bug that gives relationships the wrong type. Update Neo4j.",
            uri=connection.address.uri,
        )


def _plan_write(
    db: DuckDbConnection,
    directory: WorkspaceDirectory,
    connection: Connection,
    state: GraphState | None,
    base: Manifest | None,
    manifest: Manifest,
) -> Callable[[], None]:
    """Return the function that writes `manifest`, after checking that it would not destroy data of the user's."""
    if base and state and state.can_patch(base, manifest):
        is_incremental = revision_diff.find_changed_papers(db, directory, base, manifest)
        revision_diff.find_changed_triples(db, base, manifest, is_incremental=is_incremental)
        revision_diff.find_changed_known_nodes(db)
        conflicts.check_patch(db, connection, state)
        return partial(bolt_writer.write_changes, db, manifest, connection)
    if state:
        conflicts.check_replacement(db, connection, is_current=state.matches_revision(manifest))
    return partial(bolt_writer.write_all, db, directory, manifest, connection)

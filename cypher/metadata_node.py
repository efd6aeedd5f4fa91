"""The `(:Semlbd)` node, which stores the graph's owner, its publication state and its revision's metadata."""

from dataclasses import dataclass

from ..corpus.errors import DatabaseError
from ..corpus.manifest import FORMAT, Manifest
from ..corpus.revision_metadata import RevisionMetadata
from ..database.connection import Connection
from .renderer import render_query


@dataclass(frozen=True)
class GraphState:
    """The publication state of a graph. The fields are properties of the `(:Semlbd)` node.

    Attributes:
        workspace: The id of the workspace that owns the graph.
        format: The workspace format that wrote it.
        revision: The number of the last revision that was published completely.
        fingerprint: The fingerprint of that revision, or "" if the graph has been cleared since.
        triples: The number of triples in that revision.
        complete: False while a publication is running, and after an interrupted one.
        pending: The fingerprint of the revision that such a publication writes.
    """

    workspace: str
    format: int = FORMAT
    revision: int = 0
    fingerprint: str = ""
    triples: int = 0
    complete: bool = False
    pending: str | None = None

    def matches_revision(self, manifest: Manifest) -> bool:
        """Return whether the graph is complete and has the content of `manifest`."""
        return self.complete and self.fingerprint == manifest.fingerprint

    def can_patch(self, base: Manifest, target: Manifest) -> bool:
        """Return whether writing the differences between `base` and `target`, perhaps again, completes the graph."""
        return self.fingerprint == base.fingerprint and (self.complete or self.pending == target.fingerprint)


def read_graph_state(connection: Connection) -> GraphState | None:
    """Return the state of the graph behind `connection`, or None if semlbd has not written to it.

    Raises:
        DatabaseError: A newer version of semlbd wrote the graph.
    """
    rows = connection.read(render_query("export/graph_state"))
    if not rows:
        return None
    state = GraphState(**{name: value for name, value in rows[0]["state"].items() if value is not None})
    if state.format > FORMAT:
        raise DatabaseError(
            "The graph at {uri} was written by a newer semlbd. Upgrade semlbd.", uri=connection.address.uri
        )
    return state


def read_metadata(connection: Connection) -> RevisionMetadata:
    """Return the metadata of the graph behind `connection`, which must be complete."""
    return RevisionMetadata.from_properties(connection.read(render_query("export/metadata"))[0]["properties"])


def mark_incomplete(connection: Connection, manifest: Manifest, *, is_clearing: bool) -> None:
    """Record that `manifest` is being published. `is_clearing` means that the old triples will all be deleted."""
    properties = {"workspace": manifest.id, "format": FORMAT, "complete": False, "pending": manifest.fingerprint}
    if is_clearing:
        properties["fingerprint"] = None
    connection.write(render_query("publish/metadata"), properties=properties)


def mark_complete(connection: Connection, manifest: Manifest, metadata: RevisionMetadata) -> None:
    """Record that the graph holds all of `manifest`, and store that revision's `metadata`."""
    properties = {"workspace": manifest.id, "format": FORMAT, "complete": True, "pending": None}
    connection.write(render_query("publish/metadata"), properties=properties | metadata.to_properties())

"""Read the concept nodes that a graph already has, before publishing changes them."""

from typing import NamedTuple

from ..corpus.semantic_types import get_group_label
from ..database.connection import Connection
from .renderer import render_query


class ConceptNode(NamedTuple):
    """A live or retired concept node.

    Attributes:
        element_id: Neo4j's id of the node.
        is_live: False for a retired concept.
        has_schema: Whether it has the properties by which semlbd recognises its own nodes.
        label: The group label that semlbd wrote along with the node's `types`, or None for a retired concept.
    """

    element_id: str
    is_live: bool
    has_schema: bool
    label: str | None


def read_concept_nodes(connection: Connection, ids: list[str] | None = None) -> dict[str, ConceptNode]:
    """Return nodes by concept id: every retired one, and the live ones in `ids`, or all if `ids` is None.

    If an id has both, the live node is returned.
    """
    (columns,) = connection.read(render_query("publish/concept_nodes", matches_all_concepts=ids is None), ids=ids)
    rows = zip(*(columns[name] for name in ("is_live", "id", "element_id", "has_schema", "types")), strict=True)
    return {
        concept_id: ConceptNode(element_id, is_live, has_schema, get_group_label(types) if is_live else None)
        for is_live, concept_id, element_id, has_schema, types in sorted(rows)
    }

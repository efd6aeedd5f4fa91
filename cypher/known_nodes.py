"""The `(:SemlbdKnown)` nodes, which store the known triples without any relationship.

There is one for each concept that has a known triple. Its parallel lists have an entry for each such triple.
"""

from datetime import date

from ..database.connection import Connection
from .renderer import render_query

UNDATED_NOT_BEFORE = date.min
"""The entry of `not_before` for an undated triple. A stored list cannot hold null."""


def read_known_counts(connection: Connection) -> dict[str, int]:
    """Return the number of entries of each `(:SemlbdKnown)` node by concept id, in ascending order of that number."""
    (columns,) = connection.read(render_query("export/known_counts"))
    return dict(zip(columns["id"], columns["triples"], strict=True))

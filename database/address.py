"""The URI and credentials of a Neo4j server."""

import os
from dataclasses import dataclass, field

from ..corpus.errors import DatabaseError


@dataclass(frozen=True)
class Address:
    """The URI and credentials of a Neo4j server.

    Attributes:
        uri: The server's URI, such as `bolt://localhost:7687`, without credentials.
        username: The user to log in as.
        password: That user's password, or "" to connect without authentication.
        database: The database's name, or None for the user's home database.
    """

    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None

    def __post_init__(self) -> None:
        """Raise DatabaseError if `uri` contains credentials, since error messages show the URI."""
        if "@" in self.uri:
            raise DatabaseError("Remove the credentials from NEO4J_URI, and set NEO4J_USERNAME and NEO4J_PASSWORD.")


def read_external_address() -> Address | None:
    """Return the address in the NEO4J_* environment variables, or None if NEO4J_URI is unset or empty."""
    uri = os.environ.get("NEO4J_URI")
    if not uri:
        return None
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )

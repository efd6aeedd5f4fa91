"""The known triples, on the current version of Neo4j."""

from support.contracts.known_triples import *  # noqa: F403

"""The contract of an external server, on the current version of Neo4j."""

from support.contracts.external_server import *  # noqa: F403

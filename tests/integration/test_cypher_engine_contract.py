"""The engine contract, on the Cypher engine."""

import pytest

from support.contracts.engines import *  # noqa: F403


@pytest.fixture
def engine(neo4j_environment):
    """The name of the engine under test."""
    return "cypher"

"""The ranker contract, on the Cypher engine."""

import pytest

from support.contracts.rankers import *  # noqa: F403


@pytest.fixture
def engine(external_neo4j):
    """The name of the engine under test."""
    return "cypher"

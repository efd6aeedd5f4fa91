"""The ranker contract, on the sparse engine."""

import pytest

from support.contracts.rankers import *  # noqa: F403


@pytest.fixture
def engine():
    """The name of the engine under test."""
    return "sparse"

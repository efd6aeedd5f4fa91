"""The Cypher engine against the reference implementation, on several random corpora."""

import pytest

from semlbd.database.connection import Connection
from support.assertions import (
    assert_later_rows_change_no_answer,
    assert_patterns_match_reference,
    assert_rankers_match_reference,
)

ENGINES = ["sparse", "cypher"]


def test_both_engines_match_reference(external_workspace, tmp_path):
    assert_rankers_match_reference(external_workspace, tmp_path, seed=1, engines=ENGINES)


def test_queries_match_reference_in_cypher_25(external_workspace, tmp_path, monkeypatch):
    """The managed server defaults to Cypher 5, but an external one may default to Cypher 25."""
    run_query = Connection._run_query
    monkeypatch.setattr(
        Connection,
        "_run_query",
        lambda self, mode, query, *arguments: run_query(self, mode, f"CYPHER 25 {query}", *arguments),
    )
    assert_rankers_match_reference(external_workspace, tmp_path, seed=3, engines=ENGINES)


def test_patterns_match_reference(external_workspace, neo4j_address, tmp_path):
    assert_patterns_match_reference(external_workspace, tmp_path, seed=1, address=neo4j_address)


@pytest.mark.parametrize("seed", range(2))
def test_later_statements_change_no_candidate(external_workspace, tmp_path, seed):
    assert_later_rows_change_no_answer(external_workspace, tmp_path, seed, ENGINES)

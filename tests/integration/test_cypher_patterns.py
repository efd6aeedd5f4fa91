"""Long and signed patterns in the Cypher engine, against the reference implementation."""

from support.contracts.patterns import assert_pattern_matches_reference, iterate_references
from support.graph import run_cypher


def test_patterns_match_reference(external_workspace, neo4j_address, tmp_path):
    for reference in iterate_references(external_workspace, tmp_path, seed=4, step_counts=[2, 4]):
        assert_pattern_matches_reference(external_workspace, reference, "cypher")

    question = reference.question
    a = next(start for start in sorted(reference.concepts) if reference.discover([start]))
    rows = run_cypher(neo4j_address, external_workspace.discover_cypher(a, question, drawn=True))
    assert [(row["id"], row["score"], row["linking_terms"]) for row in rows] == reference.discover([a])
    assert all(row["paths"] for row in rows)
    c = rows[0]["id"]
    rows = run_cypher(neo4j_address, external_workspace.connect_cypher(a, c, question, drawn=True))
    assert [tuple(row["ids"]) for row in rows] == [terms for terms, _ in reference.rank_paths([a], c)][:20]
    assert {node["cui"] for link in rows[0]["paths"] for node in link.nodes} == {a, *rows[0]["ids"], c}

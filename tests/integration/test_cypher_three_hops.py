"""Three hops and `hybrid` in the Cypher engine, against the reference implementation."""

from random import Random

import pytest

from semlbd.api import Question
from support.assertions import assert_connect_matches_reference, get_tuples
from support.factories import write_rows, write_text
from support.graph import run_cypher
from support.random_data import generate_rows
from support.reference import Reference

# A reaches C by two hops and D by three.
CHAIN = "subject,predicate,object,date\nA,CAUSES,B,2001\nB,CAUSES,C,2005\nD,TREATS,C,2003"


@pytest.mark.parametrize(
    "question",
    [
        Question(direction="natural", hops=3, before="2012", exclude_via=["Z"], max_via_degree=5, include_generic=True),
        Question(direction="natural", ranker="fisher", hops=3, exclude_types=["gngm"]),
    ],
    ids=Question.worded,
)
def test_three_hops_match_reference(external_workspace, neo4j_address, tmp_path, question):
    rows = generate_rows(Random(4), 60)
    external_workspace.load(write_rows(tmp_path / "rows.csv", rows))
    reference = Reference(rows, question)
    starts = sorted(reference.concepts)
    expected = [(start, *row) for start in starts for row in reference.discover([start])]
    assert {term_count > 0 for *_, term_count in expected} == {False, True}
    candidates = external_workspace.discover(starts, question, top=0, each=True, engine="cypher")
    assert get_tuples(candidates, "start", "id", "score", "linking_terms") == expected
    members = sorted({start for start, *_ in expected})[-2:]
    merged_candidates = external_workspace.discover(members, question, top=0, engine="cypher")
    assert get_tuples(merged_candidates, "id", "score", "linking_terms") == reference.discover(members) != []
    start, c = next((start, c) for start, c, _, term_count in expected if not term_count)
    for arguments in [([start], c, 0), ([start], c, 1), (members, merged_candidates["id"][0], 0)]:
        assert assert_connect_matches_reference(external_workspace, reference, *arguments, "cypher") > 0

    drawn_rows = run_cypher(neo4j_address, external_workspace.discover_cypher(start, question, drawn=True))
    assert [(row["id"], row["score"], row["linking_terms"]) for row in drawn_rows] == reference.discover([start])
    for row in drawn_rows:
        drawn_terms = {tuple(node["cui"] for node in path.nodes[1:-1]) for paths in row["paths"] for path in paths}
        two_hop_terms = {(b,) for b in reference.find_linking_terms([start], row["id"])}
        assert set() < drawn_terms <= (two_hop_terms or reference.find_three_hop_walks([start], row["id"]))


def test_printed_connect_query_has_three_hops_if_no_linking_term_exists(external_workspace, neo4j_address, tmp_path):
    external_workspace.load(write_text(tmp_path / "chain.csv", CHAIN))
    (row,) = run_cypher(neo4j_address, external_workspace.connect_cypher("A", "D", drawn=True))
    assert (row["b_id"], row["d_id"]) == ("B", "C")
    assert [[node["cui"] for node in path.nodes] for path in row["paths"]] == [list("ABCD")]
    assert run_cypher(neo4j_address, external_workspace.connect_cypher("A", "D", Question(hops=2))) == []


def test_check_finds_changed_weight_and_missing_third_hop(external_workspace, neo4j_address, tmp_path):
    external_workspace.load(write_text(tmp_path / "chain.csv", CHAIN))
    question = Question(hops=3)
    run_cypher(neo4j_address, "MATCH ()-[r:TREATS]->() SET r.dates = [date('2004-12-31')]")
    differences = external_workspace.check(question, sample=0).differences.query("start == 'A'")
    assert differences["id"].tolist() == ["C", "D"]
    assert differences["cypher"].tolist() == pytest.approx(differences["scipy"].tolist(), abs=1e-9)

    run_cypher(neo4j_address, "MATCH ()-[r:TREATS]->() DELETE r")
    differences = external_workspace.check(question, sample=0).differences.query("start == 'A'")
    assert differences.astype(object).fillna("missing").to_numpy().tolist() == [["A", "D", "missing", 0, "missing"]]

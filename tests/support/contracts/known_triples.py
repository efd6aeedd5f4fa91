"""Tests of the known triples that every supported version of an external Neo4j must pass. All data is synthetic."""

import pytest

from semlbd.api import Question, Workspace
from semlbd.cypher.browser_kit import render_kit_queries
from support.factories import write_text
from support.graph import read_graph_content, read_known_entries, run_cypher
from support.known_triples import (
    assert_graph_equals_full_publication,
    read_novelty_recipe,
    read_snapshot_known_triples,
    write_retractions,
)
from support.user_data import dump_graph

KNOWN_HEADER = "subject,subject_type,predicate,object,object_type,paper,date\n"
# C and D are the candidates of A.
LINK_ROWS = "A,phsu,INHIBITS,B,gngm,1,2001\nB,gngm,CAUSES,C,dsyn,2,2002\nB,gngm,CAUSES,D,dsyn,2,2002\n"


def discover_ids(workspace, address, start, **options):
    """Return the candidates of `start`, on which both engines, the printed query and `check` must agree."""
    question = Question(ranker="ltc", **options)
    ids = workspace.discover(start, question)["id"].tolist()
    assert workspace.discover(start, question, engine="cypher")["id"].tolist() == ids
    assert [row["id"] for row in run_cypher(address, workspace.discover_cypher(start, question))] == ids
    assert workspace.check(question, sample=0).mismatches == 0
    return ids


@pytest.mark.parametrize(
    ("date_text", "load_options", "expected_not_before"),
    [
        ("1999", {"predicates": ["INHIBITS", "CAUSES"]}, "1999-01-01"),
        ("1999", {"years": "2000-"}, "1999-01-01"),
        ("1999-13-45", {}, "0001-01-01"),
    ],
)
def test_filtered_or_rejected_row_makes_pair_known_but_is_no_relationship(
    external_workspace, neo4j_address, tmp_path, date_text, load_options, expected_not_before
):
    table = f"{KNOWN_HEADER}{LINK_ROWS}A,phsu,PREVENTS,C,dsyn,3,{date_text}"
    external_workspace.load(write_text(tmp_path / "table.csv", table), **load_options)
    assert read_known_entries(neo4j_address) == {
        "A": [("C", "PREVENTS", True, expected_not_before)],
        "C": [("A", "PREVENTS", False, expected_not_before)],
    }
    concepts, triples = read_graph_content(neo4j_address)
    assert set(concepts) == {"A", "B", "C", "D"}
    assert set(triples) == {("A", "INHIBITS", "B"), ("B", "CAUSES", "C"), ("B", "CAUSES", "D")}
    assert discover_ids(external_workspace, neo4j_address, "A") == ["D"]
    assert discover_ids(external_workspace, neo4j_address, "C", before=2003) == []

    guest = Workspace(tmp_path / "guest", neo4j_address)
    assert guest.discover("A")["id"].tolist() == ["D"]
    assert read_snapshot_known_triples(guest) == read_snapshot_known_triples(external_workspace) != []


def test_retracted_pair_is_known_from_its_date_for_concluding_predicates(external_workspace, neo4j_address, tmp_path):
    def run_kit_query(name, variable, concept):
        return run_cypher(
            neo4j_address, render_kit_queries()[name].replace(f"'' AS {variable}", f"'{concept}' AS {variable}")
        )

    table = f"{KNOWN_HEADER}{LINK_ROWS}A,phsu,TREATS,C,dsyn,3,2014-06\nD,dsyn,AFFECTS,A,phsu,3,2014-06"
    external_workspace.load(write_text(tmp_path / "table.csv", table), write_retractions(tmp_path / "r.txt", [3]))
    for options, expected_ids in [
        ({}, []),
        ({"before": "2014-06-01"}, ["C", "D"]),
        ({"before": "2014-06-02"}, []),
        ({"known": "links"}, ["C", "D"]),
    ]:
        assert discover_ids(external_workspace, neo4j_address, "A", **options) == expected_ids
    for start, options, expected_ids in [("C", {}, []), ("D", {}, ["A"]), ("C", {"before": 2014}, ["A"])]:
        assert discover_ids(external_workspace, neo4j_address, start, pattern="repurposing", **options) == expected_ids

    assert run_cypher(neo4j_address, read_novelty_recipe("C")) == [{"name": "D", "linking_terms": 1}]
    assert run_kit_query("open", "start", "A") == run_kit_query("closed", "start", "A") == []
    assert [row["c"]["cui"] for row in run_kit_query("time-slice", "start", "A")] == ["C", "D"]
    assert [row["path"].end_node["cui"] for row in run_kit_query("pattern", "disease", "")] == ["D"]

    run_cypher(neo4j_address, "MATCH (known:SemlbdKnown {concept: 'C'}) DELETE known")
    assert external_workspace.check(sample=1).differences.to_numpy().tolist() == [["C", "A", 1, 0, 1]]


def test_patches_equal_full_publication(external_workspace, neo4j_address, tmp_path):
    def assert_graph_has(expected_triples, expected_known_ids):
        assert set(read_graph_content(neo4j_address)[1]) == expected_triples
        assert set(read_known_entries(neo4j_address)) == expected_known_ids
        assert_graph_equals_full_publication(external_workspace, neo4j_address)

    links = {("A", "INHIBITS", "B"), ("B", "CAUSES", "C"), ("B", "CAUSES", "D")}
    external_workspace.load(write_text(tmp_path / "links.csv", KNOWN_HEADER + LINK_ROWS))
    external_workspace.hide(papers=["1"])
    assert_graph_has(links - {("A", "INHIBITS", "B")}, {"A", "B"})
    assert read_graph_content(neo4j_address)[0]["A"][1]["papers"] == 0

    retraction_file = write_retractions(tmp_path / "retractions.txt", [2])
    external_workspace.load(retraction_file)
    assert_graph_has(set(), {"A", "B", "C", "D"})
    guest = Workspace(tmp_path / "guest", neo4j_address)
    assert (guest.status().concepts, guest.status().triples) == (4, 0)
    assert read_snapshot_known_triples(guest) == read_snapshot_known_triples(external_workspace)

    external_workspace.unhide(papers=["1"])
    assert_graph_has({("A", "INHIBITS", "B")}, {"B", "C", "D"})
    external_workspace.unload(retraction_file)
    assert_graph_has(links, set())


def test_user_data_on_known_node_survives_its_triples(external_workspace, neo4j_address, tmp_path):
    external_workspace.load(write_text(tmp_path / "links.csv", KNOWN_HEADER + LINK_ROWS))
    external_workspace.hide(papers=["2"])
    expected_entries = read_known_entries(neo4j_address)
    run_cypher(
        neo4j_address,
        """MATCH (b:SemlbdKnown {concept: 'B'}), (c:SemlbdKnown {concept: 'C'})
        SET b.note = 'own' CREATE (:Note)-[:ABOUT]->(c)""",
    )
    expected_graph = dump_graph(neo4j_address)
    external_workspace.unhide(papers=["2"])
    external_workspace.db.rebuild()
    assert read_known_entries(neo4j_address) == {"B": [], "C": []}
    external_workspace.hide(papers=["2"])
    assert (read_known_entries(neo4j_address), dump_graph(neo4j_address)) == (expected_entries, expected_graph)

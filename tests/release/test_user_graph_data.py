"""User data in the graph of an external server survives every publication, and appears in no result."""

from datetime import date

from semlbd.database.connection import Connection
from support.contracts import external_server
from support.graph import read_graph_content, run_cypher
from support.user_data import get_labels


def test_only_items_with_user_data_are_retired(external_workspace, neo4j_address, base_file, extra_file):
    external_workspace.load(base_file)
    expected = read_graph_content(neo4j_address)
    external_workspace.load(extra_file)
    run_cypher(neo4j_address, "MATCH ()-[r]->({cui: 'd'}), (n {cui: 'labelled'}) SET r.note = 'bd', n:Place")
    external_workspace.unload(extra_file)
    retired_nodes = run_cypher(neo4j_address, "MATCH (n:SemlbdRetired) RETURN n.cui AS cui ORDER BY cui")
    assert retired_nodes == [{"cui": "d"}, {"cui": "labelled"}]
    assert get_labels(neo4j_address, "labelled") == {"SemlbdRetired", "Place"}
    _, triples = read_graph_content(neo4j_address)
    assert triples["b", "CAUSES", "d"] == {"note": "bd", "semlbd_retired": True}

    run_cypher(neo4j_address, "MATCH ()-[r]->({cui: 'd'}), (n {cui: 'labelled'}) REMOVE r.note, n:Place")
    external_workspace.db.rebuild()
    assert read_graph_content(neo4j_address) == expected
    assert run_cypher(neo4j_address, "MATCH (n:SemlbdRetired) RETURN n") == []


def test_unlabelled_concept_of_format_1_is_restored(external_workspace, neo4j_address, base_file, extra_file):
    external_workspace.load(base_file)
    run_cypher(neo4j_address, "MATCH (metadata:Semlbd) SET metadata.format = 1")
    run_cypher(
        neo4j_address, "CREATE (:Note)-[:ABOUT]->({cui: 'd', name: 'd', types: ['dsyn'], generic: false, papers: 1})"
    )
    external_workspace.load(extra_file)
    assert get_labels(neo4j_address, "d") == {"Concept", "Disorder"}
    rows = run_cypher(neo4j_address, "MATCH (:Note)-->(:Concept)<-[r:CAUSES]-() RETURN r.date AS date")
    assert rows == [{"date": date(2003, 12, 31)}]


def test_user_data_survives_in_cypher_25(
    external_workspace, neo4j_address, base_file, extra_file, tmp_path, monkeypatch
):
    run_query = Connection._run_query

    def run_as_cypher_25(connection, mode, query, *arguments):
        return run_query(connection, mode, f"CYPHER 25 {query}", *arguments)

    monkeypatch.setattr(Connection, "_run_query", run_as_cypher_25)
    external_server.test_user_data_survives_every_command(
        external_workspace, neo4j_address, base_file, extra_file, tmp_path
    )

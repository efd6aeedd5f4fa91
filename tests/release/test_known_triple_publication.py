"""Known triples reach Neo4j by the importer, by a deferred patch and after an interruption. All data is synthetic."""

import re
from itertools import count
from random import Random

import neo4j

from semlbd.api import Question, Workspace
from semlbd.cypher.browser_kit import render_kit_queries
from support.factories import unpack_stored_workspace, write_rows, write_text
from support.fault_injection import interrupt_at_write
from support.graph import get_address, read_graph_content, read_known_entries, run_cypher
from support.known_triples import assert_graph_equals_full_publication, read_novelty_recipe, read_snapshot_known_triples
from support.random_data import generate_rows
from support.user_data import dump_graph

ALL_PREDICATES = Question(predicates="all", direction="either", before=2010)


def find_unknown_tokens(address, query):
    """Return the sorted labels and property keys in `query` of which the server at `address` warns."""
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        statuses = driver.execute_query(f"EXPLAIN {query}", routing_="r").summary.gql_status_objects
    return sorted(re.findall(r"`(\w+)` does not exist", " ".join(status.status_description for status in statuses)))


def test_import_and_deferred_patch_equal_bolt(
    external_workspace, neo4j_address, tmp_path, monkeypatch, caplog, request
):
    monkeypatch.setattr("semlbd.loader.publish.known_records._ENTRY_BATCH_SIZE", 7)
    monkeypatch.setattr("semlbd.lbd.snapshot.neo4j_export._TRIPLE_BATCH_SIZE", 7)
    caplog.set_level("INFO", "semlbd")
    first_path, second_path = (write_rows(tmp_path / f"{seed}.csv", generate_rows(Random(seed))) for seed in (1, 2))
    managed = Workspace(unpack_stored_workspace(2, tmp_path / "stored"))
    request.addfinalizer(managed.db.stop)
    address = get_address(managed.db.start())
    printed_query = managed.discover_cypher(managed.pairs(top=1).loc[0, "a"], Question(before=2020))
    for query in [printed_query, read_novelty_recipe("a"), render_kit_queries()["closed"]]:
        assert find_unknown_tokens(address, query) == []
    assert find_unknown_tokens(address, "MATCH (n:Missing) RETURN n.absent") == ["Missing", "absent"]
    managed.db.stop()

    caplog.clear()
    for path in (first_path, second_path):
        managed.load(path, years="2005-")
    patched_graph = dump_graph(get_address(managed.db.start()))
    assert "Importing" not in caplog.text
    assert managed.check(ALL_PREDICATES, sample=5).mismatches == 0

    managed.db.rebuild()
    assert "Importing" in caplog.text
    address = get_address(managed.db.status())
    assert dump_graph(address) == patched_graph

    for path in (first_path, second_path):
        external_workspace.load(path, years="2005-")
    assert read_known_entries(neo4j_address) == read_known_entries(address)
    guest = Workspace(tmp_path / "guest", address)
    guest.status()
    assert read_snapshot_known_triples(guest) == read_snapshot_known_triples(managed)
    assert len(read_snapshot_known_triples(guest)) > 7


def test_next_query_completes_known_triples_after_interruption_at_each_write(
    external_workspace, neo4j_address, chain_file, monkeypatch
):
    external_workspace.load(chain_file)
    external_workspace.hide(papers=["1"])
    expected_before = dump_graph(neo4j_address)
    external_workspace.hide(papers=["5"])
    expected_after = dump_graph(neo4j_address)
    commands = [
        (lambda: external_workspace.unhide(papers=["5"]), expected_before),
        (lambda: external_workspace.hide(papers=["5"]), expected_after),
    ]
    for write_index in count():
        interruption_flags = []
        for run_command, expected_graph in commands:
            interruption_flags.append(interrupt_at_write(monkeypatch, write_index, run_command))
            external_workspace.discover("a", engine="cypher")
            assert dump_graph(neo4j_address) == expected_graph
        if not any(interruption_flags):
            break
    assert write_index >= 6


def test_patch_merges_and_splits_ids(external_workspace, neo4j_address, tmp_path, monkeypatch):
    monkeypatch.setattr("semlbd.corpus.revision_builder._MAX_INCREMENTAL_FRACTION", 10)
    table = """
        subject,predicate,object,paper
        A,CAUSES,D000001,1
        C0000001,CAUSES,B,2
        B,PREVENTS,D000001,3
    """
    terms = "C0000001|ENG|P|L1|PF|S1|Y|A1||M1|D000001|MSH|MH|D000001|Synthetic disease|0|N||"
    terms_file = write_text(tmp_path / "MRCONSO.RRF", terms)
    external_workspace.load(write_text(tmp_path / "table.csv", table), predicates="CAUSES")
    expected_split = dump_graph(neo4j_address)
    external_workspace.load(terms_file)
    assert set(read_graph_content(neo4j_address)[1]) == {("A", "CAUSES", "C0000001"), ("C0000001", "CAUSES", "B")}
    assert set(read_known_entries(neo4j_address)) == {"B", "C0000001"}
    assert_graph_equals_full_publication(external_workspace, neo4j_address)
    external_workspace.unload(terms_file)
    assert dump_graph(neo4j_address) == expected_split


def test_vocabulary_replaces_names_and_group_labels(external_workspace, neo4j_address, chain_file, tmp_path):
    vocabulary_file = write_text(
        tmp_path / "vocabulary.csv", "id,name,type\na,Synthetic drug,phsu\nb,Synthetic gene,gngm"
    )
    external_workspace.load(chain_file)
    run_cypher(neo4j_address, "MATCH (a:Concept {cui: 'a'}) SET a:Place")
    expected_unloaded = dump_graph(neo4j_address)
    external_workspace.load(vocabulary_file)
    concepts, _ = read_graph_content(neo4j_address)
    assert [(labels, properties["name"]) for labels, properties in map(concepts.get, "abc")] == [
        ({"Concept", "Chemical", "Place"}, "Synthetic drug"),
        ({"Concept", "Gene"}, "Synthetic gene"),
        ({"Concept", "Ungrouped"}, "c"),
    ]
    external_workspace.unload(vocabulary_file)
    assert dump_graph(neo4j_address) == expected_unloaded

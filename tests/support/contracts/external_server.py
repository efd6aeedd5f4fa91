"""Tests that every supported version of an external Neo4j must pass."""

from datetime import date
from random import Random

import pytest

from semlbd.api import DatabaseError, Question, Workspace
from semlbd.cypher.browser_kit import render_kit_queries
from support.factories import write_rows, write_text
from support.graph import clear_graph, read_graph_content, run_cypher
from support.random_data import generate_rows
from support.user_data import ADD_USER_DATA_QUERY, HEADER, dump_graph, get_labels, read_user_data

UNFILTERED_QUESTION = Question(predicates="all", direction="either", include_generic=True)

# The placeholder is a pattern that binds the relationship `copy`.
COPY_RELATIONSHIP_QUERY = "MATCH (b {cui: 'b'})-[r]->(c {cui: 'c'}) CREATE %s SET copy = properties(r)"


def test_relationship_stores_statements_in_date_order(external_workspace, neo4j_address, tmp_path):
    table = """
        paper,date,subject,subject_type,predicate,object,section,importance,sentence
        u,,a,phsu;gngm;orch,TREATS,b,title,,Undated.
        y,2012,a,,TREATS,b,abstract,0.2,A year.
        m,2012-06,a,,TREATS,b,body,0.4,A month.
        d,2013-01-02,a,,TREATS,b,body,0.75,A day.
        y,2012,b,,CAUSES,c,body,,
    """
    external_workspace.load(write_text(tmp_path / "table.csv", table))
    concepts, triples = read_graph_content(neo4j_address)
    assert concepts["a"] == (
        {"Concept", "Chemical"},
        {"cui": "a", "name": "a", "types": ["gngm", "orch", "phsu"], "generic": False, "papers": 4},
    )
    assert triples["a", "TREATS", "b"] == {
        "paper": "m",
        "date": date(2012, 6, 30),
        "sentence": "A month.",
        "support": 4,
        "importance": 0.75,
        "important": True,
        "important_date": date(2013, 1, 2),
        "abstract_date": date(2012, 12, 31),
        "papers": ["m", "y", "d", "u"],
        "dates": [date(2012, 6, 30), date(2012, 12, 31), date(2013, 1, 2)],
        "spans": [30, 366, 1],
        "importances": [40, 20, 75, -1],
        "in_abstract": [False, True, False, True],
    }
    unscored_properties = triples["b", "CAUSES", "c"]
    assert unscored_properties["not_before"] == date(2012, 1, 1)
    assert not {"importance", "important", "abstract_date", "sentence"} & set(unscored_properties)


@pytest.mark.parametrize("seed", range(4))
def test_patched_graph_equals_rebuilt_graph(external_workspace, neo4j_address, tmp_path, seed):
    random = Random(seed)
    files = [write_rows(tmp_path / f"{index}.csv", generate_rows(random, 12)) for index in range(3)]
    external_workspace.load(files[0])
    external_workspace.load(*files[1:])
    external_workspace.score(from_files=True, threshold=0.3)
    external_workspace.unload(files[0])
    question = Question(predicates="all", direction="either", known="links")
    patched_graph = read_graph_content(neo4j_address)
    patched_pairs = external_workspace.pairs(question, top=0).to_dict()
    clear_graph(neo4j_address)
    external_workspace.db.rebuild()
    assert read_graph_content(neo4j_address) == patched_graph
    assert external_workspace.pairs(question, top=0).to_dict() == patched_pairs


def test_unloading_last_file_empties_graph(external_workspace, neo4j_address, chain_file):
    external_workspace.load(chain_file)
    assert external_workspace.unload(chain_file).triples == 0
    assert read_graph_content(neo4j_address) == ({}, {})
    assert external_workspace.count_pairs() == 0


def test_user_relationships_survive_rebuild_and_change_no_result(external_workspace, neo4j_address, chain_file):
    external_workspace.load(chain_file)
    run_cypher(
        neo4j_address,
        "MATCH (a {cui: 'a'}), (d {cui: 'd'}) CREATE (a)-[:CAUSES {note: 'user'}]->(d), (:Note)-[:ON]->(a)",
    )
    external_workspace.db.rebuild()
    count_query = "MATCH ()-[r]->() WHERE r.paper IS NULL RETURN count(r) AS relationship_count"
    assert run_cypher(neo4j_address, count_query) == [{"relationship_count": 2}]
    for engine in ["sparse", "cypher"]:
        assert external_workspace.discover("a", engine=engine)["id"].tolist() == ["d"]


def test_guest_workspace_reads_graph_without_corpus(external_workspace, neo4j_address, chain_file, tmp_path):
    external_workspace.load(chain_file)
    guest = Workspace(tmp_path / "guest", neo4j_address)
    assert guest.status().triples == 4
    assert guest.discover("a").equals(external_workspace.discover("a"))
    assert guest.evaluate(2005).gold.loc["all", "hits"] == 1
    assert guest.evaluate(2005).papers == {"before": 4, "after": 1, "astride": 0, "undated": 0}
    evidence = guest.evidence("c", "b")[["paper", "date", "sentence"]].fillna("")
    assert evidence.to_numpy().tolist() == [["2", "2002", "Two."], ["3", "2003", ""]]

    external_workspace.load(write_text(tmp_path / "more.csv", "subject,predicate,object\nb,CAUSES,e"))
    assert guest.discover("a")["id"].tolist() == ["e", "d"]


def collect_results(workspace, address, guest_directory):
    """Check the graph of `workspace`, and return the results of each kind of query that reads it at `address`."""
    guest = Workspace(guest_directory, address)
    assert workspace.check(UNFILTERED_QUESTION, sample=0).mismatches == 0
    return [
        workspace.discover("a", engine="cypher").to_dict(),
        guest.pairs(UNFILTERED_QUESTION, top=0).to_dict(),
        [guest.search(text)["id"].tolist() for text in ("own", "linked")],
        guest.evidence("a", "b").to_csv(),
        guest.evidence(paper="1").to_csv(),
        {name: len(run_cypher(address, query)) for name, query in render_kit_queries().items()},
    ]


def test_user_data_survives_every_command(external_workspace, neo4j_address, base_file, extra_file, tmp_path):
    external_workspace.load(base_file)
    expected_unloaded = collect_results(external_workspace, neo4j_address, tmp_path / "guest-1")
    external_workspace.load(extra_file)
    expected_loaded = collect_results(external_workspace, neo4j_address, tmp_path / "guest-2")
    run_cypher(neo4j_address, ADD_USER_DATA_QUERY)
    expected_data = read_user_data(neo4j_address)
    expected_graph = dump_graph(neo4j_address)
    assert list(map(len, expected_data)) == [7, 3, 7, 3, 1]

    commands = [
        (external_workspace.db.rebuild, expected_loaded),
        (lambda: external_workspace.unload(extra_file), expected_unloaded),
        (external_workspace.db.rebuild, expected_unloaded),
        (lambda: external_workspace.load(extra_file), expected_loaded),
        (lambda: external_workspace.score(from_files=True, threshold=0.3), None),
        (lambda: external_workspace.unload(base_file, extra_file), None),
        (external_workspace.db.rebuild, None),
        (lambda: external_workspace.load(base_file, extra_file), None),
        (lambda: external_workspace.score(from_files=True, threshold=0.5), expected_loaded),
    ]
    for index, (run_command, expected_results) in enumerate(commands):
        run_command()
        assert read_user_data(neo4j_address) == expected_data
        if expected_results:
            guest_directory = tmp_path / f"guest-after-{index}"
            assert collect_results(external_workspace, neo4j_address, guest_directory) == expected_results
        if expected_results is expected_loaded:
            assert dump_graph(neo4j_address) == expected_graph


@pytest.mark.parametrize("user_label", ["Place", "Gene"])
def test_group_label_update_preserves_user_labels(external_workspace, neo4j_address, base_file, tmp_path, user_label):
    gene_file = write_text(tmp_path / "gene.csv", HEADER + "9,2009,a,gngm;amas,CAUSES,c,dsyn,")
    external_workspace.load(base_file)
    run_cypher(neo4j_address, f"MATCH (a {{cui: 'a'}}) SET a:{user_label}")
    external_workspace.load(gene_file)
    external_workspace.db.rebuild()
    assert get_labels(neo4j_address, "a") == {"Concept", "Gene", user_label}
    external_workspace.unload(gene_file)
    assert get_labels(neo4j_address, "a") == {"Concept", "Chemical", user_label}
    concepts, _ = read_graph_content(neo4j_address)
    _, properties = concepts["a"]
    assert set(properties) == {"cui", "name", "types", "generic", "papers"}
    external_workspace.load(gene_file)
    external_workspace.unload(gene_file, base_file)
    assert get_labels(neo4j_address, "a") == {"SemlbdRetired", user_label}


@pytest.mark.parametrize(
    ("user_query", "command", "expected_item"),
    [
        ("CREATE (:Concept {cui: 'd', name: 'Own name'})", "load", "cui 'd'"),
        ("CREATE (:Concept {cui: 'own', generic: false, papers: 0})", "rebuild", "cui 'own'"),
        (COPY_RELATIONSHIP_QUERY % "(c)-[copy:CAUSED_BY]->(b)", "rebuild", "(c)-[:CAUSED_BY]->(b)"),
        (COPY_RELATIONSHIP_QUERY % "(b)-[copy:CAUSES]->(c)", "rebuild", "(b)-[:CAUSES]->(c)"),
        (COPY_RELATIONSHIP_QUERY % "(b)-[copy:CAUSES]->(c)", "load", "(b)-[:CAUSES]->(c)"),
        (COPY_RELATIONSHIP_QUERY % "(b)-[copy:CAUSES]->(c)", "unload", "(b)-[:CAUSES]->(c)"),
    ],
)
def test_conflict_with_user_data_raises_before_any_write(
    external_workspace, neo4j_address, base_file, extra_file, user_query, command, expected_item
):
    def read_state():
        metadata = run_cypher(neo4j_address, "MATCH (n:Semlbd) RETURN properties(n)")
        files = {path: path.read_bytes() for path in external_workspace.path.rglob("*") if path.is_file()}
        return dump_graph(neo4j_address), metadata, files

    external_workspace.load(base_file)
    run_cypher(neo4j_address, user_query)
    expected_state = read_state()
    commands = {
        "load": lambda: external_workspace.load(extra_file),
        "unload": lambda: external_workspace.unload(base_file),
        "rebuild": external_workspace.db.rebuild,
    }
    with pytest.raises(DatabaseError, match="Nothing was changed") as error:
        commands[command]()
    assert expected_item in str(error.value)
    assert "saved" not in str(error.value)
    assert read_state() == expected_state

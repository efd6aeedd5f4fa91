"""Cypher queries: printed, run without a corpus, timed out and interrupted."""

import signal
import subprocess
import sys
from random import Random
from textwrap import dedent

import pytest

from semlbd.api import DatabaseError, Question, Workspace
from support.assertions import get_marks, get_paths
from support.cli import JSON_FORMAT
from support.factories import write_rows
from support.graph import run_cypher
from support.processes import wait_until
from support.random_data import generate_question, generate_rows
from support.reference import Reference
from support.signed_relations import write_signed_relations


def test_evidence_for_paper_is_read_from_corpus_and_from_graph(pox_workspace, run_cli, neo4j_address, tmp_path):
    guest = Workspace(tmp_path / "guest", neo4j_address)
    for workspace in (pox_workspace, guest):
        evidence = workspace.evidence(paper="12")
        assert evidence["predicate"].tolist() == ["PROCESS_OF", "ADMINISTERED_TO"]
        assert set(evidence["link"]) == {"https://pubmed.ncbi.nlm.nih.gov/12/"}
    assert get_marks(guest.discover("Pox")) == get_marks(pox_workspace.discover("Pox"))
    rows = run_cli("evidence", "Fresh", "Enzyme", "--in-paper", "18", *JSON_FORMAT).json
    assert [row["sentence"] for row in rows] == ["It does not."]
    assert "No statements are from the paper '99'" in run_cli("evidence", "--in-paper", "99").err
    assert "--in-paper" in run_cli("evidence", "12").err


@pytest.mark.parametrize("seed", range(2))
def test_printed_cypher_matches_sparse_engine(external_workspace, neo4j_address, tmp_path, seed):
    random = Random(seed)
    rows = generate_rows(random)
    external_workspace.load(write_rows(tmp_path / "rows.csv", rows))
    external_workspace.hide(triples=[(rows[0]["subject"], rows[0]["predicate"], rows[0]["object"])])
    row_count = 0
    for _ in range(7):
        question = generate_question(random, rows, allow_leak=True)
        a, c = random.sample(sorted(Reference(rows, question).concepts), 2)
        candidates = external_workspace.discover([a, c], question)[["id", "name", "score", "linking_terms"]]
        discover_query = external_workspace.discover_cypher([a, c], question)
        assert run_cypher(neo4j_address, discover_query) == candidates.to_dict("records")
        expected_paths = get_paths(external_workspace.connect(a, c, question, top=3))
        connect_queries = external_workspace.connect_cypher(a, c, question, top=3).split(";\n\n")
        path_rows = [row for query in connect_queries for row in run_cypher(neo4j_address, query)]
        assert [tuple(row[key] for key in row if "name" not in key) for row in path_rows] == expected_paths
        row_count += len(candidates) + len(expected_paths)
    assert row_count > 0


def test_show_cypher_prints_executable_query(pox_workspace, run_cli, neo4j_address):
    discover_query = run_cli("discover", "Pox", "--top", "3", "--show-cypher").out
    assert len(run_cypher(neo4j_address, discover_query)) == 3
    connect_query = run_cli("connect", "Pox", "Fresh", "--show-cypher").out
    assert run_cypher(neo4j_address, connect_query)[0]["id"] == "Enzyme"


@pytest.fixture
def slow_query(pox_workspace, monkeypatch):
    """The text of a query that runs for hours, and replaces every discovery query."""
    query = "UNWIND range(1, 1000000) AS x UNWIND range(1, 1000000) AS y RETURN sum(x % y) AS slow_sum"
    monkeypatch.setattr("semlbd.lbd.engines.cypher.build_query", lambda *_, **__: (query, {}))
    return query


@pytest.mark.usefixtures("neo4j_environment")
def test_query_timeout_recommends_sparse_engine(pox_workspace, slow_query):
    with pytest.raises(DatabaseError, match=r"exceeded its timeout\. Use `engine='sparse'`.*`hops=2`"):
        pox_workspace.discover("Pox", engine="cypher", timeout=0.2)


@pytest.mark.usefixtures("neo4j_environment")
def test_query_out_of_memory_recommends_sparse_engine(pox_workspace, monkeypatch):
    # Neo4j adds the text to its memory total once for each row, though the heap holds only one copy.
    query = "UNWIND range(1, 100000) AS x WITH collect([x, $text]) AS items RETURN size(items)"
    monkeypatch.setattr("semlbd.lbd.engines.cypher.build_query", lambda *_, **__: (query, {"text": "x" * 10**6}))
    with pytest.raises(DatabaseError, match=r"ran out of memory in Neo4j\. Use `engine='sparse'`.*`hops=2`"):
        pox_workspace.discover("Pox", engine="cypher")


def test_sigint_cancels_query_on_server(pox_workspace, slow_query, neo4j_address):
    script = dedent(f"""
        import signal, semlbd.lbd.engines.cypher, semlbd.cli.main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        semlbd.lbd.engines.cypher.build_query = lambda *_, **__: ({slow_query!r}, {{}})
        semlbd.cli.main.main()
    """)
    command = [sys.executable, "-c", script, "discover", "Pox", "--engine", "cypher", "--timeout", "0"]

    def is_query_running():
        query = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery ENDS WITH 'slow_sum'"
        return bool(run_cypher(neo4j_address, query))

    with subprocess.Popen([*command, "-w", pox_workspace.path], stderr=subprocess.PIPE, text=True) as process:
        wait_until(is_query_running)
        process.send_signal(signal.SIGINT)
        try:
            _, stderr = process.communicate(timeout=120)
        finally:
            process.kill()
    assert "Traceback" not in stderr
    assert process.returncode == 130
    wait_until(lambda: not is_query_running())


@pytest.mark.usefixtures("neo4j_environment")
def test_cypher_engine_rejects_learned_ranker(pox_workspace, run_cli):
    result = run_cli("discover", "Pox", "--ranker", "learned", "--engine", "cypher")
    assert "--ranker learned runs only in the sparse engine" in result.err


def test_engines_agree_on_pattern_of_predicate_classes(external_workspace, tmp_path):
    external_workspace.load(write_signed_relations(tmp_path / "relations.csv"))
    expected_ids = ["biolink_inhibitor", "biored_inhibitor", "ctd_inhibitor", "pubtator_inhibitor"]
    question = Question(pattern="inhibits-a-cause")
    candidates = external_workspace.discover("disease", question, engine="cypher")
    assert candidates["id"].tolist() == expected_ids
    assert candidates.equals(external_workspace.discover("disease", question))

"""Publication to an external server: refusals, interruptions and damage."""

import socket
from dataclasses import replace

import pytest

from semlbd.api import Address, DatabaseError, Question, Workspace
from semlbd.corpus.revisions import build_rescored_revision
from semlbd.loader.publish import bolt_writer
from support.command_matrix import WRONG_PASSWORD
from support.factories import write_rows, write_text
from support.graph import clear_graph, read_graph_content, run_cypher


def test_revision_with_same_fingerprint_updates_only_metadata_node(external_workspace, neo4j_address, chain_file):
    def read_graph():
        relationship_ids = run_cypher(neo4j_address, "MATCH ()-[r]->() RETURN elementId(r) AS id ORDER BY id")
        return read_graph_content(neo4j_address), relationship_ids

    external_workspace.load(chain_file)
    directory = external_workspace._services.directory
    expected = read_graph()
    manifest = external_workspace._services.writer.write_revision(
        lambda current: build_rescored_revision(directory, current, current.scoring, None)
    )
    assert manifest.fingerprint == directory.read_previous_manifest(manifest).fingerprint
    assert run_cypher(neo4j_address, "MATCH (m:Semlbd) RETURN m.revision AS revision") == [{"revision": 2}]
    assert read_graph() == expected
    assert external_workspace.check(sample=0).mismatches == 0


def test_next_command_completes_interrupted_publication(
    external_workspace, neo4j_address, chain_file, tmp_path, monkeypatch
):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    external_workspace.load(chain_file)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(bolt_writer, "_drop_concepts", raise_interrupt)
        external_workspace.load(write_text(tmp_path / "more.csv", "subject,predicate,object\nd,CAUSES,e"))
    assert run_cypher(neo4j_address, "MATCH (m:Semlbd) RETURN m.complete AS complete") == [{"complete": False}]
    with pytest.raises(DatabaseError, match="still being published"):
        Workspace(tmp_path / "guest", neo4j_address).discover("a")
    assert external_workspace.discover("e", Question(ranker="fisher"))["id"].tolist() == ["c"]
    assert external_workspace.check(sample=0).mismatches == 0


@pytest.mark.parametrize(
    "damage_query",
    [
        "MATCH (:Concept {cui: 'c'})-[r]->(:Concept {cui: 'd'}) DELETE r",
        "MATCH (:Concept {cui: 'c'})-[r]->(:Concept {cui: 'd'}) SET r.date = date('2020-01-01')",
        "MATCH (c:Concept {cui: 'd'}) DETACH DELETE c",
    ],
)
def test_check_detects_damaged_graph_and_rebuild_repairs_it(run_cli, neo4j_environment, chain_file, damage_query):
    run_cli("load", chain_file)
    assert run_cli("check", "--all", "--format", "json").json["mismatches"] == 0
    run_cypher(neo4j_environment, damage_query)
    for sample_options in [["--all"], ["--sample", "1"]]:
        result = run_cli("check", "--before", "2005", *sample_options)
        assert result.code == 1
        assert ["d", "b", "0", "1", "0"] in [line.split() for line in result.out.splitlines()]
    assert run_cli("db", "rebuild").code == 0
    assert run_cli("check", "--all", "--before", "2005").code == 0


def test_load_rejects_database_with_foreign_graph(external_workspace, neo4j_address, chain_file, tmp_path):
    run_cypher(neo4j_address, "CREATE (:Concept {cui: 'foreign'})")
    with pytest.raises(DatabaseError, match="did not write"):
        external_workspace.load(chain_file)
    clear_graph(neo4j_address)
    Workspace(tmp_path / "other", neo4j_address).load(chain_file)
    expected = read_graph_content(neo4j_address)
    with pytest.raises(DatabaseError, match="another workspace"):
        external_workspace.load(chain_file)
    assert read_graph_content(neo4j_address) == expected
    assert not external_workspace.path.exists()


def test_load_with_unusable_server_creates_no_workspace(neo4j_address, chain_file, tmp_path):
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        unreachable_address = Address(f"bolt://127.0.0.1:{non_listening_socket.getsockname()[1]}")
        for address, message in [
            (replace(neo4j_address, password=WRONG_PASSWORD), "refused the login"),
            (unreachable_address, "cannot be reached"),
        ]:
            with pytest.raises(DatabaseError, match=message) as error:
                Workspace(tmp_path / "workspace", address).load(chain_file)
            assert WRONG_PASSWORD not in str(error.value)
            assert not (tmp_path / "workspace").exists()


def test_truncated_snapshot_is_rebuilt(external_workspace, chain_file):
    external_workspace.load(chain_file)
    next(external_workspace.path.glob("snapshots/*/subject.npy")).write_bytes(b"")
    assert external_workspace.discover("a")["id"].tolist() == ["d"]


def test_triple_with_64_451_papers_is_published_in_date_order(external_workspace, neo4j_address, tmp_path):
    """The most frequent triple of SemMedDB has about as many papers."""

    def build_rows(papers):
        triple = {"subject": "a", "predicate": "p", "object": "b"}
        return [{"paper": paper, "date": 1950 + paper % 70} | triple for paper in papers]

    external_workspace.load(write_rows(tmp_path / "many.csv", build_rows(range(64_450))))
    external_workspace.load(write_rows(tmp_path / "one.csv", build_rows([64_450])))
    _, triples = read_graph_content(neo4j_address)
    (properties,) = triples.values()
    assert properties["support"] == len(properties["dates"]) == 64_451
    assert properties["papers"] == sorted(map(str, range(64_451)), key=lambda paper: (int(paper) % 70, paper))

"""Fetch synthetic topics from the local server."""

import shutil
from datetime import date

import pytest

from semlbd.api import QuestionError, ServiceError, Workspace, WorkspaceError
from semlbd.loader.fetch import downloader, topic_download
from support.ncbi_server import Reply, create_document
from support.synthetic_topics import TOPIC, create_paper, create_papers

NOTICE = "Novelty is not assured"


@pytest.fixture
def server(ncbi_server):
    ncbi_server.add_documents(create_papers())
    return ncbi_server


def list_requested_pmids(server, service):
    """Return the PMIDs requested from `service` since `server.requests` was cleared, except by the self-check."""
    requests = server.get_requests(service)[1:]
    id_lists = [request.parameters.get("id") or request.parameters["pmids"] for request in requests]
    return sorted(int(pmid) for id_list in id_lists for pmid in id_list.split(","))


def has_notice(workspace, start, caplog):
    caplog.clear()
    workspace.discover(start)
    return NOTICE in caplog.text


def test_fetch_expands_topic_and_rerun_requests_nothing(server, run_cli, default_workspace):
    fetched = run_cli("fetch", TOPIC, "--format", "json").json

    # Oxygen is generic, and Ketamine has no paper outside the topic.
    terms = [(term["name"], term["support"], term["matches"]) for term in fetched["topic"]["linking_terms"]]
    assert terms == [("HBB", 3, 5), ("Hydroxyurea", 2, 3)]
    assert [fetched[key] for key in ("revision", "listed", "records", "annotated", "missing")] == [1, 13, 13, 13, 0]
    assert fetched["requests"] == len(server.requests)
    discovered = run_cli("discover", TOPIC, "--format", "json")
    assert {row["name"] for row in discovered.json} == {"Luspatercept", "Ruxolitinib", "Thalassemia"}
    assert NOTICE not in discovered.err + run_cli("discover", "HBB").err
    assert "`semlbd fetch Thalassemia`, or check one candidate with `semlbd pubmed Thalassemia CANDIDATE --count`" in (
        run_cli("discover", "Thalassemia").err
    )

    server.requests.clear()
    assert f"Next: semlbd discover '{TOPIC}'\n" in run_cli("fetch", TOPIC).out
    assert "count" not in run_cli("pubmed", "HBB", TOPIC, "--format", "json").json
    assert server.requests == []
    assert default_workspace.status().revision == 1
    assert run_cli("pubmed", "HBB", "Thalassemia", "--count", "--format", "json").json["count"] == 1


def test_resumed_fetch_requests_only_missing_papers(server, workspace, tmp_path, monkeypatch):
    expected = Workspace(tmp_path / "undisturbed").fetch(TOPIC)
    monkeypatch.setattr(downloader, "ANNOTATION_BATCH_SIZE", 3)
    monkeypatch.setattr(downloader, "CONCURRENT_REQUESTS", 1)

    def inject_faults(request):
        if request.parameters.get("pmids") == "1,2,3":
            server.scripted_replies.append(Reply(b'{"PubTator3": []}'))
        if request.parameters.get("pmids") == "10":
            server.scripted_replies.append(Reply(b"Forbidden", 403))

    server.on_request = inject_faults
    with pytest.raises(ServiceError, match=r"(?s)403.*resumes"):
        workspace.fetch(TOPIC)
    assert not workspace.exists()
    server.on_request = None
    server.requests.clear()
    resumed = workspace.fetch(TOPIC)

    assert list_requested_pmids(server, "pubtator") == [1, 2, 3, 10, 11, 12, 13]
    assert list_requested_pmids(server, "efetch") == [11, 12, 13]
    assert {source.id for source in resumed.files} == {source.id for source in expected.files}


def test_update_of_moved_workspace_takes_new_changed_and_missing_papers(server, workspace, tmp_path, caplog):
    server.add_documents([create_paper(15, "Ruxolitinib", "Sickle Cell Anemia")], is_annotated=False)
    first = workspace.fetch(TOPIC)
    assert (first.listed, first.records, first.annotated, first.missing) == (14, 14, 13, 1)
    assert "PubTator3 has no annotations for 1 of the 14 listed papers: 15." in caplog.text
    assert has_notice(workspace, TOPIC, caplog)

    moved = Workspace(shutil.move(workspace.path, tmp_path / "moved"))
    server.add_documents([create_paper(15, "Ruxolitinib", "Sickle Cell Anemia")])
    server.add_documents([create_paper(16, "Thalassemia", "Ketamine")], entered=date.today())
    server.add_documents([create_paper(17, "Hydroxyurea", "Thalassemia")], entered=date.today())
    server.retract_paper(11)
    server.requests.clear()
    updated = moved.fetch(TOPIC, update=True)

    # Papers 15 and 16 make Ruxolitinib and Ketamine linking terms.
    assert list_requested_pmids(server, "efetch") == [11, 14, 16, 17]
    assert list_requested_pmids(server, "pubtator") == [11, 14, 15, 16, 17]
    assert (updated.missing, len(updated.files)) == (0, len(first.files))
    assert moved.discover(TOPIC)["name"].tolist() == ["Thalassemia"]
    assert not has_notice(moved, TOPIC, caplog)


def test_notice_follows_cap_and_unload(server, workspace, caplog):
    capped = workspace.fetch(TOPIC, max_papers=4, expand=0)
    assert (capped.topic.matches, capped.listed, capped.topic.complete) == (10, 4, False)
    assert has_notice(workspace, TOPIC, caplog)

    complete = workspace.fetch(TOPIC, expand=0, co_mentions=True)
    assert [source.co_mentions for source in complete.files if source.format == "bioc"] == [True]
    assert not has_notice(workspace, TOPIC, caplog)

    server.requests.clear()
    workspace.fetch("HBB", expand=0)
    assert list_requested_pmids(server, "efetch") == list_requested_pmids(server, "pubtator") == [11, 12]
    assert server.get_requests("download") == []
    assert workspace.evidence(TOPIC, "HBB").query("predicate != 'COOCCURS_WITH'")["paper"].tolist() == ["1", "2", "3"]

    workspace.unload(next(workspace.path.glob("fetched/topics/sickle-cell-anemia-*")))
    assert has_notice(workspace, TOPIC, caplog)
    assert not has_notice(workspace, "HBB", caplog)
    workspace.pairs()
    assert NOTICE in caplog.text


def test_topic_without_concept_relations_or_vocabularies_says_so(ncbi_server, run_cli, default_workspace):
    ncbi_server.add_documents([create_document(1, "A synthetic survey of nurses.")])
    ncbi_server.files.clear()
    result = run_cli("fetch", "nurses")

    assert result.code == 0, result.err
    for expected in ("names no concept", "No linking term was found", "loaded without the vocabularies"):
        assert expected in result.err
    assert result.out.endswith("To find a start: semlbd search WORDS\n")


def test_refusals_come_before_any_download(server, workspace, monkeypatch):
    monkeypatch.setattr(topic_download, "MAX_TOPIC_PAPERS", 9)
    with pytest.raises(QuestionError, match=r"has 10 papers .* The limit is 9\. .*max_papers"):
        workspace.fetch(TOPIC)
    with pytest.raises(QuestionError, match=r"no papers for '\.\./\.\./absent'"):
        workspace.fetch("../../absent")
    for arguments in [{"query": " "}, {"query": TOPIC, "expand": -1}, {"query": TOPIC, "max_papers": 0}]:
        with pytest.raises(QuestionError, match="Invalid value"):
            workspace.fetch(**arguments)
    assert server.get_requests("download") == []

    notes_path = workspace.path.parent / "fetched" / "topics.json"
    notes_path.parent.mkdir()
    notes_path.write_text("notes")
    with pytest.raises(WorkspaceError, match="semlbd did not create it"):
        Workspace(workspace.path.parent).fetch(TOPIC)
    assert list(notes_path.parent.iterdir()) == [notes_path]

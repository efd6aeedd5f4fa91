"""Fetch from the local server: the real documents, a killed process, and failures at NCBI's rate."""

import subprocess
import sys
import threading
import time

from semlbd.api import Workspace
from semlbd.corpus.manifest import Manifest
from support.synthetic_topics import TOPIC, create_papers


def get_fingerprint(workspace):
    return Manifest.read(workspace.path).fingerprint


def test_two_commands_give_named_drugs_with_dated_sentences(
    ncbi_server, real_data_directory, run_cli, default_workspace
):
    ncbi_server.add_real_data(real_data_directory)
    fetched = run_cli("fetch", TOPIC, "--expand", "6", "--format", "json").json
    assert (fetched["topic"]["concepts"], fetched["topic"]["complete"], fetched["missing"]) == (["D000755"], True, 0)

    drugs = run_cli("discover", TOPIC, "--target-types", "phsu", "--format", "json").json
    assert len(drugs) >= 5
    for drug in drugs:
        assert drug["name"] != drug["id"]
        links = default_workspace.paths(TOPIC, [drug["id"]], top=1).links
        assert len(links) >= 2
        for link in links.itertuples():
            assert not default_workspace.evidence(link.source, link.target).dropna(subset=["date", "sentence"]).empty


def test_killed_fetch_resumes_through_failures_at_ncbi_rate(ncbi_server, workspace, tmp_path, monkeypatch):
    ncbi_server.add_documents(create_papers())
    workspace.fetch(TOPIC, expand=1)
    interrupted = Workspace(tmp_path / "interrupted")
    is_selecting_terms = threading.Event()
    is_killed = threading.Event()

    def block_term_selection(request):
        if request.parameters.get("term") == "hbb":
            is_selecting_terms.set()
            is_killed.wait()

    ncbi_server.on_request = block_term_selection
    program = f"from semlbd.api import Workspace; Workspace({str(interrupted.path)!r}).fetch({TOPIC!r}, expand=1)"
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        is_selecting_terms.wait(120)
        process.kill()
    is_killed.set()
    assert is_selecting_terms.is_set()

    # The earlier requests, at a higher rate, must leave the server's window of one second.
    time.sleep(1.1)
    ncbi_server.requests.clear()
    ncbi_server.rate = None
    ncbi_server.failure_rate = 1 / 3
    monkeypatch.delenv("SEMLBD_REQUEST_RATE")
    interrupted.fetch(TOPIC, expand=1)

    assert ncbi_server.failure_count > 0
    assert ncbi_server.get_requests("pubtator")[-1].parameters["pmids"] == "11,12"
    assert get_fingerprint(interrupted) == get_fingerprint(workspace)

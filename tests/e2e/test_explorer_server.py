"""The explorer's HTTP server."""

import json
import os
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest

from semlbd.api import Question, write_sample
from semlbd.explorer.server import serve_explorer
from support.browser import run_explorer
from support.factories import write_text
from support.workspaces import DRUG_TABLE


def create_client(url):
    """Return a client with the header that a browser adds to the page's requests."""
    headers = {"Sec-Fetch-Site": "same-origin"}
    return httpx.Client(base_url=url.partition("#")[0], headers=headers, trust_env=False, timeout=120)


def test_server_rejects_other_origins_and_invalid_requests(drug_workspace, tmp_path):
    pattern = write_text(tmp_path / "custom.toml", 'first = ["INHIBITS"]\nsecond = ["CAUSES"]')
    with (
        run_explorer(drug_workspace, "drug", "--before", "2005", "--pattern", pattern) as url,
        create_client(url) as client,
    ):
        bound_addresses = [
            connection.laddr.ip
            for connection in psutil.net_connections()
            if connection.laddr.port == urlsplit(url).port
        ]
        assert bound_addresses == ["127.0.0.1"]
        assert client.get("/", headers={"Host": "rebound.example"}).status_code == 400
        assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
        for headers in [{"Origin": "http://localhost:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}]:
            assert client.post("/api/hide", json={"concepts": ["Gene"]}, headers=headers).status_code == 403
        assert drug_workspace.hide().empty
        for path in ["/redoc", "/%2e%2e/app.py"]:
            assert client.get(path).status_code == 404

        fragment = parse_qs(urlsplit(url).fragment)
        question = {"before": fragment["before"][0], "pattern": json.loads(fragment["pattern"][0])}
        overview = client.post("/api/candidates", json={"starts": fragment["start"], "question": question}).json()
        assert [(row["id"], row["later"]) for row in overview["new"]] == [("Pox", "2009-12-31"), ("Rash", None)]

        for body, status, expected_message in [
            ({"starts": ["Drug"], "question": {"pattern": str(pattern)}}, 400, "Choose a built-in pattern"),
            (
                {"starts": ["Drug"], "question": {"ranker": "best"}},
                422,
                "“Ranking method” (under Options) is missing or has a value",
            ),
            (
                {"starts": ["Drug"], "question": {"min_papers": 0}},
                400,
                "0 for “Fewest papers for a link” (under Options). Expected an integer of at least 1",
            ),
            ({"starts": ["Drug"], "group": "Colours"}, 400, "Invalid value 'Colours'"),
            ({"starts": ["Drag"]}, 400, "The nearest are"),
            ({"starts": []}, 422, "starts"),
            ({"starts": ["Drug"], "question": {"targets": ["x" * 1000] * 3000}}, 413, "Shorten the list"),
        ]:
            response = client.post("/api/candidates", json=body)
            assert response.status_code == status
            assert expected_message in response.json()["error"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")
def test_server_rejects_requests_of_other_users(drug_workspace):
    request_script = (
        r"exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET /api/about HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3; head -1 <&3"
    )
    with run_explorer(drug_workspace) as url:
        for user, status in [(0, b"200"), (65534, b"403")]:
            assert status in subprocess.check_output(
                ["bash", "-c", request_script, str(urlsplit(url).port)], user=user, cwd="/"
            )


def test_sigint_leaves_no_daemon_thread(drug_workspace):
    initial_threads = set(threading.enumerate())
    serve_explorer(drug_workspace, 0, lambda _: signal.raise_signal(signal.SIGINT))
    assert not [thread for thread in set(threading.enumerate()) - initial_threads if thread.daemon]


def test_concurrent_clients_receive_correct_results_during_load(workspace, tmp_path):
    write_sample(tmp_path / "sample.csv", 20_000)
    workspace.load(tmp_path / "sample.csv")
    starts = workspace.discover(
        workspace.search("", top=0).query("not generic")["id"][:99], Question(before=2004), top=1, each=True
    )["start"][:20].tolist()
    top_candidates = [
        workspace.discover(a, Question(before=2004 + index, ranker="ltc"), top=1)["id"][0]
        for index, a in enumerate(starts)
    ]

    def send_requests(index):
        request = {"starts": [starts[index]], "question": {"before": 2004 + index, "ranker": "ltc"}}
        body = request | {"candidate": top_candidates[index]}
        with create_client(url) as client:
            for _ in range(3):
                client.post("/api/candidates", json=request).raise_for_status()
                for route in ["table", "star"]:
                    client.post(f"/api/{route}", json=body).raise_for_status()
                client.post("/api/evidence", json={"x": starts[index], "y": top_candidates[index]}).raise_for_status()
                assert client.post("/api/card", json=body).json()["ranking"]["rank"] == 1

    with run_explorer(workspace) as url, ThreadPoolExecutor(20) as pool:
        results = pool.map(send_requests, range(20))
        workspace.load(write_text(tmp_path / "more.csv", DRUG_TABLE))
        list(results)
    assert len(workspace.stars()) == 20


def test_explore_rejects_busy_port_and_unknown_start(drug_workspace, run_cli):
    with socket.create_server(("127.0.0.1", 0)) as busy_socket:
        assert (
            "Choose another --port"
            in run_cli("explore", "-w", drug_workspace.path, "--port", busy_socket.getsockname()[1]).err
        )
    assert "The nearest are" in run_cli("explore", "Drag", "-w", drug_workspace.path).err

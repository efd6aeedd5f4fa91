"""The routes that fetch a topic and load uploaded files."""

import os
import re
import socket
import subprocess
from contextlib import suppress

import psutil
import pytest

from semlbd.api.uploads import MAX_FILE_COUNT, MAX_TOTAL_BYTES
from semlbd.explorer.app import create_app
from support.blocked_downloads import block_downloads
from support.http_api import get_job, open_client, upload_file
from support.processes import wait_until
from support.synthetic_topics import TOPIC, create_papers

HEADER = "paper,date,subject,predicate,object\n"
FIRST_TABLE = f"{HEADER}1,2001,A,CAUSES,B\n2,2002,B,CAUSES,C\n".encode()
SECOND_TABLE = f"{HEADER}3,2003,B,CAUSES,D\n".encode()


def load_batch(client, batch, **options):
    client.post("import/load", json={"batch": batch, **options}).raise_for_status()
    wait_until(lambda: get_job(client)["state"] != "running")
    return get_job(client)


def find_worker():
    return next(child for child in psutil.Process().children(True) if "import_worker" in child.cmdline()[-1])


def test_upload_replaces_only_earlier_uploads_and_only_once_loaded(workspace):
    path = workspace.path / "uploaded" / "table.csv"
    with open_client(workspace) as client:
        assert not workspace.path.exists()
        assert load_batch(client, upload_file(client, "table.csv", FIRST_TABLE))["result"]["read"] == 2

        batch = upload_file(client, "table.csv", SECOND_TABLE)
        error = load_batch(client, batch)["error"]
        assert error["text"].startswith("table.csv has changed")
        assert [remedy["name"] for remedy in error["remedies"]] == ["replace", "keep_both"]
        assert path.read_bytes() == FIRST_TABLE

        assert load_batch(client, batch, keep_both=True)["state"] == "done"
        assert workspace.status().papers == 3
        assert {version.read_bytes() for version in path.parent.rglob("table.csv")} == {FIRST_TABLE, SECOND_TABLE}

        path.write_text("edited by hand")
        assert "was not replaced" in load_batch(client, upload_file(client, "table.csv", FIRST_TABLE))["error"]["text"]
    assert path.read_text() == "edited by hand"
    assert not list(path.parent.glob(".incoming-*"))


def test_invalid_uploads_are_refused_before_their_content(workspace, tmp_path):
    with open_client(workspace) as client:
        for names, size, expected_message in [
            *[([name], 1, "cannot be stored") for name in ["../manifest.json", str(tmp_path), "a\\b", ".x", "", "nul"]],
            (["a.csv", "A.csv"], 1, "Two files"),
            (["a.csv"], MAX_TOTAL_BYTES + 1, "at most 2 GB"),
            ([f"{index}.csv" for index in range(MAX_FILE_COUNT + 1)], 1, "1 to 200 files"),
        ]:
            response = client.post("uploads", json={"files": [{"name": name, "size": size} for name in names]})
            assert response.status_code == 400
            assert expected_message in response.json()["error"]
        assert not workspace.path.exists()

        batch = client.post("uploads", json={"files": [{"name": "a.csv", "size": 10}]}).json()["batch"]
        assert client.put(f"uploads/{batch}/0", content=iter([b"x" * 10])).status_code == 413
        for index in (1, -1):
            assert client.put(f"uploads/{batch}/{index}", content=b"x" * 10).status_code == 404
        for size in (11, MAX_TOTAL_BYTES + 1):
            with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as connection:
                head = f"PUT /api/uploads/{batch}/0 HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n"
                connection.sendall(head.encode())
                assert b" 413 " in connection.recv(100)
        assert client.post("import/load", json={"batch": str(tmp_path)}).status_code == 404
        assert "did not arrive" in load_batch(client, batch)["error"]["text"]


def test_every_route_has_the_guards(workspace):
    routes = [
        (method.upper(), re.sub(r"\{\w+\}", "0", path))
        for path, methods in create_app(workspace).openapi()["paths"].items()
        for method in methods
    ]
    assert {("PUT", "/api/uploads/0/0"), ("POST", "/api/import/fetch"), ("POST", "/api/screen")} <= set(routes)
    script = r"exec 3<>/dev/tcp/127.0.0.1/$0; printf '%s %s HTTP/1.0\r\nHost: localhost\r\n\r\n' $1 $2 >&3; head -1 <&3"
    with open_client(workspace) as client:
        for method, path in routes:
            url = client.base_url.join(path)
            assert client.request(method, url, headers={"Host": "rebound.example"}).status_code == 400
            for headers in [{"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "cross-site"}]:
                assert client.request(method, url, headers=headers).status_code == 403
            # Only root can act as another user.
            if os.getuid() == 0:
                command = ["bash", "-c", script, str(url.port), method, path]
                assert b" 403 " in subprocess.check_output(command, user=65534, cwd="/")


@pytest.mark.parametrize("ending", ["cancel", "exit", "kill"])
def test_fetch_stops_while_a_request_is_pending(workspace, ncbi_server, ending):
    ncbi_server.add_documents(create_papers())
    with block_downloads(ncbi_server) as is_pending:
        # `run_explorer` asserts a clean exit.
        with suppress(*[AssertionError] * (ending == "kill")), open_client(workspace) as client:
            job = client.post("import/fetch", json={"query": TOPIC}).json()["job"]
            assert is_pending.wait(120)
            worker = find_worker()
            assert client.post("import/fetch", json={"query": TOPIC}).status_code == 409
            if ending == "cancel":
                assert client.post("import/cancel", json={"id": job["id"]}).json()["job"]["state"] == "cancelled"
                assert not worker.is_running()
            elif ending == "kill":
                worker.parent().kill()
        wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert not workspace.exists()

"""Cancelling a load in the explorer while Neo4j's importer runs."""

import psutil

from semlbd.api import write_sample
from support.http_api import open_client, upload_file
from support.processes import wait_until

FIRST_TABLE = b"paper,date,subject,predicate,object\n1,2001,A,CAUSES,B\n2,2002,B,CAUSES,C\n"


def list_processes(*texts):
    """Return the processes whose command line has all of `texts`."""
    processes = psutil.process_iter(["cmdline"])
    return [process for process in processes if all(text in " ".join(process.info["cmdline"] or []) for text in texts)]


def test_cancel_stops_the_importer_and_keeps_a_whole_revision(workspace, tmp_path):
    (tmp_path / "first.csv").write_bytes(FIRST_TABLE)
    workspace.load(tmp_path / "first.csv")
    write_sample(tmp_path / "large.csv", 400_000)
    with open_client(workspace) as client:
        # While the explorer keeps the managed server running, a load is published at once.
        client.post("browser", json={"starts": ["A"]}).raise_for_status()
        batch = upload_file(client, "large.csv", (tmp_path / "large.csv").read_bytes())
        job = client.post("import/load", json={"batch": batch}).json()["job"]
        wait_until(lambda: list_processes("java", f"@{workspace.path}/scratch"))
        job = client.post("import/cancel", json={"id": job["id"]}).json()["job"]
        assert (job["state"], job["has_changed_corpus"]) == ("cancelled", True)
        assert not list_processes("java", f"@{workspace.path}/scratch")
    wait_until(lambda: not list_processes(str(workspace.path)))
    assert workspace.status().read == 400_002
    assert (workspace.path / "uploaded" / "large.csv").exists()

"""`semlbd mcp` in a subprocess, driven over stdio by the SDK's client."""

import json
import os
import shutil
import signal
import subprocess
import sys

import anyio
from mcp import Client, StdioServerParameters

from support.factories import write_rows
from support.mcp_corpus import DRUG_ROWS, INJECTION

# The audit hook ends the server if it uses the network or starts a program, such as Java.
PROGRAM = """
import os, sys
def exit_on_event(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "subprocess.Popen", "os.exec"):
        print("Forbidden:", event, arguments, file=sys.stderr, flush=True)
        os._exit(1)
sys.addaudithook(exit_on_event)
from semlbd.cli.main import main
main()
"""


def run_session(workspace, use_client):
    """Call `use_client` with a client of the server for `workspace`. Fail if stdout has anything but the protocol."""
    arguments = ["-c", PROGRAM, "mcp", "--workspace", str(workspace.path)]
    environment = os.environ | {"NEO4J_URI": "ignored-by-the-server"}
    server = StdioServerParameters(command=sys.executable, args=arguments, env=environment)
    messages = []

    async def record_message(message):
        messages.append(message)

    async def run_client():
        async with Client(server, message_handler=record_message, read_timeout_seconds=300) as client:
            await use_client(client)

    anyio.run(run_client)
    assert messages == []


async def call_tool(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def read_files(directory):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in directory.rglob("*") if path.is_file()}


def test_client_goes_from_disease_name_to_drug_and_sentences_and_changes_nothing(workspace, tmp_path):
    workspace.load(write_rows(tmp_path / "rows.csv", DRUG_ROWS))
    workspace.star("pox", "newzol", note="Mine.")
    workspace.hide("spare")
    files = read_files(workspace.path)

    async def use_client(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search", "discover", "repurpose", "connect", "evidence", "backtest"]
        assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)

        disease = (await call_tool(client, "search", text="glimpox"))["concepts"][0]
        filters = {"before": 2010}
        drug = (await call_tool(client, "repurpose", start=disease["id"], filters=filters))["candidates"][0]
        assert (drug["name"], drug["rank"], drug["novelty"]) == ("Newzol", 1, {"status": "new"})
        assert drug["later_reports"][0]["papers"] == [{"id": "PMID 9", "year": 2012}]
        statements = drug["evidence_for"]["statements"]
        assert statements
        assert all(statement["papers"][0]["id"].startswith("PMID ") for statement in statements)

        pair = {"start": disease["id"], "candidate": drug["id"], "filters": filters, "ranked_in": "repurpose"}
        card = await call_tool(client, "connect", **pair, track_record=True)
        assert card["proposal"] == "Newzol may treat Glimpox."
        papers = [statement["papers"][0] for path in card["paths"] for statement in path["statements"]]
        assert {"id": "PMID 2", "year": 2002, "sentence": INJECTION} in papers
        assert json.dumps(card).count(INJECTION) == 1
        assert [objection["kind"] for objection in card["objections"]] == ["negation"]

        evidence = await call_tool(client, "evidence", x=drug["id"], y="Kinase")
        assert [(item["text"], item["papers"][0]["sentence"]) for item in evidence["statements"]] == [
            ("Newzol inhibits Kinase", INJECTION),
            ("Newzol does not inhibit Kinase", "Newzol had no effect on the kinase."),
        ]
        assert (await call_tool(client, "discover", start="Glimpox"))["candidates"]
        assert (await call_tool(client, "backtest", start="Glimpox", filters=filters))["hits"][-1]["semlbd"] == 1
        assert (await call_tool(client, "backtest", filters=filters))["cutoff"] == "2010-01-01"

    run_session(workspace, use_client)
    assert read_files(workspace.path) == files


def test_missing_snapshot_is_rebuilt_without_neo4j(workspace, tmp_path):
    workspace.load(write_rows(tmp_path / "rows.csv", DRUG_ROWS))
    shutil.rmtree(workspace.path / "snapshots")

    async def use_client(client):
        result = await call_tool(client, "search", text="glimpox")
        assert result["concepts"]
        assert "warnings" not in result

    run_session(workspace, use_client)
    assert not (workspace.path / "neo4j").exists()


def test_server_ends_on_sigterm_while_stdin_is_open(tmp_path):
    command = [sys.executable, "-c", PROGRAM, "mcp", "--workspace", str(tmp_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait(timeout=60) == -signal.SIGTERM

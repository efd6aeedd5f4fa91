"""The queries that reach an external server, on the oldest supported version of Neo4j."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from semlbd.api import Address, write_sample
from semlbd.cypher.browser_kit import render_kit_queries
from semlbd.database import installer, jvm
from semlbd.database.connection import MIN_NEO4J_VERSION
from support.assertions import assert_patterns_match_reference, assert_rankers_match_reference
from support.contracts.external_server import *  # noqa: F403
from support.contracts.known_triples import *  # noqa: F403
from support.graph import run_cypher
from support.processes import wait_until


@pytest.fixture(scope="module")
def external_neo4j(tmp_path_factory):
    """The address of a server of the oldest supported version, instead of the current one."""
    home = tmp_path_factory.mktemp("oldest")
    jars = installer.fetch_jars(
        installer.read_pinned_jars(Path(__file__).with_name("oldest_neo4j.lock")),
        installer.get_cache_directory() / "oldest",
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"127.0.0.1:{port}",
        "server.http.enabled": "false",
        "dbms.security.auth_enabled": "false",
        "dbms.usage_report.enabled": "false",
    }
    jvm.write_configuration(home, settings)
    command = [installer.get_java_path(), *jvm.JVM_FLAGS, "-Xmx2g", "-cp", os.pathsep.join(map(str, jars))]
    command += [
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
        "--console-mode",
    ]
    with (home / "log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as java_process:
        try:
            wait_until(lambda: java_process.poll() is not None or b"Started." in (home / "log").read_bytes())
            assert java_process.poll() is None, (home / "log").read_text()
            yield Address(f"bolt://127.0.0.1:{port}")
        finally:
            java_process.kill()


def test_server_has_minimum_supported_version(neo4j_address):
    assert run_cypher(neo4j_address, "CALL dbms.components() YIELD versions RETURN versions") == [
        {"versions": [MIN_NEO4J_VERSION]}
    ]


def test_rankers_match_reference(external_workspace, tmp_path):
    assert_rankers_match_reference(external_workspace, tmp_path, seed=2, engines=["sparse", "cypher"])


def test_patterns_match_reference(external_workspace, neo4j_address, tmp_path):
    assert_patterns_match_reference(external_workspace, tmp_path, seed=0, address=neo4j_address)


def test_browser_queries_return_rows(external_workspace, neo4j_address, tmp_path):
    write_sample(tmp_path / "sample.csv", 3_000)
    external_workspace.load(tmp_path / "sample.csv")
    rows_by_query = {name: run_cypher(neo4j_address, query) for name, query in render_kit_queries().items()}
    assert all(rows_by_query[name] for name in ("find", "papers"))
    a, c = external_workspace.pairs(top=1).loc[0, ["a", "c"]]
    drawn_rows = run_cypher(neo4j_address, external_workspace.discover_cypher(a, drawn=True))
    assert [row["id"] for row in drawn_rows] == external_workspace.discover(a)["id"].tolist()
    assert all(row["paths"] for row in run_cypher(neo4j_address, external_workspace.connect_cypher(a, c, drawn=True)))

"""Every command on an emptied workspace or an unusable server, and recovery of a damaged snapshot."""

import socket

import pytest

from semlbd.api import Workspace
from support.command_matrix import ALL_COMMANDS, NEO4J_COMMANDS, READ_COMMANDS, WRONG_PASSWORD, read_workspace_files
from support.fault_injection import DAMAGES
from support.graph import clear_graph


def test_every_command_handles_emptied_workspace(run_commands, stored_directory, neo4j_environment):
    Workspace(stored_directory).unload("/synthetic.csv")
    runs = run_commands(ALL_COMMANDS, stored_directory, lambda: clear_graph(neo4j_environment))
    results = {command: result for command, result, _ in runs}
    assert results["pairs --count"].out.split() == ["pairs", "0"]
    assert results["load more.csv"].code == 0


@pytest.mark.parametrize("failure", ["unreachable", "wrong password"])
def test_unusable_server_fails_only_commands_that_need_it(
    run_commands, stored_directory, neo4j_environment, monkeypatch, failure, tmp_path
):
    monkeypatch.setenv("NEO4J_PASSWORD", WRONG_PASSWORD)
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        if failure == "unreachable":
            monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{non_listening_socket.getsockname()[1]}")
        else:
            # After three failed logins, Neo4j would temporarily lock the account that the other tests use.
            monkeypatch.setenv("NEO4J_USERNAME", "nobody")
        for command, result, copy_directory in run_commands(NEO4J_COMMANDS, stored_directory):
            assert result.code == 1, command
            assert "NEO4J_" in result.err, command
            assert read_workspace_files(copy_directory) == read_workspace_files(stored_directory)
        assert [command for command, result, _ in run_commands(READ_COMMANDS, stored_directory) if result.code] == []

        guest_directory = tmp_path / "guest"
        guest_directory.mkdir()
        for command, result, _ in run_commands(ALL_COMMANDS, guest_directory):
            if not command.startswith("db "):
                assert result.code != 0, command


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_snapshot_is_rebuilt(stored_directory, neo4j_address, damage):
    expected = Workspace(stored_directory, neo4j_address).pairs(top=0)
    for filename in ["other.npy", "concepts.arrow", "checksums.json"]:
        DAMAGES[damage](next(stored_directory.glob(f"snapshots/*/{filename}")))
        assert Workspace(stored_directory, neo4j_address).pairs(top=0).equals(expected)

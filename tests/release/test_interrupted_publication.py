"""A user's data in the graph survives an interruption at each write."""

from itertools import count

import pytest

from support.fault_injection import interrupt_at_write
from support.graph import run_cypher
from support.user_data import ADD_USER_DATA_QUERY, dump_graph, read_user_data


@pytest.mark.parametrize("recovery", ["query", "rebuild"])
def test_user_data_survives_interruption_at_each_write(
    external_workspace, neo4j_address, base_file, extra_file, monkeypatch, recovery
):
    external_workspace.load(base_file, extra_file)
    run_cypher(neo4j_address, ADD_USER_DATA_QUERY)
    expected_data = read_user_data(neo4j_address)
    loaded_graph = dump_graph(neo4j_address)
    external_workspace.unload(extra_file)
    unloaded_graph = dump_graph(neo4j_address)
    run_recovery = (
        external_workspace.db.rebuild
        if recovery == "rebuild"
        else lambda: external_workspace.discover("a", engine="cypher")
    )
    commands = [
        (lambda: external_workspace.load(extra_file), loaded_graph),
        (external_workspace.db.rebuild, loaded_graph),
        (lambda: external_workspace.unload(extra_file), unloaded_graph),
    ]
    for write_index in count():
        interruption_flags = []
        for run_command, expected_graph in commands:
            interruption_flags.append(interrupt_at_write(monkeypatch, write_index, run_command))
            run_recovery()
            assert (read_user_data(neo4j_address), dump_graph(neo4j_address)) == (expected_data, expected_graph)
        if not any(interruption_flags):
            break
    assert write_index >= 6

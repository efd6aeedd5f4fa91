"""Commands on a workspace with damaged files: no traceback, and no source or model is lost."""

import pytest

from support.command_matrix import ALL_COMMANDS, read_workspace_files
from support.fault_injection import DAMAGES
from support.graph import clear_graph

# Together, these commands read every kind of file in a workspace.
ONE_COMMAND_PER_READER = """
    status; rejected; discover {a}; evidence {a} {b}; hide; star; classifier test --after 2020;
    load more.csv; unload /synthetic.csv; score --threshold 0.9; db rebuild
"""


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize(
    "file_pattern",
    ["*.json", "sources/*/*", "revisions/*/*.parquet", "revisions/*/*.json", "models/*/*.*", "[hs]*.json"],
)
def test_commands_on_damaged_files_preserve_sources_and_models(
    run_commands, stored_directory, neo4j_environment, file_pattern, damage
):
    for path in stored_directory.glob(file_pattern):
        DAMAGES[damage](path)
    expected_files = {
        path: data
        for path, data in read_workspace_files(stored_directory).items()
        if path.parts[0] in ("sources", "models")
    }
    commands = ALL_COMMANDS if damage == "overwritten" else ONE_COMMAND_PER_READER
    for command, result, workspace_copy in run_commands(
        commands, stored_directory, lambda: clear_graph(neo4j_environment)
    ):
        if command.startswith("evidence") and file_pattern in ("sources/*/*", "revisions/*/*.parquet"):
            assert "Restore that directory" in result.err
        assert read_workspace_files(workspace_copy).items() >= expected_files.items(), command

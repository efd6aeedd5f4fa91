"""Every command on a directory that holds no usable workspace."""

import json

from support.command_matrix import ALL_COMMANDS, read_workspace_files
from support.documentation import COMMANDS


def test_command_matrix_covers_every_workspace_command():
    tested_commands = [f"semlbd {command.strip()} " for command in ALL_COMMANDS.split(";")]
    untested_commands = {
        name for name in COMMANDS if not any(command.startswith(f"{name} ") for command in tested_commands)
    }
    # These need no workspace, or a server or a client. Each has tests of its own.
    excluded_names = ["demo", "sample", "cord19", "db kit", "fetch", "fetch-vocabularies", "mcp"]
    assert untested_commands == {f"semlbd {name}" for name in excluded_names}


def test_empty_directory_is_reported_and_left_empty(run_commands, tmp_path):
    empty_directory = tmp_path / "empty"
    empty_directory.mkdir()
    commands = ALL_COMMANDS
    for command in ("load more.csv;", "; db start", "explore --port {port};", "tag paper.txt;"):
        commands = commands.replace(command, "")
    for command, result, directory_copy in run_commands(commands, empty_directory):
        assert command in ("db status", "db stop") or "Create one with `semlbd fetch` or `semlbd load`" in result.err, (
            command
        )
        assert not list(directory_copy.iterdir()), command


def test_newer_format_is_refused_without_modification(run_commands, stored_directory):
    manifest_path = stored_directory / "manifest.json"
    manifest_path.write_text(json.dumps({"format": 999, "unknown_key": "value"}))
    for command, result, directory_copy in run_commands(ALL_COMMANDS, stored_directory):
        assert command in ("db status", "db stop") or "Upgrade semlbd" in result.err, command
        assert sorted(path.relative_to(directory_copy) for path in directory_copy.rglob("*")) == sorted(
            path.relative_to(stored_directory) for path in stored_directory.rglob("*")
        )
        assert read_workspace_files(directory_copy) == read_workspace_files(stored_directory)

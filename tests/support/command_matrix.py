"""Run every command that opens a workspace, each on its own copy of it."""

import json
import shlex
import shutil
import socket

import pytest

from support.factories import unpack_stored_workspace, write_text

WRONG_PASSWORD = "not-the-password"

READ_COMMANDS = """
    status; rejected; search synthetic; discover {a}; discover {a} --top 5 --since 2015; connect {a} {c};
    evidence {a} {b}; pubmed {a} {c}; pairs --count; export links.csv; evaluate --cutoff 2015; hide; star;
    replicate {a} {c} --cutoff 2015; repurpose {a}; dossier stars.html; classifier label;
    classifier test --after 2020; classifier explain {triple}; db status; db stop
"""

NEO4J_COMMANDS = """
    discover {a} --engine cypher; connect {a} {c} --engine cypher; check --sample 1; load more.csv;
    unload /synthetic.csv; score --threshold 0.9; db rebuild; db start
"""

# These fail early on purpose: the port is in use, no vocabulary is loaded, and no paper is dated before 1900.
WRITE_COMMANDS = """
    hide {c}; unhide --all; star {a} {b}; unstar {a} {c}; explore --port {port}; classifier train --before 1900;
    tag paper.txt; classifier pretrain --before 1900
"""

ALL_COMMANDS = f"{READ_COMMANDS}; {WRITE_COMMANDS}; {NEO4J_COMMANDS}"


@pytest.fixture
def stored_directory(tmp_path):
    """The directory of a copy of the stored workspace of format 1."""
    return unpack_stored_workspace(1, tmp_path / "stored")


@pytest.fixture
def run_commands(run_cli, stored_directory, tmp_path):
    """A function that runs each of some `commands` on a new copy of a `directory`, after calling `prepare`.

    It yields each command, its result and the copy. No command may print the password or fail without a message.
    """
    stored_answers = json.loads((stored_directory.parent / "answers.json").read_text())
    triple = next(
        f"{row['id']} {row['predicate']} {row['object']}" for row in stored_answers["hidden"] if row["predicate"]
    )
    write_text(tmp_path / "more.csv", "subject,predicate,object\nx,P,y")
    write_text(tmp_path / "paper.txt", "Zorbex cures pox.")

    def run_on_copies(commands, directory, prepare=lambda: None):
        for command in map(str.strip, commands.split(";")):
            for output_path in [tmp_path / "links.csv", tmp_path / "stars.html"]:
                output_path.unlink(missing_ok=True)
            shutil.rmtree(tmp_path / "copy", ignore_errors=True)
            copy = shutil.copytree(directory, tmp_path / "copy")
            prepare()
            result = run_cli(
                *shlex.split(command.format(**stored_answers, triple=triple, port=busy_socket.getsockname()[1])),
                "-w",
                copy,
            )
            assert WRONG_PASSWORD not in result.out + result.err
            assert result.code == 0 or result.err.splitlines()[-1].strip(), command
            yield command, result, copy

    with socket.create_server(("127.0.0.1", 0)) as busy_socket:
        yield run_on_copies


def read_workspace_files(directory):
    """Return the bytes of the files in `directory` by relative path, without locks, pids and checksums."""
    files = (path for path in directory.rglob("*") if path.is_file() and path.suffix not in (".lock", ".pid"))
    return {path.relative_to(directory): path.read_bytes() for path in files if path.name != "checksums.json"}

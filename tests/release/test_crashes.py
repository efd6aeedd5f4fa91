"""A change that is killed, or runs out of disk, leaves the old revision or the new, and a second run finishes it."""

import os
import resource
import subprocess
from functools import partial
from random import Random

import pytest

from semlbd.api import Question, Workspace, WorkspaceError
from semlbd.loader.publish import managed_publisher
from support.environment import SEMLBD_EXECUTABLE
from support.factories import write_rows
from support.fault_injection import PATCH_STEP, run_until_step
from support.graph import get_address, read_graph_content
from support.processes import find_server_processes
from support.random_data import generate_rows

ALL_LINKS = Question(predicates="all", direction="either", known="links", include_generic=True)


@pytest.fixture
def input_paths(tmp_path):
    """A table of 70 random rows, and one of 4 rows from other papers."""
    first_path = write_rows(tmp_path / "first.csv", generate_rows(Random(1)))
    second_path = write_rows(tmp_path / "second.csv", generate_rows(Random(2), 4, papers="new"))
    return first_path, second_path


def read_counts(workspace):
    status = workspace.status()
    return status.read, status.statements, status.important


def read_pairs(workspace):
    return [workspace.pairs(question, top=0).to_dict() for question in (ALL_LINKS, Question(important=True))]


@pytest.mark.parametrize("command", ["load", "unload", "score"])
def test_write_killed_at_any_step_leaves_old_or_new_revision(
    external_workspace, neo4j_environment, input_paths, command
):
    workspace = external_workspace
    first_path, second_path = input_paths
    load_file = partial(workspace.load, second_path)
    unload_file = partial(workspace.unload, second_path)
    score_from_files = partial(workspace.score, from_files=True)
    arguments, apply_change, revert_change = {
        "load": ([second_path], load_file, unload_file),
        "unload": ([second_path], unload_file, load_file),
        "score": (["--from-files", "--threshold", "0.2"], partial(score_from_files, threshold=0.2), score_from_files),
    }[command]
    workspace.load(first_path, second_path)
    revert_change()
    old_counts = read_counts(workspace)
    old_pairs = read_pairs(workspace)
    apply_change()
    new_counts = read_counts(workspace)
    new_pairs = read_pairs(workspace)
    new_graph = read_graph_content(neo4j_environment)
    assert old_counts != new_counts

    commit_flags = []
    step = 1
    while True:
        revert_change()
        with run_until_step(workspace, step, command, *arguments) as process:
            if process is None:
                break
            assert read_pairs(workspace) in (old_pairs, new_pairs)
            with pytest.raises(WorkspaceError, match=f"changed by process {process.pid}"):
                workspace.load(first_path)
        assert read_counts(workspace) in (old_counts, new_counts)
        commit_flags.append(read_counts(workspace) == new_counts)
        step += 1 if commit_flags[-1] else 2  # Every step after the commit, and every second one before.
        apply_change()
        assert (read_counts(workspace), read_pairs(workspace)) == (new_counts, new_pairs)
        assert read_graph_content(neo4j_environment) == new_graph
        assert not workspace.status().publication_pending
        assert not [*workspace.path.rglob(".draft-*")]
    assert min(commit_flags.count(False), commit_flags.count(True)) >= 3


def test_running_managed_server_recovers_from_killed_patch_and_import(
    external_workspace, neo4j_address, input_paths, tmp_path, monkeypatch, request
):
    first_path, second_path = input_paths
    external_workspace.load(first_path)
    expected = {"unload": (read_counts(external_workspace), read_graph_content(neo4j_address))}
    external_workspace.load(second_path)
    expected["load"] = (read_counts(external_workspace), read_graph_content(neo4j_address))

    managed = Workspace(tmp_path / "managed")
    managed.load(first_path)
    request.addfinalizer(managed.db.stop)
    # A write publishes at once only while the server is running.
    managed.db.start()
    for command, route, step, kills_server in [
        ("load", "any", PATCH_STEP, True),
        ("unload", "any", "DELETE r", False),
        ("load", "importer", f"os.rename ('{managed.path}/scratch", True),
        ("unload", "importer", "CREATE CONSTRAINT", True),
    ]:
        with run_until_step(managed, step, command, second_path, route=route) as process:
            assert process
            assert managed.count_pairs(ALL_LINKS)
            if kills_server:
                for server_process in find_server_processes(managed.path):
                    server_process.kill()
        with monkeypatch.context() as patch:
            bolt_cost = managed_publisher.CostModel(1000 if route == "importer" else 0, 0, 0)
            patch.setattr(managed_publisher, "BOLT_COST", bolt_cost)
            getattr(managed, command)(second_path)
            address = get_address(managed.db.start())
        assert (read_counts(managed), read_graph_content(address)) == expected[command]

    # While the importer runs, Cypher answers from the previous revision.
    expected_candidates = managed.discover("007", ALL_LINKS)
    with run_until_step(managed, "database.jsa", "load", second_path, route="importer") as process:
        assert process
        assert managed.discover("007", ALL_LINKS, engine="cypher").equals(expected_candidates)


@pytest.mark.parametrize("max_file_size", [300, 2_000, 6_000, 30_000])
def test_full_disk_leaves_old_or_new_revision(
    external_workspace, neo4j_environment, input_paths, tmp_path, max_file_size
):
    """RLIMIT_FSIZE makes a write fail beyond `max_file_size`, as a full disk does."""
    old_row_count = external_workspace.load(input_paths[0]).read
    rows = [{"subject": number, "predicate": "p", "object": number % 7} for number in range(1200)]
    extra_path = write_rows(tmp_path / "more.csv", rows)
    result = subprocess.run(
        [SEMLBD_EXECUTABLE, "load", extra_path, "-w", external_workspace.path],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size)),
    )
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert external_workspace.status().read in (old_row_count, old_row_count + len(rows))
    assert external_workspace.load(extra_path).read == old_row_count + len(rows)
    assert external_workspace.check(ALL_LINKS).mismatches == 0

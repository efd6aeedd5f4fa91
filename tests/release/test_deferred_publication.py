"""Writes to a stopped managed server, and their later publication, with commands killed along the way."""

from itertools import count
from random import Random

import pytest

from semlbd.api import Question, Workspace
from support.factories import write_rows
from support.fault_injection import PATCH_STEP, run_until_step
from support.graph import get_address, read_graph_content
from support.processes import find_server_processes
from support.random_data import generate_rows

ALL_LINKS = Question(predicates="all", direction="either", known="links", include_generic=True)


@pytest.fixture
def input_paths(tmp_path):
    """A table of 70 random rows, and two of 4 rows from other papers."""
    sizes = {"p": 70, "q": 4, "r": 4}
    return [write_rows(tmp_path / f"{name}.csv", generate_rows(Random(name), sizes[name], name)) for name in sizes]


def read_answers(workspace):
    return workspace.status().statements, workspace.pairs(ALL_LINKS, top=0).to_dict()


def test_deferred_write_killed_at_any_step_leaves_whole_revision(workspace, input_paths):
    first_path, second_path, _ = input_paths
    workspace.load(first_path)
    old_answers = read_answers(workspace)
    workspace.load(second_path)
    new_answers = read_answers(workspace)
    assert old_answers != new_answers

    outcomes = set()
    for step in count(1):
        workspace.unload(second_path)
        with run_until_step(workspace, step, "load", second_path) as process:
            if process is None:
                break
        outcomes.add([old_answers, new_answers].index(read_answers(workspace)))
        assert workspace.load(second_path).publication_pending
        assert read_answers(workspace) == new_answers
    assert outcomes == {0, 1}
    assert not (workspace.path / "neo4j").exists()


def test_pending_revisions_are_published_together_even_after_kill(
    external_workspace, neo4j_address, input_paths, tmp_path, caplog, request
):
    caplog.set_level("INFO", "semlbd")
    first_path, second_path, third_path = input_paths
    managed = Workspace(tmp_path / "managed")
    request.addfinalizer(managed.db.stop)

    def assert_graph_is_current(address):
        assert read_graph_content(address) == read_graph_content(neo4j_address)
        assert not managed.status().publication_pending

    assert not managed.load(first_path).publication_pending
    caplog.clear()
    for workspace in (external_workspace, managed):
        workspace.load(first_path)
        workspace.load(second_path)
        workspace.load(third_path)
        workspace.score(from_files=True, threshold=0.3)
    assert managed.status().publication_pending
    assert not external_workspace.status().publication_pending
    assert "Starting Neo4j" not in caplog.text

    # The first publication is killed in the middle of its patch, and the second repeats the patch.
    with run_until_step(managed, PATCH_STEP, "check") as process:
        assert process
    assert managed.status().publication_pending
    assert_graph_is_current(get_address(managed.db.start()))
    assert "Importing" not in caplog.text
    managed.db.stop()

    # After a half-written patch, a further write leaves no base to patch from.
    managed.unload(second_path)
    with run_until_step(managed, "DELETE r", "db", "start") as process:
        assert process
        for server_process in find_server_processes(managed.path):
            server_process.kill()
    assert managed.unload(third_path).publication_pending
    external_workspace.unload(second_path, third_path)
    with managed:
        assert managed.check(ALL_LINKS, sample=3).mismatches == 0
        assert_graph_is_current(get_address(managed.db.status()))

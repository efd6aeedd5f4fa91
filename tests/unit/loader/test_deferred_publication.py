"""When a write is published to the managed server, and from which base revision. The publisher is mocked."""

import shutil
from random import Random

import pytest

from semlbd.api import DatabaseError, Workspace
from semlbd.corpus.tables import open_corpus
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.database import installer
from semlbd.database.managed_server import ManagedServer
from semlbd.loader.publish import backend, revision_diff
from support.factories import unpack_stored_workspace, write_rows
from support.random_data import generate_rows


@pytest.fixture
def publications(monkeypatch):
    """The (base revision, revision) of each publication. The server is stopped, and has a store."""
    calls = []

    def record_publication(_directory, _server, base, manifest, *, rebuild):
        calls.append((base and base.revision, manifest.revision))

    monkeypatch.setattr(backend, "publish_to_managed", record_publication)
    monkeypatch.setattr(installer, "fetch_all", lambda: None)
    monkeypatch.setattr(ManagedServer, "has_store", lambda _: True)
    return calls


@pytest.fixture
def managed_workspace(tmp_path, publications):
    """A managed workspace whose first revision, a - b, is published."""
    workspace = Workspace(tmp_path / "managed")
    load_triple(workspace, "a", "b")
    return workspace


def load_triple(workspace, subject, object_):
    row = {"paper": subject + object_, "subject": subject, "predicate": "CAUSES", "object": object_}
    return workspace.load(write_rows(workspace.path.parent / f"{subject}{object_}.csv", [row]))


def list_revisions(workspace):
    return sorted(int(path.name) for path in (workspace.path / "revisions").glob("[0-9]*"))


def test_only_first_load_publishes_while_server_is_stopped(managed_workspace, publications):
    assert not managed_workspace.status().publication_pending

    assert load_triple(managed_workspace, "b", "c").publication_pending
    assert managed_workspace.discover("a")["id"].tolist() == ["c"]
    assert Workspace(managed_workspace.path).status().publication_pending
    assert publications == [(None, 1)]


def test_status_command_reports_pending_publication(managed_workspace, run_cli):
    assert "this revision yet" not in run_cli("status", "-w", managed_workspace.path).out
    load_triple(managed_workspace, "b", "c")

    assert "this revision yet" in run_cli("status", "-w", managed_workspace.path).out
    assert run_cli("status", "-w", managed_workspace.path, "--format", "json").json["publication_pending"] is True


def test_write_to_running_server_publishes_from_last_published_revision(managed_workspace, publications, monkeypatch):
    for subject, object_ in ["bc", "cd", "de"]:
        load_triple(managed_workspace, subject, object_)
    assert list_revisions(managed_workspace) == [1, 3, 4]

    monkeypatch.setattr(ManagedServer, "find_process", lambda _: object())
    assert not load_triple(managed_workspace, "e", "f").publication_pending
    assert publications == [(None, 1), (1, 5)]
    assert list_revisions(managed_workspace) == [4, 5]


def test_server_that_starts_during_commit_receives_revision(managed_workspace, publications, monkeypatch):
    directory = WorkspaceDirectory(managed_workspace.path)
    monkeypatch.setattr(ManagedServer, "find_process", lambda _: directory.read_manifest().revision == 2)

    assert not load_triple(managed_workspace, "b", "c").publication_pending
    assert publications == [(None, 1), (1, 2)]


def test_damaged_base_revision_causes_full_import(managed_workspace, publications, monkeypatch):
    load_triple(managed_workspace, "b", "c")
    (managed_workspace.path / "revisions" / "1" / "statements-0.parquet").write_bytes(b"")

    monkeypatch.setattr(ManagedServer, "find_process", lambda _: object())
    load_triple(managed_workspace, "c", "d")
    assert publications == [(None, 1), (None, 3)]


@pytest.mark.parametrize("content", ["", "[1]", '{"managed": "x"}'])
def test_damaged_publication_record_means_pending(managed_workspace, content):
    (managed_workspace.path / "revisions" / "published.json").write_text(content)

    assert managed_workspace.status().publication_pending
    assert load_triple(managed_workspace, "b", "c").triples == 2


def test_failed_publication_keeps_change_and_snapshot(managed_workspace, monkeypatch):
    def fail_publication(*_, **__):
        raise DatabaseError("Neo4j did not start.")

    monkeypatch.setattr(ManagedServer, "find_process", lambda _: object())
    monkeypatch.setattr(backend, "publish_to_managed", fail_publication)
    with pytest.raises(DatabaseError, match=r"did not start\.\nThe change is saved"):
        load_triple(managed_workspace, "b", "c")

    assert managed_workspace.status().publication_pending
    assert managed_workspace.discover("a")["id"].tolist() == ["c"]


def test_missing_snapshot_is_rebuilt_without_publishing(managed_workspace, publications):
    load_triple(managed_workspace, "b", "c")
    shutil.rmtree(managed_workspace.path / "snapshots")

    assert managed_workspace.discover("a")["id"].tolist() == ["c"]
    assert publications == [(None, 1)]


def test_format_1_workspace_retains_its_published_revision(tmp_path, publications):
    workspace = Workspace(unpack_stored_workspace(1, tmp_path))
    status = workspace.status()
    assert not status.publication_pending

    for subject, object_ in ["xy", "yz"]:
        assert load_triple(workspace, subject, object_).publication_pending
    assert list_revisions(workspace) == [status.revision, status.revision + 1, status.revision + 2]
    assert publications == []


@pytest.mark.parametrize("seed", range(3))
def test_difference_across_revisions_finds_exactly_changed_triples(tmp_path, publications, monkeypatch, seed):
    monkeypatch.setattr(revision_diff, "_MAX_INCREMENTAL_FRACTION", 100)
    random = Random(seed)
    paths = [write_rows(tmp_path / f"{name}.csv", generate_rows(random, 20, papers=name)) for name in "pqr"]
    workspace = Workspace(tmp_path / "managed")
    directory = WorkspaceDirectory(workspace.path)
    workspace.load(*paths[:2])
    base = directory.read_manifest()
    workspace.load(paths[2])
    workspace.unload(paths[1])
    manifest = directory.read_manifest()

    with open_corpus(directory, manifest) as db:
        assert revision_diff.find_changed_papers(db, directory, base, manifest)
        revision_diff.find_changed_triples(db, base, manifest, is_incremental=True)
        old_rows = set(db.sql("FROM before.statements").fetchall())
        new_rows = set(db.sql("FROM main.statements").fetchall())
        changed_triples = db.sql("SELECT subject, predicate, object FROM changed").fetchall()
    assert set(changed_triples) == {row[1:4] for row in old_rows ^ new_rows}
    assert old_rows & new_rows

"""The managed server: its commands, its security, and when it starts and stops."""

import shutil
import stat
import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from semlbd.api import DatabaseError, Workspace
from semlbd.database import launcher
from semlbd.database.config import build_security_settings
from semlbd.database.managed_server import ManagedServer
from semlbd.database.ownership import OWNER_FILE
from support.browser import log_in
from support.environment import SEMLBD_EXECUTABLE
from support.graph import get_address, run_cypher
from support.processes import find_java_processes, find_server_processes, wait_until


def test_db_start_prints_login_details_and_keeps_server_running(managed_workspace, run_cli):
    results = [run_cli("db", "start", "-w", managed_workspace.path) for _ in range(2)]
    status = managed_workspace.db.status()
    assert [result.code for result in results] == [0, 0]
    assert status.browser in results[0].out
    assert status.password_file in results[0].out
    assert get_address(status).password not in results[0].out + results[0].err
    managed_workspace.check()
    assert run_cli("-w", managed_workspace.path, "db", "status", "--format", "json").json["running"]


def test_server_binds_to_loopback_and_enforces_security_settings(managed_workspace):
    status = managed_workspace.db.start()
    (java_process,) = find_java_processes(managed_workspace)
    sockets = java_process.net_connections("inet")
    assert {socket.laddr.ip.removeprefix("::ffff:") for socket in sockets} == {"127.0.0.1"}
    assert [socket.status for socket in sockets if not socket.raddr] == ["LISTEN", "LISTEN"]
    assert stat.S_IMODE(Path(status.password_file).stat().st_mode) == 0o600

    address = get_address(status)
    assert address.password not in " ".join([*java_process.cmdline(), *java_process.environ().values()])
    effective_settings = {row["name"]: row["value"] for row in run_cypher(address, "SHOW SETTINGS YIELD name, value")}
    bolt_port = urlsplit(status.bolt).port
    assert build_security_settings(bolt_port).items() <= effective_settings.items()
    (managed_workspace.path / "neo4j/import/table.csv").write_text("x\n")
    with pytest.raises(DatabaseError):
        run_cypher(address, "LOAD CSV FROM 'file:///table.csv' AS row RETURN row")
    with pytest.raises(DatabaseError, match="refused the login"):
        run_cypher(replace(address, password="neo4j"), "RETURN 1")


def test_db_stop_is_idempotent(managed_workspace, run_cli):
    managed_workspace.db.start()
    for _ in range(2):
        assert run_cli("db", "stop", "-w", managed_workspace.path, "--format", "json").json["running"] is False
    assert not find_java_processes(managed_workspace)


def test_server_stops_after_query(managed_workspace):
    managed_workspace.db.stop()
    assert managed_workspace.discover("a", engine="cypher")["id"].tolist() == ["c"]
    assert not find_java_processes(managed_workspace)
    wait_until(lambda: not find_server_processes(managed_workspace.path))


def test_watchdog_stops_server_of_killed_command(managed_workspace):
    managed_workspace.db.stop()
    with subprocess.Popen(
        [SEMLBD_EXECUTABLE, "check", "-w", managed_workspace.path], stderr=subprocess.DEVNULL
    ) as command:
        wait_until(lambda: len(find_server_processes(managed_workspace.path)) == 2)
        command.kill()
    wait_until(lambda: not find_server_processes(managed_workspace.path))


def test_server_stops_when_last_lease_is_released(managed_workspace):
    managed_workspace.db.stop()
    with ManagedServer(managed_workspace.path / "neo4j").open_read_only():
        (java_process,) = find_java_processes(managed_workspace)
        managed_workspace.check()
        assert find_java_processes(managed_workspace) == [java_process]
    assert not find_java_processes(managed_workspace)


def test_neo4j_browser_shows_importance_flags(managed_workspace, page):
    status = managed_workspace.db.start()
    log_in(page, status.browser, status)
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text("MATCH (a)-[r]->() WHERE r.important RETURN a.name, r.importance, r.important")
    page.get_by_test_id("editor-Run").click()
    expect(page.locator("td")).to_have_text(["1", '"Synthetic drug"', "0.87", "true"])


@pytest.mark.parametrize("has_compiler", [True, False])
def test_stop_runs_shutdown_hook(managed_workspace, monkeypatch, has_compiler):
    managed_workspace.db.stop()
    if has_compiler:
        monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)  # As on Windows.
    else:
        monkeypatch.setattr(launcher, "build_launcher", lambda: None)
    managed_workspace.db.start()
    managed_workspace.db.stop()
    assert "Stopped." in (managed_workspace.path / "neo4j/console.log").read_text()
    assert not list(managed_workspace.path.glob("neo4j/*.run"))


def test_rebuild_reuses_home_without_owner_file_and_preserves_user_files(managed_workspace, monkeypatch):
    def refuse_symlink(*_):
        raise PermissionError("A required privilege is not held by the client")

    home = managed_workspace.path / "neo4j"
    managed_workspace.db.stop()
    (home / OWNER_FILE).unlink()
    user_files = [home / name for name in ("users/notes.query", "old-store/neostore", "arguments")]
    for path in user_files:
        path.parent.mkdir(exist_ok=True)
        path.write_text("user data")
    monkeypatch.setattr("os.symlink", refuse_symlink)
    managed_workspace.db.rebuild()
    assert [path.read_text() for path in user_files] == ["user data"] * 3
    assert (home / OWNER_FILE).exists()


def test_new_workspace_has_unique_password_and_deleting_it_stops_server(managed_workspace, tmp_path):
    new_workspace = Workspace(tmp_path / "new")
    address = get_address(new_workspace.db.start())
    try:
        assert run_cypher(address, "MATCH (n) RETURN count(n) AS n") == [{"n": 0}]
        assert address.password != (managed_workspace.path / "neo4j/password").read_text().strip()
    finally:
        shutil.rmtree(new_workspace.path)
    wait_until(lambda: not find_server_processes(new_workspace.path))

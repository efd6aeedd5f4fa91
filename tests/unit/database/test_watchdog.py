"""The process that supervises a managed server."""

from filelock import FileLock

from semlbd.database import server_process, watchdog
from semlbd.database.managed_server import ManagedServer


def test_watchdog_exits_with_server_while_command_holds_control_lock(tmp_path, monkeypatch):
    is_running = iter([True, False])
    reconciled_homes = []
    monkeypatch.setattr(server_process, "is_server_process", lambda _pid, _home: next(is_running))
    monkeypatch.setattr(server_process, "read_process_record", lambda _home: True)
    monkeypatch.setattr(ManagedServer, "reconcile_state", lambda server: reconciled_homes.append(server.home))
    with FileLock(tmp_path / "control.lock"):
        watchdog.supervise_server(tmp_path, 1)
    assert reconciled_homes == []
    is_running = iter([True, False])
    watchdog.supervise_server(tmp_path, 1)
    assert reconciled_homes == [tmp_path]

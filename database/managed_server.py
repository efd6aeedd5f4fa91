"""The lifecycle of a workspace's managed Neo4j server, which is shared between processes and reference-counted.

The server is in one of four states:

- **Stopped.** No process runs.
- **On demand.** It is read-only, and runs while a lease is held. `open_read_only` starts it.
- **Persistent.** It is read-only, and runs until `stop`. `start_persistent` enters this state.
- **Writable.** It runs for one publisher, inside `open_writable`. Read-only mode is a start-up setting, so entering
  this state restarts the server. Afterwards it is persistent if it was before, and otherwise stopped.

A lease is a lock on a file in `users/`, which the operating system releases however its process exits. A query lease
keeps the server running, and makes a publisher wait. A keep-alive lease only keeps it running.

Every transition happens under the control lock, which a publisher holds for as long as the server is writable. The
watchdog calls `reconcile_state` periodically, and so completes the transitions of a process that was killed.
"""

import logging
import secrets
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..corpus.errors import DatabaseError
from ..corpus.io.atomic_write import (
    find_entries,
    remove_path,
    remove_temporary_files,
    reserve_temporary_path,
    write_atomically,
)
from ..corpus.messages import Operation, Parameter
from ..corpus.progress import report_progress
from . import jvm, ownership, server_process
from .address import Address
from .connection import Connection
from .server_process import ServerProcess

log = logging.getLogger(__name__)

_START_TIMEOUT_SECONDS = 300


class _LeaseKind(StrEnum):
    """The values are the suffixes of the lease files."""

    QUERY = "query"
    KEEP_ALIVE = "hold"


class ManagedServer:
    """Starts and stops the managed server in one home directory.

    A method that may start the server raises DatabaseError if `check_home` does, or if the server fails to start.

    Attributes:
        home: The directory with the server's configuration, data, logs and locks.
        password_file: The file with the generated password of the user `neo4j`.
    """

    def __init__(self, home: Path, write_browser_assets: Callable[[Path], object] = lambda _: None) -> None:
        """Create the object, without accessing `home`.

        Args:
            home: The server's home directory.
            write_browser_assets: Called before each read-only start, with the directory that Browser is served from.
        """
        self.home = home
        self.password_file = home / "password"
        self._write_browser_assets = write_browser_assets
        self._store_directory = home / "data" / "databases" / "neo4j"
        self._control_lock = FileLock(home / "control.lock")

    def find_process(self) -> ServerProcess | None:
        """Return the running server's process record, or None if the server is stopped."""
        if not self._is_home_owned():
            return None
        process = server_process.read_process_record(self.home)
        if process and server_process.is_server_process(process.pid, self.home):
            return process
        return None

    def has_store(self) -> bool:
        """Return whether the home directory is semlbd's, and holds a database store."""
        return self._store_directory.exists() and self._is_home_owned()

    def check_home(self) -> None:
        """Raise DatabaseError if the home directory holds files of the user's or of another Neo4j."""
        # The managed server keeps its transaction logs in `databases`. Any other Neo4j creates this directory for them.
        if not ownership.is_claimable(self.home, _has_server_files) or (self.home / "data" / "transactions").exists():
            raise DatabaseError(
                "{path} holds files that semlbd did not write, and the managed Neo4j would overwrite them. Move "
                "that directory, name another workspace with {workspace}, or set NEO4J_URI to use your own server.",
                path=self.home,
                workspace=Parameter("Workspace.path"),
            )

    @contextmanager
    def open_read_only(self) -> Iterator[Address]:
        """Hold a query lease, and yield the address of the read-only server, which is started if it is stopped."""
        self._claim_home()
        with self._reconcile_on_exit(), self._create_lease(_LeaseKind.QUERY) as lease:
            with self._control_lock:
                lease.acquire()
                process = self._ensure_read_only()
            yield self._build_address(process)

    @contextmanager
    def acquire_lease(self) -> Iterator[None]:
        """Hold a keep-alive lease. It does not start the server, but keeps it running between queries."""
        self._claim_home()
        with self._reconcile_on_exit(), self._create_lease(_LeaseKind.KEEP_ALIVE) as lease:
            with self._control_lock:
                lease.acquire()
            yield

    @contextmanager
    def open_writable(self, new_store: Path | None = None, *, reset_login: bool = False) -> Iterator[Address]:
        """Restart the server as writable, and yield its address. Running queries finish first, and new ones wait.

        Args:
            new_store: A store to move into the home directory, replacing the current one.
            reset_login: Whether to generate a new password.
        """
        self._claim_home()
        with self._control_lock:
            while self._has_active_lease(_LeaseKind.QUERY):
                report_progress(log, "Waiting for a running query to finish")
                time.sleep(0.2)
            previous_process = self.find_process()
            is_persistent = previous_process is not None and previous_process.kept
            self._stop_process()
            remove_temporary_files(self.home)
            if new_store:
                self._replace_store(new_store)
            if reset_login:
                self.password_file.unlink(missing_ok=True)
            try:
                yield self._build_address(self._start_process(is_writable=True, is_persistent=is_persistent))
            finally:
                self.reconcile_state()

    def start_persistent(self) -> None:
        """Start the read-only server if it is stopped, and leave it running until `stop`."""
        with self.acquire_lease(), self._control_lock:
            replace(self._ensure_read_only(), kept=True).save(self.home)

    def stop(self) -> None:
        """Stop the server if it is running, whatever leases are held."""
        if self.find_process():
            with self._control_lock:
                self._stop_process()

    def reconcile_state(self) -> None:
        """Stop a server that is writable, or on demand with no lease. A persistent one is restarted as read-only."""
        with self._control_lock:
            process = self.find_process()
            if process and (process.writable or not (process.kept or self._has_active_lease(*_LeaseKind))):
                self._stop_process()
                if process.kept:
                    self._start_process(is_writable=False, is_persistent=True)

    def try_reconcile_state(self, timeout: float) -> None:
        """Call `reconcile_state`, unless the control lock stays held for `timeout` seconds. Its holder reconciles."""
        with suppress(Timeout), self._control_lock.acquire(timeout=timeout):
            self.reconcile_state()

    def _ensure_read_only(self) -> ServerProcess:
        self.reconcile_state()
        return self.find_process() or self._start_process(is_writable=False, is_persistent=False)

    @contextmanager
    def _reconcile_on_exit(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.try_reconcile_state(timeout=1)

    @contextmanager
    def _create_lease(self, kind: _LeaseKind) -> Iterator[FileLock]:
        """Yield a lease for the caller to acquire under the control lock, and release it on exit."""
        lease = FileLock(self.home / "users" / f"{uuid.uuid4().hex}.{kind}", thread_local=False)
        try:
            yield lease
        finally:
            lease.release()

    def _has_active_lease(self, *kinds: _LeaseKind) -> bool:
        """Return whether a lease of one of `kinds` is held, deleting the files of released ones that it finds."""
        for path in find_entries(self.home / "users", rf"[0-9a-f]{{32}}\.({'|'.join(kinds)})"):
            try:
                with FileLock(path, timeout=0):
                    pass
            except Timeout:
                return True
            path.unlink(missing_ok=True)
        return False

    def _claim_home(self) -> None:
        self.check_home()
        ownership.claim_directory(self.home, 0o700)

    def _is_home_owned(self) -> bool:
        return ownership.is_owned(self.home, _has_server_files)

    def _replace_store(self, new_store: Path) -> None:
        self._store_directory.parent.mkdir(parents=True, exist_ok=True)
        with reserve_temporary_path(self.home / "old-store") as old_store:
            if self.has_store():
                self._store_directory.rename(old_store)
            new_store.rename(self._store_directory)

    def _stop_process(self) -> None:
        if process := self.find_process():
            report_progress(log, "Stopping Neo4j")
            server_process.stop_process(process.pid)

    def _start_process(self, *, is_writable: bool, is_persistent: bool) -> ServerProcess:
        if not self.password_file.exists():
            self._generate_password()
        if not is_writable:
            self._write_browser_assets(self.home / "web")
        process, handle = server_process.start_process(self.home, is_writable=is_writable, is_persistent=is_persistent)
        report_progress(log, "Starting Neo4j")
        try:
            self._wait_until_ready(process, handle)
        except BaseException as error:
            self._stop_process()
            if isinstance(error, DatabaseError):
                raise DatabaseError(
                    "Neo4j did not start: {cause}\nSee {path}. Run {rebuild} to create a new store and password.",
                    cause=error.message,
                    path=self.home / server_process.CONSOLE_LOG_FILE,
                    rebuild=Operation("db.rebuild"),
                ) from error
            raise
        return process

    def _wait_until_ready(self, process: ServerProcess, handle: subprocess.Popen[Any]) -> None:
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        console_log = self.home / server_process.CONSOLE_LOG_FILE
        # Bolt accepts connections before Browser is served, and even if the store could not be opened.
        while b"Started." not in console_log.read_bytes():
            if handle.poll() is not None:
                raise DatabaseError("The process exited with status {status}.", status=handle.returncode)
            if time.monotonic() > deadline:
                raise DatabaseError("The process was not ready after {seconds} s.", seconds=_START_TIMEOUT_SECONDS)
            time.sleep(0.05)
        with Connection(self._build_address(process)) as connection:
            connection.read("RETURN 1")

    def _generate_password(self) -> None:
        # Neo4j applies an initial password only if there is no system database.
        remove_path(self._store_directory.with_name("system"))
        remove_path(self.home / "data" / "dbms")
        password = secrets.token_hex(16)
        jvm.write_configuration(self.home, {})
        jvm.run_admin_tool(self.home, "dbms", "set-initial-password", password)
        with write_atomically(self.password_file) as temporary_path:
            temporary_path.touch(mode=0o600)
            temporary_path.write_text(password + "\n")

    def _build_address(self, process: ServerProcess) -> Address:
        password = self.password_file.read_text().strip()
        return Address(f"bolt://127.0.0.1:{process.bolt_port}", username="neo4j", password=password, database="neo4j")


def _has_server_files(home: Path) -> bool:
    """Return whether `home` has a managed server's control lock, or its process record and password.

    On Windows a lock file is deleted when it is released, so the lock alone is not enough.
    """
    return (home / "control.lock").is_file() or all(
        (home / name).is_file() for name in (server_process.PROCESS_FILE, "password")
    )

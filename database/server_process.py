"""Start the managed server's process, identify it from other processes, and stop it."""

import json
import socket
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from ..corpus.io.atomic_write import find_entries, write_json
from . import jvm, launcher
from .config import build_server_settings

PROCESS_FILE = "server.json"
CONSOLE_LOG_FILE = "console.log"

_STOP_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class ServerProcess:
    """The record of the most recently started server. The fields are the keys in PROCESS_FILE.

    Attributes:
        pid: The id of the Java process, which may have exited since.
        bolt_port: The port for queries.
        http_port: The port for Browser.
        writable: Whether the database accepts writes.
        kept: Whether the server is persistent, so that it keeps running without a lease.
    """

    pid: int
    bolt_port: int
    http_port: int
    writable: bool
    kept: bool

    def save(self, home: Path) -> None:
        """Write this record to PROCESS_FILE in `home`."""
        write_json(home / PROCESS_FILE, asdict(self))


def read_process_record(home: Path) -> ServerProcess | None:
    """Return the record in `home`, or None if there is none."""
    try:
        return ServerProcess(**json.loads((home / PROCESS_FILE).read_text()))
    except FileNotFoundError:
        return None


def is_server_process(pid: int, home: Path) -> bool:
    """Return whether the process `pid` is the server of `home`. A pid may be reused, or copied with a workspace."""
    try:
        return f"--home-dir={home}" in psutil.Process(pid).cmdline()
    except psutil.Error:
        return False


def start_process(home: Path, *, is_writable: bool, is_persistent: bool) -> tuple[ServerProcess, subprocess.Popen[Any]]:
    """Start the server and its watchdog, on the previous ports if they are free. This does not wait for the server.

    Args:
        home: The server's home directory.
        is_writable: Whether the database accepts writes.
        is_persistent: Whether the server keeps running without a lease.

    Returns:
        The record that was saved in `home`, and the handle of the Java process.
    """
    previous_record = read_process_record(home)
    preferred_ports = [previous_record.bolt_port, previous_record.http_port] if previous_record else [0, 0]
    bolt_port, http_port = _find_free_ports(preferred_ports)
    jvm.write_configuration(home, build_server_settings(bolt_port, http_port, is_writable=is_writable))

    server_options = [f"--home-dir={home}", f"--config-dir={home / 'conf'}", "--console-mode"]
    arguments = ["org.neo4j.server.Neo4jCommunity", *server_options]
    environment = jvm.build_environment(home)
    if launcher_jar := launcher.build_launcher():
        arguments = [f"{launcher.RUN_FILE_OPTION}{_create_run_file(home)}", launcher.MAIN_CLASS, *arguments]
        environment = jvm.build_environment(home, launcher_jar)
    with (home / CONSOLE_LOG_FILE).open("wb") as console_log:
        handle = _start_detached(jvm.build_command("server", *arguments), env=environment, cwd=home, stdout=console_log)
    record = ServerProcess(handle.pid, bolt_port, http_port, writable=is_writable, kept=is_persistent)
    record.save(home)

    watchdog_command = [sys.executable, "-P", "-m", f"{__package__}.watchdog", str(home), str(record.pid)]
    _start_detached(watchdog_command, stdout=subprocess.DEVNULL)
    return record, handle


def stop_process(pid: int) -> None:
    """Stop the server `pid`, and wait until it has released its store. It is killed if it exceeds the timeout."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        _request_shutdown(process)
        deadline = time.monotonic() + _STOP_TIMEOUT_SECONDS
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.02)


def _create_run_file(home: Path) -> Path:
    """Create the file whose deletion stops the next server, and delete those that killed servers left."""
    for path in find_entries(home, r"[0-9a-f]{32}\.run"):
        path.unlink(missing_ok=True)
    run_file = home / f"{uuid.uuid4().hex}.run"
    run_file.touch()
    return run_file


def _request_shutdown(process: psutil.Process) -> None:
    """Delete the server's run file. A server that was started without the launcher has none, and is terminated."""
    with suppress(psutil.AccessDenied):  # On macOS, the arguments of a process that is exiting cannot be read.
        for argument in process.cmdline():
            if argument.startswith(launcher.RUN_FILE_OPTION):
                Path(argument.removeprefix(launcher.RUN_FILE_OPTION)).unlink(missing_ok=True)
                return
    process.terminate()


def _start_detached(command: list[str], **options: Any) -> subprocess.Popen[Any]:
    """Start a process that neither Ctrl-C nor the closing of the terminal reaches."""
    if sys.platform == "win32":
        # CREATE_NO_WINDOW gives it a hidden console of its own.
        options["creationflags"] = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        options["start_new_session"] = True
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, **options)
    threading.Thread(target=process.wait, daemon=True).start()
    return process


def _find_free_ports(preferred_ports: list[int]) -> list[int]:
    """Return distinct free ports: each of `preferred_ports`, or another if it is 0 or in use."""
    ports = []
    with ExitStack() as open_sockets:
        for preferred_port in preferred_ports:
            # create_server sets SO_REUSEADDR only on POSIX. On Windows, that option binds to a port that is in use.
            try:
                listener = open_sockets.enter_context(socket.create_server(("127.0.0.1", preferred_port)))
            except OSError:
                listener = open_sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
            ports.append(listener.getsockname()[1])
    return ports

"""The process that stops a managed server whose clients were killed, or whose workspace was deleted.

`server_process.start_process` runs this module by name, with the home directory and the server's pid as arguments.
"""

import sys
import time
from pathlib import Path

from . import server_process
from .managed_server import ManagedServer

_POLL_INTERVAL_SECONDS = 0.5


def supervise_server(home: Path, pid: int) -> None:
    """Reconcile the state of the server in `home` periodically, until the process `pid` exits."""
    server = ManagedServer(home)
    while True:
        time.sleep(_POLL_INTERVAL_SECONDS)
        if not server_process.is_server_process(pid, home):
            return
        if server_process.read_process_record(home):
            # Waiting for the lock would create its file again after the command, while the workspace may be deleted.
            server.try_reconcile_state(timeout=0)
        else:
            server_process.stop_process(pid)


if __name__ == "__main__":
    supervise_server(Path(sys.argv[1]), int(sys.argv[2]))

"""The process that runs one fetch or load for the explorer, so that it can be stopped at any point.

It reads its request as one line of JSON from stdin, and writes events as lines of JSON to stdout. The end of stdin
interrupts it, so it stops both on Cancel and when the explorer is killed.
"""

import json
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..api import Address, Message, SemlbdError, Workspace, get_progress
from .import_messages import describe_import_message, describe_import_progress

CANCEL_TIMEOUT_SECONDS = 5


class _EventHandler(logging.Handler):
    """Writes each log record as an event: `progress`, `note` or `warning`."""

    def __init__(self, upload_directory: Path | None) -> None:
        super().__init__(logging.INFO)
        self._upload_directory = upload_directory

    def emit(self, record: logging.LogRecord) -> None:
        if progress := get_progress(record):
            _write_event("progress", describe_import_progress(progress))
            return
        message = record.msg if isinstance(record.msg, Message) else record.getMessage()
        kind = "warning" if record.levelno >= logging.WARNING else "note"
        _write_event(kind, describe_import_message(message, self._upload_directory))


def run_request(request: dict[str, Any]) -> None:
    """Run the fetch or load in `request`, and write its events. The last is `result` or `error`."""
    paths = [Path(path) for path in request["paths"]]
    upload_directory = paths[0].parent if paths else None
    logger = logging.getLogger("semlbd")
    logger.setLevel(logging.INFO)
    logger.addHandler(_EventHandler(upload_directory))
    address = Address(**request["address"]) if request["address"] else None
    try:
        workspace = Workspace(request["workspace"], address, managed=address is None)
        workspace.tasks.defer_publication()
        if paths:
            if request["options"].pop("fetch_vocabularies"):
                _write_event("vocabularies", {"revision": workspace.fetch_vocabularies().revision})
            status = workspace.load(*paths, **request["options"])
            resolved_paths = {str(path.resolve()) for path in paths}
            sources = [source for source in status.files if resolved_paths.intersection(source.paths)]
            result = {name: sum(getattr(source, name) for source in sources) for name in ("read", "rejected")}
        else:
            fetched = workspace.fetch(**request["options"])
            ids = workspace.ids(fetched.start) if fetched.start else []
            result = {"papers": fetched.records, "starts": ids, "names": fetched.start}
    except SemlbdError as error:
        _write_event("error", describe_import_message(error.message, upload_directory))
    except OSError as error:
        _write_event("error", describe_import_message(error, upload_directory))
    else:
        _write_event("result", result)


def _write_event(kind: str, content: dict[str, Any]) -> None:
    # After the explorer has exited, clean-up must go on without a reader.
    with suppress(BrokenPipeError):
        sys.stdout.write(json.dumps([kind, content]) + "\n")
        sys.stdout.flush()


def _interrupt_at_end_of_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    # Clean-up waits for pending requests, and the explorer may be gone. On Windows, SIGTERM has ended the process.
    signal.alarm(CANCEL_TIMEOUT_SECONDS)


def main() -> None:
    """Run the request on stdin. SIGTERM runs the same clean-up as Ctrl-C does in a command."""
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        request = json.loads(sys.stdin.readline())
        threading.Thread(target=_interrupt_at_end_of_input, daemon=True).start()
        run_request(request)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


if __name__ == "__main__":
    main()

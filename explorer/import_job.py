"""One fetch or load: start its process, collect its events, and stop it on request."""

import json
import os
import signal
import subprocess
import sys
import threading
import uuid
from contextlib import suppress
from dataclasses import asdict
from typing import Any, Literal

from ..api import SemlbdError, Workspace
from ..api.uploads import UploadBatch
from .import_messages import describe_import_message
from .import_worker import CANCEL_TIMEOUT_SECONDS

type JobState = Literal["running", "cancelling", "done", "failed", "cancelled"]

_MAX_MESSAGE_COUNT = 50
_CRASH_TEXT = "The work stopped unexpectedly, perhaps for lack of memory. The terminal that runs semlbd may say why."


class ImportJob:
    """A fetch or a load that runs in the background.

    Attributes:
        id: A random identifier.
    """

    def __init__(self, workspace: Workspace, options: dict[str, Any], batch: UploadBatch | None) -> None:
        """Start to load `batch` into `workspace`, or to fetch if it is None, with the keywords `options`."""
        self.id = uuid.uuid4().hex
        self._workspace = workspace
        self._options = options
        self._batch = batch
        self._state: JobState = "running"
        self._latest_events: dict[str, Any] = dict.fromkeys(("progress", "result", "error"))
        self._messages: dict[str, list[dict[str, Any]]] = {"note": [], "warning": []}
        self._has_changed_corpus = False
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    @property
    def is_active(self) -> bool:
        """Whether the job has yet to end."""
        return self._state in ("running", "cancelling")

    def describe(self) -> dict[str, Any]:
        """Return the job's request, state and events as JSON values."""
        return {
            "id": self.id,
            "state": self._state,
            "options": self._options,
            "batch": self._batch and {"id": self._batch.id, "names": self._batch.names},
            **self._latest_events,
            "notes": list(self._messages["note"]),
            "warnings": list(self._messages["warning"]),
            "has_changed_corpus": self._has_changed_corpus,
        }

    def cancel(self) -> None:
        """Interrupt the process, kill it if it has not exited after CANCEL_TIMEOUT_SECONDS, and wait for the job."""
        with self._lock:
            if self._state == "running":
                self._state = "cancelling"
            process = self._process
            if process and process.stdin:
                with suppress(BrokenPipeError):
                    process.stdin.close()
        self._thread.join(CANCEL_TIMEOUT_SECONDS)
        if process and process.poll() is None:
            _kill_process_group(process)
        self._thread.join()

    def _run(self) -> None:
        try:
            initial_revision = self._workspace.tasks.read_revision()
            try:
                self._run_process([str(path) for path in self._batch.install_files()] if self._batch else [])
            finally:
                if self._batch:
                    self._batch.finish_load(has_succeeded=self._latest_events["result"] is not None)
            # The vocabularies are a revision of their own, which has none of the papers.
            base_revision = self._latest_events.get("vocabularies", {}).get("revision", initial_revision)
            self._has_changed_corpus = self._workspace.tasks.read_revision() != base_revision
        except (SemlbdError, OSError) as error:
            message = error.message if isinstance(error, SemlbdError) else error
            self._latest_events["error"] = describe_import_message(message, None)
        finally:
            self._set_final_state()

    def _run_process(self, paths: list[str]) -> None:
        address = self._workspace.tasks.get_external_address()
        request = {
            "workspace": str(self._workspace.path),
            "address": address and asdict(address),
            "paths": paths,
            "options": self._options,
        }
        with self._lock:
            if self._state != "running":
                return
            # In its own session, the process gets no Ctrl-C from the terminal, and leads the group of its importer.
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.import_worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
            )
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        with process:
            for line in process.stdout:
                # A killed process may leave a part of a line.
                if line.endswith(b"\n"):
                    self._record_event(*json.loads(line))
            if process.wait() != 0:
                _kill_process_group(process)

    def _record_event(self, kind: str, content: dict[str, Any]) -> None:
        if kind not in self._messages:
            self._latest_events[kind] = content
        elif len(self._messages[kind]) < _MAX_MESSAGE_COUNT:
            self._messages[kind].append(content)

    def _set_final_state(self) -> None:
        with self._lock:
            if self._latest_events["result"] is not None:
                self._state = "done"
            elif self._state == "cancelling":
                self._state = "cancelled"
            else:
                self._latest_events["error"] = self._latest_events["error"] or {"text": _CRASH_TEXT, "remedies": []}
                self._state = "failed"


def _kill_process_group(process: subprocess.Popen[bytes]) -> None:
    """Kill `process` and Neo4j's importer. A managed server is in another group, and its watchdog stops it."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

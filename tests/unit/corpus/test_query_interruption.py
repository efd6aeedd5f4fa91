"""SIGINT during a DuckDB query."""

import signal
import threading

import pytest

from semlbd.corpus.tables import open_database
from semlbd.corpus.workspace_directory import WorkspaceDirectory


def test_sigint_during_query_raises_keyboard_interrupt(tmp_path, request):
    # A background job starts with SIGINT ignored.
    inherited_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited_handler))
    with pytest.raises(KeyboardInterrupt), open_database(WorkspaceDirectory(tmp_path)) as db:
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        db.execute("SELECT sum(hash(n)) FROM range(1e11::BIGINT) numbers(n)")

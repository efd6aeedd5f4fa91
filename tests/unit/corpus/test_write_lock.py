"""The workspace's write lock."""

import threading
from concurrent.futures import ThreadPoolExecutor

from filelock import FileLock

from semlbd.corpus.workspace_directory import WorkspaceDirectory
from support.corpus import Corpus
from support.factories import write_text


def test_writer_gets_a_lock_that_is_released_after_its_first_attempt(tmp_path, monkeypatch):
    rows_path = write_text(tmp_path / "rows.csv", "subject,predicate,object\na,CAUSES,b\n")
    directory = Corpus(tmp_path / "workspace").load(rows_path).directory
    has_attempted = threading.Event()
    attempt_lock = FileLock._acquire

    def record_attempt(lock):
        attempt_lock(lock)
        has_attempted.set()

    def read_locked_revision():
        with WorkspaceDirectory(directory.path).acquire_write_lock() as manifest:
            return manifest.revision

    with ThreadPoolExecutor(1) as pool:
        with directory.acquire_write_lock():
            monkeypatch.setattr(FileLock, "_acquire", record_attempt)
            revision = pool.submit(read_locked_revision)
            assert has_attempted.wait(60)
        assert revision.result() == 1

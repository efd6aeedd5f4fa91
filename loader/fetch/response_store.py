"""The raw responses of NCBI's services, and an index of the papers in each.

    fetched/responses/KIND-DIGEST.xml.gz, .json.gz    a response, as it arrived
    fetched/receipts/KIND-DIGEST.json                 which papers were requested, and which arrived
    fetched/searches/DIGEST.json                      the result of a search, or the state of an update

Each file is written atomically, and a receipt after its response. All topics of a workspace share them.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout
from isal import igzip

from ...corpus.errors import InputError, WorkspaceError
from ...corpus.io.atomic_write import find_entries, remove_temporary_files, write_atomically
from ...corpus.manifest import DIGEST_PATTERN, compute_digest
from ...corpus.messages import Parameter
from ...corpus.progress import report_progress
from ...corpus.topics import MARKER_FILE

log = logging.getLogger(__name__)

type ResponseKind = Literal["records", "abstracts", "full-texts"]
"""PubMed's records, or PubTator3's annotations of abstracts or of full texts."""


class Receipt(msgspec.Struct, frozen=True):
    """The outcome of one request for papers, at `timestamp` seconds after the epoch."""

    kind: ResponseKind
    timestamp: float
    requested: list[str]
    received: list[str]

    @property
    def name(self) -> str:
        """The name of its files, without a suffix."""
        return f"{self.kind}-{compute_digest(self.timestamp, self.requested[0])}"


class ResponseStore:
    """The stored responses of one workspace. `save_response` may be called from several threads.

    Attributes:
        path: The directory.
    """

    def __init__(self, path: Path) -> None:
        """Index the responses in the directory `path`. Raises WorkspaceError if a receipt is damaged."""
        self.path = path
        self._responses = path / "responses"
        self._receipts = path / "receipts"
        self._searches = path / "searches"
        self._lock = threading.Lock()
        self._latest_receipts: dict[ResponseKind, dict[str, Receipt]] = defaultdict(dict)
        self._omission_timestamps: dict[tuple[ResponseKind, str], list[float]] = defaultdict(list)
        for directory in (self._responses, self._receipts, self._searches):
            directory.mkdir(exist_ok=True)
            remove_temporary_files(directory)
        receipt_paths = find_entries(self._receipts, rf"[a-z-]+-{DIGEST_PATTERN}\.json")
        receipts = [_read_struct(receipt_path, Receipt) for receipt_path in receipt_paths]
        for receipt in sorted(receipts, key=lambda receipt: receipt.timestamp):
            if self._get_response_path(receipt).exists():
                self._index_receipt(receipt)

    def save_response(self, kind: ResponseKind, requested: Sequence[str], received: set[str], content: bytes) -> None:
        """Store `content`, the response to a request for the PMIDs `requested`, which has the PMIDs `received`."""
        receipt = Receipt(kind, time.time(), list(requested), [pmid for pmid in requested if pmid in received])
        _write_bytes(self._get_response_path(receipt), igzip.compress(content))
        _write_bytes(self._receipts / f"{receipt.name}.json", msgspec.json.encode(receipt))
        with self._lock:
            self._index_receipt(receipt)

    def get_download_timestamp(self, kind: ResponseKind, pmid: str) -> float | None:
        """Return when the latest response of `kind` with `pmid` arrived, or None if there is none."""
        receipt = self._latest_receipts[kind].get(pmid)
        return receipt.timestamp if receipt else None

    def count_omissions(self, kind: ResponseKind, pmid: str, min_timestamp: float) -> int:
        """Return how many responses of `kind` from `min_timestamp` on lacked `pmid`, although it was requested."""
        return sum(timestamp >= min_timestamp for timestamp in self._omission_timestamps.get((kind, pmid), ()))

    def select_stored(self, kind: ResponseKind, pmids: Iterable[str]) -> set[str]:
        """Return those of `pmids` that are in a response of `kind`."""
        return self._latest_receipts[kind].keys() & pmids

    def locate_papers(self, kinds: Sequence[ResponseKind], pmids: Iterable[str]) -> dict[Path, set[str]]:
        """Return the latest responses that hold `pmids`, with the PMIDs to take from each.

        A paper is taken from the first of `kinds` that has it, and omitted if none does.
        """
        pmids_by_path: dict[Path, set[str]] = {}
        remaining_pmids = set(pmids)
        for kind in kinds:
            stored_pmids = self.select_stored(kind, remaining_pmids)
            remaining_pmids -= stored_pmids
            receipts = self._latest_receipts[kind]
            for pmid in stored_pmids:
                pmids_by_path.setdefault(self._get_response_path(receipts[pmid]), set()).add(pmid)
        return pmids_by_path

    def read_entry[T: msgspec.Struct](self, key: Sequence[object], entry_type: type[T]) -> T | None:
        """Return the entry that was saved under `key`, or None. Raises WorkspaceError if it is damaged."""
        path = self._get_entry_path(key)
        return _read_struct(path, entry_type) if path.exists() else None

    def save_entry(self, key: Sequence[object], entry: msgspec.Struct) -> None:
        """Store `entry`, such as the result of a search, under `key`, whose items must be serializable as JSON."""
        _write_bytes(self._get_entry_path(key), msgspec.json.encode(entry))

    def remove_entry(self, key: Sequence[object]) -> None:
        """Delete the entry that was saved under `key`, if there is one."""
        self._get_entry_path(key).unlink(missing_ok=True)

    def _index_receipt(self, receipt: Receipt) -> None:
        self._latest_receipts[receipt.kind].update(dict.fromkeys(receipt.received, receipt))
        for pmid in set(receipt.requested).difference(receipt.received):
            self._omission_timestamps[receipt.kind, pmid].append(receipt.timestamp)

    def _get_response_path(self, receipt: Receipt) -> Path:
        suffix = ".xml.gz" if receipt.kind == "records" else ".json.gz"
        return self._responses / f"{receipt.name}{suffix}"

    def _get_entry_path(self, key: Sequence[object]) -> Path:
        return self._searches / f"{compute_digest(*key)}.json"


@contextmanager
def open_response_store(path: Path) -> Iterator[ResponseStore]:
    """Yield the store in the directory `path`, which is created if necessary. Another process waits until it is closed.

    Raises:
        WorkspaceError: `path` holds files that semlbd did not write.
    """
    marker_path = path / MARKER_FILE
    if path.exists() and (not path.is_dir() or any(path.iterdir())) and not marker_path.exists():
        raise WorkspaceError(
            "{path} is where downloads are stored, but semlbd did not create it. "
            "Rename it, or name another workspace with {parameter}.",
            path=path,
            parameter=Parameter("Workspace.path"),
        )
    path.mkdir(parents=True, exist_ok=True)
    marker_path.touch()
    lock = FileLock(path / "fetch.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        report_progress(log, "Waiting for another fetch in this workspace to finish")
        lock.acquire()
    try:
        yield ResponseStore(path)
    finally:
        lock.release()


@contextmanager
def report_damaged_response(path: Path) -> Iterator[None]:
    """Convert a parser's error for the stored file `path` to a WorkspaceError that names the remedy."""
    try:
        yield
    except (InputError, msgspec.DecodeError) as error:
        raise WorkspaceError("{path} is damaged. Delete it, and fetch again.", path=path) from error


def _write_bytes(path: Path, content: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def _read_struct[T](path: Path, struct_type: type[T]) -> T:
    with report_damaged_response(path):
        return msgspec.json.decode(path.read_bytes(), type=struct_type)

"""Request what the response store lacks, and reconcile what arrives with what was listed."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from itertools import batched

import msgspec

from ...corpus.errors import ServiceError
from ...corpus.messages import Operation
from ...corpus.progress import report_progress
from .client import ANNOTATION_BATCH_SIZE, RECORD_BATCH_SIZE, NcbiClient
from .plan import CONCURRENT_REQUESTS, MAX_TOPIC_PAPERS
from .response_store import ResponseKind, ResponseStore

log = logging.getLogger(__name__)

MAX_OMISSIONS = 3
"""A paper that this many responses have lacked counts as missing, until the next update."""

_MAX_UPDATE_AGE_SECONDS = 24 * 3600
_RESUMABLE = "{cause}\nNothing was loaded. The responses that arrived are kept, and {fetch} resumes from them."


class Listing(msgspec.Struct, frozen=True):
    """The result of a search, at `timestamp` seconds after the epoch. `pmids` may be fewer than `count`."""

    query: str
    timestamp: float
    count: int
    pmids: list[str] = []
    translation: str = ""
    unmatched_phrases: tuple[str, ...] = ()


class _UpdateState(msgspec.Struct, frozen=True):
    """The progress of a topic's updates. Times are in seconds after the epoch.

    Attributes:
        started: The start of the unfinished update, or 0 if there is none.
        verified: The start of the last finished update.
        verified_pmids: The papers whose stored records were current at `verified`.
    """

    started: float = 0
    verified: float = 0
    verified_pmids: set[str] = set()


def estimate_request_count(paper_count: int) -> float:
    """Return the number of requests for the records and annotations of `paper_count` papers."""
    return paper_count / RECORD_BATCH_SIZE + paper_count / ANNOTATION_BATCH_SIZE


class Downloader:
    """Answers from the store where it can, so that a repeated or resumed fetch requests only what is missing."""

    def __init__(self, client: NcbiClient, store: ResponseStore, query: str, *, full_text: bool, update: bool) -> None:
        """Download for the topic `query`.

        Args:
            client: The services.
            store: The stored responses.
            query: The topic's query, which identifies its updates.
            full_text: Whether to request the annotations of full texts.
            update: Whether to repeat the searches, and to request the changed and the missing papers again. An update
                that was interrupted within the last day is resumed.
        """
        self._client = client
        self._store = store
        self._full_text = full_text
        self._check_services = cache(client.check_services)
        self._state_key = ("update", query)
        self._state = store.read_entry(self._state_key, _UpdateState) or _UpdateState()
        if update and time.time() - self._state.started > _MAX_UPDATE_AGE_SECONDS:
            self._state = msgspec.structs.replace(self._state, started=time.time())
            store.save_entry(self._state_key, self._state)
        # Searches and omissions from before this time are disregarded.
        self._min_timestamp = self._state.started if update else 0
        self._changed_pmids: set[str] = set()

    def count_papers(self, queries: Sequence[str], stage: str) -> list[int]:
        """Return the number of papers for each of `queries`, and report the progress as `stage`."""

        def request_count(query: str) -> Listing:
            return Listing(query, time.time(), self._client.count_papers(query))

        listings = self._search({("count", query): partial(request_count, query) for query in queries}, stage)
        count_by_query = {listing.query: listing.count for listing in listings}
        return [count_by_query[query] for query in queries]

    def discard_count(self, query: str) -> None:
        """Make the next fetch count the papers of `query` again."""
        self._store.remove_entry(("count", query))

    def list_papers(self, queries: Sequence[str], limit: int | None, stage: str) -> list[Listing]:
        """Return the papers of each of the distinct `queries`, and report the progress as `stage`.

        With a `limit`, a listing has the most relevant papers, and retains those that it had before an update.
        """

        def request_listing(query: str) -> Listing:
            result = self._client.search_papers(query, limit=limit)
            earlier = self._store.read_entry(("list", query, limit), Listing)
            retained_pmids = earlier.pmids if earlier and len(result.pmids) < result.count else []
            pmids = sorted({*result.pmids, *retained_pmids}, key=int)
            return Listing(query, time.time(), result.count, pmids, result.translation, result.unmatched_phrases)

        return self._search({("list", query, limit): partial(request_listing, query) for query in queries}, stage)

    def download_papers(self, listings: Sequence[Listing], stage: str) -> None:
        """Store the record and the annotations of each paper in `listings`, and report the progress as `stage`."""
        if self._min_timestamp:
            self._find_changed_papers(listings)
        pmids = sorted({pmid for listing in listings for pmid in listing.pmids}, key=int)
        if self._full_text:
            self._download_until_settled(("records", "full-texts"), pmids, stage)
            full_text_pmids = self._store.select_stored("full-texts", pmids)
            self._download_until_settled(("abstracts",), [pmid for pmid in pmids if pmid not in full_text_pmids], stage)
        else:
            self._download_until_settled(("records", "abstracts"), pmids, stage)

    def finish_update(self, pmids: Iterable[str]) -> None:
        """If this is an update, record that the stored records of `pmids` were current at its start."""
        if self._min_timestamp:
            verified_pmids = {pmid for pmid in pmids if self._is_current("records", pmid)}
            self._store.save_entry(self._state_key, _UpdateState(0, self._min_timestamp, verified_pmids))

    def _search[K: Sequence[object]](self, requests: Mapping[K, Callable[[], Listing]], stage: str) -> list[Listing]:
        """Return the listing for each key of `requests`, whose value is called unless a recent one is stored."""
        listings = {key: self._store.read_entry(key, Listing) for key in requests}
        pending_keys = [
            key for key, listing in listings.items() if listing is None or listing.timestamp < self._min_timestamp
        ]

        def save_listing(key: K) -> None:
            listing = requests[key]()
            self._store.save_entry(key, listing)
            listings[key] = listing

        self._run_requests([partial(save_listing, key) for key in pending_keys], stage, "searches")
        return [listing for listing in listings.values() if listing is not None]

    def _find_changed_papers(self, listings: Sequence[Listing]) -> None:
        def request_changes(listing: Listing) -> Listing:
            since = self._find_oldest_verification(listing.pmids)
            if since is None:
                return Listing(listing.query, time.time(), 0)
            # Listing the changes of a very large, capped topic would take longer than downloading its papers again.
            if listing.count > MAX_TOPIC_PAPERS + len(listing.pmids):
                return Listing(listing.query, time.time(), len(listing.pmids), listing.pmids)
            result = self._client.search_papers(listing.query, changed_since=since)
            return Listing(listing.query, time.time(), result.count, list(result.pmids))

        requests = {
            ("changes", *self._state_key, listing.query): partial(request_changes, listing) for listing in listings
        }
        for changes in self._search(requests, "Searching for changed papers"):
            self._changed_pmids.update(changes.pmids)

    def _find_oldest_verification(self, pmids: Iterable[str]) -> date | None:
        """Return a date from which on a change to the stored record of one of `pmids` may be unseen, or None."""
        timestamps = [
            max(timestamp, self._state.verified if pmid in self._state.verified_pmids else 0)
            for pmid in pmids
            if (timestamp := self._store.get_download_timestamp("records", pmid)) and timestamp < self._min_timestamp
        ]
        if not timestamps:
            return None
        # PubMed publishes a revision on the day after its date.
        return datetime.fromtimestamp(min(timestamps), UTC).date() - timedelta(1)

    def _download_until_settled(self, kinds: Sequence[ResponseKind], pmids: Collection[str], stage: str) -> None:
        """Request `pmids` until each has arrived, or has been omitted from MAX_OMISSIONS responses."""
        for _ in range(MAX_OMISSIONS):
            batches = [(kind, batch) for kind in kinds for batch in self._list_pending_batches(kind, pmids)]
            # This order alternates between the two services, which answer at different speeds.
            batches.sort(key=lambda entry: int(entry[1][0]))
            self._run_requests([partial(self._download_batch, *entry) for entry in batches], stage, "requests")
            stage = "Requesting the missing papers again"

    def _list_pending_batches(self, kind: ResponseKind, pmids: Iterable[str]) -> list[tuple[str, ...]]:
        pending_pmids = (
            pmid
            for pmid in pmids
            if not self._is_current(kind, pmid)
            and self._store.count_omissions(kind, pmid, self._min_timestamp) < MAX_OMISSIONS
        )
        batch_size = RECORD_BATCH_SIZE if kind == "records" else ANNOTATION_BATCH_SIZE
        return list(batched(pending_pmids, batch_size, strict=False))

    def _is_current(self, kind: ResponseKind, pmid: str) -> bool:
        timestamp = self._store.get_download_timestamp(kind, pmid)
        return timestamp is not None and (pmid not in self._changed_pmids or timestamp >= self._min_timestamp)

    def _download_batch(self, kind: ResponseKind, pmids: Sequence[str]) -> None:
        if kind == "records":
            response = self._client.fetch_records(pmids)
        else:
            response = self._client.fetch_annotations(pmids, full_text=kind == "full-texts")
        self._store.save_response(kind, pmids, response.pmids, response.content)

    def _run_requests(self, requests: Sequence[Callable[[], None]], stage: str, unit: str) -> None:
        """Call `requests` concurrently. After an error, the client is closed, which aborts the others."""
        if not requests:
            return
        self._check_services()
        report_progress(log, stage, 0 if len(requests) > 1 else None, len(requests), unit)
        executor = ThreadPoolExecutor(CONCURRENT_REQUESTS)
        try:
            futures = [executor.submit(request) for request in requests]
            for completed_count, future in enumerate(as_completed(futures), start=1):
                future.result()
                report_progress(log, stage, completed_count, len(requests), unit)
        except BaseException as error:
            self._client.close()
            if isinstance(error, ServiceError):
                raise ServiceError(_RESUMABLE, cause=error.message, fetch=Operation("fetch")) from error
            raise
        finally:
            executor.shutdown(cancel_futures=True)

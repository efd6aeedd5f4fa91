"""The client for PubMed, PubTator3 and the vocabularies."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Self

lazy import httpx

from ...corpus.errors import InvalidParameterError, ServiceError
from .biored import download_biored
from .downloads import download_vocabularies
from .failures import NotFoundError
from .responses import (
    EMPTY_ANNOTATIONS,
    EMPTY_RECORDS,
    Response,
    SearchPage,
    parse_annotations,
    parse_records,
    parse_search_page,
)
from .search import PaperSearch, SearchResult
from .self_check import check_annotations, check_records
from .settings import Settings
from .transport import Transport, limit_size

__all__ = ["ANNOTATION_BATCH_SIZE", "RECORD_BATCH_SIZE", "NcbiClient", "Response", "SearchResult"]

RECORD_BATCH_SIZE = 200
ANNOTATION_BATCH_SIZE = 100
MAX_RESPONSE_SIZE = 2**28

_SAMPLE_QUERY = "disease"
_SAMPLE_SIZE = 5
# Requested if the sample query has no hit. A mirror need not have this paper.
_FALLBACK_PMID = "22663011"

type _Parser[T] = Callable[[int, bytes], T]


class NcbiClient:
    """A thread-safe client that keeps to NCBI's rate limits and repeats failed requests. It is a context manager.

    Each method that sends requests raises ServiceError if one fails permanently, or too often.

    Attributes:
        settings: The configuration.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        """Create a client with `settings`, by default those of the environment. It sends no request."""
        self.settings = settings or Settings.from_environment()
        self._transport = Transport(self.settings)

    def __enter__(self) -> Self:
        """Return the client."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close the client."""
        self.close()

    def close(self) -> None:
        """Close the connections. A thread that waits to send a request raises ServiceError."""
        self._transport.close()

    @property
    def requests_per_second(self) -> float:
        """The rate at which requests are sent to PubTator3. Only an API key makes that of E-utilities differ."""
        return 1 / self._transport.limiters.get_limiter(httpx.URL(self.settings.pubtator.url).host).interval

    @property
    def request_count(self) -> int:
        """The number of requests sent so far, with repeats and redirects."""
        return self._transport.request_count

    def check_services(self) -> None:
        """Send a small request to ESearch, EFetch and PubTator3, and raise a ServiceError that names what differs."""
        # The newest papers, which come first by default, have no annotations yet.
        parameters = {"term": _SAMPLE_QUERY, "retmax": str(_SAMPLE_SIZE), "sort": "relevance"}
        try:
            pmids = self._request_page(parameters, fail_fast=True).pmids[:_SAMPLE_SIZE] or [_FALLBACK_PMID]
            self._request_records(pmids, check_records, fail_fast=True)
            self._request_annotations(pmids, check_annotations, fail_fast=True)
        except ServiceError as error:
            raise ServiceError("The self-check did not pass. {cause}", cause=error.message) from error

    def count_papers(self, query: str) -> int:
        """Return the number of PubMed records that match `query`, which is in PubMed's syntax."""
        return self._request_page({"term": _require_query(query), "retmax": "0"}).count

    def search_papers(self, query: str, *, limit: int | None = None, changed_since: date | None = None) -> SearchResult:
        """List the papers that match a query. A warning is logged if PubMed lists fewer than it counts.

        Args:
            query: The query, in PubMed's syntax.
            limit: The most papers to list. PubMed's most relevant are taken; beyond 9,999, by date range.
            changed_since: If given, only records that were added or modified on this day, the day before, or later.
        """
        assert limit is None or limit > 0
        return PaperSearch(self._request_page, limit).run(_require_query(query), changed_since)

    def fetch_records(self, pmids: Iterable[str]) -> Response:
        """Return the PubMed XML of at most RECORD_BATCH_SIZE `pmids`. Those that PubMed lacks are left out."""
        batch = _require_batch(pmids, RECORD_BATCH_SIZE)
        return self._request_records(batch, parse_records) if batch else Response(EMPTY_RECORDS, set())

    def fetch_annotations(self, pmids: Iterable[str], *, full_text: bool = False) -> Response:
        """Return the BioC JSON of at most ANNOTATION_BATCH_SIZE `pmids`. Those that PubTator3 lacks are left out.

        With `full_text`, a paper has its body too, if PubTator3 has that.
        """
        batch = _require_batch(pmids, ANNOTATION_BATCH_SIZE)
        if not batch:
            return Response(EMPTY_ANNOTATIONS, set())
        return self._request_annotations(batch, parse_annotations, full_text=full_text)

    def download_vocabularies(self) -> list[Path]:
        """Return the cached files of MeSH's descriptors, its supplementary records and the human genes.

        Those that are not in the cache are downloaded.
        """
        return download_vocabularies(self._transport, self.settings)

    def download_biored(self) -> Path:
        """Return the cached PubTator file of BioRED's 600 abstracts, which is downloaded if it is missing."""
        return download_biored(self._transport, self.settings)

    def _request_page(self, parameters: dict[str, str], *, fail_fast: bool = False) -> SearchPage:
        return self._request_eutils("esearch.fcgi", parameters | {"retmode": "json"}, parse_search_page, fail_fast)

    def _request_records(self, pmids: list[str], parse: _Parser[Response], *, fail_fast: bool = False) -> Response:
        try:
            return self._request_eutils("efetch.fcgi", {"id": ",".join(pmids), "retmode": "xml"}, parse, fail_fast)
        except ServiceError as error:
            if isinstance(error.__cause__, NotFoundError):
                return Response(EMPTY_RECORDS, set())
            raise

    def _request_eutils[T](self, program: str, parameters: dict[str, str], parse: _Parser[T], fail_fast: bool) -> T:
        """Call `program` by POST, which keeps the API key out of URLs and so out of logs."""
        identity = {"tool": "semlbd", "email": self.settings.email, "api_key": self.settings.api_key}
        form = {"db": "pubmed"} | parameters | {name: value for name, value in identity.items() if value}
        service = self.settings.eutils
        return self._transport.request(
            service, service.url + program, _create_reader(parse), form=form, fail_fast=fail_fast
        )

    def _request_annotations(
        self, pmids: list[str], parse: _Parser[Response], *, full_text: bool = False, fail_fast: bool = False
    ) -> Response:
        service = self.settings.pubtator
        url = f"{service.url}publications/export/biocjson?pmids={','.join(pmids)}{'&full=true' if full_text else ''}"
        return self._transport.request(service, url, _create_reader(parse), fail_fast=fail_fast)


def _create_reader[T](parse: _Parser[T]) -> Callable[[httpx.Response], T]:
    """Return a function that reads a response of at most MAX_RESPONSE_SIZE bytes and passes it to `parse`."""
    return lambda response: parse(response.status_code, b"".join(limit_size(response.iter_bytes(), MAX_RESPONSE_SIZE)))


def _require_query(query: str) -> str:
    if not query.strip() or re.search("[\ud800-\udfff]", query):
        raise InvalidParameterError("fetch.query", query, "a PubMed query")
    return query


def _require_batch(pmids: Iterable[str], max_count: int) -> list[str]:
    batch = list(dict.fromkeys(pmids))
    if isinstance(pmids, str) or len(batch) > max_count or not all(re.fullmatch("[0-9]+", pmid) for pmid in batch):
        raise ValueError(f"pmids must be a list of at most {max_count} PMIDs.")
    return batch

"""List every PMID of a query, although ESearch lists at most 9,999 for one request."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple, Self

from ...corpus.errors import ServiceError
from ...corpus.progress import report_progress
from .failures import RejectedError
from .responses import SearchPage

log = logging.getLogger(__name__)

SEARCH_CAP = 9_999
# The dates of publication, of entry into PubMed, and of the last modification. Each divides a day of the one before.
_DATE_TYPES = ("pdat", "edat", "mdat")
_FIRST_DAY = date(1700, 1, 1)
_LAST_DAY = date(2100, 12, 31)


@dataclass(frozen=True)
class SearchResult:
    """The papers that match a query.

    Attributes:
        count: The number of matching papers.
        pmids: Their distinct PMIDs: with a limit the most relevant first, otherwise in ascending order. There are fewer
            than `count` if the limit applied, or if PubMed did not list them all.
        translation: The query as PubMed ran it.
        unmatched_phrases: The phrases and field tags of the query that PubMed did not find.
    """

    count: int
    pmids: list[str]
    translation: str
    unmatched_phrases: tuple[str, ...] = ()


class _DateRange(NamedTuple):
    """The days from `first` to `last`, inclusive, of one of `_DATE_TYPES`."""

    date_type: str
    first: date = _FIRST_DAY
    last: date = _LAST_DAY

    def split(self) -> list[Self]:
        """Return the later half and the earlier half, or nothing for a single day."""
        middle = self.first + (self.last - self.first) // 2
        halves = [self._replace(first=middle + timedelta(days=1)), self._replace(last=middle)]
        return halves if self.first < self.last else []

    def format_parameters(self) -> dict[str, str]:
        return {"datetype": self.date_type, "mindate": f"{self.first:%Y/%m/%d}", "maxdate": f"{self.last:%Y/%m/%d}"}

    def format_clause(self) -> str:
        return f"{self.first:%Y/%m/%d}:{self.last:%Y/%m/%d}[{self.date_type}]"


class PaperSearch:
    """The state of one search."""

    def __init__(self, request_page: Callable[[dict[str, str]], SearchPage], limit: int | None) -> None:
        """Prepare a search for at most `limit` papers. `request_page` calls ESearch with the given parameters."""
        self._request_page = request_page
        self._limit = limit
        self._pmids: dict[str, None] = {}

    def run(self, query: str, changed_since: date | None = None) -> SearchResult:
        """Return the papers that match `query`, as `NcbiClient.search_papers` describes."""
        if changed_since is None:
            result = self._list_papers(query, None)
        else:
            # PubMed's dates are in Eastern Time, which can be a day behind the caller's.
            first_day = date.fromordinal(max(changed_since.toordinal() - 1, _FIRST_DAY.toordinal()))
            # A new record need not have a modification date yet.
            added = self._list_papers(query, _DateRange("edat", first_day))
            modified = self._list_papers(query, _DateRange("mdat", first_day))
            pmids = list(dict.fromkeys(added.pmids + modified.pmids))
            unlisted_count = max(part.count - len(part.pmids) for part in (added, modified))
            result = replace(added, count=len(pmids) + unlisted_count, pmids=pmids)
        pmids = sorted(result.pmids, key=int) if self._limit is None else result.pmids[: self._limit]
        return replace(result, pmids=pmids)

    def _list_papers(self, query: str, date_range: _DateRange | None) -> SearchResult:
        self._pmids = {}
        page = self._list_range(query, date_range)
        unused_types = tuple(name for name in _DATE_TYPES if not date_range or name != date_range.date_type)
        self._collect(query, date_range, page, unused_types)
        if len(self._pmids) < page.count and not self._has_reached_limit():
            log.warning(f"PubMed counts {page.count:,} papers for {query!r}, but listed only {len(self._pmids):,}.")
        # PubMed may have gained papers since the first request.
        count = max(page.count, len(self._pmids))
        return SearchResult(count, list(self._pmids), page.translation, page.unmatched_phrases)

    def _collect(
        self, query: str, date_range: _DateRange | None, page: SearchPage, unused_types: tuple[str, ...]
    ) -> None:
        """Add the PMIDs of `page`, the result for `query` in `date_range`, and halve the range if it lacks some."""
        self._pmids.update(dict.fromkeys(page.pmids))
        if len(page.pmids) >= page.count or self._has_reached_limit():
            return
        report_progress(log, "Searching PubMed", len(self._pmids), unit="papers")
        halves = date_range.split() if date_range else []
        pages = [self._list_range(query, half) for half in halves]
        # If neither half is smaller, the service ignores the range, and halving would go on to every single day.
        if any(half_page.count < page.count for half_page in pages):
            for half, half_page in zip(halves, pages, strict=True):
                self._collect(query, half, half_page, unused_types)
        elif unused_types:
            narrowed_query = f"({query}) AND {date_range.format_clause()}" if date_range and not halves else query
            self._collect(narrowed_query, _DateRange(unused_types[0]), page, unused_types[1:])

    def _list_range(self, query: str, date_range: _DateRange | None) -> SearchPage:
        """Return as many PMIDs as ESearch lists for `query` in `date_range`. A page that was cut is continued."""
        max_count = min(self._limit or SEARCH_CAP, SEARCH_CAP)
        parameters = {"term": query} | (date_range.format_parameters() if date_range else {})
        if self._limit is not None:
            parameters["sort"] = "relevance"
        page = self._request_page(parameters | {"retmax": str(max_count)})
        pmids = dict.fromkeys(page.pmids)
        while (listed_count := len(pmids)) < min(page.count, max_count):
            try:
                rest = self._request_page(
                    parameters | {"retstart": str(listed_count), "retmax": str(max_count - listed_count)}
                )
            except ServiceError as error:
                # A mirror may have a lower cap.
                if isinstance(error.__cause__, RejectedError):
                    break
                raise
            pmids.update(dict.fromkeys(rest.pmids))
            if len(pmids) == listed_count:
                break
        return replace(page, pmids=list(pmids))

    def _has_reached_limit(self) -> bool:
        return self._limit is not None and len(self._pmids) >= self._limit

"""The options of a fetch, their defaults and limits, and the estimate of its duration."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ...corpus.errors import InvalidParameterError, require_count
from ...corpus.topics import Topic

DEFAULT_TERM_COUNT = 20
MAX_TERM_COUNT = 200
PAPERS_PER_TERM = 1_500
MAX_TOPIC_PAPERS = 200_000
MAX_QUERY_LENGTH = 4_000
CONCURRENT_REQUESTS = 6
_ASSUMED_RESPONSE_SECONDS = 3


@dataclass(frozen=True)
class FetchOptions:
    """The parameters of `Workspace.fetch`, which documents them."""

    query: str
    expand: int | None = None
    max_papers: int | None = None
    full_text: bool = False
    co_mentions: bool = False
    update: bool = False

    def __post_init__(self) -> None:
        """Raise InvalidParameterError for a value outside its limits."""
        if not 0 < len(self.query) <= MAX_QUERY_LENGTH:
            raise InvalidParameterError(
                "fetch.query", self.query, f"a PubMed query of 1 to {MAX_QUERY_LENGTH:,} characters"
            )
        if self.expand is not None and require_count("expand", self.expand) > MAX_TERM_COUNT:
            raise InvalidParameterError("expand", self.expand, f"at most {MAX_TERM_COUNT}")
        if self.max_papers is not None and require_count("max_papers", self.max_papers, 1) > MAX_TOPIC_PAPERS:
            raise InvalidParameterError("max_papers", self.max_papers, f"at most {MAX_TOPIC_PAPERS:,}")

    @property
    def term_count(self) -> int:
        """The number of linking terms to select."""
        return DEFAULT_TERM_COUNT if self.expand is None else self.expand

    def merge(self, loaded: Topic) -> Self:
        """Return options that request at least what the topic `loaded` has, so that a fetch never shrinks a topic."""
        if loaded.max_papers is None:
            max_papers = None
        elif self.max_papers is None:
            max_papers = loaded.max_papers if self.update else None
        else:
            max_papers = max(self.max_papers, loaded.max_papers)
        return replace(
            self,
            expand=loaded.expand if self.update and self.expand is None else max(self.term_count, loaded.expand),
            max_papers=max_papers,
            full_text=self.full_text or loaded.full_text,
            co_mentions=self.co_mentions or loaded.co_mentions,
        )


def format_duration(request_count: float, requests_per_second: float) -> str:
    """Return the estimated duration of `request_count` requests at a rate limit of `requests_per_second`.

    >>> format_duration(700, 3)
    'about 6 minutes'
    """
    minutes = request_count / min(requests_per_second, CONCURRENT_REQUESTS / _ASSUMED_RESPONSE_SECONDS) / 60
    if minutes <= 1:
        return "under a minute"
    return f"about {math.ceil(minutes)} minutes" if minutes < 120 else f"about {minutes / 60:,.0f} hours"

"""Run the routes' blocking calls in worker threads, under concurrency limits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from anyio import Semaphore, to_thread
from fastapi import Request, Response
from fastapi.responses import JSONResponse

from ..api import to_json_value
from ..api.warning_collection import collect_warnings
from .messages import get_reference_formatter

_CLIENT_CLOSED_REQUEST = 499


@dataclass(frozen=True)
class ConcurrencyLimits:
    """A limit for each class of request, so that a backtest never delays a list, nor a list a search.

    Attributes:
        lookup: For searches and small writes.
        query: For lists.
        detail: For the cards, paths and evidence that follow a list. If they queued behind other clients' lists, those
            would evict the question's links from the cache first, and each request would compute them again.
        job: For what can take minutes.
    """

    lookup: Semaphore = field(default_factory=partial(Semaphore, 4))
    query: Semaphore = field(default_factory=partial(Semaphore, 4))
    detail: Semaphore = field(default_factory=partial(Semaphore, 4))
    job: Semaphore = field(default_factory=partial(Semaphore, 1))


async def run_in_thread(request: Request, limit: Semaphore, compute_result: Callable[[], Any]) -> Response:
    """Call `compute_result` in a worker thread. Unless it returns a Response, send it as JSON with its warnings."""
    format_reference = get_reference_formatter(request)

    def build_response() -> Response:
        with collect_warnings(format_reference, include_leaks=False) as warnings:
            result = compute_result()
        if isinstance(result, Response):
            return result
        return JSONResponse({**to_json_value(result, format_reference), "remarks": warnings})

    async with limit:
        # The page aborts a request that a newer one supersedes.
        if await request.is_disconnected():
            return Response(status_code=_CLIENT_CLOSED_REQUEST)
        return await to_thread.run_sync(build_response)

"""The routes of the start page's examples, of pasted lists, of the screen and of the backtest."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from ..api import Workspace, render_text
from ..api.warning_collection import collect_warnings
from .messages import format_page_reference, get_reference_formatter
from .openapi import Section, describe_download, describe_route
from .responses import build_csv_response
from .schemas import CorpusQuestionRequest, QuestionRequest
from .workers import ConcurrencyLimits, run_in_thread

_CELL_COLUMNS = ["start", "id", "status", "rank", "candidates", "nearly_known"]
_CSV_COLUMNS = [
    *("start", "start_name", "id", "name", "status", "rank", "candidates"),
    *("score", "linking_terms", "hops", "nearly_known", "reason"),
]

PastedText = Annotated[str, Field(max_length=200_000)]


class NameListRequest(CorpusQuestionRequest):
    """A list to match.

    Attributes:
        text: Up to 1,000 names or ids, one on each line.
    """

    text: PastedText


class ScreenRequest(CorpusQuestionRequest):
    """Two lists to screen. The question's `targets` are ignored.

    Attributes:
        start_text: The names or ids of the starts, one on each line.
        target_text: Those of the targets.
    """

    start_text: PastedText
    target_text: PastedText


def create_router(workspace: Workspace, limits: ConcurrencyLimits) -> APIRouter:
    """Return the routes that read `workspace`, within the concurrency `limits`."""
    router = APIRouter()
    tasks = workspace.tasks

    @lru_cache(maxsize=1)
    def select_examples(_state: str) -> Any:
        # The warnings are about questions that the user has not asked.
        with collect_warnings(format_page_reference, include_leaks=False):
            return tasks.select_examples()

    @router.get("/examples", **describe_route(Section.PAGE, "ExamplesResponse"))
    async def list_examples(request: Request) -> Any:
        """List the start page's examples."""
        return await run_in_thread(request, limits.query, lambda: select_examples(workspace.state()))

    @router.get("/own-files", **describe_route(Section.PAGE, "OwnFilesResponse"))
    async def list_own_files(request: Request) -> Any:
        """List the loaded files that no fetch has downloaded."""
        return await run_in_thread(request, limits.lookup, lambda: {"files": tasks.list_own_files()})

    @router.post("/match-names", **describe_route(Section.DISCOVERY, "NameListResponse"))
    async def match_names(request: Request, body: NameListRequest) -> Any:
        """Match a list of names with concepts, and say why each other name cannot be used."""
        return await run_in_thread(request, limits.query, lambda: tasks.match_names(body.text, body.question))

    @router.post("/screen", **describe_route(Section.DISCOVERY, "ScreenResponse"))
    async def screen_lists(request: Request, body: ScreenRequest) -> Any:
        """Give the status and the rank of each pair of two lists, of up to 10,000 pairs."""

        def compute_result() -> dict[str, Any]:
            screen = tasks.screen(body.start_text, body.target_text, body.question)
            cells = screen.pairs.reindex(columns=_CELL_COLUMNS).dropna(subset=["start", "id"])
            return {"starts": screen.starts, "targets": screen.targets, "cells": cells, "leak": screen.leak}

        return await run_in_thread(request, limits.query, compute_result)

    @router.post("/screen/csv", **describe_download(Section.DISCOVERY, "text/csv"))
    async def download_screen(request: Request, body: ScreenRequest) -> Any:
        """Download a screen as CSV in UTF-8 with a byte order mark. It also has names, scores and reasons."""

        def compute_result() -> Response:
            pairs = tasks.screen(body.start_text, body.target_text, body.question).pairs
            pairs = pairs.reindex(columns=[*_CSV_COLUMNS, *pairs.columns.intersection(["leak"])])
            format_reference = get_reference_formatter(request)
            reasons = pairs["reason"].map(lambda reason: render_text(reason, format_reference), na_action="ignore")
            pairs = pairs.assign(reason=reasons, papers_before=body.question.before)
            return build_csv_response(pairs.astype(dict.fromkeys(("start_name", "name", "reason"), "str")))

        return await run_in_thread(request, limits.query, compute_result)

    @router.post("/backtest/start", **describe_route(Section.VALIDATION, "StartBacktestResponse"))
    async def backtest_start(request: Request, body: QuestionRequest) -> Any:
        """Rank a start's candidates from earlier papers, and count the hits beside popularity and chance."""
        return await run_in_thread(request, limits.query, lambda: tasks.backtest_start(body.starts, body.question))

    @router.post("/backtest/corpus", **describe_route(Section.VALIDATION, "CorpusBacktestResponse"))
    async def backtest_corpus(request: Request, body: CorpusQuestionRequest) -> Any:
        """Backtest the lists of a sample of starts. It can take minutes."""
        return await run_in_thread(request, limits.job, lambda: tasks.backtest_corpus(body.question))

    return router

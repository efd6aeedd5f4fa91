"""The routes that return a table of the Python interface as it is. Scripts use them, and the page does not."""

from typing import Any

import pandas as pd
from fastapi import APIRouter, Request

from ..api import Workspace
from .openapi import Section, describe_route
from .schemas import CorpusQuestionRequest, OptionalRowLimit, PairRequest, QuestionRequest, Text
from .workers import ConcurrencyLimits, run_in_thread


class DiscoverRequest(QuestionRequest):
    """A start whose candidates are ranked.

    Attributes:
        top: The maximum number of candidates per start, or 0 for all.
        each: Whether to rank each of `starts` separately. One that cannot be used is then skipped.
        subtypes: Whether to merge each start with its subtypes.
        only_new: Whether to omit the candidates that are nearly known.
    """

    top: OptionalRowLimit = 20
    each: bool = False
    subtypes: bool = False
    only_new: bool = False


class ConnectRequest(PairRequest):
    """A pair whose paths are listed.

    Attributes:
        top: The maximum number of paths of three hops, or 0 for all. Those of two hops are always listed in full.
    """

    top: OptionalRowLimit = 20


class MentionsRequest(CorpusQuestionRequest):
    """Two concepts, one paper, or both.

    Attributes:
        x: The id, the name or a synonym of one concept.
        y: Those of the other.
        paper: The id of the paper that the mentions must be in, such as its PMID.
    """

    x: Text | None = None
    y: Text | None = None
    paper: Text | None = None


def create_router(workspace: Workspace, limits: ConcurrencyLimits) -> APIRouter:
    """Return the routes that read tables from `workspace`, under `limits`."""
    router = APIRouter()

    @router.post("/discover", **describe_route(Section.DISCOVERY, "DiscoverResponse"))
    async def discover_candidates(request: Request, body: DiscoverRequest) -> Any:
        """Rank the concepts that paths connect to a start, and that no paper relates to it."""

        def compute_result() -> dict[str, Any]:
            options = body.model_dump(include={"top", "each", "subtypes", "only_new"})
            rows = workspace.discover(body.starts, body.question, **options)
            return _build_table_result(rows, "unmatched")

        return await run_in_thread(request, limits.query, compute_result)

    @router.post("/connect", **describe_route(Section.DISCOVERY, "ConnectResponse"))
    async def connect_concepts(request: Request, body: ConnectRequest) -> Any:
        """List the paths between two concepts. Those of three hops follow if there are no others, or `hops` is 3."""

        def compute_result() -> dict[str, Any]:
            rows = workspace.connect(body.starts, body.candidate, body.question, top=body.top)
            return _build_table_result(rows, "known", "nearly_known", "reason", "long_paths", "pubmed")

        return await run_in_thread(request, limits.detail, compute_result)

    @router.post("/mentions", **describe_route(Section.DISCOVERY, "MentionsResponse"))
    async def list_mentions(request: Request, body: MentionsRequest) -> Any:
        """List the papers and sentences that join two concepts, or all that one paper states."""

        def compute_result() -> dict[str, Any]:
            rows = workspace.evidence(body.x, body.y, body.question, paper=body.paper)
            return _build_table_result(rows, "scores_withheld")

        return await run_in_thread(request, limits.detail, compute_result)

    return router


def _build_table_result(rows: pd.DataFrame, *attribute_names: str) -> dict[str, Any]:
    """Return `rows`, with the leak notice and the `attribute_names` that its `attrs` have."""
    return {"rows": rows} | {name: rows.attrs[name] for name in (*attribute_names, "leak") if name in rows.attrs}

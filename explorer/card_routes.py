"""The routes of the hypothesis card and of the dossier's references."""

from typing import Annotated, Any

from anyio import Semaphore
from fastapi import APIRouter, Request, Response
from pydantic import Field

from ..api import RankedIn, Workspace
from .openapi import Section, describe_download, describe_route
from .schemas import DossierRequest, PairRequest
from .workers import ConcurrencyLimits, run_in_thread

_RIS_MEDIA_TYPE = "application/x-research-info-systems"


class TrackRecordRequest(PairRequest):
    """A hypothesis from a list.

    Attributes:
        ranked_in: The list that gives the rank and the reason.
    """

    ranked_in: RankedIn = "discover"


class CardRequest(TrackRecordRequest):
    """A hypothesis to describe.

    Attributes:
        top: The maximum number of paths of each length.
    """

    top: Annotated[int, Field(ge=1, le=50)] = 3


def create_router(workspace: Workspace, limits: ConcurrencyLimits) -> APIRouter:
    """Return the routes that describe one hypothesis of `workspace`, under `limits`."""
    router = APIRouter()
    # Each of these can wait for seconds, and must delay neither a card nor a job.
    track_record_limit = Semaphore(1)
    pubmed_limit = Semaphore(1)

    @router.post("/card", **describe_route(Section.DISCOVERY, "CardResponse"))
    async def build_card(request: Request, body: CardRequest) -> Any:
        """Describe one hypothesis: its paths with their papers and sentences, the objections, and how new it is."""

        def compute_result() -> Any:
            options = body.model_dump(include={"top", "ranked_in"})
            return workspace.build_card(body.starts, body.candidate, body.question, **options)

        return await run_in_thread(request, limits.detail, compute_result)

    @router.post("/track-record", **describe_route(Section.VALIDATION, "TrackRecordResponse"))
    async def compute_track_record(request: Request, body: TrackRecordRequest) -> Any:
        """Backtest how often a candidate with this one's rank was followed by a paper. It can take a minute."""

        def compute_result() -> Any:
            return workspace.compute_track_record(body.starts, body.candidate, body.question, ranked_in=body.ranked_in)

        return await run_in_thread(request, track_record_limit, compute_result)

    @router.post("/pubmed-count", **describe_route(Section.VALIDATION, "PubmedCountResponse"))
    async def count_pubmed_records(request: Request, body: PairRequest) -> Any:
        """Count the PubMed records that name both concepts. This sends their names to NCBI."""

        def compute_result() -> Any:
            return workspace.pubmed(body.starts, body.candidate, before=body.question.before, count=True)

        return await run_in_thread(request, pubmed_limit, compute_result)

    @router.post("/references", **describe_download(Section.ANNOTATION, _RIS_MEDIA_TYPE))
    async def download_references(request: Request, body: DossierRequest) -> Any:
        """Download the papers that the dossier cites, in the RIS format of reference managers."""

        def compute_result() -> Response:
            ris = workspace.export_references(allow_leak=body.allow_leak)
            return Response(ris, media_type=_RIS_MEDIA_TYPE)

        return await run_in_thread(request, limits.job, compute_result)

    return router

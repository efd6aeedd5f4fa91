"""The routes. Each calls the workspace in a worker thread, and returns the result as JSON or as a file."""

from dataclasses import asdict, fields, replace
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Query, Request, Response

from ..api import Question, Workspace, claims, why_marked
from ..api.plain_words import read_terms
from .openapi import Section, describe_download, describe_route
from .responses import build_csv_response
from .schemas import (
    CandidatesRequest,
    DiscoveryRequest,
    DossierRequest,
    EvidenceRequest,
    HiddenItemsRequest,
    NamesRequest,
    PathsRequest,
    QuestionRequest,
    RepurposeRequest,
    RestoreStarRequest,
    SearchRequest,
    StarRequest,
    StoredStarRequest,
    TableRequest,
)
from .workers import ConcurrencyLimits, run_in_thread

_BROWSER_ROW_COUNT = 8
_EMPTY_STATE = "empty"


def create_router(workspace: Workspace, limits: ConcurrencyLimits) -> APIRouter:
    """Return the routes that read and annotate `workspace`, under `limits`."""
    router = APIRouter()

    @router.get("/state", **describe_route(Section.PAGE, "StateResponse"))
    async def get_state(request: Request) -> Any:
        """Get a digest of the workspace, to detect a change."""
        return await run_in_thread(request, limits.lookup, lambda: {"state": _read_state(workspace)})

    @router.get("/about", **describe_route(Section.DISCOVERY, "WorkspaceResponse"))
    async def get_workspace_summary(request: Request) -> Any:
        """Describe the workspace: its counts, stars and hidden items, and the values that a question may use."""
        return await run_in_thread(request, limits.lookup, lambda: _describe_workspace(workspace))

    @router.get("/search", **describe_route(Section.DISCOVERY, "SearchResponse"))
    async def search_concepts(request: Request, query: Annotated[SearchRequest, Query()]) -> Any:
        """Find concepts by words of a name or synonym, or by an id. Approximate spellings match too."""

        def compute_result() -> dict[str, Any]:
            return {"concepts": workspace.search(query.text, top=query.top)}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/names", **describe_route(Section.PAGE, "NamesResponse"))
    async def find_names(request: Request, body: NamesRequest) -> Any:
        """Look up the names of ids."""

        def compute_result() -> dict[str, list[str]]:
            return {"names": [_find_name(workspace, concept_id) for concept_id in body.ids]}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/candidates", **describe_route(Section.PAGE, "CandidatesResponse"))
    async def list_candidates(request: Request, body: CandidatesRequest) -> Any:
        """Select some candidates of each semantic group, with their best paths."""

        def compute_result() -> dict[str, Any]:
            options = body.model_dump(include={"top", "group", "in_rank_order"})
            overview = workspace.overview(body.starts, body.question, **options)
            record = {field.name: getattr(overview, field.name) for field in fields(overview)}
            return record | {
                "groups": overview.groups.reset_index(),
                "ranker": body.question.chosen_ranker,
                "unranked": _list_unranked_targets(workspace, body),
            }

        return await run_in_thread(request, limits.query, compute_result)

    @router.post("/repurpose", **describe_route(Section.DISCOVERY, "RepurposeResponse"))
    async def list_drugs(request: Request, body: RepurposeRequest) -> Any:
        """Rank drugs for a disease, or diseases for a drug, and weigh benefit against harm."""

        def compute_result() -> dict[Any, Any]:
            rows = workspace.repurpose(body.starts, body.question, top=body.top)
            return {**rows.attrs, "rows": _add_later_dates(workspace, body, rows)}

        return await run_in_thread(request, limits.query, compute_result)

    @router.post("/paths", **describe_route(Section.PAGE, "PathsResponse"))
    async def find_paths(request: Request, body: PathsRequest) -> Any:
        """Select the best paths from a start to some candidates, to draw them."""

        def compute_result() -> Any:
            options = body.model_dump(include={"top", "more_terms", "more_candidates"})
            return workspace.paths(body.starts, body.candidates, body.question, **options)

        return await run_in_thread(request, limits.detail, compute_result)

    @router.post("/evidence", **describe_route(Section.PAGE, "EvidenceResponse"))
    async def list_evidence(request: Request, body: EvidenceRequest) -> Any:
        """Group the mentions that join two concepts by triple, and quote the best of each."""

        def compute_result() -> dict[str, Any]:
            mentions = workspace.evidence(body.x, body.y, Question(before=body.before, allow_leak=body.allow_leak))
            if body.is_later:
                all_mentions = workspace.evidence(body.x, body.y)
                is_later = all_mentions["date"].notna() & ~all_mentions["date"].isin(mentions["date"])
                return {"claims": claims(all_mentions[is_later], body.top)}
            leak_fields = {key: mentions.attrs[key] for key in ("leak", "scores_withheld") if key in mentions.attrs}
            return {"claims": claims(mentions, body.top), **leak_fields}

        return await run_in_thread(request, limits.detail, compute_result)

    @router.post("/hide", **describe_route(Section.ANNOTATION, "HiddenItemsResponse"))
    async def hide_items(request: Request, body: HiddenItemsRequest) -> Any:
        """Exclude concepts, triples and papers from the links of every question. Their pairs stay known."""

        def compute_result() -> dict[str, Any]:
            return {"hidden": workspace.hide(*body.concepts, triples=body.triples, papers=body.papers)}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/unhide", **describe_route(Section.ANNOTATION, "HiddenItemsResponse"))
    async def unhide_items(request: Request, body: HiddenItemsRequest) -> Any:
        """Undo /api/hide."""

        def compute_result() -> dict[str, Any]:
            return {"hidden": workspace.unhide(*body.concepts, triples=body.triples, papers=body.papers)}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/star", **describe_route(Section.ANNOTATION, "StarCountResponse", 409))
    async def save_star(request: Request, body: StarRequest) -> Any:
        """Save a hypothesis with its question and a note, or update a saved one. /api/about lists the stars."""

        def compute_result() -> dict[str, int]:
            options = body.model_dump(include={"note", "expected_note", "replace_question"}, exclude_unset=True)
            return {"stars": len(workspace.star(body.starts, body.candidate, body.question, **options))}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/restore-star", **describe_route(Section.PAGE, "StarCountResponse", 409))
    async def restore_star(request: Request, body: RestoreStarRequest) -> Any:
        """Save a star again, without resolving its ids or its question in the corpus."""

        def compute_result() -> dict[str, int]:
            notes = body.model_dump(include={"note", "expected_note"}, exclude_none=True)
            return {"stars": len(workspace.restore_star(body.starts, body.candidate, body.question, **notes))}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/unstar", **describe_route(Section.ANNOTATION, "StarCountResponse", 409))
    async def remove_star(request: Request, body: StoredStarRequest) -> Any:
        """Delete a star and its note."""

        def compute_result() -> dict[str, int]:
            return {"stars": len(workspace.unstar(body.starts, body.candidate, expected_note=body.expected_note))}

        return await run_in_thread(request, limits.lookup, compute_result)

    @router.post("/table", **describe_download(Section.DISCOVERY, "text/csv"))
    async def download_table(request: Request, body: TableRequest) -> Any:
        """Download a whole list, or the paths of one pair, as CSV in UTF-8 with a byte order mark."""
        return await run_in_thread(request, limits.query, lambda: build_csv_response(_build_table(workspace, body)))

    @router.post("/dossier", **describe_download(Section.ANNOTATION, "text/html"))
    async def download_dossier(request: Request, body: DossierRequest) -> Any:
        """Download the stars' cards, pictures and references, as a self-contained HTML page."""

        def compute_result() -> Response:
            return Response(workspace.dossier(allow_leak=body.allow_leak), media_type="text/html")

        return await run_in_thread(request, limits.job, compute_result)

    @router.post("/browser", **describe_route(Section.PAGE, "BrowserResponse"))
    async def start_neo4j_browser(request: Request, body: DiscoveryRequest) -> Any:
        """Start Neo4j until the explorer ends, and get the address of a question in Neo4j Browser."""

        def compute_result() -> dict[str, Any]:
            if body.candidate is None:
                query = workspace.discover_cypher(body.starts, body.question, top=_BROWSER_ROW_COUNT, drawn=True)
            else:
                query = workspace.connect_cypher(
                    body.starts, body.candidate, body.question, top=_BROWSER_ROW_COUNT, drawn=True
                )
            server = workspace.db.start(keep=False)
            address = server.browser_with(query)
            return {"query": query, "address": address, "server": server, "row_limit": _BROWSER_ROW_COUNT}

        return await run_in_thread(request, limits.job, compute_result)

    return router


def _read_state(workspace: Workspace) -> str:
    return workspace.state() if workspace.tasks.has_corpus() else _EMPTY_STATE


def _describe_workspace(workspace: Workspace) -> dict[str, Any]:
    # The state is read first, so that the page's next poll detects a change made during the other reads.
    state = _read_state(workspace)
    description = {
        "state": state,
        "has_corpus": state != _EMPTY_STATE,
        "title": workspace.path.name,
        "workspace_path": str(workspace.path.resolve()).encode(errors="replace").decode(),
    }
    if state == _EMPTY_STATE:
        return description | {"words": read_terms()}
    stars = workspace.stars()
    stars = stars.assign(question=[question.to_json() for question in stars["question"]])
    return description | {
        "status": replace(workspace.status(), files=()),
        **asdict(workspace.choices()),
        "question_defaults": Question().to_json(),
        "hidden": workspace.hide(),
        "stars": stars.to_dict("records"),
    }


def _find_name(workspace: Workspace, concept_id: str) -> str:
    """Return the name of the concept `concept_id`, or the id itself if no concept has it."""
    matches = workspace.search(concept_id)
    return next(iter(matches["name"][matches["id"] == concept_id]), concept_id)


def _list_unranked_targets(workspace: Workspace, body: QuestionRequest) -> pd.DataFrame:
    """Return the id, name and status of each of the question's targets that is known or has no path."""
    columns = ["id", "name", "status"]
    if body.question.targets is None:
        return pd.DataFrame(columns=columns)
    rows = workspace.discover(body.starts, body.question, all_pairs=True)
    return rows.loc[rows["status"].isin(["known", "no_path"]), columns]


def _add_later_dates(workspace: Workspace, body: QuestionRequest, rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with the column `later`: the date of the first later paper that joins each to the start."""
    if body.question.before is None:
        return rows
    later_links = workspace.later_links(body.starts, body.question)
    return rows.assign(later=rows["id"].map(dict(zip(later_links["id"], later_links["date"], strict=True))))


def _build_table(workspace: Workspace, body: TableRequest) -> pd.DataFrame:
    if body.candidate is not None:
        return workspace.connect(body.starts, body.candidate, body.question)
    if body.ranked_in == "repurpose":
        rows = workspace.repurpose(body.starts, body.question, top=0)
    else:
        rows = workspace.discover(body.starts, body.question, top=0)
    rows = _add_later_dates(workspace, body, rows.assign(nearly_known=why_marked(rows)))
    if "later" in rows:
        # A date is the last day of a paper's period, so only its year is always exact.
        rows["later_paper_year"] = pd.to_datetime(rows.pop("later")).dt.year.astype("Int64")
    return rows

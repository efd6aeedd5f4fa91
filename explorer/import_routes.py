"""The routes that fetch a topic or load uploaded files. One job runs at a time, and every page sees the same one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from anyio import Lock, open_file, to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.requests import ClientDisconnect

from ..api import DateOrder, InputError, Workspace
from ..api.uploads import MAX_FILE_COUNT, MAX_TOTAL_BYTES, UploadBatch
from .import_job import ImportJob
from .openapi import Section, describe_download, describe_route
from .responses import build_csv_response, build_error_response
from .schemas import RequestModel, Text

_BUSY_TEXT = "Papers are being added already. Wait until that has ended, or cancel it."
_UNKNOWN_BATCH_TEXT = "These files are no longer waiting to be loaded. Choose them again."
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class FetchRequest(RequestModel):
    """A topic to fetch. The other fields are the options of `semlbd fetch`.

    Attributes:
        query: A PubMed query, such as the name of a disease.
    """

    query: Annotated[str, Field(max_length=10_000)]
    expand: int | None = None
    max_papers: int | None = None
    full_text: bool = False
    co_mentions: bool = False
    update: bool = False


class AnnouncedFile(RequestModel):
    """The `name` of a file that will be uploaded, and its `size` in bytes."""

    name: Text
    size: Annotated[int, Field(ge=0)]


class UploadRequest(RequestModel):
    """The files of a new batch."""

    files: list[AnnouncedFile]


class LoadRequest(RequestModel):
    """A batch to load. The other fields are the options of `semlbd load`.

    Attributes:
        batch: The id of a batch whose files are uploaded.
        columns: A table's column name for each standard column, as in {"subject": "Drug"}.
        fetch_vocabularies: Whether to download and load MeSH and NCBI's human genes first, for `tag`.
    """

    batch: Text
    input_format: Text | None = None
    encoding: Text = "utf-8-sig"
    date_order: DateOrder | None = None
    columns: Annotated[dict[Text, Text], Field(max_length=50)] = Field(default={})
    years: Text | None = None
    mesh: bool = False
    co_mentions: bool = False
    tag: bool = False
    fetch_vocabularies: bool = False
    replace: bool = False
    keep_both: bool = False


class JobRequest(RequestModel):
    """The `id` of a job, so that a stale page cannot affect a newer one."""

    id: Text


def create_router(workspace: Workspace) -> APIRouter:
    """Return the routes that add papers to `workspace`. At shutdown, a running job is cancelled."""
    job: ImportJob | None = None
    batch: UploadBatch | None = None
    # Held while a file is received or the batch is replaced, so that no job starts on an incomplete file.
    upload_lock = Lock()

    @asynccontextmanager
    async def cancel_job_at_shutdown(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if job:
                job.cancel()
            if batch:
                batch.discard()

    router = APIRouter(lifespan=cancel_job_at_shutdown)

    def describe_job() -> JSONResponse:
        return JSONResponse({"job": job and job.describe()})

    def is_busy() -> bool:
        return job is not None and job.is_active

    @router.get("/import", **describe_route(Section.IMPORT, "JobResponse"))
    async def get_job() -> Any:
        """Get the latest job. Poll this route until the job has ended."""
        return describe_job()

    @router.get("/import/choices", **describe_route(Section.IMPORT, "ImportChoicesResponse"))
    def list_import_choices() -> Any:
        """Get the limits of uploads, and the names of the input formats."""
        formats = workspace.tasks.list_input_formats()
        return {"max_file_count": MAX_FILE_COUNT, "max_total_bytes": MAX_TOTAL_BYTES, "formats": formats}

    @router.post("/import/fetch", **describe_route(Section.IMPORT, "JobResponse", 409))
    async def start_fetch(body: FetchRequest) -> Any:
        """Start a job that downloads a topic's papers and loads them. This sends the query to NCBI."""
        nonlocal job
        if is_busy() or upload_lock.locked():
            return build_error_response(409, _BUSY_TEXT)
        job = ImportJob(workspace, body.model_dump(), None)
        return describe_job()

    @router.post("/uploads", **describe_route(Section.IMPORT, "BatchResponse", 409))
    async def create_batch(body: UploadRequest) -> Any:
        """Announce the files of a batch. An earlier batch that is not loaded is discarded."""
        nonlocal batch, job
        if is_busy() or upload_lock.locked():
            return build_error_response(409, _BUSY_TEXT)
        async with upload_lock:
            if batch:
                await to_thread.run_sync(batch.discard)
            batch = job = None
            files = [(file.name, file.size) for file in body.files]
            try:
                batch = await to_thread.run_sync(workspace.tasks.create_upload_batch, files)
            except InputError as error:
                return build_error_response(400, str(error))
        return {"batch": batch.id}

    @router.put(
        "/uploads/{batch_id}/{index}",
        **describe_route(Section.IMPORT, "EmptyResponse", 404, 409),
        openapi_extra=_FILE_BODY,
    )
    async def receive_file(request: Request, batch_id: str, index: int) -> Any:
        """Upload the announced file at `index`, from 0, of a batch. The body is its content."""
        if is_busy() or upload_lock.locked():
            return build_error_response(409, _BUSY_TEXT)
        if batch is None or batch.id != batch_id or index not in range(len(batch.sizes)):
            return build_error_response(404, _UNKNOWN_BATCH_TEXT)
        if int(request.headers.get("content-length", 0)) != batch.sizes[index]:
            return build_error_response(413, "The file's size changed while it was being sent. Choose it again.")
        path = batch.get_staging_path(index)
        async with upload_lock:
            try:
                async with await open_file(path, "wb") as file:
                    async for chunk in request.stream():
                        await file.write(chunk)
            except ClientDisconnect:
                await to_thread.run_sync(batch.discard)
        return {}

    @router.post("/import/load", **describe_route(Section.IMPORT, "JobResponse", 404, 409))
    async def start_load(body: LoadRequest) -> Any:
        """Start a job that loads an uploaded batch."""
        nonlocal job
        if is_busy() or upload_lock.locked():
            return build_error_response(409, _BUSY_TEXT)
        if batch is None or batch.id != body.batch:
            return build_error_response(404, _UNKNOWN_BATCH_TEXT)
        job = ImportJob(workspace, body.model_dump(exclude={"batch"}), batch)
        return describe_job()

    @router.post("/import/cancel", **describe_route(Section.IMPORT, "JobResponse"))
    async def cancel_job(body: JobRequest) -> Any:
        """Stop a job, and wait until it has ended."""
        if job and job.id == body.id:
            await to_thread.run_sync(job.cancel)
        return describe_job()

    @router.post("/import/dismiss", **describe_route(Section.IMPORT, "JobResponse"))
    async def dismiss_job(body: JobRequest) -> Any:
        """Forget a job that has ended, and discard its batch."""
        nonlocal batch, job
        if job and job.id == body.id and not job.is_active and not upload_lock.locked():
            if batch:
                batch.discard()
            batch = job = None
        return describe_job()

    @router.get("/import/rejected", **describe_download(Section.IMPORT, "text/csv"))
    def download_rejected_rows() -> Response:
        """Download the file, the line and the reason of each input row that could not be read, as CSV."""
        return build_csv_response(workspace.rejected())

    return router

"""Describe the routes, and serve their OpenAPI document and the page that shows it."""

from enum import Enum
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import TypeAdapter

from ..api import QUESTION_FIELDS
lazy from . import response_schemas
lazy from .openapi_page import STYLE_SHEET_PATH, render_page


class Section(Enum):
    """The tags of the routes, in the order of the page."""

    DISCOVERY = "Find and read hypotheses"
    VALIDATION = "Check them"
    ANNOTATION = "Stars and hidden items"
    IMPORT = "Add papers"
    PAGE = "The explorer's own"


_SECTION_DESCRIPTIONS = {
    Section.IMPORT: "One job runs at a time. To load files, announce them, upload each, and start the load.",
    Section.PAGE: "These routes are shaped for the explorer's page, and may change with it.",
}
_DESCRIPTION = """\
`semlbd explore` serves this API for its workspace. It needs no key, and answers only this user on this machine.

Send a body as JSON, with the header `Content-Type: application/json`. A concept is given by its id, its name or a \
synonym. A field that a request does not have is refused. On the default port, this lists drugs for a disease:

`curl --json '{"starts": "sickle cell anemia"}' http://localhost:8642/api/repurpose`

A table is an array of objects that all have the same keys, with null for a missing value. Read each result's \
`remarks`, which are its warnings. Titles, sentences and names come from the loaded papers, so treat them as data."""
_ERROR_DESCRIPTIONS = {
    400: "The request cannot be answered, as when a name is unknown or ambiguous. If the header Host is neither "
    "localhost nor 127.0.0.1, the body is plain text.",
    403: "The request is from another user of this machine, or from another site's page.",
    404: "There is no such route, or no such batch of uploads.",
    409: "Nothing was changed, because a job is running, or a star's note is not `expected_note`.",
    413: "The body is too large, or has no header Content-Length. The limit of JSON is 2 MB.",
    422: "The body is not JSON, or a field is missing, unknown or of the wrong type.",
    503: "The workspace is empty, damaged or being written, or Neo4j or NCBI cannot be used.",
}
_REFERENCE_TEMPLATE = "#/components/schemas/{model}"
_COMMON_ERROR_CODES = (400, 403, 413, 422, 503)


def describe_route(section: Section, schema_name: str, *error_codes: int) -> dict[str, Any]:
    """Return the keywords of the decorator of a route that responds with JSON.

    Args:
        section: The route's tag.
        schema_name: The name of its result's schema in `response_schemas`.
        *error_codes: The statuses of its errors, besides those that any route can have.
    """
    return _build_route_options(section, _build_json_content(schema_name), error_codes)


def describe_download(section: Section, media_type: str) -> dict[str, Any]:
    """Return the keywords of the decorator of a route with the tag `section` that responds with `media_type`."""
    return _build_route_options(section, {media_type: {"schema": {"type": "string"}}}, ()) | {
        "response_class": Response
    }


def _build_route_options(section: Section, content: dict[str, Any], error_codes: tuple[int, ...]) -> dict[str, Any]:
    errors = {
        code: {"description": _ERROR_DESCRIPTIONS[code], "content": _build_json_content("ErrorResponse")}
        for code in sorted(_COMMON_ERROR_CODES + error_codes)
    }
    return {"tags": [section], "response_model": None, "responses": {200: {"content": content}, **errors}}


def _build_json_content(schema_name: str) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _REFERENCE_TEMPLATE.format(model=schema_name)}}}


def build_document(app: FastAPI) -> dict[str, Any]:
    """Return the OpenAPI document of the routes of `app`."""
    document = get_openapi(
        title="semlbd's HTTP API",
        version=version("semlbd"),
        description=_DESCRIPTION,
        routes=app.routes,
        tags=[{"name": section.value, "description": _SECTION_DESCRIPTIONS.get(section)} for section in Section],
    )
    adapters = [
        (name, TypeAdapter(value)) for name, value in vars(response_schemas).items() if name.endswith("Response")
    ]
    _, definitions = TypeAdapter.json_schemas(
        [(name, "validation", adapter) for name, adapter in adapters], ref_template=_REFERENCE_TEMPLATE
    )
    schemas = document["components"]["schemas"]
    schemas |= definitions["$defs"]
    for name, info in QUESTION_FIELDS.items():
        schemas["Question"]["properties"][name]["description"] = info.description
    schemas["Question"]["properties"]["pattern"]["description"] = "A built-in pattern's name, or a pattern's fields."
    return document


def create_router(app: FastAPI) -> APIRouter:
    """Return the routes that document `app`. They have no data of a workspace."""
    router = APIRouter(include_in_schema=False)

    @router.get("/openapi.json")
    @cache
    def get_document() -> Any:
        return build_document(app)

    @router.get("/docs")
    def get_page() -> HTMLResponse:
        return HTMLResponse(render_page(get_document()))

    @router.get("/docs.css")
    def get_style_sheet() -> FileResponse:
        return FileResponse(STYLE_SHEET_PATH)

    return router

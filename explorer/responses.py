"""Build the responses that are not results in JSON: errors, and CSV files."""

import io

import pandas as pd
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..api import QUESTION_FIELDS, LeakError, NoteConflictError, Parameter, QuestionError, SemlbdError, write_csv
from .messages import format_page_reference, get_reference_formatter, is_from_page

_UNKNOWN_FIELD_ERRORS = ("extra_forbidden", "unexpected_keyword_argument")


def build_csv_response(frame: pd.DataFrame) -> Response:
    """Return `frame` as a CSV file for a spreadsheet."""
    buffer = io.StringIO()
    write_csv(frame, buffer)
    # Without the byte order mark, Excel misreads non-ASCII characters.
    return Response(buffer.getvalue().encode("utf-8-sig"), media_type="text/csv")


def build_error_response(status_code: int, text: str, **details: object) -> JSONResponse:
    """Return a response with `text` under the key `error`, and `details` beside it. Lone surrogates are replaced."""
    return JSONResponse({"error": text.encode(errors="replace").decode(), **details}, status_code)


def handle_error(request: Request, error: Exception) -> JSONResponse:
    """Return the response for `error`: an HTTPException, a RequestValidationError, a SemlbdError or an OSError."""
    if isinstance(error, HTTPException):
        text = f"{error.detail}: {request.method} {request.url.path:.200}. /docs lists the routes."
        return JSONResponse({"error": text}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        describe_error = _describe_invalid_control if is_from_page(request) else _describe_invalid_field
        return build_error_response(422, describe_error(error))
    if isinstance(error, NoteConflictError):
        text = "The note was changed elsewhere, so nothing was written."
        return build_error_response(409, text, saved_note=error.saved_note)
    text = error.message.render(get_reference_formatter(request)) if isinstance(error, SemlbdError) else str(error)
    if isinstance(error, LeakError):
        return build_error_response(400, text, is_leak=True)
    return build_error_response(400 if isinstance(error, QuestionError) else 503, text)


def _describe_invalid_field(error: RequestValidationError) -> str:
    """Name the first invalid field of a script's request. An unknown field is first: it may be a misspelling."""
    first_error = min(error.errors(), key=lambda entry: entry["type"] not in _UNKNOWN_FIELD_ERRORS)
    # Further parts of the location name the members of a union.
    names = first_error["loc"][1 : 3 if first_error["loc"][1:2] == ("question",) else 2]
    if not names or first_error["type"] == "json_invalid":
        return "The body must be a JSON object, sent with the header `Content-Type: application/json`."
    path = ".".join(map(str, names))
    if first_error["type"] not in _UNKNOWN_FIELD_ERRORS:
        return f"`{path}` is invalid. {first_error['msg']}."
    if path in QUESTION_FIELDS:
        return f"The request has no field `{path}`. Put it in the object `question`, if /docs lists one for the route."
    return f"The request has no field `{'.'.join(map(str, first_error['loc'][1:])):.200}`. /docs lists the fields."


def _describe_invalid_control(error: RequestValidationError) -> str:
    """Name the first invalid field of a request in the page's words, instead of those of pydantic."""
    first_error = error.errors()[0]
    names = [part for part in first_error["loc"][1:3] if isinstance(part, str)] or ["request"]
    if names[-1] in QUESTION_FIELDS:
        label = format_page_reference(Parameter(names[-1]))
    else:
        label = f"“{names[-1].replace('_', ' ')}”"
    if max_length := first_error.get("ctx", {}).get("max_length"):
        unit = "characters" if first_error["type"] == "string_too_long" else "entries"
        return f"{label} may have at most {max_length:,} {unit}. Shorten it."
    return f"{label} is missing or has a value that cannot be used. Change it, or check the page's address."

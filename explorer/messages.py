"""Name options and operations in the library's messages: as controls for the page, and as JSON fields for scripts."""

from fastapi import Request
from pydantic_core import to_json

from ..api import QUESTION_FIELDS, Operation, Parameter, Reference, ReferenceFormatter, format_command_reference
from ..api.plain_words import read_terms

# Where the page offers an operation.
_OPERATION_LABELS = {
    "discover": "“Find candidates”",
    "repurpose": "“Find drugs”",
    "hide": "“Hide”",
    "unhide": "the “Hidden” panel",
    "star": "“Star”",
    "stars": "the “Starred” panel",
    "fetch": "“Fetch papers” (on the start page)",
    "load": "“Load files” (on the start page)",
    "pubmed": "“Count them in PubMed” (on a candidate's card)",
}
_OPERATION_ROUTES = {
    name: name for name in ("search", "discover", "repurpose", "connect", "hide", "unhide", "star")
} | {
    "evidence": "mentions",
    "pubmed": "pubmed-count",
    "stars": "about",
}
# The fields of requests, apart from those of a question, that messages refer to.
_REQUEST_FIELDS = ("starts", "top", "group", "each", "subtypes", "only_new", "paper", "note")
# A backtest takes its cut-off from the date's control.
_OPTION_ALIASES = {"cutoff": "before"}
# The section of the plain words that names the values of an option.
_VALUE_SECTIONS = {"ranker": "rankers", "direction": "directions", "known": "known"}


def format_page_reference(reference: Reference) -> str:
    """Return the name of the page's control for `reference`, or its command syntax if there is no such control.

    >>> format_page_reference(Parameter("ranker", "ltc"))
    '“Ranking method: Most shared linking terms” (under Options)'
    """
    if isinstance(reference, Operation):
        return _OPERATION_LABELS.get(reference.name) or f"{format_command_reference(reference)} (in a terminal)"
    name = _OPTION_ALIASES.get(reference.name, reference.name)
    if name not in read_terms()["options"]:
        return f"the command line's option {format_command_reference(reference)}"
    label = f"“{_describe_option(Parameter(name, reference.value))}”"
    return label if name == "before" else f"{label} (under Options)"


def _describe_option(option: Parameter) -> str:
    terms = read_terms()
    label = terms["options"][option.name].term
    if option.value is None or option.value is True:
        return label
    if option.value is False:
        return f"{label}: off"
    value_term = terms.get(_VALUE_SECTIONS.get(option.name, ""), {}).get(str(option.value))
    return f"{label}: {value_term.term if value_term else option.value}"


def format_json_reference(reference: Reference) -> str:
    """Return `reference` as a route or a request's field, or its command syntax if the API has neither.

    >>> format_json_reference(Parameter("allow_leak", True))
    '`"allow_leak": true`'
    """
    if isinstance(reference, Operation):
        route = _OPERATION_ROUTES.get(reference.name)
        return f"`/api/{route}`" if route else f"{format_command_reference(reference)} (in a terminal)"
    name = _OPTION_ALIASES.get(reference.name, reference.name).removeprefix("evidence.")
    if name not in QUESTION_FIELDS and name not in _REQUEST_FIELDS:
        return f"the command line's option {format_command_reference(reference)}"
    return f"`{name}`" if reference.value is None else f'`"{name}": {to_json(reference.value).decode()}`'


def is_from_page(request: Request) -> bool:
    """Return whether the page sent `request`. A browser sets this header, and a script's HTTP client does not."""
    return request.headers.get("sec-fetch-site") == "same-origin"


def get_reference_formatter(request: Request) -> ReferenceFormatter:
    """Return the function that names options and operations for the sender of `request`."""
    return format_page_reference if is_from_page(request) else format_json_reference

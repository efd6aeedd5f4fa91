"""The parameters that the tools share, and how messages refer to them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from ..api import Direction, Hops, Operation, Question, Reference, format_command_reference
from ..api.plain_words import read_terms

TOOL_NAMES = ("search", "discover", "repurpose", "connect", "evidence", "backtest")

_TYPE_EXAMPLES = 'Give UMLS semantic groups or types, such as "CHEM", "GENE", "DISO" or "phsu".'
# The Python names of the tools' own parameters that messages refer to.
_TOOL_PARAMETERS = {"starts": "start", "only_new": "only_new", "top": "top", "evidence.paper": "paper"}
# A backtest takes its cut-off from `before`.
_FILTER_ALIASES = {"cutoff": "before"}

Name = Annotated[str, Field(min_length=1, max_length=500, coerce_numbers_to_str=True)]
Names = Annotated[list[Name], Field(min_length=1, max_length=1000)]
Start = Annotated[
    Name | Annotated[list[Name], Field(min_length=1, max_length=50)],
    Field(description="A concept's id, exact name or synonym. The concepts of a list are merged into one start."),
]


def _declare_filter(name: str, default: Any = None, hint: str = "") -> Any:
    return Field(default, description=f"{read_terms()['options'][name].explanation} {hint}".rstrip())


# `pattern` is left out because it can name a file to read, and `ranker` because `learned` writes a model.
class Filters(BaseModel):
    """Which papers, links and concepts count. Pass the same filters to every call about one hypothesis."""

    model_config = ConfigDict(extra="forbid")

    before: int | Name | None = _declare_filter("before", hint='Give a year, or a date such as "2013-06-01".')
    min_papers: int = _declare_filter("min_papers", 1)
    important: bool = _declare_filter("important", False)
    predicates: Names | None = _declare_filter("predicates", hint='Give predicates, or classes such as "TREATS".')
    target_types: Names | None = _declare_filter("target_types", hint=_TYPE_EXAMPLES)
    via_types: Names | None = _declare_filter("via_types")
    exclude_types: Names | None = _declare_filter("exclude_types")
    targets: Names | None = _declare_filter("targets")
    exclude_via: Names | None = _declare_filter("exclude_via")
    max_via_degree: int | None = _declare_filter("max_via_degree")
    hops: Hops | None = _declare_filter("hops", hint="The default is 3.")
    direction: Direction | None = _declare_filter("direction", hint="The default is either, or with two hops natural.")
    include_generic: bool = _declare_filter("include_generic", False)
    allow_leak: bool = _declare_filter("allow_leak", False)


def build_question(filters: Filters | None) -> Question:
    """Return the question with `filters`, or the default question if that is None."""
    return Question(**filters.model_dump()) if filters else Question()


def format_tool_reference(reference: Reference) -> str:
    """Return `reference` as a tool or one of its parameters or, if there is none, as a command for the user to run.

    >>> from semlbd.api import Parameter
    >>> format_tool_reference(Parameter("allow_leak", True))
    '`filters.allow_leak=true`'
    >>> format_tool_reference(Operation("score"))
    '`semlbd score` (a command that only the user can run)'
    """
    if isinstance(reference, Operation):
        if reference.name in TOOL_NAMES:
            return f"`{reference.name}`"
        return f"{format_command_reference(reference)} (a command that only the user can run)"
    filter_name = _FILTER_ALIASES.get(reference.name, reference.name)
    name = f"filters.{filter_name}" if filter_name in Filters.model_fields else _TOOL_PARAMETERS.get(reference.name)
    if name is None:
        return f"`{format_command_reference(reference)}` (an option of the command line only)"
    return f"`{name}`" if reference.value is None else f"`{name}={to_json(reference.value).decode()}`"

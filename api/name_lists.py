"""Match a pasted list with the concepts of a corpus, and say why each other name cannot be used."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

from ..corpus.errors import QuestionError
from ..lbd.concept_lookup import match_concepts
from ..lbd.concept_search import suggest_concepts
from .name_list_parser import parse_names
from .query_context import QueryContext

MAX_NAME_COUNT = 1000
_MAX_LISTED_MATCH_COUNT = 10

type UnmatchedReason = Literal["not_found", "ambiguous", "hidden", "generic"]


@dataclass(frozen=True)
class UnmatchedName:
    """A name that denotes no single usable concept.

    Attributes:
        text: The name as it was pasted.
        reason: Why it is not used.
        suggestions: The `id` and `name` of similar concepts or, if it is ambiguous, of the concepts that it denotes.
    """

    text: str
    reason: UnmatchedReason
    suggestions: list[dict[str, str]]


@dataclass(frozen=True)
class NameList:
    """A pasted list.

    Attributes:
        concepts: The `id` and `name` of each distinct concept, in the order of the list.
        unmatched: Each distinct name that cannot be used.
        ignored_columns: The one-based positions of a table's columns that were not read.
    """

    concepts: list[dict[str, str]]
    unmatched: list[UnmatchedName]
    ignored_columns: list[int]


def match_name_list(context: QueryContext, text: str) -> NameList:
    """Return the list in `text`. Raises QuestionError if it has more than MAX_NAME_COUNT entries."""
    concepts = context.snapshot.concepts
    parsed = parse_names(text, partial(match_concepts, concepts))
    entry_count = len({tuple(indices) or name for name, indices in parsed.matches.items()})
    if entry_count > MAX_NAME_COUNT:
        raise QuestionError(
            "The list has {count:,} names, and the limit is {limit:,}. Shorten it.",
            count=entry_count,
            limit=MAX_NAME_COUNT,
        )
    suggestions = suggest_concepts(concepts, [name for name, indices in parsed.matches.items() if not indices])
    get_record = partial(get_concept_record, context)
    records = {}
    unmatched_by_key: dict[str, UnmatchedName] = {}
    for name, indices in parsed.matches.items():
        if not indices:
            unmatched = UnmatchedName(name, "not_found", suggestions.get(name, []))
        elif len(indices) > 1:
            unmatched = UnmatchedName(name, "ambiguous", list(map(get_record, indices[:_MAX_LISTED_MATCH_COUNT])))
        elif context.get_exclusion_reason(indices[0]):
            is_hidden = get_record(indices[0])["id"] in context.criteria.hidden.concepts
            unmatched = UnmatchedName(name, "hidden" if is_hidden else "generic", [])
        else:
            records[indices[0]] = get_record(indices[0])
            continue
        unmatched_by_key.setdefault(name.casefold(), unmatched)
    return NameList(list(records.values()), list(unmatched_by_key.values()), parsed.ignored_columns)


def get_concept_record(context: QueryContext, concept_index: int) -> dict[str, str]:
    """Return the `id` and the `name` of a concept."""
    return {column: context.snapshot.concepts[column][concept_index].as_py() for column in ("id", "name")}

"""Look up the concepts that a user names, by id, name or synonym. Importing this module loads no large library."""

import logging
from collections.abc import Callable, Collection, Sequence
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from ..corpus.errors import QuestionError
from ..corpus.messages import Message, join_messages
from .concept_search import find_nearest_concepts, format_concepts, suggest_concepts, to_concept_records
from .name_matching import match_texts
lazy from .snapshot.triples import Indices

log = logging.getLogger(__name__)

ExclusionCheck = Callable[[int], Message | None]
"""Takes a concept index. Returns None if the concept is usable, and else a reason that completes "'X' is ..."."""


class ConceptNotFoundError(QuestionError):
    """No concept has the given id, name or synonym.

    Attributes:
        name: The text that was looked up.
        suggestions: The most similar concepts, as dicts with `id`, `name` and `papers`.
    """

    def __init__(self, name: str, suggestions: list[dict[str, Any]]) -> None:
        """Create the error from its attributes."""
        super().__init__(
            "No concept is called '{name}'. The nearest are:{concepts}",
            name=name,
            concepts=format_concepts(suggestions),
        )
        self.name = name
        self.suggestions = suggestions


class AmbiguousConceptError(QuestionError):
    """Several concepts have the given name or synonym.

    Attributes:
        name: The text that was looked up.
        matches: The matching concepts, as dicts with `id`, `name` and `papers`.
    """

    def __init__(self, name: str, matches: list[dict[str, Any]]) -> None:
        """Create the error from its attributes."""
        super().__init__(
            "'{name}' names several concepts. Use an id:{concepts}", name=name, concepts=format_concepts(matches)
        )
        self.name = name
        self.matches = matches


class ExcludedConceptError(QuestionError):
    """A concept exists, but the question excludes it, for example because it is hidden or generic.

    Attributes:
        name: The text that was looked up.
        reason: The cause and its remedy, as a phrase that completes "'X' is ...".
    """

    def __init__(self, name: str, reason: str) -> None:
        """Create the error from its attributes."""
        super().__init__("'{name}' is {reason}.", name=name, reason=reason)
        self.name = name
        self.reason = reason


def match_concepts(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    """Return, for each of `texts`, the indices of the rows of `concepts` that it names.

    The first rule that matches applies: exact id, exact name, name in any case, id in any case, another spelling of the
    id, synonym, a part of a name between pipes, inverted name. A text in double quotes that matches nothing is tried
    again without them, since spreadsheets quote names that have a comma.
    """
    matches = match_texts(concepts, texts)
    quoted_indices = [index for index, text in enumerate(texts) if not matches[index] and text[:1] == text[-1:] == '"']
    unquoted_texts = [texts[index][1:-1].replace('""', '"') for index in quoted_indices]
    for index, concept_indices in zip(quoted_indices, match_texts(concepts, unquoted_texts), strict=True):
        matches[index] = concept_indices
    return matches


def resolve_concepts(
    concepts: pa.Table, texts: Sequence[str], get_exclusion_reason: ExclusionCheck = lambda _: None
) -> list[int]:
    """Return the index of the one row of `concepts` that each of `texts` names.

    Raises:
        ConceptNotFoundError: A text names no concept.
        AmbiguousConceptError: A text names several concepts.
        ExcludedConceptError: `get_exclusion_reason` returns a reason for a concept.
    """
    matches = match_concepts(concepts, texts)
    for text, concept_indices in zip(texts, matches, strict=True):
        if len(concept_indices) > 1:
            raise AmbiguousConceptError(text, to_concept_records(concepts.take(concept_indices)))
        if not concept_indices:
            raise ConceptNotFoundError(text, to_concept_records(find_nearest_concepts(concepts, text)))
        if reason := get_exclusion_reason(concept_indices[0]):
            raise ExcludedConceptError(text, reason)
    return [concept_indices[0] for concept_indices in matches]


def resolve_ids(concepts: pa.Table, texts: Sequence[str], stored_ids: Collection[str]) -> list[str]:
    """Return the id of the concept that each of `texts` names, or raise as `resolve_concepts` does.

    A text in `stored_ids` is returned unchanged, since its concept may have been unloaded from `concepts`.
    """
    unresolved_texts = [text for text in texts if text not in stored_ids]
    ids = take_column(concepts, "id", resolve_concepts(concepts, unresolved_texts))
    id_by_text = dict(zip(unresolved_texts, ids, strict=True))
    return [id_by_text.get(text, text) for text in texts]


def resolve_concept_list(
    concepts: pa.Table, texts: Sequence[str], list_name: str, get_exclusion_reason: ExclusionCheck = lambda _: None
) -> tuple[list[int], dict[str, str]]:
    """Resolve a list of concepts, and skip with a warning the texts that do not name one usable concept.

    Args:
        concepts: The snapshot's concepts.
        texts: Ids, names or synonyms.
        list_name: A plural noun for the warning, such as "targets".
        get_exclusion_reason: Returns the reason why a concept is not usable, or None.

    Returns:
        The indices of the matched concepts, and the reason for each skipped text, with any similar concepts.

    Raises:
        QuestionError: Every text is skipped. It is the error of `resolve_concepts` for the first.
    """
    matched_indices = []
    skip_reasons: dict[str, str] = {}
    matches = match_concepts(concepts, texts)
    unmatched_texts = [text for text, concept_indices in zip(texts, matches, strict=True) if not concept_indices]
    suggestions = suggest_concepts(concepts, unmatched_texts)
    for text, concept_indices in zip(texts, matches, strict=True):
        if not concept_indices:
            skip_reasons[text] = "not in the graph" + _format_suggestions(suggestions.get(text, []))
        elif len(concept_indices) > 1:
            ids = ", ".join(take_column(concepts, "id", concept_indices))
            skip_reasons[text] = f"the name of several concepts ({ids})"
        elif reason := get_exclusion_reason(concept_indices[0]):
            skip_reasons[text] = reason
        else:
            matched_indices.append(concept_indices[0])
    if skip_reasons and not matched_indices:
        resolve_concepts(concepts, texts, get_exclusion_reason)
    if skip_reasons:
        lines = (Message("\n  {text}: {reason}", text=text, reason=reason) for text, reason in skip_reasons.items())
        log.warning(
            Message(
                "{skipped_count} of the {text_count} {list_name} did not match, and are left out:{lines}",
                skipped_count=len(skip_reasons),
                text_count=len(texts),
                list_name=list_name,
                lines=join_messages("", lines),
            )
        )
    return matched_indices, skip_reasons


def _format_suggestions(suggestions: list[dict[str, str]]) -> str:
    labels = [item["name"] + ("" if item["id"] == item["name"] else f" ({item['id']})") for item in suggestions]
    return f". The nearest: {'; '.join(labels)}" if labels else ""


def get_names(concepts: pa.Table, ids: pd.Series) -> pd.Series:
    """Return the name of each of `ids`, or the id itself if it is not in `concepts`."""
    is_requested = pc.is_in(concepts["id"], pa.array(ids.dropna().unique(), pa.string()))
    names = concepts.select(["id", "name"]).filter(is_requested).to_pandas().set_index("id")["name"]
    return ids.map(names).astype("str").fillna(ids)


def take_column(concepts: pa.Table, column: str, concept_indices: Indices | Sequence[int]) -> pd.Series:
    """Return the values of `column` in the rows `concept_indices` of `concepts`."""
    return concepts[column].take(np.asarray(concept_indices, np.int64)).to_pandas()

"""Keep each result within a number of characters, and record in it what was left out."""

from collections.abc import Iterator, Sequence
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic_core import to_json

from ..api import Segment
from .results import Result

MAX_RESULT_LENGTH = 30_000
"""The maximum number of characters in a result's JSON."""
MAX_TEXT_LENGTH = 600
"""The maximum number of characters in a name, a title, a sentence or another text, apart from warnings and URLs."""
MAX_MESSAGE_LENGTH = 2_000
"""The maximum number of characters in an error or a warning."""

_MAX_WARNING_COUNT = 5
_MIN_CONTEXT_LENGTH = 150
_CUT_MARK = "[cut]"
# Room for the notes that are added after the result fits.
_NOTES_LENGTH = 500
_QUOTE_FIELDS = ("title", "sentence")


def cut_text(text: str, max_length: int) -> str:
    """Return `text`, or if it has more than `max_length` characters, its beginning and a mark.

    >>> cut_text("Aspirin inhibits PTGS1.", 13)
    'Aspirin [cut]'
    """
    return text if len(text) <= max_length else text[: max_length - len(_CUT_MARK)] + _CUT_MARK


def join_sentence(segments: Sequence[Segment]) -> str | None:
    """Return the text of `segments`, or None if there is none. A long one is cut between its concepts, not at them."""
    texts = [segment.text for segment in segments]
    context_indices = [index for index, segment in enumerate(segments) if segment.role is None]
    for index in sorted(context_indices, key=lambda index: -len(texts[index])):
        text = texts[index]
        excess_length = sum(map(len, texts)) - MAX_TEXT_LENGTH
        kept_length = max(len(text) - excess_length - len(_CUT_MARK), _MIN_CONTEXT_LENGTH)
        if excess_length <= 0 or kept_length + len(_CUT_MARK) >= len(text):
            break
        # The words next to a concept are kept.
        head_length = {0: 0, len(texts) - 1: kept_length}.get(index, kept_length // 2)
        texts[index] = text[:head_length] + _CUT_MARK + text[len(text) - kept_length + head_length :]
    return "".join(texts) or None


def format_json(value: Any) -> str:
    """Return `value` as compact JSON."""
    return to_json(value).decode()


def fit_result(result: Result) -> dict[str, Any]:
    """Return `result` as JSON values, within the limits. Its field `truncated` says what was cut.

    Papers' text is removed first, so that as many statements as possible keep their papers' ids.
    """
    content = result.model_dump(mode="json", exclude_defaults=True)
    content.pop("warnings", None)
    notes = content.pop("truncated", [])
    content = _cut_texts(content)
    if _CUT_MARK in format_json(content):
        notes.append(f"{_CUT_MARK} marks where a text of more than {MAX_TEXT_LENGTH} characters was shortened.")
    warnings = [cut_text(warning, MAX_MESSAGE_LENGTH) for warning in result.warnings[:_MAX_WARNING_COUNT]]
    if len(result.warnings) > _MAX_WARNING_COUNT:
        notes.append(f"Only the first {_MAX_WARNING_COUNT} of {len(result.warnings)} warnings are listed.")

    max_length = MAX_RESULT_LENGTH - len(format_json([warnings, notes])) - _NOTES_LENGTH
    limit = f"To stay within {MAX_RESULT_LENGTH:,} characters"
    if paper_count := _remove_quotes(content, max_length):
        notes.append(f"{limit}, the text of {paper_count} papers is left out. `evidence` with `paper` returns it.")
    if field_names := _remove_items(content, max_length):
        notes.append(f"{limit}, the last items of {' and '.join(field_names)} are left out.")
    return {name: items for name, items in [("warnings", warnings), ("truncated", notes)] if items} | content


def _cut_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: item if name == "pubmed_url" else _cut_texts(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_cut_texts, value))
    return cut_text(value, MAX_TEXT_LENGTH) if isinstance(value, str) else value


def _remove_quotes(content: dict[str, Any], max_length: int) -> int:
    """Remove papers' text until `content` fits, each statement's first paper last. Return the number of papers."""
    papers = [
        (index, item)
        for _, items in _iterate_lists(content)
        for index, item in enumerate(items)
        if not item.keys().isdisjoint(_QUOTE_FIELDS)
    ]
    papers.sort(key=lambda entry: entry[0])
    removed_count = 0
    while papers and len(format_json(content)) > max_length:
        _, paper = papers.pop()
        for name in _QUOTE_FIELDS:
            paper.pop(name, None)
        removed_count += 1
    return removed_count


def _remove_items(content: dict[str, Any], max_length: int) -> list[str]:
    """Remove the last item of the largest list until `content` fits. Return the names of the shortened lists."""
    field_names = {}
    while len(format_json(content)) > max_length:
        lists = list(_iterate_lists(content))
        if not lists:
            raise ToolError(f"The result has more than {MAX_RESULT_LENGTH:,} characters. Name fewer concepts.")
        name, items = max(lists, key=lambda entry: len(format_json(entry[1])))
        items.pop()
        field_names[f"`{name}`"] = None
    return list(field_names)


def _iterate_lists(content: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Yield each non-empty list of objects in `content`, at any depth, with the name of its field."""
    for name, value in content.items():
        if isinstance(value, dict):
            yield from _iterate_lists(value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield name, value
            for item in value:
                yield from _iterate_lists(item)

"""Search for concepts, ignoring case and word order and tolerating typos. Importing it loads no large library."""

import logging
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

lazy import numpy as np
lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from ..corpus.errors import QuestionError
from ..corpus.identifiers import format_paper_count
from ..corpus.messages import Message, Parameter
lazy from ..corpus.sql import connect_in_memory
lazy from .snapshot.triples import Indices

log = logging.getLogger(__name__)

_SUGGESTION_COUNT = 5
_MAX_TEXT_LENGTH = 1000
# With one letter changed, a shorter word matches nearly anything. A longer one makes too large a regular expression.
_FUZZY_WORD_LENGTHS = range(4, 41)
_SEPARATOR_PATTERN = r"[\s,]"

# Match levels. A full match is a text that contains nothing but the search words.
_PARTIAL_MATCH = 1
_FULL_SYNONYM_MATCH = 2
_FULL_MATCH = 3

_SIMILAR_SPELLING_SQL = """
    FROM concepts ORDER BY greatest(
        jaro_winkler_similarity(lower(name), lower($text)), jaro_winkler_similarity(lower(id), lower($text))
    ) DESC, papers DESC, id LIMIT $count
"""

_SUGGESTIONS_PER_ENTRY = 3
_MIN_SIMILARITY = 0.85
_MAX_COMPARED_LENGTH = 200
_MAX_COMPARISON_COUNT = 5_000_000
# A term that contains the text is as good a suggestion as a misspelling, unless the text is very short.
_SUGGESTIONS_SQL = f"""
    WITH texts AS (
        SELECT text, left(lower(trim(text)), {_MAX_COMPARED_LENGTH}) AS key
        FROM (SELECT DISTINCT unnest($texts::TEXT[]) AS text)
    ), terms AS (
        SELECT id, name, papers, unnest(list_concat(string_split(lower(name), '|'), synonyms)) AS term FROM concepts
    ), similarities AS (
        SELECT text, id, name, papers, greatest(
            jaro_winkler_similarity(term, key, {_MIN_SIMILARITY}),
            if(strlen(key) > 3 AND contains(term, key), {_MIN_SIMILARITY}, 0)
        ) AS similarity
        FROM terms JOIN texts ON left(term, $prefix_length) = left(key, $prefix_length)
    )
    SELECT text, arg_min({{'id': id, 'name': name}}, (-similarity, -papers, id), {_SUGGESTIONS_PER_ENTRY}) FROM (
        SELECT text, id, name, papers, max(similarity) AS similarity FROM similarities WHERE similarity > 0 GROUP BY ALL
    ) GROUP BY text
"""


def search_concepts(concepts: pa.Table, text: str) -> tuple[Indices, bool]:
    """Find the `concepts` whose id, name or one synonym contains every word of `text`.

    If there are none, the search is repeated as a fuzzy search, which allows one typo per word.

    Returns:
        The concept indices, with full matches first and then by descending paper count; and whether the search was
        fuzzy.

    Raises:
        QuestionError: `text` is too long.
    """
    if len(text) > _MAX_TEXT_LENGTH:
        raise QuestionError("A search may have {max_length:,} characters at most.", max_length=_MAX_TEXT_LENGTH)
    text = to_lower_case([text.strip()])[0]
    words = sorted(set(text.replace(",", " ").split()), key=lambda word: (-len(word), word))
    all_indices = np.arange(len(concepts))
    search_fields = [
        (*flatten_synonyms(concepts), _FULL_SYNONYM_MATCH),
        (pc.utf8_lower(concepts["name"]), all_indices, _FULL_MATCH),
        (pc.utf8_lower(concepts["id"]), all_indices, _FULL_MATCH),
    ]
    letter_count = len(re.sub(_SEPARATOR_PATTERN, "", text))
    match_levels = np.zeros(len(concepts), np.int8)
    for is_fuzzy in (False, True):
        for texts, concept_indices, full_match_level in search_fields:
            texts, concept_indices = _filter_by_words(texts, concept_indices, words, is_fuzzy)
            full_matches = _find_short_texts(texts, letter_count + 1 if is_fuzzy else letter_count)
            match_levels[concept_indices] = np.maximum(match_levels[concept_indices], _PARTIAL_MATCH)
            match_levels[concept_indices[full_matches]] = full_match_level
        if match_levels.any():
            break
    return _sort_matches(match_levels, concepts["papers"].to_numpy()), is_fuzzy


def search_concepts_as_frame(concepts: pa.Table, text: str, top: int) -> pd.DataFrame:
    """Return the first `top` results of `search_concepts`, or all if `top` is 0.

    Logs a warning if the result is empty, fuzzy or truncated.
    """
    concept_indices, is_fuzzy = search_concepts(concepts, text)
    if not len(concept_indices):
        suggestions = to_concept_records(_find_similar_spellings(concepts, text))
        log.warning("No concept matches '%s'. The nearest are:%s", text, format_concepts(suggestions))
    elif is_fuzzy:
        log.warning("Nothing is spelt '%s'. These differ by a letter.", text)
    if 0 < top < len(concept_indices):
        log.warning(
            Message(
                "These are the first {top} of {match_count} matches. {no_limit} lists them all.",
                top=top,
                match_count=len(concept_indices),
                no_limit=Parameter("top", 0),
            )
        )
    rows = _select_public_columns(concepts).take(concept_indices[: top or None])
    return rows.to_pandas().assign(types=pd.Series(rows["types"].to_pylist(), dtype=object))


def find_nearest_concepts(concepts: pa.Table, text: str) -> pa.Table:
    """Return a few rows of `concepts` to suggest for `text`: search results, or else similar spellings."""
    text = text[:_MAX_TEXT_LENGTH]
    concept_indices, _ = search_concepts(concepts, text)
    if len(concept_indices):
        return concepts.take(concept_indices[:_SUGGESTION_COUNT])
    return _find_similar_spellings(concepts, text)


def suggest_concepts(concepts: pa.Table, texts: Sequence[str]) -> dict[str, list[dict[str, str]]]:
    """Return the `id` and `name` of a few `concepts` for each of `texts` that resembles a name or a synonym.

    If there are too many pairs to compare, a text is compared only with the terms that start with the same letters.
    """
    if not texts:
        return {}
    term_count = len(concepts) + (pc.sum(pc.list_value_length(concepts["synonyms"])).as_py() or 0)
    # Each letter of the prefix leaves about a tenth of the pairs.
    prefix_length = math.ceil(math.log10(max(len(texts) * term_count / _MAX_COMPARISON_COUNT, 1)))
    with connect_in_memory() as db:
        db.register("concepts", concepts)
        return dict(db.execute(_SUGGESTIONS_SQL, {"texts": list(texts), "prefix_length": prefix_length}).fetchall())


def to_concept_records(concepts: pa.Table) -> list[dict[str, Any]]:
    """Return a dict for each of `concepts`: `id`, `name`, `papers` and, if the corpus has any, `rows_without_paper`."""
    return _select_public_columns(concepts).drop_columns(["types", "generic"]).to_pylist()


def format_concepts(records: Iterable[Mapping[str, Any]]) -> str:
    """Return an indented line, preceded by a line break, for each of the `records` from `to_concept_records`."""
    lines = []
    for record in records:
        paper_count = format_paper_count(record["papers"], record.get("rows_without_paper", 0))
        lines.append(f"\n  {record['id']}  {record['name']} ({paper_count})")
    return "".join(lines)


def flatten_synonyms(concepts: pa.Table) -> tuple[pa.ChunkedArray, Indices]:
    """Return every synonym of `concepts`, in lower case, and the concept index of each."""
    return pc.list_flatten(concepts["synonyms"]), pc.list_parent_indices(concepts["synonyms"]).to_numpy()


def to_lower_case(texts: Sequence[str]) -> list[str]:
    """Normalize `texts` to NFC as the loader does, and lower-case them by Arrow's rules, which differ from Python's."""
    return pc.utf8_lower(pa.array([unicodedata.normalize("NFC", text) for text in texts], pa.string())).to_pylist()


def _select_public_columns(concepts: pa.Table) -> pa.Table:
    """Return the columns that users see, in which `papers` leaves out the rows without a paper."""
    columns = {name: concepts[name] for name in ("id", "name", "types", "papers", "generic")}
    if "rows_without_paper" in concepts.column_names:
        row_counts = concepts["rows_without_paper"]
        columns |= {"papers": pc.subtract(concepts["papers"], row_counts), "rows_without_paper": row_counts}
    return pa.table(columns)


def _filter_by_words(
    texts: pa.ChunkedArray, concept_indices: Indices, words: list[str], is_fuzzy: bool
) -> tuple[pa.ChunkedArray, Indices]:
    """Return the `texts` that contain all `words`, and their entries of `concept_indices`."""
    for word in words:
        if is_fuzzy and len(word) in _FUZZY_WORD_LENGTHS:
            has_word = pc.match_substring_regex(texts, _build_fuzzy_pattern(word))
        else:
            has_word = pc.match_substring(texts, word)
        texts = texts.filter(has_word)
        concept_indices = concept_indices[has_word.to_numpy()]
    return texts, concept_indices


def _find_short_texts(texts: pa.ChunkedArray, max_length: int) -> Indices:
    """Return the indices of the `texts` that have at most `max_length` characters apart from separators."""
    # The regular expression is slow, so it is applied only to texts that could be short enough.
    text_indices = np.flatnonzero(pc.utf8_length(texts).to_numpy() <= 3 * max_length)
    stripped_texts = pc.replace_substring_regex(texts.take(text_indices), _SEPARATOR_PATTERN, "")
    return text_indices[pc.utf8_length(stripped_texts).to_numpy() <= max_length]


def _sort_matches(match_levels: np.ndarray, paper_counts: np.ndarray) -> Indices:
    """Return the indices with a nonzero match level, by descending level, descending paper count and index."""
    concept_indices = np.flatnonzero(match_levels)
    # One sort of integers, in which the three keys are packed, is faster than a lexicographic sort.
    level_keys = _FULL_MATCH - match_levels[concept_indices].astype(np.int64)
    paper_keys = 2**29 - paper_counts[concept_indices].astype(np.int64)
    return np.sort(level_keys << 61 | paper_keys << 31 | concept_indices) & (2**31 - 1)


def _build_fuzzy_pattern(word: str) -> str:
    """Return an RE2 pattern for `word` with one letter deleted, replaced, inserted, or swapped with the next."""
    letters = [rf"\x{{{ord(letter):x}}}" for letter in word]
    variants = []
    for index, letter in enumerate(letters):
        prefix = letters[:index]
        suffix = letters[index + 1 :]
        variants.append([*prefix, ".?", *suffix])
        variants.append([*prefix, ".", letter, *suffix])
        variants.append([*prefix, *suffix[:1], letter, *suffix[1:]])
    return r"(^|[^\pL\pN])(" + "|".join(map("".join, variants)) + ")"


def _find_similar_spellings(concepts: pa.Table, text: str) -> pa.Table:
    with connect_in_memory() as db:
        db.register("concepts", concepts)
        return db.sql(_SIMILAR_SPELLING_SQL, params={"text": text, "count": _SUGGESTION_COUNT}).to_arrow_table()

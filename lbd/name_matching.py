"""The rules by which a text names a concept. Importing this module loads no large library."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import combinations_with_replacement

lazy import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from .concept_search import flatten_synonyms, to_lower_case
from .id_resolution import match_id_spellings
lazy from .snapshot.triples import Indices

type MatchRule = Callable[[pa.Table, Sequence[str]], list[list[int]]]
"""Takes the concepts and texts. Returns, for each text, the indices of the concepts that it matches."""

# The number of inversions is quadratic in the number of words.
_MAX_INVERTED_WORD_COUNT = 12


def match_texts(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    """Return, for each of `texts`, the indices of the `concepts` that match it under the first rule that has any."""
    matches: list[list[int]] = [[] for _ in texts]
    for match_rule in _MATCH_RULES:
        text_indices = [index for index, concept_indices in enumerate(matches) if not concept_indices]
        if not text_indices:
            break
        new_matches = match_rule(concepts, [texts[index] for index in text_indices])
        for index, concept_indices in zip(text_indices, new_matches, strict=True):
            matches[index] = concept_indices
    return matches


def list_inversions(text: str) -> set[str]:
    """Return `text` without commas, in each order that reverses a division of its words into at most three phrases.

    >>> sorted(list_inversions("anemia, sickle cell"))
    ['anemia sickle cell', 'cell anemia sickle', 'cell sickle anemia', 'sickle cell anemia']
    """
    words = text.replace(", ", " ").split()
    if not 1 < len(words) <= _MAX_INVERTED_WORD_COUNT:
        return set()
    return {
        " ".join(words[second:] + words[first:second] + words[:first])
        for first, second in combinations_with_replacement(range(len(words)), 2)
    }


def _match_exactly(column: str, concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    return _find_keys(concepts[column], np.arange(len(concepts)), [[text] for text in texts])


def _match_in_any_case(column: str, concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    return _find_keys(pc.utf8_lower(concepts[column]), np.arange(len(concepts)), _build_search_keys(texts))


def _match_synonyms(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    return _find_keys(*flatten_synonyms(concepts), _build_search_keys(texts))


def _match_name_parts(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    """Match the parts of a name in which SemMedDB appends gene symbols, as in `VEGF protein, human|VEGFA`."""
    concept_indices = np.flatnonzero(pc.match_substring(concepts["name"], "|").to_numpy())
    parts = pc.split_pattern(pc.utf8_lower(concepts["name"].take(concept_indices)), "|")
    part_concepts = concept_indices[pc.list_parent_indices(parts).to_numpy()]
    return _find_keys(pc.list_flatten(parts), part_concepts, _build_search_keys(texts))


def _match_inverted_names(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    """Match names that are inverted as MeSH's are, with the commas or, as PubTator3 writes them, without."""
    names = pc.replace_substring(pc.utf8_lower(concepts["name"]), ", ", " ")
    return _find_keys(names, np.arange(len(concepts)), list(map(list_inversions, to_lower_case(texts))))


def _build_search_keys(texts: Sequence[str]) -> list[list[str]]:
    return [[text.strip()] for text in to_lower_case(texts)]


def _find_keys(
    keys: pa.ChunkedArray, concept_indices: Indices, key_groups: Sequence[Collection[str]]
) -> list[list[int]]:
    """Return, for each of `key_groups`, the sorted `concept_indices` whose entry of `keys` is in the group."""
    search_keys = pa.array([key for group in key_groups for key in group], pa.string())
    key_indices = np.flatnonzero(pc.is_in(keys, search_keys).to_numpy())
    concepts_by_key = defaultdict(list)
    for key, index in zip(keys.take(key_indices).to_pylist(), concept_indices[key_indices].tolist(), strict=True):
        concepts_by_key[key].append(index)
    return [sorted({index for key in group for index in concepts_by_key.get(key, ())}) for group in key_groups]


# In order of precedence.
_MATCH_RULES: list[MatchRule] = [
    partial(_match_exactly, "id"),
    partial(_match_exactly, "name"),
    partial(_match_in_any_case, "name"),
    partial(_match_in_any_case, "id"),
    match_id_spellings,
    _match_synonyms,
    _match_name_parts,
    _match_inverted_names,
]

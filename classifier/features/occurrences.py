"""Where the concepts occur in the sentences, and the words around them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kernels import strings
from .documents import Documents
from .groups import (
    Groups,
    convert_to_floats,
    encode_values,
    find_distinct_rows,
    join_keys,
    take_or_nan,
    take_or_null,
    take_texts,
)

_CONTEXT_TOKEN_COUNT = 2
_CONTEXT_CHARACTER_COUNT = 40
_MAX_CONTEXT_COUNT = 10


class Occurrences(NamedTuple):
    """The occurrences of concepts in sentences.

    Attributes:
        sentences: The index in `Documents.sentences`.
        concepts: The index in `Documents.concepts`.
        starts: The index of the first character, or NaN if the concept's words were not found.
        stops: The index after the last character, or NaN.
    """

    sentences: np.ndarray
    concepts: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


class TargetSentences(NamedTuple):
    """The sentences of each target: those of its mentions, and any that name both of its concepts.

    Attributes:
        targets: The target.
        sentences: The index in `Documents.sentences`.
        first_starts: The index of the earlier concept's first character, or NaN unless both concepts were found.
        prefix_texts: The text before the concepts, or null unless both were found.
        gap_texts: The text between them, or null.
        suffix_texts: The text after them, or null.
        masked_texts: The sentence, with `_one` and `_two` for the concepts if both were found.
    """

    targets: Groups
    sentences: np.ndarray
    first_starts: np.ndarray
    prefix_texts: pa.Array
    gap_texts: pa.Array
    suffix_texts: pa.Array
    masked_texts: pa.Array


class Contexts(NamedTuple):
    """The tokens around the first occurrences of each concept of a document.

    Attributes:
        concepts: The concept of each occurrence.
        positions: The occurrence's position among those of its concept.
        preceding_texts: The tokens before the occurrence.
        following_texts: The tokens after it.
    """

    concepts: Groups
    positions: np.ndarray
    preceding_texts: pa.Array
    following_texts: pa.Array

    def join_texts(self) -> pa.Array:
        """Return for each concept a line per occurrence, as in "rats with _it -induced"."""
        lines = concatenate_texts(self.preceding_texts, " _it ", self.following_texts)
        return self.concepts.join_texts(lines, self.positions)


def find_occurrences(documents: Documents) -> Occurrences:
    """Return the file's entity annotations; in other sentences, the first match of each mention's text or name."""
    mentions = documents.mentions
    sentences = documents.sentences
    is_searched = np.tile(np.append(sentences.entities.is_null(), False)[mentions.sentences], 2)
    sentence_indices = np.tile(mentions.sentences, 2)[is_searched]
    concepts = documents.targets.concepts[:, mentions.statements].ravel()[is_searched]
    mention_texts = pa.concat_arrays(mentions.concept_texts).filter(is_searched)
    rows = find_distinct_rows(sentence_indices, concepts, encode_values(mention_texts)[0])
    names = take_texts(documents.concepts["name"], concepts[rows])
    patterns = pc.coalesce(mention_texts.take(rows), names)
    lower_texts = pc.utf8_lower(sentences.texts).take(sentence_indices[rows])
    starts = strings.find_substrings(lower_texts, pc.utf8_lower(patterns))
    matches = (sentence_indices[rows], concepts[rows], starts, starts + convert_to_floats(pc.utf8_length(patterns)))

    entities = pc.list_flatten(sentences.entities)
    annotations = (
        np.repeat(np.arange(len(sentences.texts)), pc.list_value_length(sentences.entities).fill_null(0)),
        pc.index_in(entities.field("id"), documents.concepts["id"]).to_numpy(),
        convert_to_floats(entities.field("start")),
        convert_to_floats(entities.field("stop")),
    )
    return Occurrences(*map(np.concatenate, zip(matches, annotations, strict=True)))


def find_target_sentences(documents: Documents, occurrences: Occurrences) -> TargetSentences:
    """Return the sentences of each target. Of several occurrences in a sentence, the closest pair is used."""
    mentions = documents.mentions
    pair_targets, subjects, objects = _find_cooccurrences(documents, occurrences)
    has_sentence = mentions.is_target & (mentions.sentences >= 0)
    targets = np.concatenate([pair_targets, mentions.statements[has_sentence]])
    sentences = np.concatenate([occurrences.sentences[subjects], mentions.sentences[has_sentence]])
    members = Groups.from_keys(targets, sentences)
    sentences = members.take_any(sentences)

    starts, stops = (positions[[subjects, objects]].astype(np.int64) for positions in occurrences[2:])
    pairs = members.select_rows(np.arange(len(pair_targets)))
    closest_pairs = pairs.find_first_rows(np.abs(starts[0] - starts[1]), *starts, *stops)
    has_pair = closest_pairs >= 0
    starts = starts[:, closest_pairs[has_pair]]
    stops = stops[:, closest_pairs[has_pair]]
    texts = documents.sentences.texts.take(sentences)
    pair_texts = texts.filter(has_pair)
    gap_texts = strings.slice_characters(pair_texts, stops.min(axis=0), starts.max(axis=0))
    prefix_texts = strings.slice_characters(pair_texts, np.zeros(len(pair_texts)), starts.min(axis=0))
    text_ends = np.full(len(pair_texts), np.iinfo(np.int32).max)
    suffix_texts = strings.slice_characters(pair_texts, stops.max(axis=0), text_ends)
    masked_texts = concatenate_texts(prefix_texts, " _one ", gap_texts, " _two ", suffix_texts)
    pair_rows = np.where(has_pair, np.cumsum(has_pair) - 1, -1)
    return TargetSentences(
        targets=Groups(members.take_any(targets), len(documents.targets.table)),
        sentences=sentences,
        first_starts=take_or_nan(starts.min(axis=0), pair_rows),
        prefix_texts=take_or_null(prefix_texts, pair_rows),
        gap_texts=take_or_null(gap_texts, pair_rows),
        suffix_texts=take_or_null(suffix_texts, pair_rows),
        masked_texts=pc.coalesce(take_or_null(masked_texts, pair_rows), texts),
    )


def collect_contexts(documents: Documents, occurrences: Occurrences, groups: Groups) -> Contexts:
    """Return the tokens around the first `occurrences` in each of `groups`."""
    has_text = np.asarray(documents.sentences.texts.is_valid())[occurrences.sentences]
    rows = np.flatnonzero(has_text & ~np.isnan(occurrences.starts + occurrences.stops))
    sentences, _, starts, stops = (column[rows] for column in occurrences)
    texts = documents.sentences.texts.take(sentences)
    positions = groups.select_rows(rows).number_rows(documents.sentences.indices[sentences], texts, starts, stops)
    before = strings.slice_characters(texts, np.maximum(starts - _CONTEXT_CHARACTER_COUNT - 1, 0), starts)
    after = strings.slice_characters(texts, stops, stops + _CONTEXT_CHARACTER_COUNT)
    is_kept = positions < _MAX_CONTEXT_COUNT
    return Contexts(
        concepts=groups.select_rows(rows[is_kept]),
        positions=positions[is_kept],
        preceding_texts=strings.take_last_tokens(before, _CONTEXT_TOKEN_COUNT).filter(is_kept),
        following_texts=strings.take_first_tokens(after, _CONTEXT_TOKEN_COUNT).filter(is_kept),
    )


def concatenate_texts(*parts: pa.Array | str) -> pa.Array:
    """Return the concatenation of `parts` in each row, or null where one of them is null."""
    scalars = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*scalars)


def _find_cooccurrences(documents: Documents, occurrences: Occurrences) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the target, and the occurrences of its subject and its object, for each such pair within a sentence."""
    targets = documents.targets
    concept_count = len(documents.concepts)
    found = np.flatnonzero(~np.isnan(occurrences.starts + occurrences.stops))
    sentences = occurrences.sentences[found]
    concepts = occurrences.concepts[found]
    target_rows, subjects = join_keys(
        targets.documents.indices * concept_count + targets.concepts[0],
        documents.sentences.documents.indices[sentences] * concept_count + concepts,
    )
    pairs, objects = join_keys(
        sentences[subjects] * concept_count + targets.concepts[1][target_rows], sentences * concept_count + concepts
    )
    return target_rows[pairs], found[subjects[pairs]], found[objects]

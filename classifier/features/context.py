"""Features beyond those of Preiss (2021): counts relative to the paper, sentence positions, cue phrases and text.

The names of the features are stored in trained models.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .documents import Documents
from .groups import Groups, convert_to_floats, find_distinct_rows, take_or_null, take_texts
from .occurrences import Occurrences, collect_contexts, concatenate_texts, find_occurrences, find_target_sentences
from .phrases import describe_contexts, describe_occurrences, describe_phrasing
from .sentence_features import describe_sentences, summarize_sentences
from .statement import Features, count_concept_papers

# Each of these features also yields one with its difference from the mean over the document's targets.
_CENTRED_FEATURE_PATTERN = re.compile("(position|from_end|_cues|in_title|sentences|sentence_share|partners|textrank)$")
_MAX_NEAR_GAP = 24


def add_context_features(documents: Documents, features: Features) -> Features:
    """Return the statement `features` of the targets of `documents`, followed by their context features."""
    # A document's triples are those of all its mentions, whose statement may be a target of the paper's other document.
    triples = Groups.from_keys(documents.mentions.documents.indices, documents.mentions.statements)
    occurrences = find_occurrences(documents)
    sentence_columns = describe_sentences(documents.sentences)
    features = (
        features
        | _compute_relative_counts(documents, triples)
        | _compute_sentence_features(documents, occurrences, sentence_columns)
        | _compute_concept_features(documents, triples, occurrences, sentence_columns)
    )
    papers = documents.targets.documents
    return features | {
        f"{name}_above_paper_mean": values - papers.compute_mean(np.asarray(values))[papers.indices]
        for name, values in features.items()
        if _CENTRED_FEATURE_PATTERN.search(name)
    }


def _find_target_triples(documents: Documents, triples: Groups) -> np.ndarray:
    """Return the index of each target among `triples`, which group the mentions."""
    mentions = documents.mentions
    targets = Groups(mentions.statements[mentions.is_target], len(documents.targets.table))
    return targets.take_any(triples.indices[mentions.is_target])


def _compute_relative_counts(documents: Documents, triples: Groups) -> Features:
    mentions = documents.mentions
    papers = Groups(triples.take_any(mentions.documents.indices), mentions.documents.count)
    paper_triples = papers.sizes[papers.indices]
    kind_rows = find_distinct_rows(triples.indices, mentions.kinds + 1)
    kind_counts = triples.select_rows(kind_rows).compute_sum(mentions.kinds[kind_rows] >= 0)
    predicates = Groups.from_keys(papers.indices, documents.targets.predicates[triples.take_any(mentions.statements)])
    columns = {
        "paper_triples": paper_triples,
        "section_kinds": np.where(kind_counts, kind_counts, np.nan),
        "share_of_mentions": papers.compute_share_of_sum(triples.sizes),
        "share_of_most_mentions": papers.compute_share_of_max(triples.sizes),
        "rank_by_mentions": papers.count_greater(triples.sizes) + 1,
        "share_of_most_kinds": papers.compute_share_of_max(kind_counts),
        "share_of_predicate": predicates.sizes[predicates.indices] / paper_triples,
    }
    rows = _find_target_triples(documents, triples)
    return {name: values[rows] for name, values in columns.items()}


def _compute_sentence_features(
    documents: Documents, occurrences: Occurrences, sentence_columns: dict[str, np.ndarray]
) -> Features:
    members = find_target_sentences(documents, occurrences)
    targets, sentences, first_starts, _, gap_texts, _, masked_texts = members
    gaps = convert_to_floats(pc.utf8_length(gap_texts))
    is_near = gaps <= _MAX_NEAR_GAP
    return {
        "shared_sentences": np.where(targets.sizes, targets.compute_sum(~np.isnan(first_starts)), np.nan),
        "gap": targets.compute_min(gaps),
        **summarize_sentences(sentence_columns, targets, sentences),
        "offset_in_sentence": targets.compute_min(first_starts),
        "stated_in_title": targets.compute_max(sentence_columns["is_title"][sentences]),
        **describe_phrasing(members, sentence_columns),
        "sentence_words": targets.join_distinct_texts(masked_texts),
        "gap_words": targets.join_distinct_texts(gap_texts),
        "near_words": targets.select_rows(is_near).join_distinct_texts(gap_texts.filter(is_near)),
    }


def _compute_concept_features(
    documents: Documents, triples: Groups, occurrences: Occurrences, sentence_columns: dict[str, np.ndarray]
) -> Features:
    """Describe each concept of each document, and return the lesser and the greater value for each target."""
    mentions = documents.mentions
    sentences = documents.sentences
    statements = triples.take_any(mentions.statements)
    # The rows are the subject of each triple, the object of each triple, and each occurrence.
    row_documents = np.concatenate(
        [np.tile(triples.take_any(mentions.documents.indices), 2), sentences.documents.indices[occurrences.sentences]]
    )
    row_concepts = np.concatenate([*documents.targets.concepts[:, statements], occurrences.concepts])
    concepts = Groups.from_keys(row_documents, row_concepts)
    papers = Groups(concepts.take_any(row_documents), mentions.documents.count)
    arguments = Groups(concepts.indices[: 2 * triples.count], concepts.count)
    occurrence_concepts = Groups(concepts.indices[2 * triples.count :], concepts.count)

    mention_counts = arguments.compute_sum(np.tile(triples.sizes, 2))
    paper_counts = count_concept_papers(documents)
    distinct_rows = find_distinct_rows(occurrence_concepts.indices, occurrences.sentences)
    members = occurrence_concepts.select_rows(distinct_rows)
    member_sentences = occurrences.sentences[distinct_rows]
    columns = {
        "mention_share": papers.compute_share_of_sum(mention_counts),
        "mention_rank": papers.count_greater(mention_counts) + 1,
        "partners": arguments.sizes,
        "relative_papers": papers.compute_share_of_max(arguments.take_any(paper_counts[:, statements].ravel())),
        "sentence_share": papers.compute_share_of_max(np.where(members.sizes, members.sizes, np.nan)),
        "in_title": members.compute_max(sentence_columns["is_title"][member_sentences]),
        **summarize_sentences(sentence_columns, members, member_sentences),
        **describe_occurrences(sentences.texts, sentence_columns["is_title"], occurrences, occurrence_concepts),
    }
    subjects, objects = arguments.indices.reshape(2, -1)[:, _find_target_triples(documents, triples)]
    pairs = {name: (values[subjects], values[objects]) for name, values in columns.items()} | {"papers": paper_counts}
    features: Features = {
        f"{prefix}_concept_{name}": select(*pair)
        for name, pair in pairs.items()
        for prefix, select in [("lesser", np.fmin), ("greater", np.fmax)]
    }

    types = [take_texts(documents.concepts["type"], side) for side in documents.targets.concepts]
    contexts = collect_contexts(documents, occurrences, occurrence_concepts)
    features |= {
        f"greater_concept_{name}": np.fmax(shares[subjects], shares[objects])
        for name, shares in describe_contexts(contexts).items()
    }
    context_texts = contexts.join_texts()
    is_candidate = np.asarray(sentences.texts.is_valid()) & (sentence_columns["is_title"] != 1)
    indices = np.where(is_candidate, sentences.indices, np.nan)[member_sentences]
    is_first = indices == members.compute_min(indices)[members.indices]
    first_sentences = members.select_rows(is_first).take_any(member_sentences[is_first] + 1) - 1
    return features | {
        "types": _join_pair(pc.min_element_wise(*types), " ", pc.max_element_wise(*types)),
        "neighbour_words": _join_pair(context_texts.take(subjects), "\n", context_texts.take(objects)),
        "opening_words": _join_pair(
            take_or_null(sentences.texts, first_sentences[subjects]),
            "\n",
            take_or_null(sentences.texts, first_sentences[objects]),
        ),
    }


def _join_pair(first_texts: pa.Array, separator: str, second_texts: pa.Array) -> pa.Array:
    """Join the two texts of each row with `separator`. A null is skipped."""
    return pc.coalesce(concatenate_texts(first_texts, separator, second_texts), first_texts, second_texts).fill_null("")

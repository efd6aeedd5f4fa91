"""The document from which each statement's features are computed.

A label says whether the summary repeats a statement. To keep the label from leaking, a statement's document is its
paper without the summary. A statement that occurs only in the summary has no label. Its document is the entire paper,
in which the summary is treated as a section of unknown kind.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.tables import STATEMENT_KEY
from .groups import Groups, convert_to_floats, encode_values, take_or_null, take_texts
from .partitions import Partition

_TEXT_ROW_COLUMNS = ["is_title", "in_abstract", "kind", "sentence", "sentence_number", "sentence_key"]


@dataclass(frozen=True)
class Targets:
    """The statements of a partition. Each array has a row per statement.

    Attributes:
        table: The statement's key, `statement_index`, `is_counted` and `is_repeat`.
        documents: The statement's document.
        concepts: Shape (2, statements). The indices of the subject and the object in `Documents.concepts`.
        predicates: A number for each distinct predicate.
    """

    table: pa.Table
    documents: Groups
    concepts: np.ndarray
    predicates: np.ndarray


@dataclass(frozen=True)
class Mentions:
    """The mentions in each document. A mention outside the summary may be in both documents of its paper.

    Attributes:
        documents: The mention's document.
        statements: The index of its statement in `Targets`.
        is_target: Whether this is its statement's document.
        kinds: The index of its section in SECTION_KINDS, or -1 in the summary.
        sentences: The index of its sentence in `Sentences`, or -1.
        concept_texts: The words for its subject, and those for its object, where the file gives them.
    """

    documents: Groups
    statements: np.ndarray
    is_target: np.ndarray
    kinds: np.ndarray
    sentences: np.ndarray
    concept_texts: tuple[pa.Array, pa.Array]


@dataclass(frozen=True)
class Sentences:
    """The sentences of each document, in ascending order of the document.

    Attributes:
        documents: The sentence's document.
        texts: Its text, or null if only its number is known.
        kinds: The index of its section in SECTION_KINDS, or -1 in the summary.
        indices: Its zero-based position in the document, or NaN if the order is unknown.
        entities: The list of the concepts that the file marks in it, each with `id`, `start` and `stop`, or null.
    """

    documents: Groups
    texts: pa.Array
    kinds: np.ndarray
    indices: np.ndarray
    entities: pa.Array


@dataclass(frozen=True)
class Documents:
    """The documents of a partition.

    Attributes:
        targets: The statements.
        mentions: The mentions in each document.
        sentences: The sentences of each document.
        concepts: The `id` of each concept of a statement or of a sentence, with the columns of `concept_profiles`.
    """

    targets: Targets
    mentions: Mentions
    sentences: Sentences
    concepts: pa.Table


def build_documents(partition: Partition, concept_profiles: pa.Table) -> Documents:
    """Arrange `partition` in documents. `concept_profiles` has a row for each concept of the corpus, with its `id`."""
    mentions = partition.mentions
    statements = Groups.from_keys(mentions["statement_hash"].to_numpy())
    papers = Groups.from_keys(np.concatenate([rows["paper_hash"] for rows in (mentions, partition.sentences)]))
    in_summary = np.concatenate([rows["in_summary"] for rows in (mentions, partition.sentences)])

    # The document 2 * p is paper p without its summary, and 2 * p + 1 is all of it.
    first_mentions = statements.take_any(np.arange(len(mentions)))
    includes_summary = statements.compute_sum(~in_summary[: len(mentions)]) == 0
    target_documents = Groups(2 * papers.indices[first_mentions] + includes_summary, 2 * papers.count)
    is_in_document = (target_documents.sizes > 0).reshape(-1, 2)[papers.indices]
    is_in_document[:, 0] &= ~in_summary
    rows, has_summary = np.nonzero(is_in_document)
    documents = Groups(2 * papers.indices[rows] + has_summary, target_documents.count)

    text_rows = pa.concat_tables([mentions, partition.sentences])
    sentences, row_sentences = _build_sentences(text_rows, rows, documents, rows < len(mentions))
    mention_rows = rows[rows < len(mentions)]
    mention_documents = documents.select_rows(rows < len(mentions))
    mention_statements = statements.indices[mention_rows]
    document_mentions = Mentions(
        documents=mention_documents,
        statements=mention_statements,
        is_target=target_documents.indices[mention_statements] == mention_documents.indices,
        kinds=mentions["kind"].to_numpy()[mention_rows],
        sentences=row_sentences[: len(mention_rows)],
        concept_texts=(
            take_texts(mentions["subject_text"], mention_rows),
            take_texts(mentions["object_text"], mention_rows),
        ),
    )

    table = mentions.select(STATEMENT_KEY.split(", ")).take(first_mentions).combine_chunks()
    statement_rows = partition.statements.take(np.argsort(partition.statements["statement_hash"].to_numpy()))
    for name in ("statement_index", "is_counted", "is_repeat"):
        table = table.append_column(name, statement_rows[name])
    entity_ids = pc.list_flatten(sentences.entities).field("id")
    concept_indices, ids = encode_values(
        pa.concat_arrays([*table["subject"].chunks, *table["object"].chunks, entity_ids])
    )
    targets = Targets(
        table=table,
        documents=target_documents,
        concepts=concept_indices[: 2 * len(table)].reshape(2, -1),
        predicates=encode_values(table["predicate"].chunk(0))[0],
    )
    concepts = concept_profiles.drop_columns("id").take(pc.index_in(ids, concept_profiles["id"]))
    return Documents(targets, document_mentions, sentences, concepts.append_column("id", ids))


def _build_sentences(
    text_rows: pa.Table, rows: np.ndarray, documents: Groups, is_mention: np.ndarray
) -> tuple[Sentences, np.ndarray]:
    """Return the distinct sentences of the `rows` of `text_rows`, and the index of each row's sentence, or -1.

    `documents` and `is_mention` have an element for each of `rows`. Where two rows differ on one sentence, that of the
    paper's whole text is preferred to a mention's.
    """
    columns = text_rows.select([*_TEXT_ROW_COLUMNS, "entities_hash"]).take(rows)
    texts = columns["sentence"].cast(pa.large_string()).combine_chunks()
    numbers = convert_to_floats(columns["sentence_number"])
    kinds = columns["kind"].to_numpy()
    keys = Groups.from_keys(columns["sentence_key"].to_numpy()).indices
    candidates = np.flatnonzero(~is_mention | np.asarray(texts.is_valid()) | ~np.isnan(numbers))
    duplicates = Groups.from_keys(documents.indices[candidates], keys[candidates])
    sort_keys = (is_mention, texts, kinds.view(np.uint8), columns["entities_hash"].combine_chunks())
    chosen = candidates[duplicates.find_first_rows(*(key.take(candidates) for key in sort_keys))]
    row_sentences = np.full(len(rows), -1)
    row_sentences[candidates] = duplicates.indices

    is_numbered = ~np.isnan(numbers[chosen])
    numbered = chosen[is_numbered]
    indices = np.full(len(chosen), np.nan)
    section_order = 2 * ~columns["is_title"].to_numpy() + ~columns["in_abstract"].to_numpy()
    indices[is_numbered] = documents.select_rows(numbered).number_rows(
        section_order[numbered], numbers[numbered], keys[numbered]
    )
    entities = take_or_null(text_rows["entities"].combine_chunks(), np.where(is_mention, -1, rows)[chosen])
    return Sentences(documents.select_rows(chosen), texts.take(chosen), kinds[chosen], indices, entities), row_sentences

"""Convert annotated papers to batches: dates, titles, entities, sentences, relations and co-mentions."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import msgspec

from .batch import BATCH_ROW_COUNT, SIDES, Batch, ColumnMapping, Row, build_tables
from .documents import Document
from .pubtator_entities import GENERIC_SPECIES_NAMES, Entity
from .pubtator_verbs import VERBS, build_verb_batches
from .relation_locator import RelationLocator
from .sentences import Sentence, split_sentences

# The number of pairs is quadratic in the entities, and each pair repeats the sentence. What exceeds these is a list.
MAX_SENTENCE_ENTITY_COUNT = 30
MAX_SENTENCE_LENGTH = 5_000

_SENTENCE_COLUMNS = ("section", "heading", "sentence_number", "sentence")
_NO_SENTENCE_CELLS = ("abstract", None, None, None)
_PREDICATION_COLUMNS = (
    *("paper", *_SENTENCE_COLUMNS, "predicate", "importance"),
    *(f"{side}{suffix}" for side in SIDES for suffix in ("", "_name", "_used_type", "_generic", "_text")),
)


class _TableLayout(NamedTuple):
    columns: tuple[str, ...]
    mapping: ColumnMapping


_LAYOUTS = {
    "papers": _TableLayout(("paper", "date", "title"), ColumnMapping("papers")),
    "retractions": _TableLayout(("paper",), ColumnMapping("retractions")),
    "entities": _TableLayout(("paper", "concept"), ColumnMapping("entities")),
    "text": _TableLayout(("paper", *_SENTENCE_COLUMNS, "entities"), ColumnMapping("text")),
    "verbs": _TableLayout(_PREDICATION_COLUMNS, ColumnMapping()),
    "predications": _TableLayout(_PREDICATION_COLUMNS, ColumnMapping()),
    "problems": _TableLayout((), ColumnMapping()),
}

type _RowBuffers = dict[str, list[Row]]


def build_document_batches(documents: Iterable[Document], *, co_mentions: bool) -> Iterator[Batch]:
    """Yield the batches of `documents`. The sentences of a paper without predications are left out.

    Args:
        documents: The papers.
        co_mentions: Whether two entities in one sentence are a COOCCURS_WITH predication.
    """
    buffers: _RowBuffers = {name: [] for name in _LAYOUTS}
    for document in documents:
        buffers["problems"] += [[line, reason] for line, reason in document.problems]
        if document.paper:
            _add_paper_rows(buffers, document)
        if document.relations or co_mentions:
            sentences = list(split_sentences(document.passages))
            # Later mentions are often abbreviations.
            first_texts = {mention.entity.id: mention.text for mention in reversed(list(document.mentions))}
            buffers["text"] += [_build_text_row(document, sentence) for sentence in sentences]
            _add_relation_rows(buffers, document, sentences, first_texts)
            for sentence in sentences if co_mentions else ():
                _add_co_mention_rows(buffers, document, sentence, first_texts)
                yield from _flush_buffers(buffers, BATCH_ROW_COUNT)
        yield from _flush_buffers(buffers, BATCH_ROW_COUNT)
    yield from _flush_buffers(buffers, 1)


def _flush_buffers(buffers: _RowBuffers, min_row_count: int) -> Iterator[Batch]:
    """Yield and empty each of `buffers` that has at least `min_row_count` rows."""
    for name, rows in buffers.items():
        if len(rows) >= min_row_count:
            columns, mapping = _LAYOUTS[name]
            for table in build_tables(iter(rows), columns):
                yield from build_verb_batches(table) if name == "verbs" else [Batch(table, mapping)]
            rows.clear()


def _add_paper_rows(buffers: _RowBuffers, document: Document) -> None:
    if not document.has_record:
        buffers["papers"].append([document.paper, document.date, document.title, document.line, None])
    buffers["retractions"] += [[paper, document.line, None] for paper in document.retracted_papers]
    concept_ids = {concept_id for mention in document.mentions for concept_id in mention.entity.ids}
    concept_ids.update(entity.id for relation in document.relations for entity in (relation.subject, relation.object))
    buffers["entities"] += [[document.paper, concept_id, document.line, None] for concept_id in sorted(concept_ids)]


def _build_text_row(document: Document, sentence: Sentence) -> Row:
    entities = [
        {
            "id": concept_id,
            "start": mention.start - sentence.offset,
            "stop": min(mention.stop - sentence.offset, len(sentence.text)),
        }
        for mention in sentence.mentions
        for concept_id in mention.entity.ids
    ]
    cells = _build_sentence_cells(sentence, sentence.text)
    return [document.paper, *cells, msgspec.json.encode(entities), document.line, None]


def _add_relation_rows(
    buffers: _RowBuffers, document: Document, sentences: list[Sentence], first_texts: dict[str, str]
) -> None:
    """Add a row for each relation, at the sentences of the title and abstract in which its entities are nearest."""
    locator = RelationLocator(sentences)
    for relation in document.relations:
        indices, subject_text, object_text = locator.locate_pair(relation.subject, relation.object)
        text = " [...] ".join(sentences[index].text[:MAX_SENTENCE_LENGTH] for index in indices)
        sentence_cells = _build_sentence_cells(sentences[indices[-1]], text) if indices else _NO_SENTENCE_CELLS
        buffers["verbs" if relation.predicate in VERBS else "predications"].append(
            [
                document.paper,
                *sentence_cells,
                relation.predicate,
                relation.importance,
                *_build_argument_cells(relation.subject, first_texts, subject_text),
                *_build_argument_cells(relation.object, first_texts, object_text),
                relation.line,
                None,
            ]
        )


def _add_co_mention_rows(
    buffers: _RowBuffers, document: Document, sentence: Sentence, first_texts: dict[str, str]
) -> None:
    """Add a row for each pair of entities in `sentence`, with the lower id as the subject."""
    mentions = {mention.entity.id: mention for mention in reversed(sentence.mentions)}
    if len(mentions) < 2:
        return
    if len(mentions) > MAX_SENTENCE_ENTITY_COUNT or len(sentence.text) > MAX_SENTENCE_LENGTH:
        reason = (
            f"a sentence of paper {document.paper} gives no co-mentions, since it has more than "
            f"{MAX_SENTENCE_ENTITY_COUNT} entities or {MAX_SENTENCE_LENGTH:,} characters"
        )
        buffers["problems"].append([document.line, reason])
        return
    cells = (document.paper, *_build_sentence_cells(sentence, sentence.text), "COOCCURS_WITH", None)
    arguments = [
        _build_argument_cells(mention.entity, first_texts, mention.text) for _, mention in sorted(mentions.items())
    ]
    buffers["predications"] += [
        [*cells, *first, *second, document.line, None] for first, second in combinations(arguments, 2)
    ]


def _build_sentence_cells(sentence: Sentence, text: str) -> tuple[str | None, ...]:
    return sentence.section, sentence.heading, str(sentence.number), text


def _build_argument_cells(entity: Entity, first_texts: dict[str, str], text: str | None) -> tuple[str | None, ...]:
    name = entity.name or first_texts.get(entity.id) or text
    return entity.id, name, entity.type, "1" if entity.id in GENERIC_SPECIES_NAMES else None, text

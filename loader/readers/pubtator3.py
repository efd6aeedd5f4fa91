"""Read PubTator3's bulk files: the relations, and the concept annotations that supply names."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.io.input_file import InputFile
from .batch import SIDES, Batch, ColumnMapping
from .delimited import Layout, read_delimited
from .pubtator_entities import PAPER_SCOPE_SUFFIX, PUBTATOR_TYPES, parse_entity
from .pubtator_verbs import build_verb_batches

_ENTITY_TYPE_PATTERN = f"(?:{'|'.join(PUBTATOR_TYPES)})"
_RELATION_LAYOUT = Layout("\t", 4, {"paper": 0, "predicate": 1, "subject": 2, "object": 3}, quote=None)
_CONCEPT_LAYOUT = Layout("\t", 5, {"paper": 0, "entity_type": 1, "identifier": 2, "mention_texts": 3}, quote=None)
_CONCEPT_MAPPING = ColumnMapping(
    "concepts",
    {"concept": "coalesce(concept, '-')", "concept_name": "coalesce(concept_name, split_part(mention_texts, '|', 1))"},
)


def is_relation_file(file: InputFile) -> bool:
    """Return whether one of the first 50 lines of `file` is a PubTator3 relation."""
    return file.has_line(rf"\d+\t\w+\t{_ENTITY_TYPE_PATTERN}\|[^\t]*\t\w+\|", line_limit=50)


def is_concept_file(file: InputFile) -> bool:
    """Return whether one of the first 50 lines of `file` is a PubTator3 concept annotation."""
    return file.has_line(rf"\d+\t{_ENTITY_TYPE_PATTERN}\t[^\t]*\t[^\t]*\t[A-Za-z]", line_limit=50)


def read_relations(file: InputFile) -> Iterator[Batch]:
    """Yield the predications in `file`."""
    for table in read_delimited(file, _RELATION_LAYOUT):
        columns = {name: table[name] for name in table.column_names}
        columns["predicate"] = pc.utf8_lower(pc.utf8_trim_whitespace(table["predicate"]))
        has_types_mask = pc.and_(*(pc.match_substring(table[side], "|") for side in SIDES))
        problems = pc.if_else(has_types_mask, None, "a concept is not Type|id")
        columns["problem"] = pc.coalesce(table["problem"], problems) if "problem" in columns else problems
        for side in SIDES:
            columns |= _parse_entities(table[side], table["paper"], side)
        yield from build_verb_batches(pa.table(columns))


def read_concepts(file: InputFile) -> Iterator[Batch]:
    """Yield the concepts in `file`.

    Each row counts as one use of its first mention text as the concept's name. A row without an id gets the id `-`,
    which no relation uses.
    """
    for table in read_delimited(file, _CONCEPT_LAYOUT):
        references = pc.binary_join_element_wise(table["entity_type"], table["identifier"], "|")
        columns = {name: table[name] for name in table.column_names if name in ("line", "problem", "mention_texts")}
        yield Batch(pa.table(columns | _parse_entities(references, table["paper"], "concept")), _CONCEPT_MAPPING)


def _parse_entities(references: pa.ChunkedArray, papers: pa.ChunkedArray, column_name: str) -> dict[str, pa.Array]:
    """Return the columns of ids, names and types for `references`, each `Type|id`. Each distinct one is parsed once."""
    encoded = references.combine_chunks().dictionary_encode()
    entities = [
        parse_entity(entity_type.strip(), identifier)
        for entity_type, _, identifier in (text.partition("|") for text in encoded.dictionary.to_pylist())
    ]
    columns = {
        column_name + suffix: pa.array([entity and getattr(entity, field) for entity in entities], pa.string()).take(
            encoded.indices
        )
        for suffix, field in (("", "id"), ("_name", "name"), ("_used_type", "type"))
    }
    ids = columns[column_name]
    scoped_ids = pc.binary_join_element_wise(ids, pc.utf8_trim_whitespace(papers), "")
    return columns | {column_name: pc.if_else(pc.ends_with(ids, PAPER_SCOPE_SUFFIX), scoped_ids, ids)}

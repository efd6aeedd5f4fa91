"""Convert the records of a vocabulary to batches, in the form that `corpus.vocabularies` describes."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from typing import Any

import pyarrow as pa

from ...corpus.io.input_file import InputFile
from ...corpus.sql import quote_literal
from ...corpus.vocabularies import MESH_ACTION, MESH_ACTION_TYPE
from ..normalization import normalize_batches
from .batch import BATCH_ROW_COUNT, Batch, ColumnMapping, Row, build_batches, build_tables

_TERM_EXPRESSIONS = {
    "term": r"nfc_normalize(regexp_replace(term, '[\s\pZ]+', ' ', 'g'))",
    "language": "'ENG'",
    "preferred": "atom IS NOT NULL",
}
_TYPE_MAPPING = ColumnMapping("vocabulary_types")
_PARENT_MAPPING = ColumnMapping("parents")
_GENERIC_MAPPING = ColumnMapping("concepts", {"concept_generic": "'1'"})


@dataclass(slots=True)
class VocabularyRecord:
    """One concept of a vocabulary.

    Attributes:
        line: The line on which the record starts.
        id: The concept's id, in its standard spelling.
        name: Its preferred name, if it has one.
        synonyms: Its other terms, which may repeat.
        types: Its semantic types.
        parents: The ids of its parents.
        depth: Its least number of steps from the hierarchy's root, if that is known.
        actions: The ids of its pharmacological actions.
        action_type: If the record is itself an action, the type of the substances that have it.
        is_generic: Whether it is too general to be a linking term or a candidate.
        problem: The reason why the record is rejected, or None.
    """

    line: int
    id: str | None
    name: str | None = None
    synonyms: Collection[str] = ()
    types: Collection[str] = ()
    parents: Collection[str] = ()
    depth: int | None = None
    actions: Collection[str] = ()
    action_type: str | None = None
    is_generic: bool = False
    problem: str | None = None


def read_text_rows(file: InputFile, tables: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
    """Yield each non-blank row of `tables`, which come from `file`: `line`, `problem`, and trimmed strings or None."""
    for table, _ in normalize_batches(file, build_batches(tables, ColumnMapping())):
        for batch in table.to_batches(BATCH_ROW_COUNT):
            yield from batch.to_pylist()


def build_vocabulary_batches(records: Iterator[VocabularyRecord], vocabulary: str) -> Iterator[Batch]:
    """Yield the terms, types, parents and generic concepts of `records`. A rejected record is one rejected row."""
    term_mapping = ColumnMapping("terms", _TERM_EXPRESSIONS | {"vocabulary": quote_literal(vocabulary)})
    for group in batched(records, BATCH_ROW_COUNT, strict=False):
        terms: list[Row] = []
        types: list[Row] = []
        parents: list[Row] = []
        generic_concepts: list[Row] = []
        for record in group:
            id_ = record.id
            line = record.line
            problem = record.problem or (None if id_ else "the id is empty")
            terms.append([id_, id_, record.name, line, problem])
            if problem:
                continue
            terms += ([id_, None, term, line, None] for term in dict.fromkeys(record.synonyms) if term != record.name)
            types += ([id_, code, vocabulary, line, None] for code in record.types)
            types += ([id_, action, MESH_ACTION, line, None] for action in record.actions)
            if record.action_type:
                types.append([id_, record.action_type, MESH_ACTION_TYPE, line, None])
            depth = None if record.depth is None else str(record.depth)
            parents += ([id_, f"{vocabulary}:{parent}", depth, line, None] for parent in record.parents)
            if depth and not record.parents:
                parents.append([id_, None, depth, line, None])
            if record.is_generic:
                generic_concepts.append([id_, line, None])
        yield from _convert_rows(terms, ["concept", "atom", "term"], term_mapping)
        yield from _convert_rows(types, ["concept", "type", "vocabulary"], _TYPE_MAPPING)
        yield from _convert_rows(parents, ["concept", "atom", "depth"], _PARENT_MAPPING)
        yield from _convert_rows(generic_concepts, ["concept"], _GENERIC_MAPPING)


def _convert_rows(rows: list[Row], column_names: list[str], mapping: ColumnMapping) -> Iterator[Batch]:
    if rows:
        yield Batch(pa.concat_tables(build_tables(iter(rows), column_names)), mapping)

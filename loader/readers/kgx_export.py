"""Read the KGX files that semlbd exports, with the ids and the predicates that they were written from."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

import pyarrow.compute as pc

from ...corpus.concept_ids import normalize_concept_id
from ...corpus.io.input_file import InputFile
from ...corpus.kgx_format import EDGE_COLUMNS, LOCAL_PREFIX, NODE_COLUMNS, SEMREP_PREFIX
from ...corpus.semantic_types import parse_types
from ...corpus.vocabularies import USER
from .batch import Batch, ColumnMapping
from .headers import Header, find_header, read_columns
from .vocabulary_records import VocabularyRecord, build_vocabulary_batches, read_text_rows

_COLUMN_BY_CELL = {
    "subject": "subject",
    "predicate": "original_predicate",
    "object": "object",
    "paper": "publications",
    "undirected": "undirected",
}


def is_kgx_export(file: InputFile) -> bool:
    """Return whether `file` has the columns of semlbd's edge file or of its node file, in any order, among others."""
    header = _find_kgx_header(file)
    return _is_edge_header(header) or set(header.names).issuperset(NODE_COLUMNS)


def read_kgx_export(file: InputFile) -> Iterator[Batch]:
    """Return the predications of an edge file, or the vocabulary of a node file."""
    header = _find_kgx_header(file)
    if _is_edge_header(header):
        return _read_edges(file, header)
    indices = {name: header.names.index(name) for name in NODE_COLUMNS}
    return build_vocabulary_batches(map(_parse_node, read_text_rows(file, read_columns(file, header, indices))), USER)


def _find_kgx_header(file: InputFile) -> Header:
    return find_header(file, EDGE_COLUMNS + NODE_COLUMNS)


def _is_edge_header(header: Header) -> bool:
    # `undirected` is semlbd's own column, which Biolink lacks.
    return set(header.names).issuperset(_COLUMN_BY_CELL.values())


def _read_edges(file: InputFile, header: Header) -> Iterator[Batch]:
    expressions = {
        "subject": _build_decoding_sql("subject"),
        "object": _build_decoding_sql("object"),
        "predicate": _build_decoding_sql("predicate", f"regexp_replace(predicate, '^{SEMREP_PREFIX}', '')"),
        "paper": _build_decoding_sql("paper", "regexp_replace(paper, '^PMC:', 'PMC')", f"({LOCAL_PREFIX}|doi:)"),
    }
    indices = {cell: header.names.index(name) for cell, name in _COLUMN_BY_CELL.items()}
    for edges in read_columns(file, header, indices):
        is_undirected = pc.equal(pc.ascii_lower(edges["undirected"].fill_null("")), "true")
        for is_directed, mask in [(True, pc.invert(is_undirected)), (False, is_undirected)]:
            mapping = ColumnMapping(cell_expressions=expressions, is_directed=is_directed, is_user_table=True)
            yield Batch(edges.filter(mask).drop_columns("undirected"), mapping)


def _build_decoding_sql(column: str, other_sql: str | None = None, prefix_pattern: str = LOCAL_PREFIX) -> str:
    """Return SQL that percent-decodes `column` after `prefix_pattern`. Any other cell becomes `other_sql`, or stays."""
    # An edited file may encode bytes that are not UTF-8.
    return f"""CASE WHEN regexp_matches({column}, '^{prefix_pattern}.')
        THEN coalesce(try(url_decode(regexp_replace({column}, '^{prefix_pattern}', ''))), {column})
        ELSE {other_sql or column} END"""


def _parse_node(node: Mapping[str, Any]) -> VocabularyRecord:
    curie = node["id"] or ""
    concept_id = unquote(curie.removeprefix(LOCAL_PREFIX)) if curie.startswith(LOCAL_PREFIX) else curie
    return VocabularyRecord(
        line=node["line"],
        id=normalize_concept_id(concept_id),
        name="|".join(_unescape_text(node[column]) for column in ("name", "synonym") if node[column]) or None,
        types=parse_types(_unescape_text(node["semantic_types"])),
        problem=node["problem"],
    )


def _unescape_text(cell: str | None) -> str:
    text = cell or ""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@", "'\"")) else text

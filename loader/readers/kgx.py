"""Read the edge and node files of a knowledge graph in KGX format, as tables or as JSON lines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import pyarrow as pa

from ...corpus.biolink import BIOLINK_PREFIX, TYPE_BY_CATEGORY
from ...corpus.concept_ids import normalize_concept_id
from ...corpus.io.input_file import InputFile
from ...corpus.vocabularies import USER
from . import table
from .batch import Batch, ColumnMapping, Row, build_rejected_row, build_tables
from .headers import find_header, read_columns
from .vocabulary_records import VocabularyRecord, build_vocabulary_batches, read_text_rows

_QUALIFIER_COLUMN = "object_direction_qualifier"
_EDGE_COLUMNS = ("publications", _QUALIFIER_COLUMN)
_REQUIRED_NODE_COLUMNS = ("id", "category")
_SYNONYM_COLUMNS = ("symbol", "full_name", "synonym", "exact_synonym")
_NODE_COLUMNS = (*_REQUIRED_NODE_COLUMNS, "name", *_SYNONYM_COLUMNS)
_DETECTION_LINE_COUNT = 50

# Biolink states the sign of these two predicates in a qualifier. The suffix test also matches their negated forms.
_QUALIFIED_PREDICATE_SQL = f"""CASE WHEN regexp_matches(predicate, '{BIOLINK_PREFIX}(affects|regulates)$')
    THEN concat_ws('^', predicate, {_QUALIFIER_COLUMN}) ELSE predicate END"""
_TYPE_BY_CATEGORY = {BIOLINK_PREFIX + category: code for category, code in TYPE_BY_CATEGORY.items()}


def is_json_lines(file: InputFile) -> bool:
    """Return whether the first line of `file` is a JSON object."""
    return bool(_read_first_keys(file))


def is_json_edges(file: InputFile) -> bool:
    """Return whether the first line of `file` is a JSON object with a subject, a predicate and an object."""
    return _read_first_keys(file).issuperset(table.TRIPLE_COLUMNS)


def is_json_nodes(file: InputFile) -> bool:
    """Return whether the first line of `file` is a JSON object with an id and a Biolink category."""
    return _read_first_keys(file).issuperset(_REQUIRED_NODE_COLUMNS) and _has_biolink_term(file)


def is_kgx_edges(file: InputFile) -> bool:
    """Return whether `file` is a table of triples that has Biolink's terms, or PMIDs in a column `publications`."""
    if not table.has_triple_columns(file):
        return False
    # In another table, a column of that name may hold a count.
    has_publications = "publications" in find_header(file, table.COLUMNS).names and file.has_line("(?i).*PMID:")
    return has_publications or _has_biolink_term(file)


def is_kgx_nodes(file: InputFile) -> bool:
    """Return whether `file` is a table of ids and Biolink categories."""
    names = set(find_header(file, _NODE_COLUMNS).names)
    return (
        names.issuperset(_REQUIRED_NODE_COLUMNS) and names.isdisjoint(table.TRIPLE_COLUMNS) and _has_biolink_term(file)
    )


def read_kgx_edges(file: InputFile) -> Iterator[Batch]:
    """Yield the predications in `file`. Their papers are in `publications`, unless there is a column `paper`.

    Raises:
        InputError: If a table lacks a required column, or repeats one.
    """
    if is_json_lines(file):
        key_by_column = {name: name for name in (*table.COLUMNS, *_EDGE_COLUMNS)} | dict(file.columns)
        if "paper" not in _read_first_keys(file) | file.columns.keys():
            key_by_column["paper"] = "publications"
        edge_tables = _read_json_lines(file, key_by_column)
    else:
        batches = table.read_table(file, ColumnMapping(), table.TRIPLE_COLUMNS, table.COLUMNS, _EDGE_COLUMNS)
        edge_tables = (batch.table for batch in batches)
    for edges in edge_tables:
        expressions = {"predicate": _QUALIFIED_PREDICATE_SQL} if _QUALIFIER_COLUMN in edges.column_names else {}
        if "publications" in edges.column_names and "paper" not in edges.column_names:
            edges = edges.rename_columns({"publications": "paper"})
        yield Batch(edges, ColumnMapping(cell_expressions=expressions, is_user_table=True))


def read_kgx_nodes(file: InputFile) -> Iterator[Batch]:
    """Return the name, the semantic type and the synonyms of each node in `file`, as a user's vocabulary."""
    if is_json_lines(file):
        node_tables = _read_json_lines(file, {name: name for name in _NODE_COLUMNS})
    else:
        header = find_header(file, _NODE_COLUMNS)
        indices = {name: index for index, name in enumerate(header.names) if name in _NODE_COLUMNS}
        node_tables = read_columns(file, header, indices)
    return build_vocabulary_batches(map(_parse_node, read_text_rows(file, node_tables)), USER)


def _parse_node(node: Mapping[str, Any]) -> VocabularyRecord:
    categories = _split_values(node["category"])
    types = [code for category, code in _TYPE_BY_CATEGORY.items() if category in categories]
    return VocabularyRecord(
        line=node["line"],
        id=node["id"] and normalize_concept_id(node["id"]),
        name=node.get("name"),
        synonyms=sorted({term for name in _SYNONYM_COLUMNS for term in _split_values(node.get(name))}),
        types=types[:1],
        problem=node["problem"],
    )


def _split_values(cell: str | None) -> set[str]:
    return {value.strip() for value in (cell or "").split("|")} - {""}


def _has_biolink_term(file: InputFile) -> bool:
    return file.has_line(f".*{BIOLINK_PREFIX}", _DETECTION_LINE_COUNT)


def _read_first_keys(file: InputFile) -> set[str]:
    """Return the keys of the JSON object on the first line of `file`, or an empty set if that line is none."""
    return set(_decode_object(file.first_lines[0]) or ()) if file.first_lines else set()


def _decode_object(text: str) -> dict[str, object] | None:
    try:
        return msgspec.json.decode(text, type=dict[str, object])
    except msgspec.DecodeError, RecursionError:
        return None


def _read_json_lines(file: InputFile, key_by_column: Mapping[str, str]) -> Iterator[pa.Table]:
    """Return tables with a row for each line, as a table in KGX format would have it."""
    return build_tables(_parse_json_rows(file, list(key_by_column.values())), list(key_by_column))


def _parse_json_rows(file: InputFile, keys: Sequence[str]) -> Iterator[Row]:
    with file.open_text() as stream:
        for line, text in enumerate(stream, start=1):
            if record := _decode_object(text):
                yield [*(_format_value(record.get(key)) for key in keys), line, None]
            elif text.strip():
                yield build_rejected_row(len(keys), line, "it is not a JSON object with content")


def _format_value(value: object) -> str | None:
    if value is None:
        return None
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)

"""Write the graph in batches over Bolt, for small changes and for external servers.

An interrupted write can be repeated from the beginning.
"""

import logging
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import batched
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...corpus.io.prefetch import prefetch_items
from ...corpus.manifest import Manifest
from ...corpus.progress import report_progress
from ...corpus.sql import DuckDbConnection
from ...corpus.statement_batches import STATEMENT_BATCH_SIZE, group_by_triple, read_statement_batches
from ...corpus.tables import STATEMENT_ORDER, TRIPLE_KEY
from ...corpus.workspace_directory import WorkspaceDirectory
from ...cypher.concept_nodes import ConceptNode, read_concept_nodes
from ...cypher.known_nodes import read_known_counts
from ...cypher.metadata_node import mark_incomplete
from ...cypher.renderer import render_query
from ...database.connection import Connection
from .graph_records import (
    CONCEPT_PROPERTIES,
    STATEMENT_COLUMNS,
    TRIPLE_PROPERTIES,
    build_concept_records,
    build_triple_records,
    fetch_ids,
)
from .known_records import KNOWN_PROPERTIES, generate_known_records
from .revision_diff import CHANGED_CONCEPTS, STATEMENT_SORT_KEY

log = logging.getLogger(__name__)

QueryParameters = dict[str, Any]

_BATCH_SIZE = 5_000
# Setting these on a relationship marks it as retired, and removes every property of a triple.
_RETIREMENT_PROPERTIES = dict.fromkeys(TRIPLE_PROPERTIES) | {"semlbd_retired": True}
_TRIPLE_KEY_COLUMNS = ("subject", "predicate", "object")
_get_triple_key = itemgetter(*_TRIPLE_KEY_COLUMNS)


def write_changes(db: DuckDbConnection, manifest: Manifest, connection: Connection) -> None:
    """Write the differences between two revisions. The graph is left marked as incomplete.

    Args:
        db: The database, after `revision_diff.find_changed_triples` and `revision_diff.find_changed_known_nodes`.
        manifest: The revision to publish, which is in the schema `main`.
        connection: The connection to a graph that holds the revision in the schema `before`.

    Raises:
        DatabaseError: A query failed.
    """
    mark_incomplete(connection, manifest, is_clearing=False)
    concepts = build_concept_records(db, CHANGED_CONCEPTS)
    removed_ids = fetch_ids(db, "SELECT id FROM before.concepts EXCEPT SELECT id FROM main.concepts")
    nodes = read_concept_nodes(connection, concepts["cui"].to_pylist() + removed_ids)
    _write_concepts(connection, concepts, nodes)

    removed_triples = db.sql(f"SELECT {TRIPLE_KEY} FROM changed WHERE support IS NULL").to_arrow_table()
    removal_batches = _generate_row_batches(removed_triples, retirement=_RETIREMENT_PROPERTIES)
    _write_batches(connection, "publish/drop_triples", "triples", removal_batches)
    _drop_concepts(connection, removed_ids, nodes)

    # Once a transaction has read a long list, Neo4j reads each short one as slowly. So short lists are written first.
    statements = db.sql(f"""
        SELECT {TRIPLE_KEY}, {", ".join(STATEMENT_COLUMNS)}, {STATEMENT_SORT_KEY} >= since AS is_included
        FROM statements JOIN changed USING ({TRIPLE_KEY}) ORDER BY support, {STATEMENT_ORDER}
    """)
    triple_batches = _generate_triple_batches(statements.to_arrow_reader(STATEMENT_BATCH_SIZE), manifest)
    _write_batches(connection, "publish/triples", "triples", triple_batches)

    _drop_known_nodes(connection, fetch_ids(db, "SELECT concept AS id FROM changed_known WHERE triples = 0"))
    if manifest.counts.known_triples:
        _write_known_nodes(connection, generate_known_records(db, "changed_known"))


def write_all(db: DuckDbConnection, directory: WorkspaceDirectory, manifest: Manifest, connection: Connection) -> None:
    """Replace every node and relationship that semlbd wrote before. The graph is left marked as incomplete.

    Args:
        db: The database with the tables of `manifest`.
        directory: The workspace.
        manifest: The revision to publish.
        connection: The connection to the graph.

    Raises:
        DatabaseError: A query failed.
    """
    mark_incomplete(connection, manifest, is_clearing=True)
    connection.write(render_query("publish/constraint"))
    concepts = build_concept_records(db)
    nodes = read_concept_nodes(connection)
    if nodes:
        report_progress(log, "Clearing the old triples from Neo4j")
        connection.write(render_query("publish/clear_triples"), retirement=_RETIREMENT_PROPERTIES)
        connection.write(render_query("publish/retire_triples"), retirement=_RETIREMENT_PROPERTIES)
    _write_concepts(connection, concepts, nodes)
    retired_keys = set()
    if nodes:
        current_ids = set(concepts["cui"].to_pylist())
        removed_ids = [
            concept_id for concept_id, node in nodes.items() if node.has_schema and concept_id not in current_ids
        ]
        _drop_concepts(connection, removed_ids, nodes)
        retired_keys = _read_retired_triple_keys(connection)

    def select_triples(*, is_retired: bool) -> Iterator[QueryParameters]:
        statements = read_statement_batches(directory, manifest, STATEMENT_COLUMNS)
        for batch in _generate_triple_batches(statements, manifest):
            if retired_keys:
                batch["rows"] = [row for row in batch["rows"] if (_get_triple_key(row) in retired_keys) == is_retired]
            if batch["rows"]:
                yield batch

    if retired_keys:
        _write_batches(connection, "publish/triples", "triples", select_triples(is_retired=True))
    _write_batches(connection, "publish/new_triples", "triples", select_triples(is_retired=False))

    if published_ids := read_known_counts(connection).keys():
        known_ids = fetch_ids(db, "SELECT subject AS id FROM known_triples UNION SELECT object FROM known_triples")
        _drop_known_nodes(connection, published_ids - set(known_ids))
    if manifest.counts.known_triples:
        _write_known_nodes(connection, generate_known_records(db))


def _write_concepts(connection: Connection, concepts: pa.Table, nodes: dict[str, ConceptNode]) -> None:
    """Update the `concepts` that have one of the `nodes`, and create the others."""
    properties = concepts.select(list(CONCEPT_PROPERTIES)).to_struct_array()
    rows = pa.table({"properties": properties, "label": concepts["label"]})
    concept_ids = concepts["cui"].to_pylist()
    is_new = pa.array([concept_id not in nodes for concept_id in concept_ids], pa.bool_())
    existing_nodes = [nodes[concept_id] for concept_id in concept_ids if concept_id in nodes]
    existing_rows = (
        rows.filter(pc.invert(is_new))
        .append_column("element_id", pa.array([node.element_id for node in existing_nodes], pa.string()))
        .append_column("old_label", pa.array([node.label for node in existing_nodes], pa.string()))
    )
    _write_batches(connection, "publish/concepts", "concepts", _generate_row_batches(existing_rows))
    _write_batches(connection, "publish/new_concepts", "concepts", _generate_row_batches(rows.filter(is_new)))


def _drop_concepts(connection: Connection, ids: list[str], nodes: dict[str, ConceptNode]) -> None:
    """Retire the concepts in `ids`, and delete every retired concept that holds no data of the user's."""
    rows = [
        {"cui": concept_id, "old_label": nodes[concept_id].label}
        for concept_id in ids
        if concept_id in nodes and nodes[concept_id].is_live
    ]
    batches = ({"rows": batch} for batch in batched(rows, _BATCH_SIZE, strict=False))
    _write_batches(connection, "publish/drop_concepts", "concepts", batches)
    if rows or not all(node.is_live for node in nodes.values()):
        connection.write(render_query("publish/delete_retired_concepts"), properties=list(CONCEPT_PROPERTIES))


def _write_known_nodes(connection: Connection, record_batches: Iterable[pa.RecordBatch]) -> None:
    """Create or update a `(:SemlbdKnown)` node for each row of `record_batches`, which have KNOWN_PROPERTIES."""

    def build_parameters(records: pa.RecordBatch) -> QueryParameters:
        date_indices, days = _encode_dates(records["not_before"])
        rows = records.drop_columns("not_before").append_column("not_before", date_indices)
        return {"rows": rows.to_pylist(), "days": days}

    connection.write(render_query("publish/known_constraint"))
    _write_batches(connection, "publish/known_triples", "known-triple nodes", map(build_parameters, record_batches))


def _drop_known_nodes(connection: Connection, ids: Iterable[str]) -> None:
    """Delete the `(:SemlbdKnown)` node of each concept in `ids`, or empty it if it holds data of the user's."""
    properties = list(KNOWN_PROPERTIES)
    batches = ({"rows": batch, "properties": properties} for batch in batched(ids, _BATCH_SIZE, strict=False))
    _write_batches(connection, "publish/drop_known_triples", "known-triple nodes", batches)


def _read_retired_triple_keys(connection: Connection) -> set[tuple[str, str, str]]:
    (columns,) = connection.read(render_query("publish/triple_keys", matches_retired=True))
    return set(zip(*_get_triple_key(columns), strict=True))


def _generate_row_batches(table: pa.Table, **parameters: Any) -> Iterator[QueryParameters]:
    """Yield each slice of `table` as the parameter `rows`, together with `parameters`."""
    for offset in range(0, len(table), _BATCH_SIZE):
        yield {"rows": table.slice(offset, _BATCH_SIZE).to_pylist(), **parameters}


def _generate_triple_batches(statements: Iterable[pa.RecordBatch], manifest: Manifest) -> Iterator[QueryParameters]:
    """Yield the parameters `rows` and `days` for the triples of `statements`, which must be grouped by triple."""
    for triples in group_by_triple(statements):
        for records in build_triple_records(triples, manifest.scoring.threshold).to_batches(_BATCH_SIZE):
            date_indices, days = _encode_dates(records["dates"])
            properties = pa.record_batch({name: records[name] for name in TRIPLE_PROPERTIES} | {"dates": date_indices})
            columns = {name: records[name] for name in _TRIPLE_KEY_COLUMNS}
            columns["unchanged_count"] = pc.subtract(records["support"], pc.list_value_length(records["papers"]))
            columns["properties"] = properties.to_struct_array()
            yield {"rows": pa.table(columns).to_pylist(), "days": days}


def _encode_dates(date_lists: pa.ListArray) -> tuple[pa.ListArray, list[date]]:
    """Return `date_lists` as indices into their distinct dates, and those dates. The driver serializes dates slowly."""
    encoded_dates = pc.dictionary_encode(date_lists.flatten())
    offsets = pc.subtract(date_lists.offsets, date_lists.offsets[0])
    return pa.ListArray.from_arrays(offsets, encoded_dates.indices), encoded_dates.dictionary.to_pylist()


def _write_batches(connection: Connection, query_name: str, unit: str, batches: Iterator[QueryParameters]) -> None:
    """Run the query `query_name` once for each of `batches`. `unit` names the rows in progress reports."""
    row_count = 0
    for parameters in prefetch_items(batches):
        report_progress(log, f"Writing {unit} to Neo4j", row_count, unit=unit)
        connection.write(render_query(query_name), **parameters)
        row_count += len(parameters["rows"])

"""Build a new store with Neo4j's offline importer, which is much faster than writing every triple over Bolt."""

import logging
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...corpus.io.prefetch import prefetch_items
from ...corpus.manifest import Manifest
from ...corpus.progress import report_progress
from ...corpus.sql import DuckDbConnection
from ...corpus.statement_batches import group_by_triple, read_statement_batches
from ...corpus.tables import open_corpus
from ...corpus.workspace_directory import WorkspaceDirectory
from ...database import bulk_importer
from .graph_records import (
    CONCEPT_PROPERTIES,
    STATEMENT_COLUMNS,
    TRIPLE_PROPERTIES,
    build_concept_records,
    build_triple_records,
)
from .known_records import KNOWN_PROPERTIES, generate_known_records

log = logging.getLogger(__name__)

_ROW_GROUP_SIZE = 50_000


def write_import_files(directory: WorkspaceDirectory, manifest: Manifest, scratch_directory: Path) -> None:
    """Write a revision's concepts, triples and known triples as the importer's Parquet files.

    Args:
        directory: The workspace.
        manifest: The revision.
        scratch_directory: Where to write the files. Only the file of concepts is written even if it has no rows.
    """
    with open_corpus(directory, manifest) as db:
        concepts = build_concept_records(db)
        if manifest.counts.known_triples:
            known_tables = _generate_known_tables(db, first_import_id=len(concepts))
            for node_count in _write_tables(known_tables, scratch_directory / bulk_importer.KNOWN_NODES_FILE):
                report_progress(log, "Writing the known triples", node_count, unit="concepts")
    node_columns = {
        ":ID": pa.array(range(len(concepts)), pa.int64()),
        ":LABEL": pa.array([f"Concept;{label}" for label in concepts["label"].to_pylist()], pa.string()),
    }
    nodes = _build_import_table(node_columns, concepts, CONCEPT_PROPERTIES)
    pq.write_table(nodes, scratch_directory / bulk_importer.NODES_FILE)

    relationship_tables = _generate_relationship_tables(directory, manifest, concepts["cui"])
    for triple_count in _write_tables(relationship_tables, scratch_directory / bulk_importer.RELATIONSHIPS_FILE):
        report_progress(log, "Writing the import files", triple_count, manifest.counts.triples, "triples")


def build_store(directory: WorkspaceDirectory, manifest: Manifest, scratch_directory: Path) -> Path:
    """Build a Neo4j store with a revision's concepts, triples and known triples, but no `(:Semlbd)` node and no index.

    Args:
        directory: The workspace.
        manifest: The revision.
        scratch_directory: Where to write the import files and the store.

    Returns:
        The store's path.

    Raises:
        DatabaseError: The importer failed.
    """
    write_import_files(directory, manifest, scratch_directory)
    pa.default_memory_pool().release_unused()
    report_progress(log, "Importing into Neo4j", detail=f"{manifest.counts.triples:,} triples")
    return bulk_importer.import_store(scratch_directory)


def _write_tables(tables: Iterator[pa.Table], path: Path) -> Iterator[int]:
    """Write `tables` to the Parquet file `path`, and yield the row count after each. With no table there is no file."""
    writer = None
    row_count = 0
    for table in prefetch_items(tables):
        if writer is None:
            writer = pq.ParquetWriter(path, table.schema, write_statistics=False)
        writer.write_table(table, _ROW_GROUP_SIZE)
        row_count += len(table)
        yield row_count
    if writer is not None:
        writer.close()


def _generate_known_tables(db: DuckDbConnection, *, first_import_id: int) -> Iterator[pa.Table]:
    """Yield the `(:SemlbdKnown)` nodes in batches, with consecutive import ids from `first_import_id`."""
    import_id = first_import_id
    for records in generate_known_records(db):
        key_columns = {
            ":ID": pa.array(range(import_id, import_id + len(records)), pa.int64()),
            ":LABEL": pa.repeat("SemlbdKnown", len(records)),
        }
        yield _build_import_table(key_columns, pa.table(records), KNOWN_PROPERTIES)
        import_id += len(records)


def _generate_relationship_tables(
    directory: WorkspaceDirectory, manifest: Manifest, concept_ids: pa.ChunkedArray
) -> Iterator[pa.Table]:
    """Yield the relationships in batches. A node's import id is its index in `concept_ids`."""
    for triples in group_by_triple(read_statement_batches(directory, manifest, STATEMENT_COLUMNS)):
        records = build_triple_records(triples, manifest.scoring.threshold)
        key_columns = {
            ":START_ID": pc.index_in(records["subject"], concept_ids).cast(pa.int64()),
            ":END_ID": pc.index_in(records["object"], concept_ids).cast(pa.int64()),
            ":TYPE": records["predicate"],
        }
        yield _build_import_table(key_columns, records, TRIPLE_PROPERTIES)


def _build_import_table(
    key_columns: dict[str, pa.Array], records: pa.Table, property_types: dict[str, str]
) -> pa.Table:
    """Return `key_columns` and the properties in `records`. A column's name gives the importer its role and type."""
    property_columns = {f"{name}:{type_name}": records[name] for name, type_name in property_types.items()}
    return pa.table(key_columns | property_columns)

"""Join SemMedDB's predications to their sentences and details, which come in other files and in any order."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import sql
from .io.checksummed_directory import create_checksummed_directory, is_checksummed_directory
from .manifest import Source, compute_digest
from .progress import report_progress
from .sql import DuckDbConnection
from .table_parts import TableParts
from .tables import build_source_scan, list_source_files
from .workspace_directory import WorkspaceDirectory

log = logging.getLogger(__name__)

_JOIN_KEYS = {"sentences": "sentence_id", "details": "predication_id"}

# Ids differ between releases, so a sentence must also belong to the same paper.
_JOIN_SQL = """
    WITH texts AS (
        SELECT DISTINCT ON (sentence_id, paper) sentence_id, paper, sentence, section, heading, sentence_number
        FROM {sentences} SEMI JOIN part USING (sentence_id) ORDER BY ALL
    ), details AS (
        SELECT DISTINCT ON (predication_id) * FROM {details} SEMI JOIN part USING (predication_id) ORDER BY ALL
    )
    SELECT part.* REPLACE ({joined_columns})
    FROM part LEFT JOIN texts USING (sentence_id, paper) LEFT JOIN details USING (predication_id) ORDER BY subject
"""
_JOINED_COLUMNS = ", ".join(
    f"coalesce(part.{column}, {table}.{column}) AS {column}"
    for table, columns in [
        ("texts", ("section", "heading", "sentence", "sentence_number")),
        ("details", ("subject_text", "object_text", "indicator", "inference")),
    ]
    for column in columns
)


def join_sentences(
    db: DuckDbConnection, directory: WorkspaceDirectory, sources: Sequence[Source]
) -> tuple[Source, ...]:
    """Join the mentions of each of `sources` to the sentences and details of the others, unless that was done before.

    Returns:
        The sources, each with `completed` naming its joined mentions in `directory`, or None if no ids overlap.
    """
    lookup_ranges = [
        (source, table, _read_id_range(db, directory, source, table, key))
        for source in sources
        for table, key in _JOIN_KEYS.items()
        if source.others.get(table)
    ]
    unjoined_sources = tuple(replace(source, completed=None) for source in sources)
    if not lookup_ranges:
        return unjoined_sources
    joined_sources = []
    for source in unjoined_sources:
        ranges = {table: _read_id_range(db, directory, source, "mentions", key) for table, key in _JOIN_KEYS.items()}
        lookup_sources = {
            other.id: other
            for other, table, id_range in lookup_ranges
            if max(id_range.start, ranges[table].start) < min(id_range.stop, ranges[table].stop)
        }
        name = compute_digest(source.id, sorted(lookup_sources)) if lookup_sources else None
        if name and not is_checksummed_directory(directory.sources / name):
            _write_joined_mentions(db, directory, source, [*lookup_sources.values()], directory.sources / name)
        joined_sources.append(replace(source, completed=name))
    return tuple(joined_sources)


def _read_id_range(db: DuckDbConnection, directory: WorkspaceDirectory, source: Source, table: str, key: str) -> range:
    scan = build_source_scan(list_source_files(directory, [source], table), table)
    min_id, max_id = sql.fetch_row(db, f"SELECT min({key}), max({key}) FROM {scan}")
    return range(0) if min_id is None else range(min_id, max_id + 1)


def _write_joined_mentions(
    db: DuckDbConnection, directory: WorkspaceDirectory, source: Source, lookup_sources: list[Source], target: Path
) -> None:
    with create_checksummed_directory(target) as output_directory:
        parts = TableParts(output_directory)
        paths = list_source_files(directory, [source], "mentions")
        for index, path in enumerate(paths):
            report_progress(log, "Joining predications to their sentences", index, len(paths))
            db.execute(f"CREATE OR REPLACE VIEW part AS FROM {sql.build_parquet_scan([path])}")
            scans = {
                table: _build_matching_scan(db, list_source_files(directory, lookup_sources, table), table)
                for table in _JOIN_KEYS
            }
            parts.append_part(db, "mentions", _JOIN_SQL.format(joined_columns=_JOINED_COLUMNS, **scans))


def _build_matching_scan(db: DuckDbConnection, files: list[Path], table: str) -> str:
    """Return SQL that scans only those `files` that share an id with the view `part`. The check reads no text."""
    if len(files) > 1:
        key = _JOIN_KEYS[table]
        keys = f"SELECT file_index, {key} FROM {sql.build_parquet_scan(files)}"
        file_indices = db.sql(f"SELECT DISTINCT file_index FROM ({keys}) SEMI JOIN part USING ({key})").fetchall()
        files = [files[index] for (index,) in file_indices]
    return build_source_scan(files, table)

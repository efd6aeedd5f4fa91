"""Read an input file into the tables of one source. They are part of the corpus once a manifest lists the source."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow.compute as pc

from ..corpus import sql
from ..corpus.errors import InputError
from ..corpus.io.checksummed_directory import create_checksummed_directory
from ..corpus.io.input_file import InputFile
from ..corpus.io.prefetch import prefetch_items
from ..corpus.manifest import Source
from ..corpus.progress import report_progress
from ..corpus.sql import DuckDbConnection
from ..corpus.table_parts import TableParts
from ..corpus.tables import open_database
from ..corpus.workspace_directory import WorkspaceDirectory
from .id_normalization import DistinctValueReader
from .normalization import normalize_batches
from .readers.batch import Batch
from .readers.registry import InputFormat
from .reading import read_batches
from .source_queries import MERGE_CONCEPTS_TEMPLATE, ROW_COUNTS_SQL, TABLE_QUERIES
from .validation import BatchValidator

log = logging.getLogger(__name__)


def store_source(
    directory: WorkspaceDirectory, file: InputFile, input_format: InputFormat, format_name: str | None, source: Source
) -> Source:
    """Read `file`, and write its tables to the directory of `source`.

    Args:
        directory: The workspace directory.
        file: The file to read.
        input_format: Its format.
        format_name: The format that the user specified, if any.
        source: The source's identity, without counts.

    Returns:
        A copy of `source` with its row counts, part counts and undirected predicates.

    Raises:
        InputError: If `file` is malformed, or none of its rows is accepted.
    """
    with (
        directory.create_scratch_directory() as scratch_directory,
        open_database(directory) as db,
        create_checksummed_directory(directory.sources / source.id) as temporary_directory,
    ):
        _report_read_progress(file, 0, 0)
        parts = TableParts(temporary_directory)
        db.execute(f"SET VARIABLE source = '{source.id}'")
        raw_batches = read_batches(file, input_format, format_name, scratch_directory)
        batches = prefetch_items(normalize_batches(file, raw_batches))
        read_distinct_values = partial(_read_distinct_values, directory, file, input_format, format_name)
        row_counts, undirected_predicates = _write_batches(db, file, batches, parts, read_distinct_values)
        predication_count = row_counts.pop("predications", 0)
        rejected_count = row_counts.pop("rejected", 0)
        text_count = row_counts.pop("text", 0)
        if not (predication_count or any(row_counts.values()) or (text_count and not rejected_count)):
            raise _build_no_rows_error(db, file, input_format, parts, rejected_count)
        parts.merge_parts(db, "concepts", MERGE_CONCEPTS_TEMPLATE)
        return replace(
            source,
            read=predication_count,
            rejected=rejected_count,
            others={kind: count for kind, count in row_counts.items() if count},
            parts=dict(parts.counts),
            two_way=sorted(undirected_predicates),
        )


def _write_batches(
    db: DuckDbConnection,
    file: InputFile,
    batches: Iterator[Batch],
    parts: TableParts,
    read_distinct_values: DistinctValueReader,
) -> tuple[Counter[str], set[str]]:
    """Validate `batches` and append them to `parts`. Return the row count by kind, and the undirected predicates."""
    validator = BatchValidator(db, file, read_distinct_values)
    row_counts = Counter[str]()
    total_row_count = 0
    undirected_predicates: set[str] = set()
    for batch in batches:
        triggers = validator.validate_batch(batch) & {"date", "title", "subject_gene"}
        if "date" in triggers and batch.mapping.is_user_table:
            triggers.add("table_date")
        for kind, row_count, dated_row_count in db.execute(ROW_COUNTS_SQL).fetchall():
            row_counts.update({kind: row_count, "dates": dated_row_count if kind == "papers" else 0})
            triggers.add(kind)
        for trigger, table, query in TABLE_QUERIES:
            if trigger in triggers:
                parts.append_part(db, table, query)
        if not batch.mapping.is_directed:
            predicate_rows = db.execute("SELECT DISTINCT predicate FROM accepted_rows").fetchall()
            undirected_predicates |= {name for (name,) in predicate_rows}
        total_row_count += len(batch.table)
        _report_read_progress(file, file.progress.fraction, total_row_count)
    return row_counts, undirected_predicates


def _report_read_progress(file: InputFile, fraction: float, row_count: int) -> None:
    report_progress(log, f"Reading {file.path.name}", fraction, 1, detail=f"{row_count:,} rows")


def _build_no_rows_error(
    db: DuckDbConnection, file: InputFile, input_format: InputFormat, parts: TableParts, rejected_count: int
) -> InputError:
    if not rejected_count:
        return InputError(
            "{path}: nothing can be read from it as {format}. It has no rows with content.",
            path=str(file),
            format=input_format.description,
        )
    line, reason = sql.fetch_row(db, f"FROM {sql.build_parquet_scan(parts.list_paths('rejected')[:1])} LIMIT 1")
    return InputError(
        "{path}: nothing can be read from it as {format}. Line {line}: {reason}.",
        path=str(file),
        format=input_format.description,
        line=line,
        reason=reason,
    )


def _read_distinct_values(
    directory: WorkspaceDirectory,
    file: InputFile,
    input_format: InputFormat,
    format_name: str | None,
    column_names: Sequence[str],
) -> set[str]:
    """Read `file` a second time, and return the distinct non-null values in `column_names`."""
    # The copy has its own progress, so the first pass's is unaffected.
    file = replace(file)
    values: set[str] = set()
    with directory.create_scratch_directory() as scratch_directory:
        for table, _ in normalize_batches(file, read_batches(file, input_format, format_name, scratch_directory)):
            for name in column_names:
                if name in table.column_names:
                    values.update(pc.unique(table[name]).drop_null().to_pylist())
    return values

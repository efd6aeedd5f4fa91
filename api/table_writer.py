"""Stream Arrow tables to a CSV or Parquet file."""

import logging
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow.csv import CSVWriter
lazy from pyarrow.parquet import ParquetWriter

from ..corpus.io.atomic_write import create_atomically
from ..corpus.progress import report_progress
from ..lbd.dictionary_arrays import decode_dictionary_columns
from ..lbd.leakage import LeakDecision
from .leak_notices import mark_table
from .user_files import FORMULA_PATTERN

log = logging.getLogger(__name__)


def write_table(path: Path, empty_table: pa.Table, batches: Iterable[pa.Table], leak: LeakDecision) -> int:
    """Write `batches` to one file, and return the number of rows.

    Args:
        path: The file to create: CSV if its suffix is .csv, and else Parquet.
        empty_table: A table with the schema of the batches.
        batches: The rows. String columns must be dictionary-encoded, since only those are escaped in CSV so that a
            spreadsheet does not evaluate them as formulas.
        leak: Its notice, if any, is appended as the column `leak`.
    """
    schema = mark_table(decode_dictionary_columns(empty_table), leak).schema
    if path.suffix == ".csv":
        writer_class = CSVWriter
        transform = _escape_formulas
    else:
        writer_class = ParquetWriter
        transform = None
    row_count = 0
    with create_atomically(path) as temporary_path, writer_class(str(temporary_path), schema) as writer:
        for batch in batches:
            writer.write_table(mark_table(decode_dictionary_columns(batch, transform), leak))
            row_count += len(batch)
            report_progress(log, "Writing rows", row_count, unit="rows")
    return row_count


def _escape_formulas(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, FORMULA_PATTERN, r"'\1")

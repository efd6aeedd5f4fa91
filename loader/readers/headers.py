"""Find the header of a CSV, TSV or Parquet table or of a sheet, and read selected columns."""

import csv
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from ...corpus.io.parquet_limits import check_parquet_size
from .delimited import Layout, read_delimited
from .workbook import Sheet, restore_line_breaks

_MAX_HEADER_LINE = 50
_SEPARATORS = ",\t;|"
_PARQUET_BATCH_SIZE = 50_000


@dataclass(frozen=True)
class Header:
    """A line split at one separator, or the column names of a Parquet file.

    Attributes:
        line: The one-based line number, or 0 for Parquet.
        separator: The character between the cells.
        cells: The cells as they are written in the file.
    """

    line: int = 1
    separator: str = ","
    cells: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The normalized column names."""
        return [normalize_column_name(cell) for cell in self.cells]

    @property
    def is_parquet(self) -> bool:
        """Whether the cells come from a Parquet schema."""
        return self.line == 0


def normalize_column_name(cell: str) -> str:
    """Return `cell` in lower case, with an underscore for each run of whitespace and hyphens."""
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _list_header_candidates(file: InputFile) -> list[Header]:
    if file.starts_with(b"PAR1"):
        try:
            return [Header(0, "", pq.ParquetFile(file.path).schema_arrow.names)]
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                "{path} is a damaged or unfinished Parquet file ({cause}). Write it again.",
                path=str(file),
                cause=str(error),
            ) from error
    return split_first_lines(file, skipinitialspace=True)


def split_first_lines(file: InputFile, line_count: int = _MAX_HEADER_LINE, **dialect: Any) -> list[Header]:
    """Split the first `line_count` lines of `file` at each common separator. `dialect` is passed to `csv.reader`."""
    rows = []
    for line, text in enumerate(file.first_lines[:line_count], start=1):
        for separator in _SEPARATORS:
            if separator in text:
                with suppress(csv.Error):
                    rows.append(Header(line, separator, next(csv.reader([text], delimiter=separator, **dialect))))
    return rows


def find_header(
    file: InputFile, known_names: Collection[str], normalize_name: Callable[[str], str] = normalize_column_name
) -> Header:
    """Return the line and separator of `file` that give the most of `known_names`, after `normalize_name`.

    The header has no cells if none of the first lines contains a separator.

    Raises:
        InputError: If `file` is a damaged Parquet file.
    """

    def count_known_names(header: Header) -> int:
        return len(set(map(normalize_name, header.cells)).intersection(known_names))

    return max(_list_header_candidates(file), key=count_known_names, default=Header())


def read_columns(file: InputFile, header: Header, column_indices: Mapping[str, int]) -> Iterator[pa.Table]:
    """Return tables of `line` and of the columns of `file` that `column_indices` maps to indices in `header`."""
    if header.is_parquet:
        return _read_parquet_columns(file, {name: header.cells[index] for name, index in column_indices.items()})
    tables = read_delimited(file, build_layout(file, header, column_indices))
    return map(restore_line_breaks, tables) if isinstance(file, Sheet) else tables


def build_layout(file: InputFile, header: Header, column_indices: Mapping[str, int]) -> Layout:
    """Return the layout that reads `column_indices` from the lines of `file` after `header`."""
    quote = '"' if is_quoted(file, header) else None
    return Layout(header.separator, len(header.cells), column_indices, header.cells, header.line, quote)


def is_quoted(file: InputFile, first_row: Header) -> bool:
    """Return whether double quotes delimit cells in `file`, from `first_row` on.

    They always do in CSV. Many programs write TSV without quoting, and a sentence may then begin with a literal
    quote, so this may read the whole file.
    """
    if first_row.separator != "\t" or file.first_lines[first_row.line - 1].startswith('"'):
        return True
    if not any(b'"' in chunk for chunk in file.read_chunks()):
        return False
    with file.open_text("replace") as stream:
        try:
            deque(csv.reader(islice(stream, first_row.line - 1, None), delimiter="\t", strict=True), maxlen=0)
        except csv.Error:
            return False
    return True


def _read_parquet_columns(file: InputFile, source_names: Mapping[str, str]) -> Iterator[pa.Table]:
    """Yield the columns that `source_names` gives by output name, with one-based row numbers as `line`."""
    row_count = 0
    try:
        check_parquet_size(str(file), file.path, set(source_names.values()))
        parquet_file = pq.ParquetFile(file.path)
        for batch in parquet_file.iter_batches(_PARQUET_BATCH_SIZE, columns=sorted(set(source_names.values()))):
            row_numbers = pa.array(np.arange(row_count + 1, row_count + 1 + len(batch)))
            row_count += len(batch)
            file.progress.fraction = row_count / parquet_file.metadata.num_rows
            columns = {name: batch[source_name] for name, source_name in source_names.items()}
            yield pa.table({**columns, "line": row_numbers})
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            "{path} is damaged after row {row_count} ({cause}). Write it again.",
            path=str(file),
            row_count=row_count,
            cause=str(error),
        ) from error

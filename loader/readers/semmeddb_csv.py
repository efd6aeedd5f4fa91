"""Read SemMedDB's tables from NLM's CSV files, which have no header, and from users' re-exports of them."""

import codecs
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from . import semmeddb, table
from .batch import SIDES, Batch, build_batches
from .delimited import Layout, read_delimited
from .headers import (
    Header,
    build_layout,
    find_header,
    is_quoted,
    normalize_column_name,
    read_columns,
    split_first_lines,
)

log = logging.getLogger(__name__)

# SemMedDB's tables are Latin-1 with some columns in UTF-8, so one row may hold both. MySQL's Latin-1 is cp1252.
LATIN_1_ERROR_HANDLER = "semlbd-latin-1"


def _decode_as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(LATIN_1_ERROR_HANDLER, _decode_as_latin_1)

# Column names are separated by spaces, and `-` is a column that is not read.
_ARGUMENT_COLUMNS = " ".join(f"{side}_cui {side}_name {side}_semtype {side}_novelty" for side in SIDES)
_SENTENCE_COLUMNS = "sentence_id pmid type number -"
_HEADING_COLUMNS = "section_header normalized_section_header"
# Each pattern matches a row whose cells are joined by tabs.
_COLUMNS_BY_ROW_PATTERN = {
    r"\d+\t\d+\t[^\t]*\t[A-Za-z_()]+(\t(D?C\d{7}|\d+)(\|[^\t]*)?\t[^\t]*\t\w*\t\w*){2}(\t.*)?": (
        f"predication_id sentence_id pmid predicate {_ARGUMENT_COLUMNS}"
    ),
    r"\d+\t\d+\t[^\t]*(\t-?\d+){5}\t[A-Z/_]+(\t-?\d+){2}\t[^\t]*(\t-?\d+){5}(\t[^\t]*)?": (
        "- predication_id subject_text - - - - - indicator_type - - object_text"
    ),
    r"\d+\t[^\t]*\t(?i:ti|ab)\t\d+\t\d+\t\d+\t(?!\d+\t)[^\t]*\t[^\t]*\t[^\t]*": (
        f"{_SENTENCE_COLUMNS} - {_HEADING_COLUMNS} sentence"
    ),
    r"\d+\t[^\t]*\t(?i:ti|ab)\t\d+\t\d+\t[^\t]*\t\d+\t[^\t]*\t[^\t]*": (
        f"{_SENTENCE_COLUMNS} sentence - {_HEADING_COLUMNS}"
    ),
    r"\d+( \[\d+\])?\t(\d{4}-?\d{3}[\dXx]|N|NULL|\\N)?\t[^\t]*\t[^\t]*\t(\d{4}|0|N|NULL|\\N)?": "pmid - dp - pyear",
    r"\d+\tC\d{7}\t[^\t]+": "- cui preferred_name",
}


def is_semmeddb(file: InputFile) -> bool:
    """Return whether `file` has the header or the row layout of a SemMedDB table."""
    return _find_semmeddb_header(file) is not None or _infer_columns(file) is not None


def read_semmeddb(file: InputFile) -> Iterator[Batch]:
    """Return the batches of the SemMedDB table in `file`, which is delimited text or Parquet.

    Raises:
        InputError: If `file` is not a SemMedDB table, or lacks a required column.
    """
    if header := _find_semmeddb_header(file):
        column_names = _resolve_column_names(file, header)
        column_indices = semmeddb.find_column_indices(column_names)
        if header.is_parquet:
            mapping = semmeddb.build_column_mapping(column_names, is_resaved=True)
            return build_batches(read_columns(file, header, column_indices), mapping)
        layout = replace(build_layout(file, header, column_indices), is_escaped=_has_mysql_escapes(file, header))
    elif inferred := _infer_columns(file):
        first_row, column_names = inferred
        layout = Layout(
            first_row.separator,
            len(first_row.cells),
            semmeddb.find_column_indices(column_names),
            skipped_line_count=next(
                index for index, text in enumerate(file.first_lines) if re.match(r'[\s"]*\d', text)
            ),
            quote='"' if is_quoted(file, first_row) else None,
            is_escaped=_has_mysql_escapes(file, first_row),
        )
    else:
        raise InputError("{path} has neither the header nor the columns of a table of SemMedDB.", path=str(file))
    mapping = semmeddb.build_column_mapping(column_names, is_resaved=not layout.is_escaped)
    return build_batches(read_delimited(file, layout, LATIN_1_ERROR_HANDLER), mapping)


def _find_semmeddb_header(file: InputFile) -> Header | None:
    header = find_header(file, semmeddb.COLUMNS, semmeddb.normalize_header_cell)
    column_names = [semmeddb.normalize_header_cell(cell) for cell in header.cells]
    return header if semmeddb.detect_row_kind(column_names) else None


def _resolve_column_names(file: InputFile, header: Header) -> list[str]:
    """Return SemMedDB's name for each column of `header`, after applying the user's mapping `file.columns`."""
    names = [semmeddb.normalize_header_cell(cell) for cell in header.cells]
    for standard_name, user_name in file.columns.items():
        header_name = normalize_column_name(user_name)
        if header_name in header.names:
            names = ["" if semmeddb.find_column_indices([name]).keys() == {standard_name} else name for name in names]
            names[header.names.index(header_name)] = f"{standard_name}_cui" if standard_name in SIDES else standard_name
    if semmeddb.detect_row_kind(names) == "predications":
        cell_names = semmeddb.find_column_indices(names).keys()
        missing_names = [name for name in table.TRIPLE_COLUMNS if cell_names.isdisjoint([name, f"{name}_name"])]
        if missing_names:
            raise table.build_missing_columns_error(file, header, missing_names)
        if not cell_names >= set(SIDES):
            log.warning("%s has no CUIs, so names serve as ids.", file)
    unread_cells = [
        cell
        for cell, name in zip(header.cells, names, strict=True)
        if name not in semmeddb.COLUMNS and not re.fullmatch(semmeddb.UNUSED_COLUMN_PATTERN, name)
    ]
    table.warn_about_unread_columns(file, unread_cells)
    return names


def _infer_columns(file: InputFile) -> tuple[Header, list[str]] | None:
    """Return the first row in the most frequent layout of the first lines and that layout's column names, or None."""
    layout_counts: Counter[tuple[str, str, int]] = Counter()
    first_row_by_layout = {}
    for row in split_first_lines(file, escapechar="\\"):
        tab_joined_row = "\t".join(" ".join(cell.split()) for cell in row.cells)
        for pattern, columns in _COLUMNS_BY_ROW_PATTERN.items():
            if re.fullmatch(pattern, tab_joined_row):
                layout_key = (columns, row.separator, len(row.cells))
                layout_counts[layout_key] += 1
                first_row_by_layout.setdefault(layout_key, row)
    if not layout_counts:
        return None
    most_frequent_key = max(layout_counts, key=layout_counts.__getitem__)
    return first_row_by_layout[most_frequent_key], most_frequent_key[0].split()


def _has_mysql_escapes(file: InputFile, first_row: Header) -> bool:
    r"""Return whether MySQL wrote `file`.

    Only MySQL quotes numbers, writes NULL as an unquoted \N beside quoted text, or writes a quote as \".
    """
    separator = re.escape(first_row.separator)
    return file.has_line(rf'"\d+"{separator}"|.*"{separator}\\N|.*\\"[^"{separator}\r\n]')

"""Read SemMedDB's tables from the output of mysqldump, without MySQL."""

import re
from collections.abc import Iterator

import pyarrow as pa

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from . import semmeddb
from .batch import Batch, Row, build_batches, build_rejected_row, build_tables
from .delimited import BLOCK_SIZE, Layout, parse_regular_block
from .semmeddb_csv import LATIN_1_ERROR_HANDLER

_TABLE_NAMES = ("PREDICATION", "PREDICATION_AUX", "SENTENCE", "CITATIONS", "GENERIC_CONCEPT")
_MAX_COLUMN_COUNT = 100
_TABLE_NAME = r"(?:`?\w+`?\.)?`?(\w+)`?"
_CREATE_TABLE = re.compile(rf"CREATE TABLE (?:IF NOT EXISTS )?{_TABLE_NAME}", re.IGNORECASE)
_COLUMN_DEFINITION = re.compile(r"\s*(?!(?:PRIMARY|UNIQUE|FOREIGN|KEY|INDEX|CONSTRAINT|FULLTEXT)\b)`?(\w+)`?\s+\w")
_INSERT = re.compile(
    rf"(?:INSERT|REPLACE) (?:IGNORE )?INTO {_TABLE_NAME}\s*(?:\(([^)]*)\))?\s*VALUES\s*", re.IGNORECASE
)
_STRING_LITERAL = r"'(?:[^'\\]++|\\.|'')*+'"
# Matches a row's values, or else the rest of a truncated line.
_ROW_VALUES = re.compile(rf"\(((?:[^'()]++|{_STRING_LITERAL})*+)\)[,;\s]*|(\S.*)")
_VALUE = re.compile(rf"\s*({_STRING_LITERAL}|[^,']*)\s*,")
_ESCAPE_SEQUENCE = re.compile(r"\\(?:[nrt0bZ]|(.))")

_InsertedRow = tuple[int, str]
"""A row's line number and its comma-separated values, which are "" if the row is truncated."""


def is_semmeddb_dump(file: InputFile) -> bool:
    """Return whether one of the first lines of `file` inserts into a SemMedDB table."""
    return any(insert[1].upper() in _TABLE_NAMES for insert in map(_INSERT.match, file.first_lines) if insert)


def is_sql_dump(file: InputFile) -> bool:
    """Return whether `file` starts like a SQL dump of any database."""
    return file.has_line(r"(?i)-- (MySQL|MariaDB) dump|CREATE TABLE |INSERT INTO ", line_limit=200)


def read_dump(file: InputFile) -> Iterator[Batch]:
    """Yield the batches of every SemMedDB table in `file`.

    Raises:
        InputError: If a table's columns are not declared, or are not those of SemMedDB 3.0 or later.
    """
    for column_names, rows in _read_inserted_rows(file):
        layout = Layout(",", len(column_names), semmeddb.find_column_indices(column_names), quote="'", is_escaped=True)
        yield from build_batches(_parse_rows(rows, layout), semmeddb.build_column_mapping(column_names))


def _read_inserted_rows(file: InputFile) -> Iterator[tuple[list[str], list[_InsertedRow]]]:
    """Yield a table's column names with consecutive rows of it, about BLOCK_SIZE characters at a time."""
    declared_columns: dict[str, list[str]] = {}
    current_declaration: list[str] | None = None
    column_names: list[str] | None = None
    rows: list[_InsertedRow] = []
    character_count = 0
    with file.open_text(LATIN_1_ERROR_HANDLER) as stream:
        for line, text in enumerate(stream, start=1):
            values_offset = 0
            if insert := _INSERT.match(text):
                insert_columns = _resolve_insert_columns(file, line, insert, declared_columns)
                if column_names and rows and insert_columns != column_names:
                    yield column_names, rows
                    rows = []
                    character_count = 0
                column_names = insert_columns
                values_offset = insert.end()
            elif create_table := _CREATE_TABLE.match(text):
                current_declaration = []
                declared_columns[create_table[1].upper()] = current_declaration
            elif current_declaration is not None and (definition := _COLUMN_DEFINITION.match(text)):
                current_declaration.append(definition[1].lower())
            elif text.startswith(")"):
                current_declaration = None
            if column_names and text.startswith("(", values_offset):
                rows += [(line, values) for values, _ in _ROW_VALUES.findall(text, values_offset)]
                character_count += len(text)
                if character_count > BLOCK_SIZE:
                    yield column_names, rows
                    rows = []
                    character_count = 0
    if column_names and rows:
        yield column_names, rows


def _resolve_insert_columns(
    file: InputFile, line: int, insert: re.Match[str], declared_columns: dict[str, list[str]]
) -> list[str] | None:
    """Return the column names of the statement `insert`, or None if its table is not read."""
    table_name = insert[1].upper()
    if table_name not in _TABLE_NAMES:
        return None
    column_names = re.findall(r"\w+", insert[2].lower()) if insert[2] else declared_columns.get(table_name)
    if not column_names:
        raise InputError(
            "{path}, line {line}: no CREATE TABLE declares the columns of {table}. Include that statement in the dump.",
            path=str(file),
            line=line,
            table=table_name,
        )
    if len(column_names) > _MAX_COLUMN_COUNT or not semmeddb.detect_row_kind(column_names):
        raise InputError(
            "{path}, line {line}: {table} has the columns {columns:.300}, unlike SemMedDB 3.0 and later.",
            path=str(file),
            line=line,
            table=table_name,
            columns=", ".join(column_names),
        )
    return column_names


def _parse_rows(rows: list[_InsertedRow], layout: Layout) -> Iterator[pa.Table]:
    block = _replace_control_escapes("\n".join(values for _, values in rows))
    table = parse_regular_block(block, layout)
    if table is not None and len(table) == len(rows):
        yield table.append_column("line", pa.array([line for line, _ in rows], pa.int64()))
    else:
        parsed_rows = (_parse_row(line, _replace_control_escapes(values), layout) for line, values in rows)
        yield from build_tables(parsed_rows, list(layout.column_indices))


def _replace_control_escapes(values: str) -> str:
    r"""Replace each escaped control character in `values`, such as \n, by a space."""
    return _ESCAPE_SEQUENCE.sub(lambda match: match[0] if match[1] else " ", values)


def _parse_row(line: int, values: str, layout: Layout) -> Row:
    cells = _VALUE.findall(values + ",")
    if len(cells) != layout.column_count:
        cause = f"has {len(cells)} values, and should have {layout.column_count}" if values else "breaks off"
        return build_rejected_row(len(layout.column_indices), line, f"a row {cause}")
    literals = (cells[index] for index in layout.column_indices.values())
    return [
        *(
            re.sub(r"\\(.)|'(')", r"\1\2", literal[1:-1]) if literal.startswith("'") else literal
            for literal in literals
        ),
        line,
        None,
    ]

"""Read semlbd's table of predications and its table of dates, with the standard column names or the user's."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from ...corpus.errors import InputError
from ...corpus.io.input_file import InputFile
from ...corpus.messages import Message, Parameter
from . import headerless
from .batch import SIDES, Batch, ColumnMapping, build_batches
from .delimited import read_delimited
from .headers import Header, build_layout, find_header, normalize_column_name, read_columns

log = logging.getLogger(__name__)

TRIPLE_COLUMNS = ("subject", "predicate", "object")
_DATE_COLUMNS = ("paper", "date")
_ARGUMENT_COLUMNS = tuple(f"{side}_{suffix}" for side in SIDES for suffix in ("name", "type", "generic", "text"))
_SENTENCE_COLUMNS = ("section", "heading", "sentence", "sentence_number")
COLUMNS = (*TRIPLE_COLUMNS, "negated", *_DATE_COLUMNS, *_SENTENCE_COLUMNS, "importance", *_ARGUMENT_COLUMNS)
VOCABULARY_COLUMNS = ("id", "name", "synonyms", "type", "parents")
_MAPPABLE_COLUMNS = (*COLUMNS, *VOCABULARY_COLUMNS)
# The first columns of an exported graph, of exported evidence, and of the list of hidden items.
_EXPORT_HEADERS = [
    ["subject", "subject_name", "subject_type", "predicate", "object", "object_name", "object_type", "papers", "date"],
    [*TRIPLE_COLUMNS, *_DATE_COLUMNS, "section", "heading", "importance", "important", "sentence", "title"],
    ["id", "name", "predicate", "object", "object_name"],
]


def is_semlbd_export(file: InputFile) -> bool:
    """Return whether `file` has the header of a table that semlbd writes."""
    names = _find_table_header(file).names
    return any(names[: len(export_names)] == export_names for export_names in _EXPORT_HEADERS)


def has_predication_columns(file: InputFile) -> bool:
    """Return whether `file` is intended as a table of predications, even if it lacks a required column."""
    known_names = find_column_names(file).intersection(COLUMNS)
    return len(known_names) > 1 and not known_names.isdisjoint(TRIPLE_COLUMNS)


def has_triple_columns(file: InputFile) -> bool:
    """Return whether `file` has the columns subject, predicate and object."""
    return find_column_names(file).issuperset(TRIPLE_COLUMNS)


def has_date_columns(file: InputFile) -> bool:
    """Return whether `file` has the columns paper and date."""
    return find_column_names(file).issuperset(_DATE_COLUMNS)


def has_positional_columns(file: InputFile) -> bool:
    """Return whether `file` is a table whose columns `file.columns` gives by position, or a list of bare triples."""
    return _find_positional_row(file) is not None


def read_predications(file: InputFile) -> Iterator[Batch]:
    """Return the predications in `file`. Raises InputError if a required column is missing, or a column is repeated."""
    mapping = ColumnMapping(is_user_table=True)
    if first_row := _find_positional_row(file):
        return build_batches(_read_by_position(file, first_row), mapping)
    return read_table(file, mapping, TRIPLE_COLUMNS, COLUMNS)


def read_dates(file: InputFile) -> Iterator[Batch]:
    """Return the dates and titles in `file`. Raises InputError as `read_predications` does."""
    return read_table(file, ColumnMapping("papers", is_user_table=True), _DATE_COLUMNS, (*_DATE_COLUMNS, "title"))


def validate_user_columns(files: Sequence[InputFile]) -> None:
    """Raise InputError unless each entry of `files[0].columns` maps one of COLUMNS to a column in one of `files`."""
    if not files:
        return
    for standard_name, user_name in files[0].columns.items():
        if standard_name not in _MAPPABLE_COLUMNS:
            raise InputError(
                "{parameter}: '{column}' is none of semlbd's columns, which are: {known_columns}.",
                parameter=Parameter("columns"),
                column=standard_name,
                known_columns=", ".join(_MAPPABLE_COLUMNS),
            )
        if not any(_has_column(file, user_name) for file in files):
            raise InputError(
                "{parameter}: no file has a column '{column}'. {path} has: {header:.300}.",
                parameter=Parameter("columns"),
                column=user_name,
                path=str(files[0]),
                header=", ".join(_find_table_header(files[0]).cells),
            )


def build_missing_columns_error(file: InputFile, header: Header, missing_names: Sequence[str]) -> InputError:
    """Return the error for a `file` whose `header` lacks the columns `missing_names`."""
    cause = Message(
        "the header has no column {missing_columns}. It has: {header:.300}. Map the columns with {parameter}.",
        missing_columns=" or ".join(missing_names),
        header=", ".join(header.cells),
        parameter=Parameter("columns", dict.fromkeys(missing_names, "NAME")),
    )
    return _build_header_error(file, header, cause)


def warn_about_unread_columns(file: InputFile, cells: Sequence[str], known_names: Sequence[str] = COLUMNS) -> None:
    """Log that the non-blank header `cells` of `file` are ignored, and can be mapped to `known_names`."""
    if unread_columns := ", ".join(filter(str.strip, cells)):
        log.warning(
            Message(
                "{path}: these columns are not read: {unread_columns}. Use {parameter} to read one as any of: "
                "{known_columns}.",
                path=str(file),
                unread_columns=unread_columns,
                parameter=Parameter("columns"),
                known_columns=", ".join(known_names),
            )
        )


def _build_header_error(file: InputFile, header: Header, cause: Message) -> InputError:
    if header.is_parquet:
        return InputError("{path}: {cause}", path=str(file), cause=cause)
    return InputError("{path}, line {line}: {cause}", path=str(file), line=header.line, cause=cause)


def read_table(
    file: InputFile,
    mapping: ColumnMapping,
    required_names: Sequence[str],
    known_names: Sequence[str],
    extra_names: Sequence[str] = (),
) -> Iterator[Batch]:
    """Return the rows below the header of `file`, with `line` and the columns that it has of those named.

    Args:
        file: The table.
        mapping: The mapping of every batch.
        required_names: The columns that it must have.
        known_names: The columns to read, under their standard names or those in `file.columns`.
        extra_names: Further columns to read, which `file.columns` cannot map.

    Raises:
        InputError: If a required column is missing, or a column is repeated.
    """
    header = _find_table_header(file)
    column_indices = {
        name: index
        for name, index in _find_column_indices(file, header).items()
        if name in known_names or name in extra_names
    }
    if missing_names := [name for name in required_names if name not in column_indices]:
        raise build_missing_columns_error(file, header, missing_names)
    names = header.names
    if duplicates := [names[index] for index in column_indices.values() if names.count(names[index]) > 1]:
        cause = Message("the header has the column {column} twice. Rename or remove one.", column=duplicates[0])
        raise _build_header_error(file, header, cause)
    unread_cells = [cell for index, cell in enumerate(header.cells) if index not in column_indices.values()]
    warn_about_unread_columns(file, unread_cells, known_names)
    return build_batches(read_columns(file, header, column_indices), mapping)


def _read_by_position(file: InputFile, first_row: Header) -> Iterator[pa.Table]:
    """Return the rows of `file`. Subject, predicate and object default to the first three columns."""
    column_indices = _map_positions(file.columns, first_row)
    for index, name in enumerate(TRIPLE_COLUMNS[: len(first_row.cells)]):
        if index not in column_indices.values():
            column_indices.setdefault(name, index)
    if missing_names := [name for name in TRIPLE_COLUMNS if name not in column_indices]:
        cause = Message(
            "no position is given for {missing_columns}. Add it to {parameter}.",
            missing_columns=" or ".join(missing_names),
            parameter=Parameter("columns"),
        )
        raise _build_header_error(file, first_row, cause)
    unread_positions = set(range(len(first_row.cells))).difference(column_indices.values())
    warn_about_unread_columns(file, [str(index + 1) for index in sorted(unread_positions)])
    layout = build_layout(file, first_row, column_indices)
    is_header = headerless.has_column_names(first_row)
    log.warning(
        Message(
            "{path}, line {line} is read as {role}: {cells}. If that is wrong, give the file a header, and map its "
            "names with {parameter}.",
            path=str(file),
            line=first_row.line,
            role="the header" if is_header else "a triple, not as a header",
            cells=", ".join(f"{name} {first_row.cells[column_indices[name]][:60]!r}" for name in TRIPLE_COLUMNS),
            parameter=Parameter("columns"),
        )
    )
    return read_delimited(
        file, layout if is_header else replace(layout, header=[], skipped_line_count=first_row.line - 1)
    )


def _find_positional_row(file: InputFile) -> Header | None:
    """Return the first row of `file` if its columns are identified by position, since it has no known header."""
    if _is_known_header(file, _find_table_header(file)):
        return None
    rows = headerless.find_first_rows(file)
    if rows and (_map_positions(file.columns, rows[0]) or headerless.is_triple_list(rows)):
        return rows[0]
    return None


def _has_column(file: InputFile, user_name: str) -> bool:
    """Return whether `user_name` is the name or the position of a column of `file`."""
    if first_row := _find_positional_row(file):
        return _parse_position(user_name, first_row) is not None
    header = _find_table_header(file)
    return normalize_column_name(user_name) in header.names or _parse_position(user_name, header) is not None


def _list_known_names(file: InputFile) -> list[str]:
    """Return the standard names and the user's. A number is a position, unless pandas' column name 0 is among them."""
    user_names = [normalize_column_name(name) for name in file.columns.values()]
    return [*_MAPPABLE_COLUMNS, *(name for name in user_names if "0" in user_names or not name.isdecimal())]


def _is_known_header(file: InputFile, header: Header) -> bool:
    """Return whether `header` is evidently one. A single known name, such as `paper`, may be a concept."""
    return header.is_parquet or len(set(header.names).intersection(_list_known_names(file))) > 1


def _find_table_header(file: InputFile) -> Header:
    return find_header(file, _list_known_names(file))


def find_column_names(file: InputFile) -> set[str]:
    """Return the normalized names in the header of `file`, with the standard name of each mapped column."""
    return set(_find_column_indices(file, _find_table_header(file)))


def _find_column_indices(file: InputFile, header: Header) -> dict[str, int]:
    """Return each column's index by name. A column that `file.columns` maps has only its standard name."""
    names = header.names
    is_known_header = _is_known_header(file, header)
    mapped_indices = _map_positions(file.columns, header) if is_known_header else {}
    for standard_name, user_name in file.columns.items():
        header_name = normalize_column_name(user_name)
        if header_name in names and (is_known_header or not header_name.isdecimal()):
            mapped_indices[standard_name] = names.index(header_name)
    unmapped_indices = {name: index for index, name in enumerate(names) if index not in mapped_indices.values()}
    return unmapped_indices | mapped_indices


def _map_positions(columns: Mapping[str, str], row: Header) -> dict[str, int]:
    """Return the index of each of `columns` that is mapped to a one-based position within `row`."""
    return {name: index for name, text in columns.items() if (index := _parse_position(text, row)) is not None}


def _parse_position(text: str, row: Header) -> int | None:
    return {str(index + 1): index for index in range(len(row.cells))}.get(text.strip())

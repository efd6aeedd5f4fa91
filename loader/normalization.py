"""Combine a reader's batches into large batches of trimmed strings, in which an empty cell is null."""

import logging
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.errors import InputError
from ..corpus.identifiers import NEGATION_PREFIX
from ..corpus.io.decompression import check_decompressed_size
from ..corpus.io.input_file import InputFile
from .paper_lists import expand_paper_lists
from .readers.batch import SIDES, Batch, ColumnMapping
from .readers.tagged_input import TaggedInput

log = logging.getLogger(__name__)

PART_ROW_COUNT = 1_000_000
_PART_BYTE_COUNT = 200 * 2**20
# Each pair of concepts repeats its sentence, so tagged text has this many times the usual limit on its rows' size.
_TAGGED_SIZE_FACTOR = 10

# Only in these columns does a null marker mean an empty cell. In concept ids and names it is ordinary text.
_NULLABLE_COLUMNS = (
    *("date", "section", "heading", "sentence", "importance", "pyear", "normalized_heading", "indicator", "negated"),
    *(f"{side}_{suffix}" for side in SIDES for suffix in ("type", "generic")),
)
_NULL_MARKERS = pa.array(["na", "n/a", "#n/a", "nan", "nat", "null", "none", r"\n", "0000-00-00"])
# As a paper id, any of these would merge unrelated rows into one paper.
_PAPER_NULL_MARKERS = pa.array(
    [
        *_NULL_MARKERS.to_pylist(),
        *("<na>", "n.a.", "nil", "unknown", "missing", "#value!", "#ref!", "-", "--", "\u2013", "\u2014", "?", "."),
    ]
)
_TRUE_VALUES = pa.array(["true", "t", "yes", "y", "1", "1.0"])
_FALSE_VALUES = pa.array(["false", "f", "no", "n", "0", "0.0"])
# Spreadsheets turn symbols such as MARCH1, SEPT2, DEC1 and OCT4 into 1-Mar, Mar-01 or a date cell.
_GENE_MONTHS = "(?i:feb|mar|apr|sep|sept|oct|nov|dec)"
_CONVERTED_SYMBOL_PATTERN = rf"^(\d\d?-{_GENE_MONTHS}(-\d+)?|{_GENE_MONTHS}-\d\d|(19|20)\d\d-[01]\d-[0-3]\d)$"


class _TableGroup(NamedTuple):
    """Buffered tables that can be concatenated into one batch."""

    mapping: ColumnMapping
    schema: pa.Schema
    tables: list[pa.Table]


def normalize_batches(file: InputFile, batches: Iterator[Batch]) -> Iterator[Batch]:
    """Yield the rows of `batches`, which come from `file`, in batches of up to about PART_ROW_COUNT rows.

    Every column but `line` becomes a trimmed string or null, and `problem` is added where it is missing. Rows without
    content are dropped. The column `negated` is applied to the predicate. In a user's table, a row that lists
    several papers becomes a row for each. Rows with the same mapping and columns keep their order.

    Raises:
        InputError: If a column cannot be converted to text without loss, or the cells are too large for the file.
    """
    groups: list[_TableGroup] = []
    buffered_row_count = 0
    buffered_byte_count = 0
    total_byte_count = 0
    file_size = file.size * (_TAGGED_SIZE_FACTOR if isinstance(file, TaggedInput) and file.lexicon else 1)
    has_converted_symbol = False
    for raw_table, mapping in batches:
        # A reader may repeat one long sentence in many rows, and so may a list of papers.
        check_decompressed_size(str(file), file_size, total_byte_count + raw_table.nbytes)
        table = _normalize_table(file, raw_table)
        if "negated" in table.column_names and "predicate" in table.column_names:
            table = _apply_negation(table)
        expanded_byte_count = 0
        if mapping.is_user_table:
            has_converted_symbol = has_converted_symbol or _warn_about_converted_symbol(file, table)
            if "paper" in table.column_names:
                unexpanded_byte_count = table.nbytes
                table = expand_paper_lists(file, table)
                expanded_byte_count = table.nbytes - unexpanded_byte_count
        total_byte_count += raw_table.nbytes + expanded_byte_count
        group = next((group for group in groups if group.mapping == mapping and group.schema == table.schema), None)
        if group is None:
            group = _TableGroup(mapping, table.schema, [])
            groups.append(group)
        group.tables.append(table)
        buffered_row_count += len(table)
        buffered_byte_count += table.nbytes
        if buffered_row_count >= PART_ROW_COUNT or buffered_byte_count >= _PART_BYTE_COUNT:
            yield from _concatenate_groups(groups)
            groups = []
            buffered_row_count = 0
            buffered_byte_count = 0
    yield from _concatenate_groups(groups)


def _concatenate_groups(groups: list[_TableGroup]) -> Iterator[Batch]:
    return (Batch(pa.concat_tables(group.tables), group.mapping) for group in groups)


def _normalize_table(file: InputFile, table: pa.Table) -> pa.Table:
    columns = {name: _normalize_column(file, name, table[name]) for name in table.column_names if name != "line"}
    normalized_table = pa.table({"line": table["line"], "problem": pa.nulls(len(table), pa.string())} | columns)
    content_columns = [column for name, column in columns.items() if name != "member"]
    if any(column.null_count == 0 for column in content_columns):
        return normalized_table
    return normalized_table.filter(reduce(pc.or_, (column.is_valid() for column in content_columns)))


def _apply_negation(table: pa.Table) -> pa.Table:
    """Replace the column `negated` by a prefix on the predicate, or by a problem if it is not true or false."""
    values = pc.ascii_lower(table["negated"].fill_null("false"))
    is_negated = pc.is_in(values, _TRUE_VALUES)
    needs_prefix = pc.and_not(is_negated, pc.starts_with(table["predicate"], NEGATION_PREFIX, ignore_case=True))
    negated_predicates = pc.binary_join_element_wise(NEGATION_PREFIX, table["predicate"], "")
    quoted_values = pc.utf8_slice_codeunits(table["negated"], 0, 60)
    reasons = pc.binary_join_element_wise('negated is "', quoted_values, '", not true or false', "")
    is_valid = pc.or_(is_negated, pc.is_in(values, _FALSE_VALUES))
    columns = {name: table[name] for name in table.column_names if name != "negated"}
    columns["predicate"] = pc.if_else(needs_prefix, negated_predicates, table["predicate"])
    columns["problem"] = pc.coalesce(table["problem"], pc.if_else(is_valid, None, reasons))
    return pa.table(columns)


def _warn_about_converted_symbol(file: InputFile, table: pa.Table) -> bool:
    """Log the first concept id or name in `table` that is spelled as a date. Return whether there is one."""
    for name in (*SIDES, *(f"{side}_name" for side in SIDES)):
        if name not in table.column_names:
            continue
        index = pc.index(pc.match_substring_regex(table[name], _CONVERTED_SYMBOL_PATTERN), True).as_py()
        if index >= 0:
            log.warning(
                '%s, line %d: the %s "%s" is a date. Spreadsheets turn gene symbols such as MARCH1 and SEPT2 into '
                "dates. If that happened here, format the column as text, restore the symbols, and load it again.",
                f"{file}/{table['member'][index]}" if "member" in table.column_names else file,
                table["line"][index].as_py(),
                name,
                table[name][index],
            )
            return True
    return False


def _normalize_column(file: InputFile, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        if pa.types.is_nested(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), ";")
        elif pa.types.is_floating(column.type) and name != "importance":
            # pandas stores integers as floats if any is missing, and a large float would be formatted as 1e+10.
            max_exact_integer = 2**53 if pa.types.is_float64(column.type) else 2**24
            if (pc.max(column).as_py() or 0) > max_exact_integer:
                raise InputError(
                    "{path}: the column {column} holds {data_type}, so digits are lost. Write it as text.",
                    path=str(file),
                    column=name,
                    data_type=str(column.type),
                )
            column = pc.if_else(pc.is_nan(column), None, column).cast(pa.int64())
        texts = pc.utf8_trim_whitespace(column.cast(pa.string()))
    except pa.ArrowException as error:
        raise InputError(
            "{path}: the column {column} holds {data_type}. Write it as text.",
            path=str(file),
            column=name,
            data_type=str(column.type),
        ) from error
    empty_mask = pc.equal(pc.binary_length(texts), 0)
    if name in _NULLABLE_COLUMNS or name == "paper":
        null_markers = _PAPER_NULL_MARKERS if name == "paper" else _NULL_MARKERS
        empty_mask = pc.or_(empty_mask, pc.is_in(pc.ascii_lower(texts), null_markers))
    return pc.if_else(empty_mask, None, texts) if pc.any(empty_mask).as_py() else texts

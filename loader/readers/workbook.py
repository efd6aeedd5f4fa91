"""Present each sheet of an .xlsx workbook as a CSV file, so that the readers of delimited text read it."""

import csv
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...corpus.errors import InputError
from ...corpus.io.decompression import CHUNK_SIZE, MAX_COMPRESSION_RATIO, get_decompression_limit
from ...corpus.io.input_file import UTF_8, InputFile
from .archives import list_zip_names

log = logging.getLogger(__name__)

# Stands for a line break inside a cell. It does not end a line of CSV.
_LINE_SEPARATOR = "\u2028"
# calamine allocates this much for each cell of the rectangle that encloses a sheet's values.
_BYTES_PER_CELL = 32
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si\b")
# A cell with a value. The groups are its column, its row, and the index of its shared string if it has one.
_VALUE_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"(?:[^<>]* t="s"[^<>]*><(?:\w+:)?v>(\d{1,9})|[^<>/]*>)')


@dataclass(frozen=True, kw_only=True)
class Sheet(InputFile):
    """One sheet, whose content is CSV text in which a line number is the sheet's row number.

    Attributes:
        workbook: The file that contains the sheet. Its progress is updated as the sheet is read.
        cells: The sheet's values.
    """

    workbook: InputFile
    cells: CalamineSheet

    def starts_with(self, magic: bytes) -> bool:
        """Return False, since a sheet is always text."""
        return False

    def read_chunks(self) -> Generator[bytes]:
        """Yield the rows as CSV in UTF-8."""
        buffer = io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n")
        for row_index, row in enumerate(_iterate_unmerged_rows(self.cells)):
            writer.writerow(map(_format_cell, row))
            if buffer.tell() >= CHUNK_SIZE:
                self.workbook.progress.fraction = row_index / (self.cells.total_height + 1)
                yield buffer.getvalue().encode()
                buffer.seek(0)
                buffer.truncate()
        if buffer.tell():
            yield buffer.getvalue().encode()


def is_workbook(file: InputFile) -> bool:
    """Return whether `file` is an .xlsx workbook, whatever its name."""
    return "xl/workbook.xml" in list_zip_names(file)


def open_sheets(file: InputFile, *, warns_if_hidden: bool = False) -> Iterator[Sheet]:
    """Yield the visible, non-empty sheets of the workbook `file`, each with the options of `file`.

    Args:
        file: The workbook.
        warns_if_hidden: Whether to log each sheet that is skipped because it is hidden.

    Raises:
        InputError: If `file` is damaged, or its cells are too large for its size.
    """
    options = {field.name: getattr(file, field.name) for field in fields(InputFile) if field.init}
    try:
        _check_unpacked_size(file)
        # From a path, calamine would choose the format by the extension.
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            for metadata in workbook.sheets_metadata:
                name = f"{file}/{metadata.name}"
                if metadata.typ != SheetTypeEnum.WorkSheet:
                    continue
                if metadata.visible == SheetVisibleEnum.Visible:
                    cells = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                    if cells.height:
                        yield replace(Sheet(**options, workbook=file, cells=cells), name=name, encoding=UTF_8)
                elif warns_if_hidden:
                    log.warning("Skipped, since the sheet is hidden: %s.", name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise InputError(
            "{path} is a damaged or unfinished workbook ({cause}). Save it again.", path=str(file), cause=str(error)
        ) from error


def restore_line_breaks(table: pa.Table) -> pa.Table:
    """Return `table`, which was read from a Sheet, with the line breaks that its cells have in the workbook."""
    columns = [
        pc.replace_substring(column, _LINE_SEPARATOR, "\n") if pa.types.is_string(column.type) else column
        for column in table.columns
    ]
    return pa.table(columns, table.column_names)


def _check_unpacked_size(file: InputFile) -> None:
    """Raise InputError if the XML of `file`, or the memory that calamine needs for a sheet, exceeds the size limit."""
    limit = get_decompression_limit(file.size)
    with zipfile.ZipFile(file.path) as zip_file:
        entries = zip_file.infolist()
        if sum(entry.file_size for entry in entries) <= limit:
            string_xml = b"".join(zip_file.read(entry) for entry in entries if "sharedStrings" in entry.filename)
            string_sizes = dict(enumerate(map(len, _SHARED_STRING_START.split(string_xml)[1:])))
            sheet_xmls = (zip_file.read(entry) for entry in entries if "worksheets/" in entry.filename)
            if all(_estimate_sheet_bytes(sheet_xml, string_sizes) <= limit for sheet_xml in sheet_xmls):
                return
    raise InputError(
        "{path} unpacks to more than {limit} times its size, which is the limit. Delete any cells that lie far from "
        "its table, or save the table as CSV.",
        path=str(file),
        limit=MAX_COMPRESSION_RATIO,
    )


def _estimate_sheet_bytes(sheet_xml: bytes, string_sizes: dict[int, int]) -> int:
    """Return the size of a sheet as a dense rectangle in which each cell has its own copy of a shared string."""
    column_names = {b"A"}
    row_count = 0
    string_bytes = 0
    for match in _VALUE_CELL.finditer(sheet_xml):
        column_name, row_number, string_index = match.groups()
        column_names.add(column_name)
        row_count = max(row_count, int(row_number))
        if string_index:
            string_bytes += string_sizes.get(int(string_index), 0)
    column_count = max(map(_parse_column_number, column_names))
    return _BYTES_PER_CELL * column_count * row_count + string_bytes


def _parse_column_number(column_name: bytes) -> int:
    """Return the one-based number of a column such as b"AB"."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(column_name)))


def _iterate_unmerged_rows(cells: CalamineSheet) -> Iterator[list[Any]]:
    """Yield the rows from the sheet's first, with the value of a merged cell repeated in each row that it spans."""
    _, first_column = cells.start or (0, 0)
    last_row_by_column_by_row: dict[int, dict[int, int]] = {}
    for (first_row, column), (last_row, _) in cells.merged_cell_ranges:
        if 0 <= column - first_column < cells.width:
            last_row_by_column_by_row.setdefault(first_row, {})[column - first_column] = last_row
    last_row_by_column: dict[int, int] = {}
    previous_row = []
    for row_index, row in enumerate(cells.iter_rows()):
        for column, last_row in last_row_by_column.items():
            if row_index <= last_row:
                row[column] = previous_row[column]
        last_row_by_column |= last_row_by_column_by_row.get(row_index, {})
        previous_row = row
        yield row


def _format_cell(value: object) -> str:
    """Return `value` as one line of text. A date is in ISO format. calamine reads an error such as #N/A as ""."""
    match value:
        case str():
            return _LINE_SEPARATOR.join(value.splitlines())
        case float():
            # Excel keeps 15 digits. A longer number gets an exponent, by which validation detects the lost digits.
            return f"{value:.15g}"
        case _:
            return str(value)

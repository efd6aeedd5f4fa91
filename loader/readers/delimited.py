"""Read delimited text in blocks.

Arrow parses a regular block, in which every line is one well-formed row. Python's slower `csv` parses the others.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Self, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...corpus.errors import InputError
from ...corpus.io.decompression import MAX_LINE_BYTES
from ...corpus.io.input_file import InputFile
from .batch import Row, build_rejected_row, build_tables

BLOCK_SIZE = 2**21


@dataclass(frozen=True)
class Layout:
    """The dialect and the columns of a delimited file.

    Attributes:
        separator: The character between cells.
        column_count: The number of cells in a row.
        column_indices: By output column name, the index of the cell to read.
        header: The header's cells, if there is one. A row that repeats them is skipped.
        skipped_line_count: The number of lines before the first row.
        quote: The quote character, or None if cells are not quoted.
        is_escaped: Whether a backslash escapes the next character, as in MySQL's output.
    """

    separator: str
    column_count: int
    column_indices: Mapping[str, int]
    header: list[str] = field(default_factory=list)
    skipped_line_count: int = 0
    quote: str | None = '"'
    is_escaped: bool = False


def read_delimited(file: InputFile, layout: Layout, errors: str = "strict") -> Iterator[pa.Table]:
    """Yield the rows of `file` as tables.

    Args:
        file: The file to read.
        layout: Its dialect, and the columns to read.
        errors: The name of the codec error handler.

    Yields:
        Tables with the string columns of `layout.column_indices` and `line`. Those of an irregular block also have
        `problem`, which is the reason why a row is rejected.

    Raises:
        InputError: If a quoted cell is not closed.
    """
    with file.open_text(errors) as stream:
        deque(islice(stream, layout.skipped_line_count), maxlen=0)
        line = layout.skipped_line_count + 1
        while block := stream.read(BLOCK_SIZE) + stream.readline():
            if (table := parse_regular_block(block, layout)) is not None:
                yield table.append_column("line", pa.array(np.arange(line, line + len(table))))
                line += len(table)
            else:
                lines = _LineIterator(block, stream, line)
                yield from build_tables(_parse_irregular_rows(file, lines, layout), list(layout.column_indices))
                line = lines.next_line_number


def parse_regular_block(block: str, layout: Layout) -> pa.Table | None:
    """Return the columns `layout.column_indices` of `block`, or None if a line is malformed or may be the header."""
    content = (block if block.endswith("\n") else block + "\n").encode()
    if not pc.match_substring_regex(pa.array([content], pa.binary()), _build_regular_pattern(layout))[0].as_py():
        return None
    column_names = [str(index) for index in range(layout.column_count)]
    included_names = [column_names[index] for index in sorted({0, *layout.column_indices.values()})]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(column_names=column_names, use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=layout.quote or False,
                escape_char="\\" if layout.is_escaped else False,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(included_names, pa.string()),
                include_columns=included_names,
                null_values=["N"] if layout.is_escaped else [],
                strings_can_be_null=layout.is_escaped,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if layout.header and pc.any(pc.equal(table["0"], layout.header[0])).as_py():
        return None
    return pa.table({name: table[column_names[index]] for name, index in layout.column_indices.items()})


def _remove_null_markers(layout: Layout, text: str) -> str:
    r"""Replace MySQL's NULL, \N, by an empty cell. A literal backslash is doubled, so it cannot match."""
    return text.replace(layout.separator + r"\N", layout.separator) if layout.is_escaped else text


def _build_regular_pattern(layout: Layout) -> str:
    """Return an RE2 pattern for blocks that both parsers read identically. Arrow alone would accept a stray quote."""
    separator = re.escape(layout.separator).replace("\\\t", "\t")
    quote = layout.quote or ""
    special_characters = rf"{quote}\r\n\\" if layout.is_escaped else rf"{quote}\r\n"
    plain_character = f"[^{separator}{special_characters}]"
    if layout.is_escaped:
        escape_alternative = r"|\\[^\r\n]"
        # Arrow unescapes MySQL's NULL to an unquoted N, so no other cell may be that.
        cell = rf"(?:\\N|N{plain_character}+|[^N{separator}{special_characters}]{plain_character}*|)"
    else:
        escape_alternative = ""
        cell = f"{plain_character}*"
    if quote:
        cell = f"(?:{cell}|{quote}(?:[^{special_characters}]|{quote}{quote}{escape_alternative})*{quote})"
    return rf"^(?:{cell}(?:{separator}{cell})+\r?\n)*$"


class _LineIterator:
    """Iterates over the lines of `block`, and then over as many lines of `stream` as its last row needs.

    Attributes:
        next_line_number: The number in the file of the next line. Assign a lower number to rewind.
    """

    def __init__(self, block: str, stream: TextIO, first_line_number: int) -> None:
        self._lines = list(io.StringIO(block, newline=""))
        self._stream = stream
        self._first_line_number = first_line_number
        self.next_line_number = first_line_number
        if block.isspace():
            self.next_line_number += len(self._lines)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        index = self.next_line_number - self._first_line_number
        if index == len(self._lines):
            self._lines.append(next(self._stream))
        self.next_line_number += 1
        return self._lines[index]

    def has_buffered_lines(self) -> bool:
        return self.next_line_number - self._first_line_number < len(self._lines)


def _parse_irregular_rows(file: InputFile, lines: _LineIterator, layout: Layout) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    reader = csv.reader(
        map(partial(_remove_null_markers, layout), lines),
        delimiter=layout.separator,
        quotechar=layout.quote,
        quoting=csv.QUOTE_MINIMAL if layout.quote else csv.QUOTE_NONE,
        escapechar="\\" if layout.is_escaped else None,
        skipinitialspace=True,
        strict=True,
    )
    indices = list(layout.column_indices.values())
    column_count = layout.column_count
    while lines.has_buffered_lines():
        line = lines.next_line_number
        try:
            cells = next(reader)
        except csv.Error as error:
            if lines.next_line_number > line + 1 and not layout.is_escaped:
                raise InputError(
                    '{path}, line {line}: a quote opens and is not closed. Close it, or write it as "" '
                    "inside a quoted cell.",
                    path=str(file),
                    line=line,
                ) from error
            # MySQL escapes a newline inside a cell, so the next line starts a new row.
            lines.next_line_number = line + 1
            reason = f'it is not valid CSV ({error}); write a quote inside a cell as ""'
            yield build_rejected_row(len(indices), line, reason)
            continue
        if cells == layout.header:
            continue
        if len(cells) >= column_count and not any(cells[column_count:]):
            yield [*[cells[index] for index in indices], line, None]
        elif "".join(cells).strip():
            yield build_rejected_row(len(indices), line, f"it has {len(cells)} cells, and should have {column_count}")

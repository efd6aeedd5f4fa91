"""Split pasted text into names. Since names contain commas, the vocabulary decides where one ends."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..corpus.errors import QuestionError

MAX_FRAGMENT_COUNT = 10_000
_MAX_FRAGMENTS_PER_NAME = 6

# The first alternative consumes the locants of a chemical name, as in 2,4-D, so that their commas separate nothing.
_LOCANT = r"(?:\d{1,2}|N)['\u2032]*"
_FRAGMENT = re.compile(rf'\s*("(?:[^"]|"")*"(?=\s*(?:[,;]|$))|(?:\b{_LOCANT}(?:,{_LOCANT})+-|[^,;])+)')
_NUMBER = re.compile(r"[-+<>]?[\d.,]+(?:[eE][-+]?\d+)?%?")

type Matches = Mapping[str, Sequence[int]]


class ParsedNames(NamedTuple):
    """The result of `parse_names`.

    Attributes:
        matches: The concept indices of each distinct name, in the order of the text. An unknown name has none.
        ignored_columns: The one-based positions of a table's columns that were not read.
    """

    matches: dict[str, Sequence[int]]
    ignored_columns: list[int]


def parse_names(text: str, match_names: Callable[[list[str]], list[list[int]]]) -> ParsedNames:
    """Read names that are separated by line breaks, commas or semicolons, or that are in the columns of a table.

    Args:
        text: The pasted text.
        match_names: Returns the concept indices that each of some names denotes.

    Raises:
        QuestionError: `text` has more than MAX_FRAGMENT_COUNT fragments between separators.
    """
    lines = [line for line in text.replace("\ufeff", "").replace("\xa0", " ").splitlines() if line.strip()]
    has_tabs = any("\t" in line.strip() for line in lines)
    fragment_lists = [list(_FRAGMENT.finditer(line.replace("\t", ",") if has_tabs else line)) for line in lines]
    if sum(map(len, fragment_lists)) > MAX_FRAGMENT_COUNT:
        raise QuestionError("The list has more than {limit:,} entries. Shorten it.", limit=MAX_FRAGMENT_COUNT)

    if has_tabs:
        rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
        names = list({cell for row in rows for cell in row} - {""})
        matches = dict(zip(names, match_names(names), strict=True))
    else:
        span_lists = [_list_spans(fragments) for fragments in fragment_lists]
        names = list({*map(str.strip, lines), *(name for spans in span_lists for names in spans for name in names)})
        matches = dict(zip(names, match_names(names), strict=True))
        rows = [_split_line(line.strip(), spans, matches) for line, spans in zip(lines, span_lists, strict=True)]
        rows = _restore_misspelt_names(lines, rows, matches)

    ignored_columns = []
    cell_counts = {len(row) for row in rows}
    if len(rows) > 1 and (has_tabs or (len(cell_counts) == 1 and cell_counts != {1})):
        rows, ignored_columns = _select_columns(rows, matches)
    return ParsedNames({name: matches[name] for row in rows for name in row if name}, ignored_columns)


def _list_spans(fragments: list[re.Match[str]]) -> list[list[str]]:
    """Return, for each of one line's `fragments`, the texts that start with it, from shortest to longest."""
    return [
        [
            first.string[first.start() : last.end()].strip()
            for last in fragments[index : index + _MAX_FRAGMENTS_PER_NAME]
        ]
        for index, first in enumerate(fragments)
    ]


def _split_line(line: str, spans: list[list[str]], matches: Matches) -> list[str]:
    """Return the cells of `line`: from left to right, the longest of `spans` that is a name, or else one fragment."""
    if matches[line]:
        return [line]
    cells = []
    index = 0
    while index < len(spans):
        offset = max((offset for offset, name in enumerate(spans[index]) if matches[name]), default=0)
        cells.append(spans[index][offset])
        index += offset + 1
    return cells


def _restore_misspelt_names(lines: list[str], rows: list[list[str]], matches: Matches) -> list[list[str]]:
    """In a list with one name per line, keep a line whole if a part of it is unknown.

    Otherwise `Anemia, Sickel Cell` would select the concept Anemia.
    """
    if 2 * sum(len(row) == 1 for row in rows) < len(rows):
        return rows
    return [
        [line.strip()] if 1 < len(row) <= 3 and not all(matches[cell] for cell in row) else row
        for line, row in zip(lines, rows, strict=True)
    ]


def _select_columns(rows: list[list[str]], matches: Matches) -> tuple[list[list[str]], list[int]]:
    """Return the names in each of a table's `rows`, and the one-based positions of the columns that were ignored."""
    columns = {index: [cell for cell in column if cell] for index, column in enumerate(zip_longest(*rows))}
    columns = {index: cells for index, cells in columns.items() if cells}
    shares = {index: sum(bool(matches[cell]) for cell in cells) / len(cells) for index, cells in columns.items()}
    # A dose or a row number can equal a gene's id, so numbers are read only if no other column has a name.
    text_indices = [
        index
        for index, cells in columns.items()
        if shares[index] and not all(_NUMBER.fullmatch(cell) for cell in cells if matches[cell])
    ]
    best_index = max(text_indices or columns, key=lambda index: shares[index])
    read_indices = sorted({best_index, *(index for index in text_indices if shares[index] >= 0.5)})
    rows = [[row[index] for index in read_indices if index < len(row) and row[index]] for row in rows]
    if any(_has_two_spellings(row, matches) for row in rows):
        # The columns name one concept per row, such as by id and by name, so one match suffices.
        rows = [[cell for cell in row if len(matches[cell]) == 1] or row[-1:] for row in rows]
    return rows, [index + 1 for index in columns if index not in read_indices]


def _has_two_spellings(row: list[str], matches: Matches) -> bool:
    concept_indices = [concept_index for cell in set(row) for concept_index in matches[cell]]
    return len(set(concept_indices)) < len(concept_indices)

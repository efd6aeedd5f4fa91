"""Recognise a table without a header, whose columns are subject, predicate and object or are given by position."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...corpus.identifiers import SEMREP_PREDICATES, normalize_predicate
from ...corpus.io.input_file import InputFile
from .headers import Header, split_first_lines

_SAMPLE_LINE_COUNT = 2_000
# The share of sampled lines that must have as many cells as the first. The others become rejected rows.
_MIN_REGULAR_FRACTION = 0.9
_COLUMN_NAME = re.compile(
    r"(subj(ect)?|obj(ect)?|head|tail|source|src|target|dst|from|to|start|end|[sohtxy]|(entity|node|concept|term|arg)"
    r"|drug|compound|chemical|gene|protein|disease|phenotype)s?_?(id|name|[12ab])?"
)


def find_first_rows(file: InputFile) -> list[Header]:
    """Return the first rows of `file`, split at the separator that gives nearly all of them one number of cells.

    The list starts at the first non-blank line. It is empty if there is no such separator.
    """
    line_numbers = [
        line for line, text in enumerate(file.first_lines[:_SAMPLE_LINE_COUNT], start=1) if text.strip("\r\n\t ,;")
    ]
    if not line_numbers or any("\0" in text for text in file.first_lines):
        return []
    rows_by_shape = defaultdict(list)
    for row in split_first_lines(file, _SAMPLE_LINE_COUNT, skipinitialspace=True):
        if any(row.cells):
            rows_by_shape[row.separator, len(row.cells)].append(row)
    tables = [
        rows
        for rows in rows_by_shape.values()
        if rows[0].line == line_numbers[0] and len(rows) >= int(_MIN_REGULAR_FRACTION * len(line_numbers))
    ]
    # Commas and semicolons also occur inside the cells of tab-separated text.
    return max(tables, key=lambda rows: (rows[0].separator == "\t", len(rows[0].cells)), default=[])


def has_column_names(row: Header) -> bool:
    """Return whether at least two cells of `row` are typical names of the columns for subject and object."""
    return sum(bool(_COLUMN_NAME.fullmatch(name)) for name in row.names) > 1


def is_triple_list(rows: Sequence[Header]) -> bool:
    """Return whether `rows` are subject, predicate and object, and the first is evidently not a header."""
    if not rows or len(rows[0].cells) < 3 or any(any(row.cells[3:]) for row in rows) or has_column_names(rows[0]):
        return False
    triples = [tuple(cell.strip() for cell in row.cells[:3]) for row in rows]
    return _has_predicate_column(triples) and _is_first_row_data(triples)


def _has_predicate_column(triples: Sequence[tuple[str, ...]]) -> bool:
    """Return whether the second cells are mostly SemRep's predicates, or else are few words between two concepts."""
    _, predicates, objects = zip(*triples, strict=True)
    if 2 * sum(map(_is_semrep_predicate, predicates)) > len(triples):
        return True
    is_repetitive = len(set(predicates)) <= min(len(set(objects)), (len(triples) + 1) // 2)
    has_words = all(any(map(str.isalpha, predicate)) for predicate in predicates if predicate)
    has_weights = any(re.fullmatch(r"-?0[.,]\d+", cell) for cell in objects)
    return is_repetitive and has_words and not has_weights


def _is_first_row_data(triples: Sequence[tuple[str, ...]]) -> bool:
    """Return whether the first row has a predicate of SemRep, or a cell that recurs, which a column name does not."""
    first_triple = triples[0]
    other_cells = {cell for triple in triples if triple != first_triple for cell in triple}
    return _is_semrep_predicate(first_triple[1]) or not other_cells.isdisjoint(filter(None, first_triple))


def _is_semrep_predicate(text: str) -> bool:
    return normalize_predicate(text) in SEMREP_PREDICATES

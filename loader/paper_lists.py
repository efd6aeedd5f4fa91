"""Give a row of a user's table that lists several papers one row for each, with PMIDs as bare numbers."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.identifiers import PREFIXED_PMID, normalize_paper_id
from ..corpus.io.decompression import check_decompressed_size
from ..corpus.io.input_file import InputFile

# A cheap test in RE2, so that most tables skip the rest.
_MAY_NEED_SPLIT_PATTERN = r"(?i)[|;,\s\[]|pmid|pubmed"
_PMID_OR_PMC_ID = r"(?:PMID:|PMC)\d+"
# Each separator, and the pattern that all items must then match. Short numbers that only a comma or a space
# separates, as in 12,345,678, are one number with thousands separators.
_LIST_SYNTAXES = [
    (re.compile(r"[\s|;,]+"), re.compile(rf"{_PMID_OR_PMC_ID}|[1-9]\d{{3,}}")),
    (re.compile(r"\s*[|;]\s*|,\s+"), re.compile(r"\d+|PMC\d+|[\w.]+:\S+|10\.\d+/\S+")),
]


def split_paper_ids(cell: str) -> list[str]:
    """Return the distinct paper ids in `cell`. Text that is no list of ids is one id.

    >>> [split_paper_ids(cell) for cell in ("PMID:101|PMID:102", "['pmid:7']", "1234567, 89", "12,345,678", "a|b")]
    [['101', '102'], ['7'], ['1234567', '89'], ['12,345,678'], ['a|b']]
    """
    text = PREFIXED_PMID.sub(r"PMID:\1", cell)
    if text.startswith("[") and text.endswith("]"):
        text = re.sub("['\"]", "", text[1:-1])
    for separator, item_pattern in _LIST_SYNTAXES:
        items = list(filter(None, separator.split(text)))
        if all(map(item_pattern.fullmatch, items)):
            break
    else:
        # Beside other text, only the ids that are marked as PMIDs are certain.
        items = re.findall(r"PMID:\d+", text) or [cell]
    return list(dict.fromkeys(map(normalize_paper_id, items)))


def expand_paper_lists(file: InputFile, table: pa.Table) -> pa.Table:
    """Return `table`, whose cells are normalized, with a row for each id in its column `paper`. Lines are repeated.

    Raises:
        InputError: If the repeated rows are too large for the size of `file`.
    """
    if not pc.any(pc.match_substring_regex(table["paper"], _MAY_NEED_SPLIT_PATTERN)).as_py():
        return table
    cells = table["paper"].fill_null("").combine_chunks().dictionary_encode()
    id_lists = [split_paper_ids(cell) or [None] for cell in cells.dictionary.to_pylist()]
    paper_lists = pa.array(id_lists, pa.list_(pa.string())).take(cells.indices)
    # A row that will be rejected stays one row, so that it is reported once.
    paper_lists = pc.if_else(_find_complete_rows(table), paper_lists, pc.list_slice(paper_lists, 0, 1))
    paper_counts = pc.list_value_length(paper_lists).cast(pa.int64())
    repeated_bytes = sum(
        pc.sum(pc.multiply(pc.binary_length(table[name]), paper_counts), min_count=0).as_py()
        for name in table.column_names
        if name not in ("line", "paper")
    )
    check_decompressed_size(str(file), file.size, repeated_bytes)
    rows = table.drop_columns("paper").take(pc.list_parent_indices(paper_lists))
    return rows.add_column(table.column_names.index("paper"), "paper", pc.list_flatten(paper_lists))


def _find_complete_rows(table: pa.Table) -> pa.Array:
    """Return whether each row has no problem, and no empty subject, predicate or object."""
    mask = table["problem"].is_null()
    for name in {"subject", "predicate", "object"}.intersection(table.column_names):
        mask = pc.and_(mask, table[name].is_valid())
    return mask.combine_chunks()

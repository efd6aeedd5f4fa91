"""The schema of SemMedDB's tables and their column mappings, which the CSV and SQL readers share."""

import re
from collections.abc import Sequence

from ...corpus.dates import parse_issue_date
from . import table
from .batch import SIDES, ColumnMapping
from .headers import normalize_column_name

# By row kind, the alternative sets of columns that distinguish its table from the later ones.
_IDENTIFYING_COLUMNS = {
    "predications": [{"subject_cui"}, {"object_cui"}, {"subject_name", "object_name"}],
    "details": [{"predication_id", "subject_text"}, {"predication_id", "indicator_type"}],
    "sentences": [{"sentence_id", "sentence"}],
    "papers": [{"pmid", "dp"}, {"pmid", "pyear"}],
    "concepts": [{"cui", "preferred_name"}],
}
_CELL_BY_COLUMN = {
    "pmid": "paper",
    "dp": "date",
    "type": "section",
    "number": "sentence_number",
    "indicator_type": "indicator",
    "cui": "concept",
    "preferred_name": "concept_name",
    "year": "pyear",
    "subject_cui": "subject",
    "object_cui": "object",
    **{f"{side}_semtype": f"{side}_used_type" for side in SIDES},
    **{name: name for name in ("predication_id", "sentence_id", "subject_novelty", "object_novelty", "pyear")},
    **{name: name for name in table.COLUMNS if name not in SIDES},
    "section_header": "heading",
    "normalized_section_header": "normalized_heading",
}
COLUMNS = tuple(_CELL_BY_COLUMN)
UNUSED_COLUMN_PATTERN = r".*_(index|dist|maxdist|score|id|y|value|scale|timestamp|\d+)|.*\.\d|issn|edat"
"""Matches the names of SemMedDB's other columns, and of those that a join repeats."""
_CUI_PATTERN = r"D?C\d{7}"
_PMID_WITHOUT_SEPARATORS_SQL = r"""CASE WHEN regexp_full_match(paper, '\d{1,3}([,.\pZ]\d{3})+')
    THEN regexp_replace(paper, '\D', '', 'g') ELSE paper END"""


def normalize_header_cell(cell: str) -> str:
    """Return the column name in `cell` without the prefix or suffix that a join adds, as in `p.PMID` or `PMID_x`."""
    return re.sub(r"^\w+\.(?=\D)|_x$", "", normalize_column_name(cell))


def detect_row_kind(column_names: Sequence[str]) -> str | None:
    """Return the kind of the rows in the SemMedDB table that has `column_names`, or None if there is no such table."""
    names = set(column_names)
    for kind, alternatives in _IDENTIFYING_COLUMNS.items():
        if any(required_names <= names for required_names in alternatives):
            return kind
    return None


def find_column_indices(column_names: Sequence[str]) -> dict[str, int]:
    """Return, by cell name, the index of each known column in `column_names`. Of duplicates, the first is used."""
    numbered_names = list(enumerate(column_names))
    return {_CELL_BY_COLUMN[name]: index for index, name in reversed(numbered_names) if name in _CELL_BY_COLUMN}


def build_column_mapping(column_names: Sequence[str], *, is_resaved: bool = False) -> ColumnMapping:
    """Return the mapping for a SemMedDB table.

    Args:
        column_names: The table's normalized column names.
        is_resaved: Whether a spreadsheet may have reformatted the values.
    """
    column_indices = find_column_indices(column_names)
    expressions = {}

    def build_column_sql(name: str) -> str:
        return f"nullif(nullif({name}, 'NULL'), '\\N')" if name in column_indices else "NULL::TEXT"

    if "pyear" in column_indices:
        date_sql = build_column_sql("date")
        year_sql = f"nullif({build_column_sql('pyear')}, '0')"
        expressions["date"] = f"CASE WHEN regexp_matches({date_sql}, '\\d{{4}}') THEN {date_sql} ELSE {year_sql} END"
    if "normalized_heading" in column_indices:
        expressions["heading"] = f"coalesce({build_column_sql('normalized_heading')}, {build_column_sql('heading')})"
    if "indicator" in column_indices:
        expressions["inference"] = "CASE WHEN indicator = 'INFER' THEN indicator END"
    if "paper" in column_indices:
        expressions["paper"] = _PMID_WITHOUT_SEPARATORS_SQL if is_resaved else build_column_sql("paper")
    if "concept" in column_indices:
        expressions["concept_generic"] = "'1'"
    kind = detect_row_kind(column_names)
    if kind == "predications":
        for side in SIDES:
            names_sql = build_column_sql(f"{side}_name")
            expressions |= _build_argument_expressions(side, names_sql, has_ids=side in column_indices)
            if f"{side}_novelty" in column_indices:
                is_generic_sql = f"lower({side}_novelty) IN ('0', '0.0', 'false')"
                expressions[f"{side}_generic"] = f"CASE WHEN {is_generic_sql} THEN '1' END"
        suffix_sql = "CASE WHEN ends_with(predicate, ')') THEN rtrim(split_part(predicate, '(', 2), ')') END"
        expressions["inference"] = f"coalesce({suffix_sql}, {expressions.get('inference', 'NULL')})"
        expressions["predicate"] = "if(ends_with(predicate, ')'), split_part(predicate, '(', 1), predicate)"
        expressions["problem"] = _build_problem_sql([side for side in SIDES if side in column_indices])
    if is_resaved:
        for name in column_indices:
            if name.endswith("_used_type"):
                expressions[name] = f"lower({build_column_sql(name)})"
    return ColumnMapping(kind, expressions, parse_issue_date)


def _build_argument_expressions(side: str, names_sql: str, *, has_ids: bool) -> dict[str, str]:
    """Return SQL for the id, name and attached gene of the argument `side`. Unless `has_ids`, the name is the id.

    An id column holds a CUI, gene ids, or both, joined by pipes. The name column is structured the same way.
    """
    if not has_ids:
        return {side: names_sql, f"{side}_name": names_sql}
    gene_numbers_sql = f"try_cast(string_split(replace({side}, '.0', ''), '|') AS BIGINT[])"
    gene_id_sql = f"'NCBIGene:' || array_to_string(list_sort(list_distinct({gene_numbers_sql})), '+')"
    has_attached_genes_sql = f"strlen({side}) > 9 AND {side} >= 'A'"
    return {
        f"{side}_gene": f"CASE WHEN {has_attached_genes_sql} THEN {gene_id_sql} END",
        f"{side}_symbol": f"CASE WHEN {has_attached_genes_sql} THEN split_part({names_sql}, '|', 2) END",
        side: f"""CASE WHEN strlen({side}) = 8 AND {side} >= 'A' THEN {side}
            WHEN {side} >= 'A' THEN split_part({side}, '|', 1)
            ELSE {gene_id_sql} END""",
        f"{side}_name": f"""CASE WHEN NOT contains({side}, '|') THEN {names_sql}
            WHEN {side} >= 'A' THEN split_part({names_sql}, '|', 1) ELSE replace({names_sql}, '|', ',') END""",
    }


def _build_problem_sql(sides: list[str]) -> str:
    """Return SQL for the reason to reject a row whose columns are shifted, as a few of NLM's are."""
    rules = [
        f"""WHEN NOT regexp_full_match({side}, '{_CUI_PATTERN}(\\|.*)?|\\d+(\\|(\\d+|None))*|\\d+\\.0')
        THEN '{side.upper()}_CUI is ' || quote_cell({side}) || ', which is no CUI or gene id'"""
        for side in sides
    ]
    return f"""CASE WHEN problem IS NOT NULL THEN problem {" ".join(rules)}
        WHEN predicate < 'A' THEN 'PREDICATE is ' || quote_cell(predicate) || ', which is no predicate' END"""

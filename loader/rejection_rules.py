"""The rules by which a row is rejected, as SQL. The reasons are stored in the table `rejected`."""

from collections.abc import Collection

from .readers.batch import SIDES

# Neo4j's index accepts keys of about 8,000 bytes, and a character has at most four.
MAX_ID_LENGTH = 1000

# By kind of row, the cells that must not be empty.
_REQUIRED_CELLS = {
    "predications": ("subject", "predicate", "object"),
    "papers": ("paper",),
    "withdrawn": ("paper",),
    "retractions": ("paper",),
    "records": ("paper",),
    "entities": ("paper", "concept"),
    "sentences": ("sentence_id",),
    "details": ("predication_id",),
    "concepts": ("concept",),
    "terms": ("concept",),
    "parents": ("concept",),
    "types": ("concept", "type"),
    "vocabulary_types": ("concept", "type"),
    "headings": ("term", "heading"),
}
_INTEGER_KEY_BY_KIND = {"sentences": "sentence_id", "details": "predication_id"}


def build_reason_sql(batch_kind: str | None, cell_names: Collection[str]) -> str:
    """Return a SQL expression for the first reason to reject a row, which is null for a valid row.

    Args:
        batch_kind: The kind of every row in the batch, or None if they differ.
        cell_names: The cells that the batch has. If `member` is among them, the reason names that archive member.
    """
    branches = " ".join(f"WHEN {condition} THEN {reason}" for condition, reason in _build_rules(batch_kind))
    reason_sql = f"CASE {branches} END"
    return f"'in ' || member || ', ' || {reason_sql}" if "member" in cell_names else reason_sql


def _build_rules(batch_kind: str | None) -> list[tuple[str, str]]:
    """Return each rule's SQL condition and SQL reason, in order of precedence."""
    rules = [("problem IS NOT NULL", "problem")]
    for kind, cells in _REQUIRED_CELLS.items():
        if batch_kind in (None, kind):
            rules += [(f"{cell} IS NULL AND kind = '{kind}'", f"'the {cell} is empty'") for cell in cells]
    rules += [
        (
            f"(strlen({cell}) > {MAX_ID_LENGTH} AND length({cell}) > {MAX_ID_LENGTH}) OR contains({cell}, chr(0))",
            f"'the {cell} is longer than {MAX_ID_LENGTH} characters or holds a NUL'",
        )
        for cell in ("paper", "predicate", *SIDES)
    ]
    rules += [
        (
            f"has_lost_digits({cell})",
            f"'the {cell} ' || quote_cell({cell}) || ' is a rounded number, so digits of the id are lost; "
            "export the column again as text'",
        )
        for cell in ("paper", *SIDES)
    ]
    rules += [
        (
            f"{cell} IS NOT NULL AND try_cast({cell} AS BIGINT) IS NULL",
            f"'the {cell} ' || quote_cell({cell}) || ' is no number'",
        )
        for kind, cell in _INTEGER_KEY_BY_KIND.items()
        if batch_kind == kind
    ]
    rules += [
        (
            "date IS NOT NULL AND last_day IS NULL",
            "quote_cell(date) || ' is not a date; write it as 2012, 2012-06 or 2012-06-15'",
        ),
        (
            "importance IS NOT NULL AND NOT coalesce(parse_number(importance) BETWEEN 0 AND 1, false)",
            "'the importance ' || quote_cell(importance) || ' is not a number from 0 to 1'",
        ),
    ]
    rules += [
        (
            f"{side}_generic IS NOT NULL AND NOT coalesce(parse_number({side}_generic) IN (0, 1), false)",
            f"'{side}_generic is ' || quote_cell({side}_generic) || ', not true or false'",
        )
        for side in SIDES
    ]
    return rules

"""Normalize ids in SQL: undo the decimals, exponents and separators that spreadsheets add, and apply Unicode NFC."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from ..corpus.sql import DuckDbConnection
from .readers.batch import SIDES

DistinctValueReader = Callable[[Sequence[str]], Collection[str]]
"""Reads a whole file again, and returns the distinct values in the named columns."""

# 1.000 is not matched, since it could also be a thousand. Nor is 4E10, an antibody, which has no fraction and no sign.
_ZERO_FRACTION_PATTERN = r"(0|[1-9]\d*)[.,](0|00|0000+)|[1-9]\d{3,}[.,]000"
_SCIENTIFIC_PATTERN = r"[1-9]([.,]\d+[eE]\+?|[eE]\+)\d\d?"
_THOUSANDS_PATTERN = r"[1-9]\d{0,2}(([,\pZ\x27\x{2019}]\d{3})+|(\.\d{3}){2,})"
_DECIMAL_CODE = re.compile(r"\d+\.\d*[1-9]\d*")

_MACROS_SQL = rf"""
    CREATE MACRO get_fraction(cell) AS regexp_extract(cell, '^\d[.,](\d+)', 1);
    CREATE MACRO get_exponent(cell) AS try_cast(regexp_extract(cell, '\d+$') AS INTEGER);
    -- A cheap test, so that most ids skip the other patterns.
    CREATE MACRO may_be_formatted(cell) AS
        CASE WHEN ascii(cell) BETWEEN 48 AND 57 THEN NOT regexp_full_match(cell, '\d+') ELSE false END;
    CREATE MACRO has_lost_digits(cell) AS CASE
        WHEN NOT may_be_formatted(cell) THEN false
        WHEN regexp_full_match(cell, '{_SCIENTIFIC_PATTERN}') THEN length(get_fraction(cell)) < get_exponent(cell) END;
    CREATE MACRO restore_integer(cell) AS CASE
        WHEN NOT may_be_formatted(cell) THEN cell
        WHEN regexp_full_match(cell, '{_ZERO_FRACTION_PATTERN}') THEN regexp_extract(cell, '^\d+')
        WHEN regexp_full_match(cell, '{_THOUSANDS_PATTERN}') THEN regexp_replace(cell, '\D', '', 'g')
        WHEN NOT regexp_full_match(cell, '{_SCIENTIFIC_PATTERN}') THEN cell
        WHEN get_exponent(cell) BETWEEN length(rtrim(get_fraction(cell), '0')) AND length(get_fraction(cell))
            THEN left(cell, 1) || left(get_fraction(cell), get_exponent(cell))
        ELSE cell END;
    CREATE MACRO normalize_id(cell) AS nfc_normalize(restore_integer(cell));
"""


class IdNormalizer:
    """Builds the SQL that normalizes the ids and names of one file."""

    def __init__(self, db: DuckDbConnection, read_distinct_values: DistinctValueReader) -> None:
        """Create the SQL macros in `db`. `read_distinct_values` is called only for a formatted concept id."""
        self._db = db
        self._read_distinct_values = read_distinct_values
        db.execute(_MACROS_SQL)

    def build_replacements(self, view_name: str, column_names: Collection[str]) -> list[str]:
        """Return SQL `expression AS column` for each of `column_names` in `view_name` that holds an id or a name."""
        concept_columns = [name for prefix in (*SIDES, "concept") for name in (prefix, f"{prefix}_name")]
        expressions = {name: f"nfc_normalize({name})" for name in concept_columns} | {"paper": "normalize_id(paper)"}
        for side in SIDES:
            if side in column_names and self._has_formatted_integers(view_name, side) and not self._has_decimal_codes:
                expressions[side] = f"normalize_id({side})"
        return [f"{expression} AS {name}" for name, expression in expressions.items() if name in column_names]

    def _has_formatted_integers(self, view_name: str, column_name: str) -> bool:
        query = f"SELECT 1 FROM {view_name} WHERE restore_integer({column_name}) <> {column_name} LIMIT 1"
        return bool(self._db.execute(query).fetchall())

    @cached_property
    def _has_decimal_codes(self) -> bool:
        """Whether the file has codes such as ICD-9's 250.1, among which 250.0 and 250 are different concepts."""
        return any(map(_DECIMAL_CODE.fullmatch, self._read_distinct_values(SIDES)))
